"""The reports of check and suggest."""

from collections.abc import Iterator

from simaudit import results as r
from simaudit.reports.blocks import NOTE, Block, Grid, Line
from simaudit.reports.views.parts import gate_blocks, with_size
from simaudit.wording import counted, shortened
from simaudit.writers.toml import toml_lines


def check_view(result: r.CheckResult) -> Iterator[Block]:
    yield from gate_blocks(result, with_size(result.input))
    held = [rule for rule in result.rules if rule.passed]
    yield Line(f"{len(held):,} of {counted(len(result.rules), 'rule')} held.", NOTE)
    for rule in held:
        if rule.count:
            yield Line(f"Tolerated {counted(rule.count, 'row')} against {shortened(rule.name, 80)}.", NOTE)


def suggest_view(result: r.SuggestResult) -> Iterator[Block]:
    yield Line(f"{counted(len(result.rules), 'rule')} drafted from {with_size(result.input)}.")
    rows = [("; ".join(toml_lines(draft.rule)), " ".join(draft.evidence)) for draft in result.rules]
    yield Grid("", ("rule", "evidence"), rows)
