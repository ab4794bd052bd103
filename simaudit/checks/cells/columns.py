"""The checks of one column, in order. Each sees it as the ones before have mended it, so a cell is listed once."""

from collections.abc import Callable, Iterator, Mapping

import pyarrow as pa

from simaudit.cells.arrays import as_text
from simaudit.checks.cells import forms, placeholders, shapes, variants
from simaudit.checks.cells.addresses import are_addresses, broken_emails
from simaudit.checks.cells.distinct import Distinct
from simaudit.checks.cells.typos import typos
from simaudit.checks.cells.unreadable import unreadable_values
from simaudit.checks.cells.wrong import PATTERN, PLACEHOLDER, SPELLING, WrongCells, are_unlisted
from simaudit.table import CellType, Column, Kind

IsOn = Callable[[str], bool]
_MOST_YES_AND_NO = 20  # spellings


class _Mending:
    def __init__(self, distinct: Distinct) -> None:
        self.distinct, self.wrong = distinct, list[WrongCells]()

    def drop(self, check: str, fault: str, values: list[int]) -> None:
        self.wrong += self.distinct.flagged(check, fault, dict.fromkeys(values))
        self.distinct = self.distinct.without(values)

    def mend(self, check: str, fault: str, meant: Mapping[int, int]) -> None:
        """`meant` gives the column's own value that each stands for, or -1."""
        self.wrong += self.distinct.flagged(check, fault, self.distinct.spelled(meant))
        self.distinct = self.distinct.mended(meant)

    def rewrite(self, check: str, fault: str, texts: Mapping[int, str | None]) -> None:
        self.wrong += self.distinct.flagged(check, fault, texts)
        right = self.distinct.positions(pa.array(texts.values(), pa.large_string()))
        self.distinct = self.distinct.mended(dict(zip(texts, right.tolist(), strict=True)))


def wrong_words(column: Column, is_on: IsOn) -> tuple[list[WrongCells], Distinct]:
    """Of text, ids and codes: the wrong cells, and the column without them."""
    words = _Mending(Distinct.of(column))
    if is_on(PLACEHOLDER):
        words.drop(PLACEHOLDER, placeholders.FAULT, placeholders.placeholder_words(words.distinct))
    if column.meaning.type is not CellType.TEXT:
        return words.wrong, words.distinct
    has_addresses = are_addresses(words.distinct)
    if is_on(SPELLING):
        words.rewrite(SPELLING, "with garbled encoding", variants.garbled(words.distinct))
        words.rewrite(SPELLING, "with another spelling of the unit", variants.unit_variants(words.distinct))
        words.mend(SPELLING, variants.FAULT, variants.case_and_space_variants(words.distinct))
        words.mend(SPELLING, "misspelled", {} if has_addresses else typos(words.distinct))
    if is_on(PATTERN) and has_addresses:
        words.drop(PATTERN, "that cannot be an email address", broken_emails(words.distinct))
    elif is_on(PATTERN):
        words.mend(PATTERN, "with stray signs", shapes.with_stray_signs(words.distinct))
        pattern, odd = shapes.off_pattern(words.distinct)
        words.drop(PATTERN, f"off the pattern {pattern}", odd)
    return words.wrong, words.distinct


def wrong_measures(column: Column, is_on: IsOn) -> list[WrongCells]:
    """Of numbers and times."""
    wrong: list[WrongCells] = []
    for found in (*_readable(column, is_on), *_unreadable(column, is_on)):
        if len((news := found.only(are_unlisted(found.rows, wrong))).rows):
            wrong.append(news)
    return wrong


def _readable(column: Column, is_on: IsOn) -> Iterator[WrongCells]:
    is_number = column.kind is Kind.NUMBER
    if is_on(PLACEHOLDER):
        yield from placeholders.placeholder_numbers(column) if is_number else placeholders.placeholder_dates(column)
    if is_on(PATTERN):
        yield from (
            (*forms.other_units(column), *forms.infinities(column)) if is_number else forms.other_date_layouts(column)
        )
    spelling = column.spelling
    if is_on(SPELLING) and spelling and spelling.written is not None and len(spelling.written) <= _MOST_YES_AND_NO:
        written = Distinct(column, spelling.codes, as_text(spelling.written))
        yield from written.flagged(SPELLING, variants.FAULT, written.spelled(variants.case_and_space_variants(written)))


def _unreadable(column: Column, is_on: IsOn) -> list[WrongCells]:
    if column.is_unreadable is None:
        return []
    cells = _Mending(Distinct.of_unreadable(column))
    if is_on(PLACEHOLDER):
        cells.drop(PLACEHOLDER, placeholders.FAULT, placeholders.placeholder_words(cells.distinct))
    if is_on(PATTERN):
        fault = "unlike the column's other values" if column.kind is Kind.NUMBER else "that cannot be a date"
        cells.rewrite(PATTERN, fault, unreadable_values(cells.distinct))
    return cells.wrong
