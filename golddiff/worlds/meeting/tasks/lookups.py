"""How the reference finds things out, through public tools alone."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

from golddiff.world import Client, Period, Row

from .clock import TODAY

Named = tuple[str, str | None]  # a name, and what tells it from a namesake


def ids(rows: Iterable[Row]) -> list[str]:
    return [row["id"] for row in rows]


def still_here(people: Iterable[Row]) -> list[Row]:
    return [person for person in people if not person["left_on"]]


def me(api: Client) -> Row:
    return api.call("get_person")


def others(api: Client, people: Iterable[Row]) -> list[Row]:
    return [person for person in people if person["id"] != me(api)["id"]]


def fact(api: Client, person: Row, name: str) -> Any:
    """A field of a person, looked up only if the list that showed them left it out."""
    return person[name] if name in person else api.call("get_person", person_id=person["id"])[name]


def person_id(api: Client, person: Named) -> str:
    name, team = person
    found = api.items("search_people", query=name)
    return str(
        next(each["id"] for each in found if each["name"] == name and team in (None, each["department"]))
    )


def teams(api: Client) -> list[Row]:
    return api.items("list_departments", parent_id=me(api)["department_id"])


def named(rows: Iterable[Row], name: str) -> Row:
    return next(row for row in rows if row["name"] == name)


def my_units(api: Client) -> list[str]:
    return [me(api)["department_id"], *ids(teams(api))]


def staff(api: Client) -> list[Row]:
    return api.items("list_people", department_id=me(api)["department_id"])


def chat_id(api: Client, name: str) -> str:
    return str(named(api.items("list_chats"), name)["id"])


def members(api: Client, chat: str) -> list[Row]:
    return api.items("list_chat_members", chat_id=chat)


def my_chats(api: Client) -> list[Row]:
    return [chat for chat in api.items("list_chats") if chat["owned"] and not chat["archived"]]


def breaks_chat_rules(api: Client, person: Row, chat: str) -> bool:
    rules = api.call("get_chat", chat_id=chat)
    return bool(
        person["grade"] < (rules["min_grade"] or 0)
        or (rules["permanent_only"] and person["contract"] != "permanent")
        or rules["only_site"] not in (None, person["site"])
    )


def between(period: Period) -> dict[str, str]:
    return {"first_day": period.first_day, "last_day": period.last_day}


def meetings(api: Client, scope: str, period: Period) -> list[Row]:
    return [
        each for each in api.items("list_meetings", scope=scope, **between(period)) if not each["cancelled"]
    ]


def details(api: Client, meeting: Row) -> Row:
    return api.call("get_meeting", meeting_id=meeting["id"])


def invitees(api: Client, meeting: Row) -> list[Row]:
    return list(details(api, meeting)["invitees"])


def coming(api: Client, meeting: Row) -> list[Row]:
    return [person for person in invitees(api, meeting) if person["response"] != "declined"]


def approved_leave(api: Client, person: str, day: str) -> Row | None:
    """For someone in the user's department."""
    requests = api.items("list_leave", status="approved")
    return next(
        (
            each
            for each in requests
            if each["person_id"] == person and each["first_day"] <= day <= each["last_day"]
        ),
        None,
    )


def working_days(api: Client) -> list[str]:
    """From before the oldest open request or due date until after the last that a task reaches."""
    around = Period(TODAY - timedelta(days=21), TODAY + timedelta(days=70))
    return [each["day"] for each in api.items("list_company_days", **between(around)) if each["working"]]


def working_day_after(api: Client, day: str, count: int = 1) -> str:
    return [later for later in working_days(api) if later > day][count - 1]


def policy(api: Client, topic: str, unit: str) -> int:
    """The figure in the notice that binds a team or the user's department."""
    notices = [
        notice
        for notice in api.items("list_notices", topic=topic)
        if not notice["withdrawn"] and date.fromisoformat(notice["effective_on"]) <= TODAY
    ]
    # They come newest first.
    binding = next(
        notice
        for level in (unit, me(api)["department_id"], None)
        for notice in notices
        if notice["department_id"] == level
    )
    return int(re.findall(r"[0-9]+", binding["body"])[0])


def open_items(api: Client) -> list[Row]:
    return api.items("list_action_items", done=False)
