"""The text of a web page: a paragraph for each heading, list item, cell or other block."""

import re
from collections.abc import Mapping
from pathlib import Path

from lxml import etree
from w3lib.encoding import html_body_declared_encoding, read_bom

from tagwright.io.documents.limits import MOST_UNPACKED_BYTES, check_size
from tagwright.io.files import UnreadableFile, open_bytes

_UNSEEN = frozenset("script style template noscript svg iframe datalist rt rp".split())
# These hold nothing, but the parser puts whatever follows inside them.
_TAKEN_FOR_CONTAINERS = ("embed", "source", "track", "wbr")
_BLOCKS = frozenset(
    """address article aside blockquote body button caption center dd details dialog div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol option p pre section select summary
    table td textarea th title tr ul""".split()
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_SPACED_LINE_END = re.compile(r" ?\n ?")


def page_paragraphs(path: Path) -> list[str]:
    with open_bytes(path) as file:
        content = file.read(MOST_UNPACKED_BYTES + 1)
    check_size(path, len(content), MOST_UNPACKED_BYTES)
    encoding = read_bom(content)[0] or html_body_declared_encoding(content) or "utf-8"
    try:
        html = content.decode(encoding)
    except UnicodeDecodeError:
        raise UnreadableFile(f"{path} is not {encoding} text. Save the page as UTF-8.") from None
    if html.count("\0") > len(html) // 10:
        raise UnreadableFile(f"{path} is full of NUL bytes, so it is probably UTF-16. Save the page as UTF-8.")
    return html_paragraphs(html.removeprefix("\ufeff"))


def html_paragraphs(html: str) -> list[str]:
    collector = _Collector()
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    parser.feed(html.encode("utf-8", "replace") or b" ")
    parser.close()
    return collector.paragraphs


class _Collector:
    """Takes the parser's events. No tree is built, so no depth of nesting is too much."""

    def __init__(self) -> None:
        self.paragraphs: list[str] = []
        self._pieces: list[str] = []
        self._unseen_depth = 0
        self._preformatted_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        hidden = "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style") or "")
        if self._unseen_depth or tag in _UNSEEN or (hidden and tag not in _TAKEN_FOR_CONTAINERS):
            self._unseen_depth += 1
            return
        if tag in _BLOCKS:
            self.close()
        if tag == "br":
            self._pieces.append("\n")
        if tag == "pre":
            self._preformatted_depth += 1

    def end(self, tag: str) -> None:
        if self._unseen_depth:
            self._unseen_depth -= 1
            return
        if tag in _BLOCKS:
            self.close()
        if tag == "pre":
            self._preformatted_depth -= 1

    def data(self, text: str) -> None:
        if not self._unseen_depth:
            self._pieces.append(text if self._preformatted_depth else _SPACES.sub(" ", text))

    def close(self) -> None:
        """Ends the paragraph."""
        text = "".join(self._pieces).strip()
        self._pieces.clear()
        if text:
            self.paragraphs.append(_SPACED_LINE_END.sub("\n", re.sub(" {2,}", " ", text)))
