"""Every kind of page in headless Chromium, wide and narrow, in one launch."""

import html
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from pages import CLASSES, NAMES, RESULTS, TARGET, awkward_run, page_of, stored

CHROMIUM = shutil.which("chromium")
WIDTHS = [1100, 360]
CASES = [*sorted(path.stem for path in RESULTS.glob("*.json")), "awkward"]
OUR_TAGS = (
    "header main footer h1 h2 p dl div dt dd pre code table thead tbody tr th td small details "
    "summary figure figcaption b a svg title rect path circle text"
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    pages = {name: page_of(folder, stored(name)) for name in CASES[:-1]}
    pages["awkward"] = (awkward_run(folder) / "report.html").read_text()
    script = f"const PAGES = {json.dumps(pages)}, WIDTHS = {WIDTHS};"
    (folder / "inspect.js").write_text(script + (Path(__file__).parent / "inspect.js").read_text())
    (folder / "index.html").write_text('<!DOCTYPE html><body><script src="inspect.js"></script>')
    switches = (
        "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --hide-scrollbars "
        "--disable-background-networking --virtual-time-budget=60000 --dump-dom"
    )
    options = [
        *switches.split(),
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={folder / 'profile'}",
    ]
    done = subprocess.run(
        [CHROMIUM, *options, (folder / "index.html").as_uri()],
        capture_output=True,
        encoding="utf-8",
        timeout=300,
        check=False,
    )
    assert "FINDINGS" in done.stdout, done.stderr
    return json.loads(html.unescape(done.stdout.split("FINDINGS")[1]))


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("name", CASES)
def test_the_page_is_legible_and_stands_alone(findings, name, width):
    found = findings[f"{name} {width}"]
    assert found["lead"] == "h1"
    assert found["overflow"] == 0
    assert len(found["scales"]) == found["figures"]
    assert all(0.85 < scale < 1.25 for scale in found["scales"])
    assert found["clashes"] == []
    assert set(found["tags"]) <= set(OUR_TAGS.split())
    assert found["requests"] == 0


@pytest.mark.parametrize("width", WIDTHS)
def test_names_show_as_they_were_typed(findings, width):
    found = findings[f"awkward {width}"]
    assert found["figures"] >= 4
    for name in [*NAMES, *CLASSES, TARGET]:
        assert name in found["text"]
