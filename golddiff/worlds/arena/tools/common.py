"""Parameters, queries and rules that several tools share."""

from typing import Annotated, Any

from golddiff.world import Context, Day, Json, Row, ToolError

PlayerId = Annotated[str, "A player's id, which starts with pl_."]
HeroId = Annotated[str, "A hero's id, which starts with he_."]
RoomId = Annotated[str, "A room's id, which starts with rm_."]
MatchId = Annotated[str, "A match's id, which starts with mt_."]
Whose = Annotated[str | None, "A player's id, to see theirs. Leave it out for the user's own."]
FirstDay = Annotated[Day | None, "The first day to include, as YYYY-MM-DD."]
LastDay = Annotated[Day | None, "The last day to include, as YYYY-MM-DD."]

# How every list shows a player `p`, and a hero `h`.
PLAYER = "p.id, p.name, p.region, p.level, p.banned"
HERO = "h.id, h.name, h.role, h.price, h.list_price, h.available"


def within_days(column: str) -> str:
    """A condition for the parameters `first_day` and `last_day`."""
    return f"date({column}) BETWEEN coalesce(:first_day, '0000') AND coalesce(:last_day, '9999-12-31')"


def whose(ctx: Context, player_id: str | None) -> str:
    return ctx.actor if player_id is None else str(ctx.get("players", player_id)["id"])


def someone_else(ctx: Context, player_id: str) -> Row:
    if player_id == ctx.actor:
        raise ToolError("That is the user's own id.")
    return ctx.get("players", player_id)


def reachable(ctx: Context, player_id: str) -> Row:
    """Another player, who can be sent a request, an invitation or a gift."""
    player = someone_else(ctx, player_id)
    if player["banned"]:
        raise ToolError(f"{player['name']} is banned.")
    if ctx.find("blocks", player_id=ctx.actor, blocked_id=player_id):
        raise ToolError(f"The user has blocked {player['name']}.")
    if ctx.find("blocks", player_id=player_id, blocked_id=ctx.actor):
        raise ToolError(f"{player['name']} has blocked the user.")
    return player


def given(**changes: Any) -> Json:
    """The optional parameters that a call sets."""
    if all(value is None for value in changes.values()):
        raise ToolError(f"Give at least one of: {', '.join(changes)}.")
    return {name: value for name, value in changes.items() if value is not None}


def book(ctx: Context, player_id: str, kind: str, amount: int, **about: str | None) -> int:
    """Move a player's gold, and enter that in the ledger. Gives their new balance."""
    balance: int = ctx.get("players", player_id)["gold"] + amount
    if balance < 0:
        raise ToolError(f"That costs {-amount} gold, and the user has {balance - amount}.")
    ctx.update("players", {"gold": balance}, id=player_id)
    ctx.insert("ledger", player_id=player_id, kind=kind, amount=amount, made_at=ctx.now, **about)
    return balance
