"""A passage's tagged sentences with no text in them: offsets and tags, from which the text gives the words."""

import html

from pydantic_core import from_json, to_json

from tagwright.document import Sentence
from tagwright.text.normalise import encodable

# For each word that models read in another spelling: its number, and its `_recipe`.
_Respellings = list[tuple[int, list[int]]]
_HOLDS_TEXT = b"T"
_HOLDS_NO_TEXT = b"-"


def pack(sentences: list[Sentence]) -> bytes:
    """One byte for `holds_text`, and then JSON."""
    rows = []
    heading = _HOLDS_NO_TEXT
    for each in sentences:
        respellings = each.plain_words and _respellings(each.words, each.plain_words)
        if respellings and any(step < 0 for _, recipe in respellings for step in recipe):
            heading = _HOLDS_TEXT
        flags = each.escalated, each.unknown_script, each.other_language, each.language
        model = each.model and encodable(each.model)
        rows.append((each.tags, each.starts, each.ends, each.confidences, *flags, model, respellings))
    return heading + to_json(rows)


def holds_text(packed: bytes) -> bool:
    """True in the rare case that a plain word cannot be given by reference to the text. It must then stay in memory."""
    return packed.startswith(_HOLDS_TEXT)


def unpack(text: str, packed: bytes) -> list[Sentence]:
    sentences = []
    for tags, starts, ends, confidences, escalated, script, other, language, model, respellings in from_json(
        packed[1:]
    ):
        words = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        plain_words = _respelt(words, respellings) if respellings else None
        sentences.append(
            Sentence(
                words, tags, starts, ends, confidences, escalated, script, other, None, language, plain_words, model
            )
        )
    return sentences


def _respellings(words: list[str], plain_words: list[str]) -> _Respellings:
    pairs = enumerate(zip(words, plain_words, strict=True))
    return [(at, _recipe(word, plain)) for at, (word, plain) in pairs if word != plain]


def _respelt(words: list[str], respellings: _Respellings) -> list[str]:
    plain_words = words.copy()
    for at, recipe in respellings:
        written = _unescaped(words[at])
        plain_words[at] = "".join(written[step] if step >= 0 else chr(~step) for step in recipe)
    return plain_words


def _recipe(word: str, plain: str) -> list[int]:
    """Which of the written word's characters make the plain one. Any that it lacks is `~` its code point."""
    characters = iter(enumerate(_unescaped(word)))
    return [next((at for at, found in characters if found == wanted), ~ord(wanted)) for wanted in plain]


def _unescaped(word: str) -> str:
    """Twice, since exports often escape what was already escaped."""
    return html.unescape(html.unescape(word))
