"""metrics."""

from typing import Unpack

import numpy as np

from simaudit.api.job import CommonOptions, start_job
from simaudit.api.preparation import Preparation
from simaudit.columns.loading import load
from simaudit.results import MetricInfo, MetricsResult, Recommendation
from simaudit.similarity.measures.advice import recommend
from simaudit.similarity.measures.catalog import ANY, MEASURES, MODERATE, resolve
from simaudit.sources.opening import Data
from simaudit.table import Kind

_SAMPLED_ROWS = 20_000  # more would not change the advice


def metrics(data: Data | None = None, **keywords: Unpack[CommonOptions]) -> MetricsResult:
    """List the measures and, given a table, say which suit it."""
    listed = tuple(
        MetricInfo(m.name, m.formula, m.range, m.direction, "" if m.domain in (ANY, MODERATE) else m.domain.wanted)
        for m in MEASURES.values()
    )
    with start_job(keywords) as job:
        options = job.options
        if data is None:
            return MetricsResult(input=None, metrics=listed, recommended=())
        table = load(data, options)
        only_text = bool(table.of_kind(Kind.TEXT)) and not table.of_kind(Kind.NUMBER)
        numeric, described, remarks = Preparation(resolve("cot2"), text=only_text, takes_scale=False).numeric(table)
        if only_text:
            advice = {"cot2": "only text columns: in dataset-sim --text, rows are alike where their text is equal"}
        else:
            step = max(1, len(numeric) // _SAMPLED_ROWS)
            advice = recommend(np.stack([cells[::step] for cells in numeric.columns]), bool(table.of_kind(Kind.TEXT)))
        recommended = tuple(Recommendation(*item) for item in advice.items())
        return MetricsResult(input=described, metrics=listed, recommended=recommended, **job.fields_of(remarks))
