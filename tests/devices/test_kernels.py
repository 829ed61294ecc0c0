"""The device kernels at awkward shapes. DEVICE names who runs them: the CUDA double, or Oclgrind,
which also looks for races and stray accesses."""

import os

import numpy as np
import pytest
from support import document, planted, write_table

DEVICE = os.environ["DEVICE"]
SLOW = DEVICE != "cuda:0"
CASES = [
    ("margin", 5, ()),
    ("error", 260, ()),
    ("kmeans", 35, ()),
    ("margin", 257, ()),
    ("regression", 64, ("--neighbours", 1)),
    ("error", 65, ("--neighbours", 32)),
    ("regression", 200, ("--neighbours", 9)),
    ("kmeans", 300, ("--clusters", 16)),
]


@pytest.mark.parametrize(("fitness", "rows", "options"), CASES[: 3 if SLOW else None])
def test_scores_equal_the_cpus(tmp_path, fitness, rows, options):
    values, y = planted(rows, 70, classes=2)
    values[:, :4] = np.sign(values[:, :4])
    table = write_table(tmp_path / "t.csv", values, y)
    sizes = (2,) if SLOW else (1, 4, 8, 9, 32, 33, 70)
    (tmp_path / "subsets").write_text(
        "".join(",".join(f"f{i}" for i in range(size)) + "\n" for size in sizes)
    )
    call = (
        "score",
        table,
        "--target",
        "y",
        "--subsets",
        tmp_path / "subsets",
        "--fitness",
        fitness,
        *options,
    )
    found = document(
        *call, "--devices", DEVICE, env={**os.environ, "OCLGRIND_LOG": str(tmp_path / "log")}
    )
    assert [worker["evaluations"] for worker in found["run"]["workers"]] == [0, len(sizes)]
    assert found["result"] == document(*call, "--devices", "cpu")["result"]
    if SLOW:
        assert "Oclgrind" in found["run"]["workers"][1]["name"]
        assert (tmp_path / "log").read_text() == ""


@pytest.mark.parametrize(("classes", "size"), [(3, 2)] if SLOW else [(2, 1), (7, 40)])
def test_a_ridge_search_equals_the_cpus(tmp_path, classes, size):
    values, y = planted(210, 70, informative=60, classes=classes, shift=0.3)
    call = ("select", write_table(tmp_path / "t.csv", values, y), "--target", "y", "--folds", 0)
    call += ("--max-features", size, "--resamples", 2, "--evaluations", 8 if SLOW else 200)
    found = document(
        *call, "--devices", DEVICE, env={**os.environ, "OCLGRIND_LOG": str(tmp_path / "log")}
    )
    assert found["result"]["fitness"] == "ridge"
    assert found["run"]["workers"][1]["evaluations"] == found["run"]["evaluations"] > 0
    assert found["result"] == document(*call, "--devices", "cpu")["result"]
    assert not SLOW or (tmp_path / "log").read_text() == ""
