"""The entry point, and the one mapping from what went wrong to an exit code."""

import gc
import os
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import NoReturn

from simaudit.errors import SimauditError
from simaudit.runtime import scratch_files
from simaudit.writers.escaping import printable

COULD_NOT_RUN = 2
_SHOW_CURSOR = b"\x1b[?25h\n"


def _leave(code: int) -> NoReturn:
    """End at once. Unwinding would wait for running threads, and tearing down pandas takes a tenth of a short run."""
    for path in list(scratch_files):
        with suppress(OSError):
            path.unlink()
    os._exit(code)


def _on_signal(number: int, frame: FrameType | None) -> None:
    if os.isatty(2):
        os.write(2, _SHOW_CURSOR)
    _leave(128 + number)


def exit_code(arguments: list[str] | None = None) -> int:
    try:
        from simaudit.cli.commands import app

        app(arguments, prog_name="simaudit")
    except SystemExit as stop:
        return int(stop.code or 0)
    except SimauditError as error:
        message = str(error)
    except OSError as error:
        message = f"{error}. Check the disk, the paths and their permissions."
    except BaseException as error:  # a crash must never look like a failed check
        if os.environ.get("SIMAUDIT_DEBUG"):
            traceback.print_exc()
        message = (
            f"Unexpected {type(error).__name__}: {error}. "
            "This is a bug; set SIMAUDIT_DEBUG=1 for a traceback to report."
        )
    else:
        return 0
    with suppress(OSError):
        print(f"simaudit: {printable(message)}", file=sys.stderr)
    return COULD_NOT_RUN


def run() -> NoReturn:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _on_signal)
    gc.set_threshold(200_000)  # imports create many objects and no garbage
    # simaudit runs its own threads, so BLAS need not start a set that only spins.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or Path(os.devnull).open("w")  # noqa: SIM115  (None if it was closed)
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        setattr(sys, name, stream)
    code = exit_code()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    _leave(code)
