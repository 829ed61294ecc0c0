"""Runs the manual's examples, in an empty folder, on an installed copy of this build.

Blocks marked `console` install software; tests/install/from_scratch does what they show.
"""

import os
import re
import shutil
import subprocess

import pytest
from support import ROOT

BUILD = os.environ.get("EVOWATT_BUILD", ROOT / "build")


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(
        ["cmake", "--install", BUILD, "--prefix", prefix], check=True, capture_output=True
    )
    libraries = next(prefix.rglob("libevowatt.so")).parent
    paths = {"PKG_CONFIG_PATH": libraries / "pkgconfig", "LD_LIBRARY_PATH": libraries}
    return {**os.environ, **paths, "PATH": f"{prefix}/bin:{os.environ['PATH']}"}


def run_page(name, folder, environment):
    """A C block is saved under the name that opens it. A text block is part of the last output."""
    page = (ROOT / "docs" / name).read_text()
    for table in ROOT.glob("examples/golub*"):
        shutil.copy(table, folder)
    names, printed = {"__name__": "example"}, []
    names["print"] = lambda *values: printed.append(" ".join(map(str, values)))
    for block in re.finditer(r"^```(\w+)\n(.*?)^```", page, re.M | re.S):
        language, source = block.groups()
        if language == "python":
            exec(compile("\n" * page.count("\n", 0, block.start(2)) + source, name, "exec"), names)
        elif language == "c":
            (folder / re.match(r"/\* (\S+\.c)", source)[1]).write_text(source)
        elif language == "sh":
            done = subprocess.run(
                ["sh", "-ec", source], env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            printed.append(done.stdout)
        elif language == "text":
            assert all(line in "\n".join(printed) for line in source.splitlines()), printed
            printed.clear()
    return names


def test_tutorial(tmp_path, monkeypatch, environment):
    monkeypatch.chdir(tmp_path)
    selector = run_page("tutorial.md", tmp_path, environment)["selector"]
    assert (tmp_path / "panel.pdf").read_bytes().startswith(b"%PDF")
    genes = selector.selected_.features
    assert all(gene in (tmp_path / "run/report.html").read_text() for gene in genes)
    assert (tmp_path / "genes.txt").read_text().splitlines()[:-1] == genes


def test_python(tmp_path, monkeypatch, environment):
    monkeypatch.chdir(tmp_path)
    names = run_page("python.md", tmp_path, environment)
    assert names["can"].fun == pytest.approx(553.58, abs=0.1)


def test_every_parameter_is_documented():
    from evowatt import FeatureSelector

    page = (ROOT / "docs/python.md").read_text()
    for name in FeatureSelector().get_params():
        assert f"`{name}`" in page and re.search(rf"\b{name}\b[\w, ]* : ", FeatureSelector.__doc__)
