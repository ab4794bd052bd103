"""check."""

from typing import Unpack

from simaudit.api.issue_file import IssueFile, IssuesWanted
from simaudit.api.job import CommonOptions, start_job
from simaudit.checks.rules.freshness import Now
from simaudit.checks.rules.rule import RULE
from simaudit.checks.rules.rulebook import Rulebook
from simaudit.checks.rules.tallying import Manner
from simaudit.columns.choosing import check_names, present
from simaudit.columns.names import is_id_name
from simaudit.errors import require
from simaudit.remarks import warning
from simaudit.results import CheckResult, Input
from simaudit.results.findings import failures_first, none_fail
from simaudit.sources.opening import Data, open_source
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Source


def check(data: Data, *, issues: IssuesWanted = None, **keywords: Unpack[CommonOptions]) -> CheckResult:
    """Whether every row keeps the rules of the settings.

    `issues` is a file to write the offending cells to. False keeps none, which saves memory where there are millions.
    """
    with start_job(keywords) as job:
        settings = job.settings
        if settings.severity:
            job.as_gate()  # refuses a misspelt check, which might have been meant as `rule`
        require(settings.is_on(RULE), f"{settings.origin} turns rules off. Remove {RULE} from its [severity].")
        require(
            settings.rules,
            " ".join([*settings.remarks.warnings, "There are no [[rules]] to check."])
            + " Name a file that has some with --config, or draft them: simaudit suggest DATA >> simaudit.toml",
        )
        require(
            not (job.options.columns or job.options.exclude),
            "check reads the columns that the rules name. Drop --columns and --exclude.",
        )
        rulebook = Rulebook(settings)
        issue_file = IssueFile(issues, [data, settings.origin, *rulebook.referenced])
        source = open_source(data, job.options)
        check_names(job.options, source.names)
        labels = _label_columns(source, job.options) if issue_file.is_wanted else ()
        ruling = rulebook.judge(source, job.options, Manner(Now.by_the_wall_clock(), issue_file.is_wanted, labels))
        remarks = source.remarks + rulebook.remarks
        if not ruling.rows and not ruling.findings:
            remarks += warning(f"{source.name} has no data rows. To fail on that, add the rule rows = {{ min = 1 }}.")
        return CheckResult(
            passed=none_fail(ruling.findings),
            findings=failures_first(ruling.findings),
            checks=(RULE,),
            input=Input(
                source.name, ruling.rows, tuple(rulebook.columns_in(source)), {}, source.reading, source.location
            ),
            rules=ruling.outcomes,
            issue_table=issue_file.finish(ruling.issues, source),
            referenced=rulebook.referenced,
            **job.fields_of(remarks),
        )


def _label_columns(source: Source, options: ReadOptions) -> list[str]:
    """Finding an id with no repeats, as audit does, would take reading every column."""
    return present(options.id, source.names) or [name for name in source.names[:1] if is_id_name(name)]
