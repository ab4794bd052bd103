"""Files, folders and globs on S3. Parquet is read in place, and other files are first copied to temporary ones."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

import pyarrow as pa
from pyarrow import fs

from simaudit.addresses import Address, has_wildcards, readings_of, split_glob, without_secrets
from simaudit.errors import SimauditError, require
from simaudit.sources.arrow_source import cause_of
from simaudit.sources.delta import LOG, DeltaSource
from simaudit.sources.files import open_file, open_files
from simaudit.sources.many.listing import in_natural_order, is_hidden, is_inner_folder, refuse_logged_paths
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Source
from simaudit.sources.stored import StoredFile
from simaudit.sources.unpacking import TemporaryCopy

SCHEME = "s3://"
# A server that is down or silent should fail the job in seconds. The second limit is on a stall, not on a download.
_CONNECT_SECONDS, _STALL_SECONDS, _ATTEMPTS = 3, 5, 2


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowInvalid) as error:
        cause = cause_of(error)
        if "NETWORK_CONNECTION" in cause:
            remedy = "Check the network and AWS_ENDPOINT_URL"
        else:
            remedy = "Check the address, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION"
        raise SimauditError(f"Cannot read {name}: {cause.rpartition('AWS Error ')[2]}. {remedy}.") from None


class RemoteFile(StoredFile):
    is_remote = True

    def __init__(self, store: fs.FileSystem, info: fs.FileInfo, within: str = "") -> None:
        super().__init__(SCHEME + info.path, None, within)
        self._store, self._info = store, info

    def local_path(self) -> Path:
        if self.place is None:
            with _explained(self.name), self.open() as stream:
                self.place = TemporaryCopy(stream)
        return super().local_path()

    def size(self) -> int:
        return self._info.size or 0

    def open(self) -> pa.NativeFile:
        with _explained(self.name):
            return self._store.open_input_file(self._info.path)


def _connect(bucket: str) -> fs.FileSystem:
    """The AWS library finds the keys itself, in the environment, the profile or the machine's role."""
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL") or None
    region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or None
    return fs.S3FileSystem(
        endpoint_override=endpoint,
        region=region if region or endpoint else fs.resolve_s3_region(bucket),
        connect_timeout=_CONNECT_SECONDS,
        request_timeout=_STALL_SECONDS,
        retry_strategy=fs.AwsStandardS3RetryStrategy(max_attempts=_ATTEMPTS),
    )


def _matches(levels: tuple[str, ...], pattern: tuple[str, ...]) -> bool:
    """As in a shell, * stays within one level and ** spans any. A folder that matches brings all its files."""
    if not pattern or not levels:
        return not pattern
    if pattern[0] == "**":
        return _matches(levels, pattern[1:]) or _matches(levels[1:], pattern)
    return fnmatchcase(levels[0], pattern[0]) and _matches(levels[1:], pattern[1:])


class Location:
    """What an s3:// address names: one `file`, a Delta table, or some `files`."""

    def __init__(self, name: str) -> None:
        address = Address.of(name)
        require(
            address and "@" not in re.split("[/#]", name[len(SCHEME) :])[0] and address.password is None,
            f"{without_secrets(name)}: keys cannot stand in the address. "
            "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
        )
        self.name, self._key = without_secrets(name), name[len(SCHEME) :].rstrip("/")
        bucket = self._key.partition("/")[0]
        require(bucket and not has_wildcards(bucket), f"{self.name} names no bucket. Write it as s3://bucket/key.")
        self.file: StoredFile | None = None
        self.table: str | None = None
        with _explained(self.name):
            self._store = _connect(bucket)
            self.is_glob = not self._look_up()
            require(
                not self.is_glob or self._kind(bucket) != fs.FileType.NotFound,
                f"{self.name}: there is no bucket {bucket}. Check its name, and AWS_ENDPOINT_URL.",
            )
            require(not self.is_glob or has_wildcards(self._key), f"{self.name} does not exist. Check the key.")
            self.is_delta = (
                not (self.file or self.is_glob) and self._kind(f"{self._key}/{LOG}") == fs.FileType.Directory
            )

    def _kind(self, key: str) -> fs.FileType:
        return self._store.get_file_info(key).type

    def _look_up(self) -> bool:
        for key, table in readings_of(self._key):
            info = self._store.get_file_info(key)
            if info.type == fs.FileType.File:
                self.file, self.table = RemoteFile(self._store, info), table
            if self.file or (info.type == fs.FileType.Directory and table is None):
                return True
        return False

    def files(self) -> list[StoredFile]:
        folder, pattern = split_glob(self._key) if self.is_glob else (f"{self._key}/", "")
        with _explained(self.name):
            listed = self._store.get_file_info(
                fs.FileSelector(folder.rstrip("/"), allow_not_found=True, recursive=True)
            )
            found = {PurePosixPath(info.path.removeprefix(folder)): info for info in listed if info.is_file}
            chosen = [path for path in found if _matches(path.parts, PurePosixPath(pattern).parts)]
            # The log of a table that any chosen file lies in, at or above the folder.
            parents = {parent for path in chosen for parent in path.parents}
            refuse_logged_paths((path for path in found if path.parent.parent in parents), self.name)
            above = PurePosixPath(folder)
            while is_inner_folder(above.name) and len(above.parts) > 1:
                above = above.parent
                if self._kind(f"{above}/{LOG}") == fs.FileType.Directory:
                    refuse_logged_paths([above / LOG], self.name)
        require(chosen or not self.is_glob, f"No file matches {self.name}. Check the pattern.")
        shown = (path for path in chosen if not any(map(is_hidden, path.parts)))
        return in_natural_order(RemoteFile(self._store, found[path], str(path)) for path in shown)

    def open(self, options: ReadOptions) -> Source:
        source = self._source(options)
        source.reading["stored on"] = "S3"
        return source

    def _source(self, options: ReadOptions) -> Source:
        if self.file:
            self.file.name = self.name if self.table else self.file.name
            return open_file(self.file, replace(options, table=self.table))
        if not self.is_delta:
            return open_files(self.files(), self.name, options)
        # With a copy of the log, deltalake needs no second set of AWS settings. The log is read on opening.
        with tempfile.TemporaryDirectory(prefix="simaudit-") as folder, _explained(self.name):
            Path(folder, LOG).mkdir()
            fs.copy_files(f"{self._key}/{LOG}", str(Path(folder, LOG)), source_filesystem=self._store)
            return DeltaSource(Path(folder), self.name, fs.SubTreeFileSystem(self._key, self._store))
