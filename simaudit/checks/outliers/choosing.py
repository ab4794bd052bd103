"""The columns that outliers are sought in."""

from dataclasses import dataclass, field

from simaudit.profiles.privacy import unmasked
from simaudit.profiles.profile import Profile
from simaudit.remarks import Remarks, warning
from simaudit.table import Column, Kind, Role, Table
from simaudit.wording import listing


@dataclass(frozen=True)
class ScoredColumns:
    own: list[Column]
    reference: list[Column] | None = None  # the same columns of its sample
    remarks: Remarks = field(default_factory=Remarks)


def scored_columns(table: Table, reference: Profile | None) -> ScoredColumns:
    if reference is None:
        return ScoredColumns([c for c in table.of_kind(Kind.NUMBER, Kind.TEXT) if c.meaning.role is not Role.FREE_TEXT])
    texts = {column.name: column for column in table.of_kind(Kind.TEXT)}
    reference = unmasked(reference, lambda name: texts[name].categories[1].to_pylist() if name in texts else [])
    known = [column for column in reference.sample.columns if reference.columns[column.name].kind is column.kind]
    shared = [c for c in known if c.name in table.by_name and table.by_name[c.name].kind is c.kind]
    remarks = Remarks()
    if absent := [column.name for column in known if column not in shared]:
        remarks = warning(
            f"Outliers were scored without these columns of the reference, which {table.name} lacks: {listing(absent)}."
        )
    return ScoredColumns([table.by_name[column.name] for column in shared], shared, remarks)
