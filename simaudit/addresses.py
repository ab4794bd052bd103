"""What a table's name can hold besides a path: a scheme, a password, a # and wildcards."""

import glob
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

_SCHEME = re.compile(r"[A-Za-z][\w+.:-]+://")
_HOST = r"(?:\[[^\]@]*\]|[^@/?#:,\[]*)(?::\d*)?"
# An @ may follow the hosts only in the options or the # of a named database. Any other still belongs to the login.
_AFTER_LOGIN = re.compile(rf"{_HOST}(?:,{_HOST})*(?:/[^@?#]*(?:[?#].*)?|[?#][^@]*)?", re.DOTALL)
_PASSWORD_OPTION = re.compile(r"(?<=[?&])(\w*(?:password|secret|token)\w*=)([^&#]*)", re.IGNORECASE)
_PASSWORD_SETTING = re.compile(r"(?<![\w?&])((?:ssl)?password\s*=\s*)('[^']*'|[^\s']+)", re.IGNORECASE)
HIDDEN = "***"


@dataclass(frozen=True, repr=False)
class Address:
    """scheme://user:password@rest. People paste passwords unescaped, which a URL parser would cut at # or /."""

    scheme: str
    user: str
    password: str | None
    rest: str

    @classmethod
    def of(cls, text: str) -> "Address | None":
        if not (scheme := _SCHEME.match(text)):
            return None
        body = text[scheme.end() :]
        starts = [0, *(sign.end() for sign in re.finditer("@", body))]
        start = next((start for start in starts if _AFTER_LOGIN.fullmatch(body, start)), starts[-1])
        user, colon, password = body[: max(0, start - 1)].partition(":")
        return cls(scheme[0].removesuffix("://").lower(), user, password if colon else None, body[start:])

    def __str__(self) -> str:
        rest = _PASSWORD_OPTION.sub(rf"\1{HIDDEN}", self.rest)
        return f"{self.scheme}://{self.user}{'@' * bool(self.user)}{rest}"

    def for_driver(self, scheme: str) -> str:
        """Up to the #, with the passwords escaped."""
        login = _escaped(self.user) + ("" if self.password is None else f":{_escaped(self.password)}")
        rest = _PASSWORD_OPTION.sub(lambda found: found[1] + _escaped(found[2]), self.rest.partition("#")[0])
        return f"{scheme}://{login}{'@' * bool(login)}{rest}"


def _escaped(text: str) -> str:
    return quote(unquote(text, errors="surrogateescape"), safe="", errors="surrogateescape")


def secrets_in(name: str) -> dict[str, str]:
    """Each stretch of a name that holds a password, and what to show in its place."""
    found = [*_PASSWORD_OPTION.finditer(name), *_PASSWORD_SETTING.finditer(name)]
    secrets = {match[0]: match[1] + HIDDEN for match in found}
    scheme = _SCHEME.search(name)
    if scheme and (address := Address.of(name[scheme.start() :])) and address.password:
        return {f":{address.password}@": "@"} | secrets
    return secrets


def without_secrets(text: str, secrets: dict[str, str] | None = None) -> str:
    """With no `secrets` given, the text is taken for a name."""
    for secret, shown in (secrets_in(text) if secrets is None else secrets).items():
        text = text.replace(secret, shown)
    return text


def readings_of(name: str) -> Iterator[tuple[str, str | None]]:
    """The ways to take a name as a place and what follows its #. The first place that exists is meant."""
    yield name, None
    for sign in reversed(list(re.finditer("#", name))):
        yield name[: sign.start()], name[sign.end() :]


def exists(name: str) -> bool:
    try:
        return bool(name) and Path(name).expanduser().exists()
    except PermissionError:
        raise
    except (OSError, RuntimeError):  # too long for a path, as a query can be, or the ~ of no user
        return False


def has_wildcards(name: str) -> bool:
    return any(sign in name for sign in "*?[")


def split_glob(pattern: str) -> tuple[str, str]:
    """The folders before the first wildcard, with their last separator, and the rest."""
    start = 0
    for separator in re.finditer(r"[/\\]", pattern):
        if has_wildcards(pattern[start : separator.start()]) and not exists(pattern[: separator.start()]):
            break
        start = separator.end()
    return pattern[:start], pattern[start:]


def local_paths(name: str) -> list[Path]:
    """The files and folders on this machine that a table's name stands for."""
    if _SCHEME.match(name) and not exists(name):
        return []
    for place, _ in readings_of(name):
        if exists(place):
            return [Path(place).expanduser()]
    folder, pattern = split_glob(name)
    if not has_wildcards(pattern) or not exists(folder or "."):
        return []
    root = Path(folder).expanduser()
    return [root / match for match in sorted(glob.glob(pattern, root_dir=root, recursive=True))]  # noqa: PTH207
