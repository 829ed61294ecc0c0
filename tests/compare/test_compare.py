"""Versions that are lines for the shell, so that what each does is known."""

import json
import os
import shlex
import signal
import statistics
import subprocess
import time
from pathlib import Path

import pytest
from support import command, document, run


def write_manifest(folder, versions, **more):
    (folder / "a.c").write_text("#pragma omp parallel\nint a;\n")
    listed = [
        {"name": name, **(each if isinstance(each, dict) else {"run": each})}
        for name, each in versions.items()
    ]
    path = folder / "manifest.json"
    path.write_text(json.dumps({"name": "trial", "sources": "*.c", "versions": listed, **more}))
    return path


def compare(folder, versions, *options, status=0, env=None, **more):
    manifest = write_manifest(folder, versions, **more)
    done = run("compare", manifest, "--repeat", 1, "--json", *options, env=env)
    assert done.returncode == status, done.stderr
    found = json.loads(done.stdout)["result"]["programs"][0]["versions"]
    return {each["name"]: each for each in found}


def test_the_stored_manifest_runs():
    manifest = Path(__file__).parent / "format-1" / "manifest.json"
    program = document("compare", manifest, "--repeat", 1)["result"]["programs"][0]
    assert [each["output"] for each in program["versions"]] == ["reference", "agrees"]
    assert program["compared_lines"] == 1


def test_runs_take_turns_and_their_spread_is_right(tmp_path):
    found = compare(tmp_path, {n: f"printf {n} >> order; echo 1" for n in "abc"}, "--repeat", 3)
    assert (tmp_path / "order").read_text() == "abc" + "abc" + "bca" + "cab"
    times = {name: [each["seconds"] for each in found[name]["runs"]] for name in found}
    assert found["b"]["repeats"]["seconds"]["deviation"] == pytest.approx(
        statistics.stdev(times["b"])
    )
    assert found["b"]["speedup"] == pytest.approx(sum(times["a"]) / sum(times["b"]))
    assert (found["b"]["effort"]["code_lines"], found["b"]["effort"]["share"]) == (2, 0.5)


def test_outputs_are_held_to_the_reference(tmp_path):
    outputs = {
        "reference": r"n=1000000 x=2.5\n\0a b",
        "spaced": r"\n n = 1000000\tx=25e-1\r\n\0a b",
        "near": r"n=1000000 x=2.50001\n\0a b",
        "far": r"n=1000000 x=2.6\n\0a b",
        "count": r"n=1000001 x=2.5\n\0a b",
        "nan": r"n=1000000 x=nan\n\0a b",
        "short": r"n=1000000 x=2.5\n",
        "long": r"n=1000000 x=2.5 1\n\0a b",
        "bytes": r"n=1000000 x=2.5\n\0a  b",
    }
    versions = {name: f"printf '{text}'" for name, text in outputs.items()}
    versions["racy"] = f"{versions['near']}; [ ! -e ran ] || echo more; : > ran"
    found = compare(tmp_path, versions, status=1, tolerance=1e-4)
    assert [name for name in found if found[name]["output"] == "agrees"] == ["spaced", "near"]
    assert all(found[name]["speedup"] is None for name in list(found)[3:])
    assert "line 1 has '2.6' for the reference's '2.5'" in found["far"]["reason"]
    assert "in a later run" in found["racy"]["reason"]


def test_silence_is_no_agreement(tmp_path):
    assert compare(tmp_path, {"a": "true", "b": "true"})["b"]["output"] == "unchecked"


def test_an_old_output_file_is_neither_believed_nor_deleted(tmp_path):
    found = compare(tmp_path, {"a": "echo 1 > out", "b": "true"}, output="out")
    assert (found["a"]["output"], found["b"]["status"]) == ("reference", "run_failed")
    assert "did not write out" in found["b"]["reason"]
    assert (tmp_path / "out").read_text() == "1\n"


def test_a_version_that_cannot_run_is_listed_with_the_reason(tmp_path):
    versions = {
        "unbuilt": {"build": "no-such-compiler a.c", "run": "echo 1"},
        "failing": "echo no device >&2; exit 3",
        "good": "echo 1",
    }
    found = compare(tmp_path, versions)
    assert found["unbuilt"]["status"] == "build_failed"
    assert "no-such-compiler" in found["unbuilt"]["reason"]
    assert found["failing"]["reason"] == "the run failed with status 3: no device"
    assert (found["good"]["output"], found["failing"]["effort"]["code_lines"]) == ("reference", 2)
    assert "seconds" not in json.dumps(found["failing"])
    slow = compare(tmp_path, {"slow": "sleep 200; true"}, "--timeout", 0.1, status=1)
    assert "--timeout" in slow["slow"]["reason"]


def test_the_place_rests_on_what_was_seen(tmp_path):
    launcher = shlex.join([os.environ["LAUNCHER"], os.environ["LAUNCH_DOUBLE"]])
    versions = {how: f"{launcher} {how}" for how in ("launch", "fail", "idle")}
    versions |= {
        "cuda": "echo 42",
        "hidden": f"env -i {launcher} launch",
        "shy": '[ -z "$EVOWATT_WITNESS" ] && echo 42',
    }
    found = compare(tmp_path, versions)
    places = [each["ran_on"]["kind"] for each in found.values()]
    assert places == ["gpu", "unknown", "unknown", "cpu", "unknown", "unknown"]
    assert found["launch"]["ran_on"]["devices"] == "test double 1"
    energy = found["launch"]["energy"]
    assert energy["lacks_its_device"] == ("gpu" not in energy["covers"])


def test_joules_are_measured_where_there_is_a_sensor(tmp_path):
    zone = tmp_path / "sys" / "class" / "powercap" / "intel-rapl:0"
    zone.mkdir(parents=True)
    for name, text in {"name": "package-0", "energy_uj": 0, "max_energy_range_uj": 2**38}.items():
        (zone / name).write_text(f"{text}\n")
    spend = "f={}/energy_uj; echo $(($(cat $f) + {})) > $f.new; mv $f.new $f; sleep 0.02; echo 1"
    versions = {"a": spend.format(zone, 100000), "b": spend.format(zone, 300000)}
    found = compare(tmp_path, versions, env={**os.environ, "EVOWATT_SYSFS": str(tmp_path / "sys")})
    assert [each["energy"]["joules"] for each in found.values()] == pytest.approx([0.1, 0.3])
    assert found["a"]["energy"]["estimate"] is None


def test_the_table_and_report_keep_names_as_text_and_an_earlier_run(tmp_path):
    folder = tmp_path / "it's [a] $(folder)"
    folder.mkdir()
    manifest = write_manifest(folder, {"<b>one": "echo 1", "two": "exit 1"})
    done = run("compare", manifest, "--repeat", 2, "--out", tmp_path / "out")
    assert "cannot run here: the run failed with status 1" in done.stdout
    page = (tmp_path / "out" / "report.html").read_text()
    assert ("&lt;b&gt;one" in page, "<b>one" in page) == (True, False)
    assert run("compare", manifest, "--out", tmp_path / "out").returncode == 2


def test_a_signal_ends_the_commands_and_leaves_nothing(tmp_path):
    os.mkfifo(tmp_path / "alive")
    (tmp_path / "scratch").mkdir()
    manifest = write_manifest(tmp_path, {"a": "sh -c ': > started; exec sleep 200' > alive; true"})
    environment = {**os.environ, "TMPDIR": str(tmp_path / "scratch")}
    with subprocess.Popen(command("compare", manifest), env=environment) as process:
        with (tmp_path / "alive").open() as alive:
            while not (tmp_path / "started").exists():
                time.sleep(0.01)
            process.terminate()
            subprocess.run(["cat"], stdin=alive, timeout=100, check=True)
        assert process.wait() == -signal.SIGTERM
    assert not list((tmp_path / "scratch").iterdir())


@pytest.mark.parametrize(
    ("version", "more", "cause"),
    [
        ({"run": "true", "bulid": "x"}, {}, 'version 2: there is no key "bulid"'),
        ({}, {}, 'version 2: "run" is missing'),
        ({"run": "true", "name": "a"}, {}, "named 'a' too"),
        ({"run": "true", "sources": "b.c"}, {}, "no source 'b.c'"),
        ({"run": "true", "folder": "absent"}, {}, "cannot use the folder"),
        ("true", {"tolerance": "1e-3"}, "without quotes"),
        ("true", {"only_lines": "("}, "regular expression"),
    ],
)
def test_a_bad_manifest_is_refused_before_anything_runs(tmp_path, version, more, cause):
    done = run("compare", write_manifest(tmp_path, {"a": ": > ran", "b": version}, **more))
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "ran").exists()


def built(build, line):
    return {"build": build, "run": line}


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (built("echo : > p", "sh p 1"), built("echo true > p", "sh p 2"), "/p, which 'a' needs"),
        (built("echo : > p", "sh p"), built("rm p; echo : > q", "sh q"), "/p, which 'a' needs"),
        (built("cp /bin/echo p", "./? 1"), built("cp /bin/true p", "./? 2"), "/p, which 'a' needs"),
        (built("echo : > p", "sh p"), built("[ -e p ] || echo true > p", "sh p"), "same files"),
    ],
)
def test_versions_that_are_built_over_each_other_are_refused(tmp_path, first, second, words):
    done = run("compare", write_manifest(tmp_path, {"a": first, "b": second}))
    assert (done.returncode, words in done.stderr, done.stdout) == (2, True, "")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (built("echo : $$ > p", "sh p 1"), built("echo : $$ > p", "sh p 2")),
        (built("echo 1 > in; echo a > a.o", "cat in"), built("echo 1 > in; rm a.o", "tac in")),
        (built("true", "echo 1 > out; cat out"), built("rm out", "echo 1")),
        tuple(built(f"echo {n} > $EVOWATT_BUILD/p", "sh $EVOWATT_BUILD/p") for n in (":", "true")),
    ],
)
def test_builds_may_share_what_no_run_depends_on(tmp_path, first, second):
    found = compare(tmp_path, {"a": first, "b": second})
    assert [each["status"] for each in found.values()] == ["ran", "ran"]
