"""How people spell missing values, numbers, dates and column names. Patterns suit both `re` and Arrow's RE2."""

import re
import unicodedata
from functools import lru_cache

MISSING_IN_TEXT = ("", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "NaT")
# Among words these can be real values, such as the category "None".
MISSING_IN_NUMBERS = (
    *MISSING_IN_TEXT,
    *("na", "n.a.", "N.A.", "#NA", "NAN", "-nan", "Null", "None", "none", "NONE", "nil", "missing", "Missing"),
    *("-", "--", "–", "—", ".", "..", "...", "…"),
)
TRUE_WORDS = ("true", "yes")
FALSE_WORDS = ("false", "no")

_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
PLAIN_NUMBER = {
    mark: rf"^[-+]?(?:(?:[0-9]+[{mark}]?[0-9]*|[{mark}][0-9]+){_EXPONENT}|(?i:inf|infinity))$" for mark in ".,"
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

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = (
    r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[a-z]{1,2}[sde]t|[-+][0-9:]{2,5}))?"
)
_DATES = (
    r"[0-9]{4}[-/.][01]?[0-9][-/.][0-3]?[0-9]",
    r"[0-3]?[0-9][-/.][0-3]?[0-9][-/.][0-9]{4}",
    r"[0-3]?[0-9]/[0-3]?[0-9]/[0-9]{2}|[0-3][0-9][-.][0-3][0-9][-.][0-9]{2}",
    rf"(?:[a-z]{{3,9}},? )?(?:[0-9]{{1,2}}[- /]?{_MONTH}[- /]?[0-9]{{2,4}}|{_MONTH} [0-9]{{1,2}},? [0-9]{{4}})",
    rf"(?:19|20)[0-9]{{2}}(?:[-/](?:0[1-9]|1[0-2])|-?q[1-4])|{_MONTH}[- ][0-9]{{2,4}}",
    r"[0-9]{4}年[0-9]{1,2}月(?:[0-9]{1,2}日)?",
)
TIME = rf"(?i)^(?:(?:{'|'.join(_DATES)})(?:(?:t|,? |:){_CLOCK})?|{_CLOCK}|[0-9]{{8}}t[0-9]{{6}}z?)$"

_dressed, _time = re.compile(DRESSED_NUMBER), re.compile(TIME)
_plain = re.compile(PLAIN_NUMBER["."])
_missing, _booleans = frozenset(MISSING_IN_NUMBERS), frozenset(TRUE_WORDS + FALSE_WORDS)
_words = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\d_]+")
_ID_OWNERS = "user|customer|cust|client|order|product|item|account|session|row|record|passenger|patient|employee|movie"
_glued_id = re.compile(rf"(?:{_ID_OWNERS}|transaction|device|object|store|student|event|member|invoice)id")
_unnamed = re.compile(r"(?:Unnamed: 0(?:\.\d+)?)?")
_DATE_WORDS = {"date", "day", "datum", "fecha", "dob", "日期", "at", "timestamp", "datetime", "created", "updated"}
_TIME_WORDS = {"date", "time", "timestamp", "datetime", "ts", "dt", "epoch", "created", "updated", "modified"}
_DURATION_WORDS = {"per", "duration", "elapsed", "latency", "response", "wait", "cpu", "total", "avg"}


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


def _name_words(name: str) -> list[str]:
    return [word.lower() for word in _words.findall(name)]


@lru_cache(maxsize=2**16)
def is_id_name(name: str) -> bool:
    words = _name_words(name)
    if not words or _unnamed.fullmatch(name):
        return bool(_unnamed.fullmatch(name))
    return (
        words[-1] in ("id", "uuid", "guid", "pk")
        or (len(words) == 2 and words[0] == "id")
        or "".join(words) in ("index", "idx", "rownames", "rownumber", "rownum")
        or bool(_glued_id.fullmatch(words[-1]))
    )


def is_serial_name(name: str) -> bool:
    """A name that means an id if its text is all different."""
    return not {"key", "no", "nr", "number"}.isdisjoint(_name_words(name)[-1:])


@lru_cache(maxsize=2**16)
def is_time_name(name: str) -> bool:
    words = _name_words(name)
    return is_date_name(name) or (_DURATION_WORDS.isdisjoint(words) and not _TIME_WORDS.isdisjoint(words))


def is_date_name(name: str) -> bool:
    """A name that means a moment. "time" alone can as well be a duration."""
    words = _name_words(name)
    if not words or "per" in words or words[-1] in ("update", "candidate", "mandate"):
        return False
    return words[-1] in _DATE_WORDS or words[0] == "date" or words[-1].endswith("date")
