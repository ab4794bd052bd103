"""Audit data quality through similarity."""

from importlib import import_module
from typing import TYPE_CHECKING

from simaudit.errors import SimauditError

if TYPE_CHECKING:
    from simaudit.api.auditing import audit
    from simaudit.api.baseline import save_baseline
    from simaudit.api.checking import check
    from simaudit.api.comparison import compare_methods
    from simaudit.api.drift import detect_drift
    from simaudit.api.duplicates import find_duplicates
    from simaudit.api.job import CommonOptions
    from simaudit.api.matrices import matrix
    from simaudit.api.metrics import metrics
    from simaudit.api.monitoring import accept, monitor
    from simaudit.api.outliers import find_outliers
    from simaudit.api.pairs import pairwise
    from simaudit.api.similarity import dataset_similarity
    from simaudit.api.suggesting import suggest
    from simaudit.results import (
        AcceptResult,
        AuditResult,
        BaselineResult,
        CheckResult,
        ClosePair,
        ColumnSummary,
        ComparedValue,
        ComparisonResult,
        Difference,
        DriftResult,
        DuplicateGroup,
        DuplicatesResult,
        Finding,
        Gate,
        Input,
        MatrixResult,
        MethodValue,
        MetricInfo,
        MetricsResult,
        MonitorResult,
        NotRun,
        OddValue,
        Origin,
        Outlier,
        OutliersResult,
        PairValue,
        PairwiseResult,
        Recommendation,
        Result,
        RuleOutcome,
        Segment,
        Severity,
        SimilarityResult,
        SuggestedRule,
        SuggestResult,
        TableLikeness,
        Verdict,
    )
    from simaudit.similarity.measures.catalog import bregman

__version__ = "0.1.0"
__all__ = [
    "AcceptResult",
    "AuditResult",
    "BaselineResult",
    "CheckResult",
    "ClosePair",
    "ColumnSummary",
    "CommonOptions",
    "ComparedValue",
    "ComparisonResult",
    "Difference",
    "DriftResult",
    "DuplicateGroup",
    "DuplicatesResult",
    "Finding",
    "Gate",
    "Input",
    "MatrixResult",
    "MethodValue",
    "MetricInfo",
    "MetricsResult",
    "MonitorResult",
    "NotRun",
    "OddValue",
    "Origin",
    "Outlier",
    "OutliersResult",
    "PairValue",
    "PairwiseResult",
    "Recommendation",
    "Result",
    "RuleOutcome",
    "Segment",
    "Severity",
    "SimauditError",
    "SimilarityResult",
    "SuggestResult",
    "SuggestedRule",
    "TableLikeness",
    "Verdict",
    "accept",
    "audit",
    "bregman",
    "check",
    "compare_methods",
    "dataset_similarity",
    "detect_drift",
    "find_duplicates",
    "find_outliers",
    "matrix",
    "metrics",
    "monitor",
    "pairwise",
    "save_baseline",
    "suggest",
]

# Imported on first use, so that `simaudit --help` never loads pandas. Any other name above is in `results`.
_HOMES = {
    "CommonOptions": "api.job",
    "accept": "api.monitoring",
    "audit": "api.auditing",
    "bregman": "similarity.measures.catalog",
    "check": "api.checking",
    "compare_methods": "api.comparison",
    "dataset_similarity": "api.similarity",
    "detect_drift": "api.drift",
    "find_duplicates": "api.duplicates",
    "find_outliers": "api.outliers",
    "matrix": "api.matrices",
    "metrics": "api.metrics",
    "monitor": "api.monitoring",
    "pairwise": "api.pairs",
    "save_baseline": "api.baseline",
    "suggest": "api.suggesting",
}


# Hidden from type checkers, which would otherwise accept any name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'simaudit' has no attribute '{name}'")
        return getattr(import_module(f"simaudit.{_HOMES.get(name, 'results')}"), name)


def __dir__() -> list[str]:
    return __all__
