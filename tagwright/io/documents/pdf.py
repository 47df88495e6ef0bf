"""The text of a PDF, page by page."""

import re
import threading
from contextlib import closing
from pathlib import Path

import pypdfium2
from pypdfium2 import raw

from tagwright.errors import brief
from tagwright.io.documents.layout import Word, paragraphs_of
from tagwright.io.documents.limits import MOST_PAGES, MOST_PDF_BYTES, check_size
from tagwright.io.documents.structure import marked_blocks
from tagwright.io.files import UnreadableFile
from tagwright.text.normalise import encodable

_PDFIUM = threading.Lock()  # the library may be used by only one thread at a time
# PDFium writes this for a hyphen at the end of a line, and leaves the line end out.
_BREAKING_HYPHEN = "\x02"
_WORD = re.compile(rf"[^\s{_BREAKING_HYPHEN}]+{_BREAKING_HYPHEN}?")


def pdf_pages(path: Path, notes: list[str]) -> list[list[str]]:
    """Each page's paragraphs."""
    check_size(path, path.stat().st_size, MOST_PDF_BYTES)
    pages = []
    scanned = []
    with _PDFIUM, closing(_open(path)) as document:
        if len(document) > MOST_PAGES:
            raise UnreadableFile(f"{path} has {len(document):,} pages, and the limit is {MOST_PAGES:,}. Split it.")
        for number in range(len(document)):
            with closing(document[number]) as page:
                pages.append(paragraphs_of(_words(page), page.get_width()))
                if not pages[-1] and raw.FPDFPage_CountObjects(page) > 0:
                    scanned.append(number + 1)
    if not any(pages):
        raise UnreadableFile(f"{path} holds no text, so it is probably scanned. Run OCR on it first.")
    if scanned:
        notes.append(f"{path}: page(s) {brief(scanned)} hold no text, and may be scanned. Run OCR to read them.")
    return pages


def _open(path: Path) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableFile(f"{path} is encrypted. Save a copy with no password.") from None
        path.open("rb").close()  # says so if the fault is one of permissions
        raise


def _words(page: pypdfium2.PdfPage) -> list[Word]:
    """In the order in which they were drawn, which is nearly always the order of reading."""
    blocks = marked_blocks(page)
    words = []
    with closing(page.get_textpage()) as characters:
        # One at a time, since the text that PDFium gives in bulk is not numbered as its boxes are.
        text = "".join(chr(raw.FPDFText_GetUnicode(characters, at) or 0xFFFD) for at in range(characters.count_chars()))
        line = previous_end = 0
        for match in _WORD.finditer(text):
            if "\n" in text[previous_end : match.start()] or text[previous_end - 1] == _BREAKING_HYPHEN:
                line += 1
            previous_end = match.end()
            left, bottom, _, top = characters.get_charbox(match.start(), loose=True)
            right = characters.get_charbox(match.end() - 1, loose=True)[2]
            mark = raw.FPDFPageObj_GetMarkedContentID(raw.FPDFText_GetTextObject(characters, match.start()))
            words.append(
                Word(_spelling(match[0]), left, right, bottom, max(top - bottom, 1), line, blocks.get(mark, 0))
            )
    return words


def _spelling(word: str) -> str:
    if not word.isascii():  # a character beyond the first 65,536 comes as a pair of surrogates
        word = encodable(word.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass"))
    return word.replace(_BREAKING_HYPHEN, "-")
