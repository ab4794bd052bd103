"""One run of a command: its progress bar, its reports and its exit code."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from simaudit.cli.exit_codes import PASSED, CheckFailed
from simaudit.errors import require_choice
from simaudit.reports.formats import FORMATS, check_report, formats_for, is_toml
from simaudit.runtime import progress_listener
from simaudit.writers.escaping import printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from simaudit.results import Result

# A bar that flashes by is worse than none.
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

    def check_outputs(self, other_files: list[object]) -> None:
        require_choice("format", self.format, formats_for(self.is_gate))
        for at, report in enumerate(reports := self.report or []):
            check_report(report, self.is_gate, [*other_files, *reports[:at]])

    @contextmanager
    def progress(self) -> Iterator[None]:
        """A bar on a terminal's standard error, once the job has proved slow."""
        if self.quiet or not sys.stderr.isatty():
            yield
            return
        started, last_share = time.monotonic(), 0.0
        bar: Progress | None = None

        def show(task: str, share: float) -> None:
            nonlocal bar, last_share
            if time.monotonic() - started < _PATIENCE_SECONDS:
                return
            if bar is None:
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
                bar.add_task("", total=1)
            from rich.markup import escape

            (line,) = bar.task_ids
            if share < last_share:  # a new task, whose time left starts afresh
                bar.reset(line)
            bar.update(line, description=escape(printable(task)), completed=share)
            last_share = share

        with ExitStack() as stack:
            stack.callback(progress_listener.reset, progress_listener.set(show))
            yield

    def finish(self, result: "Result") -> int:
        """Write and print the reports. Raises CheckFailed, or returns the exit code."""
        from simaudit.reports.alarms import alarms
        from simaudit.results import Gate

        raised = alarms(result)
        passed = not (self.strict and raised)
        if isinstance(result, Gate):
            fails_the_run = result.fails_the_run
            result = replace(result, passed=passed and result.passed)
            passed = passed and not fails_the_run
        for report in self.report or []:
            result.save(report, verbose=self.verbose)
        # A reader that has seen enough does not change the verdict.
        with suppress(BrokenPipeError):
            sys.stdout.write(self._printed(result, raised))
            sys.stdout.flush()
        if not FORMATS[self.format].shows_warnings or is_toml(result, self.format):
            with suppress(BrokenPipeError):
                sys.stderr.writelines(f"simaudit: warning: {printable(warning)}\n" for warning in result.warnings)
        if not (passed or self.exit_zero):
            raise CheckFailed
        return PASSED

    def _printed(self, result: "Result", raised: list[str]) -> str:
        if is_toml(result, self.format):  # whole and unwrapped, even with --quiet or on a terminal
            return FORMATS[self.format].render(result, self.verbose)
        if self.quiet and (self.format == "table" or not raised):
            return "".join(printable(line) + "\n" for line in raised)
        if self.format == "table" and sys.stdout.isatty():
            from rich.console import Console

            from simaudit.reports import terminal, views

            return terminal.render(views.blocks_of(result, self.verbose), Console())
        return FORMATS[self.format].render(result, self.verbose)
