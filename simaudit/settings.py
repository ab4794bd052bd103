"""The settings, from simaudit.toml or [tool.simaudit] in pyproject.toml."""

import os
import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from simaudit.errors import SimauditError, require, require_choice
from simaudit.remarks import Remarks, note, warning
from simaudit.wording import name_key

OFF = "off"
Config = str | os.PathLike[str] | Mapping[str, Any] | None
_OWN_FILE, _PROJECT_FILE = Path("simaudit.toml"), Path("pyproject.toml")
_GATE_KEYS = ("alpha", "time", "by", "ignore", "floors", "limits", "severity", "columns", "rules")
_READING_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "sep": ((str,), '";"'),
    "decimal": ((str,), '","'),
    "encoding": ((str,), '"cp1252"'),
    "header": ((bool,), "false"),
    "skip_rows": ((int,), "2"),
    "skip_footer": ((int,), "1"),
    "sheet": ((str, int), '"Orders"'),
    "na": ((list, tuple, str), '["-999"]'),
    "id": ((list, tuple, str), '["order_id", "line"]'),
    "day_first": ((bool,), "true"),
}


@dataclass(frozen=True)
class Settings:
    alpha: float = 0.01
    time: str | bool = True
    by: Sequence[str] = ()
    ignore: Sequence[str] = ()
    floors: Mapping[str, float] = field(default_factory=dict)
    limits: Mapping[str, float] = field(default_factory=dict)
    severity: Mapping[str, str] = field(default_factory=dict)
    columns: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    kinds: Mapping[str, str] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)
    rules: Sequence[Mapping[str, Any]] = ()  # as written; the commands that run them check them
    origin: str = "config"
    folder: Path = Path()  # what the paths in the rules are relative to
    remarks: Remarks = field(default_factory=Remarks)

    def __post_init__(self) -> None:
        require(is_number(self.alpha) and 0 < self.alpha < 1, "alpha must be a number between 0 and 1.")
        require(isinstance(self.time, str | bool), "time must be a column name, or false.")
        if isinstance(self.by, str):
            object.__setattr__(self, "by", (self.by,))
        for key, names in (("ignore", self.ignore), ("by", self.by)):
            is_list = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
            require(is_list, f'{key} must be a list of column names, as in {key} = ["region"].')
        for section, numbers in self._numbers().items():
            for key, value in _entries(section, numbers).items():
                most = 2 if key == "relationship" else 1
                is_valid = is_number(value) and 0 <= value <= most
                require(is_valid, f"{section}.{key} must be from 0 to {most}; write 5% as 0.05.")
        for level in _entries("severity", self.severity).values():
            require_choice("severity", level, ("fail", "warn", OFF))
        are_tables = isinstance(self.rules, list | tuple) and all(isinstance(rule, Mapping) for rule in self.rules)
        require(are_tables, "rules must be a list of tables. Start each with [[rules]], in double brackets.")
        for key, value in self.reading.items():
            types, example = _READING_TYPES[key]
            require(isinstance(value, types), f"{key} cannot be {value!r}. Write it as in {key} = {example}.")

    def _numbers(self) -> dict[str, Mapping[str, float]]:
        of_columns = {f"columns.{name}": own for name, own in self.columns.items()}
        return {"floors": self.floors, "limits": self.limits, **of_columns}

    def check_keys(
        self, checks: Collection[str], floors: Collection[str], limits: Collection[str], of_columns: Collection[str]
    ) -> None:
        try:
            for check in self.severity:
                require_choice("check", check, checks)
            for section, numbers in self._numbers().items():
                for key in numbers:
                    known = {"floors": floors, "limits": limits}.get(section, [*of_columns, "kind"])
                    require_choice(f"key of [{section}]", key, known)
        except SimauditError as error:
            raise SimauditError(f"{self.origin}: {error}") from None

    def with_flags(self, floors: Mapping[str, float] | None, **flags: object) -> "Settings":
        floors = floors or {}
        # A floor given as a flag also wins over the file's floors for single columns.
        columns = {name: {k: v for k, v in own.items() if k not in floors} for name, own in self.columns.items()}
        given: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
        return replace(self, floors={**self.floors, **floors}, columns=columns, **given)

    def own(self, key: str, columns: Sequence[str]) -> float | None:
        """What the user set for these columns, or else for all columns."""
        if not self.columns:
            return self.floors.get(key, self.limits.get(key))
        wanted = set(map(name_key, columns))
        given = [own[key] for name, own in self.columns.items() if key in own and name_key(name) in wanted]
        return max(given) if given else self.floors.get(key, self.limits.get(key))

    def is_on(self, check: str) -> bool:
        return self.severity.get(check) != OFF


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _entries(section: str, table: object) -> dict[str, Any]:
    if not isinstance(table, Mapping):
        raise SimauditError(f"{section} must be a table of keys and values, as under [{section}].")
    return dict(table)


def _read(path: Path) -> Mapping[str, Any]:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SimauditError(f"Cannot read the settings in {path} ({error}). Correct the file or --config.") from None
    tools = document["tool"] if isinstance(document.get("tool"), dict) else {}
    if "simaudit" not in tools and path.name != _PROJECT_FILE.name:
        return document
    require(
        "simaudit" not in tools or "rules" not in document,
        f"{path} has [[rules]] outside [tool.simaudit], where they would not run. Write [[tool.simaudit.rules]].",
    )
    return _entries("tool.simaudit", tools.get("simaudit", {}))


def _settings_of(given: Mapping[str, Any]) -> Settings:
    for key in given:
        require_choice("setting", key, [*_GATE_KEYS, *_READING_TYPES])
    columns = {
        name: _entries(f"columns.{name}", own) for name, own in _entries("columns", given.get("columns", {})).items()
    }
    kinds = {name: own.pop("kind") for name, own in columns.items() if "kind" in own}
    return Settings(
        **{key: value for key, value in given.items() if key in _GATE_KEYS and key != "columns"},
        columns=columns,
        kinds=kinds,
        reading={key: value for key, value in given.items() if key in _READING_TYPES},
    )


def load_settings(config: Config) -> Settings:
    remarks = Remarks()
    if config is None:
        found = [path for path in (_OWN_FILE, _PROJECT_FILE) if path.is_file()]
        config = found[0] if found else {}
        if len(found) > 1 and b"[tool.simaudit" in _PROJECT_FILE.read_bytes():
            remarks += warning(
                f"{_OWN_FILE} hides [tool.simaudit] in {_PROJECT_FILE}. Keep the settings in one of them."
            )
    origin, given = ("config", config) if isinstance(config, Mapping) else (os.fspath(config), _read(Path(config)))
    if given and not isinstance(config, Mapping):
        remarks += note(f"Used the settings in {origin}.")
    folder = Path() if isinstance(config, Mapping) else Path(config).parent
    try:
        return replace(_settings_of(given), origin=origin, folder=folder, remarks=remarks)
    except SimauditError as error:
        raise SimauditError(f"{origin}: {error}") from None
