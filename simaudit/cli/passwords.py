"""Keeps the passwords of a command line out of standard error, where a usage error or a traceback may quote it."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from typing import Any, TextIO, cast

from simaudit.addresses import secrets_in, without_secrets


class _Censored:
    def __init__(self, stream: TextIO, secrets: dict[str, str]) -> None:
        self._stream, self._secrets = stream, secrets

    def write(self, text: str) -> int:
        return self._stream.write(without_secrets(text, self._secrets))

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        if name == "buffer":  # which Typer would write to directly
            raise AttributeError(name)
        return getattr(self._stream, name)


@contextmanager
def hiding_passwords(arguments: Sequence[str]) -> Iterator[None]:
    secrets = {secret: shown for argument in arguments for secret, shown in secrets_in(argument).items()}
    secrets |= {repr(secret)[1:-1]: shown for secret, shown in secrets.items()}
    with redirect_stderr(cast(TextIO, _Censored(sys.stderr, secrets)) if secrets else sys.stderr):
        yield
