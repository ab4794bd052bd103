"""The settings of the gates, from simaudit.toml or [tool.simaudit] in pyproject.toml."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from simaudit.errors import SimauditError, require, require_choice
from simaudit.sources.options import find_name

DRIFT_CHECKS = ("schema", "rows", "nulls", "distribution", "range", "relationship", "duplicates", "joint")
AUDIT_CHECKS = ("empty", "constant", "mixed", "missing", "redundant", "keys", "repeats", "near-repeats", "outliers")
OFF = "off"
FLOORS = {
    "nulls": 0.02,
    "distribution": 0.05,
    "range": 0.005,
    "categories": 0.01,
    "relationship": 0.15,
    "duplicates": 0.02,
    "joint": 0.0003,
    "rare": 0.002,
}
_COLUMN_FLOORS = ("nulls", "distribution", "range", "categories", "relationship", "rare")
_SHARE_LIMITS = ("missing", "repeats", "near-repeats", "outliers")

Config = str | os.PathLike[str] | Mapping[str, Any] | None


@dataclass(frozen=True)
class Settings:
    alpha: float = 0.01
    time: str | bool = True
    ignore: Sequence[str] = ()
    floors: Mapping[str, float] = field(default_factory=dict)
    limits: Mapping[str, float] = field(default_factory=dict)
    severity: Mapping[str, str] = field(default_factory=dict)
    columns: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require(_is_number(self.alpha) and 0 < self.alpha < 1, "alpha must be a number between 0 and 1.")
        require(isinstance(self.time, str | bool), "time must be a column name, or false.")
        is_list = isinstance(self.ignore, list | tuple) and all(isinstance(name, str) for name in self.ignore)
        require(is_list, 'ignore must be a list of column names, as in ignore = ["notes"].')
        _check_numbers("floors", self.floors, list(FLOORS))
        _check_numbers("limits", self.limits, _SHARE_LIMITS)
        for check, level in _entries("severity", self.severity):
            require_choice("check", check, DRIFT_CHECKS + AUDIT_CHECKS)
            require_choice("severity", level, ("fail", "warn", OFF))
        for name, own in _entries("columns", self.columns):
            _check_numbers(f"columns.{name}", own, (*_COLUMN_FLOORS, "missing"))

    def own(self, key: str, columns: Sequence[str]) -> float | None:
        """What the user set for these columns, or else for all columns."""
        named = (find_name(column, self.columns) for column in columns) if self.columns else ()
        given = [self.columns[name][key] for name in named if name is not None and key in self.columns[name]]
        return max(given) if given else self.floors.get(key, self.limits.get(key))


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _entries(section: str, table: object) -> list[tuple[str, Any]]:
    if not isinstance(table, Mapping):
        raise SimauditError(f"{section} must be a table of keys and values, as under [{section}].")
    return list(table.items())


def _check_numbers(section: str, table: object, keys: Sequence[str]) -> None:
    for key, value in _entries(section, table):
        require_choice(f"key of [{section}]", key, keys)
        most = 2 if key == "relationship" else 1
        require(
            _is_number(value) and 0 <= value <= most, f"{section}.{key} must be from 0 to {most}; write 5% as 0.05."
        )


def _read(path: Path) -> Mapping[str, Any]:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SimauditError(f"Cannot read the settings in {path} ({error}). Correct the file or --config.") from None
    tools = document.get("tool")
    if isinstance(tools, dict) and ("simaudit" in tools or path.name == "pyproject.toml"):
        return dict(_entries("tool.simaudit", tools.get("simaudit", {})))
    return {} if path.name == "pyproject.toml" else document


def load_settings(
    config: Config, floors: Mapping[str, float] | None = None, **flags: Any
) -> tuple[Settings, str | None]:
    """The settings with the flags laid over them, and the file that they came from."""
    if config is None:
        config = next((path for path in map(Path, ("simaudit.toml", "pyproject.toml")) if path.is_file()), {})
    origin, given = (None, config) if isinstance(config, Mapping) else (os.fspath(config), _read(Path(config)))
    try:
        for key in given:
            require_choice("setting", key, [setting.name for setting in fields(Settings)])
        settings = Settings(**given)
    except SimauditError as error:
        raise SimauditError(f"{origin or 'config'}: {error}") from None
    # A floor given as a flag also wins over the file's floors for single columns.
    columns = {
        name: {k: v for k, v in own.items() if k not in (floors or {})} for name, own in settings.columns.items()
    }
    overrides = {name: value for name, value in flags.items() if value is not None}
    settings = replace(settings, floors={**settings.floors, **(floors or {})}, columns=columns, **overrides)
    return settings, origin if given else None
