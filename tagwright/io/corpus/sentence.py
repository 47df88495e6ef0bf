"""A labelled sentence, and entity tags of any scheme as IOB2."""

import re
from dataclasses import dataclass

ENTITY_TAG = re.compile(r"O|[BIESLU]-\S.*")


@dataclass(slots=True)
class TaggedSentence:
    words: list[str]
    tags: list[str]
    document: str | None = None
    """The document's name, where the file marks documents."""
    text: str | None = None
    """The sentence as it was written, where the file gives that."""
    opens_paragraph: bool = False


def to_iob2(tags: list[str]) -> list[str]:
    """From IO, IOB1, IOB2, BIOES or BILOU. A bare type, such as PER, is read as IO."""
    converted, running = [], None
    for tag in tags:
        if tag == "O":
            converted.append(tag)
            running = None
            continue
        prefix, label = (tag[0], tag[2:]) if ENTITY_TAG.fullmatch(tag) else ("I", tag)
        converted.append(f"{'I' if prefix in 'IEL' and running == label else 'B'}-{label}")
        running = label if prefix in "BI" else None
    return converted
