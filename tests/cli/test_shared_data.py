"""Public tables that are not part of the project; skipped where they are absent."""

import pytest
from support import ROOT, SHORT, document

DATA = ROOT.parent / "shared" / "data"
FEW = ("--max-features", 8, "--folds", 2)
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")


@pytest.mark.parametrize(
    ("name", "arguments", "rows", "features", "least"),
    [
        ("formats/AirQualityUCI.csv", ("--target", "CO(GT)", "--missing", -200), 7674, 12, 0.6),
        ("formats/ISLR_Heart.csv", ("--target", "AHD"), 303, 13, 0.75),
        ("formats/credit.g.arff", (), 1000, 20, 0.68),
        (
            "formats/golub_ALL_AML_train.csv",
            ("--transpose", "--labels", DATA / "formats/golub_actual.csv"),
            38,
            7129,
            0.8,
        ),
        ("formats/heart_scale.libsvm", (), 270, 13, 0.75),
        ("formats/labor.arff", (), 57, 16, 0.75),
        (
            "formats/parkinsons.data",
            ("--target", "Outcome", "--group", "name", "--group-pattern", "S[0-9]+"),
            195,
            22,
            0.65,
        ),
        ("tables/colon.mat", (), 62, 2000, 0.7),
    ],
)
def test_each_file_works_with_obvious_options(name, arguments, rows, features, least):
    result = document("select", DATA / name, *arguments, *SHORT, *FEW[:2], "--sample", 300)[
        "result"
    ]
    assert (result["rows"], result["features"]) == (rows, features)
    assert result["held_out"].get("accuracy", result["held_out"].get("r2")) > least


def test_a_recording_is_recognised_and_not_flattered():
    table = DATA / "tables/eeg-eye-state.csv"
    result = document("select", table, "--target", "class", *SHORT, *FEW[:2], "--sample", 300)[
        "result"
    ]
    assert result["search"]["time_ordered"]
    assert result["held_out"]["accuracy"] < 0.7  # shuffled folds give over 0.9


def test_ties_on_colon_fall_alike_everywhere():
    arguments = ("select", DATA / "tables/colon.mat", "--fitness", "error", *SHORT, *FEW)
    assert (
        document(*arguments)["result"]
        == document(*arguments, "--isa", "plain", "--threads", 3)["result"]
    )
