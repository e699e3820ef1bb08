"""The team that the user captains."""

from typing import Annotated, Literal

from pydantic import Field

from golddiff.world import Context, Json, Page, Row, ToolError, read_tool, write_tool

from .common import PLAYER, PlayerId, book, given, someone_else


@read_tool
def get_team(ctx: Context) -> Json:
    """Get the user's team, with its treasury, its capacity and its number of members, the captain included."""
    team = _my_team(ctx)
    return team | {"members": _size(ctx, team)}


@read_tool
def list_team_members(ctx: Context, page: Page = 1) -> Json:
    """List the user's team, with each member's rank, team role, strikes, whether they are a starter or on
    the bench, and the first and last day of any leave."""
    sql = f"""SELECT {PLAYER}, m.rank, m.role, m.starter, m.strikes, m.leave_from, m.leave_until, m.member_since
        FROM team_members m JOIN players p ON p.id = m.player_id WHERE m.team_id = :team ORDER BY p.name, p.id"""
    return ctx.page(sql, page, team=_my_team(ctx)["id"])


@read_tool
def list_notices(ctx: Context, page: Page = 1) -> Json:
    """List the team's notice board, which holds its rules, newest first. A notice counts from `effective_on`,
    unless it is withdrawn. For each rule, the notice that took effect last replaces the earlier ones, except
    that one for a single role always beats, for that role, one for everybody. An amendment (`amends_id`)
    replaces nothing: it adds its figure to the notice that it amends, and lapses with that notice. No tool
    enforces these rules."""
    sql = """SELECT n.id, n.body, n.rule, n.role, n.figure, n.amends_id, n.effective_on, n.withdrawn, n.posted_at,
            n.author_id
        FROM notices n WHERE n.team_id = :team ORDER BY n.posted_at DESC, n.id"""
    return ctx.page(sql, page, team=_my_team(ctx)["id"])


@read_tool
def list_applications(ctx: Context, page: Page = 1) -> Json:
    """List applications to the user's team, decided ones included, newest first, with the team role applied
    for and who referred the applicant. `id` is the applicant's."""
    sql = f"""SELECT a.id AS application_id, a.status, a.role, a.referrer_id, a.message, a.sent_at, a.decided_at,
            {PLAYER}
        FROM applications a JOIN players p ON p.id = a.player_id
        WHERE a.team_id = :team ORDER BY a.sent_at DESC, a.id"""
    return ctx.page(sql, page, team=_my_team(ctx)["id"])


@write_tool
def answer_application(
    ctx: Context,
    application_id: Annotated[str, "An application's id, which starts with ap_."],
    answer: Annotated[Literal["accepted", "rejected"], "Its new status."],
) -> Json:
    """Accept or reject a pending application, for good. Accepting needs a free place in the team. The player
    joins on trial and on the bench, in the role that they applied for."""
    team = _my_team(ctx)
    application = ctx.find("applications", id=application_id, team_id=team["id"])
    if application is None:
        raise ToolError("The user's team has no application with that id.")
    if application["status"] != "pending":
        raise ToolError(f"That application was already {application['status']}.")
    if answer == "accepted":
        if _size(ctx, team) >= team["capacity"]:
            raise ToolError("The team is full.")
        if ctx.find("team_members", player_id=application["player_id"]):
            raise ToolError("That player is on a team already.")
        place = {column: application[column] for column in ("player_id", "team_id", "role")}
        ctx.insert("team_members", member_since=ctx.now, **place)
    ctx.update("applications", {"status": answer, "decided_at": ctx.now}, id=application_id)
    return {"application_id": application_id, "status": answer}


@write_tool
def update_member(
    ctx: Context,
    player_id: PlayerId,
    rank: Annotated[Literal["officer", "regular", "trial"] | None, "Their new rank."] = None,
    starter: Annotated[bool | None, "True for a starter, false for the bench."] = None,
    strikes: Annotated[int | None, Field(ge=0, le=99), "Their new total of strikes."] = None,
) -> Json:
    """Set another member's rank, place in the line-up or strikes. What is left out stays as it is."""
    changes = given(rank=rank, starter=starter, strikes=strikes)
    ctx.update("team_members", changes, player_id=_member(ctx, player_id))
    return {"player_id": player_id, **changes}


@write_tool
def remove_member(ctx: Context, player_id: PlayerId) -> Json:
    """Remove a member from the user's team. Friendships and rooms are not affected."""
    ctx.delete("team_members", player_id=_member(ctx, player_id))
    return {"removed": player_id}


@write_tool
def pay_bonus(
    ctx: Context, player_id: PlayerId, amount: Annotated[int, Field(ge=1), "How much gold to pay."]
) -> Json:
    """Pay another member gold from the team's treasury. Each call is one payment, and cannot be undone."""
    team = _my_team(ctx)
    if amount > team["treasury"]:
        raise ToolError(f"The treasury holds only {team['treasury']} gold.")
    book(ctx, _member(ctx, player_id), "bonus", amount, team_id=team["id"])
    ctx.update("teams", {"treasury": team["treasury"] - amount}, id=team["id"])
    return {"player_id": player_id, "paid": amount, "treasury": team["treasury"] - amount}


def _my_team(ctx: Context) -> Row:
    team = ctx.find("teams", captain_id=ctx.actor)
    if team is None:
        raise ToolError("The user is not the captain of a team.")
    return team


def _size(ctx: Context, team: Row) -> int:
    return int(ctx.value("SELECT count(*) FROM team_members WHERE team_id = :team", team=team["id"]))


def _member(ctx: Context, player_id: str) -> str:
    player = someone_else(ctx, player_id)
    if not ctx.find("team_members", player_id=player_id, team_id=_my_team(ctx)["id"]):
        raise ToolError(f"{player['name']} is not on the user's team.")
    return player_id
