"""Measures of yes/no rows, on packed bits."""

from typing import Any

import numpy as np

from simaudit.similarity.measures.encoded_rows import Encoding, Fold, Rows


def mismatches(a: Any, b: Any) -> Any:
    return np.bitwise_count(np.bitwise_xor(a, b))


def matching_share(total: Any, ties: Any, norms: Any, constants: Any) -> Any:
    return (constants[0] - total) / constants[0]


def overlap_share(total: Any, ties: Any, norms: Any, constants: Any) -> Any:
    # The ones of both rows plus their mismatches count the union twice.
    return 1 - 2 * total / np.maximum(norms + total, 1)


def _packed_bits(values: np.ndarray) -> np.ndarray:
    bits = np.zeros((-(-len(values) // 64) * 64, values.shape[1]), np.uint8)
    bits[: len(values)] = values
    octets = np.einsum("k,wkn->wn", 2 ** np.arange(8, dtype=np.uint8), bits.reshape(-1, 8, values.shape[1]))
    return np.ascontiguousarray(np.ascontiguousarray(octets.T).view(np.uint64).T)


def encode_smc(values: np.ndarray, how: Encoding) -> Rows:
    return Rows(Fold(mismatches, np.add, matching_share), _packed_bits(values), (float(len(values)),), how.compiled)


def smc_sums(values: np.ndarray) -> np.ndarray:
    ones = values.sum(axis=1)
    zeros = values.shape[1] - ones
    return ((ones - zeros) @ values + zeros.sum()) / len(values) - 1


def encode_jaccard(values: np.ndarray, how: Encoding) -> Rows:
    fold = Fold(mismatches, np.add, overlap_share)
    return Rows(fold, _packed_bits(values), compiled=how.compiled, norms=values.sum(axis=0))
