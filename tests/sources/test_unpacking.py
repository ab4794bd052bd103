import gc
import gzip
import tarfile
from pathlib import Path

import pytest
from conftest import written
from raw_cells import opened, read_both_ways


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_a_tar_archive_is_read(mode):
    with tarfile.open("table.tar", mode) as archive:
        archive.add(written("a,b\n1,2\n"))
    assert read_both_ways(Path("table.tar"))[1] == [["1", "2"]]


def test_a_temporary_copy_is_private_and_goes_with_its_source():
    source = opened(gzip.compress(b"a,b\n1,2\n"))
    copy = source.file.path
    assert (source.paths, copy.stat().st_mode & 0o077) == ([Path("table.csv")], 0)
    del source
    gc.collect()
    assert not copy.exists()
