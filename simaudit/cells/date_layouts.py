"""The ways that dates and times are written, as patterns for lower-case text. {} stands for day or month."""

import re

ISO_DATE = "YYYY-MM-DD"
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_CLOCK = (
    r"(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}(?:[.,][0-9]+)?))?(?: ?(?P<half>[ap])m)?"
    r"(?: ?(?P<zone>z|utc|gmt|[a-z]{1,2}[sde]t|[-+][0-9:]{2,5}))?"
)
_NAME = rf"(?P<name>{'|'.join(MONTHS)})[a-z]*\.?"
_WEEKDAY = r"(?:[a-z]{3,9},? )?"
_DATES = {
    ISO_DATE: r"(?P<year>[0-9]{4})-(?P<month>[01]?[0-9])-(?P<day>[0-3]?[0-9])",
    "YYYY/MM/DD": r"(?P<year>[0-9]{4})[/.](?P<month>[01]?[0-9])[/.](?P<day>[0-3]?[0-9])",
    "{}/{}/YYYY": r"(?P<first>[0-3]?[0-9])/(?P<then>[0-3]?[0-9])/(?P<year>[0-9]{4})",
    "{}.{}.YYYY": r"(?P<first>[0-3]?[0-9])\.(?P<then>[0-3]?[0-9])\.(?P<year>[0-9]{4})",
    "{}-{}-YYYY": r"(?P<first>[0-3]?[0-9])-(?P<then>[0-3]?[0-9])-(?P<year>[0-9]{4})",
    "{}/{}/YY": r"(?P<first>[0-3]?[0-9])/(?P<then>[0-3]?[0-9])/(?P<year>[0-9]{2})",
    "{}.{}.YY": r"(?P<first>[0-3][0-9])\.(?P<then>[0-3][0-9])\.(?P<year>[0-9]{2})",
    "{}-{}-YY": r"(?P<first>[0-3][0-9])-(?P<then>[0-3][0-9])-(?P<year>[0-9]{2})",
    "DD Mon YYYY": rf"{_WEEKDAY}(?P<day>[0-9]{{1,2}})[- /]?{_NAME}[- /]?(?P<year>[0-9]{{4}}|[0-9]{{2}})",
    "Mon DD, YYYY": rf"{_WEEKDAY}{_NAME} (?P<day>[0-9]{{1,2}}),? (?P<year>[0-9]{{4}})",
    "YYYY-MM": r"(?P<year>(?:19|20)[0-9]{2})[-/](?P<month>0[1-9]|1[0-2])",
    "YYYY-Qn": r"(?P<year>(?:19|20)[0-9]{2})-?q(?P<quarter>[1-4])",
    "Mon YYYY": rf"{_NAME}[- ](?P<year>[0-9]{{4}}|[0-9]{{2}})",
    "YYYY年MM月DD日": r"(?P<year>[0-9]{4})年(?P<month>[01]?[0-9])月(?:(?P<day>[0-3]?[0-9])日)?",
}
_THEN_A_CLOCK = f"(?:(?:t|,? |:){_CLOCK})?"
LAYOUTS = {name: date + _THEN_A_CLOCK for name, date in _DATES.items()}
LAYOUTS["YYYYMMDDThhmmss"] = (
    r"(?P<year>[0-9]{4})(?P<month>[0-9]{2})(?P<day>[0-9]{2})t(?P<hour>[0-9]{2})(?P<minute>[0-9]{2})"
    r"(?P<second>[0-9]{2})z?"
)
LAYOUTS["hh:mm"] = _CLOCK
_ANY = f"(?:{'|'.join(_DATES.values())}){_THEN_A_CLOCK}|{LAYOUTS['YYYYMMDDThhmmss']}|{_CLOCK}"
ANY_TIME = "(?i)^(?:" + re.sub(r"\?P<\w+>", "?:", _ANY) + ")$"
