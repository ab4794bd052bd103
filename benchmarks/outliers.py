"""Outlier ranking and speed against scikit-learn, on the real tables that it ships; and the cost of an audit."""

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import robust_scale
from timing import SIMAUDIT, best, duration, header, normal_file, normal_table, process, row

import simaudit

_SEEDS = 10
TABLES = {
    "iris": datasets.load_iris,
    "wine": datasets.load_wine,
    "breast cancer": datasets.load_breast_cancer,
    "diabetes": datasets.load_diabetes,
    "digits": datasets.load_digits,
}


def _faulty(values, labels, random):
    """3% of rows damaged: half by one value moved 4 standard deviations, half by cells from other rows."""
    damaged, is_odd = values.copy(), np.zeros(len(values), bool)
    for number, at in enumerate(random.choice(len(values), max(6, len(values) * 3 // 100), replace=False)):
        is_odd[at] = True
        columns = random.choice(
            np.flatnonzero(values.std(axis=0)), 1 if number % 2 else values.shape[1] // 2, replace=False
        )
        for column in columns:
            moved = values[at, column] + random.choice([-4, 4]) * values[:, column].std()
            damaged[at, column] = moved if number % 2 else random.choice(values[:, column])
    return damaged, is_odd


def _rare_class(values, labels, random):
    """The first class thinned to 2% of the rest."""
    usual = np.flatnonzero(labels != 0)
    kept = np.append(usual, random.choice(np.flatnonzero(labels == 0), max(3, len(usual) // 50), replace=False))
    return values[kept], labels[kept] == 0


def _aucs(values, is_odd):
    scores = (
        simaudit.find_outliers(values).scores,
        -IsolationForest(random_state=0).fit(values).score_samples(values),
        -LocalOutlierFactor().fit(robust_scale(values)).negative_outlier_factor_,
    )
    return [roc_auc_score(is_odd, score) for score in scores]


def main():
    header(
        f"Outlier ranking, mean ROC AUC of {_SEEDS} seeds",
        "Table",
        "Outliers",
        "simaudit",
        "IsolationForest",
        "LocalOutlierFactor",
    )
    means = []
    for name, load in TABLES.items():
        for kind, make in (("planted faults", _faulty), ("rare class", _rare_class))[: 1 if name == "diabetes" else 2]:
            runs = [_aucs(*make(*load(return_X_y=True), np.random.default_rng(seed))) for seed in range(_SEEDS)]
            means.append(np.mean(runs, axis=0))
            row(name, kind, *(f"{auc:.3f}" for auc in means[-1]))
    row("**mean**", "", *(f"**{auc:.3f}**" for auc in np.mean(means, axis=0)))

    header("Speed", "Job", "simaudit", "Peer", "Its time", "simaudit ÷ peer")
    frame = normal_table(50_000, 20)
    ours, theirs = (
        best(lambda: simaudit.find_outliers(frame)),
        best(lambda: LocalOutlierFactor(n_jobs=-1).fit(frame), 2),
    )
    row("outliers, 50,000 × 20", duration(ours), "LocalOutlierFactor", duration(theirs), f"{ours / theirs:.2f}")
    path = normal_file(1_000_000, 20)
    ours, theirs = process(SIMAUDIT, "audit", path, repeats=2, cold=True)[0], best(lambda: pd.read_csv(path))
    row(
        "audit, 1,000,000 × 20, whole process",
        duration(ours),
        "pandas.read_csv",
        duration(theirs),
        f"{ours / theirs:.1f}",
    )
