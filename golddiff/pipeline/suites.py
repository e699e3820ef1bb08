"""The suites that a build can name."""

from golddiff.errors import InputError
from golddiff.pipeline.banking import Banking
from golddiff.pipeline.ebench import Ebench
from golddiff.pipeline.suite import Suite
from golddiff.pipeline.twtool import Twtool

SUITES: dict[str, Suite] = {
    "ebench": Ebench(),
    "twtool": Twtool(),
    "twbank": Banking(),
}


def suite_named(name: str) -> Suite:
    if name not in SUITES:
        raise InputError(f"There is no suite {name!r}. Choose from: {', '.join(SUITES)}.")
    return SUITES[name]
