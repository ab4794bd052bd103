"""Cells that break the shape of their column, as AK-* does among two-letter states."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from simaudit.cells.arrays import Cells, encoded, equal_to, matching, text_bytes
from simaudit.checks.cells.distinct import Distinct
from simaudit.table import NAMED_ID, Column

_USUAL = 0.6  # of the cells must have the commonest shape, or the column has no pattern
_FEWEST_CELLS, _FEWEST_VALUES = 20, 8  # fewer can share a shape by chance
# A shape with this share of the column's different values is a second format.
_SECOND_FORMAT, _FEWEST_IN_A_FORMAT = 0.05, 100
_FEWEST_IN_CAPITALS = 4  # values; capitals of one length are a code on less evidence than other shapes
_FEWEST_IN_A_LOOSE_FORMAT = 10  # values; where lengths vary already, a second format needs fewer
_OTHER_KINDS = 0.01  # with more cells of other, intended shapes, only a nearly regular one can be told to be wrong
_MOST_ODD = 0.35  # of the cells; with more, the usual shape is no rule
_STRAY_SIGNS = r"^[^\pL\pN\s<>≤≥+−.#-]+|\s*[^\pL\pN\s+−#-]+$|\s*[-+#][^\pL\pN\s+−#-]+$"
_RARER = 4  # times; two values that are about as common are both meant
_LONGEST_CODE, _LONGEST_IN_LETTERS = 40, 4  # characters; longer cells are prose, and longer runs of letters are words
_MEANT_SHARE = 0.003  # of the cells, which one slip would not fill
BOUND = r"^[<>≤≥]=? ?[0-9.,]+$|^[0-9.,]+\+$"  # <0.5 and 65+ are values


def _shapes(texts: Cells, keeps_length: bool) -> tuple[np.ndarray, Cells]:
    """Each text with its digits as 9 and its letters as a. Without the length, a run of either counts as one."""
    data, starts = text_bytes(texts)
    table = np.arange(256, dtype=np.uint8)
    table[ord("0") : ord("9") + 1] = ord("9")
    table[ord("a") : ord("z") + 1] = table[ord("A") : ord("Z") + 1] = table[128:] = ord("a")
    is_kept = np.append(data & 0xC0 != 0x80, True)  # a character counts once, however many bytes it takes
    data = table[data]
    if not keeps_length:
        is_kept[1:-1] &= (data[1:] != data[:-1]) | ((data[1:] != ord("9")) & (data[1:] != ord("a")))
        is_kept[starts] = True
    if not is_kept.all():
        data, starts = data[is_kept[:-1]], np.cumsum(is_kept)[starts] - 1
    buffers = pa.py_buffer(starts.astype(np.int64).data), pa.py_buffer(data.data)
    return encoded(pa.LargeStringArray.from_buffers(len(texts), *buffers))


def with_stray_signs(distinct: Distinct) -> dict[int, int]:
    """Each value that is a far commoner one but for signs at its ends. One sign, as in AA- and C#, can be meant."""
    counts = distinct.counts
    if counts.max(initial=0) < _RARER:
        return {}
    signed = np.flatnonzero(matching(distinct.texts, _STRAY_SIGNS) & (counts > 0))
    bare = pc.replace_substring_regex(distinct.texts.take(signed), _STRAY_SIGNS, "")
    meant = distinct.positions(bare)
    is_stray = (meant >= 0) & (counts[meant] >= _RARER * counts[signed]) & (np.asarray(pc.utf8_length(bare)) > 1)
    return dict(zip(signed[is_stray].tolist(), meant[is_stray].tolist(), strict=True))


def off_pattern(distinct: Distinct) -> tuple[str, list[int]]:
    """The column's usual shape, and the values that break it."""
    counts, texts = distinct.counts, pc.utf8_trim_whitespace(distinct.texts)
    if counts.sum() < _FEWEST_CELLS or np.average(np.asarray(pc.binary_length(texts)), weights=counts) > _LONGEST_CODE:
        return "", []
    for keeps_length in (True, False):
        shapes, names = _shapes(texts, keeps_length)
        cells, values = np.bincount(shapes, counts, len(names)), np.bincount(shapes, counts > 0, len(names))
        usual = int(cells.argmax())
        is_regular, pattern = (shapes == usual) & (counts > 0), names[usual].as_py()
        if cells[usual] < _USUAL * counts.sum() or not _is_a_code(pattern, texts.filter(is_regular), keeps_length):
            continue
        is_format = values >= _SECOND_FORMAT * values[usual]
        is_format &= (values >= _FEWEST_IN_A_FORMAT) | ((values >= 3) & (cells >= _SECOND_FORMAT * cells.sum()))
        if not keeps_length and "a" in pattern:  # codes such as British postcodes, which vary already
            is_format |= values >= _FEWEST_IN_A_LOOSE_FORMAT
        is_format[usual] = True
        if keeps_length and _varies_in_length(distinct.column, pattern, names.filter(is_format).to_pylist()):
            continue
        odd = np.flatnonzero(~is_format[shapes] & (counts > 0))
        odd = odd[~_are_other_kinds(texts.take(odd), pattern, keeps_length)]
        if np.count_nonzero(is_format) > 2 or counts[odd].sum() > _MOST_ODD * counts.sum():
            break
        # A value that fills rows as the regular ones do is meant, as POST is among stock codes. So is its shape.
        most_rows = max(3, min(np.median(counts[is_regular]) / 2, max(5, _MEANT_SHARE * counts.sum())))
        odd = odd[~np.isin(shapes[odd], shapes[odd][counts[odd] > most_rows])]
        if counts.sum() - cells[usual] - counts[odd].sum() > _OTHER_KINDS * counts.sum():
            odd = odd[_edits(pattern, names)[shapes[odd]] <= 2]
        return pattern if keeps_length else re.sub("[9a]", r"\g<0>+", pattern), odd.tolist()
    return "", []


def _are_other_kinds(odd: Cells, pattern: str, keeps_length: bool) -> np.ndarray:
    found = _are_lettered(odd, pattern, keeps_length) | matching(odd, BOUND)
    if set(pattern) == {"a"}:  # several codes such as 04G among JFK and LAX show that digits are allowed
        are_codes = matching(odd, f"^[A-Z0-9]{{{len(pattern)}}}$")
        found |= are_codes & (np.count_nonzero(are_codes) >= _FEWEST_VALUES)
    return found


def _are_lettered(odd: Cells, pattern: str, keeps_length: bool) -> np.ndarray:
    """A regular number with a capital before or after it is a kind of its own: a credit note, a size or a flat."""
    bare = pc.replace_substring_regex(odd, "^[A-Z]{1,2}([0-9])|([0-9])[A-Z]{1,2}$", r"\1\2")
    shapes, names = _shapes(bare, keeps_length)
    return equal_to(names, pattern)[shapes]


def _edits(pattern: str, shapes: Cells) -> np.ndarray:
    return cdist([pattern], shapes.to_pylist(), scorer=Levenshtein.distance)[0]


def _is_a_code(pattern: str, regular: Cells, keeps_length: bool) -> bool:
    is_capitals = keeps_length and set(pattern) == {"a"} and pc.all(pc.utf8_is_upper(regular)).as_py()
    if len(regular) < (_FEWEST_IN_CAPITALS if is_capitals else _FEWEST_VALUES):
        return False
    if "9" in pattern:
        return " a" not in pattern or keeps_length or pattern.count("a") <= 2  # not an address
    # Longer words can share a length by chance, and so can the short ones of other scripts.
    is_short = max(map(len, re.split("[^a]", pattern))) <= _LONGEST_IN_LETTERS
    return keeps_length and is_short and " " not in pattern and bool(pc.all(pc.string_is_ascii(regular)).as_py())


def _varies_in_length(column: Column, pattern: str, formats: list[str]) -> bool:
    # A serial number grows longer, and 9 is followed by 10.
    if (column.meaning.reason == NAMED_ID and set(pattern) == {"9"}) or re.search("(?<!9)9(?!9)", pattern):
        return True
    runs = [re.sub(r"(9|a)\1+", r"\1", shape) for shape in (pattern, *formats)]
    return runs.count(runs[0]) > 2
