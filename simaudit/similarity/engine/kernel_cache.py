"""Numba's cache of compiled kernels, made safe to lose: a damaged entry is compiled again."""

import hashlib
import pickle
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.serialize import dumps

# No compiled function allocates, so arrays need no reference counts (`_nrt`), which would stay in inner loops.
OPTIONS: dict[str, Any] = {"fastmath": {"nnan", "nsz", "contract"}, "error_model": "numpy", "_nrt": False}
building = threading.Lock()  # held while a kernel is looked up, so that threads share one and compile it once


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

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba would add a pickle of the closure, which differs in every process. The file's name stands for it.
        return signature, codegen.magic_tuple()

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


@cache
def _sources_digest() -> str:
    package = Path(__file__).parents[1]
    sources = sorted([*package.glob("engine/*.py"), *package.glob("measures/*.py")])
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:12]


def compiled(function: Callable[..., None], *parts: Any) -> Callable[..., None]:
    """As `numba.njit(cache=True, nogil=True)`. `parts` are the functions and types that a closure was built from."""
    # Numba names cache files after the function. A name of its own keeps two processes that compile different
    # kernels from swapping files, and the digest notices a change in what the function calls.
    function.__qualname__ = "_".join([*(part.__name__ for part in (function, *parts)), _sources_digest()])
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **OPTIONS)(function)
    with suppress(RuntimeError):  # no folder for the cache is writable
        dispatcher._cache = _ForgivingCache(function)
    return dispatcher
