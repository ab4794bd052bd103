"""Reads numbers out of text cells."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells import patterns
from simaudit.cells.arrays import Cells, among, encoded, equal_to, flags, floats, matching

EXACT_INTEGERS = 2**53
PERCENT = "%"
PLAIN, DECIMAL_COMMA, GROUPED, BRACKETED, TRUE_FALSE, YES_NO = range(6)
NOTATIONS = (
    "as plain digits",
    "with a decimal comma",
    "with thousands separators",
    "with an accountant's minus",
    "as true or false",
    "as yes or no",
)
_BOOLEANS = dict(zip(patterns.BOOLEANS, [(1, TRUE_FALSE), (0, TRUE_FALSE), (1, YES_NO), (0, YES_NO)], strict=True))
# The digits may stand between a sign, a currency and a unit.
_SHOWS_MARK = {
    mark: pattern.replace("^", "^[^0-9.,]*").replace("$", "[^0-9]*$") for mark, pattern in patterns.SHOWS_MARK.items()
}


@dataclass(frozen=True)
class NumberStyle:
    """What is known of a file's decimal mark before a column is looked at."""

    mark: str = "."
    is_certain: bool = False  # the user said so
    doubted: str = ""  # marks that, before exactly three digits, could be decimal or set off thousands


@dataclass
class SpelledNumbers:
    values: np.ndarray  # NaN for a cell that is no number
    notations: np.ndarray  # positions in NOTATIONS
    units: np.ndarray  # positions in `unit_names`
    unit_names: list[str]  # the first is "", for none


def spelled_numbers(values: np.ndarray) -> Cells:
    """Fractions that came as float32 are spelled as short as they were written: 77.7, not 77.69999694824219."""
    with np.errstate(over="ignore"):
        narrow = values.astype(np.float32)
    is_narrow = (narrow == values).all() and (np.abs(values) < 2**24).all()
    return pa.array(narrow if is_narrow else values).cast(pa.large_string())


def showing_mark(cells: Cells, mark: str) -> np.ndarray:
    """Which cells can only be read with this decimal mark."""
    return matching(cells, _SHOWS_MARK[mark])


def parse_numbers(cells: Cells, mark: str) -> SpelledNumbers:
    """`cells` are trimmed text with no nulls."""
    size = len(cells)
    found = SpelledNumbers(np.full(size, np.nan), np.zeros(size, np.int8), np.zeros(size, np.int32), [""])
    is_plain = matching(cells, patterns.PLAIN_NUMBER[mark])
    plain = cells.filter(is_plain)
    found.values[is_plain] = floats(_with_point(plain, mark))
    if mark == ",":
        found.notations[is_plain] = DECIMAL_COMMA * flags(pc.match_substring(plain, ","))
    if not is_plain.all():
        rest = np.flatnonzero(~is_plain)
        others = cells.take(rest)
        if not pc.all(pc.string_is_ascii(others)).as_py():
            others = pc.utf8_normalize(others, "NFKC")  # full-width digits, and narrow spaces
        _parse_booleans(others, rest, found)
        if (is_dressed := matching(others, patterns.DRESSED_NUMBER)).any():
            _parse_dressed(others.filter(is_dressed).cast(pa.string()), mark, rest[is_dressed], found)
    return found


def _with_point(cells: Cells, mark: str) -> Cells:
    return cells if mark == "." else pc.replace_substring(cells, ",", ".")


def _parse_booleans(cells: Cells, places: np.ndarray, found: SpelledNumbers) -> None:
    lower = pc.ascii_lower(cells)
    for at in np.flatnonzero(flags(among(lower, tuple(_BOOLEANS)))):
        found.values[places[at]], found.notations[places[at]] = _BOOLEANS[lower[at].as_py()]


def _parse_dressed(cells: Cells, mark: str, places: np.ndarray, found: SpelledNumbers) -> None:
    """Numbers with thousands separators, currency signs, units or an accountant's minus."""
    parts: Cells = pc.extract_regex(cells, patterns.DRESSED_NUMBER)
    part = {field.name: parts.field(field.name) for field in parts.type}

    def holds(name: str, text: str) -> np.ndarray:
        return equal_to(part[name], text)

    def joined(*pieces: Cells) -> Cells:
        return pc.binary_join_element_wise(*pieces, pa.scalar(""))

    is_bracketed = holds("open", "(") | holds("inner", "(")
    is_phone = matching(cells, r"^\+[0-9]+ [0-9]")
    readable = matching(part["digits"], patterns.GROUPED_DIGITS[mark]) & (is_bracketed == holds("close", ")"))
    readable &= ~is_phone
    units = pc.replace_substring(joined(part["currency"], part["unit"]), " ", "")
    digits = pc.replace_substring_regex(part["digits"], rf"[^0-9{mark}]", "")
    exponent = pc.if_else(pa.array(equal_to(units, PERCENT) & holds("exponent", "")), "e-2", part["exponent"])
    values = np.full(len(cells), np.nan)
    values[readable] = floats(joined(_with_point(digits, mark), exponent).filter(readable))
    values[is_bracketed | matching(joined(part["sign"], part["inner"], part["trailing"]), "[-−–]")] *= -1
    found.values[places] = values
    found.notations[places] = np.select(
        [
            flags(pc.match_substring(digits, ",")),
            is_bracketed | holds("trailing", "-"),
            flags(pc.not_equal(digits, part["digits"])),
        ],
        [DECIMAL_COMMA, BRACKETED, GROUPED],
    )
    codes, names = encoded(pa.concat_arrays([pa.array([""]), units]))
    found.units[places], found.unit_names = codes[1:], names.to_pylist()
