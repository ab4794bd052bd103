"""What `baseline` says that it stored is what the file holds."""

import pandas as pd

import simaudit


def saved(**columns):
    result = simaudit.save_baseline(pd.DataFrame(columns), "baseline.parquet")
    return " ".join(result.notes), list(pd.read_parquet("baseline.parquet").dropna(axis=1, how="all"))


def test_four_rows_leave_no_values():
    note, filled = saved(pay=[101.5, 202, 303, 404])
    assert filled == [] and "The baseline holds no values," in note


def test_only_columns_with_values_are_named_and_the_extremes_are_owned_up_to():
    note, filled = saved(pay=[101.5, 202, 303, 404, 505, 606], bonus=[7.5, 8.5, None, None, None, None])
    assert filled == ["pay"] and "6 rows of pay, coarsened" in note and "extremes" in note


def test_categories_have_no_extremes():
    note, filled = saved(plan=["basic", "plus"] * 10)
    assert filled == ["plan"] and "20 rows of plan" in note and "extremes" not in note
