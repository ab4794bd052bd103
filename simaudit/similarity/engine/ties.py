"""Counts the columns in which each pair of rows is equal. Importing this module loads Numba.

A column in which no value repeats needs no work. Where ties are rare, each row looks up the few rows that share its
value. Where they are frequent, the narrowest codes that tell the values apart are compared for all pairs.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from simaudit.runtime import in_order
from simaudit.similarity.engine.folding import FOLDED_ROWS, folder
from simaudit.similarity.engine.kernel_cache import building, compiled
from simaudit.similarity.engine.lanes import LINE, aligned, converted, item, load, store
from simaudit.similarity.engine.packing import once_per_block, padded_length, slivers
from simaudit.similarity.engine.scratch import scratch
from simaudit.similarity.engine.tiles import spans
from simaudit.similarity.measures.encoded_rows import Rows

# Up to this share of a column's pairs, looking ties up costs less than comparing 16-bit codes.
_RARE = 0.008
# Every block keeps a table with a place for each repeated value of a column with rare ties.
_MOST_LOOKED_UP = 4096
_CELLS_PER_TASK = 200_000  # which stay in cache from being copied to being narrowed
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, as in Fibonacci hashing
_STRIP = 48  # rows that meet each sliver while it is in cache
_COPIED = 16  # rows that share a value, copied as one vector
_CHUNK = 64  # columns whose tables stay in the second-level cache


@compiled
def _code(columns, slots, firsts, sizes, codes, facts):  # type: ignore[no-untyped-def]
    """Number each column's values: the repeated ones from 1, then the others.

    `columns` holds the values' bits. `facts` gets the counts of values, of repeated ones and of tied pairs.
    """
    count, mask = columns.shape[1], len(slots) - 1
    for column in range(len(columns)):
        for slot in range(len(slots)):
            slots[slot] = 0
        distinct = pairs = 0
        for row in range(count):
            bits = item(columns, column * count + row)
            slot = int(np.intp(np.uint64(bits ^ bits >> 32) * _SCRAMBLER >> np.uint64(32))) & mask
            found = item(slots, slot)
            while (found != 0) & (item(firsts, found) != bits):
                slot = slot + 1 & mask
                found = item(slots, slot)
            if not found:
                distinct += 1
                slots[np.uintp(slot)] = found = distinct
                firsts[np.uintp(found)], sizes[np.uintp(found)] = bits, 0
            pairs += item(sizes, found)
            sizes[np.uintp(found)] += 1
            codes[np.uintp(column), np.uintp(row)] = found
        repeated, last = 0, distinct
        if pairs:
            for found in range(1, distinct + 1):
                repeats = item(sizes, found) > 1
                repeated += repeats
                sizes[np.uintp(found)] = repeated if repeats else last
                last -= not repeats
            for row in range(count):
                codes[np.uintp(column), np.uintp(row)] = item(sizes, item(codes, column * count + row))
        facts[column, 0], facts[column, 1], facts[column, 2] = distinct, repeated, pairs


def coded(rows: Rows, columns: Sequence[np.ndarray]) -> Rows:
    """These rows, with codes for those of the columns in which some value repeats."""
    count = len(rows)

    def code(span: slice) -> tuple[np.ndarray, np.ndarray]:
        values = np.array(columns[span], np.float64, order="C")
        values += 0.0  # -0.0 has other bits than 0.0
        codes, facts = np.empty(values.shape, np.uint32), np.empty((len(values), 3), np.int64)
        # While they fit the cache, so many slots that a value seldom finds its own taken.
        slots = np.empty((8 if count < 2**15 else 2) << count.bit_length(), np.uint32)
        _code(values.view(np.int64), slots, np.empty(count + 1, np.int64), np.empty(count + 1, np.uint32), codes, facts)
        distinct, repeated, pairs = facts.T
        is_rare = (pairs > 0) & (pairs <= _RARE * count**2 / 2) & (repeated <= _MOST_LOOKED_UP)
        is_frequent = (pairs > 0) & ~is_rare
        rare = codes[is_rare]
        rare *= rare <= repeated[is_rare, None].astype(np.uint32)
        narrowest = np.min_scalar_type(distinct[is_frequent].max(initial=1) - 1)  # the last code may wrap to 0
        return codes[is_frequent].astype(narrowest), rare.astype(np.uint16)

    tasks = spans(len(columns), max(1, _CELLS_PER_TASK // count))
    frequent, rare = zip(*in_order(code, tasks, len(tasks) > 1), strict=True)
    return replace(rows, codes=np.concatenate(frequent), rare_codes=np.concatenate(rare))


@compiled
def _group(codes, starts, members):  # type: ignore[no-untyped-def]
    """Sort each column's rows by code. Those with code c lie from `starts[c]` to `starts[c + 1]`; 0 has none."""
    count = codes.shape[1]
    for column in range(len(codes)):
        for row in range(count):
            starts[column, codes[column, np.uintp(row)]] += 1
        for code in range(1, starts.shape[1]):
            starts[column, np.uintp(code)] += starts[column, np.uintp(code - 1)]
        for row in range(count - 1, -1, -1):
            code = codes[column, np.uintp(row)]
            starts[column, code] -= 1
            members[column, starts[column, code]] = row
        starts[column, 0] = starts[column, 1]


@compiled
def _look_up(codes, height, starts, members, queue, tied):  # type: ignore[no-untyped-def]
    columns, last = codes.shape[1], starts.shape[1] - 2
    for first in range(0, columns, _CHUNK):
        for i in range(height):
            # Copying a fixed number of members, and keeping those that count, spares a branch that nothing predicts.
            queued = np.intp(0)
            for column in range(first, min(first + _CHUNK, columns)):
                at = column * starts.shape[1] + min(item(codes, i * columns + column), last)
                start = column * members.shape[1] + item(starts, at)
                size = np.intp(item(starts, at + 1) - item(starts, at))
                store(queue, queued, load(members, start, _COPIED))
                copied = _COPIED
                while copied < size:
                    store(queue, queued + copied, load(members, start + copied, _COPIED))
                    copied += _COPIED
                queued += size
            for at in range(queued):
                tied[np.uintp(i), item(queue, at)] += 1


@cache
def _comparer(dtype: np.dtype) -> Callable[..., None]:
    lanes = LINE // dtype.itemsize
    fold_rows, most = folder(np.equal, np.add, lanes), int(np.iinfo(dtype).max)

    def compare(strips, cells, height, width, triangle, counts, tied):  # type: ignore[no-untyped-def]
        columns, stride = strips.shape[1], tied.shape[1]
        for top in range(0, height, _STRIP):
            for left in range(top - top % lanes if triangle else 0, width, lanes):
                # Ties are counted in the codes' own type, so no more columns at a time than it holds.
                for start in range(0, columns, most):
                    for i in range(top, top + _STRIP, FOLDED_ROWS):
                        fold_rows(strips, i, cells, left, start, min(start + most, columns), counts, 0, lanes)
                        for row in range(FOLDED_ROWS):
                            at = (i + row) * stride + left
                            store(tied, at, load(tied, at, lanes) + converted(load(counts, row * lanes, lanes), tied))

    return compiled(compare, dtype.type)


class _Packed(NamedTuple):
    strips: np.ndarray
    slivers: np.ndarray
    rare_codes: np.ndarray
    starts: np.ndarray
    members: np.ndarray


@once_per_block
def packed(block: Rows) -> _Packed | None:
    if block.codes is None or block.rare_codes is None or not block.has_ties:
        return None
    rare = np.ascontiguousarray(block.rare_codes)
    # One more code than the block has stands for all those that only other blocks have.
    starts = np.zeros((len(rare), int(rare.max(initial=0)) + 3), np.uint16)
    members = np.zeros((len(rare), len(block) + _COPIED), np.uint16)
    if len(rare):
        _group(rare, starts, members)
    return _Packed(
        slivers(block.codes, FOLDED_ROWS),
        slivers(block.codes, LINE // block.codes.itemsize),
        rare.T.copy(),
        starts,
        members,
    )


def counts(a: Rows, b: Rows, triangle: bool) -> np.ndarray:
    """Padded, or empty if nothing is tied."""
    first, second = packed(a), packed(b)
    if first is None or second is None:
        return np.empty((0, 0), np.uint16)
    shape = padded_length(len(a)), padded_length(len(b))
    tied = scratch("ties", shape, np.uint16 if len(a.cells) < 2**16 else np.uint32)
    tied.fill(0)
    if first.strips.size:
        with building:
            compare = _comparer(first.strips.dtype)
        of_strip = aligned((FOLDED_ROWS * LINE,), first.strips.dtype)
        compare(first.strips, second.slivers, len(a), len(b), triangle, of_strip, tied)
    if first.rare_codes.size:
        queue = scratch("queue", (_CHUNK * len(b) + _COPIED,), np.uint16)
        _look_up(first.rare_codes, len(a), second.starts, second.members, queue, tied)
    return tied
