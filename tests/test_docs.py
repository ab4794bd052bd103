"""The docs' commands run, and print what the docs show."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from conftest import ROOT, SAMPLES, process

import simaudit
from simaudit.checks.registry import FLOORS
from simaudit.settings import load_settings
from simaudit.similarity.measures.catalog import MEASURES


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def words(text):
    return " ".join(text.replace("─", " ").split())


@pytest.fixture(autouse=True)
def with_samples(in_empty_folder):
    Path("sample_data").symlink_to(SAMPLES)


@pytest.mark.parametrize(
    "block", blocks("README.md", "console") + blocks("docs/monitor.md", "console"), ids=lambda block: block.split()[2]
)
def test_the_readme_shows_real_output(block, cli):
    command, shown = block.split("\n", 1)
    assert words(cli(*shlex.split(command)[2:]).out).startswith(words(shown))


@pytest.mark.parametrize("line", re.findall(r"(?m)^simaudit .*", "".join(blocks("README.md", "sh"))))
def test_the_readmes_commands_run(line, cli):
    assert cli(*shlex.split(line, comments=True)[1:]).code == 0


def test_the_python_examples_run():
    (example,) = blocks("docs/python.md", "python")
    names = {}
    exec(example, names)
    assert not names["gate"].passed


def test_the_rules_page_shows_real_settings_and_output(cli):
    assert blocks("docs/rules.md", "toml") == [page("sample_data/orders_rules.toml")]
    for block in blocks("docs/rules.md", "console"):
        command, shown = block.split("\n", 1)
        assert words(cli(*shlex.split(command)[2:]).out) == words(shown)
    assert blocks("docs/rules.md", "csv") == [Path("bad.csv").read_text()]
    exec(*blocks("docs/rules.md", "python"))


RECIPES = re.findall(r"simaudit (?!monitor)\w+ data/.*", page("docs/automation.md"))


def run_recipe(line, today):
    Path("data").mkdir()
    shutil.copy(SAMPLES / "orders_reference.csv", "data/reference.csv")
    shutil.copy(SAMPLES / f"orders_{today}.csv", "data/today.csv")
    environment = {
        "PATH": str(Path(sys.executable).parent) + os.pathsep + os.defpath,
        "GITHUB_STEP_SUMMARY": "summary.md",
    }
    return subprocess.run(line, shell=True, env=environment | {"PYTHONPATH": str(ROOT)}, capture_output=True)


@pytest.mark.parametrize("recipe", blocks("docs/automation.md", "yaml"), ids=["GitHub", "GitLab"])
def test_the_ci_recipes_fail_on_a_broken_rule_with_no_drift(recipe):
    Path("simaudit.toml").write_text('[[rules]]\ncolumn = "items"\nmax = 7')
    (line,) = (line for line in RECIPES if line in recipe)
    assert run_recipe(line, "clean").returncode == 1
    assert '"items","8","rule"' in Path("issues.csv").read_text()


@pytest.mark.parametrize(("today", "code"), [("clean", 0), ("drifted", 1)])
@pytest.mark.parametrize("line", RECIPES)
def test_the_recipes_gate(line, today, code):
    Path("simaudit.toml").write_text('[[rules]]\ncolumn = "price"\nmin = 0')  # which both weeks keep
    done = run_recipe(line, today)
    assert (done.returncode, done.stderr) == (code, b"")
    assert all(Path(name).stat().st_size for name in re.findall(r"--report (\S+)", line))


def test_the_cron_recipe_is_silent_until_a_night_fails():
    (line,) = re.findall(r"simaudit monitor data/.*", page("docs/automation.md"))
    table = pd.read_csv(SAMPLES / "deliveries.csv")
    simaudit.monitor(table[table.delivered_at < "2026-03-09"], "orders.history", every="day")
    Path("data").mkdir()
    for day, code in (("2026-03-09", 0), ("2026-03-10", 1)):
        table[table.delivered_at.str.startswith(day)].to_csv("data/today.csv", index=False)
        done = process(*shlex.split(line)[1:])
        assert (done.returncode, b"Glasgow" in done.stdout, bool(done.stdout)) == (code, bool(code), bool(code))
        assert f"}} {1 - code}\n" in Path("monitor.prom").read_text().split("simaudit_passed{")[1].split("#")[0]


def test_the_settings_example_is_valid_and_the_floors_are_current():
    (example,) = blocks("docs/drift.md", "toml")
    assert load_settings(tomllib.loads(example)).own("distribution", ["price"]) == 0.1
    assert all(re.search(rf"`{name}`(?: floor,)? {floor}", page("docs/drift.md")) for name, floor in FLOORS.items())


def test_the_methods_page_lists_every_measure():
    assert all(f"| `{m.name}` | {m.formula} | {m.direction} |" in page("docs/methods.md") for m in MEASURES.values())


def test_the_command_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))["reference"]()
    assert words(reference) == words(page("docs/commands.md")), "run: make docs"


@pytest.mark.parametrize("name", ["README.md", *(f"docs/{path.name}" for path in sorted(ROOT.glob("docs/*.md")))])
def test_links_lead_somewhere(name):
    targets = re.findall(r"\]\(([^)#]+)", page(name))
    assert [target for target in targets if not ((ROOT / name).parent / target).exists()] == []
