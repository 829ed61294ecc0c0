"""One selection: from a FeatureSelector's parameters and data to the library, and back."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import joblib
import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.utils import check_random_state

from evowatt._confounders import Confounders
from evowatt._dataset import Dataset, read_dataset
from evowatt._effects import name_bands, read_explanation
from evowatt._frames import take
from evowatt._library import (
    Loans,
    Path,
    call,
    choice,
    enum_names,
    ffi,
    items,
    lib,
    make,
    positive,
    set_checkpoint,
    set_counts,
    spell,
    to_array,
    warn,
    whole,
)
from evowatt._names import Names
from evowatt._panel import Catalogue, set_panel
from evowatt._progress import Progress
from evowatt._run import open_runtime
from evowatt._scorer import Scorer
from evowatt._selection import (
    read_evidence,
    read_front,
    read_held_out,
    read_search,
    read_stability,
)
from evowatt._table import Codes, _word
from evowatt._target import _name_of

_TASKS = ("classification", "regression")


@dataclass(frozen=True)
class Frozen:
    """The library's model of the selected features, and the codes that it was fitted under."""

    model: bytes
    classes: Codes
    words: dict[int, Codes]
    confounders: Confounders | None
    inputs: list[int] | None = None  # the columns of X that it reads; pickles of format 1 lack them
    left_out: Sequence[int] = ()  # columns of X, which may make the groups of new rows
    target: str = "y"  # its name, for a model file


def threads_of(selector: Any) -> int | None:
    if selector.n_jobs is None:
        return None
    jobs = whole("n_jobs", selector.n_jobs, -(2**31))
    if jobs == 0:
        raise ValueError("n_jobs cannot be 0; None or -1 uses every core")
    return jobs if jobs > 0 else max(1, int(joblib.cpu_count()) + 1 + jobs)


def _read_options(selector: Any) -> Any:
    options = ffi.new("ew_select_options *", lib.ew_select_defaults())
    counts = "max_features repeats evaluations stall population islands sample bands"
    set_counts(options, 1, **{name: getattr(selector, name) for name in counts.split()})
    set_counts(
        options,
        0,
        folds=selector.folds,
        permutations=selector.permutations,
        resamples=selector.resamples,
    )
    set_counts(options.fitness, neighbours=selector.neighbours, clusters=selector.clusters)
    options.fitness.kind = choice("fitness", selector.fitness, enum_names("ew_fitness"))
    options.model = choice("model", selector.model, enum_names("ew_model_kind"))
    options.transform = choice("preprocess", selector.preprocess, enum_names("ew_transform"))
    options.all_pairs = bool(selector.all_pairs)
    options.order = choice("order", selector.order, enum_names("ew_row_order"))
    searches = choice("stage", selector.stage, ("last", "all"))
    if selector.estimator is not None:
        options.scorer_role = lib.EW_SCORER_SEARCHES if searches else lib.EW_SCORER_CHOOSES
    elif selector.scoring is not None:
        raise ValueError("scoring judges an estimator's predictions; give `estimator` too")
    for name in "prevalence", "sensitivity", "specificity":
        if getattr(selector, name) is not None:
            setattr(options, name, positive(name, getattr(selector, name)))
    if selector.time is not None:
        options.seconds = positive("time", selector.time)
    seed = selector.random_state
    if not isinstance(seed, numbers.Integral):
        seed = check_random_state(seed).randint(2**31)
    options.seed = whole("random_state", seed, 0, 2**63 - 1)
    return options


def _read_task(selector: Any) -> int:
    task = selector.task
    choice("task", task, enum_names("ew_task"))
    if task == "auto" and selector.estimator is not None:
        task = _TASKS[0] if is_classifier(selector.estimator) else task
        task = _TASKS[1] if is_regressor(selector.estimator) else task
    if task == "auto" and selector.fitness == "regression":
        task = _TASKS[1]
    return enum_names("ew_task").index(task)


def _read_dataset(
    selector: Any, table: Any, catalogue: Catalogue, y: Any, groups: Any, adjust: Any, event: Any
) -> Dataset:
    if y is None and selector.fitness != "kmeans":
        raise ValueError(
            "FeatureSelector requires y to be passed, but the target y is None; "
            "fitness='kmeans' needs none"
        )
    if event is not None and (selector.estimator is not None or selector.fitness == "kmeans"):
        raise ValueError("survival takes neither an `estimator` nor fitness='kmeans'")
    least = selector.min_class_rows
    dataset = read_dataset(
        table,
        catalogue.names,
        None if selector.fitness == "kmeans" else y,
        groups,
        adjust,
        event=event,
        task=_read_task(selector),
        min_class_rows=0 if least is None else whole("min_class_rows", least),
        categorical=catalogue.find("categorical", selector.categorical),
        keep=catalogue.find("keep", selector.keep),
    )
    for note in dataset.notes:
        warn(note)
    return dataset


def _set_positive(options: Any, asked: Any, classes: list[Any]) -> None:
    if asked is not None and asked in classes:  # to Python, True, 1 and 1.0 are one label
        asked = classes[classes.index(asked)]
    loans = Loans()
    words = ffi.new("char *[]", [loans.text(_word(label)) for label in classes])
    wanted = ffi.NULL if asked is None else loans.text(_word(asked))
    call(
        lib.ew_find_positive_class, words, len(classes), wanted, ffi.addressof(options, "positive")
    )


class Fit:
    """Holds all that the library's table and options point to."""

    def __init__(
        self,
        selector: Any,
        table: Any,
        features: Sequence[str],
        y: Any,
        groups: Any,
        adjust: Any,
        event: Any,
    ) -> None:
        self._selector, self._loans, self._options = selector, Loans(), _read_options(selector)
        catalogue, self._target_name = Catalogue(features), _name_of(y)
        dataset = _read_dataset(selector, table, catalogue, y, groups, adjust, event)
        self._groups = groups
        rows, used, self._target = dataset.rows, dataset.columns, dataset.target
        self._words = {int(used[place]): own for place, own in dataset.features.words.items()}
        self._confounders = dataset.adjustment[1] if dataset.adjustment else None
        self._table = dataset.lend(self._loans)
        panels = set_panel(self._options, self._loans, selector, catalogue, used)
        classes = list(self._target.codes) if self._target else []
        self._names = Names(features, used, panels, classes, rows, self._words)
        _set_positive(self._options, selector.positive, classes)
        self._scorer = None
        if selector.estimator is not None:
            table = table if rows.all() else take(table, rows)
            self._scorer = Scorer(selector, self._options.seed, table, self._names, self._words)
            self._options.scorer = self._loans.callback("ew_subset_scorer *", self._scorer)

    def run(self, checkpoint: Path | None, resume: bool) -> dict[str, Any]:
        """Returns the selector's fitted attributes."""
        selector, options, loans = self._selector, self._options, self._loans
        set_checkpoint(options, loans, checkpoint, resume)
        machine = threads_of(selector), selector.devices, selector.energy_weight
        with Progress(selector.verbose) as progress, open_runtime(*machine) as runtime:
            options.progress = progress.callback(loans)
            with loans.raising():
                made = ffi.gc(
                    make(lib.ew_select, runtime.handle, self._table, options), lib.ew_selection_free
                )
            run = runtime.finish()
        fitted = {**self._read(made), "run_": run, "energy_": run.energy}
        for note in items(made.notes, made.note_count):
            warn(spell(note))
        held_out = fitted["held_out_"]
        if self._scorer and self._target and held_out:
            fitted["estimator_scores_"] = self._scorer.validate(held_out, self._target.values)
        elif held_out and not held_out.beats_chance:
            warn(held_out.verdict[0])
        return fitted

    def _read(self, selection: Any) -> dict[str, Any]:
        names = self._names
        if selection.bands.count:
            names = replace(names, groups=name_bands(selection.bands, names))
        front = read_front(selection, names)
        selected = next(subset for subset in front if subset.selected)
        support = np.zeros(len(names.features), bool)
        support[selected.indices] = True
        inputs = names.columns[to_array(selection.inputs, selection.input_count)].tolist()
        words = {new: self._words[old] for new, old in enumerate(inputs) if old in self._words}
        model = (
            ffi.buffer(selection.frozen.bytes, selection.frozen.size)[:] if self._target else b""
        )
        task, held_out = "clustering", None
        if self._target:
            task = _TASKS[not names.classes] if self._target.events is None else "survival"
            held_out = read_held_out(selection, names, self._target, self._groups)
        return {
            "support_": support,
            "selected_": selected,
            **read_evidence(selection, names),
            "front_": front,
            **read_explanation(selection, names),
            "held_out_": held_out,
            "estimator_scores_": None,
            "stability_": read_stability(selection, names),
            "search_": read_search(selection, names, task),
            "_frozen": Frozen(
                model,
                self._target.codes if self._target else {},
                words,
                self._confounders,
                inputs,
                np.delete(np.arange(len(names.features)), names.columns).tolist(),
                target=self._target_name,
            ),
        }
