"""The entry point, and the one mapping from what went wrong to an exit code."""

import errno
import gc
import os
import signal
import sys
import traceback
from contextlib import suppress
from types import FrameType
from typing import NoReturn

from simaudit.cli.exit_codes import CHECK_FAILED, COULD_NOT_RUN, INTERRUPTED, PASSED, CheckFailed
from simaudit.cli.passwords import hiding_passwords
from simaudit.cli.supervisor import claim_blas_buffer, is_memory_capped, supervised
from simaudit.errors import SimauditError
from simaudit.runtime import scratch_files
from simaudit.wording import shortened
from simaudit.writers.escaping import printable

_SHOW_CURSOR = b"\x1b[?25h\n"
_RAISE_THE_CAP = "Memory is capped here, which is the likely cause. Raise the cap (see ulimit -a), or lower --threads."


def _leave(code: int) -> NoReturn:
    """End at once. Unwinding would wait for running threads, and tearing down pandas takes a tenth of a short run."""
    for path in list(scratch_files):
        with suppress(OSError):
            path.unlink()
    os._exit(code)


def _on_signal(number: int, frame: FrameType | None) -> None:
    with suppress(OSError):  # after a hang-up, the terminal is gone
        if os.isatty(2):
            os.write(2, _SHOW_CURSOR)
    _leave(128 + number)


def _could_not_run(message: str) -> int:
    with suppress(OSError):
        print(f"simaudit: {printable(message)}", file=sys.stderr, flush=True)
    return COULD_NOT_RUN


def _explained(error: BaseException) -> str:
    if isinstance(error, SimauditError):
        return str(error)
    if os.environ.get("SIMAUDIT_DEBUG"):
        traceback.print_exception(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Use fewer rows or columns, or allow the job more memory."
    is_about_a_file = isinstance(error, OSError) and error.errno not in (None, errno.ENOMEM)
    # A library that cannot be loaded, or a thread that cannot start, may raise anything.
    if is_memory_capped() and not is_about_a_file:
        return f"{type(error).__name__}: {shortened(' '.join(str(error).split()), 200)}. {_RAISE_THE_CAP}"
    if isinstance(error, OSError):
        return f"{error}. Check the disk, the paths and their permissions."
    return f"Unexpected {type(error).__name__}: {error}. This is a bug; set SIMAUDIT_DEBUG=1 for a traceback to report."


def exit_code(arguments: list[str] | None = None) -> int:
    with hiding_passwords(sys.argv[1:] if arguments is None else arguments):
        return _exit_code(arguments)


def _exit_code(arguments: list[str] | None) -> int:
    try:
        from simaudit.cli.commands import app

        app(arguments, prog_name="simaudit")
    except CheckFailed:
        return CHECK_FAILED
    except SystemExit as stop:
        if stop.code in (None, PASSED, COULD_NOT_RUN, INTERRUPTED):
            return int(stop.code or PASSED)
        # Typer answers an EOFError, wherever it came from, with an Abort and then an exit.
        cause = stop.__context__ and stop.__context__.__cause__
        return _could_not_run(_explained(cause) if cause else "Stopped before the job was done.")
    except BaseException as error:  # a crash must never look like a failed check
        return _could_not_run(_explained(error))
    return PASSED


def _reopen_streams() -> None:
    """As UTF-8, and buffered even under PYTHONUNBUFFERED: a text stream with no buffer ignores a short write."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        target = stream.fileno() if stream else os.open(os.devnull, os.O_WRONLY)  # None if it was closed
        reopened = open(target, "w", encoding="utf-8", errors="backslashreplace", closefd=False)  # noqa: SIM115
        reopened.reconfigure(line_buffering=name == "stderr")
        setattr(sys, name, reopened)


def _work() -> int:
    code = exit_code()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):  # whatever mattered was flushed when it was written, and its failure reported
            stream.flush()
    return code


def _work_under_a_cap() -> int:
    try:
        claim_blas_buffer()
    except Exception as error:
        return _could_not_run(_explained(error))
    return _work()


def run() -> NoReturn:
    signals = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it
        signals.append(signal.SIGHUP)
    for number in signals:
        signal.signal(number, _on_signal)
    gc.set_threshold(200_000)  # imports create many objects and no garbage
    # simaudit runs its own threads, so BLAS need not start a set that only spins.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    code: int | None = COULD_NOT_RUN
    try:
        _reopen_streams()
        if is_memory_capped():
            # Arrow's own allocator reserves a gibibyte of address space that it may never use.
            os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
            code = supervised(_work_under_a_cap, _leave, signals)
        else:
            code = _work()
        if code is None:
            _could_not_run(f"A library ended the run. {_RAISE_THE_CAP}")
    except BaseException as error:
        _could_not_run(_explained(error))
    finally:  # even with no memory left to say why
        _leave(COULD_NOT_RUN if code is None else code)
