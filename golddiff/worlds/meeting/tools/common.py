"""Parameters, queries and rules that several tools share."""

from typing import Annotated

from pydantic import Field, StringConstraints

from golddiff.world import Context, Day, Row, ToolError

_Time = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")]

PersonId = Annotated[str, "A person's id, which starts with pe_."]
PersonIds = Annotated[list[str], Field(min_length=1, max_length=200), "The ids of one or more people."]
ChatId = Annotated[str, "A chat's id, which starts with ch_."]
MeetingId = Annotated[str, "A meeting's id, which starts with mt_."]
DepartmentId = Annotated[str, "The id of a department or team, which starts with dp_."]
OnDay = Annotated[Day, "The date, as YYYY-MM-DD."]
FirstDay = Annotated[Day, "The first date to include, as YYYY-MM-DD."]
LastDay = Annotated[Day, "The last date to include, as YYYY-MM-DD."]
Starts = Annotated[_Time, "The start time, as HH:MM."]
Ends = Annotated[_Time, "The end time, as HH:MM."]
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=120)]

# How every list shows a person `p`.
PERSON = """p.id, p.name, p.staff_number, p.grade, p.contract, p.department_id, d.name AS department,
    s.name AS site, p.left_on"""
PERSON_JOINS = "JOIN departments d ON d.id = p.department_id JOIN sites s ON s.id = p.site_id"

# The departments that the user heads, with their teams.
MY_UNITS = """(SELECT id FROM departments
    WHERE head_id = :me OR parent_id IN (SELECT id FROM departments WHERE head_id = :me))"""


def current(ctx: Context, person_id: str) -> Row:
    person = ctx.get("people", person_id)
    if person["left_on"]:
        raise ToolError(f"{person['name']} ({person_id}) has left the company.")
    return person


def under_user(ctx: Context, department_id: str) -> bool:
    sql = """SELECT 1 FROM departments d LEFT JOIN departments above ON above.id = d.parent_id
        WHERE d.id = :id AND :me IN (d.head_id, above.head_id)"""
    return bool(ctx.value(sql, id=department_id))


def upcoming(ctx: Context, meeting_id: str) -> Row:
    meeting = ctx.get("meetings", meeting_id)
    if meeting["cancelled"]:
        raise ToolError("That meeting has been cancelled.")
    if f"{meeting['day']} {meeting['starts']}" < ctx.now:
        raise ToolError("That meeting is in the past.")
    return meeting


def changeable(ctx: Context, meeting_id: str) -> Row:
    meeting = upcoming(ctx, meeting_id)
    organiser = meeting["organiser_id"]
    if organiser != ctx.actor and not under_user(ctx, ctx.get("people", organiser)["department_id"]):
        raise ToolError(
            "Only the organiser, or the head of the organiser's department, can change a meeting."
        )
    return meeting


def check_slot(ctx: Context, day: str, starts: str, ends: str) -> None:
    if ends <= starts:
        raise ToolError("The end must be after the start.")
    if f"{day} {starts}" < ctx.now:
        raise ToolError("That time is in the past.")


def check_range(first_day: str, last_day: str) -> None:
    if last_day < first_day:
        raise ToolError("last_day is before first_day.")
