"""The results of seeded runs, which must not change by accident.

After a change of method that the changelog names, run this with EVOWATT_REPIN=1.
"""

import hashlib
import json
import os
import random
import shlex
import shutil
from pathlib import Path

import pytest
from support import ROOT, document

DIGESTS = Path(__file__).with_name("digests.json")
GOLUB = "select golub.csv.gz --target leukaemia"
MADE = "select made.csv --ignore class,number,site,subject"
RUNS = [
    f"{GOLUB} --max-features 5",
    f"{GOLUB} --model knn --evaluations 6000 --seed 7",
    f"{GOLUB} --fitness error --evaluations 6000 --islands 3 --folds 3",
    f"{GOLUB} --fitness kmeans --evaluations 5000 --max-features 8",
    f"{MADE} --target class --repeats 2 --permutations 3",
    f"{MADE} --target number --transform snv --stall 20 --resamples 4 --islands 2",
    "select made.csv --target class --ignore number --group subject --adjust site --model linear",
    "select made.csv --target class --ignore number,site,subject --costs costs.csv --max-cost 9",
    "score made.csv --target class --ignore number,subject --subsets subsets.txt --fitness error",
    "apply run new.csv",
    *(
        f"optimize --problem rastrigin --dim 8 --evaluations 20000 --shift 3 --algorithm {name}"
        for name in ("auto", "pso", "cso", "de", "cmaes")
    ),
    "optimize --problem rosenbrock --dim 6 --target 1e-6 --seed 4",
    "optimize --problem rastrigin --dim 5 --algorithm de --stall 15 --integers 1-2",
    *(
        f"optimize --problem rosenbrock --dim 10 --generations 130 --islands 6 {more}"
        for more in (
            "--algorithm pso --topology torus --migration-interval 20",
            "--algorithm de --topology full --migrants 2",
            "--algorithm cmaes",
            "--algorithm portfolio",
        )
    ),
    "optimize --problem zdt1 --evaluations 8000",
    "optimize --problem zdt4 --generations 120 --islands 3 --population 40",
    "optimize --problem dtlz2 --objectives 4 --evaluations 6000 --stall 30",
    "optimize --command 'sh can.sh' --dim 2 --bounds 1:20 --constraints 1 --evaluations 400",
    "plan samples.csv",
    "plan samples.csv --max-slowdown 10% --form mei",
    "schedule --generate 150 --pairs-per-server 2",
    "schedule --generate 300 --online --seed 5 --clocks narrow",
    "schedule --generate 100 --policy edl --theta 0.9 --pairs-per-server 4",
    "schedule trace.swf --online --slack 2 --response papers",
    "codestat cases --by-file",
]
CAN = """while read -r r h; do
awk "BEGIN { print 6 * $r * ($r + $h), 1000 - 3 * $r * $r * $h }"
done
"""


def write_rows(path, header, rows):
    path.write_text("\n".join(",".join(map(str, row)) for row in [header, *rows]) + "\n")


def made_rows(draw, count):
    for row in range(count):
        values = [round(draw.random() + draw.random(), 3) for _ in range(40)]
        number = round(sum(values[:4]) + draw.random(), 3)
        values[9] = "" if draw.random() < 0.1 else values[9]
        yield [*values, "ab"[number > 4.5], number, "nsw"[row % 3], f"s{row // 2}"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("pinned"), random.Random(1)
    shutil.copy(ROOT / "examples/golub.csv.gz", folder)
    shutil.copy(ROOT / "tests/schedule/corpus/tasks/trace.swf", folder)
    (folder / "cases").mkdir()
    for name, ending in ("directives", "c"), ("kernels", "cu"), ("free_form", "f90"):
        shutil.copy(ROOT / f"tests/codestat/cases/{name}.txt", folder / f"cases/{name}.{ending}")
    header = [*(f"f{i}" for i in range(40)), "class", "number", "site", "subject"]
    write_rows(folder / "made.csv", header, made_rows(draw, 120))
    write_rows(folder / "new.csv", header, made_rows(draw, 30))
    write_rows(folder / "costs.csv", ["feature", "cost"], [["f0", 5], ["*", 1]])
    (folder / "subsets.txt").write_text("f0,f1\nf2,f9,site\n")
    (folder / "can.sh").write_text(CAN)
    clocks = [(core, memory) for core in range(600, 1700, 200) for memory in (3000, 4000, 5000)]
    samples = [
        ["job", core, memory, 1 + 3000 / core + 2000 / memory, 40 + core * core / 2e4 + memory / 99]
        for core, memory in clocks
    ]
    write_rows(
        folder / "samples.csv", ["task", "core_mhz", "mem_mhz", "time_s", "power_w"], samples
    )
    document(*f"{MADE} --target class --out run".split(), cwd=folder)
    return folder


def rounded(text):
    """Planning and scheduling use libm, whose last bits may differ between systems."""
    return float(f"{float(text):.7g}")


@pytest.mark.parametrize("line", RUNS)
def test_the_result_is_the_pinned_one(folder, line):
    result = document(*shlex.split(line), cwd=folder)["result"]
    if line.startswith(("plan", "schedule")):
        result = json.loads(json.dumps(result), parse_float=rounded)
    digest = hashlib.sha256(json.dumps(result, sort_keys=True).encode()).hexdigest()[:16]
    digests = json.loads(DIGESTS.read_text())
    if os.environ.get("EVOWATT_REPIN"):
        digests = {own: digests.get(own) for own in RUNS} | {line: digest}
        DIGESTS.write_text(json.dumps(digests, indent=1) + "\n")
    assert digest == digests[line]
