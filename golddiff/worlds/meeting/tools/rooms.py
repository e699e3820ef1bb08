"""Meeting rooms and their bookings."""

from typing import Annotated

from golddiff.world import Context, Json, Page, ToolError, read_tool, write_tool

from .common import MeetingId, OnDay, changeable

SiteId = Annotated[str, "A site's id, which starts with st_."]
RoomId = Annotated[str, "A room's id, which starts with rm_."]


@read_tool
def list_rooms(ctx: Context, site_id: SiteId) -> Json:
    """List a site's meeting rooms, with their seats and whether they have video and step-free access. get_room
    has each one's booking policy and closures."""
    site = ctx.get("sites", site_id)
    sql = "SELECT id, name, seats, video, step_free FROM rooms WHERE site_id = :id ORDER BY name"
    return {"site": site, "items": ctx.rows(sql, id=site_id)}


@read_tool
def get_room(ctx: Context, room_id: RoomId) -> Json:
    """Get a room with the days on which it is closed (first and last included) and its booking policy:
    max_minutes is the longest meeting allowed, and reserved_for_id the only department whose people may
    organise meetings there. null means no limit. Nothing enforces the policy or the closures."""
    sql = "SELECT first_day, last_day, reason FROM room_closures WHERE room_id = :id ORDER BY first_day"
    return ctx.get("rooms", room_id) | {"closures": ctx.rows(sql, id=room_id)}


@read_tool
def list_bookings(ctx: Context, site_id: SiteId, day: OnDay, page: Page = 1) -> Json:
    """List the room bookings at a site on one day."""
    ctx.get("sites", site_id)
    sql = """SELECT b.id, b.room_id, r.name AS room, m.starts, m.ends, b.meeting_id, b.booked_by_id
        FROM meetings m JOIN bookings b ON b.meeting_id = m.id JOIN rooms r ON r.id = b.room_id
        WHERE m.site_id = :site AND m.day = :day ORDER BY r.name, m.starts"""
    return ctx.page(sql, page, site=site_id, day=day)


@write_tool
def book_room(ctx: Context, meeting_id: MeetingId, room_id: RoomId) -> Json:
    """Book a room for an upcoming meeting organised by the user or by someone in their department, in place of
    any that it has. The room must be at the meeting's site and not booked at that time. Nothing else is checked."""
    meeting, room = changeable(ctx, meeting_id), ctx.get("rooms", room_id)
    if room["site_id"] != meeting["site_id"]:
        raise ToolError("That room is at another site.")
    sql = """SELECT m.id FROM meetings m JOIN bookings b ON b.meeting_id = m.id
        WHERE m.site_id = :site_id AND m.day = :day AND m.starts < :ends AND m.ends > :starts AND b.room_id = :room"""
    if holder := ctx.value(sql, room=room_id, **meeting):
        raise ToolError(f"{room['name']} is already booked then, for {holder}.")
    ctx.delete("bookings", meeting_id=meeting_id)
    return ctx.insert("bookings", meeting_id=meeting_id, room_id=room_id, booked_by_id=ctx.actor)


@write_tool
def release_room(ctx: Context, meeting_id: MeetingId) -> Json:
    """Give up an upcoming meeting's room. The meeting stays."""
    changeable(ctx, meeting_id)
    if not ctx.delete("bookings", meeting_id=meeting_id):
        raise ToolError("That meeting has no room.")
    return {"released": meeting_id}
