"""The type checker really sees the package and its libraries."""

import re
import subprocess
import sys
from pathlib import Path

from conftest import ROOT

SCRIPT = """\
import pandas as pd
import pyarrow as pa
import simaudit

result: simaudit.DriftResult = simaudit.detect_drift("a.csv", "b.csv")
result.save("report.html")
simaudit.find_outliers("a.csv").scores.max()
simaudit.find_outliers("a.csv").scores.no_such_method()  # wrong
simaudit.no_such_function()  # wrong
result.no_such_field  # wrong
array: pa.Array = "nonsense"  # wrong
frame: pd.DataFrame = "nonsense"  # wrong
"""


def test_mypy_rejects_nonsense_and_nothing_else(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    run = subprocess.run([sys.executable, "-m", "mypy", script], cwd=ROOT, capture_output=True, text=True)
    rejected = {int(number) for number in re.findall(r"script\.py:(\d+): error", run.stdout)}
    assert rejected == {number for number, line in enumerate(SCRIPT.splitlines(), 1) if line.endswith("# wrong")}
    assert Path(ROOT, "simaudit", "py.typed").is_file()
