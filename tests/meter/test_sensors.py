"""Each sensor's ways, and the faults that other meters have had with them."""

import os

import pytest
from machine import RANGE, adding, setting, write
from pytest import approx

JOULE = 10**6
GPU_SECONDS = 0.11  # more than a tick


def counted(energy):
    return [sensor["id"] for sensor in energy["sensors"] if sensor["counted"]]


def watts(run):
    return run["energy"]["joules"] / run["seconds"]


def test_a_wrap_adds_the_range(machine):
    counter = machine.zone(0, "package-0", 262143000000, RANGE)
    energy = machine.energy(setting(counter, 1000000))
    assert energy["joules"] == approx(1.32885, rel=1e-12)
    assert (energy["covers"], energy["lacks"]) == (["cpu"], ["memory", "gpu", "board"])
    assert energy["estimate"] is None


def test_a_fall_without_a_range_is_invalid(machine):
    counter, memory = machine.zone(0, "package-0", 5 * JOULE), machine.zone("0:0", "dram")
    (counter.parent / "max_energy_range_uj").unlink()
    energy = machine.energy(setting(counter, JOULE), setting(memory, JOULE))
    assert (energy["joules"], energy["sensors"][0]["state"]) == (None, "invalid")
    assert energy["estimate"]["joules"] > 0


def test_only_the_package_counts_of_zones_that_overlap(machine):
    zones = {"0": "package-0", "0:0": "core", "0:1": "uncore", "1": "psys"}
    steps = zip(zones.items(), (3780000, 840000, 210000, 9610000))
    energy = machine.energy(*(setting(machine.zone(*zone), step) for zone, step in steps))
    assert energy["joules"] == approx(3.78)
    assert [sensor["joules"] for sensor in energy["sensors"]] == approx([3.78, 0.84, 0.21, 9.61])


def test_a_second_view_only_fills_gaps(machine):
    views = [machine.zone(0, "package-0", view=view) for view in ("intel-rapl", "intel-rapl-mmio")]
    assert machine.energy(*(setting(view, 5 * JOULE) for view in views))["joules"] == 5
    memory = machine.zone("0:0", "dram", view="intel-rapl-mmio")
    assert machine.energy(*(adding(view, JOULE) for view in [*views, memory]))["joules"] == 2


@pytest.mark.parametrize(
    ("vendor", "second_start", "total"),
    [("0002", 9, 68), ("0009", 9, 68), ("0000", 7, 136), (None, 7, 68), (None, 9, 136)],
)
def test_dies_mirror_on_amd_and_add_on_intel(machine, vendor, second_start, total):
    if vendor:
        write(machine.sysfs / "devices/system/cpu", modalias=f"cpu:type:x86,ven{vendor}fam0017")
    dies = [machine.zone(0, "package-0-die-0", 7), machine.zone(1, "package-0-die-1", second_start)]
    assert machine.energy(*(adding(die, 68 * JOULE) for die in dies))["joules"] == total


def test_each_socket_has_its_own_memory(machine):
    lines = []
    for socket, place in enumerate("089a"):
        lines += [setting(machine.zone(place, f"package-{socket}"), 10 * JOULE)]
        lines += [setting(machine.zone(f"{place}:0", "dram"), 4 * JOULE)]
    energy = machine.energy(*lines)
    assert sum(each["joules"] for each in energy["sensors"] if each["parts"] == ["memory"]) == 16
    assert (energy["joules"], len(set(counted(energy)))) == (56, 8)


def test_an_unreadable_counter_gives_the_cause_and_the_cure(machine):
    counter, memory = machine.zone(0, "package-0"), machine.zone("0:0", "dram")
    counter.chmod(0)
    if os.access(counter, os.R_OK):  # root
        counter.unlink()
        counter.mkdir()
    energy = machine.energy(setting(memory, JOULE))
    assert energy["joules"] is None
    reason = energy["unavailable"][0]["reason"]
    assert f"cannot read {counter}: " in reason
    assert "udev" in reason
    assert reason in machine.run("measure", "true").stderr
    assert reason in machine.run("devices").stdout


def test_a_counter_that_stands_still_is_never_zero_joules(machine):
    package = machine.zone(0, "package-0", 5)
    machine.zone("0:0", "dram", 5)
    assert machine.energy()["joules"] is None
    energy = machine.energy(adding(package, JOULE))
    assert (energy["joules"], energy["covers"]) == (1, ["cpu"])


def test_perf_stands_in_for_powercap_and_never_beside_it(machine):
    """The kernel's software event 0 counts nanoseconds, and stands in for the power unit."""
    cpu = min(os.sched_getaffinity(0))
    unit = write(machine.sysfs / "bus/event_source/devices/power", type=1, cpumask=cpu)
    write(unit / "events", **{"energy-pkg": "event=0x00", "energy-pkg.unit": "Joules"})
    run = machine.measure(seconds=0.2)
    if not run["energy"]["sensors"]:
        pytest.skip("perf_event is not allowed here")
    assert (counted(run["energy"]), run["energy"]["unavailable"]) == ([f"perf:pkg@{cpu}"], [])
    assert watts(run) == approx(1e9 / 2**32, rel=0.5)
    assert machine.energy(setting(machine.zone(0, "package-0"), JOULE))["joules"] == 1


@pytest.mark.parametrize(
    ("visible", "expected"),
    [
        ("GPU-5abc-def", [5]),
        ("GPU-6,2", [2, 6]),
        ("3,9,4", [3]),
        ("GPU-", []),
        ("", []),
        ("-1", []),
        (None, range(8)),
    ],
)
def test_only_visible_gpus_count(machine, visible, expected):
    gpus = [machine.gpu(millijoules=0) for _ in range(8)]
    if visible is not None:
        machine.environment["CUDA_VISIBLE_DEVICES"] = visible
    lines = [f"echo {1000 << i} > {gpu}/millijoules" for i, gpu in enumerate(gpus)]
    energy = machine.energy(*lines, seconds=GPU_SECONDS)
    assert counted(energy) == [f"nvml:{i}" for i in expected]
    assert energy["joules"] == (sum(1 << i for i in expected) or None)
    assert energy["estimate"]["joules"] > 0  # of the CPU, and apart


@pytest.mark.parametrize("visible", ["MIG-1234", "MIG-GPU-1abc-def/3/0"])
def test_a_mig_slice_is_its_whole_gpu(machine, visible):
    machine.gpu(millijoules=0)
    machine.gpu(millijoules=0, slice="MIG-1234")
    machine.environment["CUDA_VISIBLE_DEVICES"] = visible
    (sensor,) = machine.document("devices")["result"]["sensors"]
    assert (sensor["id"], sensor["pci_address"]) == ("nvml:1", "0000:3c:00")
    assert "whole GPU" in sensor["note"]
    assert all(clock["refusal"] for clock in machine.document("clocks")["result"]["clocks"])


def test_a_number_is_not_trusted_among_unlike_gpus(machine):
    machine.gpu(millijoules=0, handle_fails=4)
    machine.gpu(millijoules=0, name="slow double")
    machine.gpu(millijoules=0, name="fast double")
    machine.environment["CUDA_VISIBLE_DEVICES"] = "0"
    assert counted(machine.energy()) == ["nvml:1", "nvml:2"]
    machine.environment["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"
    assert counted(machine.energy()) == ["nvml:1"]


def test_power_is_sampled_where_there_is_no_counter(machine):
    machine.gpu(milliwatts=100000)
    machine.gpu()
    run = machine.measure(seconds=2)
    assert watts(run) == approx(100)
    assert run["energy"]["joules"] >= 200
    assert run["energy"]["sensors"][0]["sampled"]
    assert "gpu" in run["energy"]["covers"]
    assert "gpu" in run["energy"]["lacks"]


@pytest.mark.parametrize("ticks", [False, True])
def test_a_short_window_is_below_resolution(machine, ticks):
    counter = machine.gpu(millijoules=5) / "millijoules"
    run = machine.measure(*[setting(counter, 10005)] * ticks, seconds=0.02)
    if ticks and run["seconds"] >= 0.1:
        pytest.skip("the machine is too busy for a short window")
    assert run["energy"]["joules"] is None
    assert run["energy"]["sensors"][0]["state"] == "below_resolution"


def test_a_broken_driver_is_named(machine):
    write(machine.nvml, init=18)
    assert "differ in version" in machine.energy()["unavailable"][-1]["reason"]


@pytest.mark.parametrize(
    ("rails", "total"),
    [
        ({"VDD_GPU": 2, "VDD_IN": 5, "VDD_CPU": 1}, 5),
        ({"POM_5V_IN": 5, "POM_5V_GPU": 2, "POM_5V_CPU": 1}, 5),
        ({"VDD_GPU_SOC": 4, "VDD_CPU_CV": 2, "VIN_SYS_5V0": 3, "VDDQ_VDD2_1V8AO": 1}, 9),
        ({"VDD_GPU": 4, "VDD_CPU_SOC_MSS": 2, "VIN": 11}, 11),
    ],
)
def test_a_jetson_counts_its_input_or_else_its_rails(machine, rails, total):
    for place, (label, power) in enumerate(rails.items()):
        channel = place % 3 + 1
        files = {f"in{channel}_label": label, f"in{channel}_input": 5000}
        files |= {f"curr{channel}_input": 200 * power, "curr4_input": 9999, "in4_input": 9999}
        if label == "VIN":
            machine.chip(9, "ina238", power1_input=power * JOULE)
        else:
            machine.chip(place // 3, "ina3221", **files)
    assert watts(machine.measure()) == approx(total)


def test_the_same_chip_on_another_board_is_no_jetson(machine):
    machine.chip(0, "ina3221", in1_label="FAN", in1_input=5000, curr1_input=100)
    assert machine.energy()["sensors"] == []


@pytest.mark.parametrize(("module", "total"), [(True, 500), (False, 390)])
def test_a_grace_module_holds_its_gpu(machine, module, total):
    meters = {"Grace": 90, "CPU": 60, "SysIO": 5} | ({"Module": 500} if module else {})
    for number, (name, power) in enumerate(meters.items()):
        folder = machine.chip(number, "power_meter") / "device"
        write(folder, power1_oem_info=f"{name} Power Socket 0", power1_average=power * JOULE)
    machine.gpu(milliwatts=300000)
    assert watts(machine.measure(seconds=GPU_SECONDS)) == approx(total)


def test_intel_cards_count_once_each(machine):
    chips = [machine.chip(i, name, energy1_input=0) for i, name in enumerate(["i915", "i915_gt0"])]
    chips += [machine.chip(2, "xe", energy1_input=0, energy2_input=0)]
    chips += [machine.chip(3, "xe", energy2_input=0)]
    lines = [setting(file, JOULE) for chip in chips for file in chip.glob("energy*")]
    assert machine.energy(*lines)["joules"] == 3


def test_an_amd_apu_overlaps_rapl_and_a_sleeping_card_is_left_asleep(machine):
    machine.chip(0, "amdgpu", power1_input=20 * JOULE, in1_label="vddnb")
    machine.chip(1, "amdgpu", power1_average=100 * JOULE, power1_input=JOULE)
    asleep = machine.chip(2, "amdgpu", power1_average=7 * JOULE)
    write(asleep / "device" / "power", runtime_status="suspended")
    assert watts(machine.measure()) == approx(120)
    run = machine.measure(setting(machine.zone(0, "package-0"), JOULE))
    assert run["energy"]["joules"] == approx(1 + 100 * run["seconds"])


def test_amd_energy_counts_sockets_only(machine):
    labels = ["Ecore000", "Ecore001", "Esocket0", "Esocket1"]
    files = {f"energy{i + 1}_label": label for i, label in enumerate(labels)}
    chip = machine.chip(0, "amd_energy", **files, **{f"energy{i}_input": 0 for i in range(1, 5)})
    assert machine.energy(*(setting(file, JOULE) for file in chip.glob("*_input")))["joules"] == 2


def test_a_cray_node_holds_all_else_until_it_restarts(machine):
    line = "{} J 1734094386462336 us".format
    node = write(
        machine.sysfs / "cray/pm_counters", energy=line(100), cpu_energy=line(9), startup=5
    )
    package = machine.zone(0, "package-0")
    steps = [setting(node / "energy", line(350)), setting(node / "cpu_energy", line(99))]
    energy = machine.energy(*steps, setting(package, JOULE))
    assert (energy["joules"], energy["lacks"]) == (250, [])
    restart = [setting(node / "energy", line(400)), setting(node / "startup", 6)]
    assert machine.energy(*restart)["joules"] is None


NO_READING = (2**32 - 1) * 1000  # ACPI's code, in microwatts


def acpi_meter(machine, microwatts, label="Node meter", milliseconds=5, number=0):
    files = {"power1_oem_info": label, "power1_average_interval": milliseconds}
    folder = machine.chip(number, "power_meter") / "device"
    return write(folder, power1_average=microwatts, **files) / "power1_average"


def test_an_acpi_meter_is_the_whole_node_and_counts_once(machine):
    acpi_meter(machine, 400 * JOULE)
    acpi_meter(machine, 390 * JOULE, number=1)
    run = machine.measure(setting(machine.zone(0, "package-0"), JOULE))
    assert (watts(run), run["energy"]["lacks"]) == (approx(400), [])
    assert counted(run["energy"]) == ["acpi:hwmon0"] and run["energy"]["sensors"][0]["sampled"]


@pytest.mark.parametrize(("microwatts", "interval"), [(0, 5), (NO_READING, 5), (10**8, 300000)])
def test_a_useless_acpi_meter_leaves_the_total_to_rapl(machine, microwatts, interval):
    acpi_meter(machine, microwatts, milliseconds=interval)
    assert machine.energy(setting(machine.zone(0, "package-0"), JOULE))["joules"] == 1


def is_invalid(energy):
    return (energy["joules"], energy["sensors"][0]["state"]) == (None, "invalid")


def test_an_impossible_power_is_never_measured(machine):
    power = acpi_meter(machine, NO_READING, "Module Power Socket 0")
    good, bad = setting(power, 400 * JOULE), setting(power, NO_READING)
    assert is_invalid(machine.energy(seconds=0.06))
    assert is_invalid(machine.energy(good, seconds=0.06))
    assert watts(machine.measure(bad, "sleep 0.06", good)) == approx(400)  # a glitch is bridged
    assert is_invalid(machine.energy(bad, seconds=0.06))


@pytest.mark.parametrize("count", [RANGE - 1, RANGE + 1, 2**64 - 1])
def test_an_impossible_count_is_never_measured(machine, count):
    assert is_invalid(machine.energy(setting(machine.zone(0, "package-0"), count)))


@pytest.mark.parametrize(
    ("variables", "total"),
    [
        ({}, 700),
        ({"ROCR_VISIBLE_DEVICES": "0"}, 100),
        ({"HIP_VISIBLE_DEVICES": "2,7,0"}, 400),
        ({"CUDA_VISIBLE_DEVICES": "1"}, 200),
        ({"ROCR_VISIBLE_DEVICES": "GPU-beef2,0"}, 500),
        ({"ROCR_VISIBLE_DEVICES": "2,1", "HIP_VISIBLE_DEVICES": "1"}, 200),
        ({"ROCR_VISIBLE_DEVICES": "2", "CUDA_VISIBLE_DEVICES": "2"}, 400),
    ],
)
def test_only_visible_amd_cards_count(machine, variables, total):
    for number in range(3):  # hwmon's order is the reverse of the bus's
        machine.amd_card(2 - number, 1 + number, 100 << number, unique_id=f"beef{number}")
    machine.environment |= variables
    run = machine.measure()
    assert (watts(run), len(run["energy"]["sensors"])) == (approx(total), 3)


def test_rocm_numbers_only_the_cards_that_it_can_open(machine):
    for number in range(2):
        write(machine.amd_card(number, 1 + number, 100 << number) / f"device/drm/renderD{number}")
    write(machine.folder / "dev/dri", renderD1="")
    machine.environment["ROCR_VISIBLE_DEVICES"] = "0"
    assert watts(machine.measure()) == approx(200)


def test_mig_is_seen_without_any_variable(machine):
    machine.gpu(millijoules=0, mig=1)
    assert "whole GPU" in machine.document("devices")["result"]["sensors"][0]["note"]
    assert all(clock["refusal"] for clock in machine.document("clocks")["result"]["clocks"])


@pytest.mark.parametrize(("vendor", "counters"), [("0002", 1), ("0000", 2)])
def test_perf_counts_an_amd_socket_once(machine, vendor, counters):
    cpu = min(os.sched_getaffinity(0))
    unit = write(machine.sysfs / "bus/event_source/devices/power", type=1, cpumask=f"{cpu},{cpu}")
    write(unit / "events", **{"energy-pkg": "event=0x00"})
    cpus = write(machine.sysfs / "devices/system/cpu", modalias=f"cpu:type:x86,ven{vendor}fam0017")
    write(cpus / f"cpu{cpu}/topology", physical_package_id=0)
    if not (sensors := machine.energy()["sensors"]):
        pytest.skip("perf_event is not allowed here")
    assert len(sensors) == counters
