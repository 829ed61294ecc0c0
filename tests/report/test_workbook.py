"""A workbook gives what the same table gives as CSV."""

import csv
import datetime
import gzip
import random
import re
import struct
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from support import document, run
from workbooks import SHEET, STRICT, pack, parts, rows_of

STORED = Path(__file__).parent / "workbooks"
QUICK = ("--folds", 0, "--evaluations", 200, "--threads", 1, "--devices", "cpu")
TABLE = [["a", "b", "y"]] + [[i / 10 + 5.1, i * 7 % 5 - 0.5, "pq"[i % 2]] for i in range(12)]


@pytest.fixture
def read(tmp_path):
    """The result with every feature kept, and the table as it was understood."""

    def understood(path, *options, **streams):
        out = ("--out", tmp_path / "out", "--overwrite", "--keep", "*")
        made = document("select", path, "--target", "y", *QUICK, *out, *options, **streams)
        return made["result"], (tmp_path / "out" / "reduced.csv").read_text()

    return understood


def refusal(path, *options):
    done = run("select", path, "--target", "y", *QUICK, *options)
    assert done.returncode == 2, done.stderr
    return done.stderr


def as_csv(folder, table):
    with (folder / "same.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(table)
    return folder / "same.csv"


def with_openpyxl(path, table, top=1, left=1):
    book = openpyxl.Workbook()
    for row, values in enumerate(table, top):
        for column, value in enumerate(values, left):
            book.active.cell(row, column, value)
    book.save(path)
    return path


def with_xlsxwriter(path, table, top=1, left=1, inline=False):
    options = {"constant_memory": inline, "default_date_format": "dd/mm/yy hh:mm"}
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet()
        for row, values in enumerate(table, top - 1):
            sheet.write_row(row, left - 1, values)
    return path


def random_table(chance):
    words = ["plain", 'a "quoted", word', "naïve ±", "<b>&amp;", "two words", "日本語"]
    makers = [
        lambda: round(chance.gauss(0, 100), chance.randrange(6)),
        lambda: chance.gauss(0, 1) * 10.0 ** chance.randrange(-12, 12),
        lambda: chance.randrange(-5, 5),
        lambda: chance.choice(words),
        lambda: chance.random() < 0.5,
        lambda: datetime.datetime(2020, 1, 1) + datetime.timedelta(hours=chance.randrange(9999)),
    ]
    columns = makers[:1] + chance.choices(makers, k=chance.randrange(2, 30))
    table = [["y"] + [f"{chance.choice(words)} {i}" for i in range(len(columns))]]
    for row in range(chance.randrange(30, 160)):
        table.append(
            ["pq"[row % 2]] + [make() if chance.random() < 0.9 else None for make in columns]
        )
    return table


@pytest.mark.parametrize("seed", range(6))
def test_any_table_in_any_place(tmp_path, read, seed):
    chance = random.Random(seed)
    table = random_table(chance)
    expected = read(as_csv(tmp_path, table))
    table.insert(chance.randrange(2, len(table)), [])
    if seed >= 3:
        table = [["Study of 2021, second visit"], [], *table]
    place = (tmp_path / "t.xlsx", table, chance.randrange(1, 5), chance.randrange(1, 30))
    written = with_xlsxwriter(*place, inline=seed % 3 == 1) if seed % 3 else with_openpyxl(*place)
    assert read(written) == expected


def test_a_workbook_saved_by_libreoffice(read):
    assert read(STORED / "libreoffice.xlsx") == read(STORED / "libreoffice.csv")


def test_every_kind_of_cell(tmp_path, read):
    strings = (
        '<si><r><t>ri</t></r><r><rPr><b/></rPr><t xml:space="preserve">ch </t></r>'
        "<r><t>name</t></r><rPh>"
        "<t>SOUND</t></rPh></si><si><t>two_x000D_lines_x005F_x0041_</t></si><si><t/></si>"
    )
    stored = [
        ['<c t="s"><v>0</v></c>', '<c t="s"><v>1</v></c>', 1100.1, "y"],
        ["<c><f>1+1</f><v>2</v></c>", '<c t="b"><v>1</v></c>', '<c t="e"><v>#SPILL!</v></c>', "p"],
        ['<c><f t="shared" si="0"/><v>3.0</v></c>', '<c t="b"><v>0</v></c>', 1e-5, "q"],
        ['<c t="str"><f>""</f><v></v></c>', '<c t="s"><v>2</v></c>', "2.5", "p"],
        ['<c s="3"/>', '<c r="C5"><v>7</v></c>', '<c t="str"><f>D3</f><v>q</v></c>'],
    ]
    meant = [
        ["rich name", "two lines_x0041_", 1100.1, "y"],
        [2, True, "NA", "p"],
        [3, False, 1e-5, "q"],
        ["", "", 2.5, "p"],
        ["", "", 7, "q"],
    ]
    more = [[i, i % 2, i / 2, "pq"[i % 2]] for i in (9, 4, 7, 8, 6, 5)]
    book = pack(tmp_path / "t.xlsx", parts(rows_of(stored + more), strings))
    assert read(book) == read(as_csv(tmp_path, meant + more))


def test_strict_and_prefixed_names_and_pipes(tmp_path, read):
    expected = read(as_csv(tmp_path, TABLE))
    files = parts(rows_of(TABLE), spaces=STRICT)
    files[SHEET] = re.sub("<(/?)", r"<\1x:", files[SHEET]).replace("xmlns=", "xmlns:x=")
    book = pack(tmp_path / "no-extension", files)
    assert read(book) == expected
    (tmp_path / "t.xlsx.gz").write_bytes(gzip.compress(book.read_bytes()))
    with (tmp_path / "t.xlsx.gz").open("rb") as stream:
        assert read("-", stdin=stream) == expected


@pytest.mark.parametrize("from_1904", [False, True])
def test_dates_are_dates_and_other_formats_are_numbers(tmp_path, read, from_1904):
    days = [datetime.datetime(2024, 2, 29), datetime.datetime(1999, 12, 31, 23, 59, 59)]
    codes = ['0.0" days"', "[Red]0.00;\\d0", "0%", "General", "[$€-407]#,##0.00", "0.00E+00"]
    table = [[*"abcdef", "y"]] + [[i * 7 % 12 + 0.5] * 6 + [days[i % 2]] for i in range(12)]
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"date_1904": from_1904}) as book:
        formats = [book.add_format({"num_format": code}) for code in [*codes, "[$-409]d\\-mmm"]]
        sheet = book.add_worksheet()
        for column, style in enumerate(formats):
            sheet.write_column(0, column, [row[column] for row in table], style)
    shown = [[str(value).removesuffix(" 00:00:00") for value in row] for row in table]
    assert read(tmp_path / "t.xlsx") == read(as_csv(tmp_path, shown))


def test_the_options_of_csv_apply(tmp_path, read):
    expected = read(as_csv(tmp_path, TABLE))
    typed = [TABLE[0], [str(TABLE[1][0]).replace(".", ","), *TABLE[1][1:]], *TABLE[2:]]
    book = with_openpyxl(tmp_path / "t.xlsx", typed)
    assert "--decimal" in refusal(book)
    assert read(book, "--decimal", ",") == expected
    labels = with_openpyxl(tmp_path / "labels.xlsx", [row[2:] for row in TABLE])
    assert read(with_openpyxl(book, [row[:2] for row in TABLE]), "--labels", labels) == expected
    turned = [["gene", *(f"s{i}" for i in range(12))], *zip(*TABLE)]
    assert read(with_openpyxl(book, turned), "--transpose") == read(
        as_csv(tmp_path, turned), "--transpose"
    )


def test_choosing_a_sheet(tmp_path, read):
    path = tmp_path / "t.xlsx"
    tables = {"Old": TABLE[:9], "Data": TABLE, "1": TABLE[:11], "Blank": []}
    with xlsxwriter.Workbook(path) as book:
        for name, table in tables.items():
            sheet = book.add_worksheet(name)
            for row, values in enumerate(table):
                sheet.write_row(row, 0, values)
        book.get_worksheet_by_name("Data").activate()
        book.get_worksheet_by_name("Old").hide()
    for options, rows in [((), 12), (("old",), 8), (("1",), 10), (("2",), 10)]:
        assert read(path, *(f"--sheet={name}" for name in options))[0]["rows"] == rows
    assert "which --sheet reads: Old, 1" in run("select", path, "--target", "y", *QUICK).stderr
    assert "named 'Dat'; --sheet takes Old, Data, 1" in refusal(path, "--sheet", "Dat")
    assert "'Data' has no column named 'z' (--sheet reads" in refusal(path, "--target", "z")
    assert "'Blank' is empty" in refusal(path, "--sheet", "Blank")
    assert "only to Excel" in refusal(as_csv(tmp_path, TABLE), "--sheet", "Data")


def test_messages_give_the_sheets_own_row(tmp_path):
    table = [*TABLE[:5], [], [], ["1.5 mg", 1, "p"], *TABLE[5:]]
    assert re.search("line 10.*1.5 mg", refusal(with_openpyxl(tmp_path / "t.xlsx", table, 3, 2)))


def test_formulas_that_were_never_computed_are_refused(tmp_path, read):
    table = [TABLE[0]] + [[a, f"=A{i}*2", y] for i, (a, _, y) in enumerate(TABLE[1:], 2)]
    assert "cell B2: its formula was never" in refusal(with_openpyxl(tmp_path / "t.xlsx", table))
    assert "never computed" in refusal(with_xlsxwriter(tmp_path / "t.xlsx", table))
    result, reduced = read(with_openpyxl(tmp_path / "t.xlsx", [["=1+1", "b", "y"], *TABLE[1:]]))
    assert "=1+1" in result["selected"]
    assert reduced.startswith('"\'=1+1"')


def test_other_files_get_advice(tmp_path):
    path = tmp_path / "t.xlsx"
    assert "save it as .xlsx" in refusal(pack(path, {"mimetype": "", "content.xml": ""}))
    assert "unpack it" in refusal(pack(path, {"table.csv": "a,y"}))
    files = parts("")
    assert ".xlsb" in refusal(
        pack(path, {"_rels/.rels": files["_rels/.rels"].replace('xml"', 'bin"')})
    )
    path.write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(512))
    assert "(.xls) or one with a password" in refusal(path)
    path.write_text("a,y\n")
    assert "--format csv" in refusal(path)


def test_damage_is_noticed(tmp_path):
    path = tmp_path / "t.xlsx"
    good = rows_of(TABLE)
    for rows, cause in [
        (good + "<row>", "mismatched tag"),
        (good + '<row r="2"/>', "row is out of order"),
        (good + '<row r="999999999"/>', "past the last"),
        (good + '<row><c r="ZZZZ14"/></row>', "past the last column"),
        (good + '<row><c t="s"><v>0</v></c></row>', "cell A14: its text is missing"),
    ]:
        assert cause in refusal(pack(path, parts(rows)))
    whole = pack(path, parts(good)).read_bytes()
    path.write_bytes(whole[:-40])
    assert "truncated" in refusal(path)
    checksum = whole.rindex(b"PK\x01\x02") + 16
    path.write_bytes(whole[:checksum] + bytes(4) + whole[checksum + 4 :])
    assert "damaged: CRC" in refusal(path)


def test_files_that_expand_are_refused(tmp_path):
    path = tmp_path / "t.xlsx"
    good = rows_of(TABLE)
    whole = pack(path, parts(good + " " * 20_000_000)).read_bytes()
    assert "zip bomb" in refusal(path)
    size = whole.rindex(b"PK\x01\x02") + 24
    path.write_bytes(whole[:size] + struct.pack("<I", 5000) + whole[size + 4 :])
    assert "damaged" in refusal(path)
    long_rows = rows_of([['<c t="s"><v>0</v></c>'] * 3] * 400)
    assert "zip bomb" in refusal(pack(path, parts(long_rows, f"<si><t>{'x' * 99999}</t></si>")))
    for rows, cause in [
        ("<a>" * 100, "nest too deeply"),
        (f"<!--{'x' * 2_000_000}-->", "never ends"),
        (rows_of([["x" * 300_000]]), "longer than any cell"),
    ]:
        assert cause in refusal(pack(path, parts(rows)))
    files = parts(rows_of([["&b;"]]))
    files[SHEET] = '<!DOCTYPE x [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>' + files[SHEET]
    assert "XML entities" in refusal(pack(path, files))
