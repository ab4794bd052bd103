import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import servers

from simaudit.cli.main import exit_code

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_data"
IRIS = SAMPLES / "iris.csv"
REFERENCE, DRIFTED, CLEAN = (SAMPLES / f"orders_{name}.csv" for name in ("reference", "drifted", "clean"))
CASES = ROOT / "tests" / "fixtures" / "cases"
COMMAND = [sys.executable, "-m", "simaudit"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["numpy", "compiled"])
def either_path(request, monkeypatch):
    monkeypatch.setattr("simaudit.similarity.engine.tiles.COMPILE_FROM", 1e-9 if request.param == "compiled" else 1e300)


@pytest.fixture(params=["small", "large"])
def any_size(request, monkeypatch):
    """In a large file, fractions are parsed on the way."""
    if request.param == "large":
        monkeypatch.setattr("simaudit.sources.csv.source._LARGE_BYTES", 0)


@pytest.fixture
def streaming(monkeypatch):
    """Call the result to make every file count as large, and arrive in small batches."""

    def start():
        monkeypatch.setattr("simaudit.columns.loading.STREAM_FROM_BYTES", 0)
        monkeypatch.setattr("simaudit.sources.source.CELLS_PER_BATCH", 1)
        monkeypatch.setattr("simaudit.sources.csv.source.BLOCK_BYTES", 2**14)

    return start


@dataclass
class Run:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        return Run(exit_code([str(argument) for argument in arguments]), *capsys.readouterr())

    return run


def process(*arguments, env=None, **options):
    environment = {**os.environ, **(env or {})}
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, env=environment, timeout=120, **options
    )


def written(content, name="table.csv"):
    path = Path(name)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.fixture(scope="session")
def postgres():
    if not servers.postgres_programs():
        pytest.skip("PostgreSQL is not installed; .ci/run shows how to get it")
    with servers.postgres_server() as server:
        yield server


@pytest.fixture(scope="session")
def running_s3():
    if not shutil.which("minio"):
        pytest.skip("the S3 server minio is not installed; .ci/run shows how to get it")
    with servers.s3_server() as server:
        yield server


@pytest.fixture
def s3(running_s3, monkeypatch):
    for name, value in servers.s3_environment(running_s3.port).items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("AWS_SESSION_TOKEN", raising=False)
    return running_s3
