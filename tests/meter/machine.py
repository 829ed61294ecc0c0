"""An invented machine: a sysfs tree, and the files of the NVML double."""

import json
import os
import shlex
import subprocess

from support import command

RANGE = 262143328850
POLICIES = "devices/system/cpu/cpufreq"


def write(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(f"{text}\n")
    return folder


def setting(path, value):
    """A line for the shell that changes a file in one step."""
    name = shlex.quote(str(path))
    return f"echo {value} > {name}.new && mv {name}.new {name}"


def adding(path, amount):
    return setting(path, f"$(( $(cat {shlex.quote(str(path))}) + {amount} ))")


class Machine:
    def __init__(self, folder):
        self.folder = write(folder)
        self.sysfs = write(folder / "sys")
        self.nvml = write(folder / "nvml", count=0)
        self.journal = self.sysfs / "evowatt-clocks"
        self.environment = {
            **{
                name: text
                for name, text in os.environ.items()
                if not name.startswith(("CUDA_", "OMP_", "ROCR_", "HIP_", "GPU_", "SLURM_"))
            },
            "EVOWATT_SYSFS": str(self.sysfs),
            "EW_NVML_DOUBLE": str(self.nvml),
        }

    def zone(self, place, name, microjoules=0, wrap=RANGE, view="intel-rapl"):
        folder = self.sysfs / "class" / "powercap" / f"{view}:{place}"
        write(folder, energy_uj=microjoules, max_energy_range_uj=wrap, name=name)
        return folder / "energy_uj"

    def chip(self, number, name, **files):
        return write(self.sysfs / "class" / "hwmon" / f"hwmon{number}", name=name, **files)

    def amd_card(self, number, bus, watts, **device):
        caps = {"power1_cap": 300 * 10**6, "power1_cap_min": 100 * 10**6}
        chip = self.chip(number, "amdgpu", power1_average=watts * 10**6, **caps)
        (chip / "device").symlink_to(write(self.sysfs / f"devices/0000:{bus:02x}:00.0", **device))
        return chip

    def gpu(self, **files):
        index = int((self.nvml / "count").read_text())
        write(self.nvml, count=index + 1)
        usual = {"name": "NVML test double", "uuid": f"GPU-{index}abc-def", "limit": 250000}
        return write(self.nvml / str(index), **{**usual, "core": 0, "memory": 0, **files})

    def policy(self, number, obeys=True, **files):
        usual = {
            "cpuinfo_min_freq": 800000,
            "cpuinfo_max_freq": 3000000,
            "scaling_min_freq": 900000,
            "scaling_max_freq": 3000000,
            "scaling_governor": "powersave",
            "scaling_available_governors": "performance powersave",
            "scaling_setspeed": "<unsupported>",
            "energy_performance_preference": "balance_power",
            "affected_cpus": number,
        }
        folder = write(self.sysfs / POLICIES / f"policy{number}", **{**usual, **files})
        (folder / "scaling_cur_freq").symlink_to(
            "scaling_max_freq" if obeys else "cpuinfo_max_freq"
        )
        return folder

    def settings(self):
        """Everything that --set-clocks could change, and the journal."""
        files = [*self.sysfs.glob(f"{POLICIES}/*/*"), *self.sysfs.glob("evowatt*")]
        files += self.sysfs.glob("class/hwmon/*/power1_cap")
        for name in ("core", "memory", "limit"):
            files += self.nvml.glob(f"*/{name}")
        return {str(file): file.is_file() and file.read_bytes() for file in files}

    def start(self, *arguments, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {"env": self.environment, "cwd": self.folder, "text": True, **pipes, **options}
        return subprocess.Popen(command(*arguments), **options)

    def run(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            output, messages = process.communicate(timeout=120)
        return subprocess.CompletedProcess(arguments, process.returncode, output, messages)

    def document(self, name, *arguments):
        done = self.run(name, "--json", *arguments)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def measure(self, *lines, options=(), seconds=0.01):
        script = "; ".join([*lines, f"sleep {seconds}"])
        return self.document("measure", *options, "--", "sh", "-c", script)["run"]

    def energy(self, *lines, **options):
        return self.measure(*lines, **options)["energy"]
