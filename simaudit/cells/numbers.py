"""Reads numbers out of text cells."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells import patterns
from simaudit.cells.arrays import among, flags, floats, whole
from simaudit.errors import SimauditError

EXACT_INTEGERS = 2**53


@dataclass(frozen=True)
class NumberStyle:
    """What is known of a file's decimal mark before a column is looked at."""

    mark: str = "."
    is_certain: bool = False  # the user said so
    doubted: str = ""  # marks that, before exactly three digits, could be decimal or set off thousands


def read_plain(cells: pa.Array, style: NumberStyle) -> np.ndarray | None:
    """The quick way, for a column with nothing but plain numbers: whole ones, unless a point is surely decimal."""
    wanted = pa.float64() if style.mark == "." and "." not in style.doubted else pa.int64()
    try:
        cells[:20].cast(wanted)  # text fails here at once
        return floats(cells.cast(wanted))
    except pa.ArrowInvalid:
        return None


def read_numbers(cells: pa.Array, style: NumberStyle, where: str) -> tuple[np.ndarray, str | None]:
    """Trimmed text to floats, NaN where unreadable. Also gives the decimal mark that the cells settled."""
    mark = style.mark if style.is_certain else _shown_mark(cells) or _doubted_mark(cells, style.doubted, where)
    used = mark or style.mark
    plain = flags(pc.match_substring_regex(cells, patterns.PLAIN_NUMBER[used]))
    values = np.full(len(cells), np.nan)
    values[plain] = floats(_with_point(cells.filter(plain), used))
    rest = np.flatnonzero(~plain & flags(cells.is_valid()))
    if len(rest):
        coded = pc.dictionary_encode(whole(cells.take(rest)))
        values[rest] = _read_dressed(coded.dictionary, used)[np.asarray(coded.indices)]
    return values, mark


def _with_point(cells: pa.Array, mark: str) -> pa.Array:
    return cells if mark == "." else pc.replace_substring(cells, ",", ".")


def _parts(cells: pa.Array) -> pa.Array:
    return pc.extract_regex(pc.utf8_normalize(cells.cast(pa.string()), "NFKC"), patterns.DRESSED_NUMBER)


def _marked_digits(cells: pa.Array) -> pa.Array:
    marked = whole(cells.filter(pc.or_(pc.match_substring(cells, ","), pc.match_substring(cells, "."))))
    return pc.struct_field(_parts(marked[:: max(1, len(marked) // 2000)]), "digits").drop_null()


def _shown_mark(cells: pa.Array) -> str | None:
    digits = _marked_digits(cells)
    point, comma = (flags(pc.match_substring_regex(digits, patterns.SHOWS_MARK[mark])).sum() for mark in ".,")
    return None if point == comma == 0 else "." if point >= comma else ","


def _doubted_mark(cells: pa.Array, doubted: str, where: str) -> str | None:
    if not doubted:
        return None
    digits = _marked_digits(cells)
    unclear = digits.filter(pc.match_substring_regex(digits, rf"^[0-9]{{1,3}}[{doubted}][0-9]{{3}}$"))
    if not len(unclear):
        return None
    example = unclear[0].as_py()
    # Decimals are either all written out, or of varying length. Small whole numbers among these mean thousands.
    if len(unclear) >= 8 and pc.any(pc.match_substring_regex(cells, "^-?[1-9][0-9]{0,2}$")).as_py():
        return "," if "." in example else "."
    raise SimauditError(
        f"{where}: '{example}' could have a decimal mark or a thousands separator, and nothing in the file tells "
        "which. Pass --decimal . or --decimal ,"
    )


def _read_dressed(cells: pa.Array, mark: str) -> np.ndarray:
    """Booleans, and numbers with thousands separators, currency signs, units or an accountant's minus."""
    parts = _parts(cells)
    field = {name: pc.struct_field(parts, name) for name in parts.type.names}
    readable = flags(pc.match_substring_regex(field["digits"], patterns.GROUPED_DIGITS[mark]))
    bracketed = flags(pc.equal(field["open"], "(")) | flags(pc.equal(field["inner"], "("))
    readable = readable & (bracketed == flags(pc.equal(field["close"], ")")))
    readable &= ~flags(pc.match_substring_regex(cells, r"^\+[0-9]+ [0-9]"))  # a phone number
    # 5 kg and 5 g are not the same number: only a column's commonest unit is read.
    units = pc.replace_substring(pc.binary_join_element_wise(field["currency"], field["unit"], ""), " ", "")
    named = pc.value_counts(units.filter(readable & flags(pc.not_equal(units, ""))))
    if len(named) > 1:
        commonest = named.field("values")[int(np.argmax(named.field("counts")))].as_py()
        readable &= flags(among(units, ("", commonest)))
    digits = _with_point(pc.replace_substring_regex(field["digits"], rf"[^0-9{mark}]", ""), mark)
    in_percent = pc.and_(pc.equal(units, "%"), pc.equal(field["exponent"], ""))
    spelled = pc.binary_join_element_wise(digits, pc.if_else(in_percent, "e-2", field["exponent"]), "")
    values = np.full(len(cells), np.nan)
    values[readable] = floats(spelled.filter(readable))
    signs = pc.binary_join_element_wise(field["sign"], field["inner"], field["trailing"], "")
    values[bracketed | flags(pc.match_substring_regex(signs, "[-−–]"))] *= -1
    lower = pc.utf8_lower(cells)
    values[flags(among(lower, patterns.TRUE_WORDS))] = 1
    values[flags(among(lower, patterns.FALSE_WORDS))] = 0
    return values
