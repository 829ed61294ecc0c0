"""One result on every mix of the CPU and two unequal PoCL devices."""

import os

import numpy as np
import pytest
from support import SANITIZED, document, planted, run, write_table

POCL = {**os.environ, "POCL_DEVICES": "basic pthread"}
MIXES = [
    ("opencl:0",),
    ("cpu,opencl:1",),
    ("opencl:1,opencl:0",),
    ("cpu,opencl:0,opencl:1",),
    ("cpu,opencl:0", "--split", "1,3"),
    ("opencl:1,cpu,opencl:0", "--split", "5,0,2"),
]
pytestmark = pytest.mark.skipif(
    '"pthread' not in run("devices", "--json", env=POCL).stdout, reason="PoCL is not installed"
)


def messy_table(path, rows):
    """Ties, gaps, a text column and groups."""
    values, y = planted(rows, 60, informative=30, classes=3, shift=0.4)
    values[:, ::2] = values[:, ::2].round()
    values[::7, 3] = np.nan
    colour = np.array(["red", "green", "blue"])[(y + np.arange(rows) // 9) % 3]
    return write_table(path, values, y, colour=colour, site=np.arange(rows) // 2)


@pytest.mark.parametrize(
    "fitness", ["ridge"] if SANITIZED else ["ridge", "margin", "error", "regression", "kmeans"]
)
def test_every_mix_and_split_gives_the_cpus_result(tmp_path, fitness):
    table = messy_table(tmp_path / "t.csv", 75)
    search = (
        "select",
        table,
        "--target",
        "y",
        "--group",
        "site",
        "--fitness",
        fitness,
        "--folds",
        2,
        "--evaluations",
        1500,
    )
    expected = document(*search, "--devices", "cpu")
    # Each device compiles for seconds, so only the default fitness tries both.
    for mix in (mix for mix in MIXES if fitness == "ridge" or "opencl:1" not in mix[0]):
        found = document(*search, "--devices", *mix, env=POCL)
        assert found["result"] == expected["result"]
        assert found["run"]["evaluations"] == expected["run"]["evaluations"]
        done = {worker["id"]: worker["evaluations"] for worker in found["run"]["workers"]}
        assert not any(worker.get("failure") for worker in found["run"]["workers"])
        named = mix[0].split(",")
        if len(mix) == 1:
            assert {name for name, count in done.items() if count} == set(named)
        else:
            shares = np.array(mix[2].split(","), float)
            wanted = shares / shares.sum() * found["run"]["evaluations"]
            assert [done[name] for name in named] == pytest.approx(wanted, abs=3)
