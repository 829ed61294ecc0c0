"""sacct's output as sacct writes it, and the baseline from its records."""

import csv
import random
from pathlib import Path

import pytest
from operator_files import fit, put, refusal, schedule
from pytest import approx

REPLAY = ("--slack", 2, "--response", "60,30,100,0.5,0.1", "--pairs-per-server", 4, "--effort", 0)
DAY = "2025-03-01T"


def tasks(*lines, options=REPLAY):
    schedule(put(*lines, name="jobs.txt"), *options, "--save-tasks", "t.csv", "--overwrite")
    with open("t.csv", newline="") as file:
        return {row.pop("id"): row for row in csv.DictReader(file)}


def jobs(*lines):
    """Each task's arrival, run time and pairs."""
    return {
        id: (
            float(t["arrival_s"]),
            round(float(t["d_s"]) + float(t["t0_s"])),
            int(t.get("pairs", 1)),
        )
        for id, t in tasks(*lines).items()
    }


CELLS = {
    "JobID": ("101", "102", "103"),
    "State": ("COMPLETED", "CANCELLED by 7", "TIMEOUT"),
    "Submit": (f"{DAY}10:00:00", f"{DAY}10:01:00", f"{DAY}10:02:00"),
    "Elapsed": ("01:00:00", "30:00", "1-02:00:00"),
    "AllocTRES": ("cpu=4,gres/gpu=1,node=1", "gres/gpu=2,node=1", "cpu=9,node=3"),
}
JOBS = {"101": (0, 3600, 1), "102": (60, 1800, 2), "103": (120, 93600, 3)}


@pytest.mark.parametrize("delimiter", ["|", ",", ";", "\t", "|~"])
def test_users_text_never_costs_a_job(delimiter):
    draw = random.Random(delimiter)
    texts = ["a", "", '"first try', 'c"', "'", "#x", "two\nlines", "a\n\nb", "é"]
    texts += [delimiter, f"prep{delimiter}train", f"a {delimiter} b{delimiter}\nwc {delimiter} x"]
    for _ in range(25):
        columns = list(CELLS)
        columns.insert(draw.randrange(len(columns) + 1), "JobName")
        columns += ["SubmitLine"] * draw.randrange(2)
        rows = [
            [CELLS[c][i] if c in CELLS else draw.choice(texts) for c in columns] for i in range(3)
        ]
        end = draw.choice(["", delimiter])  # --parsable2 and --parsable
        assert jobs(*(delimiter.join(row) + end for row in [columns, *rows])) == JOBS, rows


def test_a_spreadsheets_copy_and_the_default_layout_are_read():
    rows = [list(CELLS), *zip(*CELLS.values())]
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
        with open("copy.csv", "w", newline="") as file:
            csv.writer(file, quoting=quoting).writerows(rows)
        assert jobs(Path("copy.csv").read_text()) == JOBS
        damaged = put(Path("copy.csv").read_text().replace(DAY, "3/1/25 "))
        assert "line 2: Submit is '3/1/25" in refusal(damaged, *REPLAY)
    lines = [
        " ".join(cell.rjust(24) for cell in row) for row in [rows[0], ["-" * 24] * 5, *rows[1:]]
    ]
    assert jobs(*lines) == JOBS
    cut = put(*lines, lines[2][:-1] + "+")
    assert "line 6: AllocTRES is cut short" in refusal(cut, *REPLAY)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2|b|2025-03-01T10:0", "line 3: 3 cells"),
        ("2|b|yesterday|01:00:00|x", "line 3: Submit is 'yesterday'"),
        (f"2|b|{DAY}10:00:00|1:2:3:4|x", "line 3: Elapsed is"),
    ],
)
def test_a_damaged_row_is_not_taken_for_text(row, cause):
    good = f"|a|{DAY}10:00:00|01:00:00|sbatch x"
    lines = ["JobID|JobName|Submit|Elapsed|SubmitLine", "1" + good, row, "3" + good]
    assert cause in refusal(put(*lines), *REPLAY)


@pytest.mark.parametrize(
    ("column", "text", "pairs"),
    [
        ("AllocTRES", "cpu=4,gres/gpu:made_up_80=2,node=1", 2),
        ("AllocTRES", "gres/gpu:x=2,gres/gpu=2,gres/gpumem=10G,gres/gpuutil=50,node=1", 2),
        ("AllocTRES", "cpu=4,gres/gpu:x=2,gres/gpu:y=1,node=1", 3),
        ("AllocTRES", "gres/gpumem=10G,node=1K", 1024),
        ("AllocGRES", "gpu:4", 4),
        ("AllocGRES", "nic:9,gpu:a100:3,gpu:v100", 4),
        ("AllocGRES", "7696487:6", 6),
        ("ReqGRES", "gpu:4", 8),
        ("ReqTRES", "billing=1,gres/gpu=5", 5),
        ("AllocGRES", "", 2),
    ],
)
def test_gpus_are_counted(column, text, pairs):
    assert jobs(f"JobID|Submit|Elapsed|{column}|NNodes", f"1|9|60|{text}|2") == {
        "1": (0, 60, pairs)
    }


@pytest.mark.parametrize("ending", [[], [f"c|3|{DAY}10:00:00|01:00"]])
def test_a_row_that_is_cut_short_is_no_part_of_a_name(ending):
    lines = ["JobName|JobID|Submit|Elapsed", f"a|1|{DAY}10:00:00|01:00", "b|2|2025-0", *ending]
    assert "line 3: 3 cells" in refusal(put(*lines), *REPLAY)


def test_a_jobs_whole_history_is_read():
    header = "JobID|State|Submit|Eligible|Start|Elapsed|NodeList"
    assert jobs(
        header,
        "1|REQUEUED|1000|1000|1005|10:00|n1",
        "1.batch|CANCELLED|1005|1005|1005|10:00|n1",
        "1|NODE_FAIL|1700|1820|1830|01:00|n1",
        "1|RUNNING|2000|2000|2000|02:00|n2",
        "2+0|COMPLETED|1000|5000|5001|00:09|n1",
        "3_[2-9%2]|PENDING|1000|Unknown|Unknown|00:00:00|None assigned",
        "4|CANCELLED by 5|1000|1000|1100|00:00:00|None assigned",
        "5|CANCELLED by 5|1000|1000|None|00:00:00|None assigned",
        "6|REVOKED|1000|1000|1100|00:00:00|n1",
        header,  # a later export
        "1|COMPLETED|2000|2000|2000|05:00|n2",
    ) == {"1": (0, 600, 1), "1#2": (820, 60, 1), "1#3": (1000, 300, 1), "2+0": (4000, 9, 1)}


RECORDS = (
    "JobID|Submit|Start|Elapsed|NodeList|AllocTRES|ConsumedEnergyRaw",
    "1|0|100|1000|g[08-09]|gres/gpu=8,node=2|2400000",
    "2|0|1150|1000|g09|gres/gpu=1,node=1|",
    "2.batch|1150|1150|1000|g09|gres/gpu=1,node=1|95000",
    "3|0|9000|100|g08|gres/gpu=2,node=1|18446744073709551614",
)


def test_the_recorded_energy_sets_the_power():
    powers = [
        [float(t[key]) for key in ("p0_w", "gamma_w", "c_w")] for t in tasks(*RECORDS).values()
    ]
    assert powers == [approx([170, 30, 100]), approx([30, 15, 50]), approx([60, 30, 100])]
    fit()
    modelled = ("--model", "model", "--clocks", "default")
    assert tasks(*RECORDS, options=("--slack", 2, *modelled))["1"]["default_w"] == "300"
    assert schedule("t.csv", *modelled)["running_joules"] == approx(2495000 + 2 * 100 * 200)


def test_the_saving_is_against_what_slurm_did():
    result = schedule(put(*RECORDS), *REPLAY)
    recorded, running = result["recorded"], 2495000 + 2 * 100 * 190
    # g08 is on from 100 to 1220 and from 9000 to 9220, and g09 from 100 to 2270.
    idle = 85 * (4 * (1120 + 220 + 2170) - 8 * 1000 - 1000 - 2 * 100)
    assert recorded["joules"] == approx(running + idle + 3 * 12000)
    assert (recorded["measured_joules"], recorded["measured_jobs"]) == (2495000, 2)
    assert (recorded["peak_watts"], recorded["late"]) == (approx(2400), 2)
    assert recorded["saving"] == approx(1 - result["joules"] / recorded["joules"])
    assert "impossible: 3" in " ".join(result["assumptions"])
    # Without their nodes, job 2 goes to the first server.
    unplaced = [line.replace("NodeList", "Account") for line in RECORDS]
    assert schedule(put(*unplaced), *REPLAY)["recorded"]["joules"] == approx(recorded["joules"])


def test_a_trace_keeps_to_clocks_that_cards_have():
    tight = (put(*RECORDS), *REPLAY, "--slack", 1.05)
    placements = schedule(*tight)["placements"]
    assert all(0.8 <= at["voltage"] <= 1 and at["mem"] == 1 for at in placements)
    assert any(at["mem"] > 1 for at in schedule(*tight, "--clocks", "wide")["placements"])
    assert schedule("--generate", 3)["options"]["clocks"] == "wide"
