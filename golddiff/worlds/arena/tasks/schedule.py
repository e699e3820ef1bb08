"""Rooms as appointments: finding them, joining and leaving them, and booking new ones."""

from datetime import datetime, timedelta

from golddiff import world as w

from . import drawers as d
from . import lookups as look
from . import queries as q
from .lookups import fact, ids, me
from .queries import TARGETS

_MY_SEATS = "(SELECT room_id FROM seats WHERE player_id = {me})"
_SEATS_TAKEN = "(SELECT count(*) FROM seats WHERE room_id = t.id)"
_IN_DAYS = "starts_at >= {days.start} AND starts_at < {days.end}"
_OVERLAPS = "o.starts_at < t.ends_at AND t.starts_at < o.ends_at"
_I_QUALIFY = f"(SELECT {q.meets_requirements('p', 't')} FROM players p WHERE p.id = {{me}})"

my_rooms = w.Source(
    "my_rooms", sql="SELECT * FROM rooms WHERE host_id = {me}", read=lambda api, v: look.hosted(api)
)
bookings = w.Source(
    "bookings",
    sql=f"SELECT * FROM rooms WHERE host_id <> {{me}} AND id IN {_MY_SEATS}",
    read=lambda api, v: [room for room in api.items("list_schedule") if room["host_id"] != me(api)["id"]],
)
browser = w.Source(
    "browser",
    sql=f"SELECT * FROM rooms WHERE {_IN_DAYS}",
    values={"days": d.coming_days(2, 3)},
    read=lambda api, v: api.items("browse_rooms", first_day=v.days.first_day, last_day=v.days.last_day),
    needs=[w.FULL_RETRIEVAL],
)


def _details(api: w.Client, room: w.Row) -> w.Row:
    return api.call("get_room", room_id=room["id"])


def _host(room: w.Row) -> w.Row:
    return {"id": room["host_id"]}


in_days = w.Clause(
    "in_days",
    sql=_IN_DAYS,
    values={"days": d.coming_days(3, 5)},
    keeps=lambda api, t, v: v.days.first_day <= t["starts_at"][:10] <= v.days.last_day,
)
room_mode = w.Clause(
    "room_mode", sql="t.mode = {mode}", values={"mode": d.mode}, keeps=lambda api, t, v: t["mode"] == v.mode
)
local_room = w.Clause(
    "local_room",
    sql=f"t.region = {q.mine('region')}",
    keeps=lambda api, t, v: t["region"] == me(api)["region"],
)
few_joined = w.Clause(
    "few_joined",
    sql="(SELECT count(*) FROM seats WHERE room_id = t.id AND [[status = 'joined' ~ TRUE]]) [[< ~ <=]] {players}",
    values={"players": d.any_of(2, 3, 3, 4)},
    keeps=lambda api, t, v: sum(seat["status"] == "joined" for seat in _details(api, t)["seats"]) < v.players,
    needs=[w.AGGREGATION, w.BOUNDARY],
    costly=True,
)
with_blocked = w.Clause(
    "with_blocked",
    sql=f"EXISTS (SELECT 1 FROM seats WHERE room_id = t.id AND player_id IN {q.MY_BLOCKS})",
    keeps=lambda api, t, v: ids(_details(api, t)["seats"]) & ids(api.items("list_blocks")),
    costly=True,
)
stranger_hosts = w.Clause(
    "stranger_hosts",
    sql=f"t.host_id NOT IN {q.MY_FRIENDS}",
    keeps=lambda api, t, v: t["host_id"] not in ids(api.items("list_friends")),
)
only_invited = w.Clause(
    "only_invited",
    sql="EXISTS (SELECT 1 FROM seats WHERE room_id = t.id AND player_id = {me} AND status = 'invited')",
    keeps=lambda api, t, v: t["status"] == "invited",
)
qualified = w.Clause(
    "qualified",
    sql=_I_QUALIFY,
    keeps=lambda api, t, v: look.meets_requirements(api, me(api), _details(api, t)),
    needs=[w.RULE_IN_DATA, w.UNGUARDED],
    costly=True,
)
unqualified = w.Clause(
    "unqualified",
    sql=f"NOT {_I_QUALIFY}",
    keeps=lambda api, t, v: not look.meets_requirements(api, me(api), _details(api, t)),
    needs=[w.RULE_IN_DATA],
    costly=True,
)


def _fit_schedule(api: w.Client, rooms: list[w.Row], v: w.Values) -> list[w.Row]:
    booked = api.items("list_schedule")
    possible = [
        room
        for room in rooms
        if room["seats_taken"] < room["capacity"] and not any(look.overlap(room, other) for other in booked)
    ]
    chosen: list[w.Row] = []
    for room in sorted(possible, key=lambda t: (-fact(api, _host(t), "rating"), t["starts_at"])):
        if not any(look.overlap(room, other) for other in chosen):
            chosen.append(room)
    return chosen


fit_schedule = w.Cut(
    "fit_schedule",
    sql=q.kept_by(
        q.walk(
            f"""SELECT t.*, p.rating FROM {{rows}} t JOIN players p ON p.id = t.host_id
  WHERE {_SEATS_TAKEN} < t.capacity AND NOT EXISTS (SELECT 1 FROM rooms o WHERE o.id IN {_MY_SEATS} AND {_OVERLAPS})""",
            "t.rating DESC, t.starts_at",
            choice=f"""CASE WHEN NOT EXISTS (
    SELECT 1 FROM queue o WHERE [[instr(w.taken, o.id) > 0 ~ FALSE]] AND {_OVERLAPS}) THEN t.id END""",
        )
    ),
    doubts=q.tie("t.host_id, t.starts_at"),
    read=_fit_schedule,
    needs=[w.OWN_WRITES, w.UNGUARDED, w.CROSS_STEP],
)


def _for_each(name: str, tool: str, sql: str, *needs: str) -> w.Action:
    def do(api: w.Client, rooms: list[w.Row], v: w.Values) -> None:
        for room in rooms:
            api.call(tool, room_id=room["id"])
        api.forget("list_schedule")

    return w.Action(name, sql=sql, do=do, needs=needs)


join = _for_each(
    "join",
    "join_room",
    f"""UPDATE seats SET status = 'joined' WHERE player_id = {{me}} AND room_id IN {TARGETS};
INSERT INTO seats (room_id, player_id, status, added_at)
SELECT id, {{me}}, 'joined', {{now}} FROM targets WHERE id NOT IN {_MY_SEATS};""",
)
leave = _for_each(
    "leave", "leave_room", f"DELETE FROM seats WHERE player_id = {{me}} AND room_id IN {TARGETS};"
)
call_off = _for_each(
    "call_off",
    "cancel_room",
    f"DELETE FROM seats WHERE room_id IN {TARGETS};\nDELETE FROM rooms WHERE id IN {TARGETS};",
    w.CASCADE,
)


def _postpone(api: w.Client, rooms: list[w.Row], v: w.Values) -> None:
    for room in rooms:
        later = datetime.fromisoformat(room["starts_at"]) + timedelta(minutes=v.delay)
        api.call("reschedule_room", room_id=room["id"], starts_at=f"{later:%Y-%m-%d %H:%M}")


def _delayed(column: str) -> str:
    """Rooms end early enough that no delay passes midnight."""
    return q.moment_at(q.day_of(column), f"{q.minute_of(column)} + {{delay}}")


postpone = w.Action(
    "postpone",
    sql=f"""UPDATE rooms SET starts_at = {_delayed("starts_at")},
  ends_at = {_delayed("ends_at")}
WHERE id IN {TARGETS};""",
    values={"delay": d.said("length", 30, 45, 60, 90)},
    do=_postpone,
    needs=[w.COMPUTED_VALUE],
)


def _book(api: w.Client, players: list[w.Row], v: w.Values) -> None:
    schedules = [
        api.items("list_schedule"),
        *(api.items("list_schedule", player_id=t["id"]) for t in players),
    ]
    start = datetime.fromisoformat(v.date) + timedelta(minutes=v.earliest)
    for room in sorted((room for rooms in schedules for room in rooms), key=lambda room: room["starts_at"]):
        slot = {"starts_at": str(start), "ends_at": str(start + timedelta(minutes=v.length))}
        if look.overlap(slot, room):
            start = datetime.fromisoformat(room["ends_at"])
    created = api.call(
        "create_room",
        name=v.name,
        mode=v.mode,
        starts_at=f"{start:%Y-%m-%d %H:%M}",
        minutes=v.length,
        capacity=len(players) + 1,
    )
    for player in players:
        api.call("invite_to_room", room_id=created["room_id"], player_id=player["id"])


def _time_of_day(draw: w.Draw) -> w.Stated:
    hour = draw.rng.randint(13, 17)
    return w.Stated(hour * 60, f"{hour}:00")


book = w.Action(
    "book",
    sql=f"""CREATE TEMP TABLE busy AS
SELECT {q.minute_of("r.starts_at")} AS opens, {q.minute_of("r.ends_at")} AS closes
FROM seats s JOIN rooms r ON r.id = s.room_id
WHERE {q.day_of("r.starts_at")} = {{date}} AND (s.player_id = {{me}} OR [[s.player_id IN {TARGETS} ~ FALSE]]);
INSERT INTO rooms (id, name, host_id, mode, region, capacity, starts_at, ends_at, created_at)
SELECT 'rm_new', {{name}}, {{me}}, {{mode}}, {q.mine("region")}, (SELECT count(*) + 1 FROM targets),
  {q.moment_at("{date}", "slot")}, {q.moment_at("{date}", "slot + {length}")}, {{now}}
FROM (SELECT {{earliest}} AS slot UNION SELECT closes FROM busy WHERE closes > {{earliest}})
WHERE NOT EXISTS (SELECT 1 FROM busy WHERE opens < slot + {{length}} AND slot < closes)
ORDER BY slot LIMIT 1;
INSERT INTO seats (room_id, player_id, status, added_at)
SELECT 'rm_new', {{me}}, 'joined', {{now}} UNION ALL SELECT 'rm_new', id, 'invited', {{now}} FROM targets;
DROP TABLE busy;""",
    values={
        "name": w.phrased("new_room"),
        "mode": d.mode,
        "date": d.coming_day,
        "earliest": _time_of_day,
        "length": d.said("length", 45, 60, 90),
    },
    doubts={
        "someone who cannot be invited": f"SELECT id FROM {{rows}} t WHERE NOT ({q.REACHABLE})",
        "too few or too many for a room": "SELECT 1 WHERE (SELECT count(*) FROM {rows}) NOT BETWEEN 3 AND 11",
        "someone on leave that day": """SELECT 1 FROM team_members
            WHERE player_id IN (SELECT id FROM {rows}) AND {date} BETWEEN leave_from AND leave_until""",
    },
    do=_book,
    needs=[w.COMPUTED_VALUE, w.CROSS_STEP],
)
