"""Settles a text file's encoding and separator from its first lines."""

import codecs
import re
from pathlib import Path

from charset_normalizer import from_bytes

from simaudit.errors import SimauditError, require
from simaudit.sources.limits import LONGEST_LINE

SEPARATORS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Chinese text has its high bytes in pairs. Offered GB18030 regardless, the detector prefers it for "Köln".
_CHINESE = re.compile(rb"[\xa1-\xfe]{2}")
_HEAD_BYTES = 2**20
_HEAD_LINES = 12
_QUOTED = re.compile(r'(?<![^,;|\s])"(?:[^"]++|"")*+"')
_TWO_NUMBERS = re.compile(r"(?<!\S)[-+]?\d[\d.eE+-]*\s+[-+]?(?:\d{1,2}|\d{4,}|\d*\.\d[\d.eE+-]*)(?!\S)")
_NUMBER_WITH_COMMAS = re.compile(r"[-+]?\d+(?:\.\d{3})*,\d+|[-+]?\d{1,3}(?:,\d{3})+(?:\.\d+)?|[-+]?[\d.]+")


def read_head(path: Path, name: str, encoding: str | None) -> tuple[str, str, bool]:
    """The file's first whole lines, its encoding, and whether those lines are all there is."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        while max(head.count(b"\n"), head.count(b"\r")) < _HEAD_LINES and len(head) <= LONGEST_LINE:
            if not (more := file.read(len(head))):
                break
            head += more
        is_whole = not file.read(1)
    if not is_whole:
        end = max(head.rfind(b"\n"), head.rfind(b"\r")) + 1
        require(end, f"{name} has a line over the limit of {LONGEST_LINE // 2**20} MiB. Check that it is a table.")
        head = head[: end + (end % 2 if head.startswith(codecs.BOM_UTF16_LE) else 0)]
    if encoding is None:
        candidates = _ENCODINGS + ["gb18030"] * (not head.isascii() and bool(_CHINESE.search(head)))
        matches = from_bytes(head, cp_isolation=candidates, threshold=10, preemptive_behaviour=False)
        # Bytes that are valid UTF-8 are almost never anything else.
        is_utf8 = any("utf_8" in match.could_be_from_charset for match in matches)
        encoding = "utf_8" if is_utf8 else getattr(matches.best(), "encoding", None)
    not_text = f"{name} is not a table in a known format or encoding. If it is text, pass --encoding."
    if encoding is None:
        raise SimauditError(not_text)
    text = head.decode(encoding).removeprefix("\ufeff")
    require(text.count("\0") <= len(text) / 5, not_text)
    _refuse_other_formats(name, text.lstrip()[:200].lower())
    return text, codecs.lookup(encoding).name, is_whole


def _refuse_other_formats(name: str, start: str) -> None:
    require(
        not re.match(r"<(?:!doctype|html|head|body|\?xml|!--|error|title|h1)", start),
        f"{name} is an HTML or XML page, not a table. Check the download that wrote it.",
    )
    require(
        not re.match(r'\{\s*"|\[\s*[{\[]', start),
        f"{name} is JSON, not a table. Check the download that wrote it, or convert it to CSV or Parquet.",
    )


def find_separator(name: str, head: str) -> str:
    lines = _QUOTED.sub("x", head).splitlines()
    used = [line for line in lines if line.strip()]
    if not used:
        return ","
    # The middle of the head is clear of titles and footers.
    middle = used[len(used) // 3 :][:20] if len(used) > 9 else used
    present = [sep for sep in SEPARATORS if sum(sep in line for line in middle) >= len(middle) / 2]
    if not present:
        in_first = [sep for sep in SEPARATORS if sep in used[0]]  # most rows are short
        return in_first[0] if in_first else " " if _is_spaced(name, used[0], middle) else ","
    if present == ["\t"] and all("  " in line and _TWO_NUMBERS.search(line.split("\t")[0]) for line in middle):
        return " "  # aligned columns, with a tab before the last
    if present == [","]:
        return ";" if _is_one_column_with_commas(lines) else ","
    if len(present) == 1:
        return present[0] if any(present[0] in line for line in used[: len(used) // 3 + 1]) else ","
    # A separator occurs equally often in every line, the header too; a decimal comma seldom does.
    steady = [sep for sep in present if len({line.count(sep) for line in [used[0], *middle]}) == 1]
    if len(steady) == 2 and steady[0] == ",":
        return "," if any(re.search(r"\d,[^\d ]|[^\d],\d|\.\d+,\d+\.", line) for line in middle) else steady[1]
    if len(steady) == 1:
        return steady[0]
    from clevercsv import Detector  # slow to import

    sample = "".join(line[:1000] + "\n" for line in middle)
    return getattr(Detector().detect(sample, delimiters=present), "delimiter", None) or present[-1]


def _is_one_column_with_commas(lines: list[str]) -> bool:
    """A name directly above numbers such as 1,5 or 1,234."""
    below = [line.strip() for line in lines[1:20]]
    is_name = "," not in lines[0] and bool(lines[0].strip()) and not _NUMBER_WITH_COMMAS.fullmatch(lines[0].strip())
    return is_name and bool(below[0]) and all(_NUMBER_WITH_COMMAS.fullmatch(line) for line in below if line)


def _is_spaced(name: str, first: str, lines: list[str]) -> bool:
    """Equally many fields in each line, and two numbers in a row, unlike a phrase or a thousands group."""
    counts = [len(re.findall(r"[^ \t]+", line)) for line in [first, *lines]]
    if len(set(counts[2:])) > 1 or counts[-1] < 2:
        return False
    if any(_TWO_NUMBERS.search(line) for line in lines):
        return True
    require(
        counts[0] != counts[-1] or not re.fullmatch(r"[-\d. ]+", lines[-1]),
        f"{name}: the spaces could separate columns or thousands. Pass --sep space or --sep ,",
    )
    return False
