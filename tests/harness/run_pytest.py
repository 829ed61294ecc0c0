"""Runs pytest for ctest: it prints each skip's reason, and exits with 77 if all were skipped."""

import sys

import pytest

EXIT_SKIPPED = 77


class Skips:
    def __init__(self):
        self.are_all = False

    def pytest_terminal_summary(self, terminalreporter):
        skipped = terminalreporter.stats.get("skipped", [])
        self.are_all = bool(skipped) and not terminalreporter.stats.get("passed")
        for report in skipped:
            reason = report.longrepr[2].removeprefix("Skipped: ")
            terminalreporter.write_line(f"skipped: {reason} ({report.nodeid})")


def main(arguments):
    skips = Skips()
    status = pytest.main(["-q", "-p", "no:cacheprovider", *arguments], plugins=[skips])
    # A file that skips itself on import leaves nothing to collect.
    is_clean = status in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    return EXIT_SKIPPED if is_clean and skips.are_all else status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
