"""R, Python and the command choose the same panel, and read each other's models."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from evowatt import FeatureSelector, Model
from support import ROOT, SHORT, counts, document, planted

NEW_ROWS = 30


def classes():
    values, y = planted(rows=120, features=20, classes=3, shift=1.2)
    random = np.random.default_rng(1)
    values[random.random(values.shape) < 0.05] = np.nan
    table = pd.DataFrame(values).add_prefix("HLA-")
    table["colour"] = np.array(["red", "grün", "blue"])[(y + (random.random(120) < 0.1)) % 3]
    table["site"] = np.resize(["north", "south", "east"], 120)
    return table.assign(y=np.array(["well", "ill", "cured"])[y])


def number():
    values, _ = planted(rows=120, features=20)
    table = pd.DataFrame(values).add_prefix("f")
    return table.assign(y=(values[:, 4] - 2 * values[:, 7] + values[:, 9] ** 2).round(6))


def reads():
    values, y = counts(rows=90)
    values[:, :3] *= 1 + 3 * y[:, None]
    return pd.DataFrame(values).add_prefix("g").assign(y=np.array(["control", "case"])[y])


def survival():
    table, random = number(), np.random.default_rng(2)
    time = np.ceil(100 * random.exponential(np.exp(table.f7 - table.f4)))
    return table.assign(y=time, ended=(random.random(120) < 0.7).astype(int))


STUDIES = {
    "classes": (classes, ("--adjust", "site")),
    "number": (number, ()),
    "reads": (reads, ()),
    "survival": (survival, ("--event", "ended")),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The command and then R have run on every study. R starts once, since that takes longest."""
    folder = tmp_path_factory.mktemp("studies")
    for name, (make, options) in STUDIES.items():
        own, table = folder / name, make()
        own.mkdir()
        table[:-NEW_ROWS].to_csv(own / "old.csv", index=False)
        table[table.columns[::-1]][-NEW_ROWS:].to_csv(own / "new.csv", index=False)
        given = ("--target", "y", *SHORT, "--max-features", 4, "--out", own / "run", *options)
        document("select", own / "old.csv", *given)
    subprocess.run(["Rscript", Path(__file__).with_name("agreement.R"), folder], check=True)
    return folder


@pytest.mark.filterwarnings("ignore::evowatt.EvowattWarning")
@pytest.mark.parametrize("name", STUDIES)
def test_all_three_choose_the_same(folder, name):
    own = folder / name
    result = json.loads((own / "run" / "result.json").read_text())["result"]
    table = pd.read_csv(own / "old.csv")
    y = table.pop("y")
    if name == "survival":
        y = np.rec.fromarrays([table.pop("ended").astype(bool), y], names="event,time")
    adjust = table.pop("site") if name == "classes" else None
    selector = FeatureSelector(max_features=4, evaluations=SHORT[1]).fit(table, y, adjust=adjust)
    from_r = pd.read_csv(own / "selected.csv").feature.tolist()
    assert from_r == list(selector.selected_.features)
    assert sorted(from_r) == sorted(result["selected"])
    assert Model(own / "model").selected == from_r
    headline = pd.read_csv(own / "headline.csv")
    assert result["held_out"][headline.score[0]] == pytest.approx(headline.value[0], abs=1e-12)


@pytest.mark.parametrize("name", ["classes", "number", "reads"])
def test_r_writes_the_commands_model(folder, name):
    assert (folder / name / "model").read_bytes() == (folder / name / "run" / "model").read_bytes()


@pytest.mark.parametrize("name", STUDIES)
def test_each_predicts_with_the_others_model(folder, name):
    own = folder / name
    options = ("--target", "y", "--event", "ended") if name == "survival" else ()
    wanted = document("apply", own / "model", own / "new.csv", *options)["result"]
    found = pd.read_csv(own / "predictions.csv")
    assert found.prediction.tolist() == pytest.approx(wanted["predictions"], abs=1e-12)
    for code, label in enumerate(wanted["classes"] or ()):
        assert np.allclose(found[label], np.array(wanted["probabilities"])[:, code], atol=1e-7)
    scores = pd.read_csv(own / "scores.csv")
    assert wanted["scores"][scores.score[0]] == pytest.approx(scores.value[0], abs=1e-12)


def test_the_package_compiles_the_core_as_cmake_does():
    """tests/r/from_archive proves it, but is too slow for CI."""
    build = Path(os.environ["EVOWATT_BUILD"])
    makevars = (ROOT / "r" / "src" / "Makevars").read_text().split()
    commands = json.loads((build / "compile_commands.json").read_text())
    core = [own["command"] for own in commands if own["file"].startswith(f"{ROOT}/src/select/")]
    flags = set(re.findall(r" (-f(?:no|fp)\S+|-m\S+|-std\S+)", " ".join(core)))
    assert "-ffp-contract=off" in flags
    assert flags <= set(makevars)
    version = re.search(r"^Version: (.*)", (ROOT / "r" / "DESCRIPTION").read_text(), re.MULTILINE)
    assert f"project(evowatt VERSION {version[1]} " in (ROOT / "CMakeLists.txt").read_text()
    layers = re.search("for layer in (.* select)", (ROOT / "scripts" / "check-layers").read_text())
    assert sorted(os.listdir(ROOT / "r" / "src" / "core" / "src")) == sorted(layers[1].split())
