"""Conversations in Taiwanese Mandarin. These are the names that a simulator imports."""

from golddiff.engine.conversation import Said
from golddiff.engine.seeds import opaque_id
from golddiff.generators.dialogue.moves import Move, Thing, Values, Which, only
from golddiff.generators.dialogue.parameters import Clock, Month
from golddiff.generators.dialogue.people import person_name
from golddiff.generators.dialogue.scene import Scene

__all__ = [
    "Clock", "Month", "Move", "Said", "Scene", "Thing", "Values", "Which", "only", "opaque_id", "person_name",
]  # fmt: skip
