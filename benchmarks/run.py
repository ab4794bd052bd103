"""Run benchmarks and print Markdown tables. Usage: run.py [NAME ...]"""

import sys
from importlib import import_module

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
        import_module(name).main()
