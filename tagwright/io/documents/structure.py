"""The cells, list items and headings that a PDF marks itself. Word and Chromium write such marks."""

import ctypes
from dataclasses import dataclass, field
from typing import Any

import pypdfium2
from pypdfium2 import raw

_BLOCK_TYPES = ("TD", "TH", "LI", "H", "H1", "H2", "H3", "H4", "H5", "H6")
_NO_TYPE = "NonStruct"
_MOST_ELEMENTS = 100_000  # of one page, whose structure in a damaged file may hold a loop


@dataclass
class _Element:
    kind: str = ""
    children: list["_Element"] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)
    """The ids of the pieces of content that it holds itself."""


def marked_blocks(page: pypdfium2.PdfPage) -> dict[int, int]:
    """For each piece of content, a number for the innermost block that holds it, or 0."""
    blocks: dict[int, int] = {}
    pending = [(root, 0) for root in _read_tree(page)]
    while pending:
        element, block = pending.pop()
        blocks |= dict.fromkeys(element.marks, block)
        is_row = _is_untyped_row(element)
        for child in element.children:
            pending.append((child, id(child) if is_row or child.kind in _BLOCK_TYPES else block))
    return blocks


def _is_untyped_row(element: _Element) -> bool:
    """Chromium gives no types to a table that has no header and no borders. Its rows hold cells and no text."""
    wrappers = [child.kind == _NO_TYPE and not child.marks for child in element.children]
    return element.kind == _NO_TYPE and len(wrappers) > 1 and all(wrappers)


def _read_tree(page: pypdfium2.PdfPage) -> list[_Element]:
    tree = raw.FPDF_StructTree_GetForPage(page)
    if not tree:
        return []
    count = raw.FPDF_StructTree_CountChildren(tree)
    pending = [(handle, _Element()) for at in range(count) if (handle := raw.FPDF_StructTree_GetChildAtIndex(tree, at))]
    roots = [element for _, element in pending]
    for _ in range(_MOST_ELEMENTS):
        if not pending:
            break
        handle, element = pending.pop()
        element.kind = _kind(handle)
        for at in range(raw.FPDF_StructElement_CountChildren(handle)):
            if child := raw.FPDF_StructElement_GetChildAtIndex(handle, at):
                element.children.append(_Element())
                pending.append((child, element.children[-1]))
            elif (mark := raw.FPDF_StructElement_GetChildMarkedContentID(handle, at)) >= 0:
                element.marks.append(mark)
    raw.FPDF_StructTree_Close(tree)
    return roots


def _kind(handle: Any) -> str:
    name = ctypes.create_string_buffer(64)
    length = raw.FPDF_StructElement_GetType(handle, name, len(name))
    return name.raw[:length].decode("utf-16-le", "replace").rstrip("\0")
