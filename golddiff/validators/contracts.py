"""The pandera contracts of a filled world, derived from its schema."""

import pandera.polars as pa
import polars as pl
from pandera.errors import SchemaError

from golddiff.engine.record import Record
from golddiff.engine.schema import Table, quoted
from golddiff.engine.world import World
from golddiff.errors import InputError

_DTYPES: dict[str, pl.DataType] = {
    "TEXT": pl.String(),
    "INTEGER": pl.Int64(),
    "BIGINT": pl.Int64(),
    "REAL": pl.Float64(),
    "BOOLEAN": pl.Boolean(),
    "DATE": pl.Date(),
    "TIMESTAMP": pl.Datetime("us"),
}


def check_world(world: World, record: Record) -> None:
    """Types, NOT NULL, uniqueness, keys and the world's own invariants."""
    origin = world.file("populate")
    for name, table in world.schema.tables.items():
        frame = pl.DataFrame(record.connection.sql(f"FROM {quoted(name)}"))
        try:
            _contract(table).validate(frame)
            for columns in table.unique:
                # In SQL, rows that hold a NULL never clash.
                pa.DataFrameSchema(unique=list(columns)).validate(frame.drop_nulls(columns))
        except SchemaError as error:
            raise InputError(f"{origin}: {name}: {str(error).splitlines()[0]}") from error
    broken = record.violations({}, world.schema.tables)
    # Every invariant is run, so that one with a misspelt table cannot pass unseen.
    for name, sql in world.settings.invariants.items():
        with world.blamed("world.toml", name):
            if record.connection.execute(sql).fetchone():
                broken.append(name)
    if broken:
        raise InputError(f"{origin}: once the world is filled, this does not hold: {broken[0]}")


def _contract(table: Table) -> pa.DataFrameSchema:
    columns = {
        name: pa.Column(_DTYPES[column.type], nullable=column.nullable)
        for name, column in table.columns.items()
    }
    return pa.DataFrameSchema(columns, unique=list(table.key), strict=True, ordered=True)
