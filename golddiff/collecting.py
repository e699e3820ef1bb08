"""The garbage collector's setting for golddiff's own processes. A program that imports golddiff keeps its own."""

import gc

# Imports and proofs make many objects and few cycles, and Python's own 700 has the collector scan them all.
ALLOCATIONS_PER_COLLECTION = 20_000


def collect_seldom() -> None:
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
