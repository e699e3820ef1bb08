"""TERM: Taiwan's financial vocabulary, told apart, explained and put in place of mainland wording."""

from decimal import Decimal

from golddiff.generators.banking.draw import Draw, written
from golddiff.schemas.base import Json

TAG = "改寫"
SENTENCES = 3
OPTIONS = 6
ASKED = 4


def rewriting(draw: Draw) -> Json:
    """In a sentence, `{a}`, `{b}` and `{c}` stand for its terms, each `mainland/Taiwan/another`."""
    pool = draw.data["passages"][draw["topic"]]
    source: list[str] = []
    target: list[str] = []
    pairs = []
    for at in sorted(draw.rng.sample(range(len(pool)), SENTENCES)):
        terms = [term.split("/") for term in pool[at]["terms"]]
        for side, sentences in enumerate((source, target)):
            sentences.append(
                written(
                    pool[at]["text"],
                    draw.values | dict(zip("abc", (term[side] for term in terms), strict=False)),
                )
            )
        pairs += terms
    passage = "".join(source)
    checks = [
        {"kind": "excludes", "within": TAG, "words": [mainland for mainland, *_ in pairs]},
        *({"kind": "contains", "within": TAG, "any_of": taiwan} for _, *taiwan in pairs),
    ]
    return {"to_rewrite": passage, "rewritten": "".join(target), "term_checks": checks}


def matching(draw: Draw) -> Json:
    glossary = draw.data["glossaries"][draw["topic"]]
    options = draw.rng.sample(list(glossary), OPTIONS)
    answers = dict(zip("甲乙丙丁", draw.rng.sample(options, ASKED), strict=True))
    return {
        "options": options,
        "clues": "\n".join(f"{label}、{glossary[term]}" for label, term in answers.items()),
        "answers": answers,
        "term_checks": [{"kind": "json", "key": label, "equals": term} for label, term in answers.items()],
    }


def rate_steps(draw: Draw) -> Json:
    move = Decimal(draw["steps"]) * Decimal("0.25")
    return {"move": abs(move), "answer": draw["rate"] + move}
