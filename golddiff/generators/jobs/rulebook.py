"""Read a world's rulebook."""

from golddiff.engine.world import World, read_toml
from golddiff.errors import InputError
from golddiff.schemas.base import validating
from golddiff.schemas.rulebook import Rulebook

RULEBOOK = "rulebook.toml"


def read_rulebook(world: World) -> Rulebook:
    path = world.folder / RULEBOOK
    if not path.exists():
        raise InputError(
            f"{world.folder} has no {RULEBOOK}, and so no jobs. To write one, see golddiff's docs/jobs.md."
        )
    with validating(path):
        return Rulebook.model_validate(read_toml(path))
