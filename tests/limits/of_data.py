"""The limits in docs/data.md, but for those on waiting."""
import os
import zipfile

from trial import GIB, MIB, limit, model, padded, series, server, write

TABLE = "time,x\n2020-01-01,1\n2020-01-02,1\n"
SPREADSHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def data(file: str) -> list[str]:
    return model(f"resources: {{x: {{data: {{file: {file}, column: x}}}}}}")


def query(text: str, inputs: str = "") -> list[str]:
    return model(f"resources: {{y: {{sql: {{source: model, query: '{text}'}}, inputs: {{{inputs}}}}}}}")


def relations(**targets: str) -> str:
    links = (f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="{target}"/>' for kind, target in targets.items())
    return f"<Relationships>{''.join(links)}</Relationships>"


def workbook(extra: str = "", size: int = 0, ballast: int = 0, more_rows: str = "") -> list[str]:
    """Its sheet ends with `extra`, and is filled up to `size` bytes. Its one shared text is a comment of a MiB."""
    rows = "".join("<row>" + "".join(f'<c t="inlineStr"><is><t>{cell}</t></is></c>' for cell in line.split(",")) + "</row>"
                   for line in TABLE.split()) + more_rows
    with zipfile.ZipFile("x.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("_rels/.rels", relations(officeDocument="xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", relations(worksheet="sheet.xml", sharedStrings="texts.xml"))
        book.writestr("xl/texts.xml", f'<sst xmlns="{SPREADSHEET}"><si><t>{"# ".ljust(MIB - 3, ".")}</t></si></sst>')
        book.writestr("xl/workbook.xml", f'<workbook xmlns="{SPREADSHEET}" xmlns:r="{RELATIONS}">'
                      '<sheets><sheet name="s" r:id="worksheet"/></sheets></workbook>')
        book.writestr("xl/sheet.xml", f'<worksheet xmlns="{SPREADSHEET}"><sheetData>{rows}</sheetData>{extra}</worksheet>'.ljust(size))
        book.writestr("ballast", bytes(ballast), zipfile.ZIP_STORED)
    return data("x.xlsx")


@limit(900 * MIB, "900 MiB", costly=True)
def table_bytes(n: int) -> list[str]:
    write("x.csv", padded(TABLE, n, "#"))
    return data("x.csv")


@limit(256 * MIB, "256 MiB", costly=True)
def workbook_bytes(n: int) -> list[str]:
    workbook()
    return workbook(ballast=n - os.path.getsize("x.xlsx"))


@limit(GIB, "1024 MiB", costly=True)
def workbook_part_bytes(n: int) -> list[str]:
    return workbook(size=n)


@limit(899, "900 MiB", costly=True)
def sheet_mebibytes_as_text(n: int) -> list[str]:
    return workbook(more_rows='<row><c t="s"><v>0</v></c></row>' * n)


@limit(64, "nested more than 64 deep")
def workbook_nesting(n: int) -> list[str]:
    return workbook("<a>" * (n - 1) + "</a>" * (n - 1))


@limit(400, "400 characters")
def number_characters(n: int) -> list[str]:
    write("x.csv", f"{TABLE}2020-01-03,{'1.'.ljust(n, '0')}\n")
    return data("x.csv")


@limit(3, "x.csv:5")
def rows_of_units(n: int) -> list[str]:
    write("x.csv", TABLE.replace("\n", "\n" + "date,-\n" * n, 1))
    return data("x.csv")


@limit(10_000, "at most 10000 lines")
def lines_above_the_heading(n: int) -> list[str]:
    write("x.csv", "a title\n" * n + TABLE)
    return data("x.csv")


@limit(MIB, "1 MiB above it")
def bytes_above_the_heading(n: int) -> list[str]:
    write("x.csv", "a title".ljust(n - 1, ".") + "\n" + TABLE)
    return data("x.csv")


@limit(50_000_000, "50000000", costly=True)
def series_rows(n: int) -> list[str]:
    write("x.csv", f"time,x\n0,1\n1,1\n2,1\n{n - 1},1\n")
    return model("resources: {x: {data: {file: x.csv, column: x, format: '%s', gaps: hold}}}",
                 "situ: 1\ntime: {start: 1970-01-01, end: 1972-01-01}\n")


@limit(1_000_000, "longer than 1000000 bytes")
def query_bytes(n: int) -> list[str]:
    return query("SELECT 1 AS y --".ljust(n, "-"))


@limit(999, "more than 999 parameters")
def query_parameters(n: int) -> list[str]:
    return query(f"SELECT 1 IN ({series(':p@', n)}) AS y", series("p@: 1", n))


@limit(511, "512 MiB", costly=True)
def answer_mebibytes(n: int) -> list[str]:
    write("x.sqlite", "")
    rows = (f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {n})"
            f" SELECT date(2458848.5 + i) AS time, 1 AS x, hex(zeroblob({MIB // 2})) AS ballast FROM n")
    return model(f"sources: {{db: x.sqlite}}\nresources: {{x: {{data: {{source: db, column: x, query: '{rows}'}}}}}}")


@limit(511, "512 MiB", costly=True)
def server_answer_mebibytes(n: int) -> list[str]:
    rows = f"SELECT make_date(2019, 12, 31) + i AS time, 1 AS x, repeat(chr(65), {MIB}) AS ballast FROM generate_series(1, {n}) i"
    return model(f"sources: {{db: '{server()}'}}\nresources: {{x: {{data: {{source: db, column: x, query: '{rows}'}}}}}}")
