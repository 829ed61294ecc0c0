"""Takes an AnnData apart. Any other X passes through, and anndata is never imported."""

import sys
from typing import Any

import numpy as np
import scipy.sparse

from evowatt._frames import dense


def is_anndata(X: Any) -> bool:
    return all(hasattr(type(X), name) for name in ("X", "obs", "obs_names", "var_names"))


def matrix_of(X: Any) -> Any:
    if not is_anndata(X):
        return X
    matrix = X.X
    if matrix is None:
        raise ValueError("the AnnData has no matrix in .X; put the layer to select from there")
    if hasattr(matrix, "to_memory"):  # it is backed by a file
        return matrix.to_memory()
    return matrix if scipy.sparse.issparse(matrix) else np.asarray(matrix)


def header_of(X: Any) -> Any:
    """What has the names of X's columns: for an AnnData, a frame without rows."""
    if not is_anndata(X):
        return X
    return sys.modules["pandas"].DataFrame(np.empty((0, X.shape[1])), columns=X.var_names)


def with_row_names(X: Any, selected: Any) -> Any:
    """Some of an AnnData's columns, as a frame of pandas."""
    return sys.modules["pandas"].DataFrame(dense(selected), index=X.obs_names)


def _from_obs(X: Any, parameter: str, names: list[str]) -> Any:
    for name in names:
        if name not in X.obs.columns:
            listed = ", ".join(map(repr, X.obs.columns[:20])) or "none"
            raise ValueError(
                f"{parameter} names {name!r}, which is no column of obs; it has {listed}"
            )
    return X.obs[names]


def _in_order(X: Any, parameter: str, given: Any) -> Any:
    """A series or frame whose rows have names goes by them."""
    if given.index.equals(X.obs_names) or given.index.inferred_type != "string":
        return given
    if not (given.index.is_unique and X.obs_names.is_unique):
        raise ValueError(f"{parameter} cannot be matched to obs_names, since names repeat")
    for name in X.obs_names[~X.obs_names.isin(given.index)][:1]:
        raise ValueError(f"{parameter} has no row named {name!r}, which obs_names has")
    return given.loc[X.obs_names]


def annotation(X: Any, parameter: str, given: Any) -> Any:
    """y, groups or adjust, which may name a column of obs; adjust may name several."""
    if not is_anndata(X):
        return given
    if isinstance(given, str):
        return _from_obs(X, parameter, [given])[given]
    if parameter == "adjust" and isinstance(given, list | tuple):
        words = all(isinstance(name, str) for name in given)
        if words and (len(given) != X.shape[0] or set(given) <= set(X.obs.columns)):
            return _from_obs(X, parameter, list(given))
    return _in_order(X, parameter, given) if hasattr(given, "iloc") else given
