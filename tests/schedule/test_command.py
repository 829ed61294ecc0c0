"""`evowatt schedule` as an operator uses it, against sums and searches that are made here."""

import csv
import gzip
import json
import math
import sys
from collections import defaultdict
from pathlib import Path

import pytest
from operator_files import HEADER, MEI, fit, put, refusal, schedule
from support import ROOT, document, run

sys.path.append(str(ROOT / "bench"))
from schedule_oracle import least_joules

SAMPLES = Path(__file__).parent / "corpus" / "tasks"


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def tasks_of(path):
    return {row.pop("id"): {k: float(v) for k, v in row.items()} for row in rows_of(path)}


def add_up(tasks, placements, pairs, idle=85, wake=12000):
    assert [at["id"] for at in placements] == list(tasks)
    joules, servers, ends = 0, defaultdict(list), defaultdict(float)
    for at in sorted(placements, key=lambda at: at["start_s"]):
        task, voltage, core, mem = tasks[at["id"]], at["voltage"], at["core"], at["mem"]
        assert 0.5 <= voltage <= 1.2 and 0.5 <= mem <= 1.2
        assert core <= 0.5 + math.sqrt((voltage - 0.5) / 2)
        seconds = task["d_s"] * (task["delta"] / core + (1 - task["delta"]) / mem) + task["t0_s"]
        assert at["end_s"] - at["start_s"] == pytest.approx(seconds, rel=1e-9)
        assert task["arrival_s"] <= at["start_s"] and at["end_s"] <= task["deadline_s"]
        watts = task["p0_w"] + task["gamma_w"] * mem + task["c_w"] * voltage**2 * core
        for server, pair in at.get("pairs", [(at["server"], at["pair"])]):
            assert pair < pairs and ends[server, pair] <= at["start_s"]
            ends[server, pair] = at["end_s"]
            joules += (watts - idle) * seconds
            servers[server].append((at["start_s"], at["end_s"]))
    for runs in servers.values():
        sleeps = -1
        for start, end in runs:
            if start > sleeps:
                joules, sleeps = joules + wake, start
            joules += pairs * idle * max(0, end + 120 - sleeps)
            sleeps = max(sleeps, end + 120)
    return joules


@pytest.mark.parametrize("online", [(), ("--online",)])
@pytest.mark.parametrize("pairs", [1, 4, 16])
def test_sums_agree_and_ours_is_least(pairs, online):
    options = ("--pairs-per-server", pairs, "--effort", 0, *online)
    ours = schedule("--generate", 400, "--seed", pairs, "--save-tasks", "t.csv", *options)
    assert schedule("t.csv", *options)["placements"] == ours["placements"]
    tasks = tasks_of("t.csv")
    assert ours["joules"] == pytest.approx(add_up(tasks, ours["placements"], pairs), rel=1e-9)
    assert ours["lower_bound_joules"] < ours["joules"]
    power = ours["power"]
    watts = sum(power["running_watts"] + power["idle_watts"] + power["waking_watts"])
    assert watts * power["step_s"] == pytest.approx(ours["joules"])
    for policy in ("edl", "edf-best-fit", "edf-worst-fit", "lpt-first-fit"):
        theirs = schedule("t.csv", *options, "--policy", policy)
        assert theirs["joules"] == pytest.approx(add_up(tasks, theirs["placements"], pairs))
        assert ours["joules"] <= theirs["joules"]
    unchanged = schedule("t.csv", *options, "--policy", "edl", "--clocks", "default")
    assert unchanged["joules"] == ours["default_clocks"]["joules"]


@pytest.mark.parametrize("pairs", [1, 2, 4])
def test_small_cases_match_exhaustive_search(pairs):
    ours = schedule(
        "--generate", 4, "--seed", pairs, "--pairs-per-server", pairs, "--save-tasks", "t.csv"
    )
    best = least_joules(list(tasks_of("t.csv").values()), pairs, 85, 12000, 1500)
    assert ours["joules"] == pytest.approx(best, rel=0.01)
    assert ours["lower_bound_joules"] <= best


def peak_watts(result, pairs, idle=85):
    on = [period for server in result["servers"] for period in server["awake"]]
    return max(
        sum(pairs * idle for period in on if period["on_s"] <= moment < period["sleep_s"])
        + sum(
            at["watts"] - idle
            for at in result["placements"]
            if at["start_s"] <= moment < at["end_s"]
        )
        for moment in {at[key] for at in result["placements"] for key in ("start_s", "end_s")}
    )


@pytest.mark.parametrize("online", [(), ("--online",)])
def test_the_power_cap_holds(online):
    options = ("--generate", 100, "--seed", 101, "--pairs-per-server", 4, "--effort", 0.01, *online)
    free = schedule(*options, "--save-tasks", "t.csv")
    assert free["peak_watts"] == pytest.approx(peak_watts(free, 4))
    cap = 0.9 * free["peak_watts"]
    capped = schedule(*options, "--power-cap", cap)
    assert peak_watts(capped, 4) <= cap and capped["joules"] < 1.2 * free["joules"]
    assert schedule(*options, "--power-cap", 1e6)["placements"] == free["placements"]
    assert "under the power cap" in refusal(*options, "--power-cap", 1000)
    assert "at any setting" in refusal(*options, "--power-cap", 100)


@pytest.mark.parametrize("online", [(), ("--online",)])
def test_ours_is_never_worse_than_edl(online):
    for seed in range(12):
        options = ("--generate", (10, 30, 200)[seed % 3], "--seed", seed, "--effort", 0, *online)
        options += ("--pairs-per-server", (4, 16)[seed % 2], "--wake-joules", 10 ** (4 + seed / 2))
        assert schedule(*options)["joules"] <= schedule(*options, "--policy", "edl")["joules"]


def test_the_papers_rules_choose_their_pairs():
    # At default clocks a, b and c end at 100, 300 and 200, and d fits behind each.
    rows = [
        f"{id},0,{end},60,30,100,0,0,{t}"
        for id, end, t in (("a", 100, 100), ("b", 300, 300), ("c", 201, 200), ("d", 900, 50))
    ]
    for policy, start in (
        ("edl", 100),
        ("edf-worst-fit", 100),
        ("edf-best-fit", 300),
        ("lpt-first-fit", 300),
    ):
        result = schedule(put(HEADER, *rows), "--policy", policy, "--clocks", "default")
        assert result["placements"][3]["start_s"] == start


def test_theta_hurries_a_task_to_spare_a_server():
    tasks = put(HEADER, f"a,0,1000,{MEI}", f"b,0,2100,{MEI}")
    assert schedule(tasks, "--policy", "edl")["servers_used"] == 2
    hurried = schedule(tasks, "--policy", "edl", "--theta", 0.7)
    assert hurried["servers_used"] == 1 and hurried["placements"][1]["end_s"] == pytest.approx(2100)


def test_late_tasks_are_named_and_never_silent():
    tasks = put(HEADER, f"fine,0,2000,{MEI}", f"rushed,0,800,{MEI}")
    assert "'rushed' by 87.2" in refusal(tasks)
    done = run("schedule", tasks, "--allow-late", "--json")
    result = json.loads(done.stdout)["result"]
    assert "1 of 2 tasks end late" in done.stderr and result["lower_bound_joules"] is None
    assert result["placements"][1]["late_s"] == pytest.approx(87.2, abs=0.1)
    crowd = put(HEADER, *(f"t{i},0,1000,{MEI}" for i in range(5)))
    for online in ((), ("--online",)):
        message = refusal(crowd, "--servers", 1, "--pairs-per-server", 2, *online)
        assert "too small" in message and "' by " in message and "on time with 3" in message
    wide = put(HEADER + ",pairs", f"wide,0,2000,{MEI},7")
    assert "'wide' needs 7 pairs of one kind, 3 more" in refusal(wide, "--servers", 4)
    assert "wakes in time" in refusal(
        put(HEADER, f"a,500,1400,{MEI}"), "--wake-seconds", 60, "--online"
    )


def test_offline_a_single_pair_waits_for_the_urgent_task():
    tasks = put(HEADER, f"loose,0,9000,{MEI}", f"urgent,10,1010,{MEI}")
    assert schedule(tasks, "--servers", 1)["placements"][0]["start_s"] > 900


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (f"a,0,2000,{MEI}", "duplicate of line 2"),
        (f"b,-1,2000,{MEI}", "arrival_s is negative"),
        (f"b,0,-5,{MEI}", "deadline_s is negative"),
        (f"b,50,40,{MEI}", "10 s before arrival_s"),
        ("b,0,2000,60,30,100,-900,0.5,100", "d_s is negative"),
        ("b,0,2000,60,30,100,900,1.5,100", "delta is 1.5"),
        ("b,0,2000,60,30,100,900,nan,100", "no finite number"),
        ("b,0,2000,60,30", "'c_w' is empty"),
    ],
)
def test_bad_rows_name_their_line(row, cause):
    message = refusal(put(HEADER, f"a,0,2000,{MEI}", row))
    assert "tasks.csv, line 3" in message and cause in message


def test_kinds_of_server_are_chosen_by_cost_and_number():
    cluster = put(
        "name,pairs_per_server,servers,speed,power,wake_seconds",
        "old,1,,1,1,0",
        "new,1,1,2,1.2,30",
        name="c.csv",
    )
    tasks = put(HEADER, f"a,0,1000,{MEI}", f"b,0,1000,{MEI}", f"c,0,1000,{MEI}")
    result = schedule(tasks, "--cluster", cluster)
    kinds = [server["kind"] for server in result["servers"]]
    assert kinds.count("new") == 1
    assert all(at["start_s"] >= 30 for at in result["placements"] if kinds[at["server"]] == "new")
    assert "no column 'idle_w'" in refusal(
        tasks, "--cluster", put("name,idle_w", "a,1", name="c.csv")
    )
    assert "line 2: the speed" in refusal(
        tasks, "--cluster", put("name,speed", "a,0", name="c.csv")
    )


def test_a_row_of_totals_is_no_task():
    rows = (HEADER, f"a,0,2000,{MEI}", f"b,0,3000,{MEI}")
    assert "line 4: 'Total' holds the sums" in refusal(put(*rows, f"Total,0,5000,{MEI}"))
    assert schedule(put(*rows, f"sum,0,4000,{MEI}"))["tasks"] == 3


def test_a_footer_is_no_kind_of_server():
    tasks = put(HEADER, f"a,0,1000,{MEI}")
    rows = ("name,servers,Remarks", "old,1,", "new,2,leased")
    assert len(schedule(tasks, "--cluster", put(*rows, name="c.csv"))["options"]["kinds"]) == 2
    for footer in "As of March", "Total:,3,":
        said = refusal(tasks, "--cluster", put(*rows, footer, name="c.csv"))
        assert "line 4" in said and "a note or a total" in said


def test_a_model_runs_at_its_real_settings():
    result = schedule(fit(), "--model", "model", "--slurm", "jobs.sh", "--save-tasks", "t.csv")
    assert [at["core_mhz"] for at in result["placements"]] == [1000, 1500]
    assert result["running_joules"] == pytest.approx(1100 * 100 + 1000 * 200)
    assert "--gpu-freq=1000 " in Path("jobs.sh").read_text()
    assert schedule("t.csv", "--model", "model")["placements"] == result["placements"]
    listed = schedule(
        "t.csv", "--model", "model", "--candidates", put("core_mhz", "900", name="c.csv")
    )
    assert listed["placements"][0]["core_mhz"] == 900
    assert "line 2, task 'loose': no model has the task 'net'" in refusal("t.csv")


def test_estimated_power_chooses_no_clock():
    result = schedule(fit(power="estimated_power_w"), "--model", "model")
    assert [at["core_mhz"] for at in result["placements"]] == [1500, 1500]


def replay(path, *more):
    result = schedule(
        path,
        "--slack",
        2,
        "--response",
        "60,30,100,0.5,0.1",
        "--save-tasks",
        "t.csv",
        "--pairs-per-server",
        2,
        "--online",
        *more,
    )
    tasks = tasks_of("t.csv")
    assert result["joules"] == pytest.approx(add_up(tasks, result["placements"], 2))
    assert "plus 2 times the run time" in result["assumptions"][0]
    jobs = {
        id: (t["arrival_s"], round(t["d_s"] + t["t0_s"], 6), t.get("pairs", 1))
        for id, t in tasks.items()
    }
    return jobs, " ".join(result["assumptions"])


def test_swf_is_replayed():
    Path("trace.gz").write_bytes(gzip.compress((SAMPLES / "trace.swf").read_bytes()))
    jobs, stated = replay("trace.gz")
    assert jobs == {"1": (0, 100, 4), "2": (50, 1, 2)} and "shows no run: 3" in stated
    assert "--slack" in refusal("trace.gz")
    assert "line 1: 5 fields" in refusal(put("1 0 -1 100 4"))


def test_sacct_is_replayed():
    jobs, stated = replay(SAMPLES / "sacct.txt")
    assert jobs == {"7": (0, 93784, 2), "8_1": (90000, 150, 3)} and "shows no run: 9" in stated


def test_the_nasa_trace_is_replayed():
    trace = ROOT.parent / "shared/data/traces/NASA-iPSC-1993-3.1-cln.swf.gz"
    if not trace.exists():
        pytest.skip("../shared/data is absent")
    lines = gzip.decompress(trace.read_bytes()).decode().splitlines()[:532]
    assert len(replay(put(*lines))[0]) == 500


def test_the_folder_keeps_text_as_text_and_loses_nothing():
    tasks = put(HEADER, f"=1+<script>,0,2000,{MEI}")
    assert "estimated by simulation" in run("schedule", tasks, "--out", "out").stdout
    page = Path("out/report.html").read_text()
    assert "<script>" not in page and "Tasks on each pair" in page and "power over time" in page
    (placement,), (server,) = rows_of("out/placements.csv"), rows_of("out/servers.csv")
    assert placement["id"] == "'=1+<script>"
    assert float(server["sleep_s"]) == pytest.approx(float(placement["end_s"]) + 120)
    assert json.loads(Path("out/result.json").read_text())["result"] == schedule(tasks)
    assert "--overwrite" in refusal(tasks, "--out", "out")
    assert "its own input" in refusal(tasks, "--save-tasks", tasks, "--overwrite")


@pytest.mark.parametrize("encoding", ["UTF-16", "Windows-1252"])
def test_every_text_file_is_decoded(encoding):
    def encoded(name, *lines):
        Path(name).write_bytes("\r\n".join(lines).encode(encoding))
        return name

    document(
        "plan",
        put("task,core_mhz,time_s,power_w", "é,500,20,70", "é,1000,11,100", "é,1500,10,200"),
        "--save-model",
        "m",
    )
    tasks = encoded("t.csv", "id,arrival_s,deadline_s,model", "Zoë,0,99,é")
    cluster = ("--cluster", encoded("k.csv", "name,servers", "größer,1"))
    models = ("--model", "m", "--candidates", encoded("c.csv", "task,core_mhz", "é,750"))
    result = schedule(tasks, *cluster, *models, "--idle-watts", 0, "--encoding", encoding)
    assert [(at["id"], at["core_mhz"]) for at in result["placements"]] == [("Zoë", 750)]
    assert result["servers"][0]["kind"] == "größer"
    assert f"--encoding {encoding}" in refusal(tasks, "--model", "m")
    trace = encoded("jobs.txt", "JobID|JobName|Submit|Elapsed", "7|é|0|60")
    assert schedule(trace, "--slack", 2, "--model", "m", "--encoding", encoding)["tasks"] == 1
