"""The work that the user has handed out."""

from typing import Annotated, Literal

from pydantic import Field

from golddiff.world import Context, Day, Json, Page, Row, ToolError, read_tool, write_tool

from .common import Line, current

ItemId = Annotated[str, "An action item's id, which starts with ai_."]
Assignee = Annotated[str, "The id of the person who is to do it."]
DueOn = Annotated[Day, "The due date, as YYYY-MM-DD."]
Priority = Annotated[Literal["low", "normal", "high"], "How urgent it is."]


@read_tool
def list_action_items(
    ctx: Context,
    done: Annotated[bool | None, "false for open items only, true for finished ones only."] = None,
    page: Page = 1,
) -> Json:
    """List the action items that the user has handed out, oldest first. They are all that the people in the
    user's department have. meeting_id is the meeting that an item is linked to, if any."""
    sql = """SELECT a.*, p.name AS assignee, p.department_id AS assignee_department_id
        FROM action_items a JOIN people p ON p.id = a.assignee_id
        WHERE a.creator_id = :me AND a.done = coalesce(:done, a.done) ORDER BY a.created_at, a.id"""
    return ctx.page(sql, page, done=done)


@write_tool
def create_action_item(
    ctx: Context,
    summary: Annotated[Line, "What is to be done."],
    assignee_id: Assignee,
    due_on: DueOn,
    effort_hours: Annotated[int, Field(ge=1, le=200), "How many hours it should take."],
    priority: Priority = "normal",
) -> Json:
    """Give someone a new action item. Duplicates and workload are not checked."""
    current(ctx, assignee_id)
    details = {"summary": summary, "due_on": due_on, "effort_hours": effort_hours, "priority": priority}
    return ctx.insert(
        "action_items", creator_id=ctx.actor, assignee_id=assignee_id, created_at=ctx.now, **details
    )


@write_tool
def update_action_item(
    ctx: Context,
    item_id: ItemId,
    assignee_id: Assignee | None = None,
    due_on: DueOn | None = None,
    priority: Priority | None = None,
    done: Annotated[bool | None, "true to mark it finished, false to reopen it."] = None,
) -> Json:
    """Reassign one of the user's action items, change its due date or priority, or mark it finished. Workload
    and leave are not checked."""
    item = _handed_out(ctx, item_id)
    given = {"assignee_id": assignee_id, "due_on": due_on, "priority": priority, "done": done}
    changes = {column: value for column, value in given.items() if value is not None}
    if not changes:
        raise ToolError("Give a new assignee_id, due_on, priority or done.")
    if assignee_id is not None:
        current(ctx, assignee_id)
    ctx.update("action_items", changes, id=item_id)
    return item | changes


@write_tool
def delete_action_item(ctx: Context, item_id: ItemId) -> Json:
    """Delete one of the user's action items for good."""
    _handed_out(ctx, item_id)
    ctx.delete("action_items", id=item_id)
    return {"deleted": item_id}


def _handed_out(ctx: Context, item_id: str) -> Row:
    item = ctx.get("action_items", item_id)
    if item["creator_id"] != ctx.actor:
        raise ToolError("Only the person who handed out an action item can change it.")
    return item
