"""The limits that Linux control groups, v1 or v2, set on this process: a container's, or a systemd unit's."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_PROCESS = Path("/proc/self")
# For v2 and v1: the limit's file, the usage's, and the prefix of the keys in memory.stat that count subgroups.
_MEMORY_FILES = (
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)


def _lines(name: str) -> list[str]:
    try:
        return os.fsdecode((_PROCESS / name).read_bytes()).splitlines()
    except OSError:  # not Linux
        return []


def _folders(controller: str) -> Iterator[Path]:
    """The process's own group, then each visible ancestor. The limits of all of them apply."""
    groups = {}
    for line in _lines("cgroup"):
        _, controllers, group = line.split(":", 2)
        if not controllers:
            groups["cgroup2"] = Path(group)
        elif controller in controllers.split(","):
            groups["cgroup"] = Path(group)
    for line in _lines("mountinfo"):
        mount, _, file_system = (part.split(" ") for part in line.partition(" - "))
        kind, options = file_system[0], file_system[-1].split(",")
        if kind in groups and (kind == "cgroup2" or controller in options):
            # A container often has only its own part of the tree mounted.
            root, mount_point = mount[3:5]
            inside = groups[kind].relative_to(root) if groups[kind].is_relative_to(root) else Path()
            yield from (mount_point / part for part in (inside, *inside.parents))


def usable_cores() -> int | None:
    """The tightest CPU quota, rounded up to whole cores. None if there is none."""
    cores = []
    for folder in _folders("cpu"):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # the other version's files, or "max"
                quota, period = (int(word) for name in files for word in (folder / name).read_text().split())
                if quota > 0:
                    cores.append(math.ceil(quota / period))
    return min(cores, default=None)


def free_memory() -> int | None:
    """The bytes left under the tightest limit. None if there is none."""
    room = []
    for folder in _folders("memory"):
        for limit_file, usage_file, prefix in _MEMORY_FILES:
            with suppress(OSError, ValueError):  # the other version's files, or "max"
                room.append(int((folder / limit_file).read_text()) - _memory_held(folder, usage_file, prefix))
    return min(room, default=None)


def _memory_held(folder: Path, usage_file: str, prefix: str) -> int:
    """What a group uses, less the cached files that the kernel would give up. Some sandboxes show only a part."""
    held = 0
    with suppress(OSError):
        held = int((folder / usage_file).read_text())
        counts = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
        held -= sum(int(counts.get(prefix + key, 0)) for key in ("active_file", "inactive_file"))
    return held
