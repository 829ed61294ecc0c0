"""The manual's links lead somewhere, and the C reference has all that the headers say.

tests/python/test_docs.py runs the examples, and tests/install checks the commands' options.
"""

import html
import re
import shutil
import subprocess

import pytest
from support import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/**/*.md")]
COMMENT = r"/\*((?:(?!\*/).)*)\*/"


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_relative_link_resolves():
    broken, checked = [], 0
    for page in PAGES:
        text = re.sub(r"`[^`\n]*`", "", prose(page))
        for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", text):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {link}")
            checked += 1
    assert checked and not broken, "\n".join(broken)


def test_every_page_that_a_source_names_exists():
    folders = [path for path in ROOT.glob("[!.]*") if not path.name.startswith("build")]
    search = ["grep", "-rIoE", "--exclude=CHANGELOG.md", r"\bdocs/[a-z_/-]+\.md", *folders]
    found = subprocess.check_output(search, text=True).splitlines()
    broken = [line for line in found if not (ROOT / line.rpartition(":")[2]).exists()]
    assert not broken, "\n".join(broken)


def test_the_c_page_lists_every_header():
    page = (ROOT / "docs/c.md").read_text()
    assert not [h.name for h in ROOT.glob("include/evowatt/*.h") if f"`{h.name}`" not in page]


def letters(text):
    return re.sub(r"[\s`*-]", "", text).replace("\u2019", "'")


@pytest.mark.skipif(not shutil.which("doxygen"), reason="Doxygen is not installed")
def test_the_c_reference_has_every_function_with_its_comment(tmp_path):
    """tests/install checks that the functions of the headers are the exported ones."""
    subprocess.run([ROOT / "scripts/c-reference", tmp_path], check=True)
    pages = "".join(page.read_text() for page in tmp_path.glob("*.html"))
    entries = {}
    for name, entry in re.findall(r'"memtitle">.*?</span>(\w+)(.*?)</div>\n</div>', pages, re.S):
        entries[name] = letters(html.unescape(re.sub(r"<[^>]*>", "", entry)))
    everything = letters(html.unescape(re.sub(r"<[^>]*>", "", pages)))
    for header in ROOT.glob("include/evowatt/*.h"):
        text = header.read_text()
        functions = re.findall(rf"^(?:{COMMENT}\n)?EW_API [^(;]*\b(ew_\w+)\(", text, re.M | re.S)
        for comment, name in functions:
            assert letters(comment) in entries[name], name
        if header.name != "balance_mpi.h":  # which has private functions too
            for comment in re.findall(COMMENT, text, re.S):
                shown = comment.startswith(" ----") or letters(comment) in everything
                assert shown, f"{header.name}:{comment}"
