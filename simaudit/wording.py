"""Numbers and lists as they read in a sentence."""

import math
from collections.abc import Iterable


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listing(items: Iterable[object], most: int = 5, total: int | None = None) -> str:
    names = [str(item) for item in items]
    shown = names[:most]
    more = (len(names) if total is None else total) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more > 0 else "")


def amount(value: float, digits: int = 4) -> str:
    if math.isnan(value):
        return "missing"
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value + 0.0:,.{digits}g}"


def percent(share: float) -> str:
    return f"{share * 100:.3g}%" if share == 0 or share >= 1e-5 else "under 0.001%"


def size(count: float) -> str:
    return f"{count / 2**30:,.1f} GiB" if count >= 2**30 else f"{count / 2**20:,.0f} MiB"


def shortened(text: object, most: int = 40) -> str:
    whole = str(text)
    return whole if len(whole) <= most else whole[: most - 1] + "…"


def quoted(text: object) -> str:
    return f"'{shortened(text)}'"


def around_difference(first: str, second: str, most: int = 40) -> tuple[str, str]:
    """Two texts without the start that they share, where shortening them would hide how they differ."""
    shared = next(
        (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), min(len(first), len(second))
    )
    if max(len(first), len(second)) <= most or shared < most * 2 // 3:
        return first, second
    return "…" + first[shared - most // 3 :], "…" + second[shared - most // 3 :]


def name_key(name: object) -> str:
    """Column names match regardless of case and outer spaces."""
    return str(name).strip().casefold()


def factor(ratio: float) -> str:
    rounded = float(f"{ratio:.2g}")
    return f"×{amount(rounded, 2)}" if abs(rounded) >= 0.2 or not rounded else f"÷{amount(1 / rounded, 2)}"


def duration(seconds: float) -> str:
    units = (("year", 31_557_600), ("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))
    unit, length = next((pair for pair in units if abs(seconds) >= pair[1]), units[-1])
    count = round(seconds / length, 1)
    return f"{count:,g} {unit}{'' if abs(count) == 1 else 's'}"
