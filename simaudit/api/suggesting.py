"""suggest."""

from collections.abc import Sequence
from typing import Unpack

from simaudit.api.job import CommonOptions, start_job
from simaudit.checks.rules.parts import PartReader
from simaudit.checks.suggestions.draft import FEWEST_CELLS
from simaudit.checks.suggestions.drafting import draft_rules
from simaudit.columns.choosing import left_out, present
from simaudit.columns.loading import require_rows
from simaudit.remarks import warning
from simaudit.results import Input, SuggestedRule, SuggestResult
from simaudit.runtime import require_memory
from simaudit.sources.opening import Data, open_source
from simaudit.table import Tally
from simaudit.wording import counted
from simaudit.writers.toml import toml_comment, toml_lines


def suggest(data: Data, **keywords: Unpack[CommonOptions]) -> SuggestResult:
    """Draft rules that the table keeps, and that later tables like it are likely to keep."""
    with start_job(keywords) as job:
        job = job.as_gate()
        source = open_source(data, job.options)
        remarks = job.check_names(source.names)
        skipped = {name: meaning.reason for name, meaning in left_out(job.options, source.names).items()}
        names = [name for name in source.names if name not in skipped]
        needed = source.estimated_bytes * len(names) / max(1, len(source.names))
        require_memory(
            needed, f"Loading {source.name}", "Draft the rules from its latest weeks, or from fewer --columns."
        )
        reader = PartReader(source, job.options, names)
        part = reader.whole()
        require_rows(source.name, part.rows)
        columns = [part.column(name) for name in names]
        reader.refuse_unclear_marks()
        rules = tuple(draft_rules(part, columns, present(job.options.id, names)))
        if part.rows < FEWEST_CELLS:
            remarks += warning(f"{source.name} has too few rows to draft rules for columns. It takes {FEWEST_CELLS}.")
        for column in columns:
            if (unreadable := column.tally_unreadable(Tally())).count:
                remarks += warning(
                    f"Column {column.name} has {counted(unreadable.count, 'unreadable cell')} ({unreadable.where()}), "
                    "so no rule was drafted for its values."
                )
        heading = f"Drafted by simaudit suggest from {source.name} ({counted(part.rows, 'row')}). Review each rule."
        return SuggestResult(
            input=Input(source.name, part.rows, tuple(names), skipped, source.reading, source.location),
            rules=rules,
            toml=_as_toml(heading, rules),
            **job.fields_of(source.remarks + remarks),
        )


def _as_toml(heading: str, rules: Sequence[SuggestedRule]) -> str:
    lines = ["", toml_comment(heading)]  # the file that it is added to may not end its last line
    for draft in rules:
        lines += ["", *map(toml_comment, draft.evidence), "[[rules]]", *toml_lines(draft.rule)]
    return "\n".join(lines) + "\n"
