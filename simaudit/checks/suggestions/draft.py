"""One key of a suggested rule."""

from collections.abc import Iterable
from typing import NamedTuple

from simaudit.results import SuggestedRule

# With no exception among n cells, up to 3/n of later ones may still be. Fewer than this say too little to write down.
FEWEST_CELLS = 30


class Draft(NamedTuple):
    key: str
    value: object
    evidence: str


def rule_of(drafts: Iterable[Draft], **subject: str) -> SuggestedRule:
    drafts = list(drafts)
    return SuggestedRule(
        {**subject, **{draft.key: draft.value for draft in drafts}},
        tuple(dict.fromkeys(draft.evidence for draft in drafts)),
    )
