"""A gate's result as JUnit XML: a test case for each finding, and one for each check that found nothing.

JUnit has no warnings, and GitLab shows nothing of a test that passed. So a warning is a skipped test, which stands
out and fails nothing. Its words are also the element's text, because GitLab reads that and not the `message`.
"""

from collections import Counter
from xml.etree import ElementTree

from simaudit.reports.alarms import columns_of, finding_line
from simaudit.results import FAIL, Gate
from simaudit.writers.escaping import printable


def render(result: Gate) -> str:
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites, "testsuite", name=printable(f"simaudit {result.command} {result.input.name}")
    )
    names, outcomes = Counter[str](), Counter[str]()

    def add(name: str, outcome: str = "", message: str = "") -> None:
        name, message = printable(name), printable(message)
        names[name] += 1
        outcomes[outcome] += 1
        unique = name if names[name] == 1 else f"{name} #{names[name]}"
        case = ElementTree.SubElement(suite, "testcase", classname=f"simaudit.{result.command}", name=unique)
        if outcome:
            ElementTree.SubElement(case, outcome, message=message).text = message

    for finding in result.findings:
        subject = finding.name or columns_of(finding)
        name = finding.check + (f" [{subject}]" if subject else "")
        add(name, "failure" if finding.severity == FAIL else "skipped", f"{finding.severity} {finding_line(finding)}")
    for entry in result.not_run:
        add(entry.check, "skipped", f"Could not run: {entry.reason}.")
    mentioned = {item.check for items in (result.findings, result.not_run) for item in items}
    for rule in getattr(result, "rules", ()):
        mentioned.add("rule")
        if rule.passed:
            add(f"rule [{rule.name}]")
    for check in result.checks:
        if check not in mentioned:
            add(check)
    add("input", "skipped" if result.warnings else "", "warn " + " ".join(result.warnings))
    if not result.passed and not outcomes["failure"]:
        add("strict", "failure", "With --strict, warnings and checks that could not run fail the gate.")
    counts = {"tests": outcomes.total(), "failures": outcomes["failure"], "errors": 0, "skipped": outcomes["skipped"]}
    for element in (suites, suite):
        element.attrib |= {key: str(count) for key, count in counts.items()}
    ElementTree.indent(suites)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(suites, encoding="unicode") + "\n"
