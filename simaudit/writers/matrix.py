"""Streams a matrix to a file, or draws it."""

from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyarrow as pa

from simaudit.errors import missing_extra, require
from simaudit.wording import shortened
from simaudit.writers.escaping import printable
from simaudit.writers.files import replacing, require_disk
from simaudit.writers.tabular import TABLE_SUFFIXES, write_table

MATRIX_SUFFIXES = (*TABLE_SUFFIXES, ".npy", ".png")
_WIDEST_PARQUET = 20_000  # the footer describes every column of every row group, and soon outgrows readers
_PICTURE_CELLS = 800  # along each side; a larger matrix is pooled into this many


def check_plotting(path: Path) -> None:
    if path.suffix.lower() == ".png" and not find_spec("matplotlib"):
        raise missing_extra("Drawing a .png", "plot")


def check_room(path: Path, shape: tuple[int, int]) -> None:
    suffix = path.suffix.lower()
    per_cell = {".png": 0, ".npy": 8, ".parquet": 9}.get(suffix, 12)
    require_disk(path, per_cell * shape[0] * shape[1], "Use --top K for the closest pairs alone.")
    require(
        suffix != ".parquet" or shape[1] <= _WIDEST_PARQUET,
        f"A Parquet file of {shape[1]:,} columns is over the limit of {_WIDEST_PARQUET:,}. Write .npy, or use --top K.",
    )


def pooled(bands: Iterable[np.ndarray], shape: tuple[int, int], most: tuple[int, int]) -> np.ndarray:
    """The matrix averaged over blocks, down to at most `most` rows and columns."""
    down, across = (np.arange(length) * min(limit, length) // length for length, limit in zip(shape, most, strict=True))
    sums, done = np.zeros((down[-1] + 1, across[-1] + 1)), 0
    starts = np.flatnonzero(np.diff(across, prepend=-1))
    for band in bands:
        np.add.at(sums, down[done : done + len(band)], np.add.reduceat(band, starts, axis=1))
        done += len(band)
    return sums / np.outer(np.bincount(down), np.bincount(across))


def write_matrix(
    path: Path, bands: Iterable[np.ndarray], down: Sequence[str], across: Sequence[str], title: str
) -> None:
    shape, suffix = (len(down), len(across)), path.suffix.lower()
    if suffix == ".png":
        _draw(path, pooled(bands, shape, (_PICTURE_CELLS, _PICTURE_CELLS)), down, across, title)
    elif suffix == ".npy":
        with replacing(path) as file:
            np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})
            for band in bands:
                file.write(band.astype("<f8", copy=False).data)
    else:
        write_table(path, _labelled(bands, down, across, suffix != ".parquet"), compress=False)


def _labelled(
    bands: Iterable[np.ndarray], down: Sequence[str], across: Sequence[str], is_text: bool
) -> Iterable[pa.Table]:
    done, corner = 0, "label"
    while corner in across:
        corner += "_"
    for band in bands:
        # Seven digits are all that the values are good for, and they halve the text.
        is_short = is_text and np.abs(band).max() < 1e30
        columns = np.ascontiguousarray(band.T, np.float32 if is_short else np.float64)
        yield pa.table([pa.array(down[done : done + len(band)]), *columns], names=[corner, *across])
        done += len(band)


def _draw(path: Path, values: np.ndarray, down: Sequence[str], across: Sequence[str], title: str) -> None:
    import warnings

    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 8), layout="constrained")
    axes = figure.subplots()
    extent = (-0.5, len(across) - 0.5, len(down) - 0.5, -0.5)
    figure.colorbar(axes.imshow(values, extent=extent, aspect="auto", interpolation="nearest"), label=title)
    for axis, labels, rotation in ((axes.xaxis, across, 90), (axes.yaxis, down, 0)):
        ticks = range(0, len(labels), -(-len(labels) // 40))
        names = [printable(shortened(labels[tick], 28)) for tick in ticks]
        axis.set_ticks(ticks, names, rotation=rotation, fontsize=8, parse_math=False)
    axes.set_title(title, parse_math=False)
    with replacing(path) as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(file, format="png", dpi=120)
