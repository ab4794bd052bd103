"""Real PostgreSQL and S3 servers on loopback, for the tests and the benchmarks."""

import http.client
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

PASSWORD = "hunter2-Zq9"
_PATIENCE_SECONDS = 60


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def postgres_programs():
    """Their folder, or None. Debian keeps them off the PATH."""
    found = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    return found and Path(found).resolve().parent


@contextmanager
def _running(command, is_ready, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as server:
        try:
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while not is_ready():
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0]} did not start")
                time.sleep(0.1)
            yield server
        finally:
            server.terminate()


@dataclass
class Postgres:
    port: int

    @property
    def address(self):
        return f"postgresql://tester:{PASSWORD}@127.0.0.1:{self.port}/postgres"

    def connect(self):
        from adbc_driver_postgresql import dbapi

        return dbapi.connect(self.address, autocommit=True)

    def execute(self, *statements):
        """The rows of the last statement."""
        with self.connect() as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return cursor.fetchall()

    def store(self, name, table):
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.adbc_ingest(name, table, mode="replace")
        return f"{self.address}#{name}"


@contextmanager
def postgres_server():
    programs, port = postgres_programs(), str(free_port())
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        Path(folder, "password").write_text(PASSWORD)
        for path in (folder, Path(folder, "password")) if user else ():
            shutil.chown(path, user)
        setup = ["-D", "data", "-U", "tester", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale"]
        subprocess.run(
            [programs / "initdb", "--no-sync", *setup], cwd=folder, user=user, check=True, capture_output=True
        )

        def is_ready():
            return subprocess.call([programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", port]) == 0

        command = [programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", port, "-k", ""]
        with _running(command, is_ready, cwd=folder, user=user) as server:
            try:
                yield Postgres(int(port))
            finally:
                server.send_signal(signal.SIGINT)  # does not wait for clients to leave


def s3_environment(port):
    """All that the AWS library could otherwise look for elsewhere."""
    endpoint = f"http://127.0.0.1:{port}"
    return {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ENDPOINT_URL_S3": endpoint,
        "AWS_REGION": "us-east-1",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "tester",
        "AWS_SECRET_ACCESS_KEY": PASSWORD,
        "AWS_EC2_METADATA_DISABLED": "true",
        "no_proxy": "127.0.0.1",
    }


@dataclass
class S3:
    port: int
    process: subprocess.Popen

    def files(self):
        from pyarrow import fs

        return fs.S3FileSystem(
            endpoint_override=f"http://127.0.0.1:{self.port}",
            region="us-east-1",
            access_key="tester",
            secret_key=PASSWORD,
            allow_bucket_creation=True,
        )

    def upload(self, path, key):
        """A file or a folder."""
        path, files = Path(path), self.files()
        files.create_dir(key.partition("/")[0])
        for file in filter(Path.is_file, [path, *path.rglob("*")] if path.is_dir() else [path]):
            with files.open_output_stream(Path(key, file.relative_to(path)).as_posix(), compression=None) as stream:
                stream.write(file.read_bytes())
        return f"s3://{key}"


@contextmanager
def s3_server():
    port = free_port()
    settings = {
        "MINIO_ROOT_USER": "tester",
        "MINIO_ROOT_PASSWORD": PASSWORD,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
    }

    def is_ready():
        with suppress(OSError), closing(http.client.HTTPConnection("127.0.0.1", port, timeout=2)) as connection:
            connection.request("GET", "/minio/health/cluster")
            return connection.getresponse().status == 200
        return False

    with tempfile.TemporaryDirectory(prefix="minio-") as folder:
        command = [
            shutil.which("minio"),
            "server",
            "--quiet",
            "--address",
            f"127.0.0.1:{port}",
            "--certs-dir",
            "certs",
            "data",
        ]
        with _running(command, is_ready, cwd=folder, env=os.environ | settings) as server:
            yield S3(port, server)
