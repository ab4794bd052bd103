"""Write docs/commands.md from the commands' own help. A test checks that the page is current."""

import os
import subprocess
import sys
from pathlib import Path

from simaudit.cli.commands import app
from simaudit.cli.options import PRINTING, READING

PAGE = Path(__file__).with_name("commands.md")


def _help(*command):
    arguments = [sys.executable, "-m", "simaudit", *command, "--help"]
    return subprocess.check_output(arguments, text=True, env={**os.environ, "COLUMNS": "80"})


def reference():
    first_shared = f"  --{(READING + PRINTING)[0].name} "
    sections = [
        "# Commands\n\nThis page is the output of `--help`. `make docs` writes it.\n",
        f"```text\n{_help()}```\n",
    ]
    shared = ""
    for command in app.registered_commands:
        own, _, rest = _help(command.name).rstrip().partition("\n" + first_shared)
        shared = rest + "\n" if rest else shared
        own = own.removesuffix("\n\nOptions:")
        sections.append(f"## {command.name}\n\n```text\n{own}\n```\n")
    sections.append(f"## Options of every command that reads a table\n\n```text\n{first_shared}{shared}```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
