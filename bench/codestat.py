"""Sets codestat's code lines and time beside cloc's. Clang's lexer judges where they differ."""

import argparse
import itertools
import json
import re
import subprocess
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
LANGUAGES = "C,C++,C/C++ Header,CUDA,OpenCL"
TOKEN = re.compile(rb"(\w+) '.*?\tLoc=<<stdin>:(\d+):(\d+)>\n", re.S)


def timed(*command: object) -> tuple[Any, float]:
    """What it prints, and the least time of three runs."""
    times = []
    for _ in range(3):
        started = time.perf_counter()
        done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, check=True)
        times.append(time.perf_counter() - started)
    return json.loads(done.stdout), min(times)


def by_clang(path: str) -> int:
    """The lines that hold anything, or end a macro, without the comments that Clang sees."""
    text = Path(path).read_bytes().replace(b"\r\n", b"\n")
    lexer = ["clang", "-cc1", "-dump-raw-tokens", "-x", "c++", "-std=c++17", "-"]
    dump = subprocess.run(lexer, input=text, capture_output=True, check=True).stderr
    starts = [0, *itertools.accumulate(len(line) + 1 for line in text.split(b"\n"))]
    tokens = [(kind, starts[int(n) - 1] + int(at) - 1) for kind, n, at in TOKEN.findall(dump)]
    kept = [
        b"\n" * text.count(b"\n", start, end) if kind == b"comment" else text[start:end]
        for (kind, start), (_, end) in itertools.pairwise([*tokens, (b"", len(text))])
    ]
    lines = [b"", *(line.strip() for line in b"".join(kept).split(b"\n"))]
    return sum(bool(line) or before.endswith(b"\\") for before, line in itertools.pairwise(lines))


def compare(name: str, folders: list[Path], show: bool) -> None:
    # Both count identical files twice, and neither gives up on a long one.
    options = ["--skip-uniqueness", "--timeout=0", "--force-lang=OpenCL,cl"]
    options += [f"--include-lang={LANGUAGES}", "--by-file", "--json", "--quiet"]
    listing, slow = timed("cloc", *options, *folders)
    found, quick = timed(ROOT / "build" / "evowatt", "codestat", *folders, "--json")
    theirs = {path: each["code"] for path, each in listing.items() if path.startswith("/")}
    ours = {each["path"]: each["code_lines"] for each in found["result"]["files"]}
    paths = sorted(ours.keys() | theirs.keys())
    judged = {path: by_clang(path) for path in paths if ours.get(path) != theirs.get(path)}
    cells = [name, f"{len(paths):,}", f"{sum(ours.values()):,}", f"{sum(theirs.values()):,}"]
    cells += [str(len(judged)), str(sum(judged[path] == ours.get(path) for path in judged))]
    print("|", " | ".join(cells), f"| {quick:.3f} | {slow:.2f} | {slow / quick:.0f} |", flush=True)
    for path, lines in judged.items() if show else ():
        print(f"{path}: evowatt {ours.get(path)}, cloc {theirs.get(path)}, Clang {lines}")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--headers", type=Path, default=Path("/usr/local/cuda/include"))
    options.add_argument("--show", action="store_true", help="list the files that differ")
    arguments = options.parse_args()
    print(
        "| Tree | Files | Code lines | By cloc | Files that differ | Of those, Clang agrees with "
        "evowatt | Seconds | cloc's | Ratio |\n" + "|---" * 9 + "|"
    )
    own = ["bench", "cli", "examples", "include", "kernels", "plugins", "src", "tests"]
    compare("evowatt", [ROOT / folder for folder in own], arguments.show)
    if arguments.headers.is_dir():
        compare("CUDA's headers", [arguments.headers.resolve()], arguments.show)


if __name__ == "__main__":
    main()
