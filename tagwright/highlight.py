"""Tagged text as HTML, for a notebook or for a page of its own."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from html import escape
from itertools import chain, compress, count, pairwise, repeat
from typing import NamedTuple, Protocol

from tagwright.tagsets import ENTITY_TYPES, UPOS, XPOS
from tagwright.task import task_named

UNSURE_BELOW = 0.8
LEAST_SURE_LISTED = 10
_BLANK_LINE = re.compile(r"\n\s*\n")
# A list's item, a quoted line, or a field or speaker with its colon.
_OWN_LINE = re.compile(r"\s*(?:[-*•>|]|\d+[.)]|[A-Z][\w-]*:)\s")
_SENTENCE_END = re.compile(r"[.!?:।。][\"'”’)]?\s*$")
_MARGINS = range(40, 140)
# Hues that the eye tells apart, each far from those before it. Further labels take them again in other tones.
_HUES = (215, 25, 130, 300, 52, 180, 350, 262, 85)
_TONES = ("90% 55%", "90% 28%", "35% 70%", "100% 75%", "30% 35%", "55% 50%")
_MEANINGS = {label: tag.meaning for tagset in (XPOS, UPOS, ENTITY_TYPES) for label, tag in tagset.items()}

# Tints are translucent, so that they suit a light or a dark background. Colour never says anything alone.
_MARK_STYLE = """
.tagged p { line-height: 2.1; white-space: pre-line; overflow-wrap: anywhere; }
.tagged mark { color: inherit; background: hsl(var(--colour) / .3); border: 1px solid hsl(var(--colour));
  border-radius: 4px; padding: 0 4px; display: inline-block; line-height: 1.5; }
.tagged mark.unsure { border: 2px dashed currentColor; }
.tagged mark small { font-size: .68em; font-weight: 600; white-space: nowrap; }
.tagged mark data { font-weight: 400; }
.tagged.words mark { display: inline-flex; flex-direction: column; align-items: center; line-height: 1.3;
  margin: 2px 0; vertical-align: top; }
.tagged .warning { font-size: .85em; }
"""
_PAGE_STYLE = """
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 52rem; margin: 0 auto; padding: 1rem;
  display: flex; flex-direction: column; }
h1 { font-size: 1.4rem; margin: 0; }
h2 { font-size: 1rem; margin: 1.6rem 0 0; overflow-wrap: anywhere; }
header { order: -1; border-bottom: 1px solid GrayText; overflow-wrap: anywhere; }
header ol { columns: 16rem; font-size: .9rem; }
mark:target { outline: 3px solid CanvasText; outline-offset: 2px; scroll-margin: 40vh; }
header ul { display: flex; flex-wrap: wrap; gap: .5rem 1.2rem; list-style: none; padding: 0; font-size: .9rem; }
body:not(:has(data)) .about-confidence { display: none; }
"""
PAGE_START = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Tagged text</title>
<style>{_PAGE_STYLE}{_MARK_STYLE}</style>
<main>
"""


# A document shows itself through this module, so its classes are described here and not imported.
class _Sentence(Protocol):
    tags: list[str]
    starts: list[int]
    ends: list[int]
    confidences: list[float] | None
    unknown_script: str | None
    other_language: str | None


class _Entity(Protocol):
    label: str
    start: int
    end: int
    confidence: float | None


class _Document(Protocol):
    text: str
    task: str

    @property
    def sentences(self) -> Sequence[_Sentence]: ...

    @property
    def entities(self) -> Sequence[_Entity]: ...


# A start, an end, a label and perhaps a confidence.
_Mark = tuple[int, int, str, float | None]


class Doubt(NamedTuple):
    """A mark for the page's list of the least sure. The least sure sorts first."""

    confidence: float
    anchor: str
    text: str
    label: str


def label_counts(document: _Document) -> Counter[str]:
    return Counter(label for _, _, label, _ in _marks(document))


def least_sure(document: _Document) -> list[Doubt]:
    return sorted(_doubts(document).values())


def notebook_html(document: _Document) -> str:
    colours = _colours(label_counts(document))
    return f'<style>{_MARK_STYLE}</style>\n<div style="{colours}">{document_html(document)}</div>'


def document_html(document: _Document, heading: str | None = None) -> str:
    """One part of a page, between `PAGE_START` and `page_end`."""
    text = "".join(map(_unwrapped, re.split(f"({_BLANK_LINE.pattern})", document.text)))
    doubts = _doubts(document)
    replacements = [
        (sentence.starts[0], sentence.starts[0], f'<em class="warning">{escape(warning)}</em>')
        for sentence in document.sentences
        if (warning := _warning(sentence))
    ]
    for mark in _marks(document):
        start, end, label, confidence = mark
        replacements.append((start, end, _mark_html(text[start:end], label, confidence, doubts.get(mark))))

    parts = []
    position = 0
    for start, end, html in sorted(replacements):
        parts.append(_unmarked_html(text[position:start]))
        parts.append(html)
        position = max(position, end)
    parts.append(_unmarked_html(text[position:].rstrip()))
    paragraphs = f'<p dir="auto">{"".join(parts).lstrip()}</p>'.removeprefix('<p dir="auto"></p>')

    title = "" if heading is None else f"<h2>{escape(heading)}</h2>\n"
    layout = "entities" if task_named(document.task).marks_spans else "words"
    return f'{title}<div class="tagged {layout}">{paragraphs}</div>\n'


def page_end(counts: Mapping[str, int], model: str, doubts: Iterable[Doubt] = ()) -> str:
    """The legend and the colours. They are known only once the text is written, so the style sheet moves them up."""
    items = []
    for label, uses in Counter(counts).most_common():
        meaning = escape(_MEANINGS.get(label, "").partition(":")[0])
        items.append(f"<li><mark {_style(label)}>{escape(label)}</mark> {meaning} <b>{uses:,}</b></li>")
    legend = f'<ul aria-label="Legend">{"".join(items)}</ul>' if items else "<p>Nothing was found.</p>"
    links = [
        f'<li><a href="#{doubt.anchor}">{escape(doubt.text)}</a> {escape(doubt.label)} {doubt.confidence:.2f}</li>'
        for doubt in sorted(set(doubts))[:LEAST_SURE_LISTED]
    ]
    listed = f"<h2>The least sure</h2><ol>{''.join(links)}</ol>" if links else ""
    return (
        f"</main>\n<style>:root {{ {_colours(counts)} }}</style>\n"
        f'<header class="tagged"><h1>Tagged text</h1>\n<div>Tagged by Tagwright with {escape(model)}.\n'
        '<span class="about-confidence">The number beside a tag is its probability. '
        f"A dashed border marks those under {UNSURE_BELOW}.</span></div>\n{legend}\n{listed}\n</header>\n</html>\n"
    )


def _unwrapped(paragraph: str) -> str:
    """With a space for each line end that only a margin caused: the next word had no room. Offsets stay."""
    lines = paragraph.split("\n")
    width = max(map(len, lines))
    wraps = [
        len(line) + 1 + len(following.lstrip().partition(" ")[0]) > 0.85 * width and not _OWN_LINE.match(following)
        for line, following in pairwise(lines)
    ]
    # The longest line always looks full, so some line must also break off within a sentence.
    if width not in _MARGINS or all(map(_SENTENCE_END.search, compress(lines, wraps))):
        return paragraph
    joined = (
        f"{line.replace(chr(13), ' ')} " if is_wrap else f"{line}\n"
        for line, is_wrap in zip(lines, wraps, strict=False)
    )
    return "".join(joined) + lines[-1]


def _doubts(document: _Document) -> dict[_Mark, Doubt]:
    """Guesses in a foreign sentence have a confidence of 0 and a warning of their own, and would fill the list."""
    unsure = [(sure, start, end, label) for start, end, label, sure in _marks(document) if sure and sure < UNSURE_BELOW]
    doubts: dict[_Mark, Doubt] = {}
    for confidence, start, end, label in sorted(unsure)[:LEAST_SURE_LISTED]:
        anchor = f"at-{zlib.crc32(document.text.encode(errors='replace')):x}-{start}"
        words = "".join(each if each.isprintable() else " " for each in document.text[start:end])
        doubts[start, end, label, confidence] = Doubt(confidence, anchor, words, label)
    return doubts


def _marks(document: _Document) -> Iterator[_Mark]:
    if task_named(document.task).marks_spans:
        return ((entity.start, entity.end, entity.label, entity.confidence) for entity in document.entities)
    return chain.from_iterable(
        zip(sentence.starts, sentence.ends, sentence.tags, sentence.confidences or repeat(None), strict=False)
        for sentence in document.sentences
    )


def _warning(sentence: _Sentence) -> str:
    if sentence.unknown_script:
        return f"({sentence.unknown_script} script, unknown to the model: these tags are guesses) "
    if sentence.other_language:
        return f"(language {sentence.other_language}, unknown to the model: these tags are guesses) "
    return ""


def _unmarked_html(text: str) -> str:
    return text if text in ("", " ") else _BLANK_LINE.sub('</p>\n<p dir="auto">', escape(text))


def _mark_html(text: str, label: str, confidence: float | None, doubt: Doubt | None) -> str:
    attributes, caption = _style(label), _escaped_label(label)
    if confidence is not None:
        caption += f' <data value="{confidence:.4f}">{confidence:.2f}</data>'
        if confidence < UNSURE_BELOW:
            attributes += ' class="unsure"'
    if doubt:
        attributes += f' id="{doubt.anchor}" tabindex="-1"'
    return f"<mark {attributes}>{text if text.isalnum() else escape(text)} <small>{caption}</small></mark>"


def _colours(counts: Mapping[str, int]) -> str:
    """A variable for each label. The commonest get the clearest colours, and PER, ORG and LOC always the same."""
    labels = [label for label, _ in Counter(counts).most_common()]
    if not ENTITY_TYPES.keys().isdisjoint(labels):
        labels = list(dict.fromkeys([*ENTITY_TYPES, *labels]))
    palette = (f"{hue + shift} {tone}" for shift in count(0, 7) for tone in _TONES for hue in _HUES)
    return " ".join(f"{_variable(label)}: {colour};" for label, colour in zip(labels, palette, strict=False))


_escaped_label = cache(escape)


@cache
def _style(label: str) -> str:
    return f'style="--colour:var({_variable(label)})"'


def _variable(label: str) -> str:
    return f"--label-{label.encode(errors='replace').hex()}"
