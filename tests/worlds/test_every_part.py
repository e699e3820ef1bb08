"""A default build leaves dozens of parts undrawn, and a fault in one of them would end a larger build."""

import random
from collections import Counter

import pytest

from golddiff.engine.candidate import Rejected
from golddiff.engine.conversation import one_turn
from golddiff.engine.world import find_world
from golddiff.generators.compose import compose
from golddiff.generators.repertoire import repertoire
from golddiff.pipeline.filled import WorldUse, filled
from golddiff.pipeline.suite import Slot
from golddiff.validators.gold import Hindsight
from golddiff.validators.task_proof import FAULTS, prove_task
from golddiff.validators.trial import Trial

DRAWS_OF_A_PART = 1500
# The proof rightly finds a condition idle wherever these stand: a pardon changes only those who have strikes,
# and a hero bought lately was not played in an earlier month.
NEVER_SENSITIVE = {"arena": {"has_strikes", "pardon", "unplayed"}}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["arena", "meeting", "music"])
def test_each_part_is_in_a_proven_task(name):
    world = find_world(name)
    found = filled("every part", WorldUse(name, "i0"), "en", 1.0)
    offered = repertoire(world, "en")
    shapes = [(family, shape) for family in offered.families for shape in family.dev_shapes]
    draws = Counter(part.name for _, shape in shapes for part in shape.parts)
    unproven, slot, rng = set(draws) - NEVER_SENSITIVE.get(name, set()), Slot(), random.Random(0)

    def proves(family, shape):
        try:
            with found.instance.copy() as copy:
                candidate = compose(
                    world, offered.wording, copy, family, shape, rng.choice(found.actors), rng
                )
            trial = Trial(world, found.record, found.instance, one_turn(candidate), Hindsight())
            prove_task(trial, world.settings.diff_rows[1])
        except Rejected as rejected:
            slot.reject(rejected, shape.name, faults=FAULTS)
            return False
        unproven.difference_update(part.name for part in shape.parts)
        return True

    # The rarest first, since their tasks prove the common ones too.
    for part, _ in reversed(draws.most_common()):
        holding = [each for each in shapes if part in {one.name for one in each[1].parts}]
        for family, shape in rng.choices(holding, k=DRAWS_OF_A_PART):
            if part not in unproven or proves(family, shape):
                break
    assert ({fault.sign for fault in slot.faults}, unproven) == (set(), set())
