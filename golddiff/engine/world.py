"""Find a world by name or path, and load its files as they are needed."""

import importlib
import importlib.util
import sys
import tomllib
import traceback
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.machinery import ModuleSpec
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from pydantic import ValidationError

from golddiff.engine.schema import Schema, read_schema
from golddiff.engine.seeds import digest
from golddiff.engine.tool import Tool
from golddiff.errors import InputError
from golddiff.schemas.base import Json, explain
from golddiff.schemas.worlds import WorldSettings

ENTRY_POINTS = "golddiff.worlds"


def read_toml(path: Path) -> Json:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


@dataclass(frozen=True)
class World:
    folder: Path
    package: str

    @property
    def name(self) -> str:
        return self.settings.name

    @cached_property
    def now(self) -> str:
        return f"{self.settings.now:%Y-%m-%d %H:%M:%S}"

    @cached_property
    def settings(self) -> WorldSettings:
        path = self.folder / "world.toml"
        try:
            return WorldSettings.model_validate(read_toml(path))
        except ValidationError as error:
            raise InputError(f"{path}: {explain(error)}") from None

    @cached_property
    def schema(self) -> Schema:
        schema = read_schema(self.folder / "schema.sql")
        rules, origin = self.settings.rules, self.folder / "world.toml"
        for name in (*rules.id_prefixes, *rules.open_columns):
            if name not in schema.tables:
                raise InputError(f"{origin}: schema.sql has no table {name}")
        for name in rules.id_prefixes:
            table = schema.tables[name]
            if [table.columns[column].type for column in table.key] != ["TEXT"]:
                raise InputError(f"{origin}: {name} has an id prefix, so its key must be one TEXT column")
        for name, columns in rules.open_columns.items():
            if unknown := sorted(set(columns) - set(schema.tables[name].columns)):
                raise InputError(f"{origin}: {name} has no column {unknown[0]}")
        return schema

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in vars(self.module("tools")).values() if isinstance(tool, Tool)}

    @cached_property
    def tool_definitions(self) -> list[Json]:
        try:
            return [tool.definition for tool in self.tools.values()]
        except TypeError as error:
            raise InputError(f"{self.folder / 'tools.py'}: {error}") from None

    def module(self, name: str) -> ModuleType:
        try:
            return importlib.import_module(f"{self.package}.{name}")
        except Exception as error:
            raise InputError(self.describe(error, self.folder / name)) from error

    def describe(self, error: BaseException, otherwise: Path) -> str:
        """An exception, led by the last line of this world's code that it passed through."""
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"{at.filename}:{at.lineno}" for at in frames if Path(at.filename).is_relative_to(self.folder)]
        return f"{places[-1] if places else otherwise}: {type(error).__name__}: {error}"


def installed_worlds() -> list[str]:
    return sorted(entry_points(group=ENTRY_POINTS).names)


@cache
def installed_world(name: str) -> World:
    for entry in entry_points(group=ENTRY_POINTS, name=name):
        return World(Path(next(iter(entry.load().__path__))), entry.module)
    raise InputError(f"The world {name!r} is not installed. Installed: {', '.join(installed_worlds())}.")


@cache
def find_world(name_or_path: str) -> World:
    if name_or_path in installed_worlds():
        return installed_world(name_or_path)
    folder = Path(name_or_path).resolve()
    if not (folder / "world.toml").is_file():
        raise InputError(
            f"{name_or_path} is neither an installed world ({', '.join(installed_worlds())}) "
            "nor a folder with a world.toml."
        )
    # A package of its own lets a world's files import each other relatively, and clash with nothing.
    spec = ModuleSpec(f"golddiff_world_{digest(str(folder))[:12]}", None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules.setdefault(spec.name, importlib.util.module_from_spec(spec))
    return World(folder, spec.name)
