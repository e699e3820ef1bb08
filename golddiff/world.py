"""All that a world's author imports. docs/tasks.md shows how the pieces fit."""

from golddiff.engine.client import Client
from golddiff.engine.context import Context, ToolError
from golddiff.engine.tool import OPEN, Day, Page, read_tool, write_tool
from golddiff.generators.draw import Draw, boundary, boundary_day, month, named, phrased, pick
from golddiff.generators.family import Family, one_of, up_to
from golddiff.generators.fill import Fill, fills
from golddiff.generators.parts import Action, Clause, Cut, Hop, Source, Values, ranking
from golddiff.generators.template import Period, Stated
from golddiff.schemas.base import Json, Row
from golddiff.schemas.cases import AGGREGATION, BOUNDARY, CASCADE, CROSS_STEP, FULL_RETRIEVAL

__all__ = [
    "AGGREGATION", "BOUNDARY", "CASCADE", "CROSS_STEP", "FULL_RETRIEVAL", "OPEN",
    "Action", "Clause", "Client", "Context", "Cut", "Day", "Draw", "Family", "Fill", "Hop", "Json", "Page", "Period", "Row",
    "Source", "Stated", "ToolError", "Values", "boundary", "boundary_day", "fills", "month", "named", "one_of",
    "phrased", "pick", "ranking", "read_tool", "up_to", "write_tool",
]
