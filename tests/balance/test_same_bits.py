"""Ranks on unlike nodes must compute the same ranges."""

import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest
from support import SANITIZED

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="ARM is compared only with x86-64")
@pytest.mark.skipif(SANITIZED, reason="the sanitizers do not reach these programs")
@pytest.mark.skipif(
    not (shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64")),
    reason="needs gcc-aarch64-linux-gnu and qemu-user",
)
def test_arm_gives_the_same_bits(tmp_path):
    sources = [ROOT / "tests/balance/digest.c", *ROOT.glob("src/balance/*.c")]
    shared = ("arena", "error", "strings/mask", "memory", "sort")
    sources += [ROOT / f"src/base/{name}.c" for name in shared]
    flags = '-static -std=c11 -ffp-contract=off -D_GNU_SOURCE -DEW_VERSION="" -I. -Isrc -Iinclude'
    program = tmp_path / "digest"
    command = ["aarch64-linux-gnu-gcc", *flags.split(), *sources, "-lm", "-o", program]
    subprocess.run(command, cwd=ROOT, check=True)
    here = subprocess.check_output([os.environ["DIGEST"]], text=True)
    assert len(set(here.split())) > 1000
    assert subprocess.check_output(["qemu-aarch64", program], text=True) == here
