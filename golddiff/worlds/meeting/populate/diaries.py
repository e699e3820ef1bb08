"""Meetings, who is invited, where they are held, and blocks of personal time."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from golddiff.world import Fill, Row, fills

from .common import ago, clock, current, grouped, heads, in_office_hours, weighted, working_days

DAYS_BACK, DAYS_AHEAD = 16, 37
# By minute of the day. Everyone wants the same few hours, which is what makes rooms scarce.
STARTS = {540: 1, 570: 2, 600: 9, 630: 3, 660: 3, 810: 1, 840: 9, 870: 3, 900: 3, 930: 1, 960: 2}
LENGTHS = {30: 3, 60: 5, 90: 2.5, 120: 1}


class _Diary:
    """Keeps one organiser's meetings from overlapping."""

    def __init__(self, fill: Fill, organiser: Row) -> None:
        self._fill = fill
        self._organiser = organiser
        self._taken: dict[date, list[tuple[int, int]]] = defaultdict(list)

    def add(
        self, title: str, day: date, invited: list[Row], length: int = 0, **extra: object
    ) -> Iterator[Row]:
        fill = self._fill
        length = length or weighted(fill, LENGTHS)
        free = {
            start: weight
            for start, weight in STARTS.items()
            if all(end <= start or start + length <= begin for begin, end in self._taken[day])
        }
        if not free:
            return
        start = weighted(fill, free)
        self._taken[day].append((start, start + length))
        latest = min(fill.now, datetime.combine(day, time()))
        yield {
            "title": title,
            "organiser_id": self._organiser["id"],
            "site_id": self._organiser["site_id"],
            "day": day,
            "starts": clock(start),
            "ends": clock(start + length),
            "agenda": fill.phrase("agenda") if fill.rng.random() < 0.62 else "",
            "needs_video": fill.rng.random() < 0.3,
            "cancelled": fill.rng.random() < 0.05,
            "created_at": in_office_hours(fill, latest - timedelta(days=25), latest),
            "_invited": invited,
        } | extra


@fills("meetings", after=["company_days"])
def meetings(fill: Fill) -> Iterator[Row]:
    bosses, chats = heads(fill), grouped(fill.rows("chats"), "owner_id")
    days = working_days(fill, DAYS_BACK, DAYS_AHEAD)
    for head in bosses:
        diary = _Diary(fill, head)
        peers = [other for other in bosses if other is not head]
        yield from _programmes(fill, diary, head)
        projects = [chat for chat in chats[head["id"]] if chat["_sort"] == "small" and not chat["archived"]]
        for day in days:
            for _ in range(weighted(fill, {1: 2, 2: 6, 3: 3})):
                chat = fill.rng.choice(projects)
                invited = _some(fill, chat["_members"], 3, 7) + _some(fill, head["_staff"], 2, 6)
                invited += _some(fill, head["_leads"], 0, 2) + fill.rng.sample(peers, fill.rng.randint(0, 2))
                title = fill.phrase("meeting_title", chat=chat["name"])
                yield from diary.add(title, day, invited, chat_id=chat["id"])
        for lead in head["_leads"]:
            diary = _Diary(fill, lead)
            for day in days:
                if day > ago(fill, 5).date() and fill.rng.random() < 0.7:
                    invited = _some(fill, lead["_team"], 4, 10) + [head] * (fill.rng.random() < 0.3)
                    yield from diary.add(fill.phrase("team_meeting"), day, invited)


def _programmes(fill: Fill, diary: _Diary, head: Row) -> Iterator[Row]:
    """Training sessions and one-to-ones, both partly arranged, and a few large gatherings."""
    staff = fill.rng.sample(current(head["_staff"]), 52)
    for day in fill.rng.sample(working_days(fill, -5, 16), 5):
        invited = [staff.pop() for _ in range(fill.rng.randint(2, 4))]
        yield from diary.add(fill.words["session"], day, invited, 60, cancelled=False, _session=True)
    for person in staff[:12]:
        day = fill.rng.choice(working_days(fill, -1, 30))
        yield from diary.add(fill.words["one_to_one"], day, [person], 30)
    for title in fill.rng.sample(fill.words["gathering"], 3):
        day = fill.rng.choice(working_days(fill, -5, 30))
        yield from diary.add(title, day, _some(fill, head["_staff"], 16, 24), cancelled=False)


def _some(fill: Fill, people: list[Row], fewest: int, most: int) -> list[Row]:
    return fill.sample(people, fill.rng.randint(fewest, most), lambda person: person["_activity"])


@fills("invitees")
def invitees(fill: Fill) -> Iterator[Row]:
    for meeting in fill.rows("meetings"):
        over = meeting["day"] <= fill.now.date()
        keenness = fill.rng.uniform(2, 12)
        for person in {person["id"]: person for person in meeting["_invited"]}.values():
            gone = person["left_on"] and person["left_on"] <= meeting["created_at"].date()
            if meeting["cancelled"] or gone:
                continue
            unanswered = 9 if "_staff" in person and not over else 3
            response = weighted(
                fill, {"accepted": keenness, "pending": unanswered, "tentative": 1, "declined": 1.6}
            )
            could_come = response != "declined" and not (
                person["left_on"] and person["left_on"] < meeting["day"]
            )
            yield {
                "meeting_id": meeting["id"],
                "person_id": person["id"],
                "required": len(meeting["_invited"]) < 4 or fill.rng.random() < 0.62,
                "response": response,
                "attended": (could_come and fill.rng.random() < 0.7) if over else None,
            }


@fills("bookings")
def bookings(fill: Fill) -> Iterator[Row]:
    rooms = grouped(fill.rows("rooms"), "site_id")
    held: dict[tuple[str, date], list[Row]] = defaultdict(list)
    for meeting in sorted(fill.rows("meetings"), key=lambda meeting: "_session" not in meeting):
        if "_session" not in meeting and (meeting["cancelled"] or fill.rng.random() < 0.27):
            continue
        # People book by size, and overlook a room's closures and policy.
        wanted = fill.rng.randint(7, 10) if "_session" in meeting else len(meeting["_invited"]) + 2
        for room in sorted(
            rooms[meeting["site_id"]], key=lambda room: (room["seats"] < wanted, room["seats"])
        ):
            others = held[room["id"], meeting["day"]]
            if all(
                other["ends"] <= meeting["starts"] or meeting["ends"] <= other["starts"] for other in others
            ):
                others.append(meeting)
                yield {
                    "meeting_id": meeting["id"],
                    "room_id": room["id"],
                    "booked_by_id": meeting["organiser_id"],
                }
                break


@fills("calendar_blocks", after=["meetings"])
def calendar_blocks(fill: Fill) -> Iterator[Row]:
    days = working_days(fill, -1, DAYS_AHEAD)
    for person in current(fill.rows("people")):
        for day in fill.rng.sample(days, 20 if "_staff" in person else fill.rng.randint(0, 4)):
            start = fill.rng.randrange(540, 990, 30)
            slot = {"day": day, "starts": clock(start), "ends": clock(start + fill.rng.choice([60, 90]))}
            yield {"person_id": person["id"], "label": fill.phrase("block")} | slot
    bosses = {head["id"] for head in heads(fill)}
    for meeting in fill.rows("meetings"):
        if meeting["organiser_id"] in bosses and meeting["day"] in days and fill.rng.random() < 0.2:
            early = datetime.strptime(meeting["starts"], "%H:%M") - timedelta(minutes=15)
            slot = {"day": meeting["day"], "starts": f"{early:%H:%M}", "ends": meeting["starts"]}
            yield {"person_id": meeting["organiser_id"], "label": fill.words["prep"]} | slot
