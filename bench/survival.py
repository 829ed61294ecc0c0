"""Survival: the held-out concordance and the time of evowatt and of cv.glmnet's Cox elastic net.

Both get the same training rows and one thread. evowatt is timed by the clock, and glmnet by its CPU
time, which is no more. A study is NAME.npz, with X, y and event.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import ROOT, Array, evowatt, parser, print_header, print_row

STUDIES = ["gse7390", "sorlie2003", "chop"]
FOLDS = 5


def concordance(time: Array, event: Array, risk: Array) -> float:
    later = (time[:, None] < time) | ((time[:, None] == time) & (event == 0))
    agreement = (risk[:, None] > risk) + (risk[:, None] == risk) / 2
    return float(agreement[later & (event[:, None] == 1)].mean())


def write(path: Path, columns: Array) -> Path:
    names = ["test", "time", "event", *(f"f{i}" for i in range(columns.shape[1] - 3))]
    np.savetxt(path, columns, "%.7g", ",", header=",".join(names), comments="")
    return path


def compare(columns: Array, folder: Path) -> list[float]:
    """The concordance, seconds and count of features of evowatt, and then of glmnet."""
    tests = columns[:, 0] == 1
    time, event = columns[tests, 1], columns[tests, 2]
    folder.mkdir(exist_ok=True)
    training = write(folder / "training.csv", columns[~tests])
    options = "--target time --event event --ignore test --folds 0 --devices cpu --threads 1"
    ours = evowatt("select", training, *options.split(), "--out", folder / "run", "--overwrite")
    new = write(folder / "new.csv", columns[tests])
    applied = evowatt("apply", folder / "run", new, "--same-units", "--devices", "cpu")
    if not (stored := folder / "all.csv.out").exists():
        script = ROOT / "bench" / "cox.R"
        subprocess.run(["Rscript", script, write(folder / "all.csv", columns)], check=True)
    seconds, used, *risks = np.fromfile(stored)
    return [
        concordance(time, event, np.array(applied["result"]["predictions"])),
        ours["run"]["seconds"] + applied["run"]["seconds"],
        len(ours["result"]["selected"]),
        concordance(time, event, np.array(risks)),
        seconds,
        used,
    ]


def measure(path: Path, repeats: int, folder: Path) -> Array:
    study = np.load(path)
    time, event, found = np.maximum(study["y"], 1e-3), study["event"], []  # glmnet refuses a 0
    for repeat in range(repeats):
        order = np.lexsort((np.random.default_rng(repeat).random(len(time)), event))
        fold_of = np.argsort(order) % FOLDS
        for fold in range(FOLDS):
            columns = np.column_stack([fold_of == fold, time, event, study["X"]])
            found.append(compare(columns, folder / f"{path.stem}-{repeat}-{fold}"))
    return np.array(found)


def main() -> None:
    arguments = parser(__doc__)
    arguments.set_defaults(data=ROOT.parent / "shared" / "data" / "studies")
    arguments.add_argument("studies", nargs="*", default=STUDIES)
    arguments.add_argument("--repeats", type=int, default=4)
    arguments.add_argument("--keep", type=Path, help="a folder that keeps glmnet's fits for reruns")
    given = arguments.parse_args()
    print_header("Study", "evowatt", "glmnet", "Lead", "Features", "glmnet's", "Share of its time")
    with tempfile.TemporaryDirectory() as folder:
        for name in given.studies:
            found = measure(given.data / f"{name}.npz", given.repeats, given.keep or Path(folder))
            ours, seconds, size, theirs, their_seconds, their_size = found.mean(axis=0)
            error = np.std(found[:, 0] - found[:, 3], ddof=1) / np.sqrt(len(found))
            print_row(
                name,
                f"{ours:.3f}",
                f"{theirs:.3f}",
                f"{ours - theirs:+.3f} ± {error:.3f}",
                f"{size:.0f}",
                f"{their_size:.0f}",
                f"{seconds / their_seconds:.3f}",
            )


if __name__ == "__main__":
    main()
