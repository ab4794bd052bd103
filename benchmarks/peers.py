"""The same measures from SciPy, scikit-learn and torch, in float64 unless a name says otherwise."""

import numpy as np
import torch
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import pairwise_distances
from sklearn.metrics.pairwise import cosine_similarity


def minmax(frame):
    values = frame.to_numpy()
    low = values.min(axis=0)
    return np.ascontiguousarray((values - low) / (values.max(axis=0) - low))


def _cot(differences):
    return (
        (np.pi / 4 * (1 - differences)).tan_()
        if torch.is_tensor(differences)
        else np.tan(np.pi / 4 * (1 - differences))
    )


def _torch_cot2(x):
    return _cot(torch.pdist(x, 1) / torch.pdist(x, 0).clamp_(min=1))


def _torch_cos(x):
    units = torch.nn.functional.normalize(torch.from_numpy(x))
    return units @ units.T


def _torch_tanimoto(x):
    x = torch.from_numpy(x)
    products, squares = x @ x.T, (x * x).sum(1)
    return products.div_((squares[:, None] + squares).sub_(products))


def _torch_cdist(x, p):
    return torch.cdist(torch.from_numpy(x), torch.from_numpy(x), p)


def _whitened(x):
    return x @ np.linalg.cholesky(np.linalg.inv(np.cov(x.T)))


def _minkowski(p, name, **options):
    return {
        "SciPy": lambda x: pdist(x, name, **options),
        "torch.pdist": lambda x: torch.pdist(torch.from_numpy(x), p),
    }


def _cos(prepare):
    return {
        "scikit-learn": lambda x: cosine_similarity(prepare(x)),
        "torch": lambda x: _torch_cos(prepare(x)),
    }


def _euclidean(prepare):
    return {
        "scikit-learn": lambda x: pairwise_distances(prepare(x)),
        "torch.cdist": lambda x: _torch_cdist(prepare(x), 2),
        "SciPy": lambda x: pdist(prepare(x)),
    }


def _torch_itakura_saito(x):
    x = torch.from_numpy(x)
    logs = x.log().sum(1)
    return (x @ x.reciprocal().T).sub_(logs[:, None] + x.shape[1]).add_(logs)


def _torch_kl(x):
    x = torch.from_numpy(x)
    logs = x.log()
    return (x @ -logs.T).add_((x * logs - x).sum(1)[:, None]).add_(x.sum(1))


# Each gives the square matrix, or the pairs above its diagonal. No peer has tanimoto or itakura-saito, or a
# matrix of kl, so those are the matrix products that one would write in torch.
PEERS = {
    "cos": _cos(lambda x: x) | {"SciPy": lambda x: 1 - pdist(x, "cosine")},
    "cot1": {
        "SciPy": lambda x: _cot(pdist(x, "chebyshev")),
        "torch.pdist float32": lambda x: _cot(torch.pdist(torch.from_numpy(x).float(), np.inf)),
    },
    "cot2": {
        "SciPy": lambda x: _cot(pdist(x, "cityblock") / np.maximum(pdist(x, "hamming") * x.shape[1], 1)),
        "torch.pdist float32": lambda x: _torch_cot2(torch.from_numpy(x).float()),
    },
    "smc": {
        "SciPy": lambda x: 1 - pdist(x, "hamming"),
        "torch.pdist": lambda x: 1 - torch.pdist(torch.from_numpy(x).float(), 0) / x.shape[1],
    },
    "jaccard": {
        "SciPy": lambda x: 1 - pdist(x.astype(bool), "jaccard"),
        "torch": lambda x: _torch_tanimoto(x).nan_to_num_(1),
    },
    "tanimoto": {"torch": _torch_tanimoto},
    "pearson": _cos(lambda x: x - x.mean(axis=1, keepdims=True)),
    "adjusted-cos": _cos(lambda x: x - x.mean(axis=0)),
    "manhattan": _minkowski(1, "cityblock"),
    "euclidean": _euclidean(lambda x: x) | _minkowski(2, "euclidean"),
    "chebyshev": _minkowski(np.inf, "chebyshev"),
    "minkowski": {"torch.pdist": lambda x: torch.pdist(torch.from_numpy(x), 3)},
    "mahalanobis": _euclidean(_whitened),
    "sqeuclidean": {
        "SciPy": lambda x: pdist(x, "sqeuclidean"),
        "scikit-learn": lambda x: pairwise_distances(x, squared=True),
    },
    "kl": {"torch": _torch_kl},
    "itakura-saito": {"torch": _torch_itakura_saito},
}


def mean_of(values):
    if values.ndim == 1:
        return float(values.mean())
    return float(values.sum() - values.diagonal().sum()) / (len(values) * (len(values) - 1))


def matrix_of(values):
    return squareform(np.asarray(values)) if values.ndim == 1 else values
