"""Names the columns that make a similarity say more about them than about the table."""

import numpy as np

from simaudit.remarks import Remarks, note
from simaudit.similarity.numeric import Numeric
from simaudit.stats.randomness import random_stream
from simaudit.wording import amount, listing, percent

_SAMPLED_CELLS = 30_000  # a note must cost little beside the smallest job
_SQUEEZED = 0.25  # of its range, for all but a hundredth of a column at each end


def note_dominant_columns(numeric: Numeric, is_minmax: bool, has_cot1: bool, takes_scale: bool) -> Remarks:
    remarks = Remarks()
    if len(numeric) < 8:
        return remarks
    rows = np.arange(len(numeric))
    if len(rows) > (size := int(np.clip(_SAMPLED_CELLS // len(numeric.names), 150, 1_000))):
        rows = np.sort(random_stream(0).choice(len(rows), size, replace=False))
    sample = np.stack([cells[rows] for cells in numeric.columns])
    low, high = np.array([extent[:2] for extent in numeric.extents]).T
    is_text = np.array([name in numeric.text for name in numeric.names])
    is_two_valued = (high > low) & ((sample == low[:, None]) | (sample == high[:, None])).all(axis=1)
    if is_minmax:
        few = max(min(2, len(rows) // 20), 1, len(rows) // 100)
        inner = np.sort(sample, axis=1)[:, [few, -1 - few]]
        is_squeezed = inner[:, 1] / 2 - inner[:, 0] / 2 < _SQUEEZED * (high / 2 - low / 2)
        is_flag = is_two_valued & (low == 0) & (high == 1)
        squeezed = np.flatnonzero(is_squeezed & ~is_text & ~is_flag)
        if len(squeezed):
            culprits = listing((_wildest(numeric, at, inner[at, 0]) for at in squeezed[:5]), total=len(squeezed))
            remarks += note(
                f"A few rows set most of the range of {culprits}, which makes the other rows look alike. "
                f"Check those values{', or pass --scale rank' if takes_scale else ''}."
            )
    flags = np.flatnonzero(is_two_valued | is_text)
    if has_cot1 and len(flags):
        counts = np.unique(sample[flags], axis=1, return_counts=True)[1]
        apart = 1 - (counts * (counts - 1)).sum() / (len(rows) * (len(rows) - 1))
        if apart > 0.5:
            remarks += note(
                f"cot1 is 0 for about {percent(round(apart, 2))} of pairs, "
                "because they differ in a flag or text column: "
                f"{listing(numeric.names[at] for at in flags)}. Leave those out with --exclude, or read cot2."
            )
    return remarks


def _wildest(numeric: Numeric, at: int, usual: float) -> str:
    cells, (low, high, _) = numeric.columns[at], numeric.extents[at]
    wild = high if high / 2 - usual / 2 > usual / 2 - low / 2 else low
    rows = np.flatnonzero(cells == wild)[:1]
    where = f" in row {numeric.row_numbers(rows)[0]}" if len(rows) and numeric.has_all_rows else ""
    return f"column {numeric.names[at]} ({amount(wild)}{where})"
