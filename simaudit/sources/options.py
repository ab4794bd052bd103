"""What a user can say about how to read a table."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from simaudit.errors import SimauditError, require, require_choice
from simaudit.wording import name_key

_SEPARATOR_NAMES = {"\\t": "\t", "tab": "\t", "space": " "}


def find_name(wanted: str, names: Collection[str]) -> str | None:
    if wanted in names:
        return wanted
    return next((name for name in names if name_key(name) == name_key(wanted)), None)


def match_names(first: Sequence[str], second: Sequence[str]) -> dict[str, str]:
    """Pair up two tables' columns: equal names first, then names that differ only in case."""
    others = set(second)
    matches = {name: name for name in first if name in others}
    spare = {name_key(name): name for name in reversed(second) if name not in matches}
    for name in first:
        if name not in matches and name_key(name) in spare:
            matches[name] = spare.pop(name_key(name))
    return {name: matches[name] for name in first if name in matches}


@dataclass(frozen=True)
class ReadOptions:
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    skip_footer: int | None = None
    sheet: str | int | None = None
    table: str | None = None  # what follows the # in the name of a database
    na: tuple[str, ...] = ()
    columns: Sequence[str] = ()
    exclude: Sequence[str] = ()
    id: Sequence[str] = ()
    kind: Mapping[str, str] = field(default_factory=dict)
    day_first: bool | None = None
    # A settings file may serve several tables, so the columns that it names in these two need not exist.
    ignore: Sequence[str] = ()
    usual_kind: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("na", "columns", "exclude", "id"):
            given = getattr(self, name)
            items = [] if given is None else [given] if isinstance(given, str | int | float) else given
            object.__setattr__(self, name, tuple(str(item) for item in items))
        require(isinstance(self.kind, Mapping), 'kind takes a mapping, as in kind={"zip": "text"}.')
        for kind in (*self.kind.values(), *self.usual_kind.values()):
            require_choice("kind", kind, ("number", "text", "time", "id"))
        if self.sep is not None:
            sep = _SEPARATOR_NAMES.get(self.sep, self.sep)
            require(
                len(sep) == 1 and sep.isascii() and sep not in '"\r\n', "--sep takes one ASCII character, or 'tab'."
            )
            object.__setattr__(self, "sep", sep)
        require(self.decimal in (None, ".", ","), "--decimal takes '.' or ','.")
        require((self.skip_rows or 0) >= 0, "--skip-rows must be 0 or more.")
        require((self.skip_footer or 0) >= 0, "--skip-footer must be 0 or more.")
        try:
            "a".encode("utf-8" if self.encoding is None else self.encoding)
        except LookupError:
            raise SimauditError(f"Unknown encoding '{self.encoding}'. Try utf-8, cp1252 or shift_jis.") from None
