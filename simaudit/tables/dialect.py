"""Settles a text file's encoding and separator from its first lines."""

import codecs
import re
from pathlib import Path

from charset_normalizer import from_bytes

from simaudit.errors import SimauditError, require
from simaudit.tables.limits import LONGEST_LINE

SEPARATORS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
_HEAD_BYTES = 2**20
_HEAD_LINES = 12
_QUOTED = re.compile(r'"[^"]*"')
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
        matches = from_bytes(head, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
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


def find_separator(lines: list[str]) -> str:
    # The middle of the head is clear of titles and footers.
    used = [line for line in lines if line.strip()]
    middle = used[len(used) // 3 :][:20] if len(used) > 9 else used
    bare = [line for line in _QUOTED.sub("x", "".join(middle)).splitlines() if line.strip()]
    present = [sep for sep in SEPARATORS if sum(sep in line for line in bare) >= len(bare) / 2 > 0]
    first = _QUOTED.sub("x", used[0]) if used else ""
    if not present:
        in_first = [sep for sep in SEPARATORS if sep in first]  # every row is short
        aligned = all(len(line.split()) > 1 and re.search(r"(?:^|\s)[-+]?[\d.]+(?:\s|$)", line) for line in bare[1:])
        is_spaced = aligned and len(bare) > 1 and len({len(line.split()) for line in [first, *bare]}) == 1
        return in_first[0] if in_first else " " if is_spaced and _has_bare_numbers(bare[1:]) else ","
    if present == [","]:
        # One named column of numbers with commas in them.
        is_named = "," not in first and not any(map(str.isdigit, first)) and first.strip().count(" ") < 1
        return ";" if is_named and all(_NUMBER_WITH_COMMAS.fullmatch(line.strip()) for line in bare[1:]) else ","
    if len(present) == 1:
        return present[0] if any(present[0] in line for line in used[: len(used) // 3 + 1]) else ","
    # A separator occurs equally often in every line, the header too; a decimal comma seldom does.
    usual = {sep: max(line.count(sep) for line in bare) for sep in present}
    steady = [sep for sep in present if all(line.count(sep) == usual[sep] for line in [first, *bare])]
    if len(steady) == 1:
        return steady[0]
    if len(steady) == 2 and steady[0] == ",":
        return steady[1]
    from clevercsv import Detector  # slow to import

    sample = "".join(line[:1000].rstrip("\r\n") + "\n" for line in middle)
    return getattr(Detector().detect(sample, delimiters=present), "delimiter", None) or present[-1]


def _has_bare_numbers(lines: list[str]) -> bool:
    """Two numbers with only space between them, which a phrase, a unit or a thousands group would not have."""
    return any(re.search(r"\d\s+[-+]?(?:\d{1,2}|\d{4,}|\d*\.\d+)(?:\s|$)", line) for line in lines)
