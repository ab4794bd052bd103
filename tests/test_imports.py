"""Rules on imports that import-linter cannot state."""

import ast
import re
import sys

import pytest
from conftest import CLEAN, REFERENCE, ROOT, process

RUN_ON_THREADS = ("cells", "columns", "checks", "profiles", "stats")


def late_imports(path):
    functions = (node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.FunctionDef))
    for node in (node for function in functions for node in ast.walk(function)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


@pytest.mark.parametrize("folder", RUN_ON_THREADS)
def test_no_thread_enters_a_library_by_a_submodule(folder):
    """Two that do so at once take Python's import locks in opposite orders, and the run crashes or hangs."""
    names = {name for path in (ROOT / "simaudit" / folder).rglob("*.py") for name in late_imports(path)}
    loaded = {"simaudit", "pyarrow", *sys.stdlib_module_names}  # before any thread starts
    assert {name for name in names if "." in name and name.split(".")[0] not in loaded} == set()


def test_help_and_small_jobs_import_little():
    def imported(*arguments):
        return process(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.decode()

    assert not re.search(r"\| +(pandas|pyarrow|rich|numpy.random)\n", imported("--help"))
    assert not re.search(r"\| +(numba|scipy|matplotlib)\n", imported("audit", REFERENCE, "--reference", CLEAN))
