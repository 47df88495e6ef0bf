"""The text of a PDF, page by page."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import pypdfium2
from pypdfium2 import raw

from tagwright.errors import brief
from tagwright.io.documents.bounded import Refusal
from tagwright.io.documents.glyphs import page_words
from tagwright.io.documents.layout import paragraphs_of

MOST_BYTES = 500_000_000
MOST_PAGES = 5_000
_BYTES_AT_A_TIME = 30_000_000
_MARGIN = 0.12  # of a page, at each edge, where scanners and courts put their stamps
_FEW_WORDS = 20
_TEXT_FIELDS = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_NO_REMARKS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET)


def pdf_pages(path: Path, notes: list[str]) -> Iterator[list[str]]:
    """Each page's paragraphs, and then its filled fields and comments."""
    scanned, garbled = [], []
    any_read = False
    for number, (document, page) in enumerate(_pages(path), 1):
        words, is_garbled = page_words(page)
        width, height = page.get_size()
        in_body = sum(_MARGIN < word.bottom / height < 1 - _MARGIN for word in words)
        is_scanned = in_body < _FEW_WORDS and _is_picture(page, bool(words) or is_garbled)
        remarks = list(_remarks(document, page))
        if is_garbled:
            garbled.append(number)
        elif is_scanned:
            scanned.append(number)
        any_read |= bool(remarks or (in_body if is_scanned or is_garbled else words))
        yield paragraphs_of(words, width) + remarks
    if not any_read and garbled:
        raise Refusal("is unreadable: its fonts do not say which letters they draw. Run OCR on it first.")
    if not any_read:
        raise Refusal("holds no text but at most a stamp, so it is probably scanned. Run OCR on it first.")
    if garbled:
        notes.append(f"page(s) {brief(garbled)} have unreadable text, in a font with no Unicode map. Run OCR on them.")
    if scanned:
        notes.append(f"page(s) {brief(scanned)} hold little or no text, and may be scanned. Run OCR to read them.")


def _pages(path: Path) -> Iterator[tuple[pypdfium2.PdfDocument, pypdfium2.PdfPage]]:
    """PDFium keeps each picture that it has met until the file is closed, so a large file is opened several times."""
    done = 0
    while True:
        with closing(_open(path)) as document:
            stop = min(len(document), done + 1 + len(document) * _BYTES_AT_A_TIME // path.stat().st_size)
            for number in range(done, stop):
                with closing(document[number]) as page:
                    yield document, page
            if stop == len(document):
                return
        done = stop


def _open(path: Path) -> pypdfium2.PdfDocument:
    if path.stat().st_size > MOST_BYTES:
        raise Refusal(f"holds more than the limit of {MOST_BYTES // 10**6} MB for a PDF. Split it.")
    try:
        document = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Refusal("is encrypted. Save a copy with no password.") from None
        path.open("rb").close()  # says so if the fault is one of permissions
        raise
    if len(document) > MOST_PAGES:
        raise Refusal(f"has {len(document):,} pages, and the limit is {MOST_PAGES:,}. Split it.")
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        raise Refusal("is an XFA form, whose pages hold none of its text. Print it to a PDF from Adobe's reader.")
    document.init_forms()
    return document


def _is_picture(page: pypdfium2.PdfPage, has_text: bool) -> bool:
    if not has_text:
        return bool(raw.FPDFPage_CountObjects(page))
    area = 0.0
    for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        while picture.container:  # one that is inside a form object has its size in the form's units
            picture = picture.container
        left, bottom, right, top = picture.get_bounds()
        area += (right - left) * (top - bottom)
    return bool(area > 0.4 * page.get_width() * page.get_height())


def _remarks(document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[str]:
    form = document.formenv
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, at)
        text = ""
        if raw.FPDFAnnot_GetSubtype(annotation) not in _NO_REMARKS:
            text = _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
        elif form and raw.FPDFAnnot_GetFormFieldType(form, annotation) in _TEXT_FIELDS:
            text = _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, annotation))
        elif not form:  # pages that were copied out of a form keep their fields' values
            text = _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"V"))
        is_hidden = raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
        raw.FPDFPage_CloseAnnot(annotation)
        if text and text not in ("Off", "Yes") and not is_hidden:
            yield "\n".join(text.splitlines())


def _string(get: Callable[[object, int], int]) -> str:
    """PDFium gives the size in bytes, and then fills a buffer of that size."""
    size = get(None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    get(buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0").strip()
