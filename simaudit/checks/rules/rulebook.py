"""Runs the rules of the settings over a table."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial

import numpy as np

from simaudit.checks.issues import Issues
from simaudit.checks.rules.keys import KnownKeys, Repeats, repeated_keys
from simaudit.checks.rules.parsing import parse_rules
from simaudit.checks.rules.parts import Part, PartReader
from simaudit.checks.rules.rule import RULE, Rule
from simaudit.checks.rules.tallying import Manner, RuleTally
from simaudit.columns.loading import Expected
from simaudit.errors import SimauditError
from simaudit.remarks import Remarks
from simaudit.results import Finding, RuleOutcome
from simaudit.settings import Settings
from simaudit.sources.options import ReadOptions, find_name
from simaudit.sources.source import Source
from simaudit.wording import listing

Tallies = dict[Rule, RuleTally]
Scan = Callable[[Callable[[Iterator[Part]], Tallies]], Tallies]


@dataclass(frozen=True)
class Ruling:
    findings: tuple[Finding, ...] = ()
    outcomes: tuple[RuleOutcome, ...] = ()
    issues: tuple[Issues, ...] = ()
    rows: int = 0


class Rulebook:
    """Making one checks every rule, and reads the tables that they refer to."""

    def __init__(self, settings: Settings) -> None:
        self.rules = parse_rules(settings) if settings.is_on(RULE) else []
        self._known: dict[Rule, KnownKeys] = {}
        for rule in self.rules:
            try:
                if rule.references:
                    self._known[rule] = KnownKeys(rule.references)
            except SimauditError as error:
                raise SimauditError(f"{rule.place}: {error}") from None
        self.referenced = tuple(str(path.resolve()) for known in self._known.values() for path in known.paths)
        self.remarks = sum((known.remarks for known in self._known.values()), Remarks())

    def columns_in(self, source: Source) -> list[str]:
        named = {find_name(name, source.names) for rule in self.rules for name in rule.columns}
        return [name for name in source.names if name in named]

    def judge(self, source: Source, options: ReadOptions, manner: Manner, expected: Expected | None = None) -> Ruling:
        if not self.rules:
            return Ruling()
        reader = PartReader(source, options, {*self.columns_in(source), *manner.labels}, expected)
        return self._ruling(reader.scan, source.names, manner)

    def judge_each(
        self, source: Source, options: ReadOptions, groups: Iterable[tuple[np.ndarray, Manner]], expected: Expected
    ) -> Iterator[Ruling]:
        """Each group of rows as a table of its own."""
        whole = PartReader(source, options, self.columns_in(source), expected).whole() if self.rules else None
        for rows, manner in groups:
            yield self._ruling(partial(_scan_one, whole.take(rows)), source.names, manner) if whole else Ruling()

    def _ruling(self, scan: Scan, names: Sequence[str], manner: Manner) -> Ruling:
        absent = {rule: [name for name in rule.columns if find_name(name, names) is None] for rule in self.rules}

        def tally_of(rule: Rule, repeated: np.ndarray | None = None) -> RuleTally:
            own = [find_name(name, names) or name for name in rule.columns]
            return RuleTally(rule, own, manner, self._known.get(rule), None if repeated is None else Repeats(repeated))

        rows = 0

        def count(rules: Mapping[Rule, np.ndarray | None], parts: Iterator[Part]) -> Tallies:
            nonlocal rows
            tallies = {rule: tally_of(rule, repeated) for rule, repeated in rules.items()}
            for part in parts:
                rows = part.rows_before + part.rows
                for tally in tallies.values():
                    tally.add(part)
            return tallies

        tallies = scan(partial(count, dict.fromkeys(rule for rule in self.rules if not absent[rule])))
        # The first pass shows which keys repeat. Only if some do does it take a second, to find their rows.
        if again := {rule: keys for rule, tally in tallies.items() if len(keys := repeated_keys(tally.keys))}:
            for tally in tallies.values():
                tally.keys.clear()
            tallies |= scan(partial(count, again))

        findings, outcomes, issues = list[Finding](), list[RuleOutcome](), list[Issues]()
        for rule in self.rules:
            tally = tallies.get(rule) or tally_of(rule)
            found = [tally.finding(_of_absent(absent[rule], names))] if absent[rule] else list(tally.findings())
            findings += found
            outcomes.append(RuleOutcome(rule.name, tuple(tally.names), not found, tally.broken.count))
            issues += [*tally.issues, *tally.stale_issues()]
        return Ruling(tuple(findings), tuple(outcomes), tuple(issues), rows)


def _scan_one(part: Part, consume: Callable[[Iterator[Part]], Tallies]) -> Tallies:
    return consume(iter([part] if part.rows else []))


def _of_absent(absent: Sequence[str], names: Sequence[str]) -> str:
    close = get_close_matches(absent[0], names, n=1)
    return f"The table has no column {listing(absent)}." + (f" The nearest is {close[0]}." if close else "")
