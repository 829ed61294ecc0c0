"""Makes small tables, and selects on them both through the command and through Python."""

import unicodedata
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from evowatt import EvowattWarning, FeatureSelector
from evowatt._dataset import read_dataset
from support import document

BUDGET = 1000
NAMES = np.array([first + last for first in "BDFGKLMPRT" for last in ("ali", "eno", "isa", "ulo")])


@dataclass
class Outcome:
    features: list
    groups: int  # 0 for none
    classes: list
    rows: int
    beats_chance: bool
    said: str


def partition(values):
    return pd.factorize(np.asarray(values))[0].tolist()


def both(table, folder, *arguments, groups=None, **parameters):
    """Selects in both ways on the column y, and checks that they agree."""
    table.to_csv(folder / "table.csv", index=False)
    given = ("--target", "y", "--evaluations", BUDGET, "--out", folder / "run", "--overwrite")
    theirs = document("select", folder / "table.csv", *given, *arguments)
    result, notes = theirs["result"], theirs["run"]["notes"]
    X, by = table.drop(columns=["y", *filter(None, [groups])]), table.get(groups)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", EvowattWarning)
        selector = FeatureSelector(evaluations=BUDGET, **parameters).fit(X, table.y, by)
    held_out, score = selector.held_out_, "r2" if result["task"] == "regression" else "accuracy"
    assert selector.selected_.features == result["selected"]
    assert getattr(held_out, score) == result["held_out"][score]
    assert held_out.beats_chance == result["held_out"]["beats_chance"]

    listed = {name: parameters.get(name, ()) for name in ("keep", "categorical")}
    own = read_dataset(
        X,
        list(X),
        table.y,
        by,
        min_class_rows=parameters.get("min_class_rows", 0),
        **{name: [list(X).index(column) for column in given] for name, given in listed.items()},
    )
    assert set(own.notes) <= {str(warning.message) for warning in caught}
    features, classes = list(X.columns[own.columns]), list(own.target.codes)
    assert (own.rows.sum(), len(features)) == (result["rows"], result["features"])
    assert [unicodedata.normalize("NFC", str(label)) for label in classes] == (
        result["classes"] or []
    )
    for name in set(X) - set(features):
        assert any(name in note for note in notes) and any(name in note for note in own.notes)
    reduced = pd.read_csv(folder / "run" / "reduced.csv")
    if own.groups is not None:
        captions = reduced.iloc[:, -len(result["selected"]) - 2]
        named = captions.notna().to_numpy()
        assert partition(captions[named]) == partition(own.groups[named])
    count = 0 if own.groups is None else len(set(own.groups))
    assert any("groups of rows" in note for note in notes) == bool(count)
    return Outcome(features, count, classes, result["rows"], held_out.beats_chance, " ".join(notes))


def frame(values, y, **more):
    table = pd.DataFrame(values.round(3), columns=[f"f{i}" for i in range(values.shape[1])])
    for name, column in more.items():
        table.insert(3, name, column)
    return table.assign(y=y)


def subjects(count=20, repeats=6, seed=1, effect=1.0):
    """Rows that resemble those of their own subject, and say nothing of its class."""
    random = np.random.default_rng(seed)
    who = random.permutation(np.repeat(np.arange(count), repeats))
    values = effect * random.normal(size=(count, 12))[who] + random.normal(0, 0.5, (len(who), 12))
    return who, values, np.array(["well", "ill"], object)[2 * who // count]


def noise(rows=80, seed=1):
    random = np.random.default_rng(seed)
    return random, random.normal(size=(rows, 8)), random.permutation(np.arange(rows) % 2)


def by_class(y, serials):
    given = np.empty_like(serials)
    given[np.argsort(y, kind="stable")] = serials
    return given


def labelled(*counts):
    """A table whose first feature tells the first label from the others."""
    y = np.repeat([label for label, _ in counts], [count for _, count in counts]).astype(object)
    random, values, _ = noise(len(y))
    values[:, 0] += 2 * (y == y[0])
    return frame(values, y).iloc[np.r_[0, 1 + random.permutation(len(y) - 1)]]
