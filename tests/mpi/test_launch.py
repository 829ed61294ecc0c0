"""Launchers, failures, the division of a node, and energy."""

import json
import os
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from ranks import EVOWATT, LOOPBACK, apart, document, mpirun, needs_mpi, run, write_table

SEARCH = [EVOWATT, *["optimize", "--json", "--problem", "rastrigin", "--islands", "6"]]
SHORT = [*SEARCH, "--evaluations", "3000"]
SIBLINGS = Path("/sys/devices/system/cpu/cpu0/topology/thread_siblings")


def messages(done):
    return re.findall(r"^evowatt: (.*)", done.stderr, re.MULTILINE)


@pytest.mark.parametrize(
    "variables",
    [
        {"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "2"},
        {"PMI_RANK": "0", "PMI_SIZE": "2"},
        {"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "2"},
    ],
)
def test_several_ranks_without_the_plugin_are_refused(tmp_path, variables):
    done = run(
        [*SHORT, "--out", tmp_path / "out"], EVOWATT_MPI=str(tmp_path / "none.so"), **variables
    )
    assert done.returncode == 1 and "plug-in does not load" in done.stderr
    assert not (tmp_path / "out").exists()
    assert document(SHORT, EVOWATT_MPI="off", **variables)["run"]["workers"][0]["id"] == "cpu"


@pytest.mark.parametrize(
    "variables",
    [
        {"SLURM_PROCID": "0", "SLURM_NTASKS": "4"},
        {"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "4", "SLURM_PTY_PORT": "1"},
        {"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "1"},
    ],
)
def test_a_batch_script_a_shell_and_one_rank_need_no_plugin(tmp_path, variables):
    assert "ranks" not in document(SHORT, EVOWATT_MPI=str(tmp_path / "none.so"), **variables)["run"]


@needs_mpi
@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ([], ["--devices", "cuda:31"], r"rank 1 on \S+: there is no device 'cuda:31'"),
        ([], ["--seed", "2"], "rank 1 was given other arguments"),
        (["--sead"], ["--sead"], "there is no option --sead"),
    ],
)
def test_a_fault_on_any_rank_gives_one_message(first, second, message):
    done = run(mpirun([*SHORT, *first], [*SHORT, *second], [*SHORT, *first]))
    assert done.returncode == 2 and not done.stdout
    assert len(messages(done)) == 1 and re.match(message, messages(done)[0])


@needs_mpi
def test_a_failure_during_the_search_gives_one_message(tmp_path):
    (tmp_path / "f.sh").write_text('while read x y; do echo "$x"; done\n')
    options = "--dim 2 --bounds 0:1 --algorithm de --population 200 --retries 0 --threads 1"
    done = run(apart(tmp_path, 2, "optimize", "--command", "sh f.sh 2>&-", *options.split()))
    failures = [message for message in messages(done) if not message.startswith("warning")]
    assert done.returncode == 2 and len(failures) == 1
    assert re.match(r"rank 1 on \S+: the command failed on each", failures[0])


@needs_mpi
def test_a_c_program_starts_its_ranks_in_one_call():
    program = [os.environ["PROGRAM"]]
    alone, three = run(mpirun(program)), run(mpirun(program, program, program))
    assert alone.returncode == three.returncode == 0 and alone.stdout == three.stdout != ""
    failed = run(mpirun(program, [*program, "cuda:31"]))
    assert failed.returncode == 1 and "there is no device 'cuda:31'" in failed.stderr


@needs_mpi
def test_a_sparse_table_reaches_the_other_ranks():
    program = [os.environ["SPARSE_PROGRAM"]]
    alone, three = run(mpirun(program)), run(mpirun(program, program, program))
    assert alone.returncode == three.returncode == 0 and alone.stdout == three.stdout != ""


@needs_mpi
def test_other_commands_run_once_or_in_every_process(tmp_path):
    write_table(tmp_path)
    (tmp_path / "subsets").write_text("x0,x1\n")
    scoring = ["score", "table.csv", "--json", "--target", "y", "--subsets", "subsets"]
    alone = document([EVOWATT, *scoring], tmp_path)
    assert document(apart(tmp_path, 2, *scoring))["result"] == alone["result"]
    measured = run(mpirun(*[[EVOWATT, "measure", "--", "echo", "here"]] * 2))
    assert measured.stdout.split() == ["here"] * 2


def as_rank(rank, ranks):
    return {"OMPI_COMM_WORLD_RANK": str(rank), "OMPI_COMM_WORLD_SIZE": str(ranks)}


@pytest.mark.parametrize(
    ("ranks", "files"),
    [
        (1, ["a.b/power", "run.json"]),
        (2, ["a.b/power", "a.b/power.rank1", "run.json", "run.rank1.json"]),
    ],
)
def test_each_rank_keeps_its_measurement(tmp_path, ranks, files):
    (tmp_path / "a.b").mkdir()
    measure = [EVOWATT, "measure", "--out", "run.json", "--trace", "a.b/power", "--", "echo"]
    with ThreadPoolExecutor() as pool:
        done = pool.map(lambda n: run([*measure, n], tmp_path, **as_rank(n, ranks)), range(ranks))
        assert [each.returncode for each in done] == [0] * ranks
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert sorted(str(path.relative_to(tmp_path)) for path in written) == files
    assert json.loads((tmp_path / "run.json").read_text())["run"]["command"] == ["echo", "0"]


def test_ranks_share_a_stream():
    measure = [EVOWATT, "measure", "--out", "/dev/stdout", "--", "true"]
    assert document(measure, **as_rank(1, 2))["run"]["exit_status"] == 0


def test_each_rank_keeps_its_folder(tmp_path):
    tune = [EVOWATT, "tune", "--threads", "1,2", "--repeat", "1", "--confirm", "0"]
    tune += ["--out", tmp_path, "--overwrite", "--", "true", "{threads}"]
    for rank in (1, 0):
        done = run([*tune, rank], **as_rank(rank, 2))
        assert done.returncode == 0, done.stderr
    for rank, name in enumerate(["result.json", "rank1/result.json"]):
        assert json.loads((tmp_path / name).read_text())["result"]["command"][-1] == str(rank)


@needs_mpi
@pytest.mark.skipif(not SIBLINGS.exists(), reason="/sys does not show the processors")
def test_ranks_get_the_whole_node_unless_they_were_bound():
    def threads(ranks, options=""):
        made = document(mpirun(*[SHORT] * ranks, options=f"{LOOPBACK} {options}"))
        return [worker["threads"] for worker in made["run"]["workers"]]

    (whole,) = [worker["threads"] for worker in document(SHORT)["run"]["workers"]]
    siblings = SIBLINGS.read_text()
    assert threads(1) == [whole]
    assert threads(2) == [(whole + 1) // 2, max(1, whole // 2)]
    assert threads(1, "--bind-to core")[0] <= bin(int(siblings.replace(",", ""), 16)).count("1")


@pytest.fixture
def sockets(tmp_path):
    """Two recorded machines whose packages draw 10 W and 1,000 W."""
    zones = {watts: tmp_path / f"{watts}/class/powercap/intel-rapl:0" for watts in (10, 1000)}
    started, ended = time.monotonic(), threading.Event()

    def count():
        for watts, zone in zones.items():
            (zone / "next").write_text(f"{(time.monotonic() - started) * watts * 1e6:.0f}\n")
            os.replace(zone / "next", zone / "energy_uj")

    def keep_counting():
        while not ended.wait(0.01):
            count()

    for zone in zones.values():
        zone.mkdir(parents=True)
        (zone / "name").write_text("package-0\n")
        (zone / "max_energy_range_uj").write_text(f"{10**15}\n")
    count()
    counter = threading.Thread(target=keep_counting)
    counter.start()
    yield [f"EVOWATT_SYSFS={tmp_path / str(watts)}" for watts in zones]
    ended.set()
    counter.join()


@needs_mpi
def test_a_sensor_counts_once_a_node_and_estimates_add_up(tmp_path, sockets):
    search = [*SEARCH, "--time", "0.4", "--threads", "1"]
    near = ["env", "EVOWATT_NODE=near", sockets[1], *search]
    blind = ["env", "EVOWATT_NODE=blind", f"EVOWATT_SYSFS={tmp_path}", *search]
    energy = document(mpirun(near, blind, near, blind))["run"]["energy"]
    measured, estimated = energy["nodes"]
    assert energy["joules"] == measured["joules"] == energy["sensors"][0]["joules"] > 0
    assert measured["estimate"] is None and estimated["joules"] is None
    assert energy["estimate"] == estimated["estimate"] and energy["estimate"]["joules"] > 0
    assert "cpu" in energy["covers"] and "cpu" in energy["lacks"]


@needs_mpi
def test_an_energy_weight_changes_no_result(tmp_path):
    """Which node is left out depends on the load, so test_dispatch.c simulates that."""
    search = [*SEARCH, "--generations", "300", "--threads", "1"]
    weighted = [f"EVOWATT_SYSFS={tmp_path}", *search, "--energy-weight", "1"]
    shared = document(mpirun(*(["env", f"EVOWATT_NODE={name}", *weighted] for name in "ab")))
    assert shared["result"] == document(search)["result"]
    assert [rank["left_out"] for rank in shared["run"]["ranks"]].count(False) > 0
