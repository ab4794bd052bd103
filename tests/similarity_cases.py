"""A made-up table, and the similarity of any table as one number."""

import numpy as np

import simaudit

RANDOM = np.random.default_rng(0).lognormal(sigma=0.5, size=(700, 7)).round(2)


def value(data, metric="cot2", **options):
    return simaudit.dataset_similarity(data, metric=metric, **options).results[0].value
