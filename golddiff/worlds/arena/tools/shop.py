"""Heroes: the shop, collections, wishlists, coupons and gold."""

from datetime import date, timedelta
from typing import Annotated, Literal

from pydantic import Field

from golddiff.world import Context, Json, Page, Row, ToolError, read_tool, write_tool

from .common import HERO, HeroId, PlayerId, Whose, book, reachable, whose

REFUND_DAYS = 30


@read_tool
def list_heroes(ctx: Context, page: Page = 1) -> Json:
    """List every hero in the game. `price` is what it costs today, and is below `list_price` when it is
    discounted. A hero that is not available has been withdrawn from the shop."""
    return ctx.page(f"SELECT {HERO} FROM heroes h ORDER BY h.name", page)


@read_tool
def get_hero(ctx: Context, hero_id: HeroId) -> Json:
    """Get a hero, with what lists leave out: faction, difficulty, whether it is ranged, its win, pick and
    ban rates across the game, its release date, and the level that a player needs to get it."""
    return ctx.get("heroes", hero_id)


@read_tool
def list_owned_heroes(ctx: Context, player_id: Whose = None, page: Page = 1) -> Json:
    """List the heroes that the user or any other player owns, with their mastery points, newest first."""
    sql = f"""SELECT {HERO}, o.mastery, o.favourite, o.source, o.gold_paid, o.acquired_at
        FROM player_heroes o JOIN heroes h ON h.id = o.hero_id
        WHERE o.player_id = :id ORDER BY o.acquired_at DESC, h.id"""
    return ctx.page(sql, page, id=whose(ctx, player_id))


@write_tool
def set_favourite_hero(
    ctx: Context, hero_id: HeroId, favourite: Annotated[bool, "Whether it is a favourite."]
) -> Json:
    """Mark or unmark one of the user's heroes as a favourite."""
    if not ctx.update("player_heroes", {"favourite": favourite}, player_id=ctx.actor, hero_id=hero_id):
        raise ToolError("The user does not own that hero.")
    return {"hero_id": hero_id, "favourite": favourite}


@read_tool
def list_wishlist(ctx: Context, player_id: Whose = None, page: Page = 1) -> Json:
    """List the wishlist of the user or any other player, newest first. Priority 1 is the highest."""
    sql = f"""SELECT {HERO}, w.priority, w.added_at FROM wishes w JOIN heroes h ON h.id = w.hero_id
        WHERE w.player_id = :id ORDER BY w.added_at DESC, h.id"""
    return ctx.page(sql, page, id=whose(ctx, player_id))


@write_tool
def set_wish(
    ctx: Context,
    hero_id: HeroId,
    priority: Annotated[int, Field(ge=1, le=3), "From 1, the highest, to 3."],
) -> Json:
    """Put a hero on the user's wishlist, or change its priority if it is there. Allowed for a withdrawn
    hero, but not for one that the user owns."""
    key = {"player_id": ctx.actor, "hero_id": ctx.get("heroes", hero_id)["id"]}
    if ctx.find("player_heroes", **key):
        raise ToolError("The user owns that hero.")
    if not ctx.update("wishes", {"priority": priority}, **key):
        ctx.insert("wishes", priority=priority, added_at=ctx.now, **key)
    return {"hero_id": hero_id, "priority": priority}


@write_tool
def remove_wish(ctx: Context, hero_id: HeroId) -> Json:
    """Take a hero off the user's wishlist."""
    if not ctx.delete("wishes", player_id=ctx.actor, hero_id=hero_id):
        raise ToolError("That hero is not on the user's wishlist.")
    return {"removed": hero_id}


@read_tool
def list_coupons(ctx: Context, page: Page = 1) -> Json:
    """List the user's coupons, used and expired ones included. A coupon works once, through the day that it
    expires, on a hero whose price today is at least `min_price` and which has its role, if it names one."""
    sql = """SELECT id, title, gold_off, min_price, role, expires_on, used_at FROM coupons
        WHERE player_id = :me ORDER BY expires_on DESC, id"""
    return ctx.page(sql, page)


@write_tool
def buy_hero(
    ctx: Context,
    hero_id: HeroId,
    coupon_id: Annotated[str | None, "A coupon to use, whose id starts with cp_."] = None,
) -> Json:
    """Buy the user an available hero that they do not own, at today's price less any coupon. It comes off
    their wishlist."""
    hero = _obtainable(ctx, ctx.get("players", ctx.actor), hero_id)
    cost = hero["price"] - (0 if coupon_id is None else _redeem(ctx, coupon_id, hero))
    gold = book(ctx, ctx.actor, "purchase", -cost, hero_id=hero_id, coupon_id=coupon_id)
    _hand_over(ctx, ctx.actor, hero_id, "purchase", cost)
    return {"hero_id": hero_id, "paid": cost, "gold": gold}


@write_tool
def gift_hero(ctx: Context, player_id: PlayerId, hero_id: HeroId) -> Json:
    """Buy a friend an available hero at today's price, for good. It comes off their wishlist. They must not
    be banned or own it, and must have the level that it needs."""
    friend = reachable(ctx, player_id)
    if not ctx.find("friendships", player_id=ctx.actor, friend_id=player_id):
        raise ToolError("Gifts can only go to friends.")
    price = _obtainable(ctx, friend, hero_id)["price"]
    gold = book(ctx, ctx.actor, "gift", -price, hero_id=hero_id, recipient_id=player_id)
    _hand_over(ctx, player_id, hero_id, "gift", 0)
    return {"hero_id": hero_id, "paid": price, "gold": gold}


@write_tool
def refund_hero(ctx: Context, hero_id: HeroId) -> Json:
    """Return a hero that the user bought no more than 30 days before today, for the gold that they paid.
    Gifts and rewards cannot be returned, and a coupon is not given back."""
    key = {"player_id": ctx.actor, "hero_id": hero_id}
    owned = ctx.find("player_heroes", **key)
    if owned is None or owned["source"] != "purchase":
        raise ToolError("That is not a hero that the user bought.")
    if date.fromisoformat(owned["acquired_at"][:10]) + timedelta(REFUND_DAYS) < date.fromisoformat(
        ctx.now[:10]
    ):
        raise ToolError(f"That hero was bought more than {REFUND_DAYS} days ago.")
    ctx.delete("player_heroes", **key)
    ctx.update("seats", {"hero_id": None}, **key)
    gold = book(ctx, ctx.actor, "refund", owned["gold_paid"], hero_id=hero_id)
    return {"hero_id": hero_id, "refunded": owned["gold_paid"], "gold": gold}


@read_tool
def list_ledger(
    ctx: Context,
    account: Annotated[Literal["own", "team"], "The user's own gold, or the team's treasury."] = "own",
    page: Page = 1,
) -> Json:
    """List movements of gold, newest first: the user's purchases, gifts and refunds, or the bonuses that
    their team has paid. `amount` is what the player gained or lost."""
    which = {
        "own": "l.player_id = :me",
        "team": "l.team_id = (SELECT team_id FROM team_members WHERE player_id = :me)",
    }[account]
    sql = f"""SELECT l.id, l.kind, l.amount, l.made_at, l.player_id, p.name AS player, l.hero_id, l.recipient_id,
            l.team_id, l.coupon_id
        FROM ledger l JOIN players p ON p.id = l.player_id WHERE {which} ORDER BY l.made_at DESC, l.id"""
    return ctx.page(sql, page)


def _obtainable(ctx: Context, player: Row, hero_id: str) -> Row:
    hero = ctx.get("heroes", hero_id)
    if not hero["available"]:
        raise ToolError(f"{hero['name']} has been withdrawn from the shop.")
    if ctx.find("player_heroes", player_id=player["id"], hero_id=hero_id):
        raise ToolError(f"{player['name']} already owns {hero['name']}.")
    if player["level"] < hero["min_level"]:
        raise ToolError(f"{hero['name']} needs level {hero['min_level']}.")
    return hero


def _redeem(ctx: Context, coupon_id: str, hero: Row) -> int:
    coupon = ctx.find("coupons", id=coupon_id, player_id=ctx.actor)
    if coupon is None:
        raise ToolError("The user has no coupon with that id.")
    if coupon["used_at"] or coupon["expires_on"] < ctx.now[:10]:
        raise ToolError("That coupon has been used, or has expired.")
    if hero["price"] < coupon["min_price"] or coupon["role"] not in (None, hero["role"]):
        raise ToolError(f"That coupon does not apply to {hero['name']}.")
    ctx.update("coupons", {"used_at": ctx.now}, id=coupon_id)
    return int(coupon["gold_off"])


def _hand_over(ctx: Context, player_id: str, hero_id: str, source: str, paid: int) -> None:
    key = {"player_id": player_id, "hero_id": hero_id}
    ctx.insert("player_heroes", source=source, gold_paid=paid, acquired_at=ctx.now, **key)
    ctx.delete("wishes", **key)
