"""The default run beside cv.glmnet and abess on the studies that were set aside before tuning."""

import argparse
import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from common import ROOT, Array, print_header, print_row
from peers import Fit, Split, Table, by_abess, by_evowatt, by_glmnet, score

STUDIES = ROOT.parent / "shared" / "data" / "studies"
REFERENCE = "Elastic net"
TOOLS: dict[str, Callable[[Table, list[Split]], list[Fit]]] = {
    "evowatt": by_evowatt,
    "evowatt, at most 10": lambda *own: by_evowatt(*own, "--max-features", 10),
    REFERENCE: partial(by_glmnet, alpha=0.5),
    "Lasso": partial(by_glmnet, alpha=1),
    "abess": by_abess,
    "abess, 10": partial(by_abess, sizes=[10]),
}


def load_study(folder: Path, name: str, number: bool) -> Table:
    """Of a survival study, the target is whether the event was seen."""
    arrays = np.load(folder / f"{name}.npz")
    values, y = arrays["X"], arrays["event" if "event" in arrays else "y"]
    y = y if number else np.unique(y, return_inverse=True)[1]
    return Table(values, y, 0 if number else int(y.max()) + 1, arrays.get("group"))


def load_studies(folder: Path, set_aside: bool) -> dict[str, Table]:
    """In the order of kind and name, every third study from the second is set aside."""
    with (folder / "sources.csv").open() as file:
        rows = sorted(csv.DictReader(file), key=lambda row: (row["kind"], row["table"].lower()))
    return {
        row["table"]: load_study(folder, row["table"], row["kind"] == "regression")
        for place, row in enumerate(rows)
        if (place % 3 == 1) == set_aside
    }


def print_means(title: str, figures: Array) -> None:
    """`figures` is by study, tool and figure."""
    leads = figures - figures[:, [list(TOOLS).index(REFERENCE)]]
    errors = leads.std(axis=0, ddof=1) / len(leads) ** 0.5
    columns = [0] if np.isnan(figures[..., 1]).all() else [0, 1]
    names = ["R²"] if len(columns) == 1 else ["Balanced accuracy", "AUC", "Log loss"]
    print_header(f"{len(figures)} {title}", *names, "Features", "Overlap")
    for tool, mean, lead, error in zip(TOOLS, figures.mean(axis=0), leads.mean(axis=0), errors):
        cells = [
            f"{mean[i]:.1f}" + ("" if tool == REFERENCE else f" ({lead[i]:+.1f} ± {error[i]:.1f})")
            for i in columns
        ]
        loss = [f"{mean[2]:.2f}"] if len(columns) > 1 else []
        print_row(tool, *cells, *loss, f"{mean[3]:.0f}", f"{mean[4]:.2f}")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--data", type=Path, default=STUDIES, help="the folder of the studies")
    options.add_argument("--tuning", action="store_true", help="take the other studies instead")
    arguments = options.parse_args()
    found: dict[bool, list[Array]] = {True: [], False: []}
    print_header("Study", *TOOLS)
    for name, table in load_studies(arguments.data, not arguments.tuning).items():
        splits = table.splits(2)
        own = np.array([score(table, splits, tool(table, splits)) for tool in TOOLS.values()])
        found[table.classes > 0].append(own)
        rows, features = table.values.shape
        print_row(f"{name}, {rows} x {features:,}", *(f"{a[0]:.1f} ({a[3]:.0f})" for a in own))
    print_means("studies with classes", np.array(found[True]))
    print_means("studies with a number", np.array(found[False]))


if __name__ == "__main__":
    main()
