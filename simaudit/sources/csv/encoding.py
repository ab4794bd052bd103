"""Which encoding a text file has: the one its byte order mark names, or the detector's guess."""

import codecs
import re

from chardetng_py import EncodingDetector

from simaudit.errors import require
from simaudit.remarks import Remarks, note
from simaudit.wording import quoted

_MARKED = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")  # UTF-32's mark starts like UTF-16's
# The detector uses the web's names, which stand for the Windows supersets of Python's codecs.
_WEB_NAMES = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "Big5": "cp950"}
_SAMPLE_BYTES = 2**16  # the detector is slow, and its guess has settled by then


def stated_encoding(name: str, first_bytes: bytes, given: str | None) -> str | None:
    """What the user or the byte order mark says, as a codec that neither adds nor removes the mark."""
    marked = next((codec for codec in _MARKED if first_bytes.startswith("\ufeff".encode(codec))), None)
    if given is None:
        return marked
    codec = codecs.lookup(given).name.removesuffix("-sig")
    if codec not in ("utf-16", "utf-32"):
        return codec
    require(
        marked and marked.startswith(codec),
        f"{name} lacks the byte order mark of {codec}. Leave out --encoding, or name {codec}-le or {codec}-be.",
    )
    return marked


def guess_encoding(name: str, lines: bytes) -> tuple[str, Remarks]:
    sample = b"\n".join(line for line in lines.splitlines() if not line.isascii())[:_SAMPLE_BYTES]
    detector = EncodingDetector()
    detector.feed(sample + b"\n" * (len(sample) < _SAMPLE_BYTES), last=False)
    # With no country to go by, it reads a lone £ as the Polish Ł.
    guess = detector.guess(tld=b"uk", allow_utf8=True)
    encoding = codecs.lookup(_WEB_NAMES.get(guess, guess)).name
    if encoding == "utf-8":
        return encoding, Remarks()
    words = re.split(r'[ \t\n,;|"]', sample.decode(encoding, "replace"))
    word = next(word for word in words if not word.isascii())
    return encoding, note(
        f"{name}: guessed the encoding {encoding}, which reads {quoted(word)}. If that is garbled, pass --encoding."
    )
