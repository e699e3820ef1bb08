"""Working days, personal calendars and leave."""

from typing import Annotated, Literal

from golddiff.world import Context, Day, Json, Page, ToolError, read_tool, write_tool

from .common import Ends, FirstDay, LastDay, Line, OnDay, Starts, check_range, check_slot

LeaveStatus = Literal["pending", "approved", "rejected"]


@read_tool
def list_company_days(ctx: Context, first_day: FirstDay, last_day: LastDay, page: Page = 1) -> Json:
    """List dates with their weekday (1 is Monday) and whether each is a working day. Weekends and company
    holidays are not."""
    check_range(first_day, last_day)
    sql = "SELECT * FROM company_days WHERE day BETWEEN :first AND :last ORDER BY day"
    return ctx.page(sql, page, 62, first=first_day, last=last_day)


@read_tool
def get_calendar(
    ctx: Context,
    first_day: FirstDay,
    last_day: LastDay,
    person_id: Annotated[str | None, "A person's id. Leave it out for the user."] = None,
) -> Json:
    """Get anyone's calendar: the meetings that they organise or are invited to, with their response, their
    blocks of personal time, and their leave requests of any status."""
    check_range(first_day, last_day)
    asked = {"who": ctx.get("people", person_id or ctx.actor)["id"], "first": first_day, "last": last_day}
    meetings = """SELECT id, title, day, starts, ends, 'organiser' AS response FROM meetings
        WHERE organiser_id = :who AND NOT cancelled AND day BETWEEN :first AND :last
        UNION ALL SELECT m.id, m.title, m.day, m.starts, m.ends, i.response
        FROM invitees i JOIN meetings m ON m.id = i.meeting_id
        WHERE i.person_id = :who AND m.day BETWEEN :first AND :last ORDER BY 3, 4, 1"""
    blocks = """SELECT id, label, day, starts, ends FROM calendar_blocks
        WHERE person_id = :who AND day BETWEEN :first AND :last ORDER BY day, starts, id"""
    leave = """SELECT first_day, last_day, status FROM leave_requests
        WHERE person_id = :who AND first_day <= :last AND last_day >= :first ORDER BY first_day"""
    queries = {"meetings": meetings, "blocks": blocks, "leave": leave}
    return {"person_id": asked["who"]} | {name: ctx.rows(sql, **asked) for name, sql in queries.items()}


@write_tool
def create_block(
    ctx: Context, label: Annotated[Line, "What the time is for."], day: OnDay, starts: Starts, ends: Ends
) -> Json:
    """Block out time in the user's calendar. Clashes are not checked."""
    check_slot(ctx, day, starts, ends)
    return ctx.insert("calendar_blocks", person_id=ctx.actor, label=label, day=day, starts=starts, ends=ends)


@write_tool
def delete_block(ctx: Context, block_id: Annotated[str, "A block's id, from get_calendar."]) -> Json:
    """Delete a block from the user's calendar."""
    if ctx.get("calendar_blocks", block_id)["person_id"] != ctx.actor:
        raise ToolError("That block is in someone else's calendar.")
    ctx.delete("calendar_blocks", id=block_id)
    return {"deleted": block_id}


@read_tool
def list_leave(
    ctx: Context,
    status: Annotated[LeaveStatus | None, "Only the requests with this status."] = None,
    first_day: Annotated[Day | None, "Only leave that ends on or after this date, as YYYY-MM-DD."] = None,
    last_day: Annotated[Day | None, "Only leave that starts on or before this date, as YYYY-MM-DD."] = None,
    page: Page = 1,
) -> Json:
    """List the leave requests of the people in the user's department, by first day. Leave is in whole days, the
    first and last included. cover_id is the colleague named to stand in, if any."""
    sql = """SELECT l.*, p.name AS person, p.department_id, d.name AS department
        FROM leave_requests l JOIN people p ON p.id = l.person_id JOIN departments d ON d.id = p.department_id
        WHERE l.approver_id = :me AND l.status = coalesce(:status, l.status)
            AND l.last_day >= coalesce(:first, l.last_day) AND l.first_day <= coalesce(:last, l.first_day)
        ORDER BY l.first_day, l.id"""
    return ctx.page(sql, page, status=status, first=first_day, last=last_day)


@write_tool
def decide_leave(
    ctx: Context,
    request_id: Annotated[str, "A leave request's id, which starts with lv_."],
    decision: Annotated[Literal["approved", "rejected"], "The user's decision."],
) -> Json:
    """Approve or reject a pending leave request. The decision is final. Policies are not checked, and the
    person's meetings do not change."""
    request = ctx.get("leave_requests", request_id)
    if request["approver_id"] != ctx.actor:
        raise ToolError("That request is for someone else to decide.")
    if request["status"] != "pending":
        raise ToolError(f"That request has already been {request['status']}.")
    ctx.update("leave_requests", {"status": decision}, id=request_id)
    return {"request_id": request_id, "status": decision}
