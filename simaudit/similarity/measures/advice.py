"""Which measures suit a table."""

import numpy as np

from simaudit.wording import percent

_SPARSE = 0.7  # share of zeros, from which shared zeros are half of all that two rows hold


def recommend(values: np.ndarray, has_text: bool) -> dict[str, str]:
    """Measure names with reasons, best first. `values` are unscaled, one table column per array row."""
    zeros = float(np.mean(values == 0))
    share = percent(round(zeros, 2))
    if ((values == 0) | (values == 1)).all():
        if zeros >= _SPARSE:
            reason = f"sparse yes/no data ({share} zeros): shared zeros should not count as likeness"
            return {"jaccard": reason, "cos": "also ignores shared zeros, and is milder on rows of unequal size"}
        return {"smc": f"dense yes/no data ({share} zeros): a shared no means as much as a shared yes"}
    if zeros >= _SPARSE:
        return {
            "cos": f"sparse data ({share} zeros): ignores shared zeros and compares direction",
            "tanimoto": "ignores shared zeros too, but also sees magnitude",
        }
    advice = {
        "cot2": "dense numbers: sees magnitude, through the mean difference"
        + ("; dataset-sim --text brings in the text columns" if has_text else ""),
        "cot1": "when one large difference should make two rows unlike",
        "euclidean": "a true distance, for clustering or where magnitude matters",
    }
    varying = values[np.ptp(values, axis=1) > 0][:300]
    if len(varying) > 1 and values.shape[1] > 2 * len(varying):
        correlations = np.corrcoef(varying / np.abs(varying).max(axis=1, keepdims=True))
        if np.abs(correlations[np.triu_indices(len(varying), 1)]).max() > 0.8:
            advice["mahalanobis"] = "some columns are strongly correlated; this counts them once"
    if (values > 0).all() and np.allclose(values.sum(axis=0), values[:, 0].sum(), rtol=1e-3) and len(values) > 1:
        advice = {"kl": "every row has the same sum, like a probability distribution", **advice}
    sizes = np.abs(values).mean(axis=1)
    if len(values) >= 8 and sizes.max() <= 20 * np.median(sizes) <= 400 * sizes.min():
        advice["pearson"] = "many columns of like size, as in a series: compares shape, whatever the level"
    else:
        advice["cos"] = "when the shape of a row matters and its size does not"
    return advice
