"""What `apply` checks in a new table."""

import numpy as np
import pytest
from support import document, glucose, run, write_table


def train(folder, values, y):
    table = write_table(folder / "t.csv", values, y)
    options = ("--max-features", 1, "--folds", 0, "--out", folder / "run")
    assert document("select", table, "--target", "y", *options)["result"]["selected"] == ["f0"]
    return folder / "run"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train(tmp_path_factory.mktemp("glucose"), *glucose())


def apply(model, values, y, *arguments):
    return document("apply", model, write_table(model.parent / "new.csv", values, y), *arguments)[
        "result"
    ]


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: 18 * x,
        lambda x: x / 18,
        lambda x: x / 2.2,
        np.log10,
        lambda x: x + 273,
        lambda x: 10 * (x - x.mean()),
    ],
)
def test_other_units_are_refused_or_rescaled(model, tmp_path, convert):
    values, y = glucose(seed=1)
    expected = apply(model, values, y)["predictions"]
    values[:, 0] = convert(values[:, 0])
    refusal = run("apply", model, write_table(tmp_path / "new.csv", values, y))
    assert refusal.returncode == 2 and not refusal.stdout
    medians = (f"{np.median(own[:, 0]):.3g}" for own in (values, glucose()[0]))
    assert all(part in refusal.stderr for part in ("'f0'", "--rescale", *medians))
    rescaled = apply(model, values, y, "--rescale")["predictions"]
    assert np.mean(np.array(rescaled) == expected) >= 0.95
    assert len(apply(model, values, y, "--same-units")["predictions"]) == 100


def test_other_codes_are_refused(tmp_path):
    values, y = glucose()
    values[:, 0] = values[:, 0] > 6.4
    model = train(tmp_path, values, y)
    values[:, 0] += 1
    assert "other units" in run("apply", model, write_table(tmp_path / "n.csv", values, y)).stderr


def test_one_row_in_other_units_is_refused_and_cannot_be_rescaled(model, tmp_path):
    table = write_table(tmp_path / "new.csv", 18 * glucose(1)[0], [0])
    assert "other units" in run("apply", model, table).stderr
    assert "at least 10 rows" in run("apply", model, table, "--rescale").stderr


def test_one_class_a_shift_and_a_wild_value_are_accepted(model):
    values, y = glucose(seed=1)
    for label in (0, 1):
        assert apply(model, values[y == label], y[y == label])["scores"]["accuracy"] > 0.85
    assert apply(model, values + 1.5, y)["scores"]["rows"] == 100
    values[0, 0] = 1e6
    assert apply(model, values, y)["scores"]["rows"] == 100


def test_a_row_without_values_gets_no_prediction(model, tmp_path):
    values, y = glucose(seed=1)
    values[1:, 0] = np.nan
    result = apply(model, values, y)
    assert result["predictions"][1:] == [None] * 99 and result["probabilities"][1] == [None] * 2
    assert (result["empty_rows"], result["scores"]["rows"]) == (99, 1)
    lines = run("apply", model, write_table(tmp_path / "new.csv", values, y)).stdout.splitlines()
    assert lines[2] == f"2,,{y[1]},,"


def test_training_rows_are_predicted_and_not_scored(model):
    values, y = glucose()
    done = run("apply", model, model.parent / "t.csv")
    assert len(done.stdout.splitlines()) == 101 and "trained on 100 of these rows" in done.stderr
    assert apply(model, values[70:20:-1], y[70:20:-1])["scores"] is None
    new, labels = glucose(seed=1)
    mixed = apply(model, np.vstack([new[:50], values[:50]]), [*labels[:50], *y[:50]])
    assert 45 <= mixed["scores"]["rows"] <= 50 and None not in mixed["predictions"]
    stored = (model / "model").read_bytes()
    assert sum(np.float32(value).tobytes() in stored for value in values[:, 0]) <= 2


def test_features_that_tie_together_do_not_make_new_rows_known(tmp_path):
    values, y = glucose(300)
    values[::9, :5] = 0
    table = write_table(tmp_path / "t.csv", values[:200], y[:200])
    options = ("--keep", "f0,f1,f2,f3,f4", "--max-features", 5, "--out", tmp_path / "run")
    document("select", table, "--target", "y", *options)
    assert apply(tmp_path / "run", values[200:], y[200:])["training_rows"] == 0


def test_new_rows_of_a_coarse_panel_are_all_scored(tmp_path):
    random = np.random.default_rng(0)
    values = random.integers(3, size=(400, 10))
    y = (values[:, 0] + random.random(400) > 1.5).astype(int)
    model = train(tmp_path, values[:200], y[:200])
    assert apply(model, values[200:], y[200:])["scores"]["rows"] == 200
    assert apply(model, values[199::-1], y[199::-1])["scores"] is None
    assert apply(model, values, y)["training_rows"] == 200
