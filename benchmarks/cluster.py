"""A job of about a minute on local threads, and on a Dask cluster of the same cores."""

import os

from distributed import LocalCluster
from timing import SIMAUDIT, duration, header, normal_file, process, row


def main():
    job = [SIMAUDIT, "dataset-sim", normal_file(550_000, 20, ".parquet"), "-m", "cot2", "--method", "traverse"]
    header("cot2 on 550,000 × 20, whole process", "Local", "Cluster", "Ratio")
    local = process(*job)[0]
    with LocalCluster(
        n_workers=os.cpu_count(), threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        remote = process(*job, "--scheduler", cluster.scheduler_address)[0]
    row(duration(local), duration(remote), f"{remote / local:.2f}")
