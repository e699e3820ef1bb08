"""Group chats, their members and their messages."""

from typing import Annotated

from pydantic import Field, StringConstraints

from golddiff.world import OPEN, Context, Json, Page, Row, ToolError, read_tool, write_tool

from .common import PERSON, PERSON_JOINS, ChatId, Line, PersonIds, current

Body = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000), "The text."]


@read_tool
def list_chats(ctx: Context, page: Page = 1) -> Json:
    """List the group chats that the user is in, archived ones included, and whether the user owns each, is an
    admin of it or has muted it. member_count includes the owner and anyone who has left the company."""
    sql = """SELECT c.id, c.name, c.owner_id, c.owner_id = :me AS owned, c.archived, c.member_count, m.admin, m.muted
        FROM chat_members m JOIN chats c ON c.id = m.chat_id WHERE m.person_id = :me ORDER BY c.name, c.id"""
    found = ctx.page(sql, page)
    for chat in found["items"]:
        chat["owned"] = bool(chat["owned"])
    return found


@read_tool
def get_chat(ctx: Context, chat_id: ChatId) -> Json:
    """Get a chat's description, pinned messages and membership rules. The rules are min_grade, permanent_only
    and only_site; null means no limit. Nothing enforces them."""
    chat = _joined(ctx, chat_id)
    site = ctx.value("SELECT name FROM sites WHERE id = :id", id=chat["only_site_id"])
    sql = "SELECT id, body, sent_at FROM messages WHERE chat_id = :id AND pinned ORDER BY sent_at, id"
    return chat | {"only_site": site, "pinned_messages": ctx.rows(sql, id=chat_id)}


@read_tool
def list_chat_members(ctx: Context, chat_id: ChatId, page: Page = 1) -> Json:
    """List a chat's members, with when each joined and whether they are an admin."""
    _joined(ctx, chat_id)
    sql = f"""SELECT {PERSON}, m.admin, m.joined_at FROM chat_members m JOIN people p ON p.id = m.person_id
        {PERSON_JOINS} WHERE m.chat_id = :id ORDER BY p.name, p.id"""
    return ctx.page(sql, page, id=chat_id)


@read_tool
def list_messages(ctx: Context, chat_id: ChatId, page: Page = 1) -> Json:
    """List a chat's messages, newest first. mention_id is the person that a message @-mentions, if any."""
    _joined(ctx, chat_id)
    sql = """SELECT m.id, m.sender_id, p.name AS sender, m.body, m.mention_id, m.sent_at, m.pinned
        FROM messages m JOIN people p ON p.id = m.sender_id WHERE m.chat_id = :id ORDER BY m.sent_at DESC, m.id"""
    return ctx.page(sql, page, id=chat_id)


@write_tool
def create_chat(
    ctx: Context,
    name: Annotated[Line, "Its name."],
    description: Annotated[str, Field(max_length=300), OPEN, "A line about it."] = "",
) -> Json:
    """Create a group chat, with the user as its owner and only member."""
    details = {"name": name, "description": description, "member_count": 1}
    chat = ctx.insert("chats", owner_id=ctx.actor, created_at=ctx.now, **details)
    ctx.insert("chat_members", chat_id=chat["id"], person_id=ctx.actor, admin=True, joined_at=ctx.now)
    return chat


@write_tool
def add_chat_members(ctx: Context, chat_id: ChatId, person_ids: PersonIds) -> Json:
    """Add people to a chat that the user is an admin of. Those who are in it already are left as they are."""
    _administered(ctx, chat_id)
    for person_id in person_ids:
        if not ctx.find("chat_members", chat_id=chat_id, person_id=person_id):
            current(ctx, person_id)
            ctx.insert("chat_members", chat_id=chat_id, person_id=person_id, joined_at=ctx.now)
    return _recount(ctx, chat_id)


@write_tool
def remove_chat_members(ctx: Context, chat_id: ChatId, person_ids: PersonIds) -> Json:
    """Remove people from a chat that the user is an admin of. Their messages stay. The owner cannot be removed."""
    _check_not_owner(_administered(ctx, chat_id), person_ids)
    for person_id in dict.fromkeys(person_ids):
        if not ctx.delete("chat_members", chat_id=chat_id, person_id=person_id):
            raise ToolError(f"{person_id[:40]!r} is not in that chat, so nobody was removed.")
    return _recount(ctx, chat_id)


@write_tool
def set_chat_admins(
    ctx: Context,
    chat_id: ChatId,
    person_ids: PersonIds,
    admin: Annotated[bool, "true to make them admins, false to make them ordinary members."],
) -> Json:
    """Give or take away admin rights in a chat that the user is an admin of. The owner is always an admin."""
    _check_not_owner(_administered(ctx, chat_id), person_ids)
    for person_id in person_ids:
        if admin:
            current(ctx, person_id)
        if not ctx.update("chat_members", {"admin": admin}, chat_id=chat_id, person_id=person_id):
            raise ToolError(f"{person_id[:40]!r} is not in that chat, so nothing was changed.")
    return {"chat_id": chat_id, "admin": admin}


@write_tool
def mute_chat(
    ctx: Context, chat_id: ChatId, muted: Annotated[bool, "true to mute, false to unmute."]
) -> Json:
    """Mute or unmute a chat, for the user alone."""
    _live(ctx, chat_id)
    ctx.update("chat_members", {"muted": muted}, chat_id=chat_id, person_id=ctx.actor)
    return {"chat_id": chat_id, "muted": muted}


@write_tool
def leave_chat(ctx: Context, chat_id: ChatId) -> Json:
    """Take the user out of a chat that someone else owns."""
    _check_not_owner(_live(ctx, chat_id), [ctx.actor])
    ctx.delete("chat_members", chat_id=chat_id, person_id=ctx.actor)
    return _recount(ctx, chat_id)


@write_tool
def archive_chat(ctx: Context, chat_id: ChatId) -> Json:
    """Archive a chat that the user owns, for good. Everyone else is removed, and it can no longer be changed."""
    if _live(ctx, chat_id)["owner_id"] != ctx.actor:
        raise ToolError("Only a chat's owner can archive it.")
    ctx.rows("DELETE FROM chat_members WHERE chat_id = :id AND person_id <> :me", id=chat_id)
    ctx.update("chats", {"archived": True, "member_count": 1}, id=chat_id)
    return {"archived": chat_id}


@write_tool
def send_message(ctx: Context, chat_id: ChatId, body: Body) -> Json:
    """Post a message in a chat, as the user. It cannot be taken back."""
    _live(ctx, chat_id)
    return ctx.insert("messages", chat_id=chat_id, sender_id=ctx.actor, body=body, sent_at=ctx.now)


@write_tool
def pin_message(
    ctx: Context,
    message_id: Annotated[str, "A message's id, which starts with ms_."],
    pinned: Annotated[bool, "true to pin, false to unpin."],
) -> Json:
    """Pin or unpin a message in a chat that the user is an admin of. A chat can have several pinned."""
    _administered(ctx, ctx.get("messages", message_id)["chat_id"])
    ctx.update("messages", {"pinned": pinned}, id=message_id)
    return {"message_id": message_id, "pinned": pinned}


def _joined(ctx: Context, chat_id: str) -> Row:
    chat = ctx.get("chats", chat_id)
    if not ctx.find("chat_members", chat_id=chat_id, person_id=ctx.actor):
        raise ToolError("The user is not in that chat.")
    return chat


def _live(ctx: Context, chat_id: str) -> Row:
    chat = _joined(ctx, chat_id)
    if chat["archived"]:
        raise ToolError("That chat is archived.")
    return chat


def _administered(ctx: Context, chat_id: str) -> Row:
    chat = _live(ctx, chat_id)
    if not ctx.find("chat_members", chat_id=chat_id, person_id=ctx.actor, admin=True):
        raise ToolError("Only a chat's admins can do that.")
    return chat


def _check_not_owner(chat: Row, person_ids: list[str]) -> None:
    if chat["owner_id"] in person_ids:
        raise ToolError(f"{chat['owner_id']} owns that chat, and so stays in it as an admin.")


def _recount(ctx: Context, chat_id: str) -> Json:
    count = ctx.value("SELECT count(*) FROM chat_members WHERE chat_id = :id", id=chat_id)
    ctx.update("chats", {"member_count": count}, id=chat_id)
    return {"chat_id": chat_id, "member_count": count}
