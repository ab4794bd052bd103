"""Check dataset similarity against known values.

Usage: values.py EXPECTED.csv FOLDER...

EXPECTED.csv has the columns table, rows, columns, cos, cot1 and cot2. Each table is a file in one of the folders.
"""

import sys
from pathlib import Path

import pandas as pd
from timing import header, row

import simaudit


def main(expected, *folders):
    files = {name: path for folder in folders for path in Path(folder).iterdir() for name in (path.stem, path.name)}
    header("Values", "Table", "Rows and columns", "Largest error")
    all_right = True
    for known in pd.read_csv(expected).to_dict("records"):
        result = simaudit.dataset_similarity(files[known["table"]])
        same_shape = (result.input.rows, len(result.input.columns)) == (known["rows"], known["columns"])
        error = max(abs(found.value - known[found.metric]) for found in result.results)
        row(known["table"], "right" if same_shape else "WRONG", f"{error:.0e}")
        all_right &= same_shape and error <= 1e-6
    return int(not all_right)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
