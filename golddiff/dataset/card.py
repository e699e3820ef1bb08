"""The dataset card that Hugging Face shows and reads its configs from."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from golddiff.dataset.folder import challenges
from golddiff.schemas.manifest import Manifest
from golddiff.schemas.subsets import SUBSETS


def render_card(manifest: Manifest) -> str:
    templates = Environment(
        loader=PackageLoader("golddiff.dataset", "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    languages = {settings["lang"].partition("-")[0] for settings in manifest.settings.values()}
    return templates.get_template("card.md").render(
        manifest=manifest,
        subsets=[SUBSETS[name] for name in manifest.counts],
        challenges=challenges(manifest),
        languages=sorted(languages),
    )
