"""The text of a Word file, as it reads with every tracked change accepted."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml
from docx.package import Package

from tagwright.io.documents.limits import check_office_file
from tagwright.io.files import UnreadableFile

_AFTER_THE_BODY = (
    RELATIONSHIP_TYPE.FOOTNOTES,
    RELATIONSHIP_TYPE.ENDNOTES,
    RELATIONSHIP_TYPE.COMMENTS,
    RELATIONSHIP_TYPE.HEADER,
    RELATIONSHIP_TYPE.FOOTER,
)
_PARAGRAPH, _RUN, _TEXT = qn("w:p"), qn("w:r"), qn("w:t")
_CHARACTERS = {qn("w:tab"): "\t", qn("w:ptab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# Deleted text, the old place of moved text, and the second copy of a text box, which is for older programs.
_UNSEEN = (qn("w:del"), qn("w:moveFrom"), "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")


def word_paragraphs(path: Path) -> list[str]:
    """The body, with its tables and text boxes; then notes, comments, headers and footers."""
    check_office_file(path)
    body = Package.open(str(path)).main_document_part
    if "wordprocessingml" not in body.content_type:
        raise UnreadableFile(f"{path} is an Office file of another kind than Word's. Give it its right ending.")
    parts = [body]
    for kind in _AFTER_THE_BODY:
        parts += [link.target_part for link in body.rels.values() if link.reltype == kind]
    return [text for part in dict.fromkeys(parts) for text in _paragraphs(parse_xml(part.blob)) if text]


def _paragraphs(root: Any) -> Iterator[str]:
    """python-docx's own `paragraphs` leaves out tables, text boxes, form fields and tracked insertions."""
    for unseen in list(root.iter(*_UNSEEN)):
        unseen.clear()
    pieces: dict[Any, list[str]] = {paragraph: [] for paragraph in root.iter(_PARAGRAPH)}
    for run in root.iter(_RUN):
        paragraph = next(run.iterancestors(_PARAGRAPH))
        for child in run:
            pieces[paragraph].append((child.text or "") if child.tag == _TEXT else _CHARACTERS.get(child.tag, ""))
    for texts in pieces.values():
        yield "".join(texts).strip()
