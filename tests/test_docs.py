"""The docs' commands run, and print what the docs show."""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from conftest import ROOT, SAMPLES

import simaudit
from simaudit.checks.registry import CHECKS, FLOORS
from simaudit.cli.app import JOBS
from simaudit.cli.commands import app
from simaudit.settings import load_settings
from simaudit.similarity.measures.catalog import MEASURES

PAGES = ["README.md", *(f"docs/{path.name}" for path in sorted(ROOT.glob("docs/*.md")))]
ANY_OUTPUT = "…"


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def pages_with(language):
    return [name for name in PAGES if blocks(name, language)]


def words(text):
    """A terminal wraps lines and draws rules to its own width."""
    return " ".join(text.replace("─", " ").split())


def shows(shown, printed):
    parts = re.split(rf"(?m)^{ANY_OUTPUT}$", shown)
    return re.fullmatch(".*".join(re.escape(words(part)) for part in parts), words(printed)) is not None


def shell(line, last_code=0):
    environment = {
        **os.environ,
        "PATH": str(Path(sys.executable).parent) + os.pathsep + os.defpath,
        "PYTHONPATH": str(ROOT),
        "GITHUB_STEP_SUMMARY": "summary.md",
    }
    script = f"(exit {last_code}); {line}"  # for `echo $?`
    return subprocess.run(
        script, shell=True, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )


@pytest.fixture(autouse=True)
def with_samples(in_empty_folder):
    Path("sample_data").symlink_to(SAMPLES)


@pytest.mark.parametrize("name", pages_with("console"))
def test_console_blocks_show_real_output(name):
    code = 0
    for step in re.split(r"(?m)^\$ ", "".join(blocks(name, "console")))[1:]:
        command, shown = step.split("\n", 1)
        done = shell(command, code)
        code = done.returncode
        assert code in (0, 1) and shows(shown, done.stdout), f"$ {command}\n{done.stdout}"


def test_output_may_be_cut_but_not_changed():
    assert shows("a  b\n…\nd\n", "a b\nc\nd") and shows("", "\n")
    assert not shows("a\n", "a\nb") and not shows("a\n…\nc\n", "a\nb") and not shows("", "a")


@pytest.mark.parametrize(
    "line",
    [line for name in PAGES for line in re.findall(r"(?m)^simaudit .*sample_data.*", "".join(blocks(name, "sh")))],
)
def test_commands_on_the_samples_run(line):
    assert shell(line).returncode == 0


@pytest.mark.parametrize("name", pages_with("python"))
def test_python_examples_run(name):
    exec("".join(blocks(name, "python")), {})


@pytest.mark.parametrize("name", pages_with("pycon"))
def test_python_sessions_show_real_output(name):
    session = doctest.DocTestParser().get_doctest("".join(blocks(name, "pycon")), {}, name, name, 0)
    assert doctest.DocTestRunner().run(session).failed == 0


RECIPE_PAGES = "docs/tutorial.md", "docs/automation.md"
CI_JOBS = [job for name in RECIPE_PAGES for job in blocks(name, "yaml")]


@pytest.mark.parametrize(
    ("today", "most_items", "code"), [("clean", 99, 0), ("drifted", 99, 1), ("clean", 7, 1)], ids=str
)
@pytest.mark.parametrize("job", CI_JOBS, ids=["tutorial", "GitHub", "GitLab"])
def test_the_ci_jobs_fail_on_drift_or_a_broken_rule(job, today, most_items, code):
    Path("simaudit.toml").write_text(f'[[rules]]\ncolumn = "items"\nmax = {most_items}')
    Path("data").mkdir()
    shutil.copy(SAMPLES / "orders_reference.csv", "data/reference.csv")
    shutil.copy(SAMPLES / f"orders_{today}.csv", "data/today.csv")
    simaudit.save_baseline("data/reference.csv", "data/baseline.parquet")
    assert shell(" && ".join(re.findall(r"simaudit \w+ data/.*", job))).returncode == code
    assert all(Path(name).stat().st_size for name in re.findall(r"--(?:report|issues) (\S+)", job))


@pytest.mark.parametrize("name", RECIPE_PAGES)
def test_the_cron_job_is_silent_until_a_night_fails(name):
    (line,) = re.findall(r"simaudit monitor .*", *blocks(name, "crontab"))
    simaudit.monitor(SAMPLES / "daily", "orders.history")
    Path("data").mkdir()
    for day, code in (("monday", 0), ("tuesday", 1)):
        shutil.copy(SAMPLES / f"orders_{day}.csv", "data/today.csv")
        done = shell(line)
        assert (done.returncode, "price" in done.stdout, bool(done.stdout)) == (code, bool(code), bool(code))
        for report in re.findall(r"--report (\S+)", line):
            assert re.search(rf"(?m)^simaudit_passed.* {1 - code}$", Path(report).read_text())


def test_the_readme_and_the_help_group_every_command_alike(cli):
    assert sorted(name for names in JOBS.values() for name in names) == sorted(c.name for c in app.registered_commands)
    for job, names in JOBS.items():
        (row,) = re.findall(rf"(?m)^\| {job} \|.*", page("README.md"))
        assert tuple(re.findall(r"`(.+?)`", row)) == names
        assert f"{job}:\n  {names[0]} " in cli("--help").out


def test_the_settings_example_is_valid():
    (example,) = blocks("docs/concepts.md", "toml")
    assert load_settings(tomllib.loads(example)).own("distribution", ["price"]) == 0.1


def test_the_floors_and_the_shares_of_alpha_are_current():
    assert [name for name, floor in FLOORS.items() if f"`{name}` {floor}" not in page("docs/checks.md")] == []
    for check in CHECKS:
        is_listed = re.search(rf"\| {check.alpha_share:.0%} \|.*`{check.name}`", page("docs/statistics.md"))
        assert is_listed or check.alpha_share in (0, 1), check.name


def test_the_methods_page_lists_every_measure():
    assert all(f"| `{m.name}` | {m.formula} | {m.direction} |" in page("docs/methods.md") for m in MEASURES.values())


def test_the_command_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))["reference"]()
    assert words(reference) == words(page("docs/commands.md")), "run: make docs"


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page(name)):
        path = (ROOT / name).parent / target if target else ROOT / name
        assert path.exists() and (not anchor or anchor in anchors(path)), f"{target}#{anchor}"
