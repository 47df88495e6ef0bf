"""A user's own Python: loading it, and turning its character spans into tags."""

import importlib.util
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from numbers import Integral
from pathlib import Path
from typing import Any

from tagwright.errors import TagwrightError, brief
from tagwright.evals.dataset import Dataset, rename
from tagwright.evals.texts import Text
from tagwright.prompts.tagging.alignment import bare_edges
from tagwright.prompts.tagging.own import call_own
from tagwright.prompts.tagging.parsers import NO_TAG, Parsed
from tagwright.prompts.tagging.prompt import CodeFailed
from tagwright.spans import Span, spans_to_tags, tags_to_spans
from tagwright.task import task_named
from tagwright.text.normalise import encodable


def load_function(named: str | Callable[[str], Any]) -> Callable[[str], Any]:
    """Runs the file of FILE.py:FUNC. As for a script, the modules beside it can be imported."""
    if callable(named):
        return named
    file, _, name = named.rpartition(":")
    path = Path(file).resolve()
    spec = importlib.util.spec_from_file_location(f"tagwright_own_{path.stem}", path)
    if not name.isidentifier() or spec is None or spec.loader is None:
        raise TagwrightError(f"{brief(named)} names no function. Write it like ours.py:find_names.")
    if not path.is_file():
        raise TagwrightError(f"There is no file {file}. Check the path in {named}.")
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:  # it is the user's own program, and may fail in any way
        raise TagwrightError(f"{file} cannot be loaded: {type(error).__name__}: {error}. Mend it.") from None
    function: Callable[[str], Any] | None = getattr(module, name, None)
    if not callable(function):
        raise TagwrightError(f"{file} has no function {name}. Check its name.")
    return function


def spans_from(function: Callable[[str], Any], text: str) -> list[Span]:
    """In characters, each once, and without white space at their edges."""
    spans = []
    for start, end, label in call_own(function, text, {"start": Integral, "end": Integral, "label": str}):
        if not 0 <= start < end <= len(text):
            raise CodeFailed(f"it gave the span {start}-{end} for a text of {len(text)} characters")
        held = text[start:end]
        if held.strip():
            first = int(start) + len(held) - len(held.lstrip())
            spans.append(Span(first, first + len(held.strip()), encodable(label)))
    return list(dict.fromkeys(spans))


def tags_from_spans(spans: list[Span], text: Text, dataset: Dataset) -> list[Parsed]:
    """For each sentence of the text."""
    spans = [span._replace(label=rename(span.label, dataset.spec)) for span in spans]
    if task_named(dataset.task).marks_spans:
        return _entities([span for span in spans if span.label != "O"], text, dataset)
    # A word takes the tag of the span that holds its first character.
    tag_at = {at: span.label for span in reversed(spans) for at in range(span.start, span.end)}
    taggings = [[tag_at.get(start, NO_TAG) for start in sentence.starts] for sentence in text.sentences]
    return [Parsed(tags, list(filter(None, tags)), all(tags)) for tags in taggings]


def _entities(spans: list[Span], text: Text, dataset: Dataset) -> list[Parsed]:
    """Tags cannot hold a span that cuts a word, leaves its sentence or overlaps another. Those are `misplaced`."""
    parsed = [Parsed(["O"] * len(sentence.words), aligned=True) for sentence in text.sentences]
    sentence_ends = [sentence.ends[-1] for sentence in text.sentences]
    gold = [set(tags_to_spans(sentence.tags)) for sentence in text.sentences]
    asked = {tag.name for tag in dataset.tags}
    candidates = []
    for start, end, label in spans:
        number = min(bisect_right(sentence_ends, start), len(parsed) - 1)
        sentence = text.sentences[number]
        words = Span(bisect_right(sentence.ends, start), bisect_left(sentence.starts, end), label)
        fits = words.start < words.end and end <= sentence.ends[-1]
        if fits:
            first, last = sentence.starts[words.start], sentence.starts[words.end - 1]
            latest_start = first + bare_edges(text.text[first : sentence.ends[words.start]])[0]
            earliest_end = last + bare_edges(text.text[last : sentence.ends[words.end - 1]])[1]
            fits = start <= latest_start and end >= earliest_end
        # Where spans overlap, a right one keeps its credit, and a type that is not scored gives way.
        rank = (words not in gold[number], label not in dataset.scored_labels, start - end)
        candidates.append((rank, number, words, fits, text.text[start:end]))
    for _, number, words, fits, written in sorted(candidates):
        own = parsed[number]
        if fits and set(own.tags[words.start : words.end]) == {"O"}:
            length = words.end - words.start
            own.tags[words.start : words.end] = spans_to_tags([Span(0, length, words.label)], length)
        elif words.label in dataset.scored_labels:
            own.misplaced.append((written, words.label))
            own.aligned = False
        if words.label in asked:
            own.labels.append(words.label)
    return parsed
