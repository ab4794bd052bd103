"""Prints what users install, pinned to the lowest versions that pyproject.toml allows. `make test-lowest` reads it."""

import tomllib
from pathlib import Path

OUR_OWN_TOOLS = ("test", "bench")

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = [needs for extra, needs in project["optional-dependencies"].items() if extra not in OUR_OWN_TOOLS]
for requirement in sum(extras, project["dependencies"]):
    if ">=" not in requirement:
        raise SystemExit(f"'{requirement}' has no lowest version. Give it one with >= in pyproject.toml.")
    print(requirement.replace(">=", "==", 1))
