"""A column's cells as they were written, whatever its kind. Each distinct cell is looked at once."""

import unicodedata
from contextlib import suppress
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells import patterns
from simaudit.cells.arrays import Cells, among, as_text, encoded, flags, matching
from simaudit.cells.hashing import fingerprints
from simaudit.cells.numbers import NumberStyle
from simaudit.columns.raw_text import OUTER_SPACES

_ONLY_MISSING_IN_NUMBERS = tuple(word for word in patterns.MISSING_IN_NUMBERS if word not in patterns.MISSING_IN_TEXT)


def identities(trimmed: Cells, style: NumberStyle) -> Cells:
    """Text that is equal where ids and codes are the same: 17850.0 is 17850, and 007 is not 7."""
    if pc.all(pc.string_is_ascii(trimmed)).as_py() is False:
        trimmed = pa.array([unicodedata.normalize("NFC", cell) for cell in trimmed.to_pylist()], trimmed.type)
    if not pc.any(pc.match_substring(trimmed, style.mark)).as_py():
        return trimmed
    zeros = "(?:0{0,2}|0{4,})" if style.mark in style.doubted else "0*"  # 5.000 may be five thousand
    return pc.replace_substring_regex(trimmed, rf"^(-?[0-9]+)[{style.mark}]{zeros}$", r"\1")


def _spelled(typed: Cells) -> Cells:
    """As a text file would hold them."""
    text = as_text(typed)
    if pa.types.is_timestamp(typed.type):
        return pc.replace_substring_regex(text, r"\.0+($|[-+Z])", r"\1")
    if pa.types.is_floating(typed.type):  # Arrow writes a long whole number with an exponent
        values = np.asarray(typed, np.float64)
        is_whole = (np.floor(values) == values) & (np.abs(values) < 2**63)
        return pc.if_else(pa.array(is_whole), as_text(pa.array(np.where(is_whole, values, 0).astype(np.int64))), text)
    return text


def _are_short(integers: Cells) -> bool:
    """Whether they have the fingerprints of their text. From 19 digits, text is hashed as words are."""
    return all(abs(end.as_py() or 0) < 10**18 for end in (pc.min(integers), pc.max(integers)))


class WrittenCells:
    def __init__(self, raw: Cells, style: NumberStyle, na: tuple[str, ...]) -> None:
        raw = pa.array(raw) if isinstance(raw, np.ndarray) else raw
        if pa.types.is_dictionary(raw.type):
            raw = raw.cast(raw.type.value_type)
        if not pa.types.is_primitive(raw.type) and raw.type != pa.string():
            if pa.types.is_binary(raw.type) or pa.types.is_large_binary(raw.type):
                with suppress(pa.ArrowInvalid):  # older writers store text as plain bytes
                    raw = raw.cast(pa.large_string())
            raw = as_text(raw)
        self.raw, self.style, self._na = as_text(raw) if pa.types.is_null(raw.type) else raw, style, na

    @cached_property
    def _encoded(self) -> tuple[np.ndarray, Cells]:
        return encoded(self.raw)

    @cached_property
    def distinct(self) -> Cells:
        return _spelled(self._encoded[1])

    @cached_property
    def trimmed(self) -> Cells:
        return pc.utf8_trim(self.distinct, OUTER_SPACES)

    @cached_property
    def identities(self) -> Cells:
        return identities(self.trimmed, self.style)

    def per_row(self, of_distinct: np.ndarray, null: int | bool = False) -> np.ndarray:
        if of_distinct.dtype == bool and not null and not of_distinct.any():
            return np.zeros(len(self.raw), bool)
        return np.append(of_distinct, np.array(null, of_distinct.dtype))[self._encoded[0]]

    def at(self, rows: np.ndarray) -> Cells:
        return _spelled(self.raw.take(rows))

    @cached_property
    def fingerprints(self) -> np.ndarray:
        if pa.types.is_integer(self.raw.type) and _are_short(self.raw):
            return fingerprints(self.raw)
        return self.per_row(fingerprints(self.identities), 0)

    @property
    def _can_hold_markers(self) -> bool:
        return bool(self._na) or not pa.types.is_primitive(self.raw.type)

    @cached_property
    def missing(self) -> np.ndarray:
        """If the column is text."""
        if not self._can_hold_markers:
            return flags(self.raw.is_null(nan_is_null=True))
        is_marker = flags(among(self.trimmed, patterns.MISSING_IN_TEXT + self._na))
        if self._na:
            is_marker = is_marker | flags(among(self.identities, self._na))
        return self.per_row(is_marker) | flags(self.raw.is_null())

    @cached_property
    def has_doubtful_markers(self) -> bool:
        """Whether it takes the column's kind to tell what is missing: `-` among numbers is, NA among countries not."""
        if not self._can_hold_markers:
            return False
        if pc.any(among(self.trimmed, _ONLY_MISSING_IN_NUMBERS)).as_py():
            return True
        if not pc.any(among(self.trimmed, ("NA",))).as_py():
            return False
        others = self.trimmed.filter(pc.invert(among(self.trimmed, patterns.MISSING_IN_TEXT + self._na)))
        return bool(matching(others, "^[A-Z]+$").all())
