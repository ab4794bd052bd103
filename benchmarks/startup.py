"""Whole small runs, with no compiled cache, against importing pandas."""

import sys

from timing import SIMAUDIT, duration, header, normal_file, process, row


def main():
    pandas = process(sys.executable, "-c", "import pandas", repeats=10)[0]
    header(f"Start-up (import pandas: {duration(pandas)})", "Command", "Time", "× import pandas")
    runs = {"--help": ["--help"], "dataset-sim, 400 × 12": ["dataset-sim", normal_file(400, 12)]}
    for name, arguments in runs.items():
        seconds = process(SIMAUDIT, *arguments, repeats=10, cold=True)[0]
        row(name, duration(seconds), f"{seconds / pandas:.2f}")
