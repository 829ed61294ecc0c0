"""One way to read arrays, sparse matrices, and the frames of pandas and polars.

Neither library is imported unless the caller asks for its frames.
"""

import importlib
import sys
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.utils import check_array

from evowatt._library import Array

_ALL = slice(None)


def is_polars(given: Any, kind: str = "DataFrame") -> bool:
    return isinstance(given, getattr(sys.modules.get("polars"), kind, ()))


def is_frame(table: Any) -> bool:
    return is_polars(table) or (hasattr(table, "iloc") and table.ndim == 2)


def is_series(given: Any) -> bool:
    return is_polars(given, "Series") or (hasattr(given, "iloc") and given.ndim == 1)


def as_table(given: Any, name: str, least_rows: int = 1) -> Any:
    """A data frame as it is; anything else as an array or a sparse matrix."""
    if is_polars(given, "LazyFrame"):
        raise TypeError(f"{name} is a LazyFrame; give {name}.collect()")
    if is_frame(given) and given.shape[0] >= least_rows and given.shape[1]:
        return given
    return check_array(
        given,
        dtype=None,
        accept_sparse="csc",
        ensure_all_finite=False,
        ensure_min_samples=least_rows,
        input_name=name,
    )


def dense(table: Any) -> Any:
    return table.toarray() if scipy.sparse.issparse(table) else table


def take(table: Any, rows: Any = _ALL, columns: Any = _ALL) -> Any:
    """Rows and columns go by position or mask."""
    places = np.arange(table.shape[1])[columns]
    # A sparse matrix may be most of the memory, so it is not copied whole.
    if not (scipy.sparse.issparse(table) and np.array_equal(places, range(table.shape[1]))):
        own = columns if columns is _ALL else places
        table = table.iloc[:, own] if hasattr(table, "iloc") else table[:, own]
    if rows is _ALL:
        return table
    rows = np.arange(table.shape[0])[rows]
    return table.iloc[rows] if hasattr(table, "iloc") else table[rows]


def renamed(frame: Any, names: list[str]) -> Any:
    if is_polars(frame):
        return frame.rename(dict(zip(frame.columns, names)))
    return frame.set_axis(names, axis=1)


def _polars_kind(dtype: Any) -> str:
    if dtype.is_numeric() or dtype == sys.modules["polars"].Boolean:
        return "f"
    return "M" if dtype.is_temporal() else "O"


def kinds_of(table: Any) -> Array:
    """NumPy's letter for the type of each column."""
    if is_polars(table):
        return np.array([*map(_polars_kind, table.dtypes)])
    if is_frame(table):
        kinds = np.array([dtype.kind for dtype in table.dtypes.to_numpy()])
    else:
        kinds = np.full(table.shape[1], table.dtype.kind)
    if (kinds == "c").any():
        raise ValueError("Complex data not supported")
    return kinds


def is_nominal(table: Any, index: int) -> bool:
    if is_polars(table):
        polars = sys.modules["polars"]
        return isinstance(table.to_series(index).dtype, polars.Categorical | polars.Enum)
    return is_frame(table) and table.iloc[:, index].dtype.name == "category"


def cells_of(table: Any, index: int) -> Any:
    if is_polars(table):
        return np.fromiter(table.to_series(index).to_list(), object, len(table))
    if scipy.sparse.issparse(table):
        return table[:, [index]].toarray().ravel()
    return table.iloc[:, index] if is_frame(table) else table[:, index]


def numbers_of(frame: Any, dtype: Any) -> Array:
    """A gap is NaN."""
    if is_polars(frame):
        polars = sys.modules["polars"]
        frame = frame.cast(polars.Float32 if dtype == np.float32 else polars.Float64)
        return np.asarray(frame.to_numpy())
    nullable = not all(isinstance(own, np.dtype) for own in frame.dtypes.to_numpy())
    return np.asarray(frame.to_numpy(dtype, **({"na_value": np.nan} if nullable else {})))


def with_numbers(table: Any, columns: Array, values: Array) -> Any:
    """A dense copy in which those columns hold `values`, which has a row for each."""
    if is_polars(table):
        series, names = sys.modules["polars"].Series, table.columns
        return table.with_columns(
            series(names[index], own, nan_to_null=True) for index, own in zip(columns, values)
        )
    if is_frame(table):
        copy = table.copy()
        copy.isetitem(columns.tolist(), values.T)
        return copy
    table = dense(table)
    copy = table.astype(
        np.result_type(table.dtype, np.float32) if table.dtype.kind in "biuf" else object
    )
    copy[:, columns] = values.T
    return copy


def _for_polars(column: Any) -> Any:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return column.to_numpy()
    return column.astype(object).where(column.notna(), None).tolist()


def as_output(table: Any, library: str) -> Any:
    """What `set_output` asked for. Frames go column by column, so each keeps its own type."""
    if not is_frame(table) or library == ("polars" if is_polars(table) else "pandas"):
        return table
    if library not in ("pandas", "polars"):
        return table.to_numpy()
    columns = {
        str(name): table[name].to_numpy() if is_polars(table) else _for_polars(table[name])
        for name in table.columns
    }
    return importlib.import_module(library).DataFrame(columns)
