"""The batches whose schema and categories the next one is held to."""

from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile

from simaudit.checks.gates.schema import is_nearly_empty
from simaudit.history.batch import Batch
from simaudit.history.store import Store
from simaudit.table import EMPTY, Kind, Meaning

_ROWS_FOR_A_ROLE = 50  # in fewer, any text may be all distinct


def model_batches(store: Store, time: float) -> list[Batch]:
    """A batch that was accepted since the last that passed, if there is one, and that last one."""
    passed, accepted = (store.last_good(time, is_accepted) for is_accepted in (False, True))
    if passed is None or accepted is None:
        return [batch for batch in (accepted, passed) if batch is not None]
    is_open = (passed.time, passed.number) < (accepted.time, accepted.number) and accepted.time <= time
    return [accepted, passed] if is_open else [passed]


def expected_meanings(store: Store, time: float) -> dict[str, Meaning]:
    found: dict[str, Meaning] = {}
    for model in model_batches(store, time):
        for name, column in model.outline.columns.items():
            is_settled = not column.is_free_text or column.present >= _ROWS_FOR_A_ROLE
            is_measure = column.kind in (Kind.NUMBER, Kind.TIME)
            if is_measure and column.meaning.day_first is None and is_nearly_empty(model.outline, name):
                found.setdefault(name, EMPTY)
            elif column.kind is Kind.NUMBER and name in found and found[name].kind is Kind.TEXT:
                found[name] = EMPTY  # it was accepted as text, so the cells must say which of the two it is now
            # A number or a time is only ever read as one if it is one, so that suits either model.
            elif is_settled and (name not in found or is_measure):
                found[name] = column.meaning
    return found


def known_categories(store: Store, remembered: Sequence[Batch]) -> Mapping[str, Collection[str]]:
    """A category that came with an accepted batch is learned if the next batch has it too."""
    known = dict(store.categories)
    for batch in takewhile(lambda batch: not (batch.passed and batch.rows), reversed(remembered)):
        for name, digests in batch.new_categories.items() if batch.is_accepted else ():
            known[name] = {*known.get(name, ()), *digests}
    return known
