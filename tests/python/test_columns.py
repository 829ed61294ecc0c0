"""The rules for columns give the right outcome, alike through the command and through Python."""

import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.io
from both_ways import BUDGET, NAMES, both, by_class, frame, labelled, noise, subjects
from evowatt import EvowattWarning, FeatureSelector
from evowatt._dataset import read_dataset
from support import ROOT, document

DATA = ROOT.parent / "shared" / "data"


def test_equal_unicode_text_is_one_name(tmp_path):
    one, other = "caf\u00e9", "cafe\u0301"
    table = labelled((one, 20), ("tea", 30), (other, 10))
    table["place"] = [one, "bar", other] * 20
    table = table.rename(columns={"f0": f"{one} f0"})
    found = both(table, tmp_path, "--keep", "place", keep=["place"])
    assert (found.classes, found.rows) == ([one, "tea"], 60)

    X, names = table.drop(columns="y"), [f"{other} f0", "place"]
    selector = FeatureSelector(evaluations=BUDGET, keep=names).fit(X, table.y)
    new = table.replace(one, other).rename(columns={f"{one} f0": names[0]})
    new[names[0]] += 0.25
    new.to_csv(tmp_path / "new.csv", index=False)
    given = ("--target", "y", "--evaluations", BUDGET, "--keep", ",".join(names))
    document("select", tmp_path / "table.csv", *given, "--out", tmp_path / "kept")
    theirs = document("apply", tmp_path / "kept", tmp_path / "new.csv")["result"]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        own = selector.apply(new.drop(columns="y"), new.y)
    assert theirs["unseen"] == [] and own.values.tolist() == theirs["predictions"]
    assert own.scores.accuracy == theirs["scores"]["accuracy"]


def test_apply_reads_spellings_and_absent_labels_alike(tmp_path):
    table = labelled(("Case", 30), ("Control", 30)).assign(smoker=["Yes", "no", "yes"] * 20)
    assert "count as one" in both(table, tmp_path, "--keep", "smoker", keep=["smoker"]).said
    new = table.replace({"Case": "case.", "no": "NO"}).assign(f0=table.f0 + 0.25)
    new.iloc[:5, new.columns.get_loc("y")] = "n.a."
    new.to_csv(tmp_path / "new.csv", index=False)
    theirs = document("apply", tmp_path / "run", tmp_path / "new.csv")["result"]
    with pytest.warns(EvowattWarning, match="count as one"):
        selector = FeatureSelector(evaluations=BUDGET, keep="smoker")
        selector.fit(table.drop(columns="y"), table.y)
    own = selector.apply(new.drop(columns="y"), new.y)
    assert (theirs["unseen"], theirs["scores"]["rows"]) == ([], 55)
    assert (own.scores.accuracy, own.confusion.sum()) == (theirs["scores"]["accuracy"], 55)


def test_confounders_of_one_name_match_by_their_order():
    random, values, y = noise()
    adjust = pd.DataFrame(values[:, :3] + random.normal(size=(80, 3)), columns=["a", "b", "a"])
    selector = FeatureSelector(evaluations=BUDGET, folds=0, keep=[0, 2]).fit(
        values, y, adjust=adjust
    )
    expected = selector.apply(values, adjust=adjust).probabilities
    assert (
        selector.apply(values, adjust=adjust.iloc[:, [1, 0, 2]]).probabilities == expected
    ).all()
    with pytest.raises(ValueError, match="1 columns named 'a', and had 2"):
        selector.apply(values, adjust=adjust.iloc[:, :2])


def namesakes(seed, as_pandas_reads):
    """Only the second TP53 tells the classes apart."""
    _, values, y = noise(seed=seed)
    values[:, 2] += 4 * y
    shared = ["TP53", "TP53.1", "TP53.2"] if as_pandas_reads else ["TP53"] * 3
    return pd.DataFrame(values[:, :5], columns=["EGFR", *shared, "MYC"]), y


@pytest.mark.parametrize("new_renamed", [False, True])
@pytest.mark.parametrize("renamed", [False, True])
def test_apply_finds_columns_by_name_and_by_order_among_namesakes(renamed, new_renamed):
    selector = FeatureSelector(1, evaluations=BUDGET, folds=0).fit(*namesakes(1, renamed))
    assert selector.selected_.features == ["TP53.1" if renamed else "TP53#3"]
    X, y = namesakes(2, new_renamed)
    expected = selector.apply(X, y)
    assert expected.scores.accuracy > 0.9
    aged = pd.concat([pd.DataFrame({"age": np.arange(80) % 7, "note": "seen"}), X], axis=1)
    alone = X.iloc[:, [2]].set_axis(selector.selected_.features, axis=1)
    for other in (
        aged,
        X.iloc[:, 1:],
        X.iloc[:, [4, 1, 0, 2, 3]],
        X.rename(columns=str.lower),
        alone,
    ):
        assert (selector.apply(other, y).probabilities == expected.probabilities).all()
    with pytest.raises(ValueError, match="2 columns named 'TP53', and had 3"):
        selector.apply(X.iloc[:, :3])
    with pytest.raises(ValueError, match="lacks columns that the model needs: 'TP53"):
        selector.apply(X.iloc[:, [0, 4]])
    assert (selector.transform(namesakes(2, renamed)[0])[:, 0] == X.iloc[:, 2]).all()
    with pytest.raises(ValueError, match="feature names"):
        selector.transform(aged)


def test_a_shared_name_keeps_all_its_columns():
    selector = FeatureSelector(keep="TP53", evaluations=BUDGET, folds=0).fit(*namesakes(1, False))
    assert {"TP53#2", "TP53#3", "TP53#4"} <= {*selector.selected_.features}


def test_units_are_refused_and_a_stray_word_leaves_dates_dates(tmp_path):
    _, values, y = noise()
    days = [f"2024-0{1 + own}-{10 + row % 2}" for row, own in enumerate(y)]
    found = both(frame(values, y, day=["pending", *days[1:]]), tmp_path)
    assert "day" not in found.features
    with pytest.raises(ValueError, match="'5 mg' is not a number"):
        FeatureSelector().fit(pd.DataFrame({"a": values[:, 0], "dose": ["5 mg", "9 mg"] * 40}), y)


def messy(seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(12, 36))
    who, values, y = subjects(count, random.integers(2, 6, count), seed, random.choice([0, 1]))
    rows, ill = len(who), (y == "ill") * 1
    values[:, 0] += ill
    values[random.random(values.shape) < 0.02] = np.nan

    def pick(*words):
        return random.choice(np.array(words, object), rows)

    extras = {
        "patient": NAMES[who],
        "tag": who * 31 % 97,
        "mrn": 10**11 + who,
        "age": 20 + who * 37 % 61,
        "code": ill,
        "barcode": by_class(ill, 400 + 3 * np.arange(rows)),
        "number": np.arange(rows),
        "label": [f"tube {row}x" for row in range(rows)],
        "site_id": random.integers(1, 7, rows),
        "run": random.integers(1, 4, rows),
        "taken": pick("2024-01-05", "2024-02-11", "2023-12-30", None),
        "smoker": pick("Yes", "yes", "no", "No.", "NA", " no"),
        "genotype": pick("AA", "Aa", "aa", "?"),
        "flag": pick(True, False, None),
        "drink": pick("caf\u00e9", "cafe\u0301", "tea"),
        "typed": pick("1.5", "2", "2.0", "7e1", "null"),
        "doors": pick("2", "many", "few", "many"),
        "blank": np.full(rows, np.nan),
    }
    chosen = random.permutation(list(extras))[: random.integers(1, 6)].tolist()
    if random.random() < 0.25:
        y = random.normal(size=count).round(2)[who].astype(object)
        odd = ["n.a.", None, "."]
    else:
        odd = ["n.a.", None, "-", "ILL", "other"]
    y[random.choice(rows, 3, replace=False)] = random.choice(np.array(odd, object), 3)
    return frame(values, y, **{name: extras[name] for name in chosen})


@pytest.mark.parametrize("seed", range(40))
def test_messy_tables_keep_the_same_columns_groups_and_classes(seed, tmp_path):
    found = both(messy(seed), tmp_path, "--order", "independent", order="independent")
    assert {f"f{i}" for i in range(12)} <= {*found.features}
    assert not {"patient", "mrn", "number", "label", "taken", "blank"} & {*found.features}


@pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")
def test_no_guard_fires_on_public_tables():
    tables = {path.name: np.load(path) for path in DATA.glob("studies/*.npz")}
    tables |= {path.name: scipy.io.loadmat(path) for path in DATA.glob("tables/*.mat")}
    assert tables
    for name, stored in tables.items():
        X, y = stored["X"], stored["y" if "y" in stored else "Y"]
        found = read_dataset(X, [f"x{i}" for i in range(X.shape[1])], y.reshape(len(X), -1)[:, 0])
        assert (name, found.groups, len(found.columns)) == (name, None, X.shape[1])
        assert found.rows.all(), name
