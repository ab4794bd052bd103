"""A file that holds a table or a part of one, wherever it lies."""

from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import pyarrow as pa

from simaudit.sources.unpacking import TemporaryCopy

_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"


class StoredFile:
    is_remote = False

    def __init__(self, name: str, place: Path | TemporaryCopy | None, within: str = "") -> None:
        self.name = name  # as the user would write it
        self.within = PurePosixPath(within)  # its path inside the folder or archive that the user named
        self.place = place

    def local_path(self) -> Path:
        assert self.place is not None
        return self.place.path if isinstance(self.place, TemporaryCopy) else self.place

    def size(self) -> int:
        return self.local_path().stat().st_size

    def open(self) -> pa.NativeFile:
        # As bytes, which the stubs forbid, a name need not be UTF-8.
        return pa.OSFile(bytes(self.local_path()), "rb")  # type: ignore[arg-type]

    def partition_keys(self) -> dict[str, str | None]:
        """The columns that folder names such as year=2026 hold."""
        pairs = (level.split("=", 1) for level in self.within.parent.parts if "=" in level)
        return {unquote(key): None if value == _NULL_KEY else unquote(value) for key, value in pairs}
