"""The report as one self-contained page, with no scripts and nothing to fetch."""

from collections.abc import Sequence
from html import escape

from jinja2 import Environment, PackageLoader

from simaudit import __version__
from simaudit.reports.blocks import Block
from simaudit.reports.charts import chart_of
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
    pages.filters["chart"] = chart_of
    named = [(type(block).__name__, block) for block in blocks]
    return pages.get_template("page.html").render(blocks=named, command=command, version=__version__)


def framed(page: str, title: str) -> str:
    """The page as part of another, such as a notebook. In a frame, neither's styles reach the other."""
    # With no scripts, the frame cannot fit itself to the page. It scrolls, and its corner can be dragged.
    style = "width:100%;height:36rem;border:0;resize:vertical"
    return f'<iframe sandbox title="{escape(title)}" style="{style}" srcdoc="{escape(page)}"></iframe>'
