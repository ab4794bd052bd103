"""Numba's cache of compiled kernels, made safe to lose: a damaged entry is compiled again."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.serialize import dumps


class _Checksummed(CompileResultCacheImpl):
    """Damage inside the machine code raises nothing. It would crash the process, or give wrong values."""

    def reduce(self, compiled: Any) -> tuple[bytes, bytes]:
        content = dumps(super().reduce(compiled))
        return hashlib.sha256(content).digest(), content

    def rebuild(self, context: Any, entry: tuple[bytes, bytes]) -> Any:
        digest, content = entry
        if hashlib.sha256(content).digest() != digest:
            raise ValueError("The cached kernel is damaged.")
        return super().rebuild(context, pickle.loads(content))


class _ForgivingCache(FunctionCache):
    _impl_class = _Checksummed

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # The disk may be full, or the index damaged and not ours to replace. The kernel runs all the same.
        with suppress(Exception):
            super().save_overload(signature, compiled)


def compiled(function: Callable[..., None], **options: Any) -> Callable[..., None]:
    """As `numba.njit(cache=True)`."""
    dispatcher = numba.njit(**options)(function)
    with suppress(RuntimeError):  # no folder for the cache is writable
        dispatcher._cache = _ForgivingCache(function)
    return dispatcher
