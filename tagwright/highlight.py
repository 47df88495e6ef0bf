"""Tagged text as HTML, for a notebook or for a page of its own."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple, Protocol

from tagwright.tagsets import ENTITY_TYPES, UPOS, XPOS
from tagwright.task import task_named

UNSURE_BELOW = 0.8
_BLANK_LINE = re.compile(r"\n\s*\n")
# Steps of the golden angle keep the hues of one tag set far apart.
_HUES = {
    label: (210 + 137 * number) % 360 for tagset in (XPOS, UPOS, ENTITY_TYPES) for number, label in enumerate(tagset)
}

# Tints are translucent, so that they suit a light or a dark background. Colour never says anything alone.
_MARK_STYLE = """
.tagged p { line-height: 2.1; white-space: pre-line; overflow-wrap: anywhere; }
.tagged mark { color: inherit; background: hsl(var(--hue) 80% 55% / .22); border: 1px solid hsl(var(--hue) 55% 50%);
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


class _Mark(NamedTuple):
    start: int
    end: int
    label: str
    confidence: float | None


def script_warning(unknown_script: str | None) -> str:
    return f"({unknown_script} script, unknown to the model: these tags are guesses) " if unknown_script else ""


def label_counts(document: _Document) -> Counter[str]:
    return Counter(mark.label for mark in _marks(document))


def notebook_html(document: _Document) -> str:
    return f"<style>{_MARK_STYLE}</style>\n{document_html(document)}"


def document_html(document: _Document, heading: str | None = None) -> str:
    """One part of a page, between `PAGE_START` and `page_end`."""
    text = document.text
    replacements = [
        (sentence.starts[0], sentence.starts[0], f'<em class="warning">{escape(warning)}</em>')
        for sentence in document.sentences
        if (warning := _warning(sentence))
    ]
    replacements += [(mark.start, mark.end, _mark_html(text[mark.start : mark.end], mark)) for mark in _marks(document)]

    parts = []
    position = 0
    for start, end, html in sorted(replacements):
        parts.append(_BLANK_LINE.sub('</p>\n<p dir="auto">', escape(text[position:start])))
        parts.append(html)
        position = max(position, end)
    parts.append(_BLANK_LINE.sub('</p>\n<p dir="auto">', escape(text[position:].rstrip())))
    paragraphs = f'<p dir="auto">{"".join(parts).lstrip()}</p>'.removeprefix('<p dir="auto"></p>')

    title = "" if heading is None else f"<h2>{escape(heading)}</h2>\n"
    layout = "entities" if task_named(document.task).marks_spans else "words"
    return f'{title}<div class="tagged {layout}">{paragraphs}</div>\n'


def page_end(counts: Mapping[str, int], model: str) -> str:
    """The legend. Its counts are known only once the text is written, so the style sheet moves it to the top."""
    meanings = {label: tag.meaning for tagset in (XPOS, UPOS, ENTITY_TYPES) for label, tag in tagset.items()}
    items = []
    for label, count in Counter(counts).most_common():
        meaning = escape(meanings.get(label, "").partition(":")[0])
        items.append(f'<li><mark style="--hue:{_hue(label)}">{escape(label)}</mark> {meaning} <b>{count:,}</b></li>')
    legend = f'<ul aria-label="Legend">{"".join(items)}</ul>' if items else "<p>Nothing was found.</p>"
    return (
        f'</main>\n<header class="tagged"><h1>Tagged text</h1>\n<div>Tagged by Tagwright with {escape(model)}.\n'
        '<span class="about-confidence">The number beside a tag is its probability. '
        f"A dashed border marks those under {UNSURE_BELOW}.</span></div>\n{legend}\n</header>\n</html>\n"
    )


def _marks(document: _Document) -> Iterator[_Mark]:
    if task_named(document.task).marks_spans:
        for entity in document.entities:
            yield _Mark(entity.start, entity.end, entity.label, entity.confidence)
        return
    for sentence in document.sentences:
        for index, tag in enumerate(sentence.tags):
            confidence = sentence.confidences[index] if sentence.confidences else None
            yield _Mark(sentence.starts[index], sentence.ends[index], tag, confidence)


def _warning(sentence: _Sentence) -> str:
    if sentence.other_language and not sentence.unknown_script:
        return f"(language {sentence.other_language}, unknown to the model: these tags are guesses) "
    return script_warning(sentence.unknown_script)


def _mark_html(text: str, mark: _Mark) -> str:
    label = escape(mark.label)
    attributes = f'style="--hue:{_hue(mark.label)}"'
    if mark.confidence is not None:
        label += f' <data value="{mark.confidence:.4f}">{mark.confidence:.2f}</data>'
        if mark.confidence < UNSURE_BELOW:
            attributes += ' class="unsure"'
    return f"<mark {attributes}>{escape(text)} <small>{label}</small></mark>"


def _hue(label: str) -> int:
    return _HUES.get(label, zlib.crc32(label.encode(errors="replace")) % 360)
