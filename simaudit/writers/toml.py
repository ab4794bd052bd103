"""Writes the few forms of TOML that rules take, with users' text escaped."""

import datetime
import json
import re
from collections.abc import Mapping

from simaudit.writers.escaping import printable

_SURROGATE = re.compile("[\ud800-\udfff]")


def _string(text: str) -> str:
    text = _SURROGATE.sub("\ufffd", text)  # TOML has no way to write one
    if ("\\" in text or '"' in text) and "'" not in text and printable(text) == text:
        return f"'{text}'"
    # JSON's escapes are TOML's too, but it leaves some signs that TOML forbids or a terminal would obey.
    return "".join(
        sign if printable(sign) == sign else f"\\u{ord(sign):04x}" for sign in json.dumps(text, ensure_ascii=False)
    )


def _value(value: object) -> str:
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, Mapping):
        return "{ " + ", ".join(toml_lines(value)) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    return value.isoformat() if isinstance(value, datetime.date) else json.dumps(value)


def toml_lines(table: Mapping[str, object]) -> list[str]:
    """The keys must be plain words."""
    return [f"{key} = {_value(value)}" for key, value in table.items()]


def toml_comment(text: str) -> str:
    return f"# {printable(text)}"
