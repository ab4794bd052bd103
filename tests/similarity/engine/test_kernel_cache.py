import errno
import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from simaudit.similarity.engine.kernel_cache import compiled


def triple(number):
    return 3 * number


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


def is_loaded_from_the_cache():
    kernel = compiled(triple)
    assert kernel(14) == 42
    return bool(kernel.stats.cache_hits)


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes(byte ^ 0xFF for byte in content[middle : middle + 8]) + content[middle + 8 :]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda content: b"", lambda content: content[:-40], flipped])
def test_a_damaged_cache_is_rebuilt(suffix, damage):
    assert not is_loaded_from_the_cache()
    (file,) = Path().rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert not is_loaded_from_the_cache()
    assert is_loaded_from_the_cache()


def test_a_full_disk_only_costs_the_cache(monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "save", refuse)
    assert not is_loaded_from_the_cache()
    assert not is_loaded_from_the_cache()


def test_a_second_process_compiles_nothing(tmp_path):
    script = """
import numpy as np, simaudit
from numba.core.event import install_recorder
with install_recorder("numba:compile") as compilations:
    simaudit.dataset_similarity(np.random.default_rng(0).normal(size=(3000, 40)).round(1), metric="cot2")
print(len(compilations.buffer))
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (int(subprocess.check_output([sys.executable, "-c", script], env=environment)) for _ in range(2))
    assert first > 0
    assert second == 0
