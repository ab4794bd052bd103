"""How people spell missing values, numbers and dates. Patterns suit both `re` and Arrow's RE2."""

import re
import unicodedata

from simaudit.cells.date_layouts import ANY_TIME

MISSING_IN_TEXT = ("", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "NaT")
# Among words these can be real values, such as the category "None".
MISSING_IN_NUMBERS = (
    *MISSING_IN_TEXT,
    *("na", "n.a.", "N.A.", "#NA", "NAN", "-nan", "Null", "None", "none", "NONE", "nil", "missing", "Missing"),
    *("-", "--", "–", "—", ".", "..", "...", "…"),
)
BOOLEANS = ("true", "false", "yes", "no")

_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
PLAIN_NUMBER = {
    mark: rf"^[-+]?(?:(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+){_EXPONENT}|(?i:inf|infinity))$" for mark in ".,"
}
_INDIAN_GROUPS = r"[0-9]{1,2}(?:,[0-9]{2})+,[0-9]{3}"
GROUPED_DIGITS = {
    mark: rf"^(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group} '’][0-9]{{3}})+|{_INDIAN_GROUPS})(?:[{mark}][0-9]*)?"
    rf"|[{mark}][0-9]+)$"
    for mark, group in (".,", ",.")
}
_CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿]|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD) ?"
_UNIT = r" ?(?:%|[$€£¥₹₩₽元]|°[CF]?|[kmµμ]?g|[kcm]m|ms|ml|[KMGT]B)| [A-Za-zµμ][A-Za-zł/.23]{0,7}"
DRESSED_NUMBER = (
    rf"^(?P<open>\(?)(?P<sign>[-+−–]?)(?P<currency>(?:{_CURRENCY})?) ?(?P<inner>[-−(]?)"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?)(?P<exponent>{_EXPONENT})"
    rf"(?P<unit>(?:{_UNIT})?)(?P<trailing>-?)(?P<close>\)?)$"
)
# Digits that can only be read with this decimal mark.
SHOWS_MARK = {
    mark: rf"^(?:0?|[0-9]{{4,}})[{mark}][0-9]+$|^[0-9 '’]+[{mark}](?:[0-9]{{1,2}}|[0-9]{{4,}})$"
    rf"|^[0-9]{{1,3}}(?:[{group} '’][0-9]{{2,3}})+[{mark}][0-9]+$"
    rf"|^[0-9]{{1,3}}(?:[{group}][0-9]{{2,3}})+[{group}][0-9]{{3}}$"
    for mark, group in (".,", ",.")
}

_dressed, _time = re.compile(DRESSED_NUMBER), re.compile(ANY_TIME)
_plain = re.compile(PLAIN_NUMBER["."])
_missing, _booleans = frozenset(MISSING_IN_NUMBERS), frozenset(BOOLEANS)


def cell_shape(cell: str) -> str:
    """One of "missing", "value" (a number, boolean or date) and "word"."""
    if cell in _missing:
        return "missing"
    if _plain.match(cell) or cell.lower() in _booleans or _time.match(cell) or digits_of(cell):
        return "value"
    return "word"


def digits_of(cell: str) -> str:
    match = _dressed.match(unicodedata.normalize("NFKC", cell))
    return match["digits"] if match else ""
