"""Which files each suite writes, and the type of their rows."""

from collections.abc import Mapping
from dataclasses import dataclass

from golddiff.errors import InputError
from golddiff.schemas.banking import BankingCase, BankingDifficulty
from golddiff.schemas.base import Model
from golddiff.schemas.cases import Case
from golddiff.schemas.ebench import EbenchCase, EbenchDifficulty
from golddiff.schemas.multi_turn import MultiTurnCase, MultiTurnDifficulty
from golddiff.schemas.single_turn import BaitRow, SingleTurnCase, SingleTurnDifficulty

# The suffix of the file that holds a calibrated subset without the cases that every model solved.
CHALLENGE = "challenge"


@dataclass(frozen=True)
class Subset:
    name: str
    suite: str
    case: type[Case]
    # Files beside the cases, by suffix. Their rows name a case by `id`.
    sidecars: Mapping[str, type[Model]]

    def path(self, sidecar: str | None = None) -> str:
        return f"data/{self.name}_{sidecar}.jsonl" if sidecar else f"data/{self.name}.jsonl"


_ALL = [
    Subset("ebench", "ebench", EbenchCase, {"difficulty": EbenchDifficulty}),
    Subset("single_turn", "twtool", SingleTurnCase, {"difficulty": SingleTurnDifficulty}),
    Subset(
        "single_turn_hard", "twtool", SingleTurnCase, {"difficulty": SingleTurnDifficulty, "bait": BaitRow}
    ),
    Subset("multi_turn", "twtool", MultiTurnCase, {"difficulty": MultiTurnDifficulty}),
    Subset("banking", "twbank", BankingCase, {"difficulty": BankingDifficulty}),
]

SUBSETS = {subset.name: subset for subset in _ALL}


def subset_named(name: str) -> Subset:
    if name not in SUBSETS:
        raise InputError(f"There is no subset {name!r}. Choose from: {', '.join(SUBSETS)}.")
    return SUBSETS[name]
