"""Opens one file in whatever format it has, or many as one table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from simaudit.errors import SimauditError, require
from simaudit.runtime import in_order, tracked
from simaudit.sources.formats import find_format, is_parquet, open_text
from simaudit.sources.many.remarks import passed_over
from simaudit.sources.options import ReadOptions, match_names
from simaudit.sources.source import MOST_HELD_BYTES, Source
from simaudit.sources.stored import StoredFile
from simaudit.sources.unpacking import unpacked

# Files with these endings often lie beside a table. The first few can also be one.
_PERHAPS_DATA = {".txt", ".json", ".log"}
_NOT_DATA = {".md", ".crc", ".yaml", ".yml", ".toml", ".md5", ".sha256", ".pdf", ".history"}
_MOST_MODELS = 4  # the headers that a further file is tried against


@contextmanager
def explaining_access(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SimauditError(f"Cannot read {name}: {error.strerror or error}. Check its path and permissions.") from None


def _is_parquet(file: StoredFile) -> bool:
    """A remote file goes by its name, so that it need not be fetched whole."""
    with explaining_access(file.name):
        return file.name.lower().endswith((".parquet", ".pq")) if file.is_remote else is_parquet(file.local_path())


def open_file(file: StoredFile, options: ReadOptions, may_be_packed: bool = True) -> Source:
    if _is_parquet(file):
        from simaudit.sources.parquet import ParquetSource

        return ParquetSource([file], file.name)
    with explaining_access(file.name):
        path = file.local_path()
        if open_format := find_format(path, file.name):
            source = open_format(path, file.name, options)
        elif may_be_packed and (copy := unpacked(path, file.name)):
            source = open_file(StoredFile(file.name, copy), options, may_be_packed=False)
        else:
            source = open_text(path, file.name, options)
    source.temporary_files.append(file)
    return source


def open_tar(path: Path, name: str, options: ReadOptions) -> Source:
    from simaudit.sources.many.listing import files_in_tar

    return open_files(files_in_tar(path, name), name, options)


def data_among(files: Sequence[StoredFile], name: str, options: ReadOptions) -> tuple[list[StoredFile], list[str]]:
    """The files of the table, and the names of the others. A .txt or .json file must share a column to count."""
    candidates = [file for file in files if file.within.suffix.lower() not in _NOT_DATA]
    require(candidates, f"{name} holds no table files. Check the path.")
    doubtful = [file for file in candidates if file.within.suffix.lower() in _PERHAPS_DATA]
    if len(doubtful) == len(candidates):  # then the commonest ending is the table's
        endings = [file.within.suffix for file in doubtful]
        commonest = max(sorted(set(endings)), key=endings.count)
        doubtful = [file for file in doubtful if file.within.suffix != commonest]
    data = set(candidates) - set(doubtful)
    if doubtful:
        names = open_file(next(file for file in candidates if file in data), options).names
        for file in doubtful:
            with suppress(SimauditError):
                data |= {file} if match_names(open_file(file, options).names, names) else set()
    return [file for file in files if file in data], [str(file.within) for file in files if file not in data]


def are_parquet(files: Sequence[StoredFile]) -> bool:
    return all(map(_is_parquet, files))


def open_files(files: Sequence[StoredFile], name: str, options: ReadOptions) -> Source:
    from simaudit.sources.many.source import FilesSource
    from simaudit.sources.parquet import ParquetSource, UnlikeFiles

    data, others = data_among(files, name, options)
    source: Source | None = None
    if len(data) == 1 and not data[0].partition_keys():
        source = open_file(data[0], options)
        source.name = name
    elif are_parquet(data):
        with suppress(UnlikeFiles):
            source = ParquetSource(data, name, is_folder=True)
    source = source or FilesSource(name, list(zip(data, _open_each(data, name, options), strict=True)))
    source.remarks += passed_over(name, others)
    source.paths = [file.place for file in data if isinstance(file.place, Path)]
    return source


def _open_each(files: Sequence[StoredFile], name: str, options: ReadOptions) -> Iterator[Source]:
    from simaudit.sources.csv.source import DelimitedSource

    def fetched(file: StoredFile) -> StoredFile:
        if file.is_remote and not _is_parquet(file):
            file.local_path()
        return file

    models: list[DelimitedSource] = []
    held, table_bytes = 0, sum(_size(file) for file in files)
    for file in tracked(f"Opening {name}", in_order(fetched, files, files[0].is_remote), len(files)):
        source: Source | None = None
        if not (file.is_remote and _is_parquet(file)):
            with explaining_access(file.name):
                source = next(filter(None, (model.twin(file) for model in models)), None)
        if source is None:
            source = open_file(file, options)
            if isinstance(source, DelimitedSource):
                source.table_bytes = table_bytes
                models = [source, *models][:_MOST_MODELS]
        if (held := held + source.estimated_bytes) > MOST_HELD_BYTES:
            source.let_go()
        yield source


def _size(file: StoredFile) -> int:
    with explaining_access(file.name):
        return file.size()
