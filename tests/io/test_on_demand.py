"""The libraries that are loaded only for a file that needs them."""

import os
import re
from pathlib import Path

import pytest
from studies import QUICK, by_sample, sheet, write
from support import EVOWATT, run


@pytest.mark.parametrize(
    ("library", "file", "start"),
    [("matio", "t.mat", b"0"), ("HDF5", "t.h5ad", b"0"), ("libzip", "t.xlsx", b"PK\3\4")],
)
def test_only_its_format_needs_a_library(tmp_path, library, file, start):
    pattern = rf"lib{library.lower().removeprefix('lib')}\w*\.so[.\d]*"
    soname = re.search(pattern.encode(), Path(EVOWATT).read_bytes())[0].decode()
    (tmp_path / soname).touch()  # the loader finds this first, and gives up
    environment = {**os.environ, "LD_LIBRARY_PATH": tmp_path}
    (tmp_path / file).write_bytes(start)
    plain, needy = (
        run("select", table, "--labels", sheet(tmp_path), *QUICK, env=environment)
        for table in (write(tmp_path / "t.csv", by_sample()), tmp_path / file)
    )
    assert (plain.returncode, needy.returncode) == (0, 1), plain.stderr + needy.stderr
    assert f"{file} needs {library}, which does not load" in needy.stderr
    assert f"install {soname}" in needy.stderr
