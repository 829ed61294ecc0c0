"""Writes workbooks part by part, in ways that no library offers."""

import zipfile

TRANSITIONAL = (
    "http://schemas.openxmlformats.org/spreadsheetml/2006/main",
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
)
STRICT = (
    "http://purl.oclc.org/ooxml/spreadsheetml/main",
    "http://purl.oclc.org/ooxml/officeDocument/relationships",
)
SHEET = "xl/worksheets/sheet1.xml"


def parts(rows, strings="", spaces=TRANSITIONAL):
    main, relations = spaces

    def relationships(*targets):
        links = "".join(
            f'<Relationship Id="{kind}" Type="{relations}/{kind}" Target="{target}"/>'
            for kind, target in targets
        )
        return f"<Relationships>{links}</Relationships>"

    return {
        "_rels/.rels": relationships(("officeDocument", "xl/workbook.xml")),
        "xl/_rels/workbook.xml.rels": relationships(
            ("worksheet", "/" + SHEET), ("sharedStrings", "../xl/sharedStrings.xml")
        ),
        "xl/workbook.xml": f'<workbook xmlns="{main}" xmlns:r="{relations}"><sheets>'
        '<sheet name="Data" sheetId="7" r:id="worksheet"/></sheets></workbook>',
        "xl/sharedStrings.xml": f'<sst xmlns="{main}">{strings}</sst>',
        SHEET: f'<worksheet xmlns="{main}"><dimension ref="A1"/><sheetData>{rows}</sheetData>'
        "</worksheet>",
    }


def pack(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def cell(value):
    if isinstance(value, str):
        return value if value.startswith("<c") else f'<c t="inlineStr"><is><t>{value}</t></is></c>'
    return f"<c><v>{value:.17G}</v></c>"


def rows_of(table):
    """Without the optional addresses, and with numbers as Excel stores them."""
    return "".join(f"<row>{''.join(map(cell, row))}</row>" for row in table)
