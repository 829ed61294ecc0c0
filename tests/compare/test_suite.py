"""The suite at its smallest. Its serial versions are held to NumPy and SciPy."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse.csgraph
from support import ROOT, SANITIZED, document

SUITE = ROOT / "examples" / "suite"
SCALE = 0.01
HAS_POCL = Path("/etc/OpenCL/vendors/pocl.icd").exists()
pytestmark = pytest.mark.skipif(SANITIZED, reason="the sanitizers do not reach these programs")


def scramble(values):
    values = values.astype(np.uint32)
    values = (values ^ values >> 16) * np.uint32(0x7FEB352D)
    values = (values ^ values >> 15) * np.uint32(0x846CA68B)
    return (values ^ values >> 16).astype(np.int64)


def stencil():
    rows = int(1024 * SCALE)
    plate = (1.0 + scramble(np.arange(rows * 1024)) % 100).reshape(rows, 1024)
    for _ in range(1000):
        around = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
        plate[1:-1, 1:-1] = around / 4
    cells = scramble(np.arange(64)) % plate.size
    return [f"mean {plate.mean()}", *(f"cell {i} {plate.flat[i]}" for i in cells)]


def bfs():
    nodes = int(2**19 * SCALE)
    starts = np.cumsum([0, *(1 + scramble(~np.arange(nodes)) % 12)])
    targets = scramble(np.arange(starts[-1])) % nodes
    graph = scipy.sparse.csr_matrix((np.ones(len(targets)), targets, starts), (nodes, nodes))
    distances = scipy.sparse.csgraph.dijkstra(graph, indices=range(32), unweighted=True)
    levels = np.where(np.isinf(distances), -1, distances).astype(np.int64)
    return [
        f"source {i} reached {(row >= 0).sum()} checksum {row @ np.arange(1, nodes + 1)}"
        for i, row in enumerate(levels)
    ]


def kmeans():
    points = (scramble(np.arange(int(2**18 * SCALE) * 8)) % 4096).reshape(-1, 8)
    centres = points[:64].copy()
    for _ in range(20):
        labels = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
        for label in np.unique(labels):
            centres[label] = points[labels == label].sum(axis=0) // (labels == label).sum()
    return [" ".join(map(str, centre)) for centre in centres]


@pytest.mark.parametrize("oracle", [stencil, bfs, kmeans])
def test_every_version_gives_the_answer_or_its_reason(tmp_path, oracle):
    manifest = json.loads((SUITE / f"{oracle.__name__}.json").read_text())
    (tmp_path / "answer").write_text("\n".join(oracle()))
    manifest["folder"] = str(SUITE / manifest["folder"])
    known = {"name": "oracle", "sources": "main.c", "run": 'cat "$ANSWER"'}
    manifest["versions"].insert(0, known)
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    environment = {**os.environ, "SUITE_SCALE": str(SCALE), "ANSWER": str(tmp_path / "answer")}
    # Spinning threads would crawl on a loaded machine.
    environment |= {"OMP_WAIT_POLICY": "passive", "OMP_NUM_THREADS": "2", "CC": "gcc"}
    if HAS_POCL:
        environment |= {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd", "POCL_DEVICES": "basic"}
    found = document("compare", tmp_path / "manifest.json", "--repeat", 1, env=environment)
    versions = {each["name"]: each for each in found["result"]["programs"][0]["versions"]}
    for name in ["serial", "openmp", "openacc", *["opencl"] * HAS_POCL]:
        assert versions[name].get("output") == "agrees", versions[name]["reason"]
    for name in ["openmp", "openacc", "opencl", "cuda"]:
        assert list(versions[name]["effort"]["frameworks"]) == [name]
    if subprocess.run("/sbin/ldconfig -p | grep -q libcuda", shell=True, check=False).returncode:
        assert versions["openacc"]["ran_on"]["kind"] == "cpu"
    if HAS_POCL:
        assert versions["opencl"]["ran_on"]["kind"] == "cpu"
        assert "launched kernels" in versions["opencl"]["ran_on"]["evidence"]
    cuda = versions["cuda"]
    assert (cuda["status"] != "build_failed") == bool(shutil.which(os.environ["NVCC"])), cuda
    assert cuda.get("output") == "agrees" or "CUDA" in cuda["reason"] or "NVCC" in cuda["reason"]
