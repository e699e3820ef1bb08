"""Fill a world in key order, then repair it."""

from collections.abc import Iterator, Sequence

import duckdb
import networkx as nx
from faker import Faker

from golddiff.engine.record import Record, as_relation, create_table
from golddiff.engine.schema import ForeignKey, Schema, Table, quoted
from golddiff.engine.seeds import digest, stream
from golddiff.engine.world import World
from golddiff.errors import InputError
from golddiff.generators.fill import Fill, Filler
from golddiff.generators.keygraph import fill_order
from golddiff.generators.synthetic.fillers import Synthesis
from golddiff.generators.wording import language
from golddiff.generators.words import world_words
from golddiff.schemas.base import Row

# DuckDB needs many times a JSON text's size to read it.
ROWS_A_BATCH = 8192


def populate(
    world: World, seed: str, lang: str = "en", scale: float = 1.0, authored: Sequence[tuple[str, Row]] = ()
) -> Record:
    record = unrepaired(world, seed, lang, scale)
    repair(world, record, authored)
    return record


def repair(world: World, record: Record, authored: Sequence[tuple[str, Row]]) -> None:
    """`authored` are the rows that a model wrote, each with its table. They join the world first."""
    try:
        for name, row in authored:
            record.insert(name, row)
        record.execute(world.defined_in("populate").get("REPAIR", ""))
    except duckdb.Error as error:
        raise InputError(f"{world.file('populate')}: REPAIR: {str(error).splitlines()[0]}") from error


def unrepaired(world: World, seed: str, lang: str, scale: float) -> Record:
    origin = world.file("populate")
    written = {
        each.target: each for each in world.defined_in("populate").values() if isinstance(each, Filler)
    }
    filled: dict[str, list[Row]] = {}
    synthesis = Synthesis(world, lang, filled, written) if world.tables else None
    fillers = (synthesis.fillers if synthesis else {}) | written
    tables = world.schema.tables
    waits = [(earlier, name) for name in tables if name in fillers for earlier in fillers[name].after]
    order = fill_order(world.schema, waits)
    deferred = {str(key): key for key in order.deferred}
    if unknown := sorted({*fillers, *(earlier for earlier, _ in waits)} - {*tables, *deferred}):
        raise InputError(
            f"{origin}: {unknown[0]} is neither a table nor a key that closes a cycle of tables. "
            "A self-reference is filled in its own table's function."
        )

    faker = Faker(language(lang).faker_locale)
    words = world_words(world, lang)

    def rows_for(target: str) -> list[Row]:
        if target not in fillers:
            return []
        faker.seed_instance(digest(seed, "faker", target))
        prefix = world.settings.rules.id_prefixes.get(target)
        rng = stream(seed, "fill", target)
        table = tables.get(target)
        automatic = table.columns[table.key[0]].type if table and table.automatic else None
        fill = Fill(rng, faker, world.settings.now, scale, words, language(lang), prefix, filled, automatic)
        with world.blamed("populate" if target in written else "tables.toml"):
            rows = list(fillers[target].function(fill))
        if not all(isinstance(row, dict) for row in rows):
            raise ValueError("each row must be a dict of its columns")
        if table:
            fill.complete(rows, table.key[0])
        return rows

    with world.blamed("schema.sql"):
        record = Record(world.schema)
    keyed = record.connection.cursor().execute("CREATE SCHEMA keyed; USE keyed")
    try:
        for doing in order.tables:
            filled[doing] = rows_for(doing)
            constraints = _constraints(world.schema, tables[doing], order.deferred)
            create_table(keyed, tables[doing], world.schema.now, constraints)
            _insert(keyed, tables[doing], filled[doing], world.schema.now)
            record.connection.execute(f"INSERT INTO {quoted(doing)} FROM keyed.{quoted(doing)}")
        for name in reversed(order.tables):
            keyed.execute(f"DROP TABLE keyed.{quoted(name)}")
        # From here on rows are updated, which DuckDB refuses where keys are declared. Contracts check them.
        for doing, columns in (synthesis.finish() if synthesis else {}).items():
            _set(record.connection, tables[doing], columns, filled[doing])
        for doing, key in deferred.items():
            _set(record.connection, tables[key.table], key.columns, rows_for(doing))
    except (duckdb.Error, ValueError) as error:
        if synthesis and doing not in written:
            origin = world.kept.get(doing, world.folder / "tables.toml")
        raise InputError(f"{origin}: {doing}: {str(error).splitlines()[0]}") from error
    return record


def _constraints(schema: Schema, table: Table, deferred: list[ForeignKey]) -> Iterator[str]:
    yield f"PRIMARY KEY ({quoted(*table.key)})"
    for columns in {key.parent_columns for key in schema.foreign_keys if key.parent == table.name} - {
        table.key
    }:
        yield f"UNIQUE ({quoted(*columns)})"
    for key in table.foreign_keys:
        if key not in deferred:
            parent = f"{quoted(key.parent)} ({quoted(*key.parent_columns)})"
            yield f"FOREIGN KEY ({quoted(*key.columns)}) REFERENCES {parent}"


def _insert(connection: duckdb.DuckDBPyConnection, table: Table, rows: list[Row], now: str) -> None:
    given = {name for row in rows for name in row}
    if unknown := sorted(name for name in given - set(table.columns) if not name.startswith("_")):
        raise ValueError(f"the table has no column {', '.join(unknown)}")
    columns = [name for name in table.columns if name in given]
    # One statement takes all the rows, so one that omits a column which others give must bring its default.
    defaults = {
        name: connection.execute(f"SELECT CAST({default} AS {table.columns[name].duckdb_type})").fetchall()[
            0
        ][0]
        for name in columns
        if (default := table.columns[name].default_at(now)) and any(name not in row for row in rows)
    }
    for batch in _batches(_levels(table, [defaults | row for row in rows] if defaults else rows)):
        relation, parameters = as_relation(table, columns, batch)
        try:
            connection.execute(
                f"INSERT INTO {quoted(table.name)} ({quoted(*columns)}) {relation}", parameters
            )
        except (duckdb.InvalidInputException, duckdb.ConversionException) as error:
            raise ValueError("; ".join(_mistyped(connection, table, columns, batch)) or error) from error


def _batches(levels: list[list[Row]]) -> Iterator[list[Row]]:
    for rows in levels:
        yield from (rows[start : start + ROWS_A_BATCH] for start in range(0, len(rows), ROWS_A_BATCH))


def _mistyped(
    connection: duckdb.DuckDBPyConnection, table: Table, columns: list[str], rows: list[Row]
) -> Iterator[str]:
    """DuckDB names a value that it cannot read, and not its column."""
    for name in columns:
        try:
            connection.execute(*as_relation(table, [name], rows)).fetchall()
        except duckdb.Error as error:
            yield f"{name} must be of type {table.columns[name].type} ({str(error).splitlines()[0]})"


def _levels(table: Table, rows: list[Row]) -> list[list[Row]]:
    """DuckDB refuses a batch that refers to itself, so a row goes in after the rows that it points at."""
    to_itself = [key for key in table.foreign_keys if key.parent == table.name]
    if not to_itself:
        return [rows] if rows else []
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(len(rows)))
    for key in to_itself:
        place_of = {tuple(map(row.get, key.parent_columns)): place for place, row in enumerate(rows)}
        for place, row in enumerate(rows):
            values = tuple(map(row.get, key.columns))
            if None not in values and (parent := place_of.get(values)) is not None:
                graph.add_edge(parent, place)
    if not nx.is_directed_acyclic_graph(graph):
        raise ValueError("some rows point at each other in a circle")
    return [[rows[place] for place in sorted(level)] for level in nx.topological_generations(graph)]


def _set(
    connection: duckdb.DuckDBPyConnection, table: Table, columns: Sequence[str], rows: list[Row]
) -> None:
    relation, parameters = as_relation(table, [*table.key, *columns], rows)
    name = quoted(table.name)
    settings = ", ".join(f"{column} = link.{column}" for column in map(quoted, columns))
    same_row = " AND ".join(f"own.{column} = link.{column}" for column in map(quoted, table.key))
    connection.execute(
        f"UPDATE {name} AS own SET {settings} FROM ({relation}) link WHERE {same_row}", parameters
    )
