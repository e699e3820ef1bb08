"""The pandera contracts of exported files, derived from the types of their rows."""

from pathlib import Path

import pandera.polars as pa
import polars as pl
from pandera.errors import SchemaError

from golddiff.errors import BuildError
from golddiff.schemas.base import Json, Model
from golddiff.schemas.subsets import Subset

_DTYPES = {"string": pl.String(), "integer": pl.Int64(), "number": pl.Float64(), "boolean": pl.Boolean()}


def check_subset(folder: Path, subset: Subset, count: int) -> None:
    """One type in each column, unique ids, and sidecars that name only these cases."""
    ids = _checked(folder, subset.path(), subset.case)["id"]
    if len(ids) != count:
        raise BuildError(f"{subset.path()} has {len(ids)} rows, not {count}.")
    for sidecar, row_type in subset.sidecars.items():
        path = subset.path(sidecar)
        named = set(_checked(folder, path, row_type)["id"]) if (folder / path).exists() else set()
        if not named <= set(ids) or (sidecar == "difficulty" and len(named) != count):
            raise BuildError(f"The ids in {path} are not those of {subset.path()}.")


def _checked(folder: Path, path: str, row_type: type[Model]) -> pl.DataFrame:
    fields = row_type.model_json_schema(mode="serialization")["properties"]
    with (folder / path).open("rb") as file:
        frame = pl.read_ndjson(file, infer_schema_length=None)
    columns = {name: _column(field) for name, field in fields.items()}
    # A column that holds only nulls, or only empty lists, gives polars nothing to infer from.
    untyped = {
        name: _dtype(fields[name])
        for name, found in frame.schema.items()
        if found in (pl.Null, pl.List(pl.Null))
    }
    try:
        return pa.DataFrameSchema(columns, unique=["id"], strict=True).validate(frame.cast(untyped))  # type: ignore[arg-type]
    except SchemaError as error:
        raise BuildError(f"{path} breaks its contract: {str(error).splitlines()[0]}") from error


def _column(field: Json) -> pa.Column:
    return pa.Column(_dtype(field), nullable={"type": "null"} in field.get("anyOf", ()))


def _dtype(field: Json) -> pl.DataType:
    field = field.get("anyOf", [field])[0]
    return pl.List(_dtype(field["items"])) if field["type"] == "array" else _DTYPES[field["type"]]
