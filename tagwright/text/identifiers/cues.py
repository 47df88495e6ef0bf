"""What the words around a number say that it is."""

import re
from collections.abc import Iterator
from functools import cache

from tagwright.text.identifiers.words import listed

_REACH = 80
_MOST_WORDS_BETWEEN = 6
# Words, also within snake_case and camelCase, and what ends a cue's reach: a sentence's end or another long number.
_WORD = re.compile(r"a/c|[A-Z]?[a-z]+2?|[A-Z]+2?(?![a-z])|#|\d{5}|(?<=[a-z]{4})[.!?](?=\s+[A-Z])|\n")
_ENDS_IN_LETTERS = re.compile(r" [A-Z]{1,3} \Z")  # of a code that is written in groups
_NEXT_WORD = re.compile(r"[ -]?([^\W\d]+|[%€£°])")
_NAMED_AFTER = re.compile(
    r" (?:is|was) (?:my|your|his|her|our|their|the) ((?:[\w-]+ ?){1,3})| ?[(-] ?(\w+)(?:\)|$)", re.M
)


@cache
def _cue_labels() -> dict[str, str]:
    labels = ("ID", "PHONE", "CARD", "IBAN", "SECRET", "ADDRESS")
    return {word: label for label in labels for word in listed("cues", label)}


def is_measure(text: str, start: int, end: int) -> bool:
    """Whether it is an amount, or a part of a number with commas."""
    before = text[max(0, start - 5) : start].rstrip(" .").lower()
    if before.endswith(tuple("$€£¥₹§")) or before.rpartition(" ")[2] in listed("cues", "currencies"):
        return True
    if re.match(r",\d{3}\b", text[end : end + 5]) and end - start <= 3:
        return True
    after = _NEXT_WORD.match(text, end)
    return bool(after and (not after[1].isalpha() or after[1].lower() in listed("cues", "measures")))


def cues_around(text: str, start: int, end: int) -> Iterator[tuple[str, bool]]:
    """The kinds that nearby words name, likeliest first, each with whether the word plainly introduces the number."""
    labels = _cue_labels()
    before = text[max(0, start - _REACH) : start]
    words = [word.lower() for word in _WORD.findall(before.rstrip())]
    is_marked = before.rstrip(" \t\n*\"'").endswith((":", "#", "=", "|"))
    vague = False
    others = 0
    for at in range(len(words) - 1, -1, -1):
        word = words[at]
        if word in ".!?\n" or word.isdigit() or others > _MOST_WORDS_BETWEEN:
            break
        phrase = labels.get(f"{words[at - 1]}_{word}") if at else None
        label = phrase or labels.get(word)
        is_plain = not phrase and word in listed("cues", "plain_nouns")
        if word in ("#", "no", "nos", "nr", "num", "number", "numbers"):  # the word before may say of what
            vague = vague or not others
            is_marked = is_marked or not others
        elif label and not (others and not phrase and word in listed("cues", "only_adjacent")):
            is_direct = not others and (is_marked or not is_plain)
            if phrase and words[at - 1] == "pin":  # a postcode in India alone
                yield "SECRET", is_direct
            yield label, is_direct
            if label == "CARD":
                yield "ID", is_direct
        elif word not in listed("cues", "between") and not (at == len(words) - 1 and _ENDS_IN_LETTERS.search(before)):
            others += 1
    if after := _NAMED_AFTER.match(text, end, end + _REACH):
        yield from ((labels[word], False) for word in (after[1] or after[2]).lower().split() if word in labels)
    if vague:
        yield "ID", False
