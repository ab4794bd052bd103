"""One value written in several ways: in another case, with other spaces, garbled, or with its unit spelled out."""

import re
from collections import Counter
from contextlib import suppress

import numpy as np
import pyarrow.compute as pc

from simaudit.cells.arrays import count_codes, encoded, flags, matching
from simaudit.cells.spelling import GARBLED_TEXT
from simaudit.checks.cells.distinct import Distinct
from simaudit.table import Role

FAULT = "in another case or spacing"
_QUANTITY = r"^([-+]?[0-9][0-9.,]*)( ?[A-Za-z]{1,12}\.?)$"
_UNIT_NAMES = {
    "oz": "ounce",
    "lb": "pound",
    "g": "gram",
    "kg": "kilo kilogram",
    "l": "litre liter",
    "ml": "millilitre milliliter",
    "cm": "centimetre centimeter",
    "km": "kilometre kilometer",
    "mi": "mile",
    "ft": "foot feet",
    "in": "inch inche",
    "sec": "second",
    "min": "minute",
    "hr": "hour",
    "yr": "year",
    "pc": "piece",
}
_UNITS = {name: unit for unit, names in _UNIT_NAMES.items() for name in (unit, *names.split())}
_SHORTEST_WORD = 4  # in shorter codes case can mean something, as in Aa and aa, or mW and MW
_RARE_VARIANT = 0.05  # of the usual spelling's rows; a commoner one may be a code of its own
_HOUSE_STYLE = 10  # an unusual case, or a stray space, takes this many times the rows to outweigh


def garbled(distinct: Distinct) -> dict[int, str | None]:
    """UTF-8 that was read as Windows-1252, with what it said where that can be told."""
    foreign = np.flatnonzero(~flags(pc.string_is_ascii(distinct.texts)))
    values = foreign[matching(distinct.texts.take(foreign), GARBLED_TEXT)]
    found = {value: _decoded(text) for value, text in zip(values.tolist(), distinct.words(values), strict=True)}
    is_lost = matching(distinct.texts.take(values), r"\x{fffd}|ï¿½|â€")
    return {value: text for (value, text), lost in zip(found.items(), is_lost, strict=True) if text or lost}


def _decoded(text: str) -> str | None:
    for encoding in ("cp1252", "latin-1"):
        with suppress(UnicodeError):
            decoded = text.encode(encoding).decode("utf-8")
            return None if "\ufffd" in decoded else decoded
    return None


def case_and_space_variants(distinct: Distinct) -> dict[int, int]:
    """Each value that differs from another only in case or spaces, and the spelling to keep."""
    if distinct.column.meaning.role is Role.FREE_TEXT:
        return {}
    texts, counts = distinct.texts, distinct.counts
    folded = pc.utf8_lower(pc.utf8_trim_whitespace(texts))
    if pc.any(pc.match_substring(folded, "  ")).as_py():
        folded = pc.replace_substring_regex(folded, "  +", " ")
    if folded.equals(texts):
        return {}
    groups, keys = encoded(folded)
    members = np.flatnonzero((count_codes(groups[counts > 0], len(keys))[groups] > 1) & (counts > 0))
    if not len(members):
        return {}
    # Where letters change case at random, as in base-62 ids, case is part of the value.
    is_case_meant = matching(texts[:1_000], "[a-z][0-9]*[A-Z]").mean() > 0.3
    cases = np.select([flags(pc.utf8_is_upper(texts)), flags(pc.utf8_is_lower(texts))], [0, 1], 2)
    usual_case = np.bincount(cases, counts).argmax()
    lengths = np.asarray(pc.utf8_length(texts))
    stray_spaces = np.clip(lengths - np.asarray(pc.utf8_length(folded)), 0, 3)
    claims = counts / _HOUSE_STYLE ** (stray_spaces + (cases != usual_case))
    members = members[np.lexsort((np.asarray(pc.rank(texts.take(members))), -claims[members], groups[members]))]
    found, leader, spelled = {}, -1, ""
    for value, text in zip(members.tolist(), distinct.words(members), strict=True):
        if leader < 0 or groups[value] != groups[leader]:
            leader, spelled = value, text
            continue
        could_be_meant = text.split() != spelled.split() and (is_case_meant or len(text.strip()) < _SHORTEST_WORD)
        if not could_be_meant or counts[value] <= _RARE_VARIANT * counts[leader]:
            found[value] = leader
    return found


def unit_variants(distinct: Distinct) -> dict[int, str]:
    """12 ounce and 16 OZ among many of 12 oz. Different units, such as 1.5L and 750ML, are no fault."""
    counts = distinct.counts
    if not matching(distinct.texts[:100], _QUANTITY).any():
        return {}
    values = np.flatnonzero(matching(distinct.texts, _QUANTITY) & (counts > 0))
    if 2 * counts[values].sum() < counts.sum():
        return {}
    parts = {
        value: re.findall(_QUANTITY, text)[0]
        for value, text in zip(values.tolist(), distinct.words(values), strict=True)
    }
    spellings: Counter[str] = Counter()
    for value, (_, spelling) in parts.items():
        spellings[spelling] += int(counts[value])
    usual = {_unit(spelling): spelling for spelling in sorted(spellings, key=lambda name: (spellings[name], name))}
    right = {spelling: usual[_unit(spelling)] for spelling in spellings}
    # 1 mile beside 2 miles is grammar.
    return {
        value: number + right[spelling]
        for value, (number, spelling) in parts.items()
        if spelling.removesuffix("s") != right[spelling].removesuffix("s")
    }


def _unit(spelling: str) -> str:
    word = spelling.strip(" .").lower()
    return _UNITS.get(word) or _UNITS.get(word.removesuffix("s")) or spelling
