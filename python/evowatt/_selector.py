"""The scikit-learn selector."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.metadata_routing import UNUSED
from sklearn.utils.validation import check_is_fitted, validate_data

from evowatt import _apply
from evowatt._anndata import annotation, header_of, is_anndata, matrix_of, with_row_names
from evowatt._effects import Effect, Formula
from evowatt._fit import Fit, Frozen
from evowatt._frames import as_output, as_table, is_frame, take
from evowatt._library import Array, Path
from evowatt._matching import names_of, with_names
from evowatt._meter import Energy
from evowatt._model import save_model
from evowatt._run import Run
from evowatt._selection import HeldOut, Search, Stability, Subset
from evowatt._target import split_outcome


def _annotations(X: Any, y: Any, groups: Any, adjust: Any) -> tuple[Any, Any, Any]:
    return annotation(X, "y", y), annotation(X, "groups", groups), annotation(X, "adjust", adjust)


class FeatureSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Selects a small panel of features, and scores that procedure on rows that it never saw.

    It has the defaults of `evowatt select`, and gives the same result for the same seed. X may be
    an array, a pandas or polars frame, a sparse matrix or an AnnData, and may hold missing values
    and text columns. A parameter that is None takes the library's default.

    The search works in float32. A sparse matrix stays sparse, but is copied unless it is CSC in
    float32 and no row or column is left out. Spellings such as "ill" and "Ill" are merged unless
    the column has a categorical type. To leave a column out without grouping by it, drop it from X.

    Parameters
    ----------
    max_features : the most features, or feature groups, in a subset; 50 by default.
    keep : columns that every subset holds, by name, position or mask.
    categorical : numeric columns to read as categories, given in the same way.
    feature_groups : features that are chosen together: a label for each column, or a dictionary
        from a group's name to its columns.
    bands : for spectra, the count of contiguous bands, which are chosen whole.
    costs, max_cost : a cost for each column, or by name for columns and groups; it replaces the
        count of features as the second objective.
    task : "classification" or "regression"; "auto" infers it from the estimator or y.
    min_class_rows : rows of smaller classes are left out; 3 by default, and 1 keeps all.
    model : "blend", "knn" or "linear": the model that is optimised for and reported first.
    preprocess : "none", "log", "cpm", "snv" or "derivative", as the command's --transform; "auto"
        normalises sequencing counts for depth.
    all_pairs : whether the scan for interactions takes all features, and not the best 20,000.
    fitness : "ridge", "margin", "error", "regression", "linear", or "kmeans", which needs no y.
    neighbours, clusters : of k-NN and of k-means; 5 and 3 by default.
    estimator, scoring, cv : your own model, its score, and the number of folds that judge each
        subset. The folds keep groups whole. A `random_state` of None in it is set to the seed.
    stage : with "last", the estimator only chooses among the panel sizes that the search found.
        With "all", it scores every subset, of which each fold and the final selection try up to
        `evaluations` (4,000 by default).
    folds : of the validation; 5 by default. 0 skips it, which suits an outer cross-validation.
    repeats, permutations : validations with other folds, and on shuffled targets for a p-value.
    positive, prevalence : the class that a test is for, and its share for PPV and NPV.
    sensitivity, specificity : give one, to choose a threshold on training rows that reaches it.
    order : whether rows follow each other in "time", or are "independent".
    resamples : the number of searches on resampled rows; 0 for one search on all rows.
    evaluations, time, stall : stop by subsets tried, by seconds, or by generations without gain.
    population, islands, sample : of each search; `sample` is the most rows that it scores on.
    random_state : the seed. None or a RandomState draws one.
    n_jobs : threads; by default every core that is allowed. If given, also the processes that
        fit `estimator`.
    devices : "auto", or ids such as "cpu,cuda:0".
    energy_weight : plans the run, from 0 for the least time to 1 for the least energy.
    verbose : whether to show progress; by default only a notebook does.

    Attributes
    ----------
    selected_, support_ : the panel, and its mask.
    confirmed_, pairs_ : the features, and the pairs of them, that pass tests against all columns.
    effects_, confirmed_effects_ : the direction, size and class means of each of those features.
    formula_ : the panel's linear score, in the table's units.
    positive_, threshold_ : the positive class, and any threshold on its probability.
    spectrum_ : for spectra, the mean of each column.
    front_ : the best subset at each size or cost.
    held_out_ : scores with intervals, beside those of lasso, ANOVA and all features.
    estimator_scores_ : the score of `estimator` on each held-out fold.
    stability_ : how often resamples and folds chose each feature, and correlated substitutes.
    search_ : the task, the seed, why the search stopped, and its convergence.
    run_, energy_ : the seconds, the workers and the joules.
    """

    # A group that is routed to the outer folds must not cross the inner ones either.
    __metadata_request__fit: ClassVar[dict[str, Any]] = {
        "groups": True,
        "checkpoint": UNUSED,
        "resume": UNUSED,
    }

    selected_: Subset
    support_: Array
    confirmed_: list[str]
    pairs_: list[tuple[str, str]]
    effects_: list[Effect]
    confirmed_effects_: list[Effect]
    formula_: Formula | None
    positive_: Any
    threshold_: float | None
    spectrum_: Array | None
    front_: list[Subset]
    held_out_: HeldOut | None
    estimator_scores_: Array | None
    stability_: Stability
    search_: Search
    run_: Run
    energy_: Energy
    _frozen: Frozen
    min_class_rows: int | None = None  # pickles of release 0.1.0 lack it

    # Pickles of format 1 lack these.
    preprocess: str = "auto"
    all_pairs: bool = False
    bands: int | None = None
    positive: Any = None
    prevalence: float | None = None
    sensitivity: float | None = None
    specificity: float | None = None

    def __init__(
        self,
        max_features: int | None = None,
        *,
        keep: Any = None,
        categorical: Any = None,
        feature_groups: Any = None,
        bands: int | None = None,
        costs: Any = None,
        max_cost: float | None = None,
        task: str = "auto",
        min_class_rows: int | None = None,
        model: str = "auto",
        preprocess: str = "auto",
        all_pairs: bool = False,
        fitness: str = "auto",
        neighbours: int | None = None,
        clusters: int | None = None,
        estimator: Any = None,
        scoring: Any = None,
        cv: int = 3,
        stage: str = "last",
        folds: int | None = None,
        repeats: int = 1,
        permutations: int = 0,
        positive: Any = None,
        prevalence: float | None = None,
        sensitivity: float | None = None,
        specificity: float | None = None,
        order: str = "auto",
        resamples: int | None = None,
        evaluations: float | None = None,
        time: float | None = None,
        stall: int | None = None,
        population: int | None = None,
        islands: int | None = None,
        sample: int | None = None,
        random_state: int | np.random.RandomState | None = 1,
        n_jobs: int | None = None,
        devices: str | Sequence[str] = "auto",
        energy_weight: float | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.max_features = max_features
        self.keep = keep
        self.categorical = categorical
        self.feature_groups = feature_groups
        self.bands = bands
        self.costs = costs
        self.max_cost = max_cost
        self.task = task
        self.min_class_rows = min_class_rows
        self.model = model
        self.preprocess = preprocess
        self.all_pairs = all_pairs
        self.fitness = fitness
        self.neighbours = neighbours
        self.clusters = clusters
        self.estimator = estimator
        self.scoring = scoring
        self.cv = cv
        self.stage = stage
        self.folds = folds
        self.repeats = repeats
        self.permutations = permutations
        self.positive = positive
        self.prevalence = prevalence
        self.sensitivity = sensitivity
        self.specificity = specificity
        self.order = order
        self.resamples = resamples
        self.evaluations = evaluations
        self.time = time
        self.stall = stall
        self.population = population
        self.islands = islands
        self.sample = sample
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.devices = devices
        self.energy_weight = energy_weight
        self.verbose = verbose

    def fit(
        self,
        X: Any,
        y: Any = None,
        groups: Any = None,
        *,
        event: Any = None,
        adjust: Any = None,
        checkpoint: Path | None = None,
        resume: bool = False,
    ) -> "FeatureSelector":
        """Searches and validates. Ctrl-C stops it.

        `groups` names each row's subject: a subject's rows are held out together. `adjust` has
        confounders, such as batch or age, whose effects the search and its scores leave out.
        With `event`, which is true or false, `y` is the time to that event or to censoring.
        With an AnnData, these and `y` may name columns of `obs`, and a series with named rows is
        matched to `obs_names`. `checkpoint` is a file for the run's state; with `resume`, the run
        continues from that file if it exists.
        """
        # A fit that fails must not leave an earlier panel under this table's names.
        for name in [name for name in vars(self) if name.endswith("_") or name == "_frozen"]:
            delattr(self, name)
        X = with_names(X, self)
        y, groups, adjust = _annotations(X, y, groups, adjust)
        y, event = split_outcome(y, annotation(X, "event", event))
        table = as_table(matrix_of(X), "X", least_rows=2)
        validate_data(self, with_names(header_of(X), self), skip_check_array=True)
        names = getattr(self, "feature_names_in_", None)
        features = [f"x{i}" for i in range(table.shape[1])] if names is None else names.tolist()
        work = Fit(self, table, features, y, groups, adjust, event)
        for name, value in work.run(checkpoint, resume).items():
            setattr(self, name, value)
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns, after any preprocessing. X needs exactly the columns of the fit.

        Sparse input stays sparse unless it is preprocessed. Under `set_output`, each column of a
        frame keeps its type.
        """
        check_is_fitted(self)
        as_they_are = self.search_.preprocess == "none" or not self._frozen.model
        if as_they_are and not is_frame(X) and not is_anndata(X):
            return super().transform(X)
        # Columns go first, or one of text or dates that was not selected would set the dtype.
        X = with_names(X, self)
        validate_data(self, with_names(header_of(X), self), skip_check_array=True, reset=False)
        if as_they_are:
            selected = take(matrix_of(X), columns=self.selected_.indices)
        else:
            selected = _apply.preprocess(self, as_table(matrix_of(X), "X"))
        own = getattr(self, "_sklearn_output_config", {})
        library = own.get("transform", get_config()["transform_output"])
        if is_anndata(X) and library != "default":
            selected = with_row_names(X, selected)
        return as_output(selected, library)

    def apply(
        self,
        X: Any,
        y: Any = None,
        groups: Any = None,
        *,
        event: Any = None,
        adjust: Any = None,
        model: str = "auto",
        allow_new_sites: bool = False,
        rescale: bool = False,
        same_units: bool = False,
    ) -> _apply.Predictions:
        """Predicts new rows as `evowatt apply` does, and scores them if `y` is given.

        A frame's columns are found by name, so it may have others, in any order.
        A feature that seems to be in other units is refused. `rescale` gives each feature the mean
        and deviation that it had in the fit, and `same_units` takes the values as they are.
        Pass `adjust` if the fit had it. A batch or site that the fit lacked is refused, unless
        `allow_new_sites` gives it the mean correction. Training rows are not scored.
        """
        check_is_fitted(self)
        y, groups, adjust = _annotations(X, y, groups, adjust)
        y, event = split_outcome(y, annotation(X, "event", event))
        table, header = as_table(matrix_of(X), "X"), header_of(X)
        names = names_of(header)
        if names is None or not hasattr(self, "feature_names_in_"):
            validate_data(self, with_names(header, self), skip_check_array=True, reset=False)
        options = _apply.read_options(model, rescale, same_units)
        return _apply.apply(self, table, names, y, event, groups, adjust, options, allow_new_sites)

    def save(self, path: Path) -> None:
        """Writes the command's `model` file, for `evowatt apply`, `evowatt.Model` and R."""
        check_is_fitted(self)
        save_model(self, path)

    def plot(self, kind: str | None = None, ax: Any = None) -> Any:
        """Draws one kind of plot and returns the Axes; without a kind, a Figure of all it has.

        The kinds are "effects", "predictions", "scores", "stability", "spectrum", "front" and
        "energy".
        """
        check_is_fitted(self)
        from evowatt import _plots  # matplotlib is optional

        return _plots.plot(self, kind, ax)

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return self.support_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "support_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.target_tags.required = self.fitness != "kmeans"
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        tags.non_deterministic = self.time is not None
        return tags
