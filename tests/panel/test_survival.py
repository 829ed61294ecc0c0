"""Survival, against R's survival and glmnet."""

import csv
import json
import shutil
import subprocess

import numpy as np
import pytest
from support import document, run, select, survival, write_table

QUICK = ("--event", "dead", "--evaluations", 600, "--max-features", 5)
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
ORACLE = """
library(survival)
say <- function(name, values) cat(name, format(values, digits = 12), "\\n")
table <- read.csv("t.csv")
held <- read.csv("run/held_out.csv")
formula <- read.csv("run/formula.csv")[-1, ]
found <- concordance(Surv(observed, event) ~ prediction, held, reverse = TRUE)
say("concordance", found$concordance)
for (name in formula$feature)
  say(name, summary(coxph(Surv(y, dead) ~ scale(table[[name]]), table))$conf.int[c(1, 3, 4)])
held$high <- held$prediction > sort(held$prediction)[ceiling(nrow(held) / 2)]
say("groups", summary(coxph(Surv(observed, event) ~ high, held))$conf.int[c(1, 3, 4)])
curve <- summary(survfit(Surv(observed, event) ~ 1, held[held$high, ]), censored = TRUE)
say("curve", rbind(curve$time, curve$surv, curve$n.risk))
x <- as.matrix(table[formula$feature])
spread <- apply(x, 2, function(own) sqrt(mean((own - mean(own))^2)))
z <- scale(x, scale = spread)
penalty <- as.numeric(commandArgs(TRUE))
fit <- coxph(Surv(y, dead) ~ ridge(z, theta = penalty, scale = FALSE), table)
say("weights", coef(fit) / spread)
"""
LASSO = """
library(survival)
table <- read.csv("t.csv")
held <- read.csv("run/held_out.csv")
x <- as.matrix(table[1:20])
y <- Surv(table$y, table$dead)
risks <- numeric(nrow(x))
for (fold in 1:5) {
  test <- held$row[held$fold == fold]
  path <- glmnet::glmnet(x[-test, ], y[-test], "cox")
  own <- head(order(-abs(path$beta[, which(path$df > 7)[1]])), 7)
  z <- scale(x[, own], colMeans(x[-test, own]), apply(x[-test, own], 2, sd))
  left <- residuals(coxph(y[-test] ~ 1))
  risks[test] <- apply(as.matrix(dist(z))[test, -test], 1, function(d) mean(left[order(d)[1:5]]))
}
cat(concordance(y ~ risks, reverse = TRUE)$concordance)
"""


def concordance(time, event, risk):
    later = (time[:, None] < time) | ((time[:, None] == time) & (event == 0))
    return ((risk[:, None] > risk) + (risk[:, None] == risk) / 2)[
        later & (event[:, None] == 1)
    ].mean()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survival")
    values, time, event = survival()
    assert len(set(time)) < len(time) / 2  # many ties
    table = write_table(folder / "t.csv", values, time, dead=event)
    return folder, select(table, *QUICK, "--max-features", 3, "--out", folder / "run")


@pytest.fixture(scope="module")
def oracle(study):
    folder, result = study
    (folder / "oracle.R").write_text(ORACLE)
    command = ["Rscript", "oracle.R", str(result["linear_penalty"])]
    lines = map(str.split, subprocess.check_output(command, cwd=folder, text=True).splitlines())
    return {name: list(map(float, figures)) for name, *figures in lines}


def test_the_planted_features_are_found_with_their_directions(study):
    result = study[1]
    assert (result["task"], result["event"], result["features"]) == ("survival", "dead", 20)
    directions = {own["name"]: own["direction"] for own in result["panel"]}
    assert directions == {"f0": "up", "f1": "down", "f2": "up"}
    assert set(result["confirmed"]) == set(directions) and result["held_out"]["beats_chance"]


@needs_r
def test_the_figures_are_those_of_the_survival_package(study, oracle):
    result = study[1]
    groups = result["held_out"]["risk_groups"]
    assert [result["held_out"]["concordance"]] == pytest.approx(oracle["concordance"])
    for own in result["panel"]:
        assert [own["effect"], *own["effect_interval"]] == pytest.approx(oracle[own["name"]], 1e-4)
    ratio = [groups["hazard_ratio"], *groups["hazard_ratio_interval"]]
    assert ratio == pytest.approx(oracle["groups"], 1e-4)
    steps = np.ravel(groups["high"]["steps"]).tolist()
    assert steps == pytest.approx(oracle["curve"])
    weights = [term["weights"][0] for term in result["formula"]["terms"]]
    assert weights == pytest.approx(oracle["weights"], 0.01)


@needs_r
def test_the_rival_is_the_cox_lasso_of_glmnet(tmp_path):
    """Judged under k-NN, which tunes nothing. There are no ties, where glmnet follows Breslow."""
    values, time, event = survival()
    time = time + np.arange(len(time)) / 1000
    table = write_table(tmp_path / "t.csv", values, time, dead=event)
    options = ("--max-features", 7, "--out", tmp_path / "run")
    held_out = select(table, *QUICK, *options)["held_out"]
    (tmp_path / "lasso.R").write_text(LASSO)
    found = float(subprocess.check_output(["Rscript", "lasso.R"], cwd=tmp_path))
    assert held_out["knn"]["lasso_limit"]["concordance"] == pytest.approx(found, abs=3e-4)


def test_apply_gives_risks_and_scores_them(study, tmp_path):
    values, time, event = survival(seed=1)
    new = write_table(tmp_path / "new.csv", values, time, dead=event)
    result = document("apply", study[0] / "run", new, "--out", tmp_path / "out")["result"]
    found = concordance(time, event, np.array(result["predictions"]))
    assert result["scores"]["concordance"] == pytest.approx(found) and found > 0.7
    assert "Kaplan-Meier curves" in (tmp_path / "out/report.html").read_text()
    with (tmp_path / "out/predictions.csv").open() as file:
        assert [int(row["event"]) for row in csv.DictReader(file)] == event.tolist()
    blind = document("apply", study[0] / "run", write_table(tmp_path / "b.csv", values, time))
    assert blind["result"]["predictions"] == result["predictions"]
    assert blind["result"]["scores"] is None


@pytest.mark.parametrize(
    ("words", "option"),
    [(("alive", "dead"), "dead"), ((1, 2), "dead"), (("a", "b"), "dead=b"), ((1, 0), "dead=0")],
)
def test_events_may_be_coded_in_other_ways(study, tmp_path, words, option):
    values, time, event = survival()
    table = write_table(tmp_path / "t.csv", values, time, dead=[words[own] for own in event])
    result = select(table, *QUICK, "--max-features", 3, "--event", option)
    assert result["held_out"] == study[1]["held_out"]


@pytest.mark.parametrize(
    ("time", "event", "complaint"),
    [
        (-1, 1, "is negative"),
        (3, 7, "does not say whether"),
        (3, "lost", "does not say whether"),
        (3, 2, "both 0 and 2"),
    ],
)
def test_a_bad_outcome_is_refused_with_its_line(tmp_path, time, event, complaint):
    values, times, events = survival(rows=30)
    table = write_table(tmp_path / "t.csv", values, [*times[1:], time], dead=[*events[1:], event])
    done = run("select", table, "--target", "y", *QUICK)
    assert done.returncode == 2 and complaint in done.stderr and "line 31" in done.stderr


@pytest.mark.parametrize(("target", "other"), [("status", "os_months"), ("os_months", "status")])
def test_an_undeclared_pair_is_pointed_out(tmp_path, target, other):
    values, time, event = survival(rows=80)
    table = write_table(tmp_path / "t.csv", values, values[:, 5] ** 2, os_months=time, status=event)
    done = run("select", table, "--target", target, "--ignore", "y", "--folds", 0, "--json")
    assert "--target os_months --event status" in done.stderr
    assert other not in json.loads(done.stdout)["result"]["selected"]


def test_noise_and_a_confounder_predict_nothing(tmp_path):
    values, time, event = survival()
    age = values[:, 0] - values[:, 1] + values[:, 2]
    values = np.column_stack([values[:, 3:] + age[:, None]])
    table = write_table(tmp_path / "t.csv", values, time, dead=event, age=age)
    assert select(table, *QUICK, "--ignore", "age")["held_out"]["beats_chance"]
    adjusted = select(table, *QUICK, "--adjust", "age", "--permutations", 9)
    held_out = adjusted["held_out"]
    assert not held_out["beats_chance"] and not adjusted["confirmed"]
    assert held_out["confounders_alone"]["concordance"] > 0.7
    assert held_out["permutation"]["p_value"] > 0.1


def test_groups_stay_whole_and_threads_change_nothing(tmp_path):
    values, time, event = (np.repeat(own, 2, axis=0) for own in survival(rows=70))
    values += np.random.default_rng(0).normal(0, 0.1, values.shape)
    subjects = [f"s{row // 2}" for row in range(140)]
    table = write_table(tmp_path / "t.csv", values, time, dead=event, subject=subjects)
    options = (*QUICK, "--group", "subject", "--permutations", 4)
    result = select(table, *options, "--threads", 1, "--isa", "plain", "--out", tmp_path / "run")
    assert result == select(table, *options, "--threads", 3)
    with (tmp_path / "run/held_out.csv").open() as file:
        assert len({(row["group"], row["fold"]) for row in csv.DictReader(file)}) == 70
    assert result["held_out"]["permutation"]["p_value"] == 0.2
    assert result["held_out"]["by_subject"]["concordance"] > 0.65
