"""Sparse matrices, AnnData and polars give what arrays and pandas give."""

import datetime
import tracemalloc

import anndata
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from evowatt import FeatureSelector
from sklearn.naive_bayes import GaussianNB

pytestmark = pytest.mark.filterwarnings("ignore::evowatt.EvowattWarning")


def short(**settings):
    return FeatureSelector(3, **{"evaluations": 240, "folds": 2, "n_jobs": 1, **settings})


def outcome(selector):
    losses = [subset.search_loss for subset in selector.front_]
    return list(selector.selected_.indices), losses, selector._frozen.model


def counts(rows=80, genes=220):
    random = np.random.default_rng(0)
    y = random.permutation(rows) % 2
    means = random.lognormal(-1.5, 1.2, genes) * random.lognormal(0, 0.3, (rows, 1))
    means[:, 3:6] = 1 + 6 * y[:, None]
    X = random.poisson(means)
    X[11] = 0
    return X, y


def cells(matrix=scipy.sparse.csr_matrix):
    X, y = counts()
    obs = pd.DataFrame(
        {
            "state": pd.Categorical(np.array(["resting", "active"])[y]),
            "donor": [f"d{row % 8}" for row in range(len(y))],
            "batch": pd.Categorical(["a", "b", "b", "a"] * 20),
            "age": np.linspace(20, 70, len(y)),
        },
        index=[f"cell{row}" for row in range(len(y))],
    )
    var = pd.DataFrame(index=[f"gene{i}" for i in range(X.shape[1])])
    frame = pd.DataFrame(X, obs.index, var.index)
    return anndata.AnnData(matrix(X.astype(np.float32)), obs, var), frame


def untidy(X):
    """Rows out of order, and each value as two halves."""
    own = scipy.sparse.csc_array(X[::-1])
    parts = np.repeat(own.data / 2, 2), np.repeat(len(X) - 1 - own.indices, 2), 2 * own.indptr
    return scipy.sparse.csc_array(parts, X.shape)


@pytest.mark.parametrize(
    "settings",
    [{}, {"categorical": [0, 7], "keep": [7]}, {"estimator": GaussianNB(), "preprocess": "log"}],
)
@pytest.mark.parametrize("sparse", [scipy.sparse.csr_matrix, untidy])
def test_a_sparse_matrix_gives_the_dense_result(sparse, settings):
    X, y = counts()
    X[:, 1], y[20] = np.arange(len(X)), 5  # a column and a row that are left out
    given = sparse(X)
    before = given.indices.copy()
    one, other = short(**settings).fit(X, y), short(**settings).fit(given, y)
    assert one.search_.preprocess == settings.get("preprocess", "cpm")
    assert outcome(one) == outcome(other)
    np.testing.assert_array_equal(one.estimator_scores_, other.estimator_scores_)
    np.testing.assert_array_equal(one.transform(X), other.transform(given))
    np.testing.assert_array_equal(one.apply(X).probabilities, other.apply(given).probabilities)
    assert (given.indices == before).all()


def test_a_sparse_matrix_is_never_made_dense():
    X = scipy.sparse.random_array((2000, 2500), density=0.01, format="csr", rng=0)
    tracemalloc.start()
    short(folds=0, preprocess="log").fit(X, np.arange(2000) % 2).apply(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 2500  # a quarter of it in float32


def test_an_infinity_in_a_sparse_matrix_is_named():
    X, y = counts()
    selector, bad = short().fit(X, y), X.astype(float)
    bad[9, 4] = np.inf
    for use in (selector.apply, lambda table: short().fit(table, y)):
        with pytest.raises(ValueError, match=r"row 9.*'x4'"):
            use(scipy.sparse.csr_array(bad))


@pytest.mark.parametrize("matrix", [scipy.sparse.csr_matrix, np.asarray])
def test_anndata_gives_the_result_of_its_frame(matrix):
    data, frame = cells(matrix)
    obs, adjust = data.obs, ["batch", "age"]
    one = short().fit(frame, obs["state"], obs["donor"], adjust=obs[adjust])
    other = short().fit(data, "state", "donor", adjust=adjust)
    assert outcome(one) == outcome(other) and one.selected_.features == other.selected_.features
    assert list(other.feature_names_in_) == list(data.var_names)
    expected = one.apply(frame, adjust=obs[adjust]).values
    assert (other.apply(data[:, ::-1], "state", adjust=adjust).values == expected).all()
    np.testing.assert_array_equal(other.transform(data), one.transform(frame))
    framed = other.set_output(transform="pandas").transform(data)
    assert list(framed.index) == list(data.obs_names) and list(framed) == one.selected_.features


def test_anndata_matches_labels_by_name_and_may_be_on_disk(tmp_path):
    data, frame = cells()
    expected = short(preprocess="none").fit(data, "state")
    labels = data.obs["state"]
    assert outcome(short(preprocess="none").fit(data, labels[::-1])) == outcome(expected)
    with pytest.raises(ValueError, match="y has no row named 'cell0'"):
        short().fit(data, labels[1:])
    with pytest.raises(ValueError, match=r"groups names 'mouse'.*it has 'state', 'donor'"):
        short().fit(data, "state", "mouse")
    with anndata.settings.override(allow_write_nullable_strings=True):
        anndata.AnnData(data.X).write_h5ad(tmp_path / "cells.h5ad")
    backed = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")
    assert outcome(short(preprocess="none").fit(backed, labels.to_numpy())) == outcome(expected)
    assert (expected.transform(data).toarray() == frame[expected.selected_.features]).all(axis=None)


def as_polars(frame):
    cells = frame.astype(object).where(frame.notna(), None)
    return pl.DataFrame({name: cells[name].tolist() for name in frame})


@pytest.mark.parametrize("settings", [{}, {"preprocess": "snv"}])
def test_polars_gives_the_result_of_pandas(study, settings):
    study["seen"] = [datetime.date(2020, 1, 1 + row % 28) for row in range(len(study))]
    study["site"] = pd.Categorical(["a", "A", "b"] * 30)
    own = as_polars(study).with_columns(pl.col("site").cast(pl.Categorical))
    groups = np.arange(len(study)) // 2
    one = short(**settings).fit(
        study.drop(columns=["y", "site"]), study["y"], groups, adjust=study["site"]
    )
    other = short(**settings).fit(
        own.drop("y", "site"), own["y"], pl.Series(groups), adjust=own["site"]
    )
    assert outcome(one) == outcome(other)
    found = other.apply(own[:, ::-1], own["y"], adjust=own.select("site"))
    assert (found.values == one.apply(study, adjust=study["site"]).values).all()
    with pytest.raises(TypeError, match=r"X\.collect\(\)"):
        short().fit(own.lazy(), own["y"])


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_output_keeps_each_type(library):
    y = np.arange(60) % 2
    values = np.random.default_rng(0).normal(size=(60, 4))
    values[:, 3] += 5 * y
    frame = pd.DataFrame(values, columns=list("abcd")).assign(
        site=["u", "v", "w"] * 20, n=np.arange(60) % 7
    )
    own = as_polars(frame)
    selector = short(keep=["site", "n"]).set_output(transform="polars")
    small = selector.fit_transform(own if library == "polars" else frame, y)
    assert small.schema == {"d": pl.Float64, "site": pl.String, "n": pl.Int64}
    assert small.equals(own.select("d", "site", "n"))
    other = selector.set_output(transform="pandas").transform(own)
    pd.testing.assert_frame_equal(other, frame[["d", "site", "n"]])
