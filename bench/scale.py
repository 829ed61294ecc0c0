"""Wall time and peak memory of default runs with validation, reading included, on two threads."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import command, parser, print_header, print_row

SHAPES = [
    (100, 1000),
    (1000, 1000),
    (10000, 1000),
    (100000, 1000),
    (200, 10000),
    (200, 100000),
    (200, 1000000),
]
PLANTED = 10


def measure(label: str, *arguments: object) -> None:
    """GNU time starts the command, because a child of Python would inherit its peak memory."""
    call = ["/usr/bin/time", "--format=%e %M", *command("select", *arguments, "--threads", 2)]
    done = subprocess.run(call, capture_output=True, check=True)
    taken, kilobytes = map(float, done.stderr.split())
    result = json.loads(done.stdout)["result"]
    allowed = 2 * 4 * result["rows"] * result["features"] / 1e6 + 40
    print_row(
        label,
        f"{taken:.1f}",
        f"{kilobytes * 1024 / 1e6:.0f}",
        f"{allowed:.0f}",
        len(result["selected"]),
        f"{result['held_out']['accuracy']:.3f}",
    )


def main() -> None:
    data = parser(__doc__).parse_args().data
    print_header(
        "Table", "Seconds", "Peak MB", "Twice the table + 40 MB", "Selected", "Held-out accuracy"
    )
    measure("colon, 62 x 2,000", data / "colon.mat")
    measure("madelon, 2,600 x 500", data / "madelon.mat")
    with tempfile.TemporaryDirectory() as folder:
        table, labels = Path(folder, "table.npy"), Path(folder, "labels.npy")
        for rows, features in SHAPES:
            random = np.random.default_rng(0)
            y = random.integers(2, size=rows)
            values = random.standard_normal((rows, features), np.float32)
            values[:, random.choice(features, PLANTED, replace=False)] += y[:, None]
            np.save(table, values)
            np.save(labels, y)
            del values
            measure(f"{rows:,} x {features:,}", table, "--labels", labels)


if __name__ == "__main__":
    main()
