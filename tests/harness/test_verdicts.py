"""The harness itself: what passes, what fails, and which skips CI accepts."""

import re
import subprocess
import sys

import pytest
from support import ROOT

HARNESS = ROOT / "tests/harness"
PASSES = "def test_passes(): assert True\n"
FAILS = "def test_fails(): assert False\n"
ERRS = "def test_errs(no_such_fixture): assert True\n"
NO_DATA = "../shared/data is absent"


def skips(reason):
    return f"def test_skips(): pytest.skip({reason!r})\n"


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False)


def pytest_command(folder, text):
    (folder / "test_made.py").write_text(f"import pytest\n{text}")
    return sys.executable, "-B", HARNESS / "run_pytest.py", folder / "test_made.py"


def check_skips(folder, name, *command):
    """Runs the command as ctest's only test, and then checks its skips."""
    words = " ".join(f"[=[{word}]=]" for word in command)
    (folder / "CTestTestfile.cmake").write_text(
        f"add_test({name} {words})\nset_tests_properties({name} PROPERTIES SKIP_RETURN_CODE 77)\n"
    )
    assert run(ROOT / "scripts/run-ctest", folder).returncode == 0
    if not (folder / "results.xml").exists():
        pytest.skip("needs CMake 3.21")
    return run(ROOT / "scripts/check-skips", folder / "results.xml")


@pytest.mark.parametrize(
    ("text", "summary", "status"),
    [
        (skips("no") + ERRS, "1 skipped, 1 error", 1),
        (skips("no") + FAILS, "1 failed, 1 skipped", 1),
        (skips("no") + PASSES, "1 passed, 1 skipped", 0),
        (skips("no"), "1 skipped", 77),
        ("pytest.importorskip('no_such_module')\n", "1 skipped", 77),
        ("", "no tests ran", 5),
    ],
)
def test_a_file_is_skipped_only_if_all_its_tests_are(tmp_path, text, summary, status):
    done = run(*pytest_command(tmp_path, text))
    assert done.stdout.splitlines()[-1].startswith(summary)
    assert done.returncode == status


@pytest.mark.parametrize(
    ("script", "status"),
    [("echo a; echo b", 0), ("echo a", 1), ("echo a b; exit 23", 1), ("echo a b; exit 77", 1)],
)
def test_an_example_needs_its_output_and_its_status(script, status):
    assert run(HARNESS / "expect_output", "a b", "sh", "-c", script).returncode == status


@pytest.mark.parametrize(("reason", "status"), [(NO_DATA, 0), ("R is not installed", 1)])
def test_one_skip_among_passes_is_checked(tmp_path, reason, status):
    done = check_skips(tmp_path, "made", *pytest_command(tmp_path, PASSES + skips(reason)))
    assert (done.returncode, f"made: {reason}" in done.stdout) == (status, True)


@pytest.mark.parametrize(
    ("name", "script", "status"),
    [
        ("made", "true", 0),
        ("devices_cuda", "echo skipped: no driver; exit 77", 0),
        ("devices_cuda_double", "echo skipped: no driver; exit 77", 1),
        ("devices_cuda", "exit 77", 1),
        ("made", "seq 100000; echo skipped: after much output", 1),
        ("made", "echo '[  SKIPPED ] 1 test(s), listed below:'", 1),
        ("made", f"echo skipped: {NO_DATA}; echo '[  SKIPPED ] 1 test(s), listed below:'", 0),
    ],
)
def test_a_skip_needs_a_reason_that_is_listed_for_its_test(tmp_path, name, script, status):
    done = check_skips(tmp_path, name, "sh", "-c", script)
    assert (done.returncode, "NOT ALLOWED" in done.stdout) == (status, bool(status))


def test_no_suite_goes_round_the_harness():
    """A bare add_test has no timeout, and a match on the output hides the exit status."""
    suites = list(ROOT.glob("tests/*/CMakeLists.txt"))
    assert suites
    for suite in suites:
        found = re.search(r"\badd_test\(|(PASS|SKIP)_REGULAR_EXPRESSION", suite.read_text())
        assert not found, suite
