"""A case of any subset as text, for `sample` and `show`."""

from functools import singledispatch

from golddiff.cli.display import as_json
from golddiff.cli.previews import banking, ebench, multi_turn, single_turn
from golddiff.schemas.cases import Case


@singledispatch
def preview(case: Case) -> str:
    """What is asked, and the gold in a line or two."""
    raise TypeError(f"{type(case).__name__} has no preview")


@singledispatch
def gold_sections(case: Case) -> dict[str, str]:
    """What `show` adds to the preview, by heading."""
    raise TypeError(f"{type(case).__name__} has no preview")


for module in (ebench, single_turn, multi_turn, banking):
    preview.register(module.preview)
    gold_sections.register(module.gold_sections)


def in_full(case: Case) -> str:
    """The reference is written as `play` takes it."""
    reference = []
    for turn in case.reference:
        reference += [f"{call.name} {as_json(call.arguments)}" for call in turn.calls]
        reference.append(f"/done {as_json(turn.reply) if chr(10) in turn.reply else turn.reply}")
    proof = "\n".join(f"{check}: {as_json(evidence)}" for check, evidence in case.proof.items())
    sections = gold_sections(case) | {"reference": "\n".join(reference), "proof": proof}
    return "\n\n".join([preview(case), *(f"[{heading}]\n{text}" for heading, text in sections.items())])
