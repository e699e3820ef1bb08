"""One request on a world, graded on the final diff."""

from golddiff.dataset.stored_worlds import Worlds
from golddiff.engine.backends import WorldBackend
from golddiff.engine.episode import Episode, Turn
from golddiff.schemas.ebench import EbenchCase
from golddiff.validators.state import StateGrader


def open_episode(case: EbenchCase, worlds: Worlds) -> Episode:
    world = worlds.playable(case.world, case.instance)
    return Episode(
        case.system,
        [Turn(case.request, world.definitions)],
        WorldBackend(world.instance, world.tools, case.actor, case.now),
        StateGrader(world.differ, [case.gold_diff]),
        world.instance.rules.call_budget,
    )
