"""The seats in the user's own rooms: who gets one, on which side, and with which hero."""

from dataclasses import replace

from golddiff import world as w

from . import drawers as d
from . import lookups as look
from . import queries as q
from .lookups import fact, ids
from .queries import TARGETS

_SEATED = "(SELECT player_id FROM seats WHERE room_id = {room})"
_INVITABLE = f"{q.REACHABLE} AND t.id NOT IN {_SEATED}"
_FREE_SEATS = (
    "(SELECT capacity - (SELECT count(*) FROM seats WHERE room_id = {room}) FROM rooms WHERE id = {room})"
)
_FITS = f"(SELECT {q.meets_requirements('t', 'r')} FROM rooms r WHERE r.id = {{room}})"

guests_now = w.Source(
    "guests_now",
    sql="""SELECT p.*, s.status, s.side, s.hero_id FROM seats s JOIN players p ON p.id = s.player_id
WHERE s.room_id = {room} AND p.id <> {me}""",
    read=lambda api, v: [
        seat for seat in look.my_room(api, v.room)["seats"] if seat["id"] != look.me(api)["id"]
    ],
)
strict_guests = replace(guests_now, name="strict_guests", values={"room": d.strict_room})
full_guests = replace(guests_now, name="full_guests", values={"room": d.full_room})

unanswered = w.Clause(
    "unanswered", sql="t.status = 'invited'", keeps=lambda api, t, v: t["status"] == "invited"
)
fits_that_room = w.Clause(
    "fits_that_room",
    sql=_FITS,
    keeps=lambda api, t, v: look.meets_requirements(api, t, look.my_room(api, v.room)),
    needs=[w.RULE_IN_DATA, w.UNGUARDED],
    costly=True,
)
misfit = w.Clause(
    "misfit",
    sql=f"NOT {_FITS}",
    keeps=lambda api, t, v: not look.meets_requirements(api, t, look.my_room(api, v.room)),
    needs=[w.RULE_IN_DATA],
    costly=True,
)


def _is_free(api: w.Client, player: w.Row, v: w.Values) -> bool:
    room = look.my_room(api, v.room)
    theirs = api.items("list_schedule", player_id=player["id"])
    return not any(other["id"] != room["id"] and look.overlap(room, other) for other in theirs)


free_then = w.Clause(
    "free_then",
    sql="""NOT EXISTS (SELECT 1 FROM seats s JOIN rooms o ON o.id = s.room_id JOIN rooms r ON r.id = {room}
  WHERE s.player_id = t.id AND o.id <> r.id AND o.starts_at < r.ends_at AND r.starts_at < o.ends_at)""",
    keeps=_is_free,
    needs=[w.UNGUARDED],
    costly=True,
)


def _invitable(api: w.Client, players: list[w.Row], room: w.Row) -> list[w.Row]:
    return [player for player in look.reachable(api, players) if player["id"] not in ids(room["seats"])]


def _fill_seats(api: w.Client, players: list[w.Row], v: w.Values) -> list[w.Row]:
    room = look.my_room(api, v.room)
    return look.by_rating(api, _invitable(api, players, room))[: room["capacity"] - len(room["seats"])]


fill_seats = w.Cut(
    "fill_seats",
    sql=f"""SELECT t.* FROM {{rows}} t WHERE t.id IN (SELECT id FROM (
  SELECT t.id, row_number() OVER (ORDER BY t.rating DESC) AS place FROM {{rows}} t WHERE {_INVITABLE}
) WHERE place <= {_FREE_SEATS})""",
    read=_fill_seats,
    needs=[w.OWN_WRITES, w.CROSS_STEP],
)


def _invite(api: w.Client, players: list[w.Row], v: w.Values) -> None:
    room = look.my_room(api, v.room)
    for player in _invitable(api, players, room):
        api.call("invite_to_room", room_id=room["id"], player_id=player["id"])
    api.forget("get_room")


def _evict(api: w.Client, players: list[w.Row], v: w.Values) -> None:
    for player in players:
        api.call("remove_from_room", room_id=look.room_id(api, v.room), player_id=player["id"])
    api.forget("get_room")


def _evict_everywhere(api: w.Client, players: list[w.Row], v: w.Values) -> None:
    my_id = look.me(api)["id"]
    schedules = {player["id"]: api.items("list_schedule", player_id=player["id"]) for player in players}
    for player_id, rooms in schedules.items():
        for room in rooms:
            if room["host_id"] == my_id:
                api.call("remove_from_room", room_id=room["id"], player_id=player_id)


invite_there = w.Action(
    "invite_there",
    sql=f"""INSERT INTO seats (room_id, player_id, status, added_at)
SELECT {{room}}, t.id, 'invited', {{now}} FROM targets t WHERE {_INVITABLE};""",
    doubts={
        "too few seats": f"SELECT 1 WHERE (SELECT count(*) FROM {{rows}} t WHERE {_INVITABLE}) > {_FREE_SEATS}"
    },
    do=_invite,
)
invite = replace(invite_there, name="invite", values={"room": d.empty_room})
evict = w.Action(
    "evict", sql=f"DELETE FROM seats WHERE room_id = {{room}} AND player_id IN {TARGETS};", do=_evict
)
evict_everywhere = w.Action(
    "evict_everywhere",
    sql=f"DELETE FROM seats WHERE room_id IN (SELECT id FROM rooms WHERE host_id = {{me}}) AND player_id IN {TARGETS};",
    do=_evict_everywhere,
    needs=[w.CASCADE],
)


def _assigned(column: str, walked: str) -> str:
    return f"""CREATE TEMP TABLE choices AS {walked};
UPDATE seats SET {column} = (SELECT choice FROM choices WHERE choices.id = seats.player_id)
WHERE room_id = {{room}} AND player_id IN (SELECT id FROM choices);
DROP TABLE choices;"""


def _draft(api: w.Client, players: list[w.Row], v: w.Values) -> None:
    room = look.my_room(api, v.room)
    taken = {seat["hero_id"] for seat in room["seats"]}
    picks = {}
    for player in reversed(look.by_rating(api, (each for each in players if not each["hero_id"]))):
        theirs = [
            hero for hero in api.items("list_owned_heroes", player_id=player["id"]) if hero["id"] not in taken
        ]
        picks[player["id"]] = max(theirs, key=lambda hero: hero["mastery"])["id"]
        taken.add(picks[player["id"]])
    for player_id, hero_id in picks.items():
        api.call("update_seat", room_id=room["id"], player_id=player_id, hero_id=hero_id)


draft = w.Action(
    "draft",
    sql=_assigned(
        "hero_id",
        q.walk(
            "SELECT * FROM targets WHERE [[hero_id IS NULL ~ TRUE]]",
            "t.rating",
            choice="""(SELECT o.hero_id FROM player_heroes o WHERE o.player_id = t.id
    AND [[instr(w.taken, o.hero_id) = 0 ~ TRUE]]
    AND o.hero_id NOT IN (SELECT hero_id FROM seats WHERE room_id = {room} AND hero_id IS NOT NULL)
    ORDER BY o.mastery DESC LIMIT 1)""",
        ),
    ),
    do=_draft,
    needs=[w.HALF_DONE, w.OWN_WRITES, w.COMPUTED_VALUE, w.UNGUARDED],
)


def _pick_sides(api: w.Client, players: list[w.Row], v: w.Values) -> None:
    room, me = look.my_room(api, v.room), look.me(api)
    ratings: dict[str, list[int]] = {"blue": [], "red": []}
    for seat in room["seats"]:
        if seat["side"]:
            ratings[seat["side"]].append(fact(api, me if seat["id"] == me["id"] else seat, "rating"))
    for player in look.by_rating(api, (each for each in players if not each["side"])):
        with_space = [side for side in ratings if len(ratings[side]) < room["capacity"] // 2]
        side = min(with_space, key=lambda side: sum(ratings[side]))
        ratings[side].append(fact(api, player, "rating"))
        api.call("update_seat", room_id=room["id"], player_id=player["id"], side=side)


def _is_full(side: str) -> str:
    return f"""(length(w.taken) - length(replace(w.taken, '{side}', ''))) / {len(side)}
    + (SELECT count(*) FROM seats WHERE room_id = {{room}} AND side = '{side}')
    >= (SELECT capacity / 2 FROM rooms WHERE id = {{room}})"""


# `w.spare` is blue's lead.
_SIDE = f"""CASE WHEN {_is_full("blue")} THEN 'red' WHEN {_is_full("red")} THEN 'blue'
    WHEN w.spare <= 0 THEN 'blue' ELSE 'red' END"""
pick_sides = w.Action(
    "pick_sides",
    sql=_assigned(
        "side",
        q.walk(
            "SELECT * FROM targets WHERE [[side IS NULL ~ TRUE]]",
            "t.rating DESC",
            choice=_SIDE,
            spare="""(SELECT sum(CASE s.side WHEN 'blue' THEN p.rating WHEN 'red' THEN -p.rating ELSE 0 END)
    FROM seats s JOIN players p ON p.id = s.player_id WHERE s.room_id = {room})""",
            cost=f"CASE WHEN {_SIDE} = 'blue' THEN -t.rating ELSE t.rating END",
        ),
    ),
    do=_pick_sides,
    needs=[w.HALF_DONE, w.OWN_WRITES, w.COMPUTED_VALUE, w.AGGREGATION],
)
