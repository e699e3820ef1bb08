"""Which rooms suit a meeting, and handing them out."""

from golddiff import world as w

from . import clock
from . import lookups as look
from . import queries as q

_COMING = "i.response <> 'declined'"
# What the meetings `t` ask of a room.
_DEMANDS = f"""t.id, t.site_id, t.day, t.starts, t.ends, t.created_at, t.needs_video, {q.length("t")} AS duration,
  1 + {q.invited(_COMING)} + {q.policy("rooms", "t.organiser_id", near_miss=False)} AS seats,
  {q.invited(f"{_COMING} AND (SELECT step_free FROM people WHERE id = i.person_id)")} > 0 AS step_free"""
_SUITS = f"""r.seats >= want.seats AND (r.video OR NOT want.needs_video) AND (r.step_free OR NOT want.step_free)
  AND want.duration <= coalesce(r.max_minutes, want.duration)
  AND (r.reserved_for_id IS NULL OR r.reserved_for_id = {q.MY_DEPARTMENT})
  AND NOT EXISTS (SELECT 1 FROM room_closures c
    WHERE c.room_id = r.id AND want.day BETWEEN c.first_day AND c.last_day)"""


def vacancies(meetings: str) -> str:
    """A query for each of these meetings with each suitable room that is not booked then."""
    return f"""WITH want AS MATERIALIZED (SELECT {_DEMANDS} FROM {meetings} t)
SELECT want.id, want.day, want.starts, want.ends, want.created_at, r.id AS room_id, r.seats
FROM want JOIN rooms r ON r.site_id = want.site_id WHERE {_SUITS}
  AND NOT EXISTS (SELECT 1 FROM meetings m JOIN bookings b ON b.meeting_id = m.id
    WHERE m.site_id = want.site_id AND b.room_id = r.id AND {q.overlap("m", "want")})"""


def _rooms(api: w.Client, meeting: w.Row) -> list[w.Row]:
    return sorted(api.call("list_rooms", site_id=meeting["site_id"])["items"], key=lambda room: room["seats"])


def _closed(api: w.Client, room_id: str, day: str) -> bool:
    return any(
        each["first_day"] <= day <= each["last_day"]
        for each in api.call("get_room", room_id=room_id)["closures"]
    )


def _equipped(api: w.Client, room: w.Row, meeting: w.Row) -> bool:
    coming = look.coming(api, meeting)
    return bool(
        room["seats"] >= 1 + len(coming) + look.policy(api, "rooms", meeting["organiser_department_id"])
        and (room["video"] or not look.details(api, meeting)["needs_video"])
        and (room["step_free"] or not any(each["step_free"] for each in coming))
    )


def _allowed(api: w.Client, room_id: str, meeting: w.Row) -> bool:
    room = api.call("get_room", room_id=room_id)
    return (
        (not room["max_minutes"] or clock.length(meeting) <= room["max_minutes"])
        and room["reserved_for_id"] in (None, look.me(api)["department_id"])
        and not _closed(api, room_id, meeting["day"])
    )


def book_smallest(api: w.Client, meetings: list[w.Row]) -> None:
    made: list[w.Row] = []
    for meeting in sorted(meetings, key=lambda each: (each["day"], each["starts"], each["created_at"])):
        listed = api.items("list_bookings", site_id=meeting["site_id"], day=meeting["day"])
        booked = [*made, *(each | {"day": meeting["day"]} for each in listed)]
        taken = {each["room_id"] for each in booked if clock.overlap(each, meeting)}
        for room in _rooms(api, meeting):
            if (
                room["id"] not in taken
                and _equipped(api, room, meeting)
                and _allowed(api, room["id"], meeting)
            ):
                made.append(meeting | {"room_id": room["id"]})
                break
    for booking in made:
        api.call("book_room", meeting_id=booking["id"], room_id=booking["room_id"])


def _roomless(name: str, needs: list[str]) -> w.Clause:
    sql = "NOT EXISTS (SELECT 1 FROM bookings WHERE meeting_id = t.id)"
    return w.Clause(name, sql=sql, keeps=lambda api, t, v: not t["room_id"], needs=needs)


roomless = _roomless("roomless", [])
now_roomless = _roomless("now_roomless", [w.OWN_WRITES])
still_roomless = _roomless("still_roomless", [])
in_closed_room = w.Clause(
    "in_closed_room",
    sql="""EXISTS (SELECT 1 FROM bookings b JOIN room_closures c ON c.room_id = b.room_id
  WHERE b.meeting_id = t.id AND t.day BETWEEN c.first_day AND c.last_day)""",
    keeps=lambda api, t, v: t["room_id"] and _closed(api, t["room_id"], t["day"]),
    costly=True,
    needs=[w.CROSS_STEP, w.BOUNDARY],
)
badly_housed = w.Clause(
    "badly_housed",
    sql=f"""EXISTS (SELECT 1 FROM (SELECT {_DEMANDS}) want, bookings b JOIN rooms r ON r.id = b.room_id
  WHERE b.meeting_id = t.id AND NOT ({_SUITS}))""",
    keeps=lambda api, t, v: (
        t["room_id"]
        and not (
            _allowed(api, t["room_id"], t) and _equipped(api, api.call("get_room", room_id=t["room_id"]), t)
        )
    ),
    costly=True,
    needs=[w.RULE_IN_DATA, w.CROSS_STEP, w.BOUNDARY],
)


def _release(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    for meeting in rows:
        if meeting["room_id"]:
            api.call("release_room", meeting_id=meeting["id"])
    api.forget("list_meetings")


release = w.Action("release", sql=f"DELETE FROM bookings WHERE meeting_id IN {q.TARGETS}", do=_release)

BOOK = "INSERT INTO bookings (id, meeting_id, room_id, booked_by_id) SELECT 'bk_new' || id, id, room_id, {me}"
share_out_rooms = w.Action(
    "share_out_rooms",
    sql=q.greedy(
        vacancies("targets"),
        queue="day, starts, created_at",
        best="seats",
        fits=f"""NOT EXISTS (SELECT 1 FROM choices p
      WHERE p.room_id = o.room_id AND {q.overlap("p", "o")} AND {q.TAKEN})""",
        then=f"{BOOK} FROM picks",
    ),
    doubts={
        "a tie in the queue": "SELECT day FROM {rows} GROUP BY day, starts, created_at HAVING count(*) > 1"
    },
    do=lambda api, rows, v: book_smallest(api, rows),
    needs=[w.RULE_IN_DATA, w.OWN_WRITES, w.UNGUARDED, w.CROSS_STEP],
)


def smallest(meetings: str) -> str:
    """Book rooms for meetings that do not overlap, and so never compete."""
    return f"""{BOOK} FROM (
  SELECT *, row_number() OVER (PARTITION BY id ORDER BY seats) AS place FROM ({vacancies(meetings)}) v
) ranked WHERE place = 1"""


book_rooms = w.Action(
    "book_rooms",
    sql=smallest("targets"),
    doubts={
        "two meetings at once": f"SELECT a.id FROM {{rows}} a JOIN {{rows}} b ON a.id < b.id AND {q.overlap('a', 'b')}"
    },
    do=lambda api, rows, v: book_smallest(api, rows),
    needs=[w.RULE_IN_DATA, w.UNGUARDED, w.CROSS_STEP],
)
