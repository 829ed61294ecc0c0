"""The case studies against NumPy, on each kind of worker, and the programs for MPI."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(os.environ["EXAMPLES"])
ROWS, ROUNDS = 45, 9
SIZE = ["--rows", ROWS, "--rounds", ROUNDS]
# MPI and PoCL keep memory until the end, and LLVM replaces the signal stack.
FOREIGN = {"ASAN_OPTIONS": "detect_leaks=0:use_sigaltstack=0"}
needs_mpi = pytest.mark.skipif("MPIRUN" not in os.environ, reason="MPI is not installed")


def matrix():
    i, j = np.indices((ROWS, ROWS))
    v = 1 + np.arange(ROWS) % 7
    b = np.roll(np.eye(ROWS) - 2 * np.outer(v, v) / (v @ v), 1, axis=0)
    return (3 * i + 5 * j) % 11 @ np.linalg.matrix_power(b, ROUNDS)


def allocation():
    best, x = np.zeros(ROWS), np.arange(ROWS)
    for i in range(ROUNDS):
        profits = np.cumsum((7 * i + 13 * x) % 101 * 16 // (16 + x) * (x > 0))
        best = np.array([max(best[j::-1] + profits[: j + 1]) for j in x])
    return best


studies = pytest.mark.parametrize("study", [matrix, allocation])


def run(*command, **variables):
    return subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


def on_ranks(count, *command):
    options = "--allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader"
    options += " --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1"
    return run(os.environ["MPIRUN"], *options.split(), "-n", count, *command, **FOREIGN)


def check(study, done, workers, rules=("equal", "authors", "balancer")):
    assert done.returncode == 0, done.stderr
    answer = study().ravel()
    weights = 1 + np.arange(answer.size) % 10
    checksum = float(re.search(r"checksum (\S+)", done.stdout)[1])
    assert checksum == pytest.approx(weights @ answer, abs=1e-6 * weights @ abs(answer))
    lines = [line.split() for line in done.stdout.splitlines()[3:-2]]
    assert tuple(line[0] for line in lines) == rules
    assert all(len(line[3:]) == workers and sum(map(int, line[3:])) == ROWS for line in lines)
    assert "Every answer equals the serial one" in done.stdout


def on_the_cuda_double(study, **variables):
    if not shutil.which("g++"):
        pytest.skip("the double of NVRTC needs g++")
    folder = os.environ["CUDA_DOUBLE"]
    variables.update(LD_LIBRARY_PATH=folder, EVOWATT_NVRTC=f"{folder}/libnvrtc.so.13")
    return run(EXAMPLES / study.__name__, *SIZE, "--workers", "cuda:0,cpu", **variables)


@studies
def test_threads(study):
    rules = ("balancer", "0", "0.3", "1", "authors")
    options = ["--pin", "--workers", "cpu,cpu,cpu", "--rules", ",".join(rules)]
    check(study, run(EXAMPLES / study.__name__, *SIZE, *options), 3, rules)


@studies
def test_a_cpu_and_the_cuda_double(study):
    check(study, on_the_cuda_double(study), 2)


def test_a_wrong_answer_is_noticed():
    done = on_the_cuda_double(matrix, EW_CUDA_DOUBLE_FAULT="wrong:3")
    assert done.returncode == 1
    assert "differs from the serial one" in done.stderr


@studies
def test_a_cpu_and_opencl(study):
    drivers = Path("/etc/OpenCL/vendors")
    if not list(drivers.glob("*.icd")):
        pytest.skip("no OpenCL driver is installed")
    command = [EXAMPLES / study.__name__, *SIZE, "--workers", "cpu,opencl:0"]
    check(study, run(*command, OCL_ICD_VENDORS=str(drivers), **FOREIGN), 2)


@pytest.mark.parametrize(
    "options",
    [
        "--rows 0",
        "--rounds x",
        "--rules 1.5",
        "--rules best",
        "--workers cpu,",
        "--workers gpu",
        "x",
    ],
)
def test_bad_options_are_refused(options):
    done = run(EXAMPLES / "matrix", *options.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr


@needs_mpi
@studies
def test_ranks_with_two_workers_each(study):
    done = on_ranks(2, EXAMPLES / f"{study.__name__}_mpi", *SIZE, "--workers", "cpu,cpu,cpu,cpu")
    check(study, done, 4)


@needs_mpi
def test_the_header_for_mpi():
    done = on_ranks(3, os.environ["ON_RANKS"])
    assert (done.returncode, done.stdout.split()) == (0, ["passed"] * 3), done.stderr


@needs_mpi
def test_five_lines_keep_the_answer():
    # After n steps of v = 5 v + c from 0, v is c (5^n - 1) / 4.
    values = ((row + row % 16) * (5 ** (30 * (row + 1)) - 1) // 4 for row in range(1000))
    done = on_ranks(2, EXAMPLES / "five_lines")
    assert done.stdout.startswith(f"sum {sum(values) % 2**32};"), done.stderr
    source = Path(__file__).parents[2] / "examples" / "balance" / "five_lines.c"
    assert len(re.findall(r"^.*(ew_mpi|evowatt/).*$", source.read_text(), re.MULTILINE)) == 5
