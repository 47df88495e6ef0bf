"""From the characters that a PDF draws to words that stand upright, with their accents and superscripts."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from statistics import mode

import pypdfium2
from pypdfium2 import raw

from tagwright.io.documents.layout import Word
from tagwright.io.documents.raised import DOWN, UP, lowered
from tagwright.io.documents.structure import marked_blocks
from tagwright.text.normalise import encodable

# PDFium writes this for a hyphen at the end of a line, and leaves the line end out.
_BREAKING_HYPHEN = "\x02"
_WORD = re.compile(rf"[^\s{_BREAKING_HYPHEN}]+{_BREAKING_HYPHEN}?")
# TeX draws an accent as a character of its own, over or under its letter.
_COMBINING = (0x300, 0x301, 0x302, 0x302, 0x303, 0x303, 0x304, 0x306, 0x307, 0x308, 0x30A, 0x30B, 0x30C, 0x327, 0x328)
_ACCENTS = dict(zip("`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛", map(chr, _COMBINING), strict=True))
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
_LONGEST_LINE = 150
_NO_LETTERS = re.compile("[\0\x01\x03-\x08\x0e-\x1b\ue000-\uf8ff\ufffd]{2}")
_READABLE = re.compile(r"\W?(?:[A-Z]?[a-z]*[aeiouy][a-z]*|[AEIOU][a-z]*|\d[\d,.]*)\W?")
_FEWEST_GARBLED = 12  # characters; fewer are a formula's symbols or a list's bullets

_TOUCHING = 0.1  # of a line's height


@dataclass(slots=True)
class _Box:
    """On a page that is turned so that the text is upright."""

    left: float
    bottom: float
    right: float
    height: float
    is_even: bool = True
    """Whether it ends at the level and the size at which it starts."""

    def up_to(self, later: "_Box") -> "_Box":
        if later.bottom == self.bottom and later.height == self.height and later.right > self.right:
            return _Box(self.left, self.bottom, later.right, self.height, self.is_even and later.is_even)
        taller = later if later.height > self.height else self
        return _Box(self.left, taller.bottom, max(self.right, later.right), taller.height, is_even=False)

    def is_level_with(self, other: "_Box") -> bool:
        if self.bottom == other.bottom:
            return True
        overlap = min(self.bottom + self.height, other.bottom + other.height) - max(self.bottom, other.bottom)
        return overlap > 0.4 * min(self.height, other.height)


def page_words(page: pypdfium2.PdfPage) -> tuple[list[Word], bool]:
    """The words in the order in which they were drawn, and whether others were left out as unreadable."""
    blocks = marked_blocks(page)
    words: list[Word] = []
    unmapped = set()
    with closing(_upright_text(page)) as text_page:
        characters = _Characters(text_page.raw, page.get_bbox())
        for text, first, box, line in characters.words():
            if raw.FPDFText_HasUnicodeMapError(text_page.raw, first) == 1 or _NO_LETTERS.search(text):
                unmapped.add(len(words))
            block = 0
            if blocks:
                drawing = raw.FPDFText_GetTextObject(text_page.raw, first)
                block = blocks.get(raw.FPDFPageObj_GetMarkedContentID(drawing), 0)
            words.append(Word(text, box.left, box.right, box.bottom, box.height, line, block))
    # With no map, a character's code is taken for its letter. In TeX's old fonts that is right.
    readable = sum(len(words[at].text) for at in unmapped if _READABLE.fullmatch(words[at].text))
    doubtful = sum(len(words[at].text) for at in unmapped)
    if doubtful < _FEWEST_GARBLED or 2 * readable > doubtful:
        return words, False
    return [word for at, word in enumerate(words) if at not in unmapped], True


def _upright_text(page: pypdfium2.PdfPage) -> pypdfium2.PdfTextPage:
    """PDFium puts the pieces of a line in order as the page is shown, so the page is turned to suit its text."""
    text_page = page.get_textpage()
    count = text_page.count_chars()
    sample = [at for at in range(0, count, count // 20 + 1) if not raw.FPDFText_IsGenerated(text_page, at)]
    rotation = -90 * mode([_turns(text_page, at) for at in sample] or [0]) % 360
    if rotation == page.get_rotation():
        return text_page
    text_page.close()
    page.set_rotation(rotation)
    return page.get_textpage()


def _turns(text_page: object, at: int) -> int:
    """Of a character: quarter turns, clockwise."""
    return round(max(float(raw.FPDFText_GetCharAngle(text_page, at)), 0) / (math.pi / 2)) % 4


class _Characters:
    def __init__(self, text_page: object, page_box: tuple[float, float, float, float]) -> None:
        self._page = text_page
        self._page_box = page_box
        self._turns = 0
        self._rectangle = raw.FS_RECTF()
        self._numbers = [ctypes.c_double() for _ in range(4)]
        count = raw.FPDFText_CountChars(text_page)
        codes = (ctypes.c_ushort * (count + 1))()
        if raw.FPDFText_GetText(text_page, 0, count, codes) == count + 1:
            characters = list("".join(map(chr, codes[:count])).replace("\ufffe", _BREAKING_HYPHEN))
        else:  # some were left out, so the rest are not numbered as their boxes are
            characters = [chr(raw.FPDFText_GetUnicode(text_page, at) or 0xFFFD) for at in range(count)]
        for accent in _ACCENT.finditer("".join(characters)):
            self._put_on_letter(characters, accent.start())
        self._text = "".join(characters)

    def _put_on_letter(self, characters: list[str], at: int) -> None:
        turns = _turns(self._page, at)
        accent = self._box(at, turns)
        centre = (accent.left + accent.right) / 2
        # A capital's accent is drawn higher, and PDFium then puts it after the rest of the line.
        reach = _LONGEST_LINE if "".join(characters[at + 1 : at + 2]).strip() == "" else 1
        for other in (*range(at + 1, min(at + 4, len(characters))), *range(at - 1, max(at - reach - 1, -1), -1)):
            letter = unicodedata.normalize("NFC", characters[other].replace("ı", "i") + _ACCENTS[characters[at]])
            if len(letter) == 1 and letter.isalpha():
                box = self._box(other, turns)
                if box.left < centre < box.right and abs(box.bottom - accent.bottom) < box.height / 2:
                    characters[other] = letter
                    characters[at] = "\n"  # words that touch across a line end are one
                    return

    def words(self) -> Iterator[tuple[str, int, _Box, int]]:
        """Each word's text, first character, box and line. PDFium also ends a word around whatever is raised."""
        places: list[int] = []
        text = ""
        word = _Box(0, 0, 0, 0)
        line = 0
        for match in _WORD.finditer(self._text):
            start, stop = match.span()
            after_space = bool(places) and self._text[places[-1] + 1 : start] == " "
            turns = self._turns if after_space else _turns(self._page, start)
            piece = self._box(start, turns)
            if stop > start + 1:
                piece = piece.up_to(self._box(stop - 1, turns))
            on_line = turns == self._turns and piece.right > word.left and piece.is_level_with(word)
            touches = on_line and piece.left - word.right < _TOUCHING * word.height
            if touches and (not after_space or abs(piece.bottom - word.bottom) > _TOUCHING * word.height):
                places += range(start, stop)
                text += match[0]
                word = word.up_to(piece)
                continue
            if places:
                yield self._spelling(text, places, word), places[0], word, line
            line += not on_line
            text, places, word = match[0], list(range(start, stop)), piece
            self._turns = turns
        if places:
            yield self._spelling(text, places, word), places[0], word, line

    def _spelling(self, text: str, places: list[int], word: _Box) -> str:
        # Each box costs a call, and nearly every word is plain letters. A mark may also stand before a comma.
        letters = text.rstrip(".,;:")
        is_plain = word.is_even and letters.isascii() and letters.isalpha()
        if is_plain and letters != text:
            is_plain = self._box(places[len(letters) - 1], self._turns).bottom == word.bottom
        if len(text) > 1 and not is_plain:
            text = lowered("".join(self._marked(places))) or text
        if not text.isascii():  # a character beyond the first 65,536 comes as a pair of surrogates
            text = encodable(text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass"))
        return text.replace(_BREAKING_HYPHEN, "-")

    def _marked(self, places: list[int]) -> list[str]:
        """Each character, marked if it is raised."""
        texts = [self._text[at] for at in places]
        boxes = [self._box(at, self._turns) for at in places]
        lettered = [at for at, text in enumerate(texts) if text.isalnum()]
        if not lettered:
            return texts
        base = max(lettered, key=lambda at: (round(boxes[at].height), -boxes[at].bottom))
        height = boxes[base].height
        baseline = self._baseline(places[base])
        has_drop_cap = texts[0].isupper() and boxes[0].height > 1.5 * boxes[1].height
        for at, text in enumerate(texts):
            # Boxes alone cannot tell, since a ligature's may be only as large as its ink.
            is_raised = boxes[at].bottom > boxes[base].bottom and self._baseline(places[at]) > baseline + 0.15 * height
            # A font may also have raised digits of its own, which stand on the baseline as any digit does.
            is_raised |= text.isdecimal() and self._ink_bottom(places[at]) > baseline + 0.2 * height
            if is_raised and not (has_drop_cap and text.isalpha()):
                texts[at] = f"{UP}{text}{DOWN}"
        return texts

    def _baseline(self, at: int) -> float:
        x, y, _, _ = self._numbers
        raw.FPDFText_GetCharOrigin(self._page, at, x, y)
        return self._upright(x.value, y.value, x.value, y.value, self._turns).bottom

    def _ink_bottom(self, at: int) -> float:
        left, right, bottom, top = self._numbers
        raw.FPDFText_GetCharBox(self._page, at, left, right, bottom, top)
        return self._upright(left.value, bottom.value, right.value, top.value, self._turns).bottom

    def _box(self, at: int, turns: int) -> _Box:
        box = self._rectangle
        raw.FPDFText_GetLooseCharBox(self._page, at, box)
        return self._upright(box.left, box.bottom, box.right, box.top, turns)

    def _upright(self, left: float, bottom: float, right: float, top: float, turns: int) -> _Box:
        page_left, page_bottom, page_right, page_top = self._page_box
        if turns == 0:
            return _Box(left - page_left, bottom - page_bottom, right - page_left, top - bottom or 1)
        if turns == 1:
            return _Box(page_top - top, left - page_left, page_top - bottom, right - left or 1)
        if turns == 2:
            return _Box(page_right - right, page_top - top, page_right - left, top - bottom or 1)
        return _Box(bottom - page_bottom, page_right - right, top - page_bottom, right - left or 1)
