"""People, departments and the notices that bind them."""

from typing import Annotated, Literal

from golddiff.world import Context, Json, Page, ToolError, read_tool, write_tool

from .common import MY_UNITS, PERSON, PERSON_JOINS, DepartmentId, Line, PersonId, current, under_user

Topic = Literal["rooms", "quorum", "meeting_length", "leave_notice", "leave_cap", "workload", "training"]


@read_tool
def search_people(ctx: Context, query: Annotated[Line, "Part of a name."], page: Page = 1) -> Json:
    """Find people by name, including those who have left (left_on is set). Two people may share a name."""
    sql = f"""SELECT {PERSON} FROM people p {PERSON_JOINS}
        WHERE instr(lower(p.name), lower(:query)) ORDER BY p.name, p.id"""
    return ctx.page(sql, page, query=query)


@read_tool
def get_person(
    ctx: Context, person_id: Annotated[str | None, "A person's id. Leave it out for the user."] = None
) -> Json:
    """Get a person's profile, with what lists leave out: job, manager, hire date, the date of their last safety
    training (trained_on, null if never), whether they are a first aider and whether they need step-free access."""
    person = ctx.get("people", person_id or ctx.actor)
    department = ctx.get("departments", person["department_id"])["name"]
    return person | {"department": department, "site": ctx.get("sites", person["site_id"])["name"]}


@read_tool
def list_departments(
    ctx: Context,
    parent_id: Annotated[str | None, "A department's id, to list its teams instead."] = None,
    page: Page = 1,
) -> Json:
    """List the company's departments, or the teams of one, each with its head and its official chat."""
    if parent_id:
        ctx.get("departments", parent_id)
    sql = """SELECT d.id, d.name, d.parent_id, d.head_id, p.name AS head, c.id AS chat_id
        FROM departments d JOIN people p ON p.id = d.head_id LEFT JOIN chats c ON c.department_id = d.id
        WHERE d.parent_id IS :parent ORDER BY d.name"""
    return ctx.page(sql, page, parent=parent_id or None)


@read_tool
def list_people(ctx: Context, department_id: DepartmentId, page: Page = 1) -> Json:
    """List the people in a team, or in a department and all its teams, including those who have left (left_on
    is set)."""
    ctx.get("departments", department_id)
    sql = f"""SELECT {PERSON} FROM people p {PERSON_JOINS}
        WHERE :id IN (d.id, d.parent_id) ORDER BY p.name, p.id"""
    return ctx.page(sql, page, id=department_id)


@write_tool
def transfer_person(ctx: Context, person_id: PersonId, department_id: DepartmentId) -> Json:
    """Move someone to another team in the user's department. Its head becomes their manager. Their chats and
    meetings do not change, and a team's head cannot be moved."""
    person, team = current(ctx, person_id), ctx.get("departments", department_id)
    if not (under_user(ctx, person["department_id"]) and under_user(ctx, department_id)):
        raise ToolError("The user can only move people within their own department.")
    if ctx.find("departments", head_id=person_id):
        raise ToolError("The head of a team or department cannot be moved.")
    changes = {"department_id": department_id, "manager_id": team["head_id"]}
    ctx.update("people", changes, id=person_id)
    return {"id": person_id} | changes


@read_tool
def list_notices(
    ctx: Context, topic: Annotated[Topic | None, "Only the notices on this topic."] = None, page: Page = 1
) -> Json:
    """List the policy notices for the whole company (department_id is null), the user's department and its
    teams. Nothing enforces them. A notice counts from its effective_on date unless it is withdrawn. Of those
    that count on a topic, a team's beats its department's, which beats the company's; at one level, the latest
    effective_on wins. A person follows the policy of their team, and a meeting that of its organiser."""
    sql = f"""SELECT n.id, n.topic, n.department_id, d.name AS department, n.author_id, n.body, n.effective_on,
            n.withdrawn
        FROM notices n LEFT JOIN departments d ON d.id = n.department_id
        WHERE n.topic = coalesce(:topic, n.topic) AND (n.department_id IS NULL OR n.department_id IN {MY_UNITS})
        ORDER BY n.effective_on DESC, n.id"""
    return ctx.page(sql, page, topic=topic)
