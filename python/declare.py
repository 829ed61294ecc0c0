"""declare.py COMPILER OUTPUT: writes the C headers' declarations as a module for cffi.

The package repeats no layout or constant of the headers, so none can drift from them.
"""

import re
import subprocess
import sys
from pathlib import Path

import cffi

INCLUDE = Path(__file__).resolve().parents[1] / "include"
HEADERS = (
    "autotuner",
    "columns",
    "devices",
    "meter",
    "model_file",
    "optimize",
    "planning",
    "select",
)


def declarations(compiler: str) -> str:
    expanded = subprocess.run(
        [compiler, "-std=c11", "-E", "-dD", f"-I{INCLUDE}", "-x", "c", "-"],
        input="".join(f'#include "evowatt/{name}.h"\n' for name in HEADERS),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    ).stdout
    kept, ours = [], False
    for line in expanded.splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            ours = Path(marker[1]).parts[-3:-1] == ("include", "evowatt")
        elif ours and (not line.startswith("#") or re.fullmatch(r"#define EW_\w+ \d+", line)):
            kept.append(line.replace('__attribute__((visibility("default")))', ""))
    return "\n".join(kept)


if __name__ == "__main__":
    builder = cffi.FFI()
    builder.cdef(declarations(sys.argv[1]))
    builder.set_source("evowatt._abi", None)
    builder.emit_python_code(sys.argv[2])
