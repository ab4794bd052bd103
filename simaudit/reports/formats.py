"""The output formats. Each is imported only when asked for, so that `--help` loads none."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from simaudit.writers.files import Destination, check_destination, replacing

if TYPE_CHECKING:
    from simaudit.results import Result

    Renderer = Callable[[Result, bool], str]


def _for_people(module: str) -> Renderer:
    def render(result: Result, verbose: bool) -> str:
        from simaudit.reports.views import blocks_of

        extra = [result.command] if module == "html" else []
        return import_module(f"simaudit.reports.{module}").render(blocks_of(result, verbose), *extra)

    return render


def is_toml(result: Result, format: str = "table") -> bool:
    """What `suggest` prints is appended to a settings file."""
    return format == "table" and result.command == "suggest"


def _plain_text(result: Result, verbose: bool) -> str:
    return vars(result)["toml"] if is_toml(result) else _for_people("terminal")(result, verbose)


def _for_programs(module: str) -> Renderer:
    return lambda result, verbose: import_module(f"simaudit.reports.{module}").render(result)


def _json(result: Result, verbose: bool) -> str:
    # Indenting is done in Python, which is too slow for a matrix or many thousand groups.
    is_bulky = result.command == "matrix" or len(getattr(result, "groups", ())) > 1_000
    return json.dumps(result.to_dict(), allow_nan=False, indent=None if is_bulky else 2) + "\n"


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    render: Renderer
    is_for_gates: bool = False
    shows_warnings: bool = True


FORMATS = {
    "table": Format((".txt",), _plain_text),
    "json": Format((".json",), _json),
    "csv": Format((".csv",), _for_programs("csv"), shows_warnings=False),
    "markdown": Format((".md",), _for_people("markdown")),
    "html": Format((".html", ".htm"), _for_people("html")),
    "junit": Format((".xml",), _for_programs("junit"), is_for_gates=True),
    "prometheus": Format((".prom",), _for_programs("prometheus"), is_for_gates=True, shows_warnings=False),
}


def formats_for(is_gate: bool) -> dict[str, Format]:
    return {name: found for name, found in FORMATS.items() if is_gate or not found.is_for_gates}


def check_report(destination: Destination, is_gate: bool, taken: Iterable[object]) -> Format:
    """The format that the file's extension picks. `taken` are the job's other files, which it must not replace."""
    by_suffix = {suffix: found for found in formats_for(is_gate).values() for suffix in found.suffixes}
    check_destination(destination, by_suffix, taken)
    return by_suffix[Path(destination).suffix.lower()]


def save(result: Result, destination: Destination, verbose: bool = False) -> None:
    from simaudit.results import Gate

    found = check_report(destination, isinstance(result, Gate), _files_of(result))
    text = found.render(result, verbose)
    with replacing(destination) as file:
        file.write(text.encode(errors="backslashreplace"))


def _files_of(result: Result) -> Iterator[str]:
    from simaudit.results import Input, Result

    yield from getattr(result, "referenced", ())
    for value in vars(result).values():
        if isinstance(value, Input) and value.location:
            yield value.location
        elif isinstance(value, Result):
            yield from _files_of(value)


def for_notebook(result: Result) -> str:
    from simaudit.reports.html import framed

    return framed(FORMATS["html"].render(result, False), f"simaudit {result.command}")
