"""What all commands' help has in common."""

import re

from support import run


def test_help_leads_with_select_and_gives_each_command_its_own():
    names = re.findall(r"^  ([a-z]+) ", run("--help").stdout, re.M)
    assert names[0] == "select"
    for name in names:
        done = run("help", name)
        assert (done.returncode, done.stdout) == (0, run(name, "--help").stdout)
        assert done.stdout.startswith(f"Usage: evowatt {name} ")
