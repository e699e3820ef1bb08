import pytest

import golddiff
from golddiff.engine.seeds import stream
from golddiff.generators.banking.items import compose
from tests.conftest import build_here


def item(code, frame, turn=0):
    return compose("test", code, frame, turn, stream("test", frame, turn))[0]


@pytest.fixture(scope="session")
def banking_folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("banking") / "dev"
    build_here(out, "twbank")
    return out


@pytest.fixture(scope="session")
def banking(banking_folder):
    return golddiff.load(banking_folder)


@pytest.fixture(scope="session")
def cases(banking):
    return banking.cases("banking")
