"""Time and memory to read a table in each format, beside its usual reader in Python."""

import importlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
from common import command, parser, print_header, print_row

PEERS = ["pandas", "pyarrow", "python-calamine", "XlsxWriter", "anndata"]
PEER = """
import sys, time, anndata, pandas, pyarrow.csv, python_calamine, scipy.io
pyarrow.set_cpu_count(1)
scipy.io._fast_matrix_market.PARALLELISM = 1
path, started = sys.argv[1], time.process_time()
{}
print(time.process_time() - started)
"""


def measured(arguments: list[str]) -> tuple[str, float]:
    """The output, and the peak memory in MB."""
    done = subprocess.run(
        ["time", "-f", "%M", *arguments], capture_output=True, text=True, check=True
    )
    return done.stdout, int(done.stderr.split()[-1]) / 1000


def frame(rows: int, columns: int) -> Any:
    values = np.random.default_rng(1).normal(8, 2, (rows, columns)).round(4)
    names = [f"x{i + 1}" for i in range(columns)]
    return importlib.import_module("pandas").DataFrame(values, columns=names)


def counts(rows: int, columns: int) -> Any:
    """A twentieth of the cells hold a count."""
    random = np.random.default_rng(1)
    places = np.cumsum(random.geometric(0.05, rows * columns // 21))
    values = random.geometric(0.5, len(places)).astype(np.float32)
    indices = (places // columns).astype(np.int32), (places % columns).astype(np.int32)
    return scipy.sparse.csr_matrix((values, indices), (rows, columns))


def write_h5ad(path: Path, matrix: Any, **options: str) -> None:
    data = importlib.import_module("anndata").AnnData(matrix)
    data.var_names = [f"x{i + 1}" for i in range(matrix.shape[1])]
    data.write_h5ad(path, **options)


def write_mtx(path: Path, rows: int, columns: int) -> None:
    """As Cell Ranger does: a gene a row, and cell by cell."""
    scipy.io.mmwrite(path, counts(rows, columns).T.astype(np.int32))


CSV = ["pandas.read_csv(path)", "pyarrow.csv.read_csv(path)"]
H5AD = ["anndata.read_h5ad(path)", "anndata.read_h5ad(path).X.tocsc()"]
Writer = Callable[[Path, int, int], None]
# The file, its shapes, how it is written, and the peers' calls.
FORMATS: list[tuple[str, list[tuple[int, int]], Writer, list[str]]] = [
    (
        "table.csv",
        [(300, 20000), (60000, 100)],
        lambda p, r, c: frame(r, c).to_csv(p, index=False),
        CSV,
    ),
    (
        "table.xlsx",
        [(100, 5000)],
        lambda p, r, c: frame(r, c).to_excel(p, index=False),
        ["pandas.read_excel(path, engine='calamine')"],
    ),
    (
        "dense.h5ad",
        [(2000, 20000)],
        lambda p, r, c: write_h5ad(p, frame(r, c).to_numpy(np.float32)),
        [H5AD[0], "anndata.read_h5ad(path).X.copy('F')"],
    ),
    (
        "csr.h5ad",
        [(1000, 20000), (50000, 20000)],
        lambda p, r, c: write_h5ad(p, counts(r, c)),
        H5AD,
    ),
    (
        "gzip.h5ad",
        [(10000, 20000)],
        lambda p, r, c: write_h5ad(p, counts(r, c), compression="gzip"),
        H5AD,
    ),
    (
        "matrix.mtx",
        [(20000, 20001)],
        write_mtx,
        ["scipy.io.mmread(path)", "scipy.io.mmread(path).tocsr()"],
    ),
]


def ours(path: Path, rows: int) -> tuple[float, float]:
    subsets, labels = path.with_name("subsets"), path.with_name("labels")
    subsets.write_text("x1\n")
    labels.write_text("".join("ab"[row % 2] + "\n" for row in range(rows)))
    options = ["--labels", labels, "--subsets", subsets, "--fitness", "linear", "--threads", 1]
    options += ["--transpose"] * (path.suffix == ".mtx")
    output, memory = measured(command("score", path, *options, "--devices", "cpu"))
    return json.loads(output)["run"]["reading_seconds"], memory


def peer(call: str, path: Path) -> tuple[float, float]:
    output, memory = measured([sys.executable, "-c", PEER.format(call), str(path)])
    return float(output), memory


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--only", default="", help="a part of a file's name, such as h5ad")
    only = options.parse_args().only
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *PEERS], check=True)
    print_header("File", "Table", "Seconds", "MB", "Peer", "Its time / ours", "Its MB")
    with tempfile.TemporaryDirectory() as folder:
        imports = peer("", Path(folder))[1]
        for name, shapes, write, calls in FORMATS:
            for rows, columns in shapes if only in name else []:
                path = Path(folder) / name
                write(path, rows, columns)
                seconds, memory = min(ours(path, rows) for _ in range(2))
                own = (f"`{name}`", f"{rows:,} x {columns:,}", f"{seconds:.2f}", round(memory))
                for call in calls:
                    theirs, memory = min(peer(call, path) for _ in range(2))
                    print_row(*own, f"`{call}`", f"{theirs / seconds:.1f}", round(memory - imports))
                path.unlink()


if __name__ == "__main__":
    main()
