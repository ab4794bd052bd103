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

from simaudit.errors import require
from simaudit.wording import size

T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[str, float], None]
progress_listener: ContextVar[Progress | None] = ContextVar("progress_listener", default=None)
_threads: ContextVar[int | None] = ContextVar("threads", default=None)
# Temporary files in use, for a process that has to end without unwinding.
scratch_files: set[Path] = set()
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def thread_count() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _threads.get() or usable or 1


@cache
def _native_pools() -> Any:
    import numpy  # noqa: F401  (the controller only sees libraries that are already loaded)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    """Run a job on `count` threads. BLAS gets one each, because its rounding depends on its thread count."""
    require(count is None or count >= 1, "--threads must be 1 or more.")
    token = _threads.set(count or _threads.get())
    try:
        with _native_pools().limit(limits=1, user_api="blas"):
            yield
    finally:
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
    step = -(-len(todo) // 32) or 1
    runs = [todo[start : start + step] for start in range(0, len(todo), step)]
    threaded = cells > 500_000 and cells > 20_000 * len(todo)
    return [result for run in in_order(lambda run: [work(item) for item in run], runs, threaded) for result in run]


def report_progress(task: str, share: float) -> None:
    if listener := progress_listener.get():
        listener(task, share)


def tracked(task: str, items: Iterable[T], total: int) -> Iterator[T]:
    for done, item in enumerate(items, 1):
        report_progress(task, done / total)
        yield item


def require_memory(needed: float, job: str, way_out: str) -> None:
    if needed < 2**28:
        return
    import psutil

    free = psutil.virtual_memory().available
    process = psutil.Process()
    used = process.memory_info()
    if _CONTAINER_LIMIT.exists() and (limit := _CONTAINER_LIMIT.read_text().strip()).isdigit():
        free = min(free, int(limit) - used.rss)
    if hasattr(psutil, "RLIMIT_AS") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free = min(free, cap - used.vms)
    require(needed <= free, f"{job} needs about {size(needed)} of memory and {size(max(free, 0))} is free. {way_out}")
