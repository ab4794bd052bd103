"""Email and web addresses. They come in every shape, and right ones are often a letter apart."""

import numpy as np

from simaudit.cells.arrays import matching
from simaudit.checks.cells.distinct import Distinct

_EMAIL = r"^\s*[^@\s]+@[^@\s]+\.[^@\s.]+\s*$"
_GLANCED_AT = 200  # enough to tell a majority
_NEARLY_ALL = 0.8  # with fewer emails, the column also holds other kinds of contact


def are_addresses(distinct: Distinct) -> bool:
    glanced = distinct.texts[:: 1 + len(distinct.texts) // _GLANCED_AT]
    return 2 * int(matching(glanced, r"\S@\S|://|^www\.|^/\w").sum()) > len(glanced)


def broken_emails(distinct: Distinct) -> list[int]:
    """A cell may hold several addresses, or a name before one."""
    is_email, counts = matching(distinct.texts, _EMAIL), distinct.counts
    if counts[is_email].sum() < _NEARLY_ALL * counts.sum():
        return []
    others = np.flatnonzero(~is_email & (counts > 0))
    return others[~matching(distinct.texts.take(others), r"[,;<]\s*[^@\s]+@[^@\s]+\.")].tolist()
