"""Makes pages and takes them apart."""

import html
import json
import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from support import planted, run

RESULTS = Path(__file__).parent / "results"
QUICK = ("--evaluations", 500, "--threads", 1, "--devices", "cpu", "--quiet")
NAMES = ["<script>alert(1)</script>", "=1+1", '"><img src=x onerror=alert(1)>', "W" * 90 + "&amp;"]
CLASSES = ["</svg><iframe>", "@SUM(1)", "日本語の長いクラス名"]
TARGET = "it's $(touch ran) `touch ran` <u>"


def stored(name):
    return json.loads((RESULTS / f"{name}.json").read_text())


def page_of(folder, made):
    (folder / "result.json").write_text(json.dumps(made))
    done = run("report", folder)
    assert done.returncode == 0, done.stderr
    return (folder / "report.html").read_text()


def awkward_run(folder):
    """Selects from a table whose every name is markup, a formula or a command."""
    values, y = planted(rows=45, features=6, informative=4, classes=3)
    quoted = ['"' + name.replace('"', '""') + '"' for name in [*NAMES, "a", "b", TARGET]]
    rows = [[*map(str, row), CLASSES[label]] for row, label in zip(values, y)]
    (folder / "my table.csv").write_text("".join(",".join(row) + "\n" for row in [quoted, *rows]))
    options = ("--target", TARGET, "--keep", "1,2,3,4", *QUICK, "--out", "out")
    done = run("select", "my table.csv", *options, cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "out"


def text_of(page):
    body = re.sub(r"<svg.*?</svg>|<[^>]*>", " ", page[page.index("<body>") :], flags=re.S)
    return " ".join(html.unescape(body).split())


def saved_figures(page):
    """What each link saves, by the figure's title."""
    links = re.findall(r'href="data:image/svg\+xml,([^"]*)"', page)
    figures = [ElementTree.fromstring(unquote(link)) for link in links]
    return {figure.find("{http://www.w3.org/2000/svg}title").text: figure for figure in figures}


def command_of(page):
    return html.unescape(re.findall("<code>(evowatt .*?)</code>", page, flags=re.S)[-1])
