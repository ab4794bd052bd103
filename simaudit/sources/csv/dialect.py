"""Settles from a text file's first lines how its cells are set apart and quoted."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from simaudit.errors import require

SEPARATORS = ",;\t|"
_SEPARATOR_LINES = 200  # enough for the rows to outvote a title and its notes
_QUOTED = re.compile(r'"(?<![^,;|\s]")(?:[^"]++|"")*+"')  # starting with the quote lets the search skip ahead
_TWO_NUMBERS = re.compile(r"(?<!\S)[-+]?\d[\d.eE+-]*\s+[-+]?(?:\d{1,2}|\d{4,}|\d*\.\d[\d.eE+-]*)(?!\S)")
_NUMBER_WITH_COMMAS = re.compile(r"[-+]?\d+(?:\.\d{3})*,\d+|[-+]?\d{1,3}(?:,\d{3})+(?:\.\d+)?|[-+]?[\d.]+")
_BACKSLASH = re.compile(r'(\\["\\])|\\')


@dataclass(frozen=True)
class Dialect:
    sep: str  # a space stands for any run of spaces and tabs
    is_padded: bool = False  # spaces after a separator are no part of the cell
    has_backslashes: bool = False  # \" is a quote, and \\ a backslash

    def split(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        if self.sep == " ":
            lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
        if self.has_backslashes:  # the csv module would also drop the backslash of C:\temp
            lines = (_BACKSLASH.sub(lambda found: found[1] or r"\\", line) for line in lines)
        escape = "\\" if self.has_backslashes else None
        return csv.reader(lines, delimiter=self.sep, skipinitialspace=self.is_padded, escapechar=escape, strict=strict)

    def count_faults(self, lines: Iterable[str]) -> int:
        """How many records have a quote that is not closed at the end of a cell."""
        rows, faults = self.split(lines, strict=True), 0
        while True:
            try:
                next(rows)
            except StopIteration:
                return faults
            except csv.Error:
                faults += 1


def find_dialect(name: str, lines: Sequence[str], sep: str | None) -> Dialect:
    head = "".join(lines[:_SEPARATOR_LINES])
    sep = sep or _find_separator(name, head)
    dialect = Dialect(sep, sep == " " or _is_padded(head, sep))
    if sep != "\\" and any('\\"' in line for line in lines):
        escaped = replace(dialect, has_backslashes=True)
        if escaped.count_faults(lines) < dialect.count_faults(lines):
            return escaped
    return dialect


def _is_padded(head: str, sep: str) -> bool:
    """A space follows the separators of nearly every line, or stands before a quoted cell."""
    if sep + " " not in head and ' "' not in head:
        return False
    edge = re.escape(sep) + r"\r\n"
    bare = re.sub(rf'(?<![^{edge}])"(?:[^"]++|"")*+"', "x", head)
    if re.search(rf'(?<![^{edge}]) ++"[^"\r\n]*+"(?![^{edge}])', bare):
        return True
    lines = [line for line in bare.splitlines() if sep in line]
    padded = sum(line.count(sep + " ") == line.removesuffix(sep).count(sep) > 0 for line in lines)
    return padded >= 0.9 * len(lines) > 0  # a title or the header may go without


def _find_separator(name: str, head: str) -> str:
    lines = _QUOTED.sub("x", head).splitlines()[:_SEPARATOR_LINES]
    used = [line for line in lines if line.strip()]
    if not used:
        return ","
    # The middle of the head is clear of titles and footers.
    middle = used[len(used) // 3 :][:20] if len(used) > 9 else used
    present = [sep for sep in SEPARATORS if sum(sep in line for line in middle) >= len(middle) / 2]
    if not present:
        in_first = [sep for sep in SEPARATORS if sep in used[0]]  # most rows are short
        return in_first[0] if in_first else " " if _is_spaced(name, used[0], middle) else ","
    if present == ["\t"] and all("  " in line and _TWO_NUMBERS.search(line.split("\t")[0]) for line in middle):
        return " "  # aligned columns, with a tab before the last
    if present == [","]:
        return ";" if _is_one_column_with_commas(lines) else ","
    if len(present) == 1:
        return present[0] if any(present[0] in line for line in used[: len(used) // 3 + 1]) else ","
    # A separator occurs equally often in every line, the header too; a decimal comma seldom does.
    steady = [sep for sep in present if len({line.count(sep) for line in [used[0], *middle]}) == 1]
    if len(steady) == 2 and steady[0] == ",":
        return "," if any(re.search(r"\d,[^\d ]|[^\d],\d|\.\d+,\d+\.", line) for line in middle) else steady[1]
    if len(steady) == 1:
        return steady[0]
    from clevercsv import Detector  # slow to import

    sample = "".join(line[:1000] + "\n" for line in middle).replace("\0", "")  # it refuses NULs
    return getattr(Detector().detect(sample, delimiters=present), "delimiter", None) or present[-1]


def _is_one_column_with_commas(lines: list[str]) -> bool:
    """A name directly above numbers such as 1,5 or 1,234."""
    below = [line.strip() for line in lines[1:20]]
    is_name = "," not in lines[0] and bool(lines[0].strip()) and not _NUMBER_WITH_COMMAS.fullmatch(lines[0].strip())
    return is_name and bool(below[0]) and all(_NUMBER_WITH_COMMAS.fullmatch(line) for line in below if line)


def _is_spaced(name: str, first: str, lines: list[str]) -> bool:
    """Equally many fields in each line, and two numbers in a row, unlike a phrase or a thousands group."""
    counts = [len(re.findall(r"[^ \t]+", line)) for line in [first, *lines]]
    if len(set(counts[2:])) > 1 or counts[-1] < 2:
        return False
    if any(_TWO_NUMBERS.search(line) for line in lines):
        return True
    require(
        counts[0] != counts[-1] or not re.fullmatch(r"[-\d. ]+", lines[-1]),
        f"{name}: the spaces could separate columns or thousands. Pass --sep space or --sep ,",
    )
    return False
