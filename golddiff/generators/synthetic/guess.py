"""Guess a `tables.toml`, and who asks, from the names and types of a schema alone."""

import re
from typing import Any

from golddiff.engine.schema import ForeignKey, Schema, Table, quoted
from golddiff.engine.signatures import MOST_TOOLS
from golddiff.errors import InputError
from golddiff.generators.synthetic.checks import demands
from golddiff.generators.synthetic.guess_columns import column_words, guess_column
from golddiff.generators.synthetic.guess_dates import link_dates
from golddiff.generators.synthetic.guess_links import Guessed, link_keys, link_totals, link_values
from golddiff.generators.synthetic.names import PEOPLE, ends, english, is_taiwanese, natures, text
from golddiff.generators.synthetic.toml_text import entries, toml_key
from golddiff.schemas.base import Json

FEWEST_WRITES = 8
_LISTS = ("lookup", "place")
# Whose writes are kept longest, when there are too many tools.
_WORTH = ("event", "person", "thing", "line", "link", "staff", "company", "unit", "address", *_LISTS, "log")
_HEADING = """\
# How each table is filled, and what a model may change. All of it was guessed from names and types.
# Edit anything: golddiff's docs/tables.md explains each setting.
# A column with no line is guessed when the world is filled.
"""


def columns_alone(schema: Schema) -> Guessed:
    """With no column that depends on another."""
    found = natures(schema)
    asked = {name: demands(table) for name, table in schema.tables.items()}
    columns = {
        name: {
            each.name: guess_column(table, found[name], each, asked[name]) for each in table.columns.values()
        }
        for name, table in schema.tables.items()
    }
    return Guessed(schema, found, asked, columns)


def columns_linked(schema: Schema) -> Guessed:
    guessed = columns_alone(schema)
    for link in (link_keys, link_dates, link_totals, link_values):
        for table in schema.tables.values():
            link(guessed, table)
    for name, table in schema.tables.items():
        fills = [guessed.columns[name][column].fill for column in _named_by(guessed, table)]
        for fill in fills:
            fill.pop("blank", None)
        if guessed.role(name) in (*_LISTS, "unit") and len(fills) == 1 and "kind" in fills[0]:
            fills[0]["unique"] = True
    return guessed


def guess_size(guessed: Guessed, table: Table) -> Json:
    """Its `rows` or its `per`."""
    nature = guessed.natures[table.name]
    if (key := guessed.owner(table)) and key.columns not in (table.key, *table.unique):
        is_few = (guessed.natures[key.parent].rows or 99) < 20
        is_light = guessed.role(key.parent) == "event" or any(
            guessed.role(each.parent) == "lookup" for each in table.foreign_keys
        )
        return {
            "per": {
                key.columns[0]: [1, 4]
                if nature.role == "line"
                else [3, 25]
                if is_few
                else [0, 2]
                if is_light
                else [0, 5]
            }
        }
    rows = nature.rows or text("tables")["rows"][nature.role]
    if nature.role == "thing" and not nature.rows:
        above = [
            guessed.schema.tables[key.parent]
            for key in guessed.links(table)
            if guessed.role(key.parent) == "thing"
        ]
        is_deep = any(
            guessed.role(key.parent) == "thing" or guessed.natures[each.name].rows
            for each in above
            for key in guessed.links(each)
        )
        rows = 180 if is_deep else 70 if above else rows
    return {"rows": rows}


def guess_tables(schema: Schema) -> Json:
    """The settings of every table, as they stand in a `tables.toml`."""
    guessed = columns_linked(schema)
    tables = {name: _settings(guessed, table) for name, table in schema.tables.items()}
    reads = sum(2 + ("named_by" in settings) for settings in tables.values())
    writes = [
        (name, verb) for name in tables for verb in ("update", "delete", "insert") if verb in tables[name]
    ]
    if reads + min(len(writes), FEWEST_WRITES) > MOST_TOOLS:
        raise InputError(
            f"These {len(tables)} tables need {reads + len(writes)} tools, and a model's API takes {MOST_TOOLS}. "
            "Choose fewer that belong together, with --tables A,B."
        )
    writes.sort(key=lambda write: _WORTH.index(guessed.role(write[0])) + 3 * (write[1] != "update"))
    for name, verb in writes[MOST_TOOLS - reads :]:
        del tables[name][verb]
    return tables


def _settings(guessed: Guessed, table: Table) -> Json:
    guesses, nature = guessed.columns[table.name], guessed.natures[table.name]
    tangled = guessed.demands[table.name].tangled
    named = _named_by(guessed, table)
    spelt = {name: english(name).replace(" ", "_") for name in table.columns if not name.isascii()}
    settings = guess_size(guessed, table) | {
        "tool": not table.name.isascii() and _identifier(nature.said.replace(" ", "_")),
        "parameters": {name: word for name, word in spelt.items() if _identifier(word)},
        "named_by": named,
        "flags": {name: list(guess.flag) for name, guess in guesses.items() if guess.flag},
        "personal": _personal(guessed, table),
        "filters": [
            name
            for name, guess in guesses.items()
            if "filter" in guess.tags and name not in named and not table.columns[name].choices
        ],
        **_writes(guessed, table, named),
        # A line binds its column, so one under an intricate CHECK gets none, and is free to meet it.
        "fill": {
            name: _briefly(guess.fill)
            for name, guess in guesses.items()
            if guess.fill and name not in tangled and guess.fill.get("kind") not in ("serial", "uuid")
        },
    }
    return {name: value for name, value in settings.items() if value}


def _identifier(word: str) -> str | None:
    return word if re.fullmatch("[a-z][a-z0-9_]{,51}", word) else None


def _named_by(guessed: Guessed, table: Table) -> list[str]:
    guesses, nature = guessed.columns[table.name], guessed.natures[table.name]

    def of_kind(*kinds: str) -> list[str]:
        return [name for kind in kinds for name, guess in guesses.items() if guess.fill.get("kind") == kind][
            :1
        ]

    if nature.role in ("line", "link", "log"):
        return []
    if nature.role in PEOPLE:
        if (first := of_kind("first_name")) and (last := of_kind("last_name")):
            return first + last
        own = [name for name in guesses if ends("^(full |display |real )?name", column_words(nature, name))]
        if found := [name for name in own if guesses[name].fill.get("kind") == "person"][:1] or of_kind(
            "company", "username", "person", "email"
        ):
            return found
    names = [name for name, guess in guesses.items() if "name" in guess.tags]
    codes = [
        name
        for name, guess in guesses.items()
        if "pattern" in guess.fill and "secret" not in guess.tags and (name,) in (table.key, *table.unique)
    ]
    usual = {"address": "street", "company": "company", "place": nature.name}.get(nature.role)
    return names[:1] or (of_kind(usual) if usual else []) or codes[:1]


def _writes(guessed: Guessed, table: Table, named: list[str]) -> Json:
    role, guesses = guessed.role(table.name), guessed.columns[table.name]
    if role in (*_LISTS, "log"):
        return {}
    incoming = [key for key in guessed.schema.foreign_keys if key.parent == table.name]
    fixed = {*table.key, *named, *(name for key in incoming for name in key.parent_columns)}
    fixed |= {
        name
        for name, guess in guesses.items()
        if "fixed" in guess.tags or ("copy" in guess.fill and "money" not in guess.tags)
    }
    fixed |= {name for key in table.foreign_keys if not _is_movable(guessed, key) for name in key.columns}
    if ends(text("tables")["booked"], guessed.natures[table.name].said):
        fixed |= {name for name, guess in guesses.items() if "money" in guess.tags}
    needs_secret = any(
        "secret" in guess.tags and not table.columns[name].nullable for name, guess in guesses.items()
    )
    holders = [
        key for key in incoming if key.table != table.name and key.on_delete in ("NO ACTION", "RESTRICT")
    ]
    is_light = all(guessed.role(key.table) in ("line", "link") for key in holders)
    return {
        "update": [name for name in table.columns if name not in fixed],
        "insert": role in ("event", "line", "link", "thing", "person") and not needs_secret,
        "delete": role in ("event", "line", "link") or (role in ("thing", "person") and is_light),
    }


def _is_movable(guessed: Guessed, key: ForeignKey) -> bool:
    """A ticket may go to another agent, and an order never goes to another customer."""
    own, parent = guessed.natures[key.table], guessed.natures[key.parent]
    said = english(key.columns[0]).removesuffix(" id")
    if len(key.columns) > 1 or parent.tenant or ends("(created|updated|modified) by|author|creator", said):
        return False
    if ends(text("tables")["own_records"], own.said) and said == parent.said:
        return False
    if parent.role in ("thing", "company"):
        return own.role in ("thing", *PEOPLE) or parent.name == "carrier"
    return parent.role in ("staff", "unit", *_LISTS) or ends("assignee|assigned to|owner|manager", said)


def _personal(guessed: Guessed, table: Table) -> list[str]:
    return [name for name, guess in guessed.columns[table.name].items() if "personal" in guess.tags]


def personal_columns(schema: Schema, table: str) -> list[str]:
    return _personal(columns_alone(schema), schema.tables[table])


def worth_keeping(schema: Schema) -> list[str]:
    """The look-up tables with no personal data, whose parents are all such tables too."""
    guessed = columns_linked(schema)
    worthy = [
        name
        for name, table in schema.tables.items()
        if guessed.role(name) in _LISTS
        and guessed.natures[name].known
        and _named_by(guessed, table)
        and not _personal(guessed, table)
    ]
    while orphans := [
        key.table for key in schema.foreign_keys if key.table in worthy and key.parent not in worthy
    ]:
        worthy.remove(orphans[0])
    return worthy


def guess_actors(schema: Schema) -> str:
    """The query `actors` of a `world.toml`: the staff, or else one person who is in no table."""
    guessed = columns_linked(schema)
    staff = [
        table
        for name, table in schema.tables.items()
        if guessed.role(name) == "staff" and len(table.key) == 1 and _named_by(guessed, table)
    ]
    if not staff:
        name = "陳怡君" if any(map(is_taiwanese, schema.tables.values())) else "Alex Morgan"
        return f"SELECT 'admin' AS id, '{name}' AS name"
    table = min(staff, key=lambda table: not ends("employee|staff", guessed.natures[table.name].said))
    name, *family = map(quoted, _named_by(guessed, table))
    if family:
        # A Chinese name has the family's first, and no space.
        name = f"CASE WHEN {family[0]} GLOB '[一-龥]*' THEN {family[0]} || {name} ELSE {name} || ' ' || {family[0]} END"
    return f"SELECT {quoted(*table.key)} AS id, {name} AS name FROM {quoted(table.name)}"


def tables_toml(schema: Schema) -> str:
    lines = [_HEADING.rstrip()]
    for name, settings in guess_tables(schema).items():
        fills = settings.pop("fill", {})
        lines += ["", f"[{toml_key(name)}]", *entries(settings)]
        lines += [f"[{toml_key(name)}.fill]", *entries(fills)] if fills else []
    return "\n".join(lines) + "\n"


def _briefly(fill: Json) -> Any:
    fill = {
        name: value[0]
        if name in ("pattern", "after") and isinstance(value, list) and len(value) == 1
        else value
        for name, value in fill.items()
    }
    if "weights" in fill and all(isinstance(value, str) for value in fill["values"]):
        fill["values"] = dict(zip(fill["values"], fill.pop("weights"), strict=True))
    if (
        list(fill) == ["kind"]
        or (list(fill) == ["pattern"] and "#" in fill["pattern"])
        or (list(fill) == ["values"] and isinstance(fill["values"], list))
    ):
        return next(iter(fill.values()))
    return fill
