import pytest

import golddiff
from tests.conftest import build_here


@pytest.fixture(scope="session")
def mixed_folder(tmp_path_factory):
    """A few cases of every subset. Copy it before changing it."""
    out = tmp_path_factory.mktemp("mixed") / "dev"
    build_here(out, size=12, worlds=["music"], world_scale=0.3, workers=1)
    return out


@pytest.fixture(scope="session")
def mixed(mixed_folder):
    return golddiff.load(mixed_folder)
