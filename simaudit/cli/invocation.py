"""One run of a command: its progress bar, its reports and its exit code."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from simaudit.cli.exit_codes import PASSED, CheckFailed
from simaudit.errors import require_choice
from simaudit.reports.formats import FORMATS, formats_for
from simaudit.runtime import progress_listener
from simaudit.writers.escaping import printable
from simaudit.writers.files import check_destination, replacing

_PATIENCE_SECONDS = 0.7


@dataclass
class Invocation:
    format: str
    report: list[str] | None
    quiet: bool
    strict: bool
    verbose: bool
    exit_zero: bool
    is_gate: bool

    def check_outputs(self, other_files: list[str | None]) -> None:
        formats = formats_for(self.is_gate)
        require_choice("format", self.format, formats)
        suffixes = [suffix for found in formats.values() for suffix in found.suffixes]
        for at, report in enumerate(reports := self.report or []):
            check_destination(report, suffixes, [*other_files, *reports[:at]])

    @contextmanager
    def progress(self) -> Iterator[None]:
        """A bar on a terminal's standard error, once the job has proved slow."""
        if self.quiet or not sys.stderr.isatty():
            yield
            return
        started, last_share, bars = time.monotonic(), 0.0, list[Any]()

        def show(task: str, share: float) -> None:
            nonlocal last_share
            if time.monotonic() - started < _PATIENCE_SECONDS:
                return
            if not bars:
                from rich.console import Console
                from rich.progress import Progress

                bars.append(
                    stack.enter_context(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
                )
                bars[0].add_task("", total=1)
            from rich.markup import escape

            if share < last_share:  # a new task, whose time left starts afresh
                bars[0].reset(0)
            bars[0].update(0, description=escape(printable(task)), completed=share)
            last_share = share

        with ExitStack() as stack:
            stack.callback(progress_listener.reset, progress_listener.set(show))
            yield

    def finish(self, result: Any) -> int:
        """Write and print the reports. Raises CheckFailed, or returns the exit code."""
        from simaudit.reports.alarms import alarms

        raised = alarms(result)
        passed = getattr(result, "passed", True) and not (self.strict and raised)
        if self.is_gate:
            result = replace(result, passed=passed)
        for report in self.report or []:
            found = next(found for found in FORMATS.values() if Path(report).suffix.lower() in found.suffixes)
            text = found.render(result, self.verbose)
            with replacing(report) as file:
                file.write(text.encode(errors="backslashreplace"))
        # A reader that has seen enough does not change the verdict.
        with suppress(BrokenPipeError):
            sys.stdout.write(self._printed(result, raised))
            sys.stdout.flush()
        if not FORMATS[self.format].shows_warnings:
            with suppress(BrokenPipeError):
                sys.stderr.writelines(f"simaudit: warning: {printable(warning)}\n" for warning in result.warnings)
        if not (passed or self.exit_zero):
            raise CheckFailed
        return PASSED

    def _printed(self, result: Any, raised: list[str]) -> str:
        if self.quiet and (self.format == "table" or not raised):
            return "".join(printable(line) + "\n" for line in raised)
        if self.format == "table" and sys.stdout.isatty():
            from rich.console import Console

            from simaudit.reports import terminal, views

            return terminal.render(views.blocks_of(result, self.verbose), Console())
        return FORMATS[self.format].render(result, self.verbose)
