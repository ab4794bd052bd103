"""Which files a folder, a glob or a tar archive holds."""

import os
import re
import tarfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from simaudit.errors import SimauditError, require
from simaudit.sources.limits import check_unpacked
from simaudit.sources.stored import StoredFile
from simaudit.sources.unpacking import UNPACKING_ERRORS, TemporaryCopy, damaged

# Such a table keeps the files of deleted rows, and only its log tells which they are.
_LOGS = {"Delta": "_delta_log", "Hudi": ".hoodie", "Iceberg": "metadata/*.metadata.json"}


def _logged_table(name: str, kind: str) -> SimauditError:
    remedy = (
        "Name the table's own folder" if kind == "Delta" else "Export its current version as Parquet, and name that"
    )
    return SimauditError(
        f"{name} holds files of a table in the {kind} format, which may include rows that were deleted. {remedy}."
    )


def _refuse_logged_folder(folder: Path, name: str) -> None:
    for kind, log in _LOGS.items():
        if any(folder.glob(log)):
            raise _logged_table(name, kind)


def refuse_logged_paths(paths: Iterable[PurePosixPath], name: str) -> None:
    for path in paths:
        for kind, log in _LOGS.items():
            if log in path.parts or path.match(log):
                raise _logged_table(name, kind)


def is_inner_folder(name: str) -> bool:
    """A partition, or where Iceberg keeps its files."""
    return "=" in name or name == "data"


def _refuse_inside_of_logged(folder: Path, name: str) -> None:
    above = folder.resolve()
    _refuse_logged_folder(above, name)
    while is_inner_folder(above.name):
        above = above.parent
        _refuse_logged_folder(above, name)


def is_hidden(name: str) -> bool:
    """Markers such as _SUCCESS, what a desktop leaves behind, and Excel's lock files."""
    return (
        name.startswith((".", "~$"))
        or (name.startswith("_") and "=" not in name)
        or name in ("Thumbs.db", "desktop.ini")
    )


def in_natural_order(files: Iterable[StoredFile]) -> list[StoredFile]:
    """part-2 comes before part-10."""
    return sorted(files, key=lambda file: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name), file.name))


def _raise(error: OSError) -> None:
    raise error


def _walk(folder: Path, name: str) -> Iterator[Path]:
    _refuse_inside_of_logged(folder, name)
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        _refuse_logged_folder(Path(parent), name)
        folders[:] = [child for child in folders if not is_hidden(child)]
        yield from (Path(parent, child) for child in names if not is_hidden(child))


def files_at(paths: Sequence[Path], root: Path, name: str) -> list[StoredFile]:
    """These files, and those in these folders. All lie in `root`."""
    found = dict.fromkeys(path for path in paths if not path.is_dir())
    for parent in {path.parent for path in found}:
        _refuse_inside_of_logged(parent, name)
    for folder in (path for path in paths if path not in found):
        found |= dict.fromkeys(_walk(folder, name))
    return in_natural_order(StoredFile(str(path), path, path.relative_to(root).as_posix()) for path in found)


def files_in_tar(path: Path, name: str) -> list[StoredFile]:
    """Each is copied to a private file, so that the names in the archive never touch the disk."""
    files = []
    try:
        with tarfile.open(path, "r:") as archive:
            members = [member for member in archive if not member.isdir()]
            with path.open("rb") as raw:
                raw.seek(archive.offset)
                # tarfile takes a cut between two members, or a damaged header, for the end.
                if raw.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                    raise EOFError("its end mark is missing")
            refuse_logged_paths((PurePosixPath(member.name) for member in members), name)
            check_unpacked(name, sum(member.size for member in members), path.stat().st_size)
            for member in members:
                within = PurePosixPath(member.name.lstrip("/"))
                if not any(map(is_hidden, (part for part in within.parts if part != ".."))):
                    require(member.isfile(), f"{name}: {within} is a link or a device. Pack the file itself.")
                    files.append(
                        StoredFile(f"{name}/{within}", TemporaryCopy(archive.extractfile(member)), str(within))
                    )
    except (tarfile.TarError, *UNPACKING_ERRORS) as error:
        raise damaged(name, error) from None
    return in_natural_order(files)
