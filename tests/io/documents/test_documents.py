import gzip
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from email.message import EmailMessage
from pathlib import Path

import openpyxl
import pypdfium2
import pytest

from tagwright.errors import TagwrightError
from tagwright.io.documents import office, pdf, web
from tagwright.io.inputs import read

SAMPLES = Path(__file__).with_name("samples")
REPORT = [
    "Visit to Graz",
    "On the first morning of the visit the whole team walked from the old station to the new office, where they met "
    "Anna Berg and her colleagues from Siemens. The café was closed, so the first meeting was held in the well-lit "
    "hall on the second floor. Nobody minded.",
    *("Who came", "Omar Khan", "Lena Fischer", "Tom Reed"),
    *("Name", "City", "Ivo Novak", "Paris", "Mia Chen", "Oslo"),
    "Peter Olsen flew home to Berlin.",
]


def texts(path, *columns):
    return [passage.text for passage in read(path, columns)]


@pytest.mark.parametrize("name", ["report.html", "report.docx", "report-chromium.pdf", "report-libreoffice.pdf"])
def test_every_kind_gives_the_same_headings_items_and_cells(name):
    title = ["Site report"] if name.endswith("html") else []
    passages = list(read(SAMPLES / name))
    assert [each.text for each in passages] == title + REPORT
    assert len({each.document_key for each in passages}) == 1


def test_a_pdf_s_offsets_count_into_its_page():
    *first_page, last = read(SAMPLES / "report-chromium.pdf")
    page_text = "\n\n".join(REPORT[:-1])
    assert all(each.page == 1 and page_text.startswith(each.text, each.offset) for each in first_page)
    assert (last.page, last.offset) == (2, 0)


def test_a_pdf_s_columns_and_wrapped_cells_stay_whole():
    _, left, right, double_spaced, *rest = texts(SAMPLES / "columns.pdf")
    assert left == right == double_spaced
    assert "so Omar Khan took them" in left
    assert rest == [
        "The first cell is long enough to wrap at Anna Berg and more",
        "The second cell wraps as well, near New York City",
        "1. Send the contract to the office of Lena Fischer",
        "2. Ask for the keys of the hall from Tom Reed",
        "3. Pay",
    ]


def test_a_pdf_s_own_marks_part_cells_that_are_only_a_space_apart():
    sentence = "We met Anna Berg in Graz."
    passages = texts(SAMPLES / "tight.pdf")
    assert passages[:3] == ["Omar Khan", "Siemens AG", "Paris"]
    assert "\n".join(passages[3:]).count(sentence) == 2


def test_pdfs_can_be_read_from_many_threads():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(texts, [SAMPLES / "report-chromium.pdf"] * 12)) == [REPORT] * 12


def test_word_gives_insertions_boxes_and_notes_once_and_no_deletions():
    expected = ["We met Anna Berg in Graz.", "Signed\tTom Reed", "Call Mia Chen.", "Omar Khan agreed.", "Acme Corp"]
    assert texts(SAMPLES / "edited.docx") == expected


def test_a_workbook_gives_sheets_and_their_own_row_numbers():
    assert [
        (each.sheet, each.row, each.id, each.text, each.kept) for each in read(SAMPLES / "book.xlsx", (), "date")
    ] == [
        ("Reviews", 3, "7", '"Great" said Anna Berg.\nShe left.', {"date": "2024-03-05"}),
        ("Reviews", 4, "8", "We saw Paris.", {"date": "2024-03-06"}),
        ("Staff", 1, None, "Omar Khan", {}),
        ("Staff", 1, None, "Oslo", {}),
    ]
    named = read(SAMPLES / "book.xlsx", "text")
    assert [each.text for each in named] == texts(SAMPLES / "book.tsv")
    assert "sheet 'Staff', has no column 'text'" in named.notes[-1]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"<p>Caf&eacute; &amp; <i>bar</i>s<p>Two<br>lines", ["Café & bars", "Two\nlines"]),
        ("<p>Café".encode(), ["Café"]),
        ('<meta charset="windows-1252"><p>“Café”'.encode("cp1252"), ["“Café”"]),
        ("<p>Café".encode("utf-16"), ["Café"]),
        (
            b"<div hidden>No</div><p style='display: none'>No<p><!-- No -->Yes<template><p>No</template><wbr hidden>!",
            ["Yes!"],
        ),
        (b"<div>" * 5000 + b"Deep" + b"</div>" * 5000 + b"After", ["Deep", "After"]),
        (b"<body><p>One</p></body></html><p>Two", ["One", "Two"]),
        (b"<div>One<ul><li>Two</ul>Three</div>", ["One", "Two", "Three"]),
    ],
    ids=range(8),
)
def test_a_page_gives_what_a_browser_shows(tmp_path, content, expected):
    (tmp_path / "a.htm.gz").write_bytes(gzip.compress(content))
    assert texts(tmp_path / "a.htm.gz") == expected


@pytest.mark.parametrize(("charset", "transfer"), [("utf-8", "base64"), ("iso-8859-1", "quoted-printable")])
def test_mail_is_decoded_and_its_attachments_are_named(tmp_path, charset, transfer):
    forwarded = EmailMessage()
    forwarded["Subject"] = "Earlier"
    forwarded.set_content("Omar left.", cte=transfer)
    message = EmailMessage()
    message["Subject"] = "Grüße aus Graz"
    message.set_content("We met José.")
    message.add_alternative("<p>We met José.<ul><li>Soon</ul>", subtype="html", charset=charset, cte=transfer)
    message.add_attachment(b"%PDF", "application", "pdf", filename="bill.pdf")
    message.add_attachment(forwarded)
    (tmp_path / "a.eml").write_bytes(message.as_bytes())
    inputs = read(tmp_path / "a.eml")
    assert [each.text for each in inputs] == ["Grüße aus Graz", "We met José.", "Soon", "Earlier", "Omar left."]
    assert "bill.pdf" in inputs.notes[0]


@pytest.mark.parametrize(
    ("parameters", "body"),
    [
        ("charset=iso-8859-1", "“José”".encode("cp1252")),
        ("charset=us-ascii", "“José”".encode()),
        ("format=flowed; delsp=yes", "“Jo \r\nsé”".encode()),
    ],
)
def test_mail_as_programs_really_write_it(tmp_path, parameters, body):
    (tmp_path / "a.eml").write_bytes(f"Content-Type: text/plain; {parameters}\r\n\r\n".encode() + body)
    assert texts(tmp_path / "a.eml") == ["“José”"]


def test_a_formula_that_was_never_computed_is_reported(tmp_path):
    book = openpyxl.Workbook()
    for cell in ("text", '="a"&"b"', "Hi"):
        book.active.append([cell])
    book.save(tmp_path / "a.xlsx")
    inputs = read(tmp_path / "a.xlsx")
    assert [each.text for each in inputs] == ["Hi"]
    assert "1 formula(s) have no saved value" in inputs.notes[0]


def test_a_bad_file_is_named_with_its_cause_and_the_folder_goes_on(tmp_path):
    for name in ("locked.pdf", "scan.pdf", "report.docx"):
        shutil.copy(SAMPLES / name, tmp_path)
    for name in ("book.xlsx", "edited.docx", "columns.pdf"):
        (tmp_path / name).write_bytes((SAMPLES / name).read_bytes()[:3000])
    shutil.copy(SAMPLES / "book.xlsx", tmp_path / "renamed.docx")
    (tmp_path / "password.xlsx").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    (tmp_path / "secret.eml").write_text("Content-Type: application/pkcs7-mime\n\nMIAG")
    inputs = read(tmp_path)
    assert [each.text for each in inputs] == REPORT
    causes = [
        *("book.xlsx is damaged", "columns.pdf is damaged", "edited.docx is damaged", "locked.pdf is encrypted"),
        *("password.xlsx is encrypted", "renamed.docx is an Office file of another kind"),
        *("scan.pdf holds no text", "secret.eml is encrypted"),
    ]
    assert all(cause in note for cause, note in zip(causes, inputs.notes, strict=True))


def test_a_scanned_page_among_others_is_named(tmp_path):
    with pypdfium2.PdfDocument(SAMPLES / "report-chromium.pdf") as mixed:
        mixed.import_pages(pypdfium2.PdfDocument(SAMPLES / "scan.pdf"))
        mixed.save(tmp_path / "a.pdf")
    inputs = read(tmp_path / "a.pdf")
    assert len(list(inputs)) == len(REPORT)
    assert "page(s) [3] hold little or no text" in inputs.notes[0]


def test_a_large_pdf_is_opened_several_times_and_gives_each_page_once(monkeypatch):
    monkeypatch.setattr(pdf, "_BYTES_AT_A_TIME", 1)
    assert list(pdf.pdf_pages(SAMPLES / "report-chromium.pdf", [])) == [REPORT[:-1], REPORT[-1:]]


def test_a_page_may_be_cut_into_pieces_anywhere(monkeypatch):
    monkeypatch.setattr(web, "_PIECE_BYTES", 7)
    assert list(web.page_paragraphs((SAMPLES / "report.html").read_bytes(), [])) == ["Site report", *REPORT]


def test_too_many_pages_are_refused(tmp_path):
    with pypdfium2.PdfDocument.new() as long:
        for _ in range(pdf.MOST_PAGES + 1):
            long.new_page(10, 10).close()
        long.save(tmp_path / "a.pdf")
    with pytest.raises(TagwrightError, match="5,001 pages"):
        texts(tmp_path / "a.pdf")


@pytest.mark.parametrize("name", ["report.docx", "book.xlsx"])
def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, name):
    path = shutil.copy(SAMPLES / name, tmp_path)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("large.xml", bytes(office.MOST_UNPACKED_BYTES))
    with pytest.raises(TagwrightError, match="limit of 100 MB"):
        texts(path)
