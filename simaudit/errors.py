"""The one error that simaudit raises on purpose."""

import difflib
from collections.abc import Iterable

from simaudit.wording import listing


class SimauditError(Exception):
    """The job could not run. The message names the cause and the remedy."""


def unknown(what: str, name: object, choices: Iterable[str]) -> SimauditError:
    known = list(choices)
    close = difflib.get_close_matches(str(name), known, n=1)
    guess = f" Did you mean '{close[0]}'?" if close else ""
    return SimauditError(f"Unknown {what} '{name}'.{guess} Choose from: {listing(known, 20)}.")


def require_choice(what: str, name: object, choices: Iterable[str]) -> None:
    if name not in (known := list(choices)):
        raise unknown(what, name, known)


def require(condition: object, message: str) -> None:
    if not condition:
        raise SimauditError(message)


def missing_extra(feature: str, extra: str) -> SimauditError:
    return SimauditError(
        f"{feature} needs the '{extra}' extra. Install it from a clone of simaudit with: pip install \".[{extra}]\""
    )
