"""The guards against confident wrong answers, as Python's users meet them."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from evowatt import EvowattWarning, FeatureSelector
from scipy.signal import savgol_filter
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from support import counts, document, glucose, planted, replicates, write_table

pytestmark = pytest.mark.filterwarnings("ignore::evowatt.EvowattWarning")


def test_near_copies_share_a_fold():
    X, y, sample = replicates()
    with pytest.warns(EvowattWarning, match="near-copies"):
        selector = FeatureSelector().fit(X, y)
    assert not selector.held_out_.beats_chance and selector.search_.near_copies == 100
    assert len(set(zip(sample, selector.held_out_.fold_of[0]))) == 50


def test_counts_are_normalised_as_by_the_command(tmp_path):
    X, y = counts()
    X[:, 7] = X[:, :20].sum(axis=1) * (1 + 2 * y)
    with pytest.warns(EvowattWarning, match="normalised for depth.*preprocess='none'"):
        selector = FeatureSelector().fit(X, y)
    result = document("select", write_table(tmp_path / "t.csv", X, y), "--target", "y")["result"]
    assert selector.search_.preprocess == "cpm" and selector.confirmed_[0] == "x7"
    assert selector.held_out_.auc == result["held_out"]["auc"]
    applied = pickle.loads(pickle.dumps(selector)).apply(2 * X, y)
    assert applied.scores.accuracy > 0.9
    with pytest.raises(ValueError, match="features"):
        selector.apply(X[:, selector.support_])


def test_the_verdict_is_that_of_the_command(tmp_path):
    X, y = planted(informative=0)
    held_out = FeatureSelector().fit(X, y).held_out_
    result = document("select", write_table(tmp_path / "t.csv", X, y), "--target", "y")["result"]
    assert list(held_out.verdict) == result["held_out"]["verdict"]
    assert any("ties with lasso" in sentence for sentence in held_out.verdict)
    assert held_out.beats_lasso is held_out.beats_anova is False


def test_options_become_parameters_and_names_stay():
    X, y = planted(rows=60, features=5)
    frame = pd.DataFrame(X, columns=list("abcde"))
    frame["é --max-features 3"] = [*X[1:, 0], "pending"]
    with pytest.raises(ValueError, match=r"'é --max-features 3'.*list the column in categorical"):
        FeatureSelector().fit(frame, y)
    frame["é --max-features 3"] = np.where(y, "ill", "well")
    with pytest.warns(EvowattWarning, match=r"\(see keep\): é --max-features 3\."):
        FeatureSelector(folds=0).fit(frame, y)


def test_depth_reaches_no_model_of_the_user():
    X, y = counts(ratio=4)
    pipeline = make_pipeline(FeatureSelector(folds=0), LogisticRegression())
    assert cross_val_score(pipeline, X, y, cv=3).mean() < 0.68
    selector = FeatureSelector(max_features=4, estimator=LogisticRegression()).fit(X, y)
    assert selector.estimator_scores_.mean() < 0.68 and not selector.held_out_.beats_chance


def test_transform_gives_the_preprocessed_columns():
    X, y = planted(60, 20)
    expected = savgol_filter(X, 11, 2, deriv=2)
    selector = FeatureSelector(preprocess="derivative", folds=0).fit(X, y)
    for table in (X, scipy.sparse.csr_array(X)):
        assert selector.transform(table) == pytest.approx(expected[:, selector.support_], abs=1e-5)
    frame = pd.DataFrame(X, index=range(100, 160)).add_prefix("f").assign(colour=["a", "b"] * 30)
    selector.set_params(keep=["colour", "f3"]).set_output(transform="pandas")
    found = selector.fit_transform(frame, y)
    assert found.colour.equals(frame.colour)
    assert found.f3.to_numpy() == pytest.approx(expected[:, 3], abs=1e-5)


def test_absence_tells():
    X, y = planted(80, 40, informative=0)
    X[y == 0, 11] = np.nan
    selector = FeatureSelector(max_features=3, model="linear").fit(X, y)
    assert selector.search_.telling_gaps == ("x11",) and selector.held_out_.accuracy > 0.9


def test_pairs_and_members():
    X = np.random.default_rng(0).normal(size=(150, 500))
    selector = FeatureSelector(folds=0).fit(X, X[:, 3] * X[:, 400] > 0)
    assert (selector.confirmed_, selector.pairs_) == ([], [("x3", "x400")])
    assert {own.name for own in selector.stability_.panel if own.confirmed} == {"x3", "x400"}


def test_apply_checks_its_cohort():
    (X, y), (new, labels) = glucose(), glucose(seed=1)
    names = ["glucose", *"abcdefg"]
    selector = FeatureSelector(max_features=1).fit(pd.DataFrame(X, columns=names), y)
    with pytest.warns(EvowattWarning, match="trained on 100"):
        assert selector.apply(pd.DataFrame(X, columns=names), y).scores is None
    cohort = pd.DataFrame(new, columns=names)
    expected = selector.apply(cohort).values
    cohort["glucose"] *= 18
    with pytest.raises(ValueError, match=r"'glucose' seems to be in other units.*rescale=True"):
        selector.apply(cohort)
    assert (selector.apply(cohort, rescale=True).values == expected).mean() >= 0.95
    assert set(selector.apply(cohort, same_units=True).values) == {1}
    cohort["glucose"] = [5.0, *[np.nan] * 99]
    with pytest.warns(EvowattWarning, match="99 rows have no value"):
        assert selector.apply(cohort, labels).values.tolist() == [0, *[None] * 99]
