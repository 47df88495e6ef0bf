"""The text of a Word file, as it reads with every tracked change accepted."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tagwright.io.documents.office import Package, attribute, local
from tagwright.io.documents.raised import DOWN, UP, lowered

_AFTER_THE_BODY = ("diagramData", "footnotes", "endnotes", "comments", "header", "footer")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted text, the old place of moved text, a text box's second copy for older programs, and a reading aid.
_UNSEEN = ("del", "moveFrom", "Fallback", "rt", "pPr", "rPr")
# The parts of an equation, as they are typed on one line.
_MATHS = {"den": "/{}", "sup": "^{} ", "sub": "_{} ", "d": "({})", "rad": "√{}", "deg": "{} ", "oMathPara": " {} "}

# Of the properties "vanish" and "vertAlign", those that are set, with their values.
_Look = dict[str, str]


def word_paragraphs(source: Path | bytes, notes: list[str]) -> Iterator[str]:
    """The body, with its tables and text boxes; then diagrams, notes, comments, headers and footers."""
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        package = Package(file, "document")
        styles = _styles(package)
        for part in [package.main, *(part for kind in _AFTER_THE_BODY for part in package.parts(kind))]:
            yield from filter(None, (lowered(text).strip() for text in _part_texts(package, part, styles, notes)))


def _part_texts(package: Package, part: str, styles: dict[str, _Look], notes: list[str]) -> Iterator[str]:
    unfinished, container = "", None
    for element in package.elements(part, "p", "altChunk"):
        if any(local(each.tag) in _UNSEEN for each in element.iterancestors()):
            continue
        is_chunk = local(element.tag) == "altChunk"
        if is_chunk or element.getparent() is not container:
            yield unfinished
            unfinished, container = "", element.getparent()
        if is_chunk:
            yield from _embedded(package, package.links[attribute(element, "id")][1], notes)
            continue
        boxes: list[str] = []
        unfinished += _paragraph(element, styles, boxes)
        mark = element.find("{*}pPr/{*}rPr")
        # A paragraph whose mark is deleted or hidden runs on into the next.
        if mark is None or not (_is_hidden(_look(mark, {})) or any(local(each.tag) in _UNSEEN[:2] for each in mark)):
            yield unfinished
            unfinished = ""
        yield from boxes
    yield unfinished


def _paragraph(paragraph: Any, styles: dict[str, _Look], boxes: list[str]) -> str:
    """Adds the paragraphs of its text boxes to `boxes`."""
    style = paragraph.find("{*}pPr/{*}pStyle") if styles else None
    usual = {} if style is None else styles.get(attribute(style, "val"), {})

    def text_of(element: Any) -> str:
        name = local(element.tag)
        if name == "t":
            return element.text or ""
        if name == "p":
            boxes.append(_paragraph(element, styles, boxes))
        if name == "p" or name in _UNSEEN or not len(element):
            return _CHARACTERS.get(name, "")
        look = usual | _look(element[0], styles) if name == "r" else {}
        text = "" if _is_hidden(look) else "".join(map(text_of, element))
        if look.get("vertAlign") == "superscript":
            return f"{UP}{text}{DOWN}"
        return _MATHS[name].format(text) if text and name in _MATHS else text

    return "".join(map(text_of, paragraph))


def _look(properties: Any, styles: dict[str, _Look]) -> _Look:
    look: _Look = {}
    for each in properties:
        name = local(each.tag)
        if name == "rStyle":
            look = styles.get(attribute(each, "val"), {}) | look
        elif name in ("vanish", "vertAlign"):
            look[name] = attribute(each, "val")
    return look


def _is_hidden(look: _Look) -> bool:
    return look.get("vanish", "0") not in ("0", "false", "off")


def _styles(package: Package) -> dict[str, _Look]:
    """Those that hide or raise text. Most files have hundreds of styles and none of these, which is seen unparsed."""
    looks, parents = {}, {}
    for part in package.parts("styles"):
        content = package.open(part).read()
        for style in package.elements(part, "style") if b"vanish" in content or b"superscript" in content else ():
            name = attribute(style, "styleId")
            looks[name] = _look(style.iterfind("{*}rPr/*"), {})
            for based_on in style.iterfind("{*}basedOn"):
                parents[name] = attribute(based_on, "val")
    for name in looks:
        ancestors = [name]
        while (parent := parents.get(ancestors[-1])) in looks and parent not in ancestors:
            ancestors.append(parent)
            looks[name] = looks[parent] | looks[name]
    return {name: look for name, look in looks.items() if look}


def _embedded(package: Package, part: str, notes: list[str]) -> Iterator[str]:
    """A file that Word shows as a part of the document."""
    from tagwright.io.documents.mail import mail_paragraphs
    from tagwright.io.documents.web import page_paragraphs

    content = package.open(part).read()
    opening = content[:500].lower()
    if content.startswith(b"PK"):
        yield from word_paragraphs(content, notes)
    elif opening.startswith(b"{\\rtf"):
        notes.append(f"its embedded RTF ({part}) is not read. Open the file in Word, and save it again.")
    elif b"mime-version:" in opening:
        yield from mail_paragraphs(content, notes)
    elif part.endswith(".txt"):
        yield from content.decode("utf-8-sig").splitlines()
    else:
        yield from page_paragraphs(content, notes)
