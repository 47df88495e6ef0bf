import datetime
import io

import openpyxl
import pytest

from tagwright.errors import TagwrightError
from tagwright.io.documents.number_formats import formatter
from tagwright.io.inputs import read
from tagwright.io.tables.whole import rewrite_table

STYLES = (
    '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:styleId="Aside"><w:basedOn w:val="Secret"/></w:style>'
    '<w:style w:styleId="Mark"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>'
)


def texts(path):
    return [passage.text for passage in read(path)]


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def test_hidden_text_and_the_marks_of_notes_are_left_out(make_docx):
    first = paragraph(
        *(run("Anna"), run(" no", "<w:vanish/>"), run(" Berg", '<w:vanish w:val="0"/>')),
        *(run("1", '<w:rStyle w:val="Mark"/>'), run(" no", '<w:rStyle w:val="Aside"/>'), run(" paid $500")),
        *(run("2", '<w:vertAlign w:val="superscript"/>'), run(".")),
    )
    second = paragraph(run("No"), properties='<w:pStyle w:val="Secret"/>')
    assert texts(make_docx(first + second, STYLES)) == ["Anna Berg paid $500."]


def test_a_paragraph_whose_mark_is_deleted_runs_on_within_its_cell(make_docx):
    cut = paragraph(run("Maria "), properties="<w:rPr><w:del/></w:rPr>")
    cells = f"<w:tbl><w:tr><w:tc>{cut}</w:tc><w:tc>{paragraph(run('Oslo'))}</w:tc></w:tr></w:tbl>"
    assert texts(make_docx(cut + paragraph(run("Lopez")) + cells)) == ["Maria Lopez", "Maria", "Oslo"]


def test_an_equation_keeps_its_numbers_apart(make_docx):
    one, two = (f"<m:r><m:t>{digit}</m:t></m:r>" for digit in "12")
    maths = f"<m:f><m:num>{one}</m:num><m:den><m:sSup><m:e>{two}</m:e><m:sup>{two}</m:sup></m:sSup></m:den></m:f>"
    assert texts(make_docx(paragraph(run("It is "), f"<m:oMath>{maths}</m:oMath>"))) == ["It is 1/2^2"]


@pytest.mark.parametrize("kind", ["html", "mht", "docx"])
def test_an_embedded_file_is_read_in_its_place(make_docx, kind):
    chunk = {
        "html": "<p>Peter Olsen",
        "mht": "MIME-Version: 1.0\nContent-Type: text/html\n\n<p>Peter Olsen",
        "docx": make_docx(paragraph(run("Peter Olsen")), name="inner.docx").read_bytes(),
    }[kind]
    body = paragraph(run("Before")) + '<w:altChunk r:id="aFChunk"/>' + paragraph(run("After"))
    assert texts(make_docx(body, aFChunk=chunk)) == ["Before", "Peter Olsen", "After"]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        ("1500", '"$"#,##0.00', "$1,500.00"),
        ("-1500.5", r"_($* #,##0.00_);_($* \(#,##0.00\)", "-$1,500.50"),
        ("1234.5", r"#,##0.00\ [$€-407]", "1,234.50 €"),
        ("0.145", "0%", "15%"),
        ("15", '0"%"', "15%"),
        ("2500000", '[>=1000000]$0.0,,"M";[>=1000]$0,"K";$0', "$2.5M"),
        ("500", '[>=1000000]$0.0,,"M";[>=1000]$0,"K";$0', "$500"),
        ("2125550147", r"[<=9999999]###\-####;\(###\)\ ###\-####", "(212) 555-0147"),
        ("501", "00000", "00501"),
        ("0.30000000000000004", "General", "0.3"),
        ("3", 'General" days"', "3 days"),
        ("12345.678", "0.00E+00", "12345.678"),
        ("45356", "[$-409]d mmm yy;@", "2024-03-05"),
        ("45356.604166666664", "m/d/yy h:mm AM/PM", "2024-03-05 14:30"),
        ("0.5", "h:mm", "12:00"),
        ("1.5", "[h]:mm", "36:00:00"),
    ],
)
def test_a_number_is_shown_in_its_format(value, code, shown):
    assert formatter(code, 0)(value) == shown


@pytest.fixture
def strict_workbook(make_office):
    def make(cells, settings=""):
        strict = 'xmlns="http://purl.oclc.org/ooxml/spreadsheetml/main" xmlns:r="http://purl.oclc.org/ooxml/r"'
        main = f'<workbook {strict}>{settings}<sheets><sheet name="One" r:id="worksheet"/></sheets></workbook>'
        parts = {
            "worksheet": f"<worksheet {strict}><sheetData><row>{cells}</row></sheetData></worksheet>",
            "styles": f'<styleSheet {strict}><cellXfs><xf numFmtId="9"/><xf numFmtId="14"/></cellXfs></styleSheet>',
            "sharedStrings": f"<sst {strict}><si><r><t>Anna </t></r><r><t>Berg</t></r><rPh><t>no</t></rPh></si></sst>",
        }
        return make_office("a.xlsx", main, parts, "http://purl.oclc.org/ooxml/officeDocument/relationships")

    return make


def test_a_strict_workbook_is_read(strict_workbook):
    cells = '<c t="s"><v>0</v></c><c><v>0.15</v></c><c t="d"><v>2024-03-05T00:00:00</v></c><c s="1"><v>0</v></c>'
    path = strict_workbook(cells, '<workbookPr date1904="1"/>')
    assert texts(path) == ["Anna Berg", "15%", "2024-03-05", "1904-01-01"]


def test_a_zero_that_stands_for_an_uncalculated_formula_is_no_value(strict_workbook):
    cells = "<c><f>1+2</f><v>0</v></c><c><f>1</f><v>1</v></c>"
    inputs = read(strict_workbook(cells, '<calcPr fullCalcOnLoad="1"/>'))
    assert [each.text for each in inputs] == ["100%"]
    assert "1 formula(s) have no saved value" in inputs.notes[0]
    assert texts(strict_workbook(cells)) == ["0%", "100%"]


def test_a_workbook_with_no_value_is_refused(strict_workbook):
    with pytest.raises(TagwrightError, match="no cell with a value"):
        texts(strict_workbook(""))


def test_a_rewritten_workbook_keeps_the_types_of_unchanged_cells(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([0.155, datetime.datetime(2024, 3, 5), "007"])
    book.active["A1"].number_format = "0%"
    book.save(tmp_path / "a.xlsx")
    out = io.BytesIO()
    rewrite_table(tmp_path / "a.xlsx", out, lambda cells: [cell.text for cell in cells])
    sheet = openpyxl.load_workbook(out).active
    assert (list(sheet.values), sheet["A1"].number_format) == (list(book.active.values), "0%")
