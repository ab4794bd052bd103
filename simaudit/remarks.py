"""What a report says besides its result. Each step returns its own remarks, and the command adds them up."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Remarks:
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()  # what `--quiet` prints and `--strict` fails on

    def __add__(self, other: "Remarks") -> "Remarks":
        notes, warnings = self.notes + other.notes, self.warnings + other.warnings
        return Remarks(tuple(dict.fromkeys(notes)), tuple(dict.fromkeys(warnings)))


def note(message: str) -> Remarks:
    return Remarks(notes=(message,))


def warning(message: str) -> Remarks:
    return Remarks(warnings=(message,))
