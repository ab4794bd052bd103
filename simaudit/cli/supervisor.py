"""Keeps the exit code true when memory is capped, as by `ulimit -v`.

Native code does not raise when an allocation is refused: OpenBLAS exits 1, the loader exits 127, and Arrow and LLVM
abort. Only another process can turn those into "could not run".
"""

import os
import signal
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from simaudit.cli.exit_codes import CHECK_FAILED, COULD_NOT_RUN, INTERRUPTED, PASSED

# Added to the worker's own exit codes, so that none can be taken for a library's 1 or 127.
_OWN_CODES_FROM = 64
_SIGNAL_ON_PARENT_DEATH = 1  # PR_SET_PDEATHSIG
# OpenBLAS asks for 32 MiB in NumPy's wheels and 128 in other builds. pandas and Arrow need more than either.
_BLAS_BUFFER_BYTES = 2**27


def is_memory_capped() -> bool:
    """Whether an allocation can be refused. Elsewhere Linux grants it, and kills the process later if it must."""
    if sys.platform != "linux":
        return False
    import resource

    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    if any(limit != resource.RLIM_INFINITY for limit in limits):
        return True
    with suppress(OSError):
        return Path("/proc/sys/vm/overcommit_memory").read_text().strip() == "2"
    return False


def claim_blas_buffer() -> None:
    """Have OpenBLAS take its buffer while there is room. Older versions, when refused, try again for ever."""
    import numpy as np

    np.empty(_BLAS_BUFFER_BYTES, np.uint8)  # raises if there is no room
    square = np.ones((256, 256))  # smaller products need no buffer
    np.matmul(square, square)


def supervised(work: Callable[[], int], leave: Callable[[int], NoReturn], signals: Collection[int]) -> int | None:
    """Run `work` in a child that gets our `signals`. Its exit code, or None if it died on the way."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # an ignored child leaves no exit code to collect
    worker = os.fork()
    if worker == 0:
        _end_with_parent()
        leave(_OWN_CODES_FROM + work())

    def pass_on(number: int, frame: object) -> None:
        with suppress(ProcessLookupError):
            os.kill(worker, number)

    for number in signals:
        signal.signal(number, pass_on)
    code = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    if code - 128 in signals:
        return code
    own = code - _OWN_CODES_FROM
    return own if own in (PASSED, CHECK_FAILED, COULD_NOT_RUN, INTERRUPTED) else None


def _end_with_parent() -> None:
    """A supervisor that is killed outright takes the job with it, even one that is stuck in native code."""
    with suppress(ImportError, OSError, MemoryError):
        import ctypes

        ctypes.CDLL(None).prctl(_SIGNAL_ON_PARENT_DEATH, signal.SIGKILL)
