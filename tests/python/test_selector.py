"""FeatureSelector among scikit-learn's tools."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn
from evowatt import EvowattWarning, FeatureSelector
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from support import planted


def short(**parameters):
    return FeatureSelector(**{"evaluations": 1000, **parameters})


@pytest.mark.filterwarnings("ignore")
def test_check_estimator():
    estimator_checks.check_estimator(FeatureSelector())
    for name in (
        "check_dataframe_column_names_consistency",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
    ):
        getattr(estimator_checks, name)("FeatureSelector", short(folds=0))


def test_frames_keep_their_types_and_survive_pickling(study):
    X = study.drop(columns="y").set_index(np.arange(90)[::-1])
    selector = short(keep=["colour", "f0"], max_features=3).set_output(transform="pandas")
    pd.testing.assert_frame_equal(
        selector.fit_transform(X, study.y), X[selector.selected_.features]
    )
    copy = pickle.loads(pickle.dumps(selector))
    assert copy.get_feature_names_out().tolist() == selector.selected_.features
    assert copy.held_out_.accuracy.low == selector.held_out_.accuracy.low < copy.held_out_.accuracy
    assert (copy.apply(X).values == selector.apply(X).values).all()
    with pytest.raises(ValueError, match="feature names"):
        selector.transform(X[X.columns[::-1]])


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_a_pickle_of_format_1_predicts_as_it_did():
    stored = Path(__file__).with_name("format-1") / "selector.pickle"
    selector, X, probabilities = pickle.loads(stored.read_bytes())
    assert (selector.apply(X).probabilities == probabilities).all()
    assert (selector.held_out_.model, selector.held_out_.blend) == ("knn", None)
    assert selector.transform(X).shape == (len(X), selector.selected_.size)


def test_apply_finds_confounders_by_name_and_refuses_new_sites(study):
    X = study.drop(columns="y")
    adjust = pd.DataFrame({"site": ["n", "s"] * 45, "age": np.linspace(20, 80, 90) % 7})
    adjust["weight"] = 100 * X.f0.fillna(0)
    selector = short(keep="f0", folds=0, model="linear").fit(X, study.y, adjust=adjust)
    expected = selector.apply(X, adjust=adjust.to_numpy()).probabilities
    found = selector.apply(X, adjust=adjust[["site", "weight", "age"]]).probabilities
    np.testing.assert_array_equal(found, expected)
    with pytest.raises(ValueError, match="lacks the column 'age'"):
        selector.apply(X, adjust=adjust.drop(columns="age"))
    with pytest.raises(ValueError, match="'site' holds 'west'"):
        selector.apply(X, adjust=adjust.assign(site="west"))
    with pytest.warns(EvowattWarning, match="average correction"):
        selector.apply(X, adjust=adjust.assign(site="west"), allow_new_sites=True)


def test_sparse_stays_sparse():
    X, y = planted(features=20)
    reduced = short(max_features=3).fit_transform(scipy.sparse.coo_matrix(X), y)
    assert scipy.sparse.issparse(reduced) and (reduced.toarray() == X[:, :3]).all()


def test_grid_search_and_routed_groups():
    X, y = planted(features=20, shift=1.5)
    pipeline = make_pipeline(short(folds=0), GaussianNB())
    grid = GridSearchCV(pipeline, {"featureselector__max_features": [1, 3]}, cv=2).fit(X, y)
    assert grid.best_estimator_[0].get_support(indices=True).tolist() == [0, 1, 2]
    groups = np.arange(80) // 4
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline.set_params(featureselector__folds=3)
        found = cross_validate(
            pipeline, X, y, cv=GroupKFold(2), params={"groups": groups}, return_estimator=True
        )
    assert (np.ptp(found["estimator"][0][0].held_out_.fold_of.reshape(-1, 4), axis=1) == 0).all()


class Spy(ClassifierMixin, BaseEstimator):
    """Is right only with the column "secret", and notes the rows that it is given."""

    calls = None

    def fit(self, X, y):
        self.classes_, self.rows_ = np.unique(y), set(X.index)
        return self

    def predict(self, X):
        Spy.calls.append((self.rows_, set(X.index)))
        return np.where(X.index % 2 * ("secret" in X), "b", "a")


def test_an_estimator_steers_the_search_and_never_sees_held_out_rows(monkeypatch):
    monkeypatch.setattr(Spy, "calls", [])
    X = pd.DataFrame(planted(rows=24, features=4, shift=0)[0], columns=["u", "v", "secret", "w"])
    y, groups = np.array(["a", "b"] * 12), np.arange(24) // 2
    selector = FeatureSelector(
        estimator=Spy(), stage="all", cv=2, folds=2, resamples=0, islands=1, evaluations=30
    )
    selector.fit(X, y, groups)
    assert selector.selected_.features == ["secret"] and selector.selected_.search_loss == -1
    assert selector.estimator_scores_.tolist() == [1, 1]
    folds = [set(np.flatnonzero(selector.held_out_.fold_of[0] == k)) for k in (0, 1)]
    assert all(not {*groups[[*training]]} & {*groups[[*tests]]} for training, tests in Spy.calls)
    assert {frozenset(training | tests) for training, tests in Spy.calls[:-2]} == {
        frozenset(rows) for rows in (range(24), *folds)
    }
    assert Spy.calls[-2:] == [(folds[1], folds[0]), (folds[0], folds[1])]


def test_an_estimators_held_out_scores_are_its_own():
    X = planted(features=10, shift=0)[0]
    y = 100 * (X[:, 2] - X[:, 7]) + np.random.default_rng(5).normal(size=80)
    selector = short(
        estimator=Ridge(), scoring="neg_mean_squared_error", folds=2, cv=2, max_features=3
    ).fit(X, y)
    assert {2, 7} <= set(selector.selected_.indices)
    for fold, subset in enumerate(selector.held_out_.selected_by_fold):
        tests, own = selector.held_out_.fold_of[0] == fold, X[:, subset.indices]
        errors = Ridge().fit(own[~tests], y[~tests]).predict(own[tests]) - y[tests]
        assert selector.estimator_scores_[fold] == pytest.approx(-np.mean(errors**2))


def test_an_estimators_exception_arrives_and_leaves_no_old_fit():
    X, y = planted(features=5)
    selector = short().fit(X, y)
    with pytest.raises(ZeroDivisionError):
        selector.set_params(estimator=GaussianNB(), scoring=lambda *_: 1 / 0).fit(X, y)
    with pytest.raises(sklearn.exceptions.NotFittedError):
        selector.transform(X)


def test_noise_is_called_noise():
    with pytest.warns(EvowattWarning, match="no better than chance") as caught:
        short().fit(*planted(shift=0))
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"max_features": 0}, "max_features must be a whole number"),
        ({"max_features": 2.5}, "max_features must be a whole number"),
        ({"max_features": 1, "keep": ["f0", "f1"]}, "keep names 2 features, and max_features=1"),
        ({"folds": 1}, "^folds must be from 2"),
        ({"fitness": "best"}, "fitness must be one of 'auto', 'margin'"),
        ({"keep": ["nothing"]}, "'nothing', which is no column"),
        ({"costs": {"f0": 1}}, "costs needs a number from 0 up for 'colour'"),
        ({"feature_groups": [1, 2]}, "2 items for 14 columns"),
        ({"scoring": "f1"}, "give `estimator` too"),
        ({"task": "regression"}, "'well' is not a number"),
        ({"devices": "cuda:99"}, "no device 'cuda:99'"),
        ({"energy_weight": 2}, "from 0 to 1"),
        ({"random_state": -1}, "random_state must be"),
    ],
)
def test_bad_parameters(study, parameters, words):
    with pytest.raises(ValueError, match=words):
        short(**parameters).fit(study.drop(columns="y"), study.y)


@pytest.mark.parametrize(
    ("cell", "words"), [("n.d.", "'n.d.' is not a number"), (1e39, "float32 limit")]
)
def test_bad_cells_are_named(study, cell, words):
    X = study.drop(columns="y").astype({"f3": object})
    X.loc[4, "f3"] = cell
    with pytest.raises(ValueError, match=f"row 4, column 'f3': .*{words}"):
        short().fit(X, study.y)


def test_a_word_among_a_targets_numbers_makes_no_classes(study):
    y = (study.f0.fillna(0).round(1).astype(str)).mask(study.index == 7, "high")
    with pytest.raises(ValueError, match="row 7, column 'f0': 'high' is not a number"):
        short().fit(study.drop(columns="y"), y)


def test_a_row_without_a_group_is_refused(study):
    with pytest.raises(ValueError, match="row 89 has no group"):
        short().fit(
            study.drop(columns="y"), study.y, groups=["a", "b", "c", "d"] * 22 + ["a", np.nan]
        )


def test_plots(study, tmp_path):
    from matplotlib import pyplot

    X = study.drop(columns="y").rename(columns={"colour": r"$\nonsense$"})
    selector = short().fit(X, study.y)
    figure = selector.plot()
    figure.savefig(tmp_path / "figure.svg")
    effects, _, scores, stability, _, energy = figure.axes
    assert list(effects.lines[0].get_xdata()) == [own.size for own in selector.effects_]
    assert list(scores.lines[0].get_ydata()) == [
        own.balanced_accuracy for own in selector.held_out_.by_size
    ]
    assert r"$\nonsense$" in [label.get_text() for label in stability.get_yticklabels()]
    assert ("estimated" in energy.get_legend().get_title().get_text()) == bool(
        selector.energy_.estimate
    )
    assert len(short(fitness="kmeans").fit(X).plot().axes) == 2
    pyplot.close("all")
