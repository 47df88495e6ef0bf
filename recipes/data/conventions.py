"""Other corpora's entity labels, in the conventions of uner-en-ewt and our four further types.

No corpus marks all seven types, so a word's tag may be a choice, such as "O|EVENT|WORK". Training accepts any of them.
"""

from dataclasses import dataclass

from recipes.data.groups import group_spans
from tagwright.io.corpus import TaggedSentence
from tagwright.spans import Span, spans_to_tags, tags_to_spans
from tagwright.text.languages import TITLES

MAIN_TYPES = ("PER", "ORG", "LOC")
FURTHER_TYPES = ("PRODUCT", "EVENT", "WORK", "NORP")
ALL_TYPES = MAIN_TYPES + FURTHER_TYPES
ENTITY_LABELS = sorted(["O", *(f"{prefix}-{kind}" for kind in ALL_TYPES for prefix in "BI")])
# Stands for a tag that is not known.
ANY_TAG = "<any>"
# A span of this type is something other than a person, an organisation or a place.
_OTHER = "OTHER"
# A span of this type could be anything.
_UNSURE = "UNSURE"

_HONORIFICS = {
    *TITLES.lower().split(),
    *"president senator governor minister prime chancellor mayor judge general professor sir lady lord pm".split(),
} - {"mt"}
_NEVER_NAMES = _HONORIFICS | {
    *"i monday tuesday wednesday thursday friday saturday sunday".split(),
    *"january february march april may june july august september october november december".split(),
}
_EVENT_NOUNS = {
    *"war wars battle siege revolution rebellion uprising election elections referendum".split(),
    *"cup championship championships olympics games tournament festival contest".split(),
}
_LONGEST_LINK = 3  # letters in a word such as "of" or "the" inside a name


@dataclass(frozen=True)
class Convention:
    types: dict[str, str]
    """Ours, for each of the corpus's types that has one."""
    unmarked: tuple[str, ...]
    """Our types that the corpus may leave as O."""


def _types(**theirs: str) -> dict[str, str]:
    return {name: ours for ours, names in theirs.items() for name in names.split()}


_SAME = _types(PER="PER", ORG="ORG", LOC="LOC", OTHER="MISC")
_CROSSNER = Convention(
    _types(
        PER="person writer researcher musicalartist",
        ORG="organisation university band",
        LOC="location country",
        PRODUCT="product programlang",
        EVENT="event",
        WORK="book poem song album",
        OTHER="misc",
        UNSURE="magazine conference",
    ),
    unmarked=("NORP",),
)
CONVENTIONS = {
    "uner-en-ewt": Convention(_SAME, FURTHER_TYPES),
    "crossner-ai": _CROSSNER,
    "crossner-literature": _CROSSNER,
    "crossner-music": _CROSSNER,
    "re-docred": Convention(_SAME, unmarked=()),
    "tweebank-ner": Convention(_SAME, unmarked=("NORP",)),
    "btc": Convention(_SAME, FURTHER_TYPES),
    "wnut17": Convention(
        _types(PER="person", ORG="corporation group", LOC="location", PRODUCT="product", WORK="creative-work"),
        unmarked=("EVENT", "NORP"),
    ),
    "masc-ne": Convention(_types(PER="Person", ORG="Organization", LOC="Location"), ALL_TYPES),
    "fire-fin": Convention(
        _types(PER="Person", ORG="Company", LOC="Location GeopoliticalEntity", UNSURE="BusinessUnit", OTHER="Product"),
        unmarked=("ORG", "LOC", *FURTHER_TYPES),
    ),
    "few-nerd-partial": Convention(
        _types(
            PER="person-soldier person-politician person-artist/author person-director",
            ORG="organization-company organization-sportsteam organization-education organization-media/newspaper",
            LOC="location-GPE location-island location-mountain building-airport building-sportsfacility",
            PRODUCT="product-airplane product-other product-ship product-software",
            EVENT="event-attack/battle/war/militaryconflict event-disaster event-protest",
            WORK="art-other art-film art-broadcastprogram",
            NONE="other-astronomything other-biologything other-disease other-language other-law other-award",
        ),
        ALL_TYPES,
    ),
}


def in_our_conventions(sentence: TaggedSentence, corpus: str) -> TaggedSentence:
    convention = CONVENTIONS[corpus]
    words = sentence.words
    tags = [_choice(convention.unmarked) if possible else "O" for possible in _could_be_in_a_name(words)]
    groups = group_spans(words)
    for start, end, label in tags_to_spans(sentence.tags):
        if label not in convention.types:
            continue
        span = Span(start, end, convention.types[label])
        # uner-en-ewt's own spans are the convention.
        tags[start:end] = sentence.tags[start:end] if corpus == "uner-en-ewt" else _span_tags(words, span, groups)
        if end < len(words) and "|" in tags[end]:
            tags[end] = _choice(tuple(kind for kind in convention.unmarked if kind != span.label))
    for start, end, _ in groups:
        if all("NORP" in tag.split("|") and "ORG" not in tag for tag in tags[start:end]):
            tags[start:end] = spans_to_tags([Span(0, end - start, "NORP")], end - start)
    return TaggedSentence(words, tags, sentence.document)


def _choice(types: tuple[str, ...]) -> str:
    return "|".join(("O", *types))


def _could_be_in_a_name(words: list[str]) -> list[bool]:
    capitalised = [word != word.lower() and word.lower().rstrip(".") not in _NEVER_NAMES for word in words]
    possible = []
    for at, word in enumerate(words):
        near_a_name = any(capitalised[max(1, at - 2) : at]) or any(capitalised[at + 1 : at + 2])
        may_link = (len(word) <= _LONGEST_LINK or word.isdigit()) and at + 1 < len(words)
        possible.append(capitalised[at] or (near_a_name and may_link))
    return possible


def _span_tags(words: list[str], span: Span, groups: list[Span]) -> list[str]:
    """The tags for one span of another corpus."""
    start, end, label = span
    name = words[start:end]
    if label == "NONE":
        return ["O"] * len(name)
    if (start, end, "NORP") in groups:
        label = "NORP"
    is_handle = name[0][0] in "@#" or words[start - 1] in ("@", "#")
    if label == _UNSURE or is_handle or "(" in name:
        return [_choice(ALL_TYPES)] * len(name)
    if label == _OTHER and len(name) > 1 and _EVENT_NOUNS & {name[0].lower(), name[-1].lower()}:
        label = "EVENT"
    is_common_noun = label == "PRODUCT" and name[-1].islower() and not any(map(str.isupper, name[0][1:]))
    if label == _OTHER or is_common_noun:
        return [_choice(FURTHER_TYPES)] * len(name)
    first, stop = 0, len(name)
    while stop - first > 1 and _is_no_part(name[first], label):
        first += 1
    if stop - first > 1 and name[-1] in ("'s", "’s") and label == "LOC":
        stop -= 1
    return spans_to_tags([Span(first, stop, label)], len(name))


def _is_no_part(first_word: str, label: str) -> bool:
    """uner-en-ewt leaves out a person's title, and an article in lower case."""
    is_title = first_word == "." or first_word.lower().rstrip(".") in _HONORIFICS
    return is_title if label == "PER" else first_word == "the"
