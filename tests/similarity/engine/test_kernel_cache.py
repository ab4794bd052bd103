import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pandas as pd
import pytest
from conftest import COMMAND
from numba.core.caching import IndexDataCacheFile

import simaudit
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


def test_two_processes_compile_into_one_cache_and_one_has_none(tmp_path):
    table = np.random.default_rng(1).random((6000, 4))
    pd.DataFrame(table).to_parquet("table.parquet")
    wanted = {found.metric: found.value for found in simaudit.dataset_similarity(table).results}
    arguments = ["dataset-sim", "table.parquet", "-f", "json", "-m"]
    uncached = (
        "import numba.core.caching as c; c.CacheImpl._locator_classes = []; from simaudit.cli.main import run; run()"
    )
    commands = [
        [*COMMAND, *arguments, "cot1"],
        [*COMMAND, *arguments, "cot2"],
        [sys.executable, "-c", uncached, *arguments, "cot1"],
    ]
    cached = []
    for batch in (commands, commands[:2]):
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        for running in [subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) for command in batch]:
            (found,) = json.loads(running.communicate()[0])["results"]
            assert found["value"] == wanted[found["metric"]]
        cached.append({path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/**/*.nbc")})
    assert len(cached[0]) >= 2 and cached[1] == cached[0]
