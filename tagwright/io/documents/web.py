"""The text of a web page: a paragraph for each heading, list item, cell or other block."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import regex
from lxml import etree
from w3lib.encoding import html_body_declared_encoding, read_bom

from tagwright.io.documents.bounded import Refusal
from tagwright.io.documents.raised import DOWN, UP, lowered

_PIECE_BYTES = 1_000_000
_UNSEEN = frozenset("script style template noscript svg iframe datalist rt rp".split())
# These hold nothing, but the parser puts whatever follows inside them.
_TAKEN_FOR_CONTAINERS = ("embed", "source", "track", "wbr")
_BLOCKS = frozenset(
    """address article aside blockquote body button caption center dd details dialog div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol option p pre section select summary
    table td textarea th title tr ul""".split()
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_BLOCK_STYLE = re.compile(r"display\s*:\s*(?:block|flex|grid|table|list-item)", re.IGNORECASE)
_RAISING_STYLE = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_CLASS_OF_CENTS = re.compile(r"\bcents\b|price-fraction")
_TYPED_INPUTS = ("text", "email", "tel", "url", "number", "date", "search")
# A style sheet usually sets these apart from their neighbours, with no space in the page's source.
_SET_APART = ("a", "time", "label", "del", "ins", "s", "strike")
# Where two elements meet, at the NUL, these are the end of one word and the start of another.
_TWO_WORDS = regex.compile(r"(?<!\bMa?c)(?<=[\p{Ll}\d%]|\p{Lu}{2})\0(?:\p{Lu}\p{Ll}|\p{Sc}\d)|\p{Ll}{2}\0[\d\p{Lu}]")
_OTHER_SPACES = re.compile(r"[\t\r\n\f]+")
_SPACES = re.compile(r"  +")
_SPACED_LINE_END = re.compile(r" ?\n ?")


def page_paragraphs(content: bytes, notes: list[str]) -> Iterator[str]:
    encoding, mark = read_bom(content)
    encoding = encoding or html_body_declared_encoding(content) or "utf-8"
    if not mark and content.count(0) > len(content) // 10:
        raise Refusal("is full of NUL bytes, so it is probably UTF-16. Save the page as UTF-8.")
    try:
        yield from html_paragraphs(codecs.iterdecode(in_pieces(content.removeprefix(mark or b"")), encoding))
    except UnicodeDecodeError:
        raise Refusal(f"is not {encoding} text. Save the page as UTF-8.") from None


def in_pieces(content: bytes) -> Iterator[bytes]:
    """A parser that is given a file whole keeps several copies of it."""
    return (content[start : start + _PIECE_BYTES] for start in range(0, len(content), _PIECE_BYTES))


def html_paragraphs(pieces: Iterable[str]) -> Iterator[str]:
    collector = _Collector()
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    for piece in chain(pieces, " "):  # the parser refuses to close if it was given nothing
        parser.feed(piece.encode("utf-8", "replace"))
        yield from collector.paragraphs
        collector.paragraphs.clear()
    parser.close()
    yield from collector.paragraphs


class _Collector:
    """Takes the parser's events. No tree is built, so no depth of nesting is too much."""

    def __init__(self) -> None:
        self.paragraphs: list[str] = []
        self._pieces: list[str] = []
        self._asides: list[str] = []  # of pictures and form fields, which would break their sentence
        self._roles: list[str] = []  # of each open element: "block", "raised" or its tag
        self._open: Counter[str] = Counter()
        self._unseen_depth = 0
        self._ended: list[str] = []  # the elements since the last text
        self._started: list[str] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        style = attributes.get("style", "") if attributes else ""
        hidden = "hidden" in attributes or (style and _HIDING_STYLE.search(style))
        if self._unseen_depth or tag in _UNSEEN or (hidden and tag not in _TAKEN_FOR_CONTAINERS):
            self._unseen_depth += 1
            return
        role = tag
        if attributes and _CLASS_OF_CENTS.search(attributes.get("class", "")):
            self._started.append("cents")
        if tag in _BLOCKS or (tag == "a" and self._open["nav"]) or (style and _BLOCK_STYLE.search(style)):
            role = "block"
            self.close()
        elif tag == "sup" or (style and _RAISING_STYLE.search(style)):
            role = "raised"
        elif tag == "br":
            self._pieces.append("\n")
        if tag == "img" or (tag == "input" and attributes.get("type", "text").lower() in _TYPED_INPUTS):
            self._asides.append(" ".join(attributes.get("alt" if tag == "img" else "value", "").split()))
        self._roles.append(role)
        self._open[tag] += 1
        self._open["raised"] += role == "raised"
        self._started.append(tag)

    def end(self, tag: str) -> None:
        if self._unseen_depth:
            self._unseen_depth -= 1
            return
        role = self._roles.pop()
        if role == "block":
            self.close()
        self._open[tag] -= 1
        self._open["raised"] -= role == "raised"
        self._ended.append(tag)

    def data(self, text: str) -> None:
        if self._unseen_depth:
            return
        if not self._open["pre"]:
            text = _OTHER_SPACES.sub(" ", text)
        if "cents" in self._started and text.isdigit() and len(text) == 2 and self._pieces:
            text = f".{text}" if self._pieces[-1][-1:].isdigit() else text
        elif self._open["raised"]:
            is_link = "a" in self._started and text.isdigit()  # so it numbers a note, and is neither cents nor a power
            text = f"{UP}[{text}]{DOWN}" if is_link and self._pieces[-1:] != [f"{UP}[{DOWN}"] else f"{UP}{text}{DOWN}"
        elif self._pieces and (self._ended or self._started):
            self._part_from(self._pieces[-1], text)
        self._pieces.append(text)
        self._ended.clear()
        self._started.clear()

    def _part_from(self, before: str, text: str) -> None:
        """Elements also meet inside a word, as where an editor has cut a run of text, so the letters decide."""
        if before[-1:].isspace() or text[:1].isspace():
            return
        are_neighbours = bool(self._ended and self._started)
        is_set_apart = any(tag in _SET_APART for tag in self._ended + self._started)
        two_numbers = is_set_apart and are_neighbours and before[-1:].isdigit() and text[:1].isdigit()
        if two_numbers or ((are_neighbours or is_set_apart) and _TWO_WORDS.search(f"{before[-4:]}\0{text[:2]}")):
            two_links = "a" in self._ended and "a" in self._started
            if two_links or (are_neighbours and " " in before.strip() and " " in text.strip()):
                self.close()
            else:
                self._pieces.append(" ")

    def close(self) -> None:
        """Ends the paragraph."""
        if self._pieces or self._asides:
            text = _SPACES.sub(" ", lowered("".join(self._pieces)).strip())
            if "\n" in text:
                text = _SPACED_LINE_END.sub("\n", text)
            self.paragraphs += filter(None, [text, *self._asides])
            self._pieces.clear()
            self._asides.clear()
