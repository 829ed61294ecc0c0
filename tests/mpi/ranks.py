"""Starts the command under mpirun, on this machine alone."""

import json
import os
import random
import subprocess

import pytest

EVOWATT = os.environ["EVOWATT"]
# MPI keeps memory until the end.
ENVIRONMENT = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
LOOPBACK = "--mca btl self,vader --mca oob_tcp_if_include lo"
needs_mpi = pytest.mark.skipif("MPIRUN" not in os.environ, reason="MPI is not installed")


def mpirun(*programs, options=LOOPBACK):
    """The command line that starts a rank for each program."""
    words = [os.environ["MPIRUN"], "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1"]
    words += options.split()
    for number, program in enumerate(programs):
        words += [":"] * (number > 0) + ["-n", "1", *program]
    return [str(word) for word in words]


def run(command, cwd=None, **variables):
    return subprocess.run(
        [str(word) for word in command],
        env={**ENVIRONMENT, **variables},
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


def document(command, cwd=None, **variables):
    done = run(command, cwd, **variables)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def apart(folder, ranks, *arguments):
    """Only rank 0 starts in the folder, so only it can read what the arguments name."""
    empty = folder / "empty"
    empty.mkdir(exist_ok=True)
    homes = [folder] + [empty] * (ranks - 1)
    return mpirun(*(["--wdir", home, EVOWATT, *arguments] for home in homes))


def write_table(folder, rows=72, features=24):
    dice = random.Random(1)
    lines = [",".join([f"x{j}" for j in range(features)] + ["kind", "site", "subject", "y"])]
    for i in range(rows):
        values = [f"{dice.gauss(i % 2 * (j < 3), 1):.3f}" for j in range(features)]
        lines.append(
            ",".join([*values, dice.choice("abc"), dice.choice("uv"), f"s{i % 9}", "ny"[i % 2]])
        )
    (folder / "table.csv").write_text("\n".join(lines) + "\n")
