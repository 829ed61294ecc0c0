"""The exported script, under a shell and under Slurm's own client."""

import csv
import math
import os
import select
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from operator_files import HEADER, MEI, fit, put, refusal, schedule

CLOCKS = ("--default-core-mhz", 1500, "--default-mem-mhz", 5000)
NAME, COMMAND = "it's $(touch a); `touch b`", "echo 'one'\necho \"$HOME\""


def export():
    with open("tasks.csv", "w", newline="") as file:
        csv.writer(file).writerows(
            [
                [*HEADER.split(","), "pairs", "command"],
                [NAME, 0, 2000, *MEI.split(","), 3, COMMAND],
                ["-x", 5000, 7000, *MEI.split(","), 1, ""],
            ]
        )
    assert "--default-core-mhz" in refusal("tasks.csv", "--slurm", "jobs.sh")
    return schedule(
        "tasks.csv", "--slurm", "jobs.sh", *CLOCKS, "--pairs-per-server", 2, "--hosts", "n1,n2"
    )


def submitted():
    """The arguments of each sbatch in the script."""
    script = 'sbatch() { printf "%s\\0" "$@" END; }; . ./jobs.sh'
    words = subprocess.run(
        ["sh", "-c", script, "sh", "batch.sh"], capture_output=True, text=True, check=True
    ).stdout
    return [call.split("\0") for call in words.split("\0END\0")[:-1]]


def step_of(call):
    """The arguments that srun gets when the job runs."""
    script = 'srun() { printf "%s\\0" "$@"; }; ' + call[-1].removeprefix("--wrap=")
    environment = {**os.environ, "EVOWATT_PROGRAM": "batch.sh"}
    words = subprocess.check_output(["sh", "-c", script], env=environment, text=True)
    return words.split("\0")[:-1]


def test_no_step_is_put_inside_another():
    put("#!/bin/sh", "module load x && srun train $1", name="batch.sh")
    rows = (f"a,0,2000,{MEI},cd x; srun -n1 y", f"b,9,2000,{MEI},")
    schedule(put(HEADER + ",command", *rows), "--slurm", "jobs.sh", *CLOCKS)
    wraps = sorted(call[-1] for call in submitted())
    assert wraps == ["--wrap=bash \"$EVOWATT_PROGRAM\" 'b'", "--wrap=cd x; srun -n1 y"]


@pytest.mark.parametrize("clocks", [(), ("--clocks", "wide")])
def test_no_clock_is_above_the_cards_default(clocks):
    options = ("--slurm", "jobs.sh", *CLOCKS, *clocks)
    assert "misses the deadline" in refusal(put(HEADER, f"a,0,950,{MEI}"), *options)
    schedule(put(HEADER, f"a,0,1000,{MEI}"), *options)
    assert "--gpu-freq=1500,memory=5000" in submitted()[0]


def test_the_script_has_slurms_units_and_quotes():
    at = export()["placements"][0]
    first, second = submitted()
    assert first[:-1] == [
        f"--job-name={NAME}",
        "--begin=now+0",
        f"--time={math.ceil(1.5 * at['end_s'] / 60)}",
        "--nodelist=n1,n2",
        "--nodes=2",
        "--ntasks=3",
        "--gpus=3",
        f"--gpu-freq={math.ceil(1500 * at['core'])},memory=5000",
    ]
    assert step_of(first) == [first[-2], "sh", "-c", COMMAND]
    assert second[1] == "--begin=now+5000" and step_of(second) == [second[-2], "batch.sh", "-x"]
    assert not Path("a").exists() and not Path("b").exists()
    schedule(fit("cpu_mhz"), "--model", "model", "--slurm", "jobs.sh", "--overwrite")
    assert "--cpu-freq=1000000" in submitted()[1] + submitted()[0]


def reaches_controller(arguments):
    """sbatch checks its options before it connects, here to a socket of this test."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        settings = put(
            "ClusterName=test",
            "SlurmctldHost=localhost(127.0.0.1)",
            f"SlurmctldPort={listener.getsockname()[1]}",
            "AuthType=auth/none",
            "CredType=cred/none",
            "SelectType=select/cons_tres",
            "GresTypes=gpu",
            name="slurm.conf",
        )
        environment = {"PATH": os.environ["PATH"], "SLURM_CONF": os.path.abspath(settings)}
        with subprocess.Popen(["sbatch", *arguments], env=environment) as process:
            while process.poll() is None:
                if select.select([listener], [], [], 0.02)[0]:
                    process.kill()
                    return True
    return False


@pytest.mark.skipif(not shutil.which("sbatch"), reason="Slurm's client is not installed")
def test_slurm_accepts_the_options():
    try:
        socket.getaddrinfo("127.0.0.1", 0, socket.AF_INET, flags=socket.AI_ADDRCONFIG)
    except socket.gaierror:
        pytest.skip("Slurm resolves no address on a machine that has only loopback")
    put("#!/bin/sh", name="batch.sh")
    export()
    calls = submitted()
    for knob in ("cpu_mhz", "power_limit_w"):
        schedule(fit(knob), "--model", "model", "--slurm", "jobs.sh", "--overwrite")
        calls += submitted()
    assert all(reaches_controller(call) for call in calls)
    assert not reaches_controller([*calls[0], "--gpu-freq=0.7"])
