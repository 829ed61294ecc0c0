"""Headers, numbers and encodings as programs write them."""

import shutil
import subprocess

import openpyxl
import pytest
from studies import (
    GENES,
    SAMPLES,
    STATUS,
    VALUES,
    by_gene,
    by_sample,
    notes,
    read,
    refusal,
    sheet,
    write,
)
from support import document, run


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_what_r_writes_by_default(tmp_path, clean):
    write(tmp_path / "in.csv", by_sample())
    sheet(tmp_path)
    script = """
        x <- read.csv("in.csv", row.names = 1); s <- read.csv("sheet.csv")
        named <- data.frame(status = s$status, row.names = s$sample)
        for (f in c("write.table", "write.csv", "write.csv2")) {
          get(f)(x, paste0(f, "-rows")); get(f)(t(x), paste0(f, "-genes"))
          get(f)(s, paste0(f, "-sheet")); get(f)(named, paste0(f, "-named"))
          get(f)(setNames(s$status, s$sample), paste0(f, "-vector"))
          get(f)(named[rownames(x), ], paste0(f, "-list"))
          get(f)(data.frame(task = "k", core_mhz = c(900, 1100, 1300), time_s = c(3.5, 2.5, 2.25),
                            power_w = c(100, 150, 250)), paste0(f, "-samples"))
        }"""
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    plans = []
    for writer in ("write.table", "write.csv", "write.csv2"):
        for table in ("rows", "genes"):
            for labels in ("sheet", "named", "vector", "list"):
                files = (
                    tmp_path / f"{writer}-{table}",
                    "--labels",
                    tmp_path / f"{writer}-{labels}",
                )
                turned = ["--transpose"] * ((table, labels) == ("genes", "list"))
                assert read(*files, *turned) == clean, files
        plans.append(document("plan", tmp_path / f"{writer}-samples")["result"])
    assert plans[0] == plans[1] == plans[2]


@pytest.mark.parametrize(
    "top",
    [
        ["#SampleID\tstatus", "#q2:types\tcategorical"],
        ["#SampleID\tstatus", "#A mapping file, with a comment.", "#And\tanother one"],
        ["# made by a program", "# on: Monday\tat: noon", "#SampleID\tstatus"],
        ["#Id\tState", "#The id\tThe state", "#STRING\tSTRING", "#1\t1", "PATIENT_ID\tstatus"],
        ["sample-id\tstatus", "#q2:types\tcategorical"],
    ],
)
def test_a_header_among_comments(tmp_path, clean, top):
    labels = write(tmp_path / "map.txt", [*top, *zip(SAMPLES, STATUS)], "\t")
    rows = ["# Constructed from a file", *by_gene(corner="#OTU ID")]
    assert read(write(tmp_path / "t.txt", rows, "\t"), "--labels", labels) == clean


@pytest.mark.parametrize(
    "units", [["", *"-" * 8], ["unit", *["mg/L"] * 7, "10^9/L"], ["", "%", *[""] * 7]]
)
def test_a_line_of_units_is_skipped(tmp_path, clean, units):
    head, *rows = by_sample()
    assert (
        read(write(tmp_path / "t.csv", [head, units, *rows]), "--labels", sheet(tmp_path)) == clean
    )
    head, *rows = by_gene()
    table = write(tmp_path / "t.csv", [head, [units[0], *[units[1]] * 20], *rows])
    assert read(table, "--labels", sheet(tmp_path)) == clean


def test_a_first_row_of_limits_is_no_line_of_units(tmp_path):
    head, *rows = by_sample()
    table = write(tmp_path / "t.csv", [head, ["pool", *["<5"] * 8], *rows])
    message = refusal(table, "--labels", sheet(tmp_path))
    assert "line 2" in message and "--missing" not in message


def test_several_lines_of_names(tmp_path, clean):
    rows = [
        ["a study", "exporter 1.0", *[""] * 8],
        ["Panel", *["One"] * 9],
        ["Assay", *GENES, "QC"],
        ["Protein", *(f"Z{i}" for i in range(8)), ""],
        ["Code", *(f"C{i}" for i in range(8)), ""],
        [""] * 10,
        *([*row, "Pass" if i % 3 else "Warning"] for i, row in enumerate(by_sample()[1:])),
        [""] * 10,
        ["LOD", *[0.5] * 8, ""],
        ["Missing Data freq.", *["5%"] * 8, ""],
    ]
    table = write(tmp_path / "t.csv", rows, ";")
    assert read(table, "--labels", sheet(tmp_path)) == clean
    assert "--names-line" in notes(table, "--labels", sheet(tmp_path))
    assert read(table, "--labels", sheet(tmp_path), "--names-line", 4)["selected"][0] == "Z3"
    assert "is empty" in refusal(table, "--labels", sheet(tmp_path), "--names-line", 6)


@pytest.mark.parametrize("merged", [False, True])
def test_two_lines_name_the_columns_together(tmp_path, merged):
    channels = ["Fz", "", "Cz", "", "Pz", "", "Oz", ""]
    repeated = [name or channels[i - 1] for i, name in enumerate(channels)]
    bands = ["alpha", "beta"] * 4
    rows = [[*row, status] for row, status in zip(VALUES, STATUS)]
    names = [f"{channel} {band}" for channel, band in zip(repeated, bands)]
    plain = write(tmp_path / "plain.csv", [[*names, "status"], *rows])
    top = [[*(channels if merged else repeated), "status"], [*bands, ""]]
    result = read(write(tmp_path / "levels.csv", top + rows), "--target", "status")
    assert result == read(plain, "--target", "status") and result["selected"][0] == "Cz beta"


def long_rows():
    rows = [["SampleID", "status", "Assay", "LOD", "NPX"]]
    for i, gene in enumerate(GENES):
        rows += [[*own, gene, i / 7, value] for *own, value in zip(SAMPLES, STATUS, VALUES[:, i])]
    return rows


def test_a_long_table_is_recognised_and_widened(tmp_path, clean):
    table, widen = write(tmp_path / "t.csv", long_rows()), ("--widen", "SampleID,Assay,NPX")
    for target in (("--target", "status"), ("--labels", sheet(tmp_path))):
        assert "--widen 'SampleID,Assay,NPX'" in refusal(table, *target)
        assert read(table, *target, *widen) == clean
    assert read(table, "--target", "status", "--group", "SampleID")["rows"] == 160
    write(table, [*long_rows(), long_rows()[3]])
    assert "line 162" in refusal(table, "--target", "status", *widen)
    write(table, [*long_rows(), ["S01", "other", "GENEZ", 1, 1]])
    assert "another target" in refusal(table, "--target", "status", *widen)


@pytest.mark.parametrize(("name", "count"), [("visit", 1), ("stimulus", 4)])
def test_repeated_measurements_are_no_long_table(tmp_path, name, count):
    rows = [["subject", "status", name, *GENES[:count]]]
    for i in range(5):
        rows += [[*own, f"V{i}", *row[i : i + count]] for *own, row in zip(SAMPLES, STATUS, VALUES)]
    assert read(write(tmp_path / "t.csv", rows), "--target", "status")["rows"] == 100


def test_a_labelled_row_after_an_empty_line_is_a_sample(tmp_path, clean):
    names = [*SAMPLES[:18], "Smith", "Jones"]
    rows = by_sample(names)
    table = write(tmp_path / "t.csv", [*rows[:-2], "", *rows[-2:]])
    assert read(table, "--labels", sheet(tmp_path, names)) == clean


@pytest.mark.parametrize("head", ['"","V1","V2"', '"V1","V2"', ",0,1"])
def test_points_may_have_a_count_of_their_rows(tmp_path, head):
    points = write(tmp_path / "p.csv", [head, [1, 3, 4], [2, 0.5, 0], [3, 1, 1]])
    made = document("optimize", "--problem", "sphere", "--dim", 2, "--evaluate", points)
    assert made["result"]["values"] == [25, 0.25, 2]


@pytest.mark.parametrize("encoding", ["UTF-16", "Windows-1252"])
def test_every_reader_takes_an_encoding(tmp_path, clean, encoding):
    names = [f"Zoë{name}" for name in SAMPLES]
    table = write(tmp_path / "t.txt", by_gene(names), "\t", encoding)
    labels = sheet(tmp_path, names)
    assert f"--encoding {encoding}" in refusal(table, "--labels", labels)
    assert read(table, "--labels", labels, "--encoding", f"{encoding},UTF-8") == clean
    labels.write_text(labels.read_text(encoding="utf-8"), encoding=encoding)
    subsets = write(tmp_path / "subsets", ["GENED"], encoding=encoding)
    scored = document(
        "score", table, "--labels", labels, "--subsets", subsets, "--encoding", encoding
    )
    assert len(scored["result"]["scores"]) == 1
    rows = [
        ["task", "core_mhz", "time_s", "power_w"],
        ["é", 900, 4, 100],
        ["é", 1100, 3.5, 120],
        ["é", 1300, 3, 150],
    ]
    samples = write(tmp_path / "samples.csv", rows, encoding=encoding)
    assert document("plan", samples, "--encoding", encoding)["result"]["tasks"][0]["task"] == "é"
    assert "iconv" in refusal(table, "--labels", labels, "--encoding", "runes")


@pytest.mark.parametrize(
    ("separator", "first", "second", "half"),
    [
        (";", "1 100", "1 300", "2,5"),
        (";", "1.100", "1.300", "2,5"),
        ("\t", "1,100", "1,300", "2.5"),
    ],
)
def test_commands_agree_on_thousands(tmp_path, separator, first, second, half):
    rows = [[900, 4, 100], [first, 3, 120], [second, half, 130]]
    head = [["Core MHz", "Time (s)", "POWER_W"], ["MHz", "s", "W"]]
    file = write(tmp_path / "t.txt", head + rows, separator)
    plan = document("plan", file, "--energy-weight", 0)["result"]
    assert plan["tasks"][0]["choice"]["core_mhz"] == 1300
    points = ("--problem", "sphere", "--dim", 3, "--evaluate", file)
    assert document("optimize", *points)["result"]["values"][2] == 1300**2 + 2.5**2 + 130**2
    document(
        "select",
        file,
        "--fitness",
        "kmeans",
        "--clusters",
        2,
        "--out",
        tmp_path / "run",
        "--max-features",
        3,
    )


def test_points_that_may_be_thousands_are_refused(tmp_path):
    rows = [["core_mhz", "time_s", "power_w"], [900, 4, 100], ["1.100", 3, 120], ["1.300", 2, 130]]
    file = write(tmp_path / "t.txt", rows, "\t")
    for done in (run("plan", file), run("select", file, "--target", "time_s")):
        assert done.returncode == 2 and "line 3" in done.stderr and "thousands" in done.stderr


def test_a_number_in_the_style_of_a_date_stays_a_number(tmp_path, clean):
    book = openpyxl.Workbook()
    for row in by_gene():
        book.active.append(row)
    book.active["B5"].number_format = "d-mmm"
    book.save(tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx", "--labels", sheet(tmp_path)) == clean
    assert "shown as dates: GENED" in notes(tmp_path / "t.xlsx", "--labels", sheet(tmp_path))
