"""The report as one self-contained page, with no scripts and nothing to fetch."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader

from simaudit import __version__
from simaudit.reports.blocks import Block
from simaudit.reports.palette import colours, levels
from simaudit.wording import amount, percent, shortened
from simaudit.writers.escaping import printable
from simaudit.writers.matrix import pooled


def render(blocks: Sequence[Block], command: str) -> str:
    pages = Environment(
        loader=PackageLoader("simaudit.reports", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(shortened(value, 2_000)) if type(value) is str else value,
    )
    pages.filters |= {"amount": amount, "percent": percent, "short": shortened, "levels": levels, "colours": colours}
    pages.filters["pooled"] = lambda values: pooled([values], values.shape, (48, 48))
    named = [(type(block).__name__, block) for block in blocks]
    return pages.get_template("page.html").render(blocks=named, command=command, version=__version__)
