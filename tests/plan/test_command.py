"""`evowatt plan`, against formulas that made the samples and against SciPy."""

import csv
import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import nnls
from support import EVOWATT, ROOT, document, run

FIXTURES = Path(__file__).parent / "format-1"
CLOCKS = ("core_mhz", "mem_mhz")
GRID = list(itertools.product(range(500, 1001, 100), range(2000, 4001, 500)))
FIVE = [(500, 2000), (500, 4000), (800, 3000), (1000, 2000), (1000, 4000)]


def mei(core, mem):
    core, mem = core / 1000, mem / 4000
    voltage = 0.5 + 2 * (core - 0.5) ** 2
    return 3 * (0.4 / core + 0.6 / mem) + 0.5, 50 + 25 * mem + 110 * voltage**2 * core


def write(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def sample(folder, settings=FIVE, truth=mei, knobs=CLOCKS, power="power_w"):
    rows = [("job", *setting, *truth(*setting)) for setting in settings]
    return write(folder / "samples.csv", ["task", *knobs, "time_s", power], rows)


def plan(samples, candidates=GRID, *options, knobs=CLOCKS):
    listed = write(samples.with_name("candidates.csv"), knobs, candidates)
    return document("plan", samples, "--candidates", listed, *options)["result"]["tasks"][0]


def figures(task):
    return np.array([[row["time_s"], row["power_w"]] for row in task["predictions"]])


def refusal(*arguments):
    done = run("plan", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    return done.stderr


def test_meis_parameters_and_best_point_are_recovered(tmp_path):
    task = plan(sample(tmp_path), GRID, "--form=mei", "--max-slowdown=20%")
    wanted = {"p0_w": 50, "gamma_w": 25, "c_w": 110, "d_s": 3, "delta": 0.4, "t0_s": 0.5}
    assert {key: task["mei"][key] for key in wanted} == pytest.approx(wanted, rel=1e-3)
    assert figures(task) == pytest.approx(np.array([mei(*setting) for setting in GRID]), rel=1e-4)
    core, mem = np.meshgrid(np.linspace(500, 1091.6, 600), np.linspace(2000, 4800, 600))
    seconds, watts = mei(core, mem)
    wide = task["mei"]["best"][2]
    assert wide["energy_j"] == pytest.approx(
        (seconds * watts)[seconds <= 3.5 * 1.2].min(), rel=1e-3
    )
    assert (wide["interval"], wide["outside"]) == ("wide", True)


def test_coefficients_and_cross_validation_equal_scipys(tmp_path):
    noise = iter(np.random.default_rng(1).normal(1, 0.03, (9, 2)))
    settings = GRID[::3][:9]
    values = np.array([mei(*setting) * next(noise) for setting in settings])
    truth = dict(zip(settings, values.tolist()))
    samples = sample(tmp_path, settings, lambda *setting: truth[setting])
    knobs = np.array(settings) / np.max(settings, axis=0)

    def coefficients(fit):
        return [term["coefficient"] for term in fit["time"]["terms"]]

    fit = plan(samples, GRID, "--form=mei")["fit"]
    terms = np.column_stack([np.ones(9), 1 / knobs])
    assert coefficients(fit) == pytest.approx(nnls(terms / values[:, :1], np.ones(9))[0], abs=1e-3)

    fit = plan(samples, GRID, "--form=linear")["fit"]
    terms = np.column_stack([np.ones(9), knobs])
    assert coefficients(fit) == pytest.approx(np.linalg.lstsq(terms, values[:, 0], rcond=None)[0])
    guesses = [
        terms[i] @ np.linalg.lstsq(np.delete(terms, i, 0), np.delete(values, i, 0), rcond=None)[0]
        for i in range(9)
    ]
    errors = np.abs(guesses / values - 1).mean(axis=0)
    assert list(fit["cross_validated"]["linear"].values()) == pytest.approx(errors)


def test_the_shown_equation_gives_the_predictions(tmp_path):
    def truth(core, mem):
        return ((2000 / core) ** 4 + (6000 / mem) ** 4) ** 0.25, 40 + core / 20 + mem / 100

    task = plan(sample(tmp_path, truth=truth))
    time = task["fit"]["time"]
    shown = {term["term"]: term["coefficient"] for term in time["terms"]}
    assert (time["norm"], shown["core^-1"], shown["mem^-1"]) == pytest.approx((4, 2, 1.5), rel=1e-3)
    assert figures(task) == pytest.approx(np.array([truth(*setting) for setting in GRID]), rel=5e-3)


def master_worker(core, cpu, threads, share):
    core, cpu = core / 1500, cpu / 3000
    on_cpu = (1 - share) * (2 + 30 / cpu) / threads
    on_gpu = 0.1 * (share > 0) + share * (0.5 + 1.5 / core)
    seconds = 0.2 / cpu + max(on_cpu, on_gpu)
    busy = on_cpu * 15 * threads * cpu**3 + on_gpu * (40 * core + 110 * core**7)
    return seconds, 60 + busy / seconds


@pytest.mark.parametrize("weight", [0, 0.5, 1])
def test_a_split_among_clocks_and_threads_is_found(tmp_path, weight):
    knobs = ("core_mhz", "cpu_mhz", "threads", "gpu_share")
    shares = [step / 10 for step in range(11)]
    grid = list(itertools.product((600, 900, 1200, 1500), (1500, 2200, 3000), (2, 4, 8), shares))
    picked = [grid[i] for i in np.random.default_rng(0).choice(len(grid), 40, replace=False)]
    samples = sample(tmp_path, picked, master_worker, knobs)
    task = plan(samples, grid, "--energy-weight", weight, knobs=knobs)
    true = np.array([master_worker(*setting) for setting in grid])
    assert np.abs(figures(task) / true - 1).mean() < 0.01
    seconds, joules = true[:, 0], true.prod(axis=1)
    cost = (1 - weight) * seconds / seconds.min() + weight * joules / joules[seconds.argmin()]
    assert cost[grid.index(tuple(task["choice"][knob] for knob in knobs))] < 1.01 * cost.min()
    assert "max(" in task["fit"]["time"]["text"]


def test_limits_bound_the_choice(tmp_path):
    samples = sample(tmp_path, GRID)
    true = {setting: mei(*setting) for setting in GRID}
    for option, limit in (("--max-slowdown=0.05", 3.5 * 1.05), ("--deadline=4s", 4)):
        best = min((t * p, setting) for setting, (t, p) in true.items() if t <= limit)[1]
        assert plan(samples, GRID, option)["choice"] == dict(zip(CLOCKS, best))
    late = plan(samples, GRID, "--deadline=1")
    assert (late["in_time"], late["choice"]) == (False, {"core_mhz": 1000, "mem_mhz": 4000})
    assert "MISSES the deadline" in run("plan", samples, "--deadline=1").stdout
    assert "such as 10%" in refusal(samples, "--max-slowdown=1.1")


def test_predictions_outside_the_samples_are_marked(tmp_path):
    task = plan(sample(tmp_path), [(500, 2000), (700, 3000), (1200, 4000)], "--energy-weight=0")
    marks = [(row["sampled"], row["outside"]) for row in task["predictions"]]
    assert marks == [(True, False), (False, False), (False, True)]
    text = run("plan", tmp_path / "samples.csv", "--candidates", tmp_path / "candidates.csv").stdout
    assert "core_mhz 1200, mem_mhz 4000 (predicted OUTSIDE" in text


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (FIVE[:1], "has 1 different setting,"),
        (FIVE[:2] * 5, "has 2 different settings"),
        (FIVE[:3], "needs at least 4"),
        ([(500, 2000), (600, 2400), (700, 2800), (1000, 4000)], "only move together"),
        ([(500, 2000), (700, 2000), (1000, 2000)], "sampled only at mem_mhz 2000"),
    ],
)
def test_too_few_samples_are_refused(tmp_path, settings, cause):
    listed = write(tmp_path / "candidates.csv", CLOCKS, GRID)
    assert cause in refusal(sample(tmp_path, settings), "--candidates", listed)


def test_estimated_power_decides_no_clock(tmp_path):
    def truth(cpu, threads):
        return (1 + 1 / threads) * (1 + 300 / cpu), threads * (cpu / 1000) ** 3

    knobs = ("cpu_mhz", "threads")
    grid = list(itertools.product((1000, 2000, 3000), (1, 2, 4)))
    for power, clock in (("power_w", 1000), ("estimated_power_w", 3000)):
        samples = sample(tmp_path, grid, truth, knobs, power)
        task = plan(samples, grid, "--energy-weight=1", knobs=knobs)
        assert task["choice"] == {"cpu_mhz": clock, "threads": 1}
    assert "ESTIMATED" in run("plan", samples).stdout


def test_well_sampled_tasks_teach_a_sparse_one(tmp_path):
    def stepped(size, core):
        return size * 1000 / core, (60 + core / 20) * (1.2 if core == 900 else 1)

    levels = range(500, 1001, 100)
    rows = [(f"full{size}", core, *stepped(size, core)) for size in (1, 2, 3) for core in levels]
    rows += [("sparse", core, *stepped(5, core)) for core in (500, 800, 1000)]
    samples = write(tmp_path / "s.csv", ["task", "core_mhz", "time_s", "power_w"], rows)
    task = plan(samples, [(900,)], "--task=sparse", knobs=["core_mhz"])
    assert figures(task)[0] == pytest.approx(stepped(5, 900), rel=0.01)


def test_the_form_and_order_of_the_file_change_nothing(tmp_path):
    clean = sample(tmp_path, FIVE + FIVE[:2])
    lines = clean.read_text().replace(",", ";").replace(".", ",").splitlines()
    messy = tmp_path / "messy.csv"
    header = "Task;Core MHz;MEM_MHZ;Time (s);Power (W)"
    messy.write_text("\r\n".join(["\ufeffMy runs", "", header, *lines[:0:-1], ";;;;"]))
    assert document("plan", messy)["result"] == document("plan", clean)["result"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("task,core_mhz,time_s,power_w\na,1,1,1\na,2,-1,1\n", "line 3: time_s is -1"),
        ("task,gpu_share,time_s,power_w\na,50,1,1\n", "line 2: gpu_share is 50"),
        ("task,core_mhz,time_s,power_w\na,1,1,\n", "line 2: 'power_w' is empty"),
        ("task,core_mhz,time_s,power_w\n\x1b[1ma,1,1,1\n", "has a control character"),
        ("task,core_mhz,time_s\na,1,1\n", "no column 'power_w'"),
        ("task,speed,time_s,power_w\na,1,1,1\n", "no column is a knob"),
    ],
)
def test_bad_samples_are_named(tmp_path, text, cause):
    (tmp_path / "s.csv").write_text(text)
    assert cause in refusal(tmp_path / "s.csv")


def test_candidates_must_match_the_samples(tmp_path):
    samples, listed = sample(tmp_path), tmp_path / "c.csv"
    for header, row, cause in (
        (["task", *CLOCKS], ["other", 500, 2000], "task 'other' has no samples"),
        (["core_mhz"], [500], "need a column mem_mhz"),
        ([*CLOCKS, "threads"], [500, 2000, 1], "have a column threads"),
    ):
        assert cause in refusal(samples, "--candidates", write(listed, header, [row]))


def test_a_folder_gets_the_result_the_page_and_the_model(tmp_path):
    samples, out = sample(tmp_path), tmp_path / "out"
    samples.write_text(samples.read_text().replace("job", "<b>job"))
    result = document("plan", samples, "--out", out)["result"]
    assert json.loads((out / "result.json").read_text())["result"] == result
    page = (out / "report.html").read_text()
    assert ("Time against energy" in page, "<b>job" in page) == (True, False)
    assert document("plan", "--model", out / "model")["result"] == result
    assert "--overwrite" in refusal(samples, "--out", out)
    assert "is no model" in refusal(samples, "--save-model", samples)


def test_a_stored_model_of_format_1_opens(tmp_path):
    stored = document("plan", "--model", FIXTURES / "model")["result"]
    assert stored == document("plan", sample(tmp_path))["result"]


@pytest.mark.skipif(
    not (ROOT.parent / "shared/data/dvfs").exists(), reason="../shared/data is absent"
)
def test_recorded_gpus_and_cpus_are_predicted_well():
    lines = subprocess.check_output(
        [sys.executable, "-B", ROOT / "bench" / "plan.py", "--only-shaped", "--command", EVOWATT],
        text=True,
    ).splitlines()
    time, power, regret = map(float, lines[-1].split("|")[2].split(","))
    assert (time <= 2.2, power <= 2.4, regret <= 1.2) == (True, True, True)


def with_column(folder, slower, hungrier, noise, settings=FIVE):
    """Each setting twice, told apart by a column that is no knob."""
    random = np.random.default_rng(1)
    rows = [
        (*setting, name, *(mei(*setting) * np.array(factors) * random.lognormal(0, noise, 2)))
        for setting in settings
        for name, factors in [("a", (1, 1)), ("b", (slower, hungrier))]
    ]
    return write(folder / "samples.csv", [*CLOCKS, "batch", "time_s", "power_w"], rows)


@pytest.mark.parametrize(("slower", "hungrier"), [(3, 1), (1, 1.2)])
def test_a_column_that_sets_time_or_power_is_not_averaged_over(tmp_path, slower, hungrier):
    done = run("plan", with_column(tmp_path, slower, hungrier, 0.02))
    assert (done.returncode, "depends on the column 'batch'" in done.stderr) == (2, True)


@pytest.mark.parametrize(("slower", "noise", "settings"), [(1.03, 0, FIVE), (1, 0.3, GRID)])
def test_a_column_that_only_counts_repeats_is_ignored(tmp_path, slower, noise, settings):
    done = run("plan", with_column(tmp_path, slower, 1, noise, settings))
    assert (done.returncode, "ignored: " in done.stderr) == (0, True)
