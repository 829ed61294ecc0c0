"""The summary on the terminal, which comes from the same description as the page."""

import json
import os
import re
import subprocess

import numpy as np
import pytest
from pages import QUICK, text_of
from support import planted, run, write_table


def summary_of(*arguments, **more):
    done = run(*arguments, **more)
    assert done.returncode == 0, done.stderr
    return done.stdout


def rows_under(summary, heading):
    """The lines of the table whose heading starts so, that heading included."""
    return re.search(rf"^  {heading}.*(\n[ *] .*)+", summary, re.M)[0].splitlines()


def test_a_program_in_c_makes_what_the_command_does(tmp_path):
    table, own = write_table(tmp_path / "t.csv", *planted(rows=40, features=10)), tmp_path / "own"
    own.mkdir()
    printed = subprocess.check_output([os.environ["REPORT_FROM_C"], table, "y", own], text=True)
    summary = summary_of("select", table, "--target", "y", "--out", tmp_path / "out")
    assert printed.split("Time: ")[0] == summary.split("Time: ")[0]
    for name in "panel.csv", "formula.csv", "held_out.csv", "front.csv", "reduced.csv", "model":
        assert (own / name).read_bytes() == (tmp_path / "out" / name).read_bytes()
    made, expected = (
        json.loads((at / "result.json").read_text()) for at in (own, tmp_path / "out")
    )
    assert made["result"] == expected["result"]
    assert made["run"].keys() == expected["run"].keys() - {"arguments", "reading_seconds"}
    assert made["run"]["evaluations"] == expected["run"]["evaluations"] > 0
    page = (own / "report.html").read_text()
    assert "Against simpler methods" in page and "repeats the run" not in page


def test_the_summary_gives_the_figures_of_the_result(tmp_path):
    table = write_table(tmp_path / "t.csv", *planted(rows=60, features=10))
    summary = summary_of("select", table, "--target", "y", *QUICK, "--out", tmp_path / "out")
    result = json.loads((tmp_path / "out/result.json").read_text())["result"]
    held_out, page = result["held_out"], text_of((tmp_path / "out/report.html").read_text())
    panel = [row.split() for row in rows_under(summary, "Feature")[1:]]
    assert [[row[0], row[-8], *row[-2:]] for row in panel] == [
        [
            own["name"],
            f"{own['effect']:.2f}",
            "yes" if own["confirmed"] else "\u2013",
            f"{own['folds']}/{held_out['folds']}",
        ]
        for own in result["panel"]
    ]
    (headline,) = (row for row in rows_under(summary, "With") if row.startswith("*"))
    expected = [
        figure * (1 if key == "auc" else 100)
        for key in ("accuracy", "balanced_accuracy", "auc")
        for figure in (held_out[key], *held_out[f"{key}_interval"])
    ]
    assert [*map(float, re.findall(r"[\d.]+", headline))] == pytest.approx(expected, abs=0.051)
    assert held_out["verdict"]
    assert all(line in summary.splitlines() and line in page for line in held_out["verdict"])
    for only_on_the_page in "Figure 1", "The selection's lead", "NSGA-II", "repeats the run":
        assert only_on_the_page in page and only_on_the_page not in summary


@pytest.mark.parametrize("task", ["classes", "number", "survival"])
def test_ten_features_take_at_most_forty_lines(tmp_path, task):
    values, y = planted(rows=120, features=30, informative=10, shift=1)
    more = {"subject": np.arange(120) // 2, "age": values[:, 29] + y, "dead": y}
    options = ["--keep", "f0,f1,f2,f3,f4,f5,f6,f7,f8,f9", "--max-features", 10, "--adjust", "age"]
    options += ["--group", "subject", "--permutations", 3, "--transform", "snv", *QUICK]
    options += ["--event", "dead"] if task == "survival" else ["--ignore", "dead"]
    options += ["--sensitivity", 0.9] * (task == "classes")
    target = y if task == "classes" else np.exp(values[:, :10].mean(axis=1))
    table = write_table(tmp_path / "t.csv", values, target, **more)
    summary = summary_of("select", table, "--target", "y", *options)
    assert len(rows_under(summary, "Feature")) == 11 and len(summary.splitlines()) <= 40
    verbose = summary_of("select", table, "--target", "y", *options, "--verbose")
    for rest in "Worker", "The search:", "With 5-NN":
        assert rest in verbose and rest not in summary
    assert "No measurement" not in summary


def test_columns_line_up_whatever_the_names(tmp_path):
    values, y = planted(rows=60, features=3, informative=3, shift=2)
    lines = ["größe,a,a_rather_long_name,y"]
    lines += [",".join(map(str, [*row, label])) for row, label in zip(values.tolist(), y)]
    (tmp_path / "t.csv").write_text("\n".join(lines), encoding="utf-8")
    keep = ("--keep", "größe,a,a_rather_long_name")
    summary = summary_of("select", tmp_path / "t.csv", "--target", "y", *keep, *QUICK)
    heading, *rows = rows_under(summary, "Feature")
    assert len(rows) == 3
    assert {re.search(r"\d/\d", row).end() for row in rows} == {heading.index("Folds") + 5}
    assert "\xa0" not in summary and not re.search(" $", summary, re.M)


def test_a_long_list_is_folded_between_its_items():
    summary = summary_of("optimize", "--problem", "rastrigin", "--dim", 40, "--evaluations", 500)
    lines = rows_under(summary, "x = ")
    assert max(map(len, lines)) <= 100 and all(line.endswith(",") for line in lines[:-1])
    assert "".join(lines).count(",") == 29 and lines[-1].endswith(" and 10 more")


def test_a_schedule_shows_late_tasks_first_with_their_deadlines(tmp_path):
    tasks = [f"t{i},0,{1 if i == 29 else 900},6,3,9,9,0.5,1" for i in range(30)]
    header = "id,arrival_s,deadline_s,p0_w,gamma_w,c_w,d_s,delta,t0_s"
    (tmp_path / "tasks.csv").write_text("\n".join([header, *tasks]))
    summary = summary_of("schedule", tmp_path / "tasks.csv", "--allow-late")
    _, late, *others = rows_under(summary, "Task")
    assert late.startswith("* t29") and late.split()[6] == "1.0" and late.endswith("LATE")
    assert [row.split()[0] for row in others] == [f"t{i}" for i in range(19)]
