"""Pieces of privileged SQL that several parts share."""

TARGETS = "(SELECT id FROM targets)"
MY_TEAM = "(SELECT id FROM teams WHERE captain_id = {me})"
MY_FRIENDS = "(SELECT friend_id FROM friendships WHERE player_id = {me})"
MY_BLOCKS = "(SELECT blocked_id FROM blocks WHERE player_id = {me})"
MY_HEROES = "(SELECT hero_id FROM player_heroes WHERE player_id = {me})"
REACHABLE = f"NOT t.banned AND t.id NOT IN {MY_BLOCKS}"

IN_PERIOD = "m.started_at >= {period.start} AND m.started_at < {period.end}"
RANKED = "m.mode = 'ranked'"
WON = "s.side = m.winner"


def mine(column: str) -> str:
    return f"(SELECT {column} FROM players WHERE id = {{me}})"


def day_of(column: str) -> str:
    return f"substr(CAST({column} AS TEXT), 1, 10)"


def minute_of(column: str) -> str:
    """Minutes since midnight. The two engines share no date arithmetic."""
    hour, minute = (f"CAST(substr(CAST({column} AS TEXT), {start}, 2) AS INTEGER)" for start in (12, 15))
    return f"({hour} * 60 + {minute})"


def moment_at(day: str, minute: str) -> str:
    return f"{day} || printf(' %02d:%02d:00', ({minute}) / 60, ({minute}) % 60)"


def played(only: str, of: str = "s.player_id = t.id") -> str:
    """How many lines `s` of the period's matches `m` meet both conditions."""
    return f"""(SELECT count(*) FROM match_players s JOIN matches m ON m.id = s.match_id
  WHERE {of} AND {IN_PERIOD} AND {only})"""


def meets_requirements(player: str, room: str) -> str:
    return f"""({player}.rating BETWEEN coalesce({room}.min_rating, 0) AND coalesce({room}.max_rating, {player}.rating)
  AND {player}.level >= coalesce({room}.min_level, 0) AND {player}.conduct >= coalesce({room}.min_conduct, 0)
  AND ({player}.uses_voice OR NOT {room}.needs_voice))"""


def walk(queue: str, order: str, *, choice: str, spare: str = "0", cost: str = "0") -> str:
    """Go through a query's rows `t` in order, and keep those for which `choice`, a text, is not NULL.

    `choice` and `cost` may read `w.taken`, the earlier choices run together, and `w.spare`, which starts
    at `spare` and falls by the `cost` of each row that is kept.
    """
    return f"""WITH RECURSIVE queue AS (
  SELECT t.*, row_number() OVER (ORDER BY {order}, t.id) AS turn FROM ({queue}) t
), walk (turn, choice, taken, spare) AS (
  SELECT CAST(0 AS BIGINT), CAST(NULL AS TEXT), CAST('' AS TEXT), CAST({spare} AS BIGINT)
  UNION ALL
  SELECT t.turn, {choice},
    w.taken || coalesce({choice}, ''),
    w.spare - CASE WHEN {choice} IS NULL THEN 0 ELSE {cost} END
  FROM walk w JOIN queue t ON t.turn = w.turn + 1
)
SELECT t.*, w.choice FROM queue t JOIN walk w ON w.turn = t.turn WHERE w.choice IS NOT NULL"""


def kept_by(walked: str) -> str:
    """The rows that a walk keeps, with their own columns alone."""
    return f"SELECT t.* FROM {{rows}} t WHERE t.id IN (SELECT id FROM ({walked}))"


def within(budget: str, order: str, cost: str) -> str:
    """The rows that fit a budget when taken in order, passing over any that do not."""
    choice = f"CASE WHEN {cost} <= w.spare THEN t.id END"
    return kept_by(walk("SELECT * FROM {rows}", order, choice=choice, spare=budget, cost=cost))


def tie(columns: str) -> dict[str, str]:
    return {"a tie in the order": f"SELECT count(*) FROM {{rows}} t GROUP BY {columns} HAVING count(*) > 1"}
