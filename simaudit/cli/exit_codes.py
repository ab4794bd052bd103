"""What the process's exit code says."""

PASSED = 0
CHECK_FAILED = 1
COULD_NOT_RUN = 2
INTERRUPTED = 130


class CheckFailed(Exception):
    """The only way to exit 1. Typer and other libraries exit 1 for their own reasons, and those become 2."""
