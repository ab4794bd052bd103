"""Runs a job's tiles on a Dask cluster."""

import math
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from typing import Any

from simaudit import __version__
from simaudit.errors import SimauditError, missing_extra, require
from simaudit.similarity.engine.reductions import Runner, Sums, Tile
from simaudit.similarity.engine.tiles import PAIR_OVERHEAD, tile_sums
from simaudit.similarity.measures.encoded_rows import Rows

_CONNECT_SECONDS = 4  # a wrong address should fail the job in seconds
_WORKERLESS_SECONDS = 15  # time for a lost worker to be restarted
# About half a second of the kernel, beside which the scheduler's work for a task is small.
_WORK_PER_TASK = 2.4e10
# Each tile's block is one more input for the scheduler to track.
_MOST_TILES_PER_TASK = 64


def _hold(block: Rows) -> Rows:
    return block


def _sum_tiles(left: Rows, *right: Rows | None) -> list[Sums]:
    return [tile_sums(left, block) for block in right]


@contextmanager
def cluster_runner(address: str) -> Iterator[Runner]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise missing_extra("--scheduler", "dask") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TimeoutError):
        raise SimauditError(f"No Dask scheduler answers at {address}. Start one, or check the address.") from None
    try:
        versions = client.get_versions(packages=["simaudit"])["workers"]
        found = {worker["packages"].get("simaudit") for worker in versions.values()}
        require(
            found <= {__version__}, f"Every worker needs simaudit {__version__}. Install it there and restart them."
        )
        yield partial(_run, client, address)
    except (OSError, KilledWorker, *_cancellations()) as error:
        raise SimauditError(f"The cluster at {address} failed ({type(error).__name__}). Check its logs.") from None
    finally:
        client.close(timeout=2)


def _cancellations() -> tuple[type[BaseException], ...]:
    import asyncio
    import concurrent.futures

    return asyncio.CancelledError, concurrent.futures.CancelledError


def _run(client: Any, address: str, blocks: list[Rows], tiles: list[Tile]) -> Iterator[Sums]:
    # Scattered data dies with its worker. The result of a task does not, because the scheduler can run it again.
    held = [client.submit(_hold, block, pure=False) for block in blocks]
    window = 8 * max(2, sum(client.nthreads().values()))
    tile_work = len(blocks[0]) ** 2 * (len(blocks[0].cells) + PAIR_OVERHEAD)
    per_task = min(_MOST_TILES_PER_TASK, math.ceil(_WORK_PER_TASK / tile_work))
    pending: deque[Any] = deque()
    for i, row in groupby(tiles, key=lambda tile: tile[0]):
        right = [None if j == i else held[j] for _, j in row]
        for at in range(0, len(right), per_task):
            pending.append(client.submit(_sum_tiles, held[i], *right[at : at + per_task], pure=False))
            if len(pending) > window:
                yield from _result(client, address, pending.popleft())
    while pending:
        yield from _result(client, address, pending.popleft())


def _result(client: Any, address: str, future: Any) -> list[Sums]:
    last_staffed = time.monotonic()
    while True:
        try:
            future.exception(timeout=1)
        except TimeoutError:
            require(client.status == "running", f"The scheduler at {address} went away. Check its logs.")
            last_staffed = time.monotonic() if client.nthreads() else last_staffed
            require(
                time.monotonic() - last_staffed < _WORKERLESS_SECONDS,
                f"The cluster at {address} has no workers. Start some with: dask worker {address}",
            )
        else:
            return future.result()
