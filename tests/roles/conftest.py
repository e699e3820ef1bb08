import json

import pytest

import golddiff
from tests.conftest import LIBRARY, build_here
from tests.endpoint import Endpoint, References, idle

PANEL = ["first", "second", "third"]


def models_file(folder, url, settings="", **roles):
    """Each model is named as its seat is, so that a script can tell who is asked."""
    names = {name for seat in roles.values() for name in (seat if isinstance(seat, list) else [seat])}
    lines = [f'[models.{name}]\nmodel = "{name}"\nbase_url = "{url}"' for name in sorted(names)]
    lines += ["[roles]", *(f"{role} = {json.dumps(seat)}" for role, seat in roles.items())]
    lines += ["[settings]", "retries = 0", f"cache = {json.dumps(str(folder / 'cache'))}", settings]
    (folder / "models.toml").write_text("\n".join(lines))
    return folder / "models.toml"


@pytest.fixture(scope="session")
def solver(tmp_path_factory):
    """Solves the library's first candidates, since a slot's task does not depend on a build's size."""
    out = tmp_path_factory.mktemp("known") / "dev"
    build_here(out, "ebench", worlds=[str(LIBRARY)], size=40)
    dataset = golddiff.load(out, worlds=[LIBRARY])
    references, known = References(dataset), {case.request for case in dataset.cases()}
    return lambda request: (references if request["messages"][1]["content"] in known else idle)(request)


class Studio:
    """Builds with models that all sit behind one endpoint. `scripts` are by model."""

    def __init__(self, folder, endpoint):
        self.folder, self.endpoint, self.out = folder, endpoint, folder / "dev"
        self.scripts = {}
        endpoint.script = lambda request: self.scripts[request["model"]](request)

    def build(self, *suites, size=4, world=LIBRARY, settings="", **roles):
        file = models_file(self.folder, self.endpoint.url, settings, **roles)
        self.manifest = build_here(
            self.out, *suites or ["ebench"], worlds=[str(world)], size=size, models=str(file)
        )
        return golddiff.load(self.out, worlds=[world])

    def outcomes(self, role, suite="ebench"):
        return self.manifest.models[suite]["roles"][role]["outcomes"]

    def asked(self, model):
        return [request for request in self.endpoint.requests if request["model"] == model]


@pytest.fixture
def studio(tmp_path, solver):
    with Endpoint(None) as endpoint:
        studio = Studio(tmp_path, endpoint)
        studio.scripts = dict.fromkeys(PANEL, solver)
        yield studio
