"""Files of any formats as one table, with their columns matched by name."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import Cells, whole
from simaudit.cells.numbers import NumberStyle
from simaudit.errors import require
from simaudit.remarks import note
from simaudit.runtime import in_order
from simaudit.sources.layout.source import LaidOutSource
from simaudit.sources.many.remarks import lacking_columns, summed_up
from simaudit.sources.options import match_names
from simaudit.sources.pieces import PiecedSource, joined
from simaudit.sources.source import BATCH_BYTES, MOST_HELD_BYTES, NOT_READ, Batch, Source
from simaudit.sources.stored import StoredFile
from simaudit.table import RowOrigins
from simaudit.wording import listing

# One number with a decimal comma, perhaps with its unit. A date such as 01.02.2026 does not match.
_COMMA_NUMBER = (
    r"^[^\d.,]*(?:\d{1,3}(?:\.\d{3})+|\d*|\d{1,3}(?:[ '’\x{a0}\x{202f}]\d{3})+)(?:,\d+)?(?:[eE][-+]?\d+)?[^\d.,]*$"
)


@dataclass
class Member:
    file: StoredFile
    source: Source
    positions: list[int]  # of its columns in the whole table
    keys: dict[int, str | None]  # the columns that its folders' names hold


class FilesSource(PiecedSource):
    def __init__(self, name: str, opened: Sequence[tuple[StoredFile, Source]]) -> None:
        super().__init__(name)
        sources = [source for _, source in opened]
        for source in sources:
            require(not source.is_baseline, f"{source.name} is a baseline. Move it out of {name}.")
        self._position_of: dict[str, int] = {}
        placed = {names: self._place(names) for names in dict.fromkeys(tuple(source.names) for source in sources)}
        self._members = []
        for file, source in opened:
            keys, positions = file.partition_keys(), placed[tuple(source.names)]
            by_position = dict(zip(self._place(list(keys)), keys.values(), strict=True))
            self._members.append(Member(file, source, positions, by_position))
        self.set_names(self._position_of)
        self.is_typed = all(source.is_typed for source in sources)
        self.estimated_rows = sum(source.estimated_rows for source in sources)
        self.estimated_bytes = sum(source.estimated_bytes for source in sources)
        self.reading = {
            key: " or ".join(dict.fromkeys(source.reading[key] for source in sources if key in source.reading))
            for key in dict.fromkeys(key for source in sources for key in source.reading)
        } | {"files": str(len(sources))}
        self._settle_mark(sources)

    def _place(self, names: Sequence[str]) -> list[int]:
        """Where these columns lie in the whole table, which gains those that are new."""
        known = match_names(names, list(self._position_of)) if names else {}
        return [self._position_of.setdefault(known.get(name, name), len(self._position_of)) for name in names]

    def _settle_mark(self, sources: Sequence[Source]) -> None:
        """Where the files disagree, those with a decimal comma are respelled."""
        styles = [source.style for source in sources if isinstance(source, LaidOutSource)]
        with_comma = [source for source in sources if source.style.mark == ","]
        with_point = [source for source in sources if source.style.mark == "." and not source.style.doubted]
        self.respells = bool(with_comma and with_point)
        if self.respells:
            names = listing((source.name for source in with_comma), 3)
            self.remarks += note(f"{self.name}: read a decimal comma in {names}, and a point in the other files.")
            self.style = NumberStyle()
        elif styles:
            self.style = with_comma[0].style if with_comma else min(styles, key=lambda style: len(style.doubted))

    def read(self, as_written: Collection[str] = (), skipped: Collection[str] = ()) -> Batch:
        return joined(list(self.pieces(as_written, skipped, MOST_HELD_BYTES)), len(self.names))

    def pieces(
        self, as_written: Collection[str], skipped: Collection[str], most_at_once: int = BATCH_BYTES
    ) -> Iterator[Batch]:
        def pieces_of(member: Member) -> tuple[Member, Iterable[Batch]]:
            own = dict(zip(member.source.names, (self.names[at] for at in member.positions), strict=True))
            wishes = [{name for name in own if own[name] in wish} for wish in (as_written, skipped)]
            # Small files are read ahead on the cores. A large one is streamed when its turn comes.
            is_small = member.source.estimated_bytes <= most_at_once
            return member, [member.source.read(*wishes)] if is_small else member.source.batches(*wishes)

        self.remarks += lacking_columns(
            self.name,
            [name for name in self.names if name not in skipped],
            {str(m.file.within): {self.names[at] for at in (*m.positions, *m.keys)} for m in self._members},
        )
        self.origins, rows = RowOrigins(), 0
        for member, pieces in in_order(pieces_of, self._members):
            self.origins.add(member.file.name, rows)
            for piece in pieces:
                rows += piece.rows
                yield self._widened(piece, member, skipped)
        self.remarks += summed_up(self.name, [member.source.remarks for member in self._members])

    def _widened(self, piece: Batch, member: Member, skipped: Collection[str]) -> Batch:
        found: dict[int, Cells] = dict(zip(member.positions, piece.columns, strict=True))
        if self.respells and isinstance(member.source, LaidOutSource) and member.source.style.mark == ",":
            for at in (at for own, at in enumerate(member.positions) if own in member.source.layout.typed):
                found[at] = _with_decimal_point(found[at])
        if not self.is_typed:  # so that their spelling does not depend on which files share a batch
            found |= {at: cells.cast(pa.string()) for at, cells in found.items() if cells.type == pa.bool_()}

        def cells(at: int) -> Cells:
            if at in found:
                return found[at]
            return pa.repeat(pa.scalar(member.keys.get(at), pa.string()), piece.rows)

        return replace(
            piece, columns=[NOT_READ if name in skipped else cells(at) for at, name in enumerate(self.names)]
        )


def _with_decimal_point(cells: Cells) -> Cells:
    if not pa.types.is_string(cells.type):
        return cells
    cells = whole(cells)
    respelled = pc.replace_substring(pc.replace_substring(cells, ".", ""), ",", ".")
    return pc.if_else(pc.match_substring_regex(cells, _COMMA_NUMBER), respelled, cells)
