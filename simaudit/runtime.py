"""Threads, progress and memory for the job in hand."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from simaudit import cgroups
from simaudit.errors import require
from simaudit.wording import size

T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[str, float], None]
progress_listener: ContextVar[Progress | None] = ContextVar("progress_listener", default=None)
_threads: ContextVar[int | None] = ContextVar("threads", default=None)
# Temporary files in use, for a process that has to end without unwinding.
scratch_files: set[Path] = set()
# Less than the libraries themselves take, and so not worth importing psutil for.
_WORTH_CHECKING_BYTES = 2**26
_CELLS_PER_GROUP = 60_000  # 480 kB, about a core's own cache
_THREADED_CELLS = 500_000  # fewer are done in the time that it takes to start threads
_THREADED_CELLS_PER_ITEM = 20_000  # fewer are done before a thread has had its turn at the interpreter
_MOST_RUNS = 32  # of items: enough to share out evenly, and few enough to hand over cheaply


def thread_count() -> int:
    return _threads.get() or _usable_cores()


def _usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, cgroups.usable_cores() or cores)


@cache
def _native_pools() -> Any:
    import numpy  # noqa: F401  (the controller only sees libraries that are already loaded)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    """Run a job on `count` threads. BLAS gets one each, because its rounding depends on its thread count."""
    import pyarrow as pa

    require(count is None or count >= 1, "--threads must be 1 or more.")
    threads, arrow_threads = count or thread_count(), pa.cpu_count()
    token = _threads.set(threads)
    try:
        # Unless told, never more than Arrow had: its count may come from the caller, or from OMP_NUM_THREADS.
        pa.set_cpu_count(count or min(threads, arrow_threads))
        with _native_pools().limit(limits=1, user_api="blas"):
            yield
    finally:
        pa.set_cpu_count(arrow_threads)
        _threads.reset(token)


def in_order(work: Callable[[T], R], items: Iterable[T], threaded: bool = True) -> Iterator[R]:
    """Map on threads. Results keep the items' order and few are queued, so Ctrl-C waits for little."""
    threads = thread_count()
    if threads == 1 or not threaded:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(copy_context().run, work, item))
            if len(pending) > 3 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def each(work: Callable[[T], R], items: Iterable[T], cells: int) -> list[R]:
    """Map over light items, such as columns, whose work is like one pass over `cells` values in all.

    Threads are used only where each item outlasts its wait for the interpreter lock.
    """
    todo = list(items)
    step = -(-len(todo) // _MOST_RUNS) or 1
    runs = [todo[start : start + step] for start in range(0, len(todo), step)]
    threaded = cells > _THREADED_CELLS and cells > _THREADED_CELLS_PER_ITEM * len(todo)
    return [result for run in in_order(lambda run: [work(item) for item in run], runs, threaded) for result in run]


def one_ahead(items: Iterator[T]) -> Iterator[T]:
    """Makes the next item on another thread while this one is used."""
    if thread_count() == 1:
        yield from items
        return
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def column_groups(count: int, length: int) -> list[slice]:
    """Short columns are best handled many at a time: each call costs a thread its turn, and a group stays in cache."""
    step = max(1, _CELLS_PER_GROUP // max(1, length))
    return [slice(start, start + step) for start in range(0, count, step)]


def report_progress(task: str, share: float) -> None:
    if listener := progress_listener.get():
        listener(task, share)


def tracked(task: str, items: Iterable[T], total: int) -> Iterator[T]:
    for done, item in enumerate(items, 1):
        report_progress(task, done / total)
        yield item


def require_memory(needed: float, job: str, way_out: str) -> None:
    if needed < _WORTH_CHECKING_BYTES:
        return
    import psutil

    free = psutil.virtual_memory().available
    process = psutil.Process()
    if (in_group := cgroups.free_memory()) is not None:
        free = min(free, in_group)
    if hasattr(psutil, "RLIMIT_AS") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free = min(free, cap - process.memory_info().vms)
    require(needed <= free, f"{job} needs about {size(needed)} of memory and {size(max(free, 0))} is free. {way_out}")
