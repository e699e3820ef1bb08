"""COMPLIANCE: most frames are text alone. These work out the few answers that depend on a draw."""

from golddiff.generators.banking.draw import Draw
from golddiff.schemas.base import Json

LETTERS = "ABCDEF"


def screening(draw: Draw) -> Json:
    """Promises among disclosures that use the same words."""
    promises = draw.rng.sample(draw.data["promises"], draw.between(2, 3))
    sentences = promises + draw.rng.sample(draw.data["disclosures"], len(LETTERS) - len(promises))
    lettered = dict(zip(LETTERS, draw.rng.sample(sentences, len(sentences)), strict=True))
    return {
        "lines": "\n".join(f"{letter}. {sentence}" for letter, sentence in lettered.items()),
        "violations": [letter for letter, sentence in lettered.items() if sentence in promises],
    }
