"""A labelled sentence, and entity tags of any scheme as IOB2."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from tagwright.tagsets import UPOS, XPOS

ENTITY_TAG = re.compile(r"O|[BIESLU]-\S.*")
# As people also spell them: b-per, B_PER, a bare B or I, and 0 for outside.
LOOSE_ENTITY_TAG = re.compile(r"[Oo0]|[BIbi]|[BIESLUbieslu][-_]\S.*")
NUMBERED_TAG = re.compile(r"(?:LABEL_)?(\d{1,9})", re.ASCII)
UNNAMED_TYPE = "ENTITY"


@dataclass(slots=True)
class TaggedSentence:
    words: list[str]
    tags: list[str]
    document: str | None = None
    """The document's name, where the file marks documents."""
    text: str | None = None
    """The sentence as it was written, where the file gives that."""
    opens_paragraph: bool = False
    contractions: tuple[tuple[int, int, str], ...] = ()
    """Runs of words that were written as one, such as "del" for de and el: the first, one past the last, and that."""
    record: str | None = field(default=None, compare=False, repr=False)
    """The whole text that the sentence is a part of, where the file marks spans in texts."""
    offsets: tuple[tuple[int, int], ...] = field(default=(), compare=False, repr=False)
    """Each word's start and end in `record`."""


def standard_spellings(tags: Iterable[str]) -> dict[str, str]:
    """Each entity tag as O or PREFIX-TYPE. A bare type, such as PER, stays as it is."""
    counts = Counter(tags)
    bare_prefixes = set("BIESLUbieslu") if {"B", "b"} & counts.keys() else {"I", "i"}
    # Beside bare types, "e-mail" is one more of them.
    has_bare_types = any(not LOOSE_ENTITY_TAG.fullmatch(tag) and tag not in bare_prefixes for tag in counts)
    # A type is spelt as most of its well-formed tags spell it.
    types = {tag[2:].casefold(): tag[2:] for tag, _ in reversed(counts.most_common()) if tag[0].isupper()}
    spellings = {}
    for tag in counts:
        if tag in ("O", "o", "0"):
            spellings[tag] = "O"
        elif tag in bare_prefixes and not has_bare_types:
            spellings[tag] = f"{tag.upper()}-{UNNAMED_TYPE}"
        elif ENTITY_TAG.fullmatch(tag) or (LOOSE_ENTITY_TAG.fullmatch(tag) and not has_bare_types):
            spellings[tag] = f"{tag[0].upper()}-{types.get(tag[2:].casefold(), tag[2:].upper())}"
        else:
            spellings[tag] = tag
    return spellings


def are_prefixed_parts_of_speech(tags: Iterable[str]) -> bool:
    """Whether they are such as B-NOUN, which is how some tools write parts of speech."""
    types = {tag[2:].upper() for tag in tags if len(tag) > 2 and LOOSE_ENTITY_TAG.fullmatch(tag)}
    return 2 * len(types & (UPOS.keys() | XPOS.keys())) > len(types)


def to_iob2(tags: list[str]) -> list[str]:
    """From IO, IOB1, IOB2, BIOES or BILOU. A bare type, such as PER, is read as IO."""
    converted = []
    running = None
    for tag in tags:
        if tag == "O":
            converted.append(tag)
            running = None
            continue
        prefix, label = (tag[0], tag[2:]) if ENTITY_TAG.fullmatch(tag) else ("I", tag)
        continues = prefix in "IEL" and running == label
        converted.append(f"I-{label}" if continues else f"B-{label}")
        running = label if prefix in "BI" else None
    return converted
