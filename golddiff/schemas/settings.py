"""What a build is asked for."""

import os
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError

from golddiff.errors import InputError
from golddiff.schemas.base import Model, explain
from golddiff.schemas.ebench import Level

DEFAULT_OUT = "output/dev"

Seed = Annotated[int, Field(ge=0, lt=2**53)]
Size = Annotated[int, Field(ge=1, le=1_000_000)]
Lang = Literal["en", "zh-TW"]
Scale = Annotated[float, Field(ge=0.1, le=100)]
Workers = Annotated[int, Field(ge=1, le=256)]


class BuildSettings(Model):
    seed: Seed = 0
    size: Size | None = None
    lang: Lang = "en"
    worlds: tuple[str, ...] = ()
    world_scale: Scale = 1.0
    difficulty: Level | None = None
    workers: Workers | None = None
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
