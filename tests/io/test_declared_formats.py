"""GEO, GCT, CLS, Matrix Market and AnnData give what the same study gives as CSV."""

import gzip

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from studies import (
    GENES,
    ILL,
    SAMPLES,
    STATUS,
    VALUES,
    by_gene,
    notes,
    read,
    refusal,
    sheet,
    write,
)
from support import document

ACCESSIONS = [f"GSM{900 + i}" for i in range(20)]
TARGET = ("--target", "status")


def quoted(key, cells):
    return [key, *(f'"{cell}"' for cell in cells)]


def series(path, genes=8):
    """Every third sample lacks the first characteristic, so its status is a line higher."""
    facts = [
        [f"smoker: {i % 2}"] * (i % 3 > 0) + [f"status: {own}", ""] for i, own in enumerate(STATUS)
    ]
    rows = [
        ["!Series_summary", '"A 5" disk.\nA second line.\n\nA third."'],
        "",
        quoted("!Sample_title", SAMPLES),
        quoted("!Sample_geo_accession", ACCESSIONS),
        quoted("!Sample_source_name_ch1", [f"ward {own}{i // 10}" for i, own in enumerate(STATUS)]),
        quoted("!Sample_description", ['a "broken"\nline'] * 20),
        *(quoted("!Sample_characteristics_ch1", [own[i] for own in facts]) for i in (0, 1)),
        "!series_matrix_table_begin",
        quoted('"ID_REF"', ACCESSIONS),
        *by_gene()[1 : 1 + genes],
        "!series_matrix_table_end",
    ]
    return write(path, rows, "\t")


def test_a_series_matrix_and_its_characteristics(tmp_path, clean):
    table = series(tmp_path / "series.txt")
    assert read(table, *TARGET) == read(table, *TARGET, "--transpose") == clean
    assert read(table, "--labels", sheet(tmp_path)) == clean  # by the titles
    assert "4 groups" in notes(table, *TARGET, "--group", "source_name_ch1")
    assert "Adjusting for 'smoker'" in notes(table, *TARGET, "--adjust", "smoker")
    assert "status, smoker" in refusal(table)


@pytest.mark.parametrize("names", [ACCESSIONS, SAMPLES])
def test_a_series_without_values_labels_a_table(tmp_path, clean, names):
    labels = series(tmp_path / "series.txt", genes=0)
    assert read(write(tmp_path / "t.csv", by_gene(names)), "--labels", labels, *TARGET) == clean
    assert "--labels" in refusal(labels, *TARGET)


def old_gct(path):
    rows = [[row[0], i or "Description", *row[1:]] for i, row in enumerate(by_gene(corner="Name"))]
    return write(path, ["#1.2", [8, 20], *rows], "\t")


def new_gct(path):
    head, *rows = (
        [row[0], f"symbol{i}", 7 * i, *row[1:]] for i, row in enumerate(by_gene(corner="id"))
    )
    facts = [["status", "na", "na", *STATUS], ["dose", "na", "na", -666, *(5 * ILL[1:])]]
    return write(path, ["#1.3", [8, 20, 2, 2], head, *facts, *rows], "\t")


def cls(path, labels=STATUS):
    return write(path, ["20 2 1", "# healthy ill", labels], " ")


def test_gct_with_cls_or_with_its_own_annotations(tmp_path, clean):
    table = old_gct(tmp_path / "old.gct")
    for labels in (STATUS, ILL):
        assert read(table, "--labels", cls(tmp_path / "y.cls", labels)) == clean
    first_ill = cls(tmp_path / "y.cls", [1, *[0] * 4, *[1] * 15])
    assert "ill (16), healthy (4)" in notes(table, "--labels", first_ill)
    assert "GSEA" in notes(table, "--labels", first_ill)
    assert "healthy (15), ill (5)" in notes(
        table, "--labels", cls(tmp_path / "y.cls", ["b"] * 15 + ["a"] * 5)
    )
    numeric = write(
        tmp_path / "n.cls", ["#numeric", "#level", VALUES[:9, 3] + 0.1, VALUES[9:, 3]], " "
    )
    assert "'level' is a number" in notes(table, "--labels", numeric)
    assert read(new_gct(tmp_path / "new.gct"), *TARGET) == clean


def market(folder, matrix, stem="", **options):
    path = folder / f"{stem}matrix.mtx"
    scipy.io.mmwrite(path, matrix, **options)
    write(
        folder / f"{stem}features.tsv",
        [[gene, "symbol", "Gene Expression"] for gene in GENES],
        "\t",
    )
    (folder / f"{stem}barcodes.tsv.gz").write_bytes(gzip.compress("\n".join(SAMPLES).encode()))
    return path


@pytest.mark.parametrize("form", [scipy.sparse.csr_matrix, scipy.sparse.csc_matrix, np.array])
def test_matrix_market_in_either_orientation(tmp_path, clean, form):
    assert read(market(tmp_path, form(VALUES.T)), "--labels", sheet(tmp_path)) == clean
    assert read(market(tmp_path, form(VALUES), "GSM1_"), "--labels", sheet(tmp_path)) == clean
    genes = write(tmp_path / "other.txt", GENES[:5])
    assert "5 names" in refusal(
        tmp_path / "matrix.mtx", "--labels", sheet(tmp_path), "--feature-names", genes
    )


@pytest.mark.parametrize("form", [scipy.sparse.coo_matrix, np.array])
@pytest.mark.parametrize(("sign", "symmetry"), [(1, "symmetric"), (-1, "skew-symmetric")])
def test_mirrored_matrices(tmp_path, form, sign, symmetry):
    lower = np.tril(np.random.default_rng(1).normal(size=(20, 20)).round(2), min(sign, 0))
    matrix = lower + sign * lower.T
    scipy.io.mmwrite(tmp_path / "m.mtx", form(matrix), symmetry=symmetry)
    np.save(tmp_path / "m.npy", matrix)
    labels = write(tmp_path / "y.txt", STATUS)
    assert read(tmp_path / "m.mtx", "--labels", labels) == read(
        tmp_path / "m.npy", "--labels", labels
    )


def study(path, form=np.array, **options):
    obs = pd.DataFrame(
        {
            "status": pd.Categorical(STATUS),
            "depth": VALUES.sum(axis=1),
            "passed": ILL > 0,
            "age": pd.array([None, *range(30, 68, 2)], dtype="Int64"),
        },
        index=SAMPLES,
    )
    matrix = form(VALUES.astype(np.float32))
    data = anndata.AnnData(
        matrix, obs, pd.DataFrame(index=GENES), layers={"few": form(VALUES.round())}
    )
    data.raw = data[:, :5].copy()
    data.write_h5ad(path, **options)
    return path


@pytest.mark.parametrize("form", [np.array, scipy.sparse.csr_matrix, scipy.sparse.csc_matrix])
def test_anndata(tmp_path, clean, form):
    path = study(tmp_path / "any.name", form, compression="gzip")
    assert read(path, *TARGET) == read(path, "--target", "passed") == clean
    assert read(path, "--labels", sheet(tmp_path)) == clean
    assert read(write(tmp_path / "t.csv", by_gene()), "--labels", path, *TARGET) == clean
    assert read(path, "--target", "age")["rows"] == 19
    assert read(path, *TARGET, "--variable", "raw")["features"] == 5
    assert read(path, *TARGET, "--variable", "few") != clean
    assert "raw, few" in refusal(path, *TARGET, "--variable", "counts")


def test_a_compression_that_hdf5_lacks_is_named(tmp_path):
    path = tmp_path / "a.h5ad"
    anndata.AnnData(np.zeros((500, 50), np.float32)).write_h5ad(path, compression="lzf")
    assert "gzip" in refusal(path, "--fitness", "kmeans")


@pytest.mark.parametrize("share", [0.02, 0.3, 0.6, 0.9])
def test_truncated_files_are_refused(tmp_path, share):
    table = old_gct(tmp_path / "whole.gct")
    files = [series(tmp_path / "s.txt"), new_gct(tmp_path / "n.gct"), study(tmp_path / "a.h5ad")]
    for path in [
        *files,
        market(tmp_path, scipy.sparse.csr_matrix(VALUES)),
        cls(tmp_path / "y.cls"),
    ]:
        path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
        given = (
            (table, "--labels", path)
            if path.suffix == ".cls"
            else (path, "--labels", sheet(tmp_path))
        )
        assert path.name in refusal(*given)


def test_a_large_matrix_stays_sparse_and_gives_what_its_columns_give(tmp_path):
    """Its entries come in no order, and some twice. A fifth of the rows have no label."""
    random, size, count = np.random.default_rng(2), 2100, 10000
    places = random.integers(0, size, count), random.integers(0, 6, count) * 400
    matrix = scipy.sparse.coo_matrix((random.integers(1, 9, count) / 2, places), (size, size))
    scipy.io.mmwrite(tmp_path / "m.mtx", matrix)
    names = [f"x{i + 1}" for i in range(size)]
    forms = {"csr": matrix.tocsr(), "csc": matrix.tocsc()}
    for name, (major, minor) in {"csr": places, "csc": places[::-1]}.items():
        order = np.argsort(major, kind="stable")
        parts = matrix.data[order], minor[order], np.searchsorted(major[order], range(size + 1))
        forms[f"unsorted_{name}"] = type(forms[name])(parts, matrix.shape)
    for name, form in forms.items():
        form.data = form.data.astype(np.float32)
        anndata.AnnData(form, var=pd.DataFrame(index=names)).write_h5ad(tmp_path / f"{name}.h5ad")
    write(tmp_path / "m.csv", [names[::400], *matrix.tocsc()[:, ::400].toarray()])
    labels = write(tmp_path / "y.txt", ["y", *random.choice(["a", "a", "b", "b", "NA"], size)])
    subsets = write(tmp_path / "subsets", [names[:801:400], names[1200::400]])
    scores = [
        document("score", tmp_path / name, "--labels", labels, "--subsets", subsets)["result"][
            "scores"
        ]
        for name in ("m.csv", "m.mtx", *(f"{name}.h5ad" for name in forms))
    ]
    assert scores[1:] == [scores[0]] * 5
