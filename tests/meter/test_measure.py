"""`evowatt measure`, and the energy of a search."""

import csv
import json
import shutil
import signal
import statistics
import subprocess

import pytest
from machine import adding, setting
from pytest import approx
from support import EVOWATT, ROOT, SANITIZED

STUDENT = {2: 12.706205, 4: 3.182446, 8: 2.364624}  # runs: the 97.5% point, from SciPy


def test_streams_and_status_pass_through(machine):
    (machine.folder / "input").write_text("in")
    with (machine.folder / "input").open() as given:
        script = "cat; echo err >&2; exit 7"
        done = machine.run("measure", "--json", "--out", "o", "sh", "-c", script, stdin=given)
    assert (done.returncode, done.stdout, done.stderr) == (7, "in", "err\n")
    found = json.loads((machine.folder / "o").read_text())
    assert "result" not in found
    assert (found["format"], found["run"]["exit_status"]) == (1, 7)
    assert machine.run("report", "o").returncode == 0


def test_json_alone_keeps_standard_output_clean(machine):
    done = machine.run("measure", "--json", "--", "sh", "-c", "echo words", "\udcff")
    assert json.loads(done.stdout)["run"]["command"][-1] == "?"
    assert done.stderr == "words\n"


def test_an_estimate_stands_apart_with_its_range(machine):
    threads = machine.document("devices")["result"]["devices"][0]["threads"]
    run = machine.measure("i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done")
    joules = 0.74 * threads * run["seconds"] + 2.76 * run["cpu_seconds"]
    assert run["energy"]["joules"] is None
    assert run["energy"]["estimate"] == approx(
        {"joules": joules, "low": joules / 1.39, "high": joules / 0.39}
    )
    assert run["energy"]["trace"]["measured_watts"] is None
    text = machine.run("measure", "true").stderr
    assert "estimated" in text
    assert "measured" not in text
    assert "modprobe" in text


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1])
@pytest.mark.parametrize("caught", [False, True])
def test_signals_pass_through(machine, number, caught):
    script = f"trap 'exit 9' {number.value}; " * caught + "echo; while :; do sleep 0.02; done"
    with machine.start(
        "measure",
        "--repeat",
        3,
        "sh",
        "-c",
        script,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(number)
        output, messages = process.communicate(timeout=60)
    assert (process.returncode, output) == (9 if caught else -number, "")
    assert "Time: " in messages


def test_the_command_inherits_no_signal_settings_or_files_of_ours(machine):
    for probe in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]):
        plain = subprocess.run(probe, capture_output=True, text=True, check=True).stdout
        assert machine.run("measure", "--trace", "t", *probe).stdout == plain


@pytest.mark.parametrize("count", STUDENT)
def test_repeats_give_the_mean_and_spread(machine, count):
    counter = machine.zone(0, "package-0", 1000000)
    doubling = adding(counter, f"$(cat {counter})")
    run = machine.measure(doubling, options=["--repeat", count, "--warmup", 1], seconds=0.002)
    joules = [2.0**i for i in range(1, count + 1)]
    assert [each["joules"] for each in run["runs"]] == joules
    assert run["energy"]["joules"] == approx(statistics.mean(joules))
    spread = run["repeats"]["joules"]
    assert spread["deviation"] == approx(statistics.stdev(joules))
    assert spread["margin"] == approx(STUDENT[count] * spread["deviation"] / count**0.5, rel=1e-3)


def test_a_failure_ends_the_repeats_and_stays_out_of_the_mean(machine):
    done = machine.run("measure", "--json", "--repeat", 5, "sh", "-c", "mkdir a || mkdir b")
    assert (done.returncode, json.loads(done.stdout)["run"]["repeats"]["count"]) == (1, 2)


def test_each_repeat_gets_the_whole_input(machine):
    (machine.folder / "input").write_text("x")
    with (machine.folder / "input").open() as given:
        assert machine.run("measure", "--repeat", 3, "cat", stdin=given).stdout == "xxx"
    with subprocess.Popen(["echo"], stdout=subprocess.PIPE) as pipe:
        pipe.wait()
        done = machine.run("measure", "--repeat", 3, "cat", stdin=pipe.stdout)
    assert (done.returncode, done.stdout) == (2, "")


def test_the_trace_adds_up_and_idle_power_comes_off(machine):
    power = machine.chip(0, "amdgpu", power1_input=10**7, in1_label="vddnb") / "power1_input"
    options = ["--idle", 0.05, "--trace", "power.csv", "--interval", 0.02]
    run = machine.measure(setting(power, 5 * 10**7), options=options, seconds=0.2)
    energy = run["energy"]
    assert energy["above_idle_joules"] == approx(energy["joules"] - 10 * run["seconds"])
    rows = list(csv.DictReader((machine.folder / "power.csv").open()))
    assert list(rows[0]) == ["run", "seconds", "measured_w", "estimated_w", "amdgpu:hwmon0"]
    ends = [0, *(float(row["seconds"]) for row in rows)]
    steps = [float(row["measured_w"]) * (ends[i + 1] - ends[i]) for i, row in enumerate(rows)]
    assert sum(steps) == approx(energy["joules"], rel=1e-4)


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--out", "no/such/file"], 2, "cannot write"),
        (["--trace", "sys"], 2, "a file's name"),
        (["--out", "a", "--trace", "a"], 2, "a file each"),
        (["--interval", 60], 2, "interval"),
        (["--cpu-mhz", 1000], 2, "--set-clocks"),
        (["--set-clocks", "--cpu-mhz", 1000], 1, "neither cpufreq"),
        (["./absent"], 127, "cannot run './absent'"),
        (["./sys"], 126, "cannot run"),
    ],
)
def test_bad_usage_is_refused_before_the_command_runs(machine, options, status, words):
    done = machine.run("measure", *options, "echo", "ran")
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr


@pytest.mark.parametrize("option", ["--out", "--trace"])
@pytest.mark.parametrize("name", ["data", "link"])
@pytest.mark.parametrize(
    "text", ["run,seconds\n1,2\n", '{"format": 1, "evowatt": "0.1.0", "command": "select"}']
)
def test_another_file_is_never_replaced(machine, option, name, text):
    (machine.folder / "data").write_text(text)
    (machine.folder / "link").symlink_to("data")
    done = machine.run("measure", option, name, "cat", "data")
    assert (done.returncode, done.stdout) == (2, "")
    assert f"{name} exists" in done.stderr and "choose another name" in done.stderr
    assert (machine.folder / "data").read_text() == text


@pytest.mark.parametrize("option", ["--out", "--trace"])
def test_a_file_that_the_command_makes_is_kept(machine, option):
    done = machine.run("measure", option, "made", "sh", "-c", "echo mine > made")
    assert (done.returncode, "Time:" in done.stderr) == (2, True)
    assert (machine.folder / "made").read_text() == "mine\n"


@pytest.mark.parametrize(("option", "start"), [("--out", "{"), ("--trace", "run,")])
def test_an_empty_file_an_earlier_output_and_a_device_are_written(machine, option, start):
    file = machine.folder / "file"
    file.touch()
    for _ in range(2):
        assert machine.run("measure", option, "file", "true").returncode == 0
        assert file.read_text().startswith(start) and "stale" not in file.read_text()
        file.write_text(file.read_text() + "stale")
    assert machine.run("measure", option, "/dev/stdout", "true").stdout.startswith(start)
    assert machine.run("measure", option, "/dev/null", "true").returncode == 0


def test_a_link_is_written_through(machine):
    (machine.folder / "link").symlink_to("file")
    (machine.folder / "file").touch()
    machine.run("measure", "--out", "link", "true")
    assert json.loads((machine.folder / "file").read_text())["command"] == "measure"


def test_a_search_reports_its_energy_and_progress(machine):
    machine.chip(0, "amdgpu", power1_input=4 * 10**7, in1_label="vddnb")
    search = ["select", ROOT / "examples/golub.csv.gz", "--target", "leukaemia", "--folds", 0]
    search += ["--evaluations", 2000, "--devices", "cpu"]
    run = machine.document(*search)["run"]
    trace, (worker,) = run["energy"]["trace"], run["timeline"]["workers"]
    assert run["energy"]["joules"] == approx(40 * trace["seconds"][-1])
    assert trace["measured_watts"] == approx([40] * len(trace["seconds"]))
    assert worker["evaluations"] == sorted(worker["evaluations"])
    assert worker["evaluations"][-1] == run["evaluations"]
    assert run["arguments"] == ["evowatt", "select", "--json", *map(str, search[1:])]
    assert "Energy, measured: " in machine.run(*search).stdout


def test_the_gpu_check_compares_energy_with_power(machine):
    machine.gpu(milliwatts=100000)
    before = machine.settings()
    bundle = shutil.copytree(ROOT / "bench" / "gpu", machine.folder / "bundle")
    (bundle / "evowatt").symlink_to(EVOWATT)
    if SANITIZED:
        pytest.skip("Python cannot load a sanitized double")
    check = [bundle / "check", "--quick", "--part", "energy", "--device", "auto"]
    done = subprocess.run(
        check, cwd=bundle, env=machine.environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    rows = [line.split(" | ") for line in done.stdout.splitlines() if "the power |" in line]
    assert [float(row[2].strip(" |")) / float(row[1]) for row in rows] == approx(
        [100] * 2, rel=0.05
    )
    assert machine.settings() == before


@pytest.mark.parametrize(
    "line",
    [
        '(until [ -e begun ]; do sleep 0.01; done; echo a) | "$@" sh -c "touch begun; cat"',
        '"$@" cat <(echo a)',
    ],
)
def test_piped_input_that_is_late_or_an_argument_is_not_repeated(tmp_path, line):
    measure = [EVOWATT, "measure", "--repeat", "3", "--"]
    done = subprocess.run(
        ["bash", "-c", line, "bash", *measure],
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "only the first run" in done.stderr) == (2, True)
    assert "Mean" not in done.stderr
