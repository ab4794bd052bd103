"""The steps of the search, in order."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from simaudit.checks.duplicates.exact import first_copies
from simaudit.checks.duplicates.fuzzy.candidates import find_candidates
from simaudit.checks.duplicates.fuzzy.clustering import cluster
from simaudit.checks.duplicates.fuzzy.comparing import Comparer
from simaudit.checks.duplicates.fuzzy.learning import learn
from simaudit.checks.duplicates.fuzzy.linking import link
from simaudit.checks.duplicates.fuzzy.model import probability_of
from simaudit.checks.duplicates.fuzzy.patterns import Patterns
from simaudit.checks.duplicates.fuzzy.records import Records, read_records
from simaudit.checks.duplicates.fuzzy.suitability import require_searchable, why_no_list
from simaudit.checks.duplicates.groups import Duplicates, find_groups, require_comparable
from simaudit.remarks import Remarks, note, warning
from simaudit.table import Kind, Table
from simaudit.wording import listing


def _matches(records: Records, split: int | None) -> tuple[np.ndarray, np.ndarray]:
    comparer = Comparer(records)
    pa.default_memory_pool().release_unused()  # or the search would add its arrays to what Arrow has freed
    pairs, likeness = find_candidates(records)
    compared = comparer.compare(pairs)
    model = learn(records, comparer, pairs, likeness, compared)
    log_odds = model.log_odds(compared)
    credible = Patterns(model, compared.levels).credible(probability_of(log_odds))
    if split is None:
        return cluster(pairs, log_odds, credible, comparer, model)
    return link(pairs, log_odds, credible, comparer, model, split)


def _plain_groups(tables: Sequence[Table], threshold: float, reason: str) -> Duplicates:
    found = find_groups(tables, threshold)
    doubt = warning(
        f"{tables[0].name} does not look like a list of people, companies or products: {reason}. It was searched as "
        "without --fuzzy. If it is such a list, name the columns that identify a row with --columns."
    )
    return replace(
        found, probability=np.where(found.leader == found.first_copy, 1, np.nan), remarks=doubt + found.remarks
    )


def find_fuzzy_groups(tables: Sequence[Table], threshold: float, are_columns_chosen: bool) -> Duplicates:
    """`threshold` is for a table that is no list of things. A user who chose the columns knows that it is one."""
    require_comparable(tables, threshold)
    first = first_copies(tables)
    everyone = np.arange(len(first))
    rows = np.flatnonzero(first == everyone)
    offered = [column.name for column in tables[0].columns if column.kind is not Kind.EXCLUDED and not column.is_empty]
    records = read_records(tables, rows)
    if (reason := why_no_list(records)) and not (are_columns_chosen and records.fields):
        return _plain_groups(tables, threshold, reason)
    require_searchable(records)
    split = None if len(tables) == 1 else int(np.searchsorted(rows, tables[0].rows))
    matches, chances = _matches(records, split)

    places = np.searchsorted(rows, first)
    leader, is_exact_repeat = rows[matches[places]], first != everyone
    if split is not None:
        is_linked = (everyone >= tables[0].rows) & (leader < tables[0].rows)
        leader, is_exact_repeat = np.where(is_linked, leader, everyone), is_linked & (leader == first)
    ignored = [name for name in offered if name not in records.columns]
    remarks = note(f"Near rows may differ freely in {listing(ignored)}.") if ignored else Remarks()
    similarity = np.where(leader == first, 1, np.nan)
    return Duplicates(tables, leader, is_exact_repeat, similarity, first, "", remarks, chances[places], ignored)
