"""What the page of select says, and the report command."""

import csv
import json
import math
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from pages import (
    CLASSES,
    NAMES,
    QUICK,
    awkward_run,
    command_of,
    page_of,
    saved_figures,
    stored,
    text_of,
)
from support import EVOWATT, planted, run, write_table


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    return awkward_run(tmp_path_factory.mktemp("awkward"))


def test_a_stored_result_leads_with_its_answer(tmp_path):
    made = stored("select")
    result, page = made["result"], page_of(tmp_path, made)
    assert re.search("<h1>(.*)</h1>", page)[1] == (
        f"Selecting {len(result['selected'])} of {result['features']:,} features predicts "
        f"“{result['target']}” with a balanced accuracy of "
        f"{result['held_out']['balanced_accuracy']:.1%} on held-out rows."
    )
    assert all(name in text_of(page) for name in result["selected"])
    assert list(saved_figures(page)) == [
        "Confusion matrix",
        "ROC curve",
        "The selection beside simpler methods",
        "Held-out score against subset size",
        "The permutation test",
        "The front",
        "Convergence",
        "Each worker's share over time",
        "Estimated power over time",
    ]
    assert not re.search(r"\bnan\b|https?:", page)


@pytest.mark.parametrize(
    ("name", "figures", "words"),
    [
        (
            "classes",
            "Each feature by class|Heat map of the panel|f0 with f1|Confusion matrix|ROC curve|"
            "Precision and recall|Calibration|Held-out score by subject",
            ["with the classes ", "one group in “subject”", "Cohen J (1988)"],
        ),
        (
            "spectra",
            "The selection on the mean spectrum|Each feature by third of the target|"
            "Heat map of the panel|Predicted against observed",
            ["standard normal variate", "Barnes RJ", "Wold S"],
        ),
        (
            "survival",
            "Each feature by outcome|Heat map of the panel|Kaplan-Meier curves",
            ["At risk at", "Cox DR (1972)", "Kaplan EL"],
        ),
    ],
)
def test_the_data_come_first_and_the_search_last(tmp_path, name, figures, words):
    page = page_of(tmp_path, stored(f"select-{name}"))
    shown, closed = page.split('<details class="appendix">')
    assert "|".join(saved_figures(shown)).startswith(figures)
    assert "The front" in saved_figures(closed) and "Time and energy" in closed
    assert all(own in text_of(shown) for own in [*words, "biased upwards", "score = "])
    assert "Savitzky" not in page and not re.search(r"\bnan\b", page)


def test_groups_costs_and_confounders_are_drawn_from_a_run(tmp_path):
    values, y = planted(rows=48, features=12, informative=4, classes=2)
    extra = {"site": ["a", "<b>", "c"] * 16, "who": [f"p{row // 2}" for row in range(48)]}
    write_table(tmp_path / "t.csv", values, y, **extra)
    (tmp_path / "costs.csv").write_text("feature,cost\nf0,1234.5\n*,2\n")
    options = ("--adjust", "site", "--group", "who", "--feature-pattern", "^f.", "--keep", "f0")
    options += ("--costs", "costs.csv", "--max-cost", 1240, *QUICK, "--out", "out")
    assert run("select", "t.csv", "--target", "y", *options, cwd=tmp_path).returncode == 0
    page = (tmp_path / "out/report.html").read_text()
    result = json.loads((tmp_path / "out/result.json").read_text())["result"]
    for words in (
        "The effects of site were removed",
        "at most 10 groups of features that cost at most 1240,",
        "Every subset held 1 fixed",
        "Rows of one group",
        f"Together they cost {result['cost']}.",
        "Size Cost Groups 1 1234.5 f0",
    ):
        assert words in text_of(page)
    curve = saved_figures(page)["Held-out score against cost"]
    assert {"evowatt", "lasso"} & {text.text for text in curve.findall("{*}text")} == {"evowatt"}
    front = csv.DictReader((tmp_path / "out/front.csv").read_text().splitlines())
    assert [int(row["size"]) for row in front] == [point["size"] for point in result["front"]]


def test_the_curve_reads_back_from_its_axes(tmp_path):
    made = stored("select")
    for point in made["result"]["held_out"]["by_size"]:
        point["size"] *= 5  # enough for a log axis
    figure = saved_figures(page_of(tmp_path, made))["Held-out score against subset size"]
    labels = [(text.text, text) for text in figure.findall("{*}text")]
    across = [(float(e.get("x")), math.log(int(text))) for text, e in labels if text.isdigit()]
    up = [
        (float(e.get("y")) - 4.5, float(text[:-1]) / 100) for text, e in labels if text[-1] == "%"
    ]
    line = [path for path in figure.findall("{*}path") if path.get("stroke") == "#0072b2"][-1]
    x, y = np.array(re.findall(r"[ML]([\d.]+) ([\d.]+)", line.get("d")), float).T
    sizes = made["result"]["held_out"]["by_size"]
    read_sizes = np.exp(np.polyval(np.polyfit(*zip(*across), 1), x))
    assert read_sizes == pytest.approx([point["size"] for point in sizes], rel=0.005)
    read_scores = np.polyval(np.polyfit(*zip(*up), 1), y)
    assert read_scores == pytest.approx([point["balanced_accuracy"] for point in sizes], abs=0.001)


def test_the_confusion_matrix_has_true_classes_as_rows(tmp_path):
    made = stored("select")
    made["result"]["held_out"][made["result"]["model"]]["confusion"] = [[41, 6], [3, 22]]
    figure = saved_figures(page_of(tmp_path, made))["Confusion matrix"]
    cells = [text for text in figure.findall("{*}text") if text.text.isdigit()]
    cells.sort(key=lambda text: (float(text.get("y")), float(text.get("x"))))
    assert [text.text for text in cells] == ["41", "6", "3", "22"]


def test_energy_is_labelled_measured_or_estimated(tmp_path):
    made = stored("select")
    text = text_of(page_of(tmp_path, made))
    assert "Energy, estimated" in text
    assert "Energy, measured" not in text
    trace = {"seconds": [1, 2], "measured_watts": [700, 800], "estimated_watts": None}
    made["run"]["energy"] = {"joules": 1500, "covers": ["cpu"], "lacks": ["gpu"], "trace": trace}
    text = text_of(page_of(tmp_path, made))
    assert "Energy, measured 1.50 kJ" in text
    assert "covers the CPU; it lacks the GPUs." in text
    assert "Measured power over time" in text
    assert "stimated" not in text


@pytest.mark.parametrize(
    ("options", "shift", "lead"),
    [
        (("--folds", 0), 2, "Validation was skipped, so there is no score"),
        (("--fitness", "kmeans"), 2, "3 clusters of rows furthest apart"),
        (("--task", "regression"), 4, "with an R² of 0."),
        ((), 0, "no better than chance on held-out rows"),
    ],
)
def test_each_kind_of_run_gets_its_own_answer(tmp_path, options, shift, lead):
    table = write_table(tmp_path / "t.csv", *planted(rows=40, features=10, shift=shift))
    assert (
        run("select", table, "--target", "y", *QUICK, *options, "--out", tmp_path).returncode == 0
    )
    page = (tmp_path / "report.html").read_text()
    assert lead in re.search("<h1>(.*)</h1>", page)[1]
    assert "The front" in saved_figures(page)
    assert not re.search(r"\bnan\b|\u2013 ", " ".join(re.findall("<p>.*", page)))


def test_names_stay_text_in_every_table(awkward):
    tables = list(awkward.glob("*.csv"))
    assert len(tables) >= 2
    for path in tables:
        cells = [cell for row in csv.reader(path.read_text().splitlines()) for cell in row]
        names = ("'@SUM(1)", CLASSES[0]) if path.name == "held_out.csv" else ("'=1+1", NAMES[0])
        assert set(names) <= set(cells)
        assert not [cell for cell in cells if re.match(r"[=@]|[+-]\D", cell)]


def test_report_writes_the_same_page_again(awkward):
    page = (awkward / "report.html").read_bytes()
    (awkward / "report.html").write_text("spoilt")
    assert run("report", awkward).returncode == 0
    assert (awkward / "report.html").read_bytes() == page


def shell(line, folder):
    path = f"{Path(EVOWATT).parent}:{os.environ['PATH']}"
    return subprocess.check_output(
        ["bash", "-c", line], cwd=folder, env={**os.environ, "PATH": path}
    )


def test_the_command_repeats_the_run(awkward):
    again = shell(command_of((awkward / "report.html").read_text()) + " --json", awkward.parent)
    assert (
        json.loads(again)["result"] == json.loads((awkward / "result.json").read_text())["result"]
    )
    assert not (awkward.parent / "ran").exists()


def test_any_word_survives_the_shell(tmp_path):
    words = [
        "",
        "a b",
        "it's",
        "$HOME",
        "*",
        "~",
        "a\nb'\\",
        "\r\x1b",
        "é\u202e\xa0",
        "#",
        "!x",
        "{a,b}",
    ]
    made = stored("select")
    made["result"]["search"].update(stopped_by="time", evaluations=640)
    dropped = ["--out", "x", "--overw", "--time=5", "--evaluations", "9"]
    made["run"]["arguments"] = ["evowatt", "select", *dropped, *words, "--", "--out"]
    line = command_of(page_of(tmp_path, made))
    printed = shell("evowatt() { printf '%s\\0' \"$@\"; }; " + line, tmp_path).decode()
    assert printed.split("\0")[:-1] == ["select", "--evaluations", "640", *words, "--", "--out"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[: len(text) // 2], "result.json, line "),
        (lambda text: "", "damaged or is not JSON"),
        (lambda text: "[" * 100000, "damaged or is not JSON"),
        (lambda text: '{"accuracy": 0.9}', "is no result of evowatt"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "has format 2"),
        (lambda text: text.replace('"select"', '"score"'), "'score', which has no page"),
        (lambda text: text.replace('"front"', '"x"'), "'result.front' is missing"),
    ],
)
def test_a_bad_result_is_refused_and_the_page_stays(tmp_path, change, cause):
    page = page_of(tmp_path, stored("select"))
    (tmp_path / "result.json").write_text(change((tmp_path / "result.json").read_text()))
    done = run("report", tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr
    assert (tmp_path / "report.html").read_text() == page


def test_other_files_are_not_replaced(tmp_path):
    assert "holds no result.json" in run("report", tmp_path).stderr
    result, page = tmp_path / "run.json", tmp_path / "run.html"
    result.write_text(json.dumps(stored("select")))
    page.write_text("my notes")
    assert "is no report" in run("report", result).stderr
    assert "its own result" in run("report", result, "--out", result, "--overwrite").stderr
    assert page.read_text() == "my notes"
    assert run("report", result, "--overwrite").returncode == 0
    assert run("report", result).returncode == 0
    page.rename(tmp_path / "report.html")
    table = write_table(tmp_path / "t.csv", *planted(rows=20, features=3))
    assert "earlier output" in run("select", table, "--target", "y", "--out", tmp_path).stderr
