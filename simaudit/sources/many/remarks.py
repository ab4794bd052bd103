"""What there is to say about the files of one table."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from simaudit.remarks import Remarks, note, warning
from simaudit.wording import counted, listing

_MOST_NOTES = 5  # daily files mostly repeat one note, each under its own name


def lacking_columns(table: str, names: Sequence[str], columns_by_file: Mapping[str, Collection[str]]) -> Remarks:
    """Columns that the same files lack make one warning."""
    columns_by_lackers = defaultdict(list)
    for name in names:
        if lackers := tuple(file for file, columns in columns_by_file.items() if name not in columns):
            columns_by_lackers[lackers].append(name)
    remarks = Remarks()
    for lackers, columns in columns_by_lackers.items():
        remarks += warning(
            f"{table}: {listing(lackers)} {'lacks' if len(lackers) == 1 else 'lack'} the "
            f"column{'s' * (len(columns) > 1)} {listing(columns, 10)}, counted as missing there."
        )
    return remarks


def passed_over(table: str, files: Sequence[str]) -> Remarks:
    return note(f"{table}: passed over {listing(files, 10)}, as no part of the table.") if files else Remarks()


def summed_up(table: str, of_files: Sequence[Remarks]) -> Remarks:
    """Every warning, and the notes of the first few files."""
    noted = [remarks.notes for remarks in of_files if remarks.notes]
    notes = [text for notes in noted[:_MOST_NOTES] for text in notes]
    if len(noted) > _MOST_NOTES:
        notes.append(f"{table}: reading {counted(len(noted) - _MOST_NOTES, 'more file')} also gave notes.")
    return Remarks(tuple(notes), tuple(text for remarks in of_files for text in remarks.warnings))
