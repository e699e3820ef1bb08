"""Policy notices, leave requests and action items."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta

from golddiff.world import Fill, Row, fills

from .common import ago, current, grouped, heads, in_office_hours, weighted, working_days

FIGURES = {
    "rooms": (1, 2, 3, 4),
    "quorum": (35, 40, 50, 60),
    "meeting_length": (40, 45, 50, 60, 75),
    "leave_notice": (8, 10, 12, 15),
    "leave_cap": (2, 3, 4),
    "workload": (10, 12, 14, 16),
}


@fills("notices")
def notices(fill: Fill) -> Iterator[Row]:
    bosses, year = heads(fill), fill.now.year
    for topic, figures in (FIGURES | {"training": (year - 2, year - 1, year)}).items():
        yield from _history(fill, topic, figures, bosses[0], None)
        for head in bosses:
            for author in [head, *fill.rng.sample(head["_leads"], 2)]:
                yield from _history(fill, topic, figures, author, author["department_id"])


def _history(
    fill: Fill, topic: str, figures: tuple[int, ...], author: Row, unit: str | None
) -> Iterator[Row]:
    """A notice, and perhaps an amendment, one that was withdrawn and one that is yet to start."""
    figure = None
    # The last starts after every meeting and all leave, so that it cannot be thought to govern any of them.
    for fate, chance, days_ago in (
        ("first", 1, 200),
        ("amended", 0.6, 90),
        ("withdrawn", 0.4, 10),
        ("due", 0.3, -130),
    ):
        if fill.rng.random() < chance:
            figure = fill.rng.choice([other for other in figures if other != figure])
            yield {
                "topic": topic,
                "department_id": unit,
                "author_id": author["id"],
                "body": fill.phrase("preamble") * (fate != "first") + fill.phrase(topic, figure=figure),
                "figure": figure,
                "effective_on": ago(fill, days_ago + fill.rng.randrange(50)).date(),
                "withdrawn": fate == "withdrawn",
            }


@fills("leave_requests", after=["company_days"])
def leave_requests(fill: Fill) -> Iterator[Row]:
    days = working_days(fill, 0, 45)
    for head in heads(fill):
        for team in grouped(current(head["_staff"]), "department_id").values():
            # The same few are asked to cover, so a cover is sometimes away as well.
            dependable = team[:7]
            for person in team:
                place = fill.rng.randint(1, 20)
                while place < 26:
                    first, last = days[place], days[place + fill.rng.choice([0, 0, 1, 1, 2, 2, 3, 4])]
                    status = weighted(fill, {"approved": 5, "pending": 4.5, "rejected": 0.7})
                    cover = fill.rng.choice(dependable)
                    yield {
                        "person_id": person["id"],
                        "approver_id": head["id"],
                        "cover_id": None if cover is person else cover["id"],
                        "kind": weighted(fill, {"annual": 12, "unpaid": 2, "study": 3, "medical": 2}),
                        "first_day": first,
                        "last_day": last,
                        "requested_at": in_office_hours(fill, ago(fill, 12 if status == "pending" else 50)),
                        "status": status,
                    }
                    place += fill.rng.randint(6, 24)


@fills("action_items", after=["company_days"])
def action_items(fill: Fill) -> Iterator[Row]:
    held, days = grouped(fill.rows("meetings"), "organiser_id"), working_days(fill, 14, 28)
    for head in heads(fill):
        projects = [meeting for meeting in held[head["id"]] if "chat_id" in meeting]
        weights = [2 if person["left_on"] else person["_activity"] for person in head["_staff"]]
        for person in fill.rng.choices(head["_staff"], weights, k=120):
            meeting, due_on = fill.rng.choice(projects), fill.rng.choice(days)
            latest = min(fill.now, datetime.combine(min(due_on, person["left_on"] or due_on), time()))
            yield {
                "summary": fill.phrase("action_item"),
                "creator_id": head["id"],
                "assignee_id": person["id"],
                "meeting_id": meeting["id"],
                "due_on": due_on,
                "effort_hours": weighted(fill, {1: 2, 2: 4, 3: 3, 4: 3, 6: 2, 8: 1}),
                "priority": weighted(fill, {"low": 3, "normal": 5, "high": 2}),
                "done": fill.rng.random() < 0.18,
                "created_at": in_office_hours(fill, latest - timedelta(days=20), latest),
            }
        chore = fill.phrase("chore")
        for person in fill.rng.sample(current(head["_staff"]), 16):
            yield {
                "summary": chore,
                "creator_id": head["id"],
                "assignee_id": person["id"],
                "due_on": days[-6],
                "effort_hours": 1,
                "priority": "normal",
                "done": fill.rng.random() < 0.4,
                "created_at": in_office_hours(fill, ago(fill, 4)),
            }
