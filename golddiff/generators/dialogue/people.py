"""Names for a simulator's people."""

import random

from golddiff.generators.dialogue.text_files import talk


def person_name(rng: random.Random, surname: str | None = None, sex: str | None = None) -> str:
    """A common surname and a common given name, so that it points at nobody."""
    names = talk().given_names
    return (surname or rng.choice(talk().surnames)) + rng.choice(names[sex or rng.choice(list(names))])
