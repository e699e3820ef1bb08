"""Meetings and their invitees."""

from typing import Annotated, Literal

from pydantic import Field

from golddiff.world import OPEN, Context, Json, Page, ToolError, read_tool, write_tool

from .common import (
    MY_UNITS,
    PERSON,
    PERSON_JOINS,
    Ends,
    FirstDay,
    LastDay,
    Line,
    MeetingId,
    OnDay,
    PersonIds,
    Starts,
    changeable,
    check_range,
    check_slot,
    current,
    upcoming,
)

Required = Annotated[bool, "true for required, false for optional."]
Scope = Annotated[
    Literal["organised", "invited", "department"],
    "organised: by the user. invited: the user is an invitee. department: organised by anyone in the user's "
    "department, the user included.",
]

_IN_SCOPE = {
    "organised": "m.organiser_id = :me",
    "invited": "m.id IN (SELECT meeting_id FROM invitees WHERE person_id = :me)",
    "department": f"m.organiser_id IN (SELECT id FROM people WHERE department_id IN {MY_UNITS})",
}
_MEETING = """m.id, m.title, m.day, m.starts, m.ends, m.cancelled, m.organiser_id, o.name AS organiser,
    o.department_id AS organiser_department_id, m.site_id, b.room_id, r.name AS room, m.created_at"""
_JOINS = """JOIN people o ON o.id = m.organiser_id LEFT JOIN bookings b ON b.meeting_id = m.id
    LEFT JOIN rooms r ON r.id = b.room_id"""


@read_tool
def list_meetings(ctx: Context, scope: Scope, first_day: FirstDay, last_day: LastDay, page: Page = 1) -> Json:
    """List meetings in time order, cancelled ones included. Where the user is an invitee, my_response is their
    answer and my_required says whether they are required."""
    check_range(first_day, last_day)
    sql = f"""SELECT {_MEETING}, i.response AS my_response, i.required AS my_required FROM meetings m {_JOINS}
        LEFT JOIN invitees i ON i.meeting_id = m.id AND i.person_id = :me
        WHERE {_IN_SCOPE[scope]} AND m.day BETWEEN :first AND :last ORDER BY m.day, m.starts, m.id"""
    return ctx.page(sql, page, first=first_day, last=last_day)


@read_tool
def get_meeting(ctx: Context, meeting_id: MeetingId) -> Json:
    """Get a meeting with its agenda, its linked chat, whether it needs video, and every invitee: required or
    optional, their response, whether they need step-free access and, once it is over, whether they attended.
    The organiser is not an invitee."""
    ctx.get("meetings", meeting_id)
    sql = f"SELECT {_MEETING}, m.agenda, m.chat_id, m.needs_video FROM meetings m {_JOINS} WHERE m.id = :id"
    invitees = f"""SELECT {PERSON}, p.step_free, i.required, i.response, i.attended
        FROM invitees i JOIN people p ON p.id = i.person_id {PERSON_JOINS}
        WHERE i.meeting_id = :id ORDER BY p.name, p.id"""
    return ctx.rows(sql, id=meeting_id)[0] | {"invitees": ctx.rows(invitees, id=meeting_id)}


@write_tool
def create_meeting(
    ctx: Context,
    title: Annotated[Line, "Its title."],
    day: OnDay,
    starts: Starts,
    ends: Ends,
    agenda: Annotated[str, Field(max_length=500), OPEN, "What it will cover."] = "",
) -> Json:
    """Create a meeting at the user's site, organised by the user, with no invitees and no room. Clashes and days
    off are not checked."""
    check_slot(ctx, day, starts, ends)
    details = {"title": title, "day": day, "starts": starts, "ends": ends, "agenda": agenda}
    site_id = ctx.get("people", ctx.actor)["site_id"]
    return ctx.insert("meetings", organiser_id=ctx.actor, site_id=site_id, created_at=ctx.now, **details)


@write_tool
def reschedule_meeting(ctx: Context, meeting_id: MeetingId, day: OnDay, starts: Starts, ends: Ends) -> Json:
    """Change the time of an upcoming meeting organised by the user or by someone in their department. Unless the
    new time lies within the old one, its room is released and every response goes back to pending. Clashes and
    days off are not checked."""
    old = changeable(ctx, meeting_id)
    check_slot(ctx, day, starts, ends)
    moved = day != old["day"] or starts < old["starts"] or ends > old["ends"]
    if moved:
        ctx.delete("bookings", meeting_id=meeting_id)
        ctx.update("invitees", {"response": "pending"}, meeting_id=meeting_id)
    slot = {"day": day, "starts": starts, "ends": ends}
    ctx.update("meetings", slot, id=meeting_id)
    return {"meeting_id": meeting_id, "room_and_responses_reset": moved} | slot


@write_tool
def cancel_meeting(ctx: Context, meeting_id: MeetingId) -> Json:
    """Cancel an upcoming meeting organised by the user or by someone in their department, for good. This
    withdraws its invitations and releases its room. Its action items stay."""
    changeable(ctx, meeting_id)
    ctx.delete("invitees", meeting_id=meeting_id)
    ctx.delete("bookings", meeting_id=meeting_id)
    ctx.update("meetings", {"cancelled": True}, id=meeting_id)
    return {"cancelled": meeting_id}


@write_tool
def invite_people(
    ctx: Context, meeting_id: MeetingId, person_ids: PersonIds, required: Required = True
) -> Json:
    """Invite people to an upcoming meeting. Inviting someone who is invited already replaces their invitation,
    which wipes their response. Clashes, leave and the room's size are not checked."""
    if changeable(ctx, meeting_id)["organiser_id"] in person_ids:
        raise ToolError("The organiser attends anyway, and cannot be an invitee.")
    for person_id in person_ids:
        current(ctx, person_id)
        ctx.delete("invitees", meeting_id=meeting_id, person_id=person_id)
        ctx.insert("invitees", meeting_id=meeting_id, person_id=person_id, required=required)
    return {"meeting_id": meeting_id, "invited": len(set(person_ids))}


@write_tool
def uninvite_people(ctx: Context, meeting_id: MeetingId, person_ids: PersonIds) -> Json:
    """Take invitees off an upcoming meeting."""
    changeable(ctx, meeting_id)
    for person_id in dict.fromkeys(person_ids):
        if not ctx.delete("invitees", meeting_id=meeting_id, person_id=person_id):
            raise ToolError(f"{person_id[:40]!r} is not invited to that meeting, so nobody was removed.")
    return {"meeting_id": meeting_id, "removed": len(set(person_ids))}


@write_tool
def set_required(ctx: Context, meeting_id: MeetingId, person_ids: PersonIds, required: Required) -> Json:
    """Mark invitees of an upcoming meeting as required or optional. Their responses stay."""
    changeable(ctx, meeting_id)
    for person_id in person_ids:
        if not ctx.update("invitees", {"required": required}, meeting_id=meeting_id, person_id=person_id):
            raise ToolError(f"{person_id[:40]!r} is not invited to that meeting, so nothing was changed.")
    return {"meeting_id": meeting_id, "required": required}


@write_tool
def respond_to_meeting(
    ctx: Context,
    meeting_id: MeetingId,
    response: Annotated[Literal["accepted", "tentative", "declined"], "The user's answer."],
) -> Json:
    """Answer the user's invitation to an upcoming meeting, or change their answer. Clashes are not checked."""
    upcoming(ctx, meeting_id)
    if not ctx.update("invitees", {"response": response}, meeting_id=meeting_id, person_id=ctx.actor):
        raise ToolError("The user is not invited to that meeting.")
    return {"meeting_id": meeting_id, "response": response}
