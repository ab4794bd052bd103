"""The results of check and suggest."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from simaudit.results.base import Input, Result
from simaudit.results.findings import GateWithIssues
from simaudit.wording import counted


@dataclass(frozen=True)
class RuleOutcome:
    name: str
    columns: tuple[str, ...]
    passed: bool
    count: int  # of the rows that break it, tolerated or not


@dataclass(frozen=True, kw_only=True)
class CheckResult(GateWithIssues):
    command = "check"
    rules: tuple[RuleOutcome, ...]


@dataclass(frozen=True)
class SuggestedRule:
    rule: Mapping[str, Any]  # an entry of [[rules]]
    evidence: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class SuggestResult(Result):
    command = "suggest"
    input: Input
    rules: tuple[SuggestedRule, ...]
    toml: str  # the rules with their evidence, fit to be appended to a settings file

    @property
    def config(self) -> dict[str, Any]:
        """The rules as `config=` takes them."""
        return {"rules": [dict(draft.rule) for draft in self.rules]}

    def _facts(self) -> list[str]:
        return [counted(len(self.rules), "rule")]
