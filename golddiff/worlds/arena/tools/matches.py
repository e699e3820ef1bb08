"""Finished matches, and what the user can say about those who played in them."""

from typing import Annotated, Literal

from pydantic import Field

from golddiff.world import OPEN, Context, Json, Page, ToolError, read_tool, write_tool

from .common import PLAYER, FirstDay, LastDay, MatchId, PlayerId, Whose, someone_else, whose, within_days


@read_tool
def list_matches(
    ctx: Context,
    player_id: Whose = None,
    first_day: FirstDay = None,
    last_day: LastDay = None,
    page: Page = 1,
) -> Json:
    """List the matches of the user or any other player, newest first, with that player's own side, result,
    hero and score. A match belongs to the day on which it started."""
    sql = f"""SELECT m.id, m.mode, m.started_at, m.minutes, s.side,
            CASE WHEN s.side = m.winner THEN 'win' ELSE 'loss' END AS result,
            s.hero_id, h.name AS hero, s.kills, s.deaths, s.assists, s.mvp, s.left_early
        FROM match_players s JOIN matches m ON m.id = s.match_id JOIN heroes h ON h.id = s.hero_id
        WHERE s.player_id = :id AND {within_days("m.started_at")} ORDER BY m.started_at DESC, m.id"""
    return ctx.page(sql, page, id=whose(ctx, player_id), first_day=first_day, last_day=last_day)


@read_tool
def get_match(ctx: Context, match_id: MatchId) -> Json:
    """Get a match's scoreboard: all ten players, who left early, whose chat was flagged as abusive, and any
    commendation that the user gave them for it."""
    sql = f"""SELECT {PLAYER}, s.side, s.hero_id, h.name AS hero, s.kills, s.deaths, s.assists, s.damage,
            s.healing, s.towers, s.wards, s.rating_change, s.mvp, s.left_early, s.chat_flagged,
            c.kind AS commended_for, c.given_at AS commended_at
        FROM match_players s JOIN players p ON p.id = s.player_id JOIN heroes h ON h.id = s.hero_id
        LEFT JOIN commendations c ON c.match_id = s.match_id AND c.giver_id = :me AND c.receiver_id = p.id
        WHERE s.match_id = :id ORDER BY s.side, p.name, p.id"""
    return ctx.get("matches", match_id) | {"players": ctx.rows(sql, id=match_id)}


@write_tool
def commend_player(
    ctx: Context,
    match_id: MatchId,
    player_id: PlayerId,
    kind: Annotated[Literal["teamwork", "skill", "sportsmanship"], "What they are commended for."],
) -> Json:
    """Commend another player for one of the user's matches. Several players can be commended for a match,
    each only once. It cannot be taken back."""
    _both_played(ctx, match_id, player_id)
    key = {"match_id": match_id, "giver_id": ctx.actor, "receiver_id": player_id}
    if ctx.find("commendations", **key):
        raise ToolError("The user has already commended that player for that match.")
    ctx.insert("commendations", kind=kind, given_at=ctx.now, **key)
    return {"commended": player_id}


@read_tool
def list_reports(ctx: Context, page: Page = 1) -> Json:
    """List the reports that the user has filed, newest first. Each is open, upheld or dismissed. `id` is
    the reported player's."""
    sql = f"""SELECT r.id AS report_id, r.match_id, r.category, r.details, r.status, r.filed_at, {PLAYER}
        FROM reports r JOIN players p ON p.id = r.reported_id
        WHERE r.reporter_id = :me ORDER BY r.filed_at DESC, r.id"""
    return ctx.page(sql, page)


@write_tool
def report_player(
    ctx: Context,
    match_id: MatchId,
    player_id: PlayerId,
    category: Annotated[Literal["abuse", "leaving", "cheating"], "What they are reported for."],
    details: Annotated[str, Field(max_length=300), OPEN, "What happened."] = "",
) -> Json:
    """Report another player, banned or not, for one of the user's matches. Each call files a new report,
    and it cannot be taken back."""
    _both_played(ctx, match_id, player_id)
    about = {"reporter_id": ctx.actor, "reported_id": player_id, "match_id": match_id}
    report = ctx.insert("reports", category=category, details=details, filed_at=ctx.now, **about)
    return {"report_id": report["id"]}


def _both_played(ctx: Context, match_id: str, player_id: str) -> None:
    ctx.get("matches", match_id)
    for player in (ctx.get("players", ctx.actor), someone_else(ctx, player_id)):
        if not ctx.find("match_players", match_id=match_id, player_id=player["id"]):
            raise ToolError(f"{player['name']} did not play in that match.")
