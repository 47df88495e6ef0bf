"""From the characters that a PDF draws to words that stand upright, with their accents and superscripts."""

import ctypes
import math
import re
import struct
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from statistics import mode
from typing import Any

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
_RECTANGLE = struct.Struct("4f")  # left, top, right and bottom
# Left, bottom, right and height, on a page that is turned so that the text is upright.
_Box = tuple[float, float, float, float]


def _unchecked(function: Any) -> Any:
    """For what is called for every word: checking the types of its arguments takes twice as long as the call."""
    return ctypes.cast(function, ctypes.CFUNCTYPE(ctypes.c_int))


_get_loose_box = _unchecked(raw.FPDFText_GetLooseCharBox)
_has_map_error = _unchecked(raw.FPDFText_HasUnicodeMapError)


@dataclass(slots=True)
class _DrawnWord(Word):
    places: list[int] = field(default_factory=list)
    """The numbers of its characters."""
    is_even: bool = True
    """Whether it ends at the level and the size at which it starts."""

    def reach(self, bottom: float, right: float, height: float) -> None:
        """Grows to hold a later character or piece."""
        if bottom == self.bottom and height == self.height and right > self.right:
            self.right = right
            return
        if height > self.height:
            self.bottom, self.height = bottom, height
        self.right = max(self.right, right)
        self.is_even = False

    def is_level_with(self, other: Word) -> bool:
        overlap = min(self.bottom + self.height, other.bottom + other.height) - max(self.bottom, other.bottom)
        return overlap > 0.4 * min(self.height, other.height)


def page_words(page: pypdfium2.PdfPage) -> tuple[list[Word], bool]:
    """The words in the order in which they were drawn, and whether others were left out as unreadable."""
    blocks = marked_blocks(page)
    words: list[Word] = []
    unmapped = set()
    with closing(_upright_text(page)) as text_page:
        for word in _Characters(text_page.raw, page.get_bbox()).words():
            if _has_map_error(text_page.raw, word.places[0]) == 1 or _NO_LETTERS.search(word.text):
                unmapped.add(len(words))
            if blocks:
                drawing = raw.FPDFText_GetTextObject(text_page.raw, word.places[0])
                word.block = blocks.get(raw.FPDFPageObj_GetMarkedContentID(drawing), 0)
            words.append(word)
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
        self._rectangle = (ctypes.c_float * 4)()
        self._numbers = [ctypes.c_double() for _ in range(4)]
        count = raw.FPDFText_CountChars(text_page)
        codes = (ctypes.c_ushort * (count + 1))()
        if raw.FPDFText_GetText(text_page, 0, count, codes) == count + 1:
            text = "".join(map(chr, codes[:count])).replace("\ufffe", _BREAKING_HYPHEN)
        else:  # some were left out, so the rest are not numbered as their boxes are
            text = "".join(chr(raw.FPDFText_GetUnicode(text_page, at) or 0xFFFD) for at in range(count))
        characters = list(text)
        for accent in _ACCENT.finditer(text):
            self._put_on_letter(characters, accent.start())
        self._text = "".join(characters)

    def _put_on_letter(self, characters: list[str], at: int) -> None:
        turns = _turns(self._page, at)
        left, accent_bottom, right, _ = self._box(at, turns)
        centre = (left + right) / 2
        # A capital's accent is drawn higher, and PDFium then puts it after the rest of the line.
        reach = _LONGEST_LINE if "".join(characters[at + 1 : at + 2]).strip() == "" else 1
        for other in (*range(at + 1, min(at + 4, len(characters))), *range(at - 1, max(at - reach - 1, -1), -1)):
            letter = unicodedata.normalize("NFC", characters[other].replace("ı", "i") + _ACCENTS[characters[at]])
            if len(letter) == 1 and letter.isalpha():
                left, bottom, right, height = self._box(other, turns)
                if left < centre < right and abs(bottom - accent_bottom) < height / 2:
                    characters[other] = letter
                    characters[at] = "\n"  # words that touch across a line end are one
                    return

    def words(self) -> Iterator[_DrawnWord]:
        """PDFium also ends a word around whatever is raised, so pieces that touch are joined."""
        word = _DrawnWord("", 0, 0, 0, 0)
        stop = 0
        for match in _WORD.finditer(self._text):
            after_space = stop > 0 and self._text[stop : match.start()] == " "
            start, stop = match.span()
            turns = self._turns if after_space else _turns(self._page, start)
            left, bottom, right, height = self._box(start, turns)
            piece = _DrawnWord(match[0], left, bottom, right, height, word.line, 0, [*range(start, stop)])
            if stop > start + 1:
                _, bottom, right, height = self._box(stop - 1, turns)
                piece.reach(bottom, right, height)
            is_level = piece.bottom == word.bottom or piece.is_level_with(word)
            on_line = turns == self._turns and piece.right > word.left and is_level
            touches = on_line and left - word.right < _TOUCHING * word.height
            if touches and (not after_space or abs(piece.bottom - word.bottom) > _TOUCHING * word.height):
                word.places += piece.places
                word.text += piece.text
                word.is_even &= piece.is_even
                word.reach(piece.bottom, piece.right, piece.height)
                continue
            if word.places:
                yield self._spelt(word)
            piece.line += not on_line
            word = piece
            self._turns = turns
        if word.places:
            yield self._spelt(word)

    def _spelt(self, word: _DrawnWord) -> _DrawnWord:
        # Each box costs a call, and nearly every word is plain letters. A mark may also stand before a comma.
        text = word.text
        letters = text.rstrip(".,;:")
        is_plain = word.is_even and letters.isascii() and letters.isalpha()
        if is_plain and letters == text:
            return word
        if is_plain:
            _, bottom, _, _ = self._box(word.places[len(letters) - 1], self._turns)
            is_plain = bottom == word.bottom
        if len(text) > 1 and not is_plain:
            text = lowered(self._marked(text, word.places)) or text
        if not text.isascii():  # a character beyond the first 65,536 comes as a pair of surrogates
            text = encodable(text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass"))
        word.text = text.replace(_BREAKING_HYPHEN, "-")
        return word

    def _marked(self, text: str, places: list[int]) -> str:
        """With marks around each character that is raised."""
        if not any(map(str.isalnum, text)):
            return text
        _, bottoms, _, heights = zip(*[self._box(at, self._turns) for at in places], strict=True)
        if min(bottoms) == max(bottoms) and not any(map(str.isdecimal, text)):
            return text
        lettered = [at for at, character in enumerate(text) if character.isalnum()]
        base = max(lettered, key=lambda at: (round(heights[at]), -bottoms[at]))
        height = heights[base]
        baseline = self._baseline(places[base])
        has_drop_cap = text[0].isupper() and heights[0] > 1.5 * heights[1]
        marked = list(text)
        for at, character in enumerate(text):
            # Boxes alone cannot tell, since a ligature's may be only as large as its ink.
            is_raised = bottoms[at] > bottoms[base] and self._baseline(places[at]) > baseline + 0.15 * height
            # A font may also have raised digits of its own, which stand on the baseline as any digit does.
            is_raised |= character.isdecimal() and self._ink_bottom(places[at]) > baseline + 0.2 * height
            if is_raised and not (has_drop_cap and character.isalpha()):
                marked[at] = f"{UP}{character}{DOWN}"
        return "".join(marked)

    def _baseline(self, at: int) -> float:
        x, y, _, _ = self._numbers
        raw.FPDFText_GetCharOrigin(self._page, at, x, y)
        _, baseline, _, _ = self._upright(x.value, y.value, x.value, y.value, self._turns)
        return baseline

    def _ink_bottom(self, at: int) -> float:
        left, right, bottom, top = self._numbers
        raw.FPDFText_GetCharBox(self._page, at, left, right, bottom, top)
        _, ink_bottom, _, _ = self._upright(left.value, bottom.value, right.value, top.value, self._turns)
        return ink_bottom

    def _box(self, at: int, turns: int) -> _Box:
        _get_loose_box(self._page, at, self._rectangle)
        left, top, right, bottom = _RECTANGLE.unpack(self._rectangle)
        return self._upright(left, bottom, right, top, turns)

    def _upright(self, left: float, bottom: float, right: float, top: float, turns: int) -> _Box:
        page_left, page_bottom, page_right, page_top = self._page_box
        if turns == 0:
            return left - page_left, bottom - page_bottom, right - page_left, top - bottom or 1
        if turns == 1:
            return page_top - top, left - page_left, page_top - bottom, right - left or 1
        if turns == 2:
            return page_right - right, page_top - top, page_right - left, top - bottom or 1
        return bottom - page_bottom, page_right - right, top - page_bottom, right - left or 1
