"""Decides a column's type and role from its name and the evidence of all its cells."""

from dataclasses import dataclass, replace

from simaudit.cells.numbered_times import COMPACT_DATE, SERIAL
from simaudit.cells.numbers import PERCENT, NumberStyle
from simaudit.columns import evidence as clue
from simaudit.columns import names
from simaudit.columns.evidence import Evidence
from simaudit.table import CODE, COUNTER, EMPTY, MEASURE, MOMENT, NAMED_ID, CellType, Kind, Meaning, Role

SHORTEST_COUNTER = 50  # a shorter run of whole numbers may be a rank, a week or a score
MOST_ID_CATEGORIES = 50  # as many as a baseline keeps by name
_NEARLY_ALL = 0.9  # ids have gaps and repeats, which the checks are there to find
_OLDEST_AGE, _YEARS = 130, (1_500, 2_200)  # ages and years also count up by one
_FEWEST_CODES = 20  # fewer long numbers can be of one length by chance


@dataclass(frozen=True)
class Hints:
    """What is known of a column besides its cells."""

    name: str
    style: NumberStyle
    na: tuple[str, ...] = ()
    declared: Kind | None = None  # by the user
    is_chosen: bool = False  # with --columns, so its name suggests nothing
    expected: Meaning | None = None  # by a reference or a history; it holds where the cells allow
    day_first: bool | None = None

    @property
    def wants_time(self) -> bool:
        return self.declared is Kind.TIME or (self.expected is not None and self.expected.kind is Kind.TIME)


@dataclass(frozen=True)
class Decision:
    meaning: Meaning
    mark: str = "."
    unit: str = ""
    time_numbering: str = ""
    is_na_a_value: bool = False


def are_few(unreadable: int, readable: int) -> bool:
    """Whether a column with this many unreadable cells is still of its type."""
    return readable > unreadable and unreadable <= max(2, 0.1 * (readable + unreadable))


def settle_mark(seen: Evidence, style: NumberStyle) -> str | None:
    """None where the numbers read either way."""
    point, comma = seen.clues[clue.SHOWS_POINT], seen.clues[clue.SHOWS_COMMA]
    if style.is_certain or not (point or comma or seen.unclear_number):
        return style.mark
    if point or comma:
        return "." if point >= comma else ","
    # Decimals are either all written out, or of varying length. Small whole numbers among these mean thousands.
    if seen.clues[clue.UNCLEAR_MARK] >= 8 and seen.clues[clue.SMALL_WHOLE]:
        return "," if "." in seen.unclear_number else "."
    return None


def are_fractions_a_measure(hints: Hints) -> bool:
    """Whether `decide` would make a measure of any plain numbers that are not all whole."""
    return hints.declared is None and hints.expected in (None, MEASURE) and not names.is_time_name(hints.name)


def decide(seen: Evidence, hints: Hints) -> Decision:
    meaning = _declared(seen, hints) or _expected(seen, hints) or _shown(seen, hints)
    mark = settle_mark(seen, hints.style) or hints.style.mark
    if meaning.kind is Kind.NUMBER:
        return Decision(meaning, mark, _commonest_unit(seen))
    if meaning.kind is Kind.TIME:
        numbering, count = _commonest_numbering(seen)
        meaning = replace(MOMENT, day_first=_day_first(seen, hints))
        return Decision(meaning, mark, time_numbering=numbering if count > seen.times else "")
    # Among two-letter codes, NA is Namibia or North America.
    return Decision(meaning, is_na_a_value=0 < seen.clues[clue.REGION_CODE] == seen.cells)


def _code_type(seen: Evidence) -> CellType:
    """Codes that are all plain whole numbers are compared as such, so 17850.0 is 17850."""
    is_spelled = any(seen.clues[odd] for odd in (clue.ZERO_PADDED, clue.NO_FLOAT)) or any(seen.units)
    are_integers = seen.cells == seen.numbers and seen.are_whole and max(-seen.low, seen.high) < 2**63
    return CellType.NUMBER if are_integers and not is_spelled else CellType.TEXT


def _declared(seen: Evidence, hints: Hints) -> Meaning | None:
    if hints.declared is Kind.ID:
        return Meaning(_code_type(seen), Role.KEY, NAMED_ID)
    if hints.declared is Kind.TEXT:
        return Meaning(CellType.TEXT, Role.FREE_TEXT if _is_free_text(seen) else Role.CATEGORY)
    return {Kind.NUMBER: MEASURE, Kind.TIME: MOMENT, None: None}[hints.declared]


def _expected(seen: Evidence, hints: Hints) -> Meaning | None:
    expected = hints.expected
    if expected is None or expected.role is Role.NONE:
        return None
    if expected.kind is Kind.NUMBER:
        return expected if 2 * seen.numbers >= seen.cells else None
    if expected.kind is Kind.TIME:
        return expected if 2 * max(seen.times, _commonest_numbering(seen)[1]) >= seen.cells else None
    if seen.held not in ("", CellType.TIME) and expected.role is not Role.KEY:
        return None
    return replace(expected, type=_code_type(seen)) if expected.type is CellType.NUMBER else expected


def _shown(seen: Evidence, hints: Hints) -> Meaning:
    if not seen.cells:
        return EMPTY
    if are_few(seen.cells - seen.times, seen.times):
        return MOMENT
    if seen.held:
        is_id = names.is_id_name(hints.name)
        return Meaning(CellType.TEXT, Role.KEY, NAMED_ID) if is_id else Meaning(CellType.OTHER, Role.NONE, seen.held)
    if hints.is_chosen:
        return MEASURE if 2 * seen.numbers >= seen.cells else _of_text(seen, hints)
    if not _are_numbers(seen):
        return _of_text(seen, hints)
    if _are_numbered_times(seen, hints.name):
        return MOMENT
    return _of_codes(seen, hints) if _are_codes(seen, hints.name) else _counter(seen) or MEASURE


def _commonest_unit(seen: Evidence) -> str:
    """5 kg and 5 g are not the same number, so only one unit is read. A bare number goes with any but percent."""
    unit = max(sorted(seen.units), key=seen.units.__getitem__, default="")
    return "" if unit == PERCENT and 2 * seen.units[unit] < seen.numbers - seen.clues[clue.ZERO] else unit


def _are_numbers(seen: Evidence) -> bool:
    others = seen.cells - seen.numbers
    in_other_units = seen.units.total() - max(seen.units.values(), default=0)
    if are_few(others + in_other_units, seen.numbers - in_other_units):
        return True
    # A word or two standing in for "missing", or a second unit, however often, among many different numbers.
    are_few_kinds = len(seen.words) <= clue.MOST_STAND_INS and len(seen.units) <= clue.MOST_STAND_INS
    return are_few_kinds and 2 * (others + in_other_units) <= seen.cells and seen.count_distinct() > 10


def _commonest_numbering(seen: Evidence) -> tuple[str, int]:
    return max(sorted(seen.time_numberings.items()), key=lambda item: item[1], default=("", 0))


def _are_numbered_times(seen: Evidence, name: str) -> bool:
    numbering, count = _commonest_numbering(seen)
    if seen.units or not are_few(seen.cells - count, count):
        return False
    if numbering == COMPACT_DATE and count == seen.numbers and seen.count_distinct() >= 5:
        return True  # five amounts are not all valid dates by chance
    are_days_and_seconds = numbering == SERIAL and seen.has_three_decimals and seen.are_whole_seconds
    if not (seen.are_whole or are_days_and_seconds or names.is_timestamp_name(name)):
        return False
    return names.is_date_name(name) if numbering == SERIAL else names.is_time_name(name)


def _day_first(seen: Evidence, hints: Hints) -> bool | None:
    day, month = seen.clues[clue.DAY_FIRST], seen.clues[clue.MONTH_FIRST]
    if hints.day_first is not None:
        return hints.day_first
    if day or month:
        return day >= month
    if seen.clues[clue.DOTTED_DATE]:
        return True
    return hints.expected.day_first if hints.expected else None


def _are_codes(seen: Evidence, name: str) -> bool:
    """Whether the numbers name things, and do not measure them."""
    if seen.clues[clue.NO_FLOAT] or _keep_leading_zeros(seen):
        return True
    # Among thousands of stock codes, one such as 84509g is no weight.
    has_units = seen.units and not (names.is_code_name(name) and are_few(seen.units.total(), seen.numbers))
    if not seen.are_whole or has_units:
        return False
    if names.is_id_name(name):
        return True
    # A few placeholders, such as 0 or -1, do not make an amount of a code.
    are_long, are_one_length = seen.high >= 1_000, seen.low > 0 and len(f"{seen.low:.0f}") == len(f"{seen.high:.0f}")
    if are_long and (names.is_code_name(name) or (names.is_serial_name(name) and seen.low >= 1_000)):
        return True
    if seen.high >= 100_000 and names.is_private_code_name(name):
        return True
    if not are_one_length or names.is_amount_name(name):
        return False
    if are_long and seen.clues[clue.LETTERS_AND_DIGITS] and len(seen.words) > clue.MOST_STAND_INS:
        return True  # 536365 beside C536379
    is_long = seen.low >= 10**8 or (seen.low >= 10**7 and _are_nearly_all_distinct(seen))
    # A few accounts may fill many rows. So may a few limits or sizes, but those are round.
    are_round = all(end % 1_000 == 0 or end % 1_024 == 0 for end in (seen.low, seen.high))
    return is_long and (seen.count_distinct() if are_round else seen.numbers) >= _FEWEST_CODES


def _keep_leading_zeros(seen: Evidence) -> bool:
    """A stray 007 among numbers is a number. So are months as 01 to 12, and amounts padded to one width."""
    padded, is_one_width = seen.clues[clue.ZERO_PADDED], seen.narrowest == seen.widest
    if not padded or seen.widest <= 2:
        return False
    return seen.are_whole if is_one_width else padded >= 0.05 * seen.cells


def _are_nearly_all_distinct(seen: Evidence) -> bool:
    return seen.count_distinct() > _NEARLY_ALL * (seen.cells + seen.clues[clue.WORD_FOR_MISSING])


def _counter(seen: Evidence) -> Meaning | None:
    span = seen.high - seen.low + 1
    if not seen.are_whole or seen.low < 0 or seen.units or not SHORTEST_COUNTER <= seen.numbers <= span / _NEARLY_ALL:
        return None
    could_be_a_measure = seen.high <= _OLDEST_AGE or _YEARS[0] <= seen.low <= seen.high <= _YEARS[1]
    if (seen.low > 1 and could_be_a_measure) or seen.numbers < _NEARLY_ALL * span:
        return None
    if seen.count_distinct() < _NEARLY_ALL * max(span, seen.numbers):
        return None
    return Meaning(_code_type(seen), Role.KEY, COUNTER)


def _named_id(seen: Evidence, name: str) -> Meaning:
    distinct = seen.count_distinct()
    is_category = distinct <= min(MOST_ID_CATEGORIES, seen.cells / 5) and names.could_name_a_category(name)
    if is_category:
        return Meaning(_code_type(seen), Role.CATEGORY, "category")
    return Meaning(_code_type(seen), Role.KEY, NAMED_ID)


def _of_codes(seen: Evidence, hints: Hints) -> Meaning:
    name = hints.name
    if names.is_id_name(name):
        return _named_id(seen, name)
    is_private = names.is_private_code_name(name)
    if names.is_serial_name(name) and not is_private:
        return Meaning(_code_type(seen), Role.KEY, NAMED_ID)
    if counter := None if is_private or names.is_code_name(name) else _counter(seen):
        return counter
    is_long = seen.high >= 10**7 or seen.widest > 9
    if is_private or is_long or _are_nearly_all_distinct(seen):
        return Meaning(_code_type(seen), Role.KEY, CODE)
    return Meaning(_code_type(seen), Role.CATEGORY, "category")


def _is_free_text(seen: Evidence) -> bool:
    return _are_nearly_all_distinct(seen) or 2 * seen.clues[clue.CONTACT] > seen.cells


def _of_text(seen: Evidence, hints: Hints) -> Meaning:
    name = hints.name
    if not hints.is_chosen:
        if names.is_id_name(name):
            return _named_id(seen, name)
        if 2 * seen.clues[clue.PRIVATE_CODE] > seen.cells and not _is_free_text(seen):
            return Meaning(CellType.TEXT, Role.KEY, CODE)
        are_numbered = 2 * seen.numbers > seen.cells and seen.low >= 1_000
        if names.is_serial_name(name) and (are_numbered or (seen.cells >= 20 and _are_nearly_all_distinct(seen))):
            return Meaning(CellType.TEXT, Role.KEY, CODE if names.is_private_code_name(name) else NAMED_ID)
    return Meaning(CellType.TEXT, Role.FREE_TEXT if _is_free_text(seen) else Role.CATEGORY)
