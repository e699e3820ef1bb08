"""Players and their heroes, teams, friends, matches and rooms, and a pass that fits limits to the rows."""

from .games import *  # noqa: F403
from .people import *  # noqa: F403
from .shop import *  # noqa: F403
from .teams import *  # noqa: F403

REPAIR = """
    -- The limit was filled as the places left over.
    UPDATE players SET friend_limit = friend_limit + (SELECT count(*) FROM friendships WHERE player_id = players.id);
"""
