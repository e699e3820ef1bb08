"""What a build is asked for."""

import os
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError

from golddiff.errors import InputError
from golddiff.schemas.base import Model, explain
from golddiff.schemas.ebench import Level

DEFAULT_OUT = "output/dev"

# Prefect's form shows these descriptions.
Out = Annotated[
    str, Field(description="The dataset's folder. A relative one starts where `golddiff serve` runs.")
]
Seed = Annotated[int, Field(ge=0, lt=2**53, description="The same seed and settings give the same bytes.")]
Size = Annotated[
    int | None, Field(ge=1, le=1_000_000, description="Cases in each subset, if not the default.")
]
Lang = Annotated[Literal["en", "zh-TW"], Field(description="The language of requests, tools and world text.")]
Worlds = Annotated[list[str] | None, Field(description="Names or folders of worlds, if not all installed.")]
Scale = Annotated[float, Field(ge=0.1, le=100, description="Multiplies each world's rows.")]
Difficulty = Annotated[Level | None, Field(description="Build only tasks of this difficulty.")]
Workers = Annotated[int | None, Field(ge=1, le=256, description="Worker processes.")]
Force = Annotated[bool, Field(description="Build into a folder that is not a dataset.")]


class BuildSettings(Model):
    seed: Seed = 0
    size: Size = None
    lang: Lang = "en"
    worlds: tuple[str, ...] = ()
    world_scale: Scale = 1.0
    difficulty: Difficulty = None
    workers: Workers = None
    force: bool = False

    @classmethod
    def checked(cls, **values: Any) -> Self:
        try:
            return cls(**values)
        except ValidationError as error:
            raise InputError(explain(error)) from None

    @property
    def entropy(self) -> str:
        """What every random stream and case id of a build is derived from."""
        return f"dev {self.seed}"

    @property
    def processes(self) -> int:
        # Each worker fills its own copy of a world, which more than a few do not earn back by default.
        return self.workers or min(os.cpu_count() or 1, 4)
