"""Runs the manual's examples, each page in an empty folder.

The tutorial and the Python page run whole, on an installed copy of this build. Their `console`
blocks install software; tests/install/from_scratch does what they show. Of the other pages, the
commands that match RUN and not LEFT_OUT run, on small tables under the names that they use.
tests/r runs the R page.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import EVOWATT, ROOT, blocks, planted, spectra, survival

BUILD = os.environ.get("EVOWATT_BUILD", ROOT / "build")
RUN = r"printf |evowatt (select|score|apply|optimize|plan|schedule|codestat) "
# These need a GPU, another program, or a format that tests/io covers.
LEFT_OUT = r"cuda:|\| jq|sacct|\.xlsx|\.h5ad|series_matrix|counts\.txt"
# The files that a page shows in a block, by the block's language.
SHOWN = {
    "optimize.md": {"python": "model.py", "c": "front.c"},
    "energy.md": {"csv": "samples.csv"},
    "schedule.md": {"csv": "tasks.csv"},
}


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
    for table in ROOT.glob("examples/golub*"):
        shutil.copy(table, folder)
    names, printed = {"__name__": "example"}, []
    names["print"] = lambda *values: printed.append(" ".join(map(str, values)))
    for language, source, line in blocks(ROOT / "docs" / name):
        if language == "python":
            exec(compile("\n" * line + source, name, "exec"), names)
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


def write_users_files(folder):
    def table(name, values, **more):
        columns = {f"x{i}": column for i, column in enumerate(values.round(3).T)} | more
        rows = [columns, *zip(*columns.values())]
        (folder / name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))

    values, y = planted(60, 8, shift=1)
    row, (first, second) = np.arange(60), np.random.default_rng(1).normal(size=(2, 60)).round(3)
    covariates = {"site": np.where(second > 0, "north", "south"), "age": 50 + 9 * first}
    table("study.csv", values, **covariates, diagnosis=y)
    for name in ("validation.csv", "new-cohort.csv"):
        table(name, planted(60, 8, shift=1, seed=2)[0], **covariates)
    for name, target in {"table.csv": "y", "t.csv": "y", "genes.csv": "relapse"}.items():
        table(name, values, **{target: y})
    table("unlabelled.csv", values)
    table("eeg.csv", values, Fz_alpha=first, Fz_beta=second, subject=row // 4, state=y)
    table("clinic.csv", values, mri_volume=first, ferritin=second, outcome=y)
    values, octane = spectra(40)
    table("spectra.csv", values, octane=octane)
    values, months, died = survival(80, 5)
    table("cohort.csv", values, months=months, died=died)
    (folder / "pathways.gmt").write_text("one\t-\tx0\tx1\ntwo\t-\tx2\tx3\n")
    (folder / "examples").symlink_to(ROOT / "examples")


def commands(page):
    """Each comes with the output that a `console` block shows below it."""
    found = []
    for language, source, _ in blocks(page):
        source = source.replace("\\\n", "").replace("build/evowatt ", "evowatt ")
        if language == "sh":
            found += [(line, "") for line in source.splitlines()]
        elif language == "console":
            found += re.findall(r"^\$ (.*)\n((?:[^$\n].*\n)*)", source, re.M)
    return [each for each in found if re.match(RUN, each[0]) and not re.search(LEFT_OUT, each[0])]


PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
OTHERS = [p for p in PAGES if p.stem not in ("tutorial", "benchmarks") and commands(p)]


@pytest.mark.parametrize("page", OTHERS, ids=lambda page: page.name)
def test_commands(page, tmp_path):
    write_users_files(tmp_path)
    for language, name in SHOWN.get(page.name, {}).items():
        (tmp_path / name).write_text(
            next(text for kind, text, _ in blocks(page) if kind == language)
        )
    variables = {**os.environ, "PATH": f"{Path(EVOWATT).parent}:{os.environ['PATH']}"}
    for line, shown in commands(page):
        done = subprocess.run(
            ["sh", "-ec", line], cwd=tmp_path, env=variables, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{line}\n{done.stderr}"
        assert all(each in done.stdout for each in shown.splitlines()), f"{line}\n{done.stdout}"


def test_every_parameter_is_documented():
    from evowatt import FeatureSelector

    page = (ROOT / "docs/python.md").read_text()
    for name in FeatureSelector().get_params():
        assert f"`{name}`" in page and re.search(rf"\b{name}\b[\w, ]* : ", FeatureSelector.__doc__)
