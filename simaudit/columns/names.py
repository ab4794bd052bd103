"""What a column's name suggests. A name only ever settles what the values allow."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\d_]+")
_PEOPLE = "user|customer|cust|client|passenger|patient|employee|student|member|person|account|device"
_THINGS = "order|product|item|session|row|record|movie|transaction|object|store|event|invoice"
_GLUED_ID = re.compile(rf"(?:{_PEOPLE}|{_THINGS})id")
_UNNAMED_INDEX = re.compile(r"(?:Unnamed: 0(?:\.\d+)?)?")
_DATE_WORDS = {"date", "day", "datum", "fecha", "dob", "日期", "at", "timestamp", "datetime", "created", "updated"}
_TIME_WORDS = {"date", "time", "timestamp", "datetime", "ts", "dt", "epoch", "created", "updated", "modified"}
_DURATION_WORDS = {"per", "duration", "elapsed", "latency", "response", "wait", "cpu", "total", "avg"}
_CODE_WORDS = {"zip", "zipcode", "postcode", "postal", "plz", "sku", "ean", "upc", "isbn", "code"}
_PRIVATE_WORDS = {"phone", "telephone", "tel", "mobile", "fax", "ssn", "iban", "account", "acct", "card", "passport"}
_AMOUNT_WORDS = {"amount", "price", "revenue", "sales", "salary", "income", "cost", "total", "sum", "count", "balance"}
_AMOUNT_WORDS |= {"population", "value", "volume", "size", "bytes", "budget", "gdp", "cents", "usd", "eur", "ns", "ms"}


@lru_cache(maxsize=2**16)
def name_words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def is_id_name(name: str) -> bool:
    words = name_words(name)
    if not words or _UNNAMED_INDEX.fullmatch(name):
        return bool(_UNNAMED_INDEX.fullmatch(name))
    return (
        words[-1] in ("id", "uuid", "guid", "pk")
        or (len(words) == 2 and words[0] == "id")
        or "".join(words) in ("index", "idx", "rownames", "rownumber", "rownum")
        or bool(_GLUED_ID.fullmatch(words[-1]))
    )


def is_own_id_name(name: str) -> bool:
    """One that does not say what it is the id of, so it is the row's."""
    return name_words(name) in (("id",), ("uuid",), ("guid",), ("pk",), ("row", "id"), ("record", "id"))


def could_name_a_category(name: str) -> bool:
    """Of an id's name: `store_id` could, but the table's own `id` or a person's could not."""
    words = name_words(name)
    return words != ("id",) and not _UNNAMED_INDEX.fullmatch(name) and not re.search(_PEOPLE, "".join(words))


def is_serial_name(name: str) -> bool:
    """Such as order_no."""
    return not {"key", "no", "nr", "number"}.isdisjoint(name_words(name)[-1:])


def is_code_name(name: str) -> bool:
    return not _CODE_WORDS.isdisjoint(name_words(name)[-1:])


def is_private_code_name(name: str) -> bool:
    words = name_words(name)
    return not _PRIVATE_WORDS.isdisjoint(words[-2:] if is_serial_name(name) else words[-1:])


def is_amount_name(name: str) -> bool:
    return not _AMOUNT_WORDS.isdisjoint(name_words(name))


def is_time_name(name: str) -> bool:
    words = name_words(name)
    is_hinted = _DURATION_WORDS.isdisjoint(words) and not _TIME_WORDS.isdisjoint(words) and "to" not in words
    return is_hinted or is_date_name(name)


def is_date_name(name: str) -> bool:
    """A name that means a moment. "time" alone can as well be a duration, and sales to date are sales."""
    words = name_words(name)
    if not words or "per" in words or words[-1] in ("update", "candidate", "mandate") or "to" in words[1:-1]:
        return False
    return words[-1] in _DATE_WORDS or words[0] == "date" or words[-1].endswith(("date", "day"))


def is_timestamp_name(name: str) -> bool:
    """A name that means a moment within a day, so that fractions are no surprise."""
    return not {"timestamp", "datetime", "ts", "epoch", "at"}.isdisjoint(name_words(name)[-1:])
