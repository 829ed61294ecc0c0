"""What a selection found, copied out of the library."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evowatt._library import Array, enum_names, items, known, lib, record, text, to_array
from evowatt._names import Names
from evowatt._rows import Diagnosis, HeldOutRows, read_diagnosis, read_rows, read_subjects
from evowatt._scores import (
    ClassScores,
    Estimate,
    RiskGroups,
    Scores,
    read_class_report,
    read_estimate,
    read_risk_groups,
    read_scores,
)
from evowatt._target import Target

_CONTENDERS = {
    "selection": lib.EW_SELECTION,
    "lasso": lib.EW_LASSO,
    "lasso_limit": lib.EW_LASSO_AT_LIMIT,
    "anova": lib.EW_ANOVA,
    "all_features": lib.EW_ALL_FEATURES,
}


@dataclass(frozen=True)
class Subset:
    """`size` counts feature groups, if there are any. `indices` are columns of X.

    `search_loss` is optimistic, so never report it as a score. `within` and `between` take its
    place for k-means.
    """

    size: int
    features: list[str]
    indices: list[int]
    groups: list[str] | None
    cost: float | None
    search_loss: float | None
    within: float | None
    between: float | None
    selected: bool


@dataclass(frozen=True)
class StandIn:
    """A feature outside the panel that carries much the same information as one in it."""

    name: str
    correlation: float
    support: float


@dataclass(frozen=True)
class Member:
    """`support` is the share of the resampled searches that chose it; NaN without resamples.

    It is high on noise too. The evidence is `confirmed`.
    """

    name: str
    support: float
    support_with_stand_ins: float
    stand_ins: list[StandIn]
    confirmed: bool = False  # Pickles of format 1 lack it.


@dataclass(frozen=True)
class Stability:
    """`folds` counts the folds that chose each feature; `overlap` is their mean Jaccard index."""

    panel: list[Member]
    runners_up: list[Member]
    folds: dict[str, int]
    overlap: float | None
    lasso_overlap: float | None


@dataclass(frozen=True)
class Standing(Scores):
    """`lead` is the selection's paired advantage; it is significant if its interval is above 0."""

    lead: Estimate


@dataclass(frozen=True)
class SizeScores(Scores):
    """Of each fold's best subset of at most this size, and of the baselines."""

    size: int
    cost: float | None
    anova: Scores
    lasso: Scores


@dataclass(frozen=True)
class HeldOut(Scores):
    """The scores of the whole procedure, on rows that its searches never saw.

    `verdict` says in sentences what they do and do not show. `blend` (if it is the run's model),
    `knn` and `linear` have the scores of the selection and of each baseline under that model.
    `predictions` has each row's held-out prediction, and `fold_of` its fold in each repeat. Other
    fields are as in the command's JSON, which docs/output.md describes.
    """

    model: str
    folds: int
    repeats: int
    rows: int
    chance: float
    beats_chance: bool
    p_value: float | None
    knn: dict[str, Standing] = field(repr=False)
    linear: dict[str, Standing] = field(repr=False)
    time_alone: Standing | None = field(repr=False)
    confounders_alone: Standing | None = field(repr=False)
    by_size: list[SizeScores] = field(repr=False)
    by_repeat: list[Scores] = field(repr=False)
    by_class: dict[Any, ClassScores] = field(repr=False)
    confusion: Array = field(repr=False)
    fold_of: Array = field(repr=False)
    selected_by_fold: list[Subset] = field(repr=False)
    # Pickles of format 1 lack these.
    blend: dict[str, Standing] | None = field(default=None, repr=False)
    shuffled: Scores | None = field(default=None, repr=False)
    beats_anova: bool | None = None
    beats_lasso: bool | None = None
    verdict: tuple[str, ...] = field(default=(), repr=False)
    predictions: HeldOutRows | None = field(default=None, repr=False)
    diagnosis: Diagnosis | None = field(default=None, repr=False)
    risk_groups: RiskGroups | None = field(default=None, repr=False)
    subjects: dict[Any, float] | None = field(default=None, repr=False)
    by_subject: Scores | None = field(default=None, repr=False)
    kept_alone: Standing | None = field(default=None, repr=False)
    pls: Standing | None = field(default=None, repr=False)
    smallest: Subset | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Search:
    """`evaluations` repeats a run that time stopped. `history` has generation and hypervolume."""

    task: str
    fitness: str
    seed: int
    stopped_by: str
    generations: int
    evaluations: int
    time_ordered: bool
    repeated_rows: int
    hypervolume: float
    history: Array = field(repr=False)
    # Pickles of format 1 lack these.
    preprocess: str = "none"
    near_copies: int = 0
    telling_gaps: tuple[str, ...] = ()


def _read_subset(point: Any, names: Names, selected: bool) -> Subset:
    indices = names.columns[to_array(point.features, point.size)].tolist()
    return Subset(
        point.group_count,
        [names.features[index] for index in indices],
        indices,
        [*map(names.group, items(point.groups, point.group_count))] if names.groups else None,
        known(point.cost),
        known(point.loss),
        known(point.within),
        known(point.between),
        selected,
    )


def read_front(selection: Any, names: Names) -> list[Subset]:
    points = (selection.front + index for index in range(selection.front_count))
    return [_read_subset(point, names, point == selection.selected) for point in points]


def _read_member(member: Any, names: Names) -> Member:
    others = items(member.stand_ins, member.stand_in_count)
    stand_ins = [record(StandIn, other, name=names.feature(other.feature)) for other in others]
    name = names.group(member.group)
    return record(Member, member, name=name, stand_ins=stand_ins, confirmed=member.confirmed)


def read_evidence(selection: Any, names: Names) -> dict[str, Any]:
    pairs = items(selection.pairs, selection.pair_count)
    return {
        "confirmed_": [*map(names.feature, items(selection.confirmed, selection.confirmed_count))],
        "pairs_": [tuple(map(names.feature, pair.features)) for pair in pairs],
    }


def read_stability(selection: Any, names: Names) -> Stability:
    held_out = selection.held_out
    chosen = items(held_out.chosen, held_out.chosen_count) if held_out else []
    return Stability(
        [
            _read_member(own, names)
            for own in items(selection.members, selection.selected.group_count)
        ],
        [
            _read_member(own, names)
            for own in items(selection.runners_up, selection.runner_up_count)
        ],
        {names.group(count.group): count.folds for count in chosen},
        known(held_out.overlap) if held_out else None,
        known(held_out.lasso_overlap) if held_out else None,
    )


def _read_standing(standing: Any) -> Standing:
    return Standing(**read_scores(standing.scores), lead=read_estimate(standing.lead))


def _read_model(model: Any) -> dict[str, Standing]:
    contenders = _CONTENDERS.items() if model else {}.items()
    standings = {name: _read_standing(model.standings[place]) for name, place in contenders}
    return {name: own for name, own in standings.items() if not np.isnan(own.headline)}


def _read_size(point: Any) -> SizeScores:
    anova, lasso = Scores(**read_scores(point.filter)), Scores(**read_scores(point.lasso))
    own = read_scores(point.search)
    return SizeScores(**own, size=point.size, cost=known(point.cost), anova=anova, lasso=lasso)


def read_held_out(selection: Any, names: Names, target: Target, groups: Any) -> HeldOut | None:
    if not (found := selection.held_out):
        return None
    fold_of = np.full((found.repeats, len(names.rows)), -1)
    fold_of[:, names.rows] = to_array(found.fold_of, found.repeats, names.rows.sum())
    choices = items(found.fold_choices, found.folds * found.repeats)
    time, confounders = found.time_alone, found.confounders_alone
    return record(
        HeldOut,
        found,
        **read_scores(found.selection),
        **read_class_report(found.headline.report, names.classes),
        model=enum_names("ew_model_kind")[selection.options.model],
        p_value=found.permutation.p_value if found.permutation else None,
        blend=_read_model(found.blend) or None,
        shuffled=Scores(**read_scores(found.shuffled)) if found.shuffled else None,
        beats_anova=found.beats_anova,
        beats_lasso=found.beats_lasso,
        verdict=tuple(map(text, items(found.verdict, found.verdict_count))),
        knn=_read_model(found.knn),
        linear=_read_model(found.linear),
        time_alone=_read_standing(time) if time else None,
        confounders_alone=_read_standing(confounders) if confounders else None,
        by_size=[*map(_read_size, items(found.by_size, found.size_count))],
        by_repeat=[Scores(**read_scores(own)) for own in items(found.by_repeat, found.repeats)],
        fold_of=fold_of,
        predictions=read_rows(found, names, target),
        diagnosis=read_diagnosis(found.diagnosis),
        risk_groups=read_risk_groups(found.risk_groups),
        subjects=read_subjects(found, names, groups),
        by_subject=Scores(**read_scores(found.by_subject)) if found.by_subject else None,
        kept_alone=_read_standing(found.kept_alone) if found.kept_alone else None,
        pls=_read_standing(found.pls) if found.pls else None,
        smallest=_read_subset(selection.smallest, names, False) if found.smallest else None,
        selected_by_fold=[_read_subset(point, names, True) for point in choices],
    )


def read_search(selection: Any, names: Names, task: str) -> Search:
    history = to_array(selection.history, selection.history_count)
    generations = selection.history_step * np.arange(1, len(history) + 1)
    return record(
        Search,
        selection,
        task=task,
        fitness=text(lib.ew_fitness_name(selection.options.fitness.kind)),
        seed=selection.options.seed,
        stopped_by=text(lib.ew_stop_name(selection.stop)),
        preprocess=text(lib.ew_transform_name(selection.options.transform)),
        near_copies=selection.near_copies,
        telling_gaps=tuple(
            map(names.feature, items(selection.telling_gaps, selection.telling_gap_count))
        ),
        history=np.column_stack([generations, history]),
    )
