"""How a column's cells were written. Each aspect of spelling, such as case, sorts the cells into a few forms."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from simaudit.cells.arrays import Cells, count_codes, flags, matching, text_bytes


class Aspect(StrEnum):
    GARBLING = "garbling"
    UNIT = "unit"
    CASE = "case"
    ZEROS = "zeros"
    SHAPE = "shape"
    LENGTH = "length"
    DECIMALS = "decimals"
    DATE_LAYOUT = "date layout"
    NOTATION = "notation"
    PADDING = "padding"


class Forms(NamedTuple):
    codes: np.ndarray  # for each distinct cell, a position in `names`; -1 where the aspect does not apply
    names: Sequence[str]


FormCounts = dict[Aspect, Counter[str]]
NO_UNIT, UNPADDED, DIGITS, NO_ZEROS, PLAIN_LETTERS = (
    "with no unit",
    "without outer spaces",
    "of digits",
    "without leading zeros",
    "in plain ASCII",
)
GARBLED = "with garbled characters"


@dataclass(frozen=True, eq=False)
class Spelling:
    codes: np.ndarray  # for each row, which distinct cell it holds; -1 for none
    forms: Callable[[], Mapping[Aspect, Forms]]  # lazy, because few commands look
    written: Cells | None = None  # the distinct cells, for numbers that are not all plain, such as $5 or yes

    def take(self, rows: np.ndarray) -> "Spelling":
        return replace(self, codes=self.codes.take(rows))

    def counts(self) -> FormCounts:
        found, cells = {}, None
        for aspect, (codes, names) in self.forms().items():
            if len(codes) == 1 and codes[0] >= 0:  # all are written one way, as plain numbers are
                count = len(self.codes) - int(np.count_nonzero(self.codes))
                found[aspect] = Counter({names[codes[0]]: count} if count else ())
                continue
            cells = count_codes(self.codes, len(codes)) if cells is None else cells
            totals = np.bincount(codes + 1, cells, len(names) + 1)[1:]
            found[aspect] = Counter({names[at]: int(totals[at]) for at in np.flatnonzero(totals).tolist()})
        return found


def uniform_spelling(is_missing: np.ndarray, forms: Mapping[Aspect, str]) -> Spelling:
    """For a column whose cells are all written one way."""
    named = {aspect: Forms(np.zeros(1, int), [name]) for aspect, name in forms.items()}
    return Spelling(-is_missing.view(np.int8), lambda: named)


def padding_forms(is_padded: np.ndarray) -> Forms:
    return Forms(is_padded.astype(int), (UNPADDED, "with outer spaces"))


_CLASSES = ("letters", "digits", "spaces", "'-'", "'.'", "'/'", "'_'", "':'", "'@'", "other signs")
_LETTER, _DIGIT, _SPACE, _OTHER_SIGN, _NOT_ASCII = 1, 2, 4, 2**9, 2**10
_LONGEST_TOLD_APART = 1_000  # each length has a count of its own, and longer cells share the last
# UTF-8 read as Windows-1252 starts each accent with one of these; a failed decoding leaves U+FFFD.
GARBLED_TEXT = r"[ÃÂÐÑÅÄ][\x{80}-\x{bf}€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]|â€|ï¿½|\x{fffd}"


@cache
def _byte_classes() -> np.ndarray:
    classes = np.full(256, _OTHER_SIGN, np.uint16)
    classes[128:] = _LETTER | _NOT_ASCII
    for bit, members in enumerate([[*range(65, 91), *range(97, 123)], b"0123456789", b" \t\r\n", *b"-./_:@"]):
        classes[members if isinstance(members, int) else list(members)] = 2**bit
    return classes


@cache
def _shape_name(classes: int) -> str:
    *most, last = [name for bit, name in enumerate(_CLASSES) if classes >> bit & 1]
    if classes & _LETTER and classes & _SPACE:
        return "of several words"
    return f"of {', '.join(most)} and {last}" if most else f"of {last}"


def character_classes(cells: Cells) -> np.ndarray:
    """For each text cell, a bit for each class of character that it holds."""
    data, starts = text_bytes(cells)
    found, is_filled = np.zeros(len(cells), np.uint16), np.diff(starts) > 0
    if is_filled.any():
        found[is_filled] = np.bitwise_or.reduceat(_byte_classes()[data], starts[:-1][is_filled])
    return found


def have_digits(classes: np.ndarray) -> np.ndarray:
    return classes & (_DIGIT | _NOT_ASCII) > 0  # full-width digits are not ASCII


def are_letters_and_digits(classes: np.ndarray) -> np.ndarray:
    return classes == _LETTER | _DIGIT


def are_zero_padded(cells: Cells) -> np.ndarray:
    data, starts = text_bytes(cells)
    found = np.diff(starts) > 1
    if found.any():
        found &= data.take(starts[:-1], mode="clip") == ord("0")
        found[found] = data[starts[:-1][found] + 1] - np.uint8(ord("0")) < 10
    return found


def text_forms(cells: Cells, is_prose: bool) -> dict[Aspect, Forms]:
    """`cells` are trimmed text. In prose the length leaves out digits, which often hold a rising number."""
    classes = character_classes(cells)
    has_letters, is_foreign = classes & _LETTER > 0, classes & _NOT_ASCII > 0
    garbling = is_foreign.astype(int)
    garbling[is_foreign] += matching(cells.filter(is_foreign), GARBLED_TEXT)
    case = np.select([~has_letters, flags(pc.utf8_is_upper(cells)), flags(pc.utf8_is_lower(cells))], [-1, 0, 1], 2)
    shapes = np.where((classes & _SPACE > 0) & has_letters, _LETTER | _SPACE, classes & ~np.uint16(_NOT_ASCII))
    seen, shapes = np.unique(shapes, return_inverse=True)
    lengths = np.asarray(pc.utf8_length(cells))
    if is_prose:
        data, starts = text_bytes(cells)
        digits = np.flatnonzero(data - np.uint8(ord("0")) < 10)
        lengths = np.where(has_letters, lengths - np.diff(np.searchsorted(digits, starts)), lengths)
    lengths = np.minimum(lengths, _LONGEST_TOLD_APART)
    return {
        Aspect.GARBLING: Forms(garbling, (PLAIN_LETTERS, "with accents or other scripts", GARBLED)),
        Aspect.CASE: Forms(case, ("in upper case", "in lower case", "in mixed case")),
        Aspect.ZEROS: Forms(np.where(has_letters, -1, are_zero_padded(cells)), (NO_ZEROS, "with leading zeros")),
        Aspect.SHAPE: Forms(shapes, [_shape_name(int(shape)) if shape else "" for shape in seen]),
        Aspect.LENGTH: Forms(lengths, list(map(str, range(lengths.max(initial=0) + 1)))),
    }


def integer_spelling(values: np.ndarray) -> Spelling:
    """For whole numbers that serve as codes, with NaN for missing: the forms that they would have as text."""
    sizes, codes = np.abs(values), (values < 0) * np.int8(20)
    largest = np.fmax.reduce(sizes, initial=0)
    for power in (power for power in 10.0 ** np.arange(1, 20) if power <= largest):
        codes += sizes >= power  # a few such passes beat a search
    codes[np.isnan(values)] = -1
    is_negative = np.repeat([0, 1], 20)
    forms = {
        Aspect.GARBLING: Forms(np.zeros(40, int), [PLAIN_LETTERS]),
        Aspect.ZEROS: Forms(np.zeros(40, int), [NO_ZEROS]),
        Aspect.SHAPE: Forms(is_negative, [DIGITS, "of digits and '-'"]),
        Aspect.LENGTH: Forms(np.tile(np.arange(1, 21), 2) + is_negative, list(map(str, range(22)))),
        Aspect.PADDING: padding_forms(np.zeros(40, bool)),
    }
    return Spelling(codes, lambda: forms)
