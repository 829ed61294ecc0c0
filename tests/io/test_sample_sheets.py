"""Tables with a feature a row, and the sample sheets that go with them."""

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
from support import document


def with_places(names):
    rows = [["Geneid", "Chr", "Start", "End", "Strand", "Length", *names, "mean"]]
    for i, (gene, values) in enumerate(zip(GENES, VALUES.T)):
        places = ["1;1", "60;69", "63;74", "+;+"] if i == 1 else [1, 100 * i, 100 * i + 7, "+"]
        rows.append([gene, *places, 700 + i, *values, values.mean()])
    return ["# Program: counter", *rows]


@pytest.mark.parametrize("transpose", [(), ("--transpose",)])
def test_the_sheet_chooses_the_samples(tmp_path, clean, transpose):
    table = write(tmp_path / "t.txt", with_places(SAMPLES), "\t")
    assert read(table, "--labels", sheet(tmp_path), *transpose) == clean
    assert "Chr, Start, End, Strand, Length and 1" in notes(table, "--labels", sheet(tmp_path))


def test_without_a_sheet_options_name_the_columns_of_the_file(tmp_path, clean):
    rows = [[row[0], "x;1" if i == 2 else i, *row[1:]] for i, row in enumerate(by_gene())]
    rows[0][1] = "chr1"
    table = write(tmp_path / "t.csv", [*rows, ["status", 0, *STATUS]])
    message = refusal(table, "--transpose", "--target", "status")
    assert "line 3" in message and "column 'chr1'" in message and "--missing" not in message
    for option in (("--samples", "S*"), ("--transpose", "--ignore", "chr*")):
        assert read(table, "--target", "status", *option) == clean
    assert "matches no column" in refusal(table, "--target", "status", "--samples", "T*")


@pytest.mark.parametrize("corner", ["wavenumber", "m/z", "gene"])
def test_numbers_in_the_first_column_name_the_features(tmp_path, corner):
    rows = by_gene(corner=corner, genes=[4000 - 3.5 * i for i in range(8)])
    table = write(tmp_path / "t.csv", rows)
    assert (
        read(table, "--labels", sheet(tmp_path), "--out", tmp_path / "run")["selected"][0]
        == "3989.5"
    )
    rising = write(tmp_path / "rising.csv", [rows[0], *rows[:0:-1]])
    one, other = (
        document("apply", tmp_path / "run", file, "--transpose")["result"]["predictions"]
        for file in (table, rising)
    )
    assert one == other and len(one) == 20


def test_a_model_is_applied_to_samples_without_a_label_and_to_no_annotation(tmp_path):
    read(
        write(tmp_path / "t.csv", by_gene()), "--labels", sheet(tmp_path), "--out", tmp_path / "run"
    )
    table = write(tmp_path / "new.txt", with_places(SAMPLES), "\t")
    some = sheet(tmp_path, SAMPLES[:12], "some.csv")
    for options in (("--labels", some), ("--transpose",)):
        made = document("apply", tmp_path / "run", table, *options)
        assert len(made["result"]["predictions"]) == 20


def test_a_count_of_lines_does_not_name_the_features(tmp_path, clean):
    rows = [[i or "", *row] for i, row in enumerate(by_gene())]
    assert read(write(tmp_path / "t.csv", rows), "--labels", sheet(tmp_path)) == clean


@pytest.mark.parametrize("name", ["__no_feature", "X__ambiguous", "N_unmapped", "Total"])
def test_tallies_are_no_features(tmp_path, clean, name):
    table = write(tmp_path / "t.csv", [*by_gene(), [name, *VALUES.sum(axis=1)]])
    assert read(table, "--labels", sheet(tmp_path)) == clean
    assert name in notes(table, "--labels", sheet(tmp_path))


@pytest.mark.parametrize(
    ("in_table", "in_sheet"),
    [
        ("dose.{}", "dose-{}"),
        ("X{}b", "{}b"),
        ("X{:03}", "{:03}"),
        ("s{}", "S{}"),
        ("aligned/S{}.sorted.bam", "S{}"),
        ("aligned.S{}.sorted.bam", "S{}"),
        ("/data/run_1/S{}/quant.sf", "S{}"),
        ("S{}_S1_L001", "S{}"),
        ("LFQ intensity P-{}", "P-{}"),
        ("S{}", "cel/S{}.CEL.gz"),
        ("{}", "{}"),
        ("1.{}", "1.{}"),
    ],
)
def test_names_are_matched_as_programs_rewrite_them(tmp_path, clean, in_table, in_sheet):
    names, ids = ([form.format(i) for i in range(1, 21)] for form in (in_table, in_sheet))
    for rows in (by_gene(names), by_sample(names)):
        assert read(write(tmp_path / "t.csv", rows), "--labels", sheet(tmp_path, ids)) == clean


def test_an_id_in_two_columns_needs_a_choice(tmp_path, clean):
    rows = by_gene([f"LFQ {name}" for name in SAMPLES])
    more = by_gene([f"Unique peptides {name}" for name in SAMPLES])
    table = write(tmp_path / "t.csv", [one + other[1:] for one, other in zip(rows, more)])
    assert "--samples" in refusal(table, "--labels", sheet(tmp_path))
    assert read(table, "--labels", sheet(tmp_path), "--samples", "LFQ *") == clean


def test_unmatched_samples_are_named_and_never_matched_by_position(tmp_path):
    ids = ["CD4-", "lost", *SAMPLES[2:]]
    for rows in (by_gene(["CD4+", *SAMPLES[1:]]), by_sample(["CD4+", *SAMPLES[1:]])):
        table = write(tmp_path / "t.csv", rows)
        said = notes(table, "--labels", sheet(tmp_path, ids))
        assert "Read 18 rows" in said and "CD4+, S02" in said and "lost, CD4-" in said
    message = refusal(table, "--labels", sheet(tmp_path, [f"T{i}" for i in range(20)]))
    assert "S02" in message and "T19" in message and "position" not in message


def test_numbered_features_are_not_taken_for_numbered_samples(tmp_path):
    rows = [list(range(1, 21)), *(row * 2 + row[:4] for row in VALUES.tolist())]
    labels = write(tmp_path / "y.csv", [["id", "status"], *zip(range(1, 21), STATUS)])
    assert "by position" in notes(write(tmp_path / "t.csv", rows), "--labels", labels)


def test_several_sheets_are_all_joined(tmp_path):
    table = write(tmp_path / "t.csv", by_sample())
    order = sorted(range(20), key=STATUS.__getitem__)
    donors = [["sample", "donor"], *([SAMPLES[row], f"d{i // 2}"] for i, row in enumerate(order))]
    both = ("--labels", sheet(tmp_path), "--labels", write(tmp_path / "donors.csv", donors))
    said = notes(table, *both, "--group", "donor")
    assert "target 'status'" in said and "10 groups" in said
    assert "status, donor" in refusal(table, *both)


def test_numbers_above_counts_are_a_header_if_they_are_the_ids(tmp_path):
    ids = [283 + 37 * i % 101 for i in range(20)]
    rows = [
        ["gene", *ids],
        *([gene, *(40 * row).astype(int)] for gene, row in zip(GENES, VALUES.T)),
    ]
    found = read(write(tmp_path / "t.csv", rows), "--labels", sheet(tmp_path, ids))
    assert (found["rows"], found["features"], found["selected"][0]) == (20, 8, "GENED")


def test_counts_of_rows_never_stand_in_for_names_that_disagree(tmp_path):
    table = write(tmp_path / "t.csv", [[i or "", *row] for i, row in enumerate(by_sample())])
    rows = [["", "sample", "status"], *([i + 1, f"T{i}", own] for i, own in enumerate(STATUS))]
    assert "make the names agree" in refusal(table, "--labels", write(tmp_path / "y.csv", rows))
    tubes = [["tube", "status"], *([101 + 7 * i % 20, own] for i, own in enumerate(STATUS))]
    plain = write(tmp_path / "t.csv", by_sample())
    assert "agree" in refusal(
        plain, "--labels", write(tmp_path / "y.csv", tubes), "--target", "status"
    )


def test_of_two_columns_that_match_the_id_is_taken(tmp_path, clean):
    table = write(tmp_path / "t.csv", by_sample(range(1, 21)))
    rows = [[i + 1, 20 - i, own] for i, own in enumerate(STATUS[::-1])]
    labels = write(tmp_path / "y.csv", [["Injection order", "Sample ID", "status"], *rows])
    assert read(table, "--labels", labels) == clean
    write(labels, [["Case ID", "Sample ID", "status"], *rows])
    assert "disagree" in refusal(table, "--labels", labels)
    assert read(table, "--labels", labels, "--ignore", "Case ID") == clean


@pytest.mark.parametrize(
    "names",
    [
        [f"{21 - i:03}_Sample_{i}.raw" for i in range(1, 21)],
        ["QC_1", *(f"Sample_{i}" for i in range(2, 21))],
    ],
)
def test_a_number_within_names_must_be_beyond_doubt(tmp_path, names):
    table = write(tmp_path / "t.csv", by_gene(names))
    assert "could be the sample" in refusal(table, "--labels", sheet(tmp_path, range(1, 21)))
