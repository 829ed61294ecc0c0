"""Searches on the doubles of the CUDA driver and of OpenCL, which has no double precision."""

import functools
import os

import pytest
from support import SANITIZED, document, run

SEARCH = ("optimize", "--problem", "griewank", "--dim", 6, "--population", 9, "--islands", 5)
LIMITS = ("--evaluations", 1999, "--migration-interval", 7, "--integers", 2)


def search(algorithm, *arguments, **variables):
    environment = {**os.environ, **{f"EW_CUDA_DOUBLE_{k}": str(v) for k, v in variables.items()}}
    return document(*SEARCH, *LIMITS, "--algorithm", algorithm, *arguments, env=environment)


@functools.cache
def on_the_cpu(algorithm):
    return search(algorithm, "--devices", "cpu", "--threads", 1, "--isa", "plain")["result"]


def shares(found):
    counts = [worker["evaluations"] for worker in found["run"]["workers"]]
    assert sum(counts) == found["run"]["evaluations"] == 1999
    return counts


@pytest.mark.parametrize("algorithm", ["pso", "cso", "de", "cmaes", "portfolio"])
def test_any_workers_give_the_same_result(algorithm):
    alone = search(algorithm, "--devices", "cuda:0")
    assert alone["result"] == on_the_cpu(algorithm)
    assert shares(alone) == [0, 1999]
    mixed = search(algorithm, "--devices", "cpu,cuda:0,cuda:1", DEVICES=2)
    assert mixed["result"] == on_the_cpu(algorithm)
    assert all(shares(mixed))


def test_a_run_resumes_on_other_workers(tmp_path):
    search("de", "--devices", "cuda:0", "--out", tmp_path, "--generations", 10)
    search("de", "--devices", "cpu", "--out", tmp_path, "--resume", "--generations", 23)
    found = search("de", "--devices", "cuda:0", "--out", tmp_path, "--resume")
    assert found["result"] == on_the_cpu("de")


def test_a_raised_budget_goes_on_from_a_devices_checkpoint(tmp_path):
    found = []
    for who in ("cpu", "cuda:0"):
        where = ("--devices", who, "--out", tmp_path / who)
        search("cso", *where, "--generations", 17)
        search("cso", *where, "--resume")
        found.append(search("cso", *where, "--resume", "--evaluations", 2600)["result"])
    assert found[0] == found[1] != on_the_cpu("cso")


@pytest.mark.parametrize("more", [(), ("--islands", 1), ("--mapping", "island/1/32/work")])
def test_meetings_need_no_round_trips(more):
    """The device is lost at its 30th answer, and there are at least 160 meetings."""
    often = ("--migration-interval", 1, "--evaluations", 9000, "--devices", "cuda:0")
    cpu, device = search("de", *often, *more, FAULT="wait:30")["run"]["workers"]
    assert not device["failure"]
    assert (cpu["evaluations"], device["evaluations"]) == (0, 9000)


def test_the_cpu_goes_on_from_the_last_stretch_of_a_lost_device():
    """The known-answer check has three launches, and the first stretch four generations."""
    found = search("de", "--devices", "cuda:0", FAULT="wait:5")
    assert found["result"] == on_the_cpu("de")
    assert shares(found) == [1999 - 4 * 45, 4 * 45]


@pytest.mark.parametrize("mapping", ["auto", "devices", "resident"])
def test_a_split_is_followed(mapping):
    found = search("de", "--devices", "cpu,cuda:0", "--split", "1,3", "--mapping", mapping)
    assert found["result"] == on_the_cpu("de")
    assert shares(found)[1] == pytest.approx(1500, abs=200)


def test_a_target_stops_a_device_at_the_same_generation():
    found = [search("de", "--target", 0.7, "--devices", who)["result"] for who in ("cpu", "cuda:0")]
    assert found[0] == found[1] != on_the_cpu("de")


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("wrong:1", "known-answer"),
        ("wait:6", "LAUNCH_FAILED"),
        ("launch:60", "LAUNCH_FAILED"),
        ("memory:3", "MEMORY"),
    ],
)
def test_a_faulty_devices_islands_are_redone(fault, words):
    found = search("pso", "--devices", "cuda:0", FAULT=fault)
    assert found["result"] == on_the_cpu("pso")
    assert words in found["run"]["workers"][1]["failure"]
    assert shares(found)[0] > 0


@pytest.mark.skipif(SANITIZED, reason="LLVM in PoCL upsets the sanitizers")
def test_a_device_without_double_precision_is_reported(monkeypatch):
    monkeypatch.delenv("OCL_ICD_VENDORS")
    found = search("de", "--devices", "opencl:0", "--explain-mapping")
    assert found["result"] == on_the_cpu("de")
    failure = found["run"]["workers"][1]["failure"]
    if "context" in failure:
        pytest.skip("the double needs a real OpenCL driver behind it")
    assert "fp64" in failure
    assert "fp64" in found["run"]["mapping"]["workers"][1]["obstacle"]


@pytest.mark.parametrize(("term", "word"), [("erf(x[0])", "erf"), ("(float)x[0]", "float")])
def test_a_vendors_function_keeps_an_objective_on_the_cpu(tmp_path, term, word):
    (tmp_path / "f.c").write_text(f"double objective(const double *x, int n) {{ return {term}; }}")
    call = ("optimize", "--source", tmp_path / "f.c", "--dim", 1, "--bounds", "0:1")
    cpu, device = document(*call, "--evaluations", 99, "--devices", "cuda:0")["run"]["workers"]
    assert (cpu["evaluations"], device["evaluations"]) == (99, 0)
    assert f"uses {word}," in device["failure"]


def test_the_explanation_has_every_mapping_with_figures_or_a_reason():
    report = search("de", "--devices", "cuda:0", "--explain-mapping")["run"]["mapping"]
    assert [node["name"] for node in report["operations"]] == [
        "breed",
        "terms",
        "total",
        "keep",
        "settle",
    ]
    mappings = report["workers"][1]["mappings"]
    assert len(mappings) == 75
    assert all(bool(own["obstacle"]) != bool(own["predicted"]["speed_up"]) for own in mappings)
    (chosen,) = (own for own in mappings if own["chosen"])
    assert chosen["trials"] > 0
    assert chosen["measured"]["speed_up"] > 0
    done = run(*SEARCH, *LIMITS, "--algorithm", "de", "--devices", "cuda:0", "--explain-mapping")
    assert all(own["name"] in done.stdout for own in mappings)
    assert "KB of shared memory; a group has 96" in done.stdout


def test_a_mapping_can_be_forced_unless_it_is_infeasible():
    name = "island/8/64/shared"
    found = search("cso", "--devices", "cuda:0", "--mapping", name, "--explain-mapping")
    assert found["result"] == on_the_cpu("cso")
    assert [
        own["name"] for own in found["run"]["mapping"]["workers"][1]["mappings"] if own["trials"]
    ] == [name]
    for devices, mapping, words in (
        ("cuda:0", "island/1/256/shared", "shared memory"),
        ("cuda:0", "fast", "no mapping 'fast'"),
        ("cpu", name, "needs a device"),
    ):
        done = run(
            *SEARCH, *LIMITS, "--algorithm", "de", "--devices", devices, "--mapping", mapping
        )
        assert done.returncode == 2
        assert words in done.stderr
