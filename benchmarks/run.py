"""Run benchmarks and print Markdown tables. Usage: run.py [NAME ...]"""

import subprocess
import sys
from pathlib import Path

NAMES = [
    "kernel",
    "startup",
    "loading",
    "sources",
    "measures",
    "drift",
    "monitor",
    "duplicates",
    "fuzzy",
    "outliers",
    "rules",
    "large",
    "cluster",
    "commands",
]

if __name__ == "__main__":
    for name in sys.argv[1:] or NAMES:
        if name not in NAMES:
            sys.exit(f"Unknown benchmark {name}. Choose from: {', '.join(NAMES)}.")
        # A process for each, since one may change the next: Dask, for one, leaves settings of the allocator behind.
        subprocess.run([sys.executable, "-c", f"import {name}; {name}.main()"], cwd=Path(__file__).parent, check=True)
