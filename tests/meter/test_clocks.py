"""Clocks change only when allowed, and always come back."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from machine import adding, write

ALL = ["--set-clocks", "--cpu-mhz", 1230, "--core-mhz", 900, "--mem-mhz", 1000]
ALL += ["--power-limit-w", 150]
WAIT = ["sh", "-c", "echo ready; exec sleep 100"]


def populate(machine):
    machine.policy(0)
    machine.policy(4, cpuinfo_max_freq=1100000, scaling_max_freq=1100000)
    machine.gpu(millijoules=0)
    return machine.settings()


def shown(machine, options, *files):
    done = machine.run("measure", *options, "--", "cat", *files)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_clocks_hold_for_the_run_and_no_longer(machine):
    before = populate(machine)
    files = sorted(machine.sysfs.glob("devices/system/cpu/cpufreq/*/scaling_m*_freq"))
    files += [machine.nvml / "0" / name for name in ("core", "memory", "limit")]
    expected = ["1200000", "1200000", "1100000", "1100000", "900", "1000", "150000"]
    assert shown(machine, ALL, *files) == expected
    assert machine.settings() == before


def test_levels_stay_under_the_caps_in_force(machine):
    machine.policy(
        0, scaling_max_freq=2000000, scaling_available_frequencies="3000000 2000000 933000"
    )
    machine.gpu(limit=112000)
    found = {
        each["name"]: each["levels"] for each in machine.document("clocks")["result"]["clocks"]
    }
    assert found["clock"] == [933, 2000]
    assert found["core clock"] == list(range(150, 1501, 150))
    assert found["power limit"] == [100, 105, 110, 112]


def test_a_governor_changes_and_the_limits_stay(machine):
    policy = machine.policy(0)
    before = machine.settings()
    files = [policy / f"scaling_{name}" for name in ("governor", "min_freq", "max_freq")]
    options = ["--set-clocks", "--governor", "performance"]
    assert shown(machine, options, *files) == ["performance", "900000", "3000000"]
    # The driver moves the preference along with the governor.
    change = f"echo performance > {policy}/energy_performance_preference"
    assert machine.run("measure", *options, "sh", "-c", change).returncode == 0
    assert machine.run("measure", "--set-clocks", "--governor", "power", "true").returncode == 2
    assert machine.settings() == before


def test_one_failed_restore_stops_no_other(machine):
    before = populate(machine)
    limit = machine.sysfs / "devices/system/cpu/cpufreq/policy0/scaling_min_freq"
    faults = f"rm {limit}; echo 15 > {machine.nvml}/0/reset_fails"
    done = machine.run("measure", *ALL, "sh", "-c", faults)
    assert done.returncode == 1
    assert "2 settings are not restored" in done.stderr
    changed = {name for name, text in before.items() if machine.settings().get(name) != text}
    assert changed == {str(limit), str(machine.nvml / "0" / "core")}
    limit.write_text("1200000\n")
    write(machine.nvml / "0", reset_fails=0)
    assert machine.document("clocks", "--restore")["result"]["restored"] == 2
    assert machine.settings() == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_during_a_sweep_restores_all(machine, number):
    before = populate(machine)
    work = adding(machine.zone(0, "package-0"), 1000)
    script = f"{work}; sleep 0.01; mkdir 1 || mkdir 2 || {{ echo ready; exec sleep 100; }}"
    sweep = ["tune", "--sweep", "--set-clocks", "--cpu-mhz", "auto", "--show-output", "--out", "o"]
    with machine.start(
        *sweep,
        "sh",
        "-c",
        script,
        start_new_session=True,
        preexec_fn=lambda: [signal.signal(each, signal.SIG_DFL) for each in (1, 2)],
    ) as process:
        assert any(line == "ready\n" for line in process.stderr)
        assert machine.settings() != before
        os.killpg(process.pid, number)
        process.wait(timeout=60)
        assert number == signal.SIGKILL or machine.settings() == before
        process.communicate(timeout=60)  # the guardian holds the pipes until it is done
    assert (process.returncode, machine.settings()) == (-number, before)
    assert len((machine.folder / "o" / "samples.csv").read_text().splitlines()) == 2


@pytest.mark.parametrize(
    "next_run", [["clocks", "--restore"], ["measure", "true"], ["measure", *ALL, "true"]]
)
def test_the_journal_restores_after_the_guardian_was_killed_too(machine, next_run):
    before = populate(machine)
    with machine.start("measure", *ALL, *WAIT) as process:
        process.stdout.readline()
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        guardian = int(children.read_text().split()[0]) if children.exists() else None
        if guardian:
            os.kill(guardian, signal.SIGKILL)
        process.kill()
        process.communicate(timeout=60)
    if not guardian:
        pytest.skip("this kernel lists no children")
    assert "A killed run left" in machine.run("clocks").stdout
    assert machine.run(*next_run).returncode == 0
    assert machine.settings() == before


def test_two_runs_cannot_fight(machine):
    before = populate(machine)
    with machine.start("measure", *ALL, *WAIT) as first:
        first.stdout.readline()
        during = machine.settings()
        second = machine.run("measure", "--set-clocks", "--cpu-mhz", 2000, "true")
        restoring, bystander = machine.run("clocks", "--restore"), machine.run("measure", "true")
        after = machine.settings()
        first.terminate()
    assert (second.returncode, restoring.returncode, bystander.returncode) == (1, 1, 0)
    assert "another run" in second.stderr
    assert after == during != before == machine.settings()


def test_nothing_changes_without_a_journal(machine):
    before = populate(machine)
    blocker = write(machine.sysfs / "evowatt-clocks.partial", file="")
    for clock in ("--cpu-mhz", "--core-mhz"):
        done = machine.run("measure", "--set-clocks", clock, 900, "echo", "ran")
        assert (done.returncode, done.stdout) == (1, "")
    shutil.rmtree(blocker)
    assert machine.settings() == before


def test_a_lock_that_failed_is_not_reset(machine):
    gpu = machine.gpu(core=600, core_fails=3)
    assert machine.run("measure", "--set-clocks", "--core-mhz", 900, "true").returncode == 1
    assert ((gpu / "core").read_text(), machine.journal.exists()) == ("600\n", False)


def test_a_journal_of_format_1_restores_and_a_damaged_one_is_refused(machine):
    before = populate(machine)
    write(machine.nvml / "0", core=900, memory=1000, limit=150000)
    policy = machine.sysfs / "devices/system/cpu/cpufreq/policy0"
    write(
        policy, scaling_min_freq=1200000, scaling_max_freq=1200000, scaling_governor="performance"
    )
    stored = (Path(__file__).parent / "format-1" / "clocks").read_bytes()
    machine.journal.write_bytes(stored[:-20])
    assert "damaged" in machine.run("clocks", "--restore").stderr
    machine.journal.write_bytes(stored)
    assert machine.run("clocks", "--restore").returncode == 0
    assert machine.settings() == before


def test_only_a_visible_amd_card_is_capped_and_a_kill_restores_it(machine):
    caps = [machine.amd_card(i, 1 + i, 100) / "power1_cap" for i in range(2)]
    machine.environment["ROCR_VISIBLE_DEVICES"] = "1"
    before = machine.settings()
    (clock,) = machine.document("clocks")["result"]["clocks"]
    assert (clock["device"], clock["levels"]) == ("amdgpu:hwmon1", list(range(100, 301, 5)))
    for end in ("", "; kill -9 $PPID"):
        script = f"cat {caps[0]} {caps[1]}{end}"
        done = machine.run("measure", "--set-clocks", "--power-limit-w", 151, "sh", "-c", script)
        assert done.stdout.split() == ["300000000", "150000000"]
        assert machine.settings() == before
