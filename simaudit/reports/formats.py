"""The output formats. Each is imported only when asked for."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any


def _for_people(module: str) -> Callable[[Any, bool], str]:
    def render(result: Any, verbose: bool) -> str:
        from simaudit.reports.views import blocks_of

        extra = [result.command] if module == "html" else []
        return import_module(f"simaudit.reports.{module}").render(blocks_of(result, verbose), *extra)

    return render


def _for_programs(module: str) -> Callable[[Any, bool], str]:
    return lambda result, verbose: import_module(f"simaudit.reports.{module}").render(result)


def _json(result: Any, verbose: bool) -> str:
    # Indenting is done in Python, which is too slow for a matrix or many thousand groups.
    is_bulky = result.command == "matrix" or len(getattr(result, "groups", ())) > 1_000
    return json.dumps(result.to_dict(), allow_nan=False, indent=None if is_bulky else 2) + "\n"


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    render: Callable[[Any, bool], str]
    is_for_gates: bool = False
    shows_warnings: bool = True


FORMATS = {
    "table": Format((".txt",), _for_people("terminal")),
    "json": Format((".json",), _json),
    "csv": Format((".csv",), _for_programs("csv"), shows_warnings=False),
    "markdown": Format((".md",), _for_people("markdown")),
    "html": Format((".html", ".htm"), _for_people("html")),
    "junit": Format((".xml",), _for_programs("junit"), is_for_gates=True),
    "prometheus": Format((".prom",), _for_programs("prometheus"), is_for_gates=True, shows_warnings=False),
}


def formats_for(is_gate: bool) -> dict[str, Format]:
    return {name: found for name, found in FORMATS.items() if is_gate or not found.is_for_gates}
