"""Threads and memory stay within what the user, and the process's control groups, allow."""

import os
from pathlib import Path

import pyarrow as pa
import pytest

from simaudit import SimauditError, cgroups
from simaudit.runtime import require_memory, thread_count, using_threads

MIB = 2**20


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Call the result to stand in for /proc/self and the mounted groups."""

    def build(groups, mounts, files):
        lines = [
            f"3 2 0:3 {root} {tmp_path / at} rw shared:4 - {kind} x {options}" for root, at, kind, options in mounts
        ]
        for name, content in {"cgroup": groups, "mountinfo": "\n".join(lines), **files}.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(f"{content}\n")
        monkeypatch.setattr(cgroups, "_PROCESS", tmp_path)
        monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)

    return build


def test_v2_limits_of_an_ancestor_apply(system):
    files = {
        "v2/jobs/memory.max": 900 * MIB,
        "v2/jobs/memory.current": 700 * MIB,
        "v2/jobs/memory.stat": f"anon {400 * MIB}\nactive_file {100 * MIB}\ninactive_file {200 * MIB}",
        "v2/jobs/cpu.max": "250000 100000",
        "v2/jobs/nightly/memory.max": "max",
        "v2/jobs/nightly/cpu.max": "max 100000",
        "v2/other/cpu.max": "100000 100000",
    }
    system("0::/jobs/nightly", [("/", "v2", "cgroup2", "rw")], files)
    assert (thread_count(), cgroups.free_memory()) == (3, 500 * MIB)
    with pytest.raises(SimauditError, match="600 MiB of memory and 500 MiB is free"):
        require_memory(600 * MIB, "The job", "Use less.")


@pytest.mark.parametrize(("root", "own"), [("/", "docker/abc/"), ("/docker/abc", "")], ids=["host", "container"])
def test_v1_limits_apply(root, own, system):
    files = {
        "memory/memory.limit_in_bytes": 2**63 - 4096,
        "cpu/cpu.cfs_quota_us": -1,
        "cpu/cpu.cfs_period_us": 100_000,
    } | {
        f"memory/{own}memory.limit_in_bytes": 512 * MIB,
        f"memory/{own}memory.usage_in_bytes": 112 * MIB,
        f"memory/{own}memory.stat": f"inactive_file 0\ntotal_inactive_file {12 * MIB}",
        f"cpu/{own}cpu.cfs_quota_us": 50_000,
        f"cpu/{own}cpu.cfs_period_us": 100_000,
    }
    mounts = [(root, "memory", "cgroup", "rw,memory"), (root, "cpu", "cgroup", "rw,cpu,cpuacct")]
    system("5:cpuset:/\n4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n0::/", mounts, files)
    assert (thread_count(), cgroups.free_memory()) == (1, 412 * MIB)
    with using_threads(None):
        assert pa.cpu_count() == 1
    with using_threads(5):
        assert thread_count() == 5


def test_without_groups_nothing_is_limited(system):
    system("0::/", [], {})
    assert (thread_count(), cgroups.free_memory()) == (64, None)


@pytest.mark.parametrize("threads", [1, 7])
def test_arrow_gets_the_threads_for_the_job_only(threads):
    before = pa.cpu_count()
    with using_threads(threads):
        assert pa.cpu_count() == threads
    assert pa.cpu_count() == before
