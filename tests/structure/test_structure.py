"""No two headers give one name two meanings."""

import subprocess

from support import ROOT

# These are parts of one source file, which is compiled once for each instruction set.
FRAGMENTS = ("fitness/cpu/", "bodies.h", "per_isa.h", "solvers.h")


def test_public_and_private_headers_compile_together():
    headers = [*ROOT.glob("include/evowatt/*.h"), *ROOT.glob("src/**/*.h")]
    wanted = [path for path in headers if not any(part in str(path) for part in FRAGMENTS)]
    source = "".join(f'#include "{path}"\n' for path in wanted if path.name != "balance_mpi.h")
    flags = "-std=c11 -D_GNU_SOURCE -fsyntax-only -Werror -I. -Isrc -Iinclude -x c -"
    flags += " " + subprocess.check_output(["pkg-config", "--cflags", "hdf5"], text=True)
    done = subprocess.run(
        ["cc", *flags.split()], input=source, cwd=ROOT, capture_output=True, text=True, check=False
    )
    assert (len(wanted) > 200, done.stderr) == (True, "")
