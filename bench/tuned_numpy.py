"""The fastest leave-one-out 5-NN error that we could write in NumPy."""

import numpy as np
from common import Array

SUBSETS_AT_ONCE = 20
ROWS_AT_ONCE = 256
NEIGHBOURS = 5


def errors(columns: Array, y: Array, subsets: Array) -> Array:
    """`columns` is z-scored float32 with a feature a row; `subsets` has a subset a row."""
    rows = len(y)
    batch = SUBSETS_AT_ONCE if rows <= ROWS_AT_ONCE else 1
    wrong = np.zeros(len(subsets))
    for first in range(0, len(subsets), batch):
        chosen = columns[subsets[first : first + batch]]
        # One more dimension carries the norms, so a single product ranks the neighbours.
        norms = np.einsum("sfr,sfr->sr", chosen, chosen)[:, None]
        right = np.concatenate([chosen, -0.5 * norms], axis=1)
        left = np.concatenate([chosen, np.ones_like(norms)], axis=1).transpose(0, 2, 1)
        for top in range(0, rows, ROWS_AT_ONCE):
            own = np.arange(top, min(top + ROWS_AT_ONCE, rows))
            closeness = (left[:, top : top + ROWS_AT_ONCE] @ right).reshape(-1, rows)
            lines, near = np.arange(len(closeness)), np.tile(own, len(chosen))
            labels = np.empty((NEIGHBOURS, len(lines)), np.int8)
            for k in range(NEIGHBOURS):
                closeness[lines, near] = -np.inf
                near = closeness.argmax(axis=1)
                labels[k] = y[near]
            votes = (labels[:, None] == labels).sum(axis=1, dtype=np.int8)
            winners = labels[votes.argmax(axis=0), lines].reshape(len(chosen), -1)
            wrong[first : first + batch] += (winners != y[own]).sum(axis=1)
    return wrong / rows
