"""Runs the examples of the manual's R page."""

import subprocess

from support import ROOT, blocks


def test_the_examples_run(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    sources = [source for language, source, _ in blocks(ROOT / "docs/r.md") if language == "r"]
    (tmp_path / "page.R").write_text("".join(sources))
    done = subprocess.run(["Rscript", "page.R"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "M27891_at" in done.stdout
