"""What a column's cells show of its type and role. It adds up over batches, in any order."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from simaudit.cells.hashing import mixed

# Distinct values are counted exactly up to here, and within about 0.4% beyond.
_SKETCH_SIZE = 2**16
MOST_STAND_INS = 3  # words for "missing" in one column; more make it text


@dataclass
class Evidence:
    """All counts are of cells."""

    held: str = ""  # "time", or the reason for cells that are neither numbers nor text, where the source says so
    cells: int = 0  # that hold something other than a marker of a missing value
    numbers: int = 0
    times: int = 0
    low: float = np.inf  # of the numbers
    high: float = -np.inf
    are_whole: bool = True
    has_three_decimals: bool = False  # or more; noted only for possible spreadsheet dates
    are_whole_seconds: bool = True  # taken as fractions of a day; likewise
    narrowest: float = np.inf  # cell, in characters; noted only where numbers have leading zeros
    widest: float = 0
    clues: Counter[str] = field(default_factory=Counter)  # see the constants below
    units: Counter[str] = field(default_factory=Counter)
    time_numberings: Counter[str] = field(default_factory=Counter)
    words: frozenset[str] = frozenset()  # a few of the cells that are no numbers
    unclear_number: str = ""  # such as 1.234, in a file whose decimal mark is in doubt
    count_distinct: Callable[[], int] = int
    fingerprints: Callable[[], np.ndarray] = lambda: np.zeros(0, np.uint64)

    def __add__(self, other: "Evidence") -> "Evidence":
        sketch = _lowest(self.fingerprints(), other.fingerprints())
        return Evidence(
            self.held or other.held,
            self.cells + other.cells,
            self.numbers + other.numbers,
            self.times + other.times,
            min(self.low, other.low),
            max(self.high, other.high),
            self.are_whole and other.are_whole,
            self.has_three_decimals or other.has_three_decimals,
            self.are_whole_seconds and other.are_whole_seconds,
            min(self.narrowest, other.narrowest),
            max(self.widest, other.widest),
            self.clues + other.clues,
            self.units + other.units,
            self.time_numberings + other.time_numberings,
            frozenset(sorted(self.words | other.words)[: MOST_STAND_INS + 1]),
            self.unclear_number or other.unclear_number,
            lambda: len(sketch) if len(sketch) < _SKETCH_SIZE else round(_SKETCH_SIZE * 2**64 / int(sketch[-1])),
            lambda: sketch,
        )


SHOWS_POINT, SHOWS_COMMA = ".", ","
UNCLEAR_MARK, SMALL_WHOLE = "unclear mark", "whole number under 1,000"
DAY_FIRST, MONTH_FIRST, DOTTED_DATE = "day first", "month first", "dotted date"
ZERO_PADDED, NO_FLOAT, LETTERS_AND_DIGITS = "zero-padded", "digits that a float cannot hold", "letters and digits"
CONTACT, ZERO = "address or phone number", "zero"
PRIVATE_CODE = "five digits or more, under a name like account"
WORD_FOR_MISSING, REGION_CODE = "missing among numbers, a value among words", "two-letter code"


def scrambled(fingerprints: np.ndarray) -> np.ndarray:
    """Whole numbers are their own fingerprints, which a sketch needs spread evenly."""
    return mixed(fingerprints + np.uint64(1))


def _lowest(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    joined = np.sort(np.concatenate((first, second)))
    return joined[np.append(True, joined[1:] != joined[:-1])[: len(joined)]][:_SKETCH_SIZE]
