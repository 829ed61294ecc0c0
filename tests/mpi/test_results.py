"""The result is that of one process, on any ranks, and after a kill."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from ranks import ENVIRONMENT, EVOWATT, apart, document, mpirun, needs_mpi, run, write_table
from support import survival
from support import write_table as write_rows

pytestmark = needs_mpi
SELECT = "select table.csv --json --target y --max-features 6 "
OPTIMIZE = "optimize --json --migration-interval 7 "
LSGO = Path(__file__).resolve().parents[2].parent / "shared/data/cec2013lsgo"


def compare(folder, counts, arguments):
    alone = document([EVOWATT, *arguments], folder)
    for ranks in counts:
        shared = document(apart(folder, ranks, *arguments))
        assert shared["result"] == alone["result"]
        workers = shared["run"]["workers"]
        assert shared["run"]["evaluations"] == alone["run"]["evaluations"]
        assert sum(worker["evaluations"] for worker in workers) == alone["run"]["evaluations"]
        if ranks > 1:
            assert [worker["id"] for worker in workers] == [f"rank{r}/cpu" for r in range(ranks)]
            assert workers[1]["evaluations"] > 0
    assert not list((folder / "empty").iterdir())


@pytest.mark.parametrize(
    ("counts", "options"),
    [
        ((1, 2, 3, 5), "--evaluations 5000 --ignore subject"),
        ((3,), "--evaluations 3000 --ignore subject --fitness error --folds 0 --islands 5"),
        ((2,), "--evaluations 2000 --ignore subject --model knn --folds 2"),
        # These islands are so large that the splits need several waves.
        ((2,), "--evaluations 2400 --ignore subject --model knn --repeats 4 --islands 6"),
        ((2,), "--stall 10 --islands 2 --resamples 4 --folds 2 --repeats 5 --group subject"),
        (
            (3,),
            "--evaluations 200 --resamples 2 --folds 2 --permutations 5 --adjust site --keep x5",
        ),
        ((2,), "--evaluations 600 --feature-groups groups.csv --costs costs.csv --model linear"),
        ((2,), "--evaluations 300 --ignore subject --bands 6 --folds 3 --sensitivity 0.9"),
    ],
)
def test_select(tmp_path, counts, options):
    write_table(tmp_path)
    (tmp_path / "groups.csv").write_text(
        "feature,group\n" + "".join(f"x{j},g{j // 2}\n" for j in range(24))
    )
    (tmp_path / "costs.csv").write_text(
        "feature,cost\n*,1\n" + "".join(f"g{j},{1 + j % 3}\n" for j in range(12))
    )
    compare(tmp_path, counts, (SELECT + options).split())


def test_survival(tmp_path):
    values, months, event = survival(rows=60)
    write_rows(tmp_path / "table.csv", values, months, dead=event)
    compare(tmp_path, (2,), (SELECT + "--event dead --evaluations 400 --permutations 2").split())


def test_islands_that_migrate_keep_their_state_on_their_ranks(tmp_path):
    """An island's memory of recent subsets alone has 32 kB."""
    write_table(tmp_path)
    options = "--evaluations 40000 --ignore subject --fitness error --folds 0 --resamples 0"
    arguments = (SELECT + options + " --islands 6").split()
    shared = document(apart(tmp_path, 2, *arguments))
    assert shared["result"] == document([EVOWATT, *arguments], tmp_path)["result"]
    traffic = [rank["traffic"] for rank in shared["run"]["ranks"]]
    assert sum(t["bytes_back"] for t in traffic) < 4000 * sum(t["units"] for t in traffic)


def test_folds_that_choose_different_fitnesses(tmp_path):
    """The product decides only in the first half of the rows, so only one fold can see it."""
    random = np.random.default_rng(0)
    values, y = random.normal(size=(400, 8)), np.arange(400) % 2
    values[:200, 1] = values[:200, 0] * (2 * y[:200] - 1)
    values[200:, 2] += 3 * y[200:]
    table = np.column_stack([values, y])
    np.savetxt(tmp_path / "t.csv", table, delimiter=",", header="a,b,c,d,e,f,g,h,y", comments="")
    arguments = [
        "select",
        "t.csv",
        "--target",
        "y",
        "--folds",
        "2",
        "--order",
        "independent",
        "--json",
    ]
    folds = document([EVOWATT, *arguments], tmp_path)["result"]["held_out"]["selected_by_fold"]
    assert "c" in folds[0] and folds[1] == ["a", "b"]
    compare(tmp_path, (3,), arguments)


@pytest.mark.parametrize(
    ("counts", "options"),
    [
        ((2, 5), "--problem rastrigin --dim 8 --islands 7 --evaluations 30000 --migrants 2"),
        ((3,), "--problem zdt1 --islands 4 --population 20 --generations 42 --topology full"),
        ((2,), "--source f.c --dim 3 --bounds -2:2 --algorithm de --islands 5 --target 1e-6"),
        (
            (3,),
            "--problem rosenbrock --dim 5 --algorithm pso --islands 2 --stall 20 --generations 300",
        ),
        (
            (2,),
            "--problem lsgo4 --data lsgo --algorithm cso --islands 2 --evaluations 900",
        ),
        ((2,), "--problem rastrigin --evaluate points.txt"),
    ],
)
def test_optimize(tmp_path, counts, options):
    if "lsgo" in options and not LSGO.exists():
        pytest.skip("../shared/data is absent")
    (tmp_path / "lsgo").symlink_to(LSGO)
    (tmp_path / "f.c").write_text(
        "double objective(const double *x, int n) { return x[0] * x[0] + fabs(x[n - 1]); }\n"
    )
    (tmp_path / "points.txt").write_text("".join(f"{i / 7} {i % 5}\n" for i in range(40)))
    compare(tmp_path, counts, (OPTIMIZE + options).split())


def test_a_command_runs_on_every_rank_with_numbers_of_its_own(tmp_path):
    command = f'touch "{tmp_path}/worker$EVOWATT_WORKER"; while read x y; do echo "$x"; done'
    options = "--dim 2 --bounds -2:2 --algorithm de --population 12 --evaluations 96 --threads 2"
    compare(tmp_path, (3,), ["optimize", "--json", "--command", command, *options.split()])
    assert {path.name for path in tmp_path.glob("worker*")} == {f"worker{i}" for i in range(6)}


def test_a_command_that_one_node_lacks_changes_no_result(tmp_path):
    (tmp_path / "f.sh").write_text('while read x y; do echo "$x"; done\n')
    options = "--dim 2 --bounds -2:2 --algorithm de --population 6 --evaluations 12 --threads 1"
    arguments = ["optimize", "--json", "--command", "sh f.sh", "--retries", "0", *options.split()]
    shared = document(apart(tmp_path, 2, *arguments))
    assert shared["result"] == document([EVOWATT, *arguments], tmp_path)["result"]


@pytest.mark.skipif(not shutil.which("g++"), reason="the double of NVRTC needs g++")
def test_ranks_of_a_node_divide_its_gpus(tmp_path):
    write_table(tmp_path)
    folder = os.environ["CUDA_DOUBLE"]
    double = ["env", f"LD_LIBRARY_PATH={folder}", f"EVOWATT_NVRTC={folder}/libnvrtc.so.13"]
    search = [EVOWATT, *(SELECT + "--evaluations 600 --folds 2 --ignore subject").split()]
    rank = [*double, "EW_CUDA_DOUBLE_DEVICES=2", *search, "--devices", "cuda:0,cuda:1"]
    shared = document(mpirun(rank, rank), tmp_path)
    assert shared["result"] == document(search, tmp_path)["result"]
    working = [worker["id"] for worker in shared["run"]["workers"] if worker["evaluations"]]
    assert working == ["rank0/cuda:0", "rank1/cuda:1"]


def ranks_of(launcher):
    tasks = Path(f"/proc/{launcher.pid}/task").iterdir()
    return sorted(int(child) for task in tasks for child in (task / "children").read_text().split())


def start_and_stop(folder, command, stop):
    """Calls `stop` with the launcher and its ranks, once the run has its first checkpoint."""
    if not Path("/proc/thread-self/children").exists():
        pytest.skip("this kernel lists no children")
    deadline = time.monotonic() + 300
    with subprocess.Popen(
        command,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as launcher:
        try:
            while not (folder / "out/checkpoint").exists() and launcher.poll() is None:
                assert time.monotonic() < deadline
                time.sleep(0.005)
            time.sleep(0.1)
            with contextlib.suppress(ProcessLookupError, FileNotFoundError, IndexError):
                stop(launcher, ranks_of(launcher))  # unless the run was quicker than this test
            return launcher.communicate(timeout=300)[1]
        finally:
            launcher.kill()  # its ranks end when they lose it


@pytest.mark.parametrize(
    "options",
    [
        SELECT + "--evaluations 30000 --ignore subject",
        OPTIMIZE + "--problem rastrigin --dim 30 --islands 6 --evaluations 600000",
    ],
)
def test_a_stopped_and_then_killed_job_resumes_on_other_ranks(tmp_path, options):
    write_table(tmp_path)
    expected = document([EVOWATT, *options.split()], tmp_path)["result"]
    arguments = [*options.split(), "--out", "out", "--resume"]

    def as_slurm_does(_launcher, ranks):
        for rank in ranks:
            os.kill(rank, signal.SIGTERM)

    said = start_and_stop(tmp_path, apart(tmp_path, 2, *arguments), as_slurm_does)
    assert said.count("evowatt: ") <= 1
    start_and_stop(
        tmp_path,
        apart(tmp_path, 3, *arguments),
        lambda _, ranks: os.kill(ranks[-1], signal.SIGKILL),
    )
    assert document(apart(tmp_path, 4, *arguments))["result"] == expected


def test_a_signal_to_one_rank_stops_all_with_a_checkpoint(tmp_path):
    """Steps this short soon leave the second rank without an island."""
    options = "--problem sphere --dim 2 --algorithm de --population 4 --islands 2"
    arguments = f"optimize {options} --migration-interval 1 --evaluations 1e14 --out out".split()
    before = []

    def stop(_launcher, ranks):
        time.sleep(0.5)
        checkpoint = tmp_path / "out/checkpoint"
        before.append(checkpoint.read_bytes())
        caught = Path(f"/proc/{ranks[-1]}/status")
        while (
            not int(caught.read_text().split("SigCgt:")[1].split()[0], 16) >> (signal.SIGTERM - 1)
            & 1
        ):
            time.sleep(0.01)
        os.kill(ranks[-1], signal.SIGTERM)

    said = start_and_stop(tmp_path, apart(tmp_path, 2, *arguments), stop)
    assert said.count("evowatt: interrupted; this is the best so far") == 1
    assert (tmp_path / "out/checkpoint").read_bytes() != before[0]


@pytest.fixture
def namespaces():
    """Two that a veth pair joins, and nothing else."""
    names = [f"evowatt-{os.getpid()}-{i}" for i in range(2)]
    steps = [f"netns add {name}" for name in names]
    steps += [f"-n {names[0]} link add wire type veth peer name wire netns {names[1]}"]
    for i, name in enumerate(names):
        steps += [f"-n {name} address add 192.0.2.{i + 1}/24 dev wire"]
        steps += [f"-n {name} link set {link} up" for link in ("lo", "wire")]
    steps += [f"netns exec {names[1]} unshare --uts hostname far"]
    try:
        for step in steps:
            if run(["sh", "-c", f"ip {step}"]).returncode != 0:
                pytest.skip("network namespaces cannot be made here")
        yield names
    finally:
        for name in names:
            run(["sh", "-c", f"ip netns delete {name}"])


def test_ranks_in_separate_network_namespaces(tmp_path, namespaces):
    write_table(tmp_path)
    (tmp_path / "empty").mkdir()
    # This stands in for ssh: the second "host" is the other namespace, with a name of its own.
    agent = tmp_path / "agent"
    agent.write_text(
        f"#!/bin/sh\nshift\nexec ip netns exec {namespaces[1]} "
        'unshare --uts sh -c "hostname far; $*"\n'
    )
    agent.chmod(0o755)
    options = f"--mca plm_rsh_agent {agent} --mca btl self,tcp"
    options += " --mca btl_tcp_if_include wire --mca oob_tcp_if_include wire"
    arguments = (SELECT + "--evaluations 3000 --ignore subject").split()
    command = mpirun(
        ["--host", "192.0.2.1", "--wdir", tmp_path, EVOWATT, *arguments],
        ["--host", "192.0.2.2", "--wdir", tmp_path / "empty", EVOWATT, *arguments],
        options=options,
    )
    shared = document(["ip", "netns", "exec", namespaces[0], *command])
    assert shared["result"] == document([EVOWATT, *arguments], tmp_path)["result"]
    far = shared["run"]["workers"][1]
    assert far["node"] == "far" and far["evaluations"] > 0
    assert len(shared["run"]["energy"]["nodes"]) == 2
