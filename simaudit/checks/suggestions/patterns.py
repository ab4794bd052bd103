"""Patterns, from the closest that the cells support to the loosest. None holds a letter or digit of any cell."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from simaudit.cells.arrays import Cells, count_codes, encoded, flags, matching, text_bytes
from simaudit.checks.suggestions.draft import FEWEST_CELLS, Draft

_CLASSES = {"A": "A-Z", "a": "a-z", "9": "0-9"}
_MOST_SHAPES = 3  # with more, nobody could read the pattern, and the next file would bring another
_LONGEST_CODE = 40  # characters, which a UUID fits
# A shape or a sign that fewer different cells show is a sign of more to come.
_FEWEST_WITNESSES = 5
_FEWEST_DISTINCT = 10  # fewer are better listed than described
_TRIMMED = r"(?s)\S(.*\S)?"
# What UTF-8 turns into when it is read as Windows-1252, and what a failed decoding leaves.
_NOT_GARBLED = r"[^ÃÂ\x{FFFD}]*"


def of_codes(cells: Cells) -> Iterator[Draft]:
    """`cells` are a text column's distinct cells, as written."""
    if len(cells) < _FEWEST_DISTINCT:
        return
    seen = f"{len(cells):,} different values"
    is_code = matching(cells, rf"^[!-~]{{1,{_LONGEST_CODE}}}$").all()
    if is_code and (pattern := _of_shapes(cells)):
        yield Draft("pattern", pattern, f"All {seen} have this shape.")
    elif is_code and (pattern := _of_alphabet(cells)):
        yield Draft("pattern", pattern, f"All {seen} are made of these characters.")
    elif len(cells) >= FEWEST_CELLS and matching(cells, rf"\A(?:{_TRIMMED})\z").all():
        yield Draft("pattern", _TRIMMED, f"None of {seen} starts or ends with a space.")


def of_prose(cells: Cells) -> Iterator[Draft]:
    is_prose = len(cells) >= FEWEST_CELLS and matching(cells, r"\pL \pL").mean() > 0.5
    if is_prose and matching(cells, f"^{_NOT_GARBLED}$").all():
        evidence = f"None of {len(cells):,} different values has the marks of a wrong encoding."
        yield Draft("pattern", _NOT_GARBLED, evidence)


def of_dates(cells: Cells) -> Iterator[Draft]:
    """Only for ISO 8601, where every field has one width. A fraction of a second may come and go."""
    layouts = pc.unique(pc.replace_substring_regex(cells, "[0-9]", "9")).to_pylist()
    if len(layouts) == 1 and re.fullmatch(r"9999-99-99(?:[T ]99:99(?::99)?Z?)?", layouts[0]):
        pattern = re.sub("9+", lambda run: rf"\d{{{len(run[0])}}}", layouts[0])
        yield Draft("pattern", pattern, "All are written in this one layout.")


def _escaped(sign: str) -> str:
    return "\\" + sign if sign in r"\.+*?()|[]{}^$" else sign


def _with_classes(cells: Cells, repeat: str) -> Cells:
    for letter, members in _CLASSES.items():
        cells = pc.replace_substring_regex(cells, f"[{members}]{repeat}", letter)
    return cells


def _of_shapes(cells: Cells) -> str | None:
    """Such as [A-Z]{2}-[0-9]+."""
    codes, shapes = encoded(_with_classes(cells, "+"))
    counts = count_codes(codes, len(shapes))
    if len(shapes) > _MOST_SHAPES or counts.min() < max(_FEWEST_WITNESSES, 0.01 * len(cells)):
        return None
    if len(shapes) > 1 and any("a" in shape for shape in shapes.to_pylist()):
        return None  # words, whose shapes are open-ended
    if shapes.to_pylist() == ["Aa"]:
        return None  # names: the next may be of two words
    patterns = [_of_shape(shape, cells.filter(codes == at)) for at, shape in enumerate(shapes.to_pylist())]
    return "|".join(sorted(patterns))


def _of_shape(shape: str, cells: Cells) -> str:
    pieces = [f"[{_CLASSES[sign]}]" if sign in _CLASSES else _escaped(sign) for sign in shape]
    groups = (f"(?P<run{at}>{piece}{'+' * (shape[at] in _CLASSES)})" for at, piece in enumerate(pieces))
    runs: Cells = pc.extract_regex(cells, f"^{''.join(groups)}$")
    for at, sign in enumerate(shape):
        if sign in _CLASSES:
            run = runs.field(at)
            widths = np.asarray(pc.binary_length(run))
            # A number that counts up grows a digit one day, unless it is padded with zeros.
            is_fixed = widths.min() == widths.max() and (sign != "9" or pc.any(pc.starts_with(run, "0")).as_py())
            pieces[at] += "+" if not is_fixed else f"{{{widths[0]}}}" if widths[0] > 1 else ""
    return "".join(pieces)


def _of_alphabet(cells: Cells) -> str | None:
    """Such as [A-Z0-9]+, for codes of many shapes."""
    classed = _with_classes(cells, "+")
    signs = [chr(byte) for byte in np.unique(text_bytes(classed)[0])]
    if "9" not in signs or "@" in signs:
        return None  # words and addresses may hold any sign
    fewest = max(_FEWEST_WITNESSES, 0.01 * len(cells))
    if any(flags(pc.match_substring(classed, sign)).sum() < fewest for sign in signs):
        return None
    members = [members for sign, members in _CLASSES.items() if sign in signs]
    members += ["\\" + sign if sign in "\\[]^-" else sign for sign in signs if sign not in _CLASSES]
    widths = np.asarray(pc.binary_length(cells))
    return f"[{''.join(members)}]" + (f"{{{widths[0]}}}" if widths.min() == widths.max() else "+")
