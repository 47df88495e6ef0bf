"""JSONL corpora: words and tags, or text and character spans."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from tagwright.document import Sentence
from tagwright.errors import TagwrightError, brief
from tagwright.io.corpus.sentence import TaggedSentence
from tagwright.io.files import fault, read_json_lines
from tagwright.spans import Span, spans_to_tags
from tagwright.task import task_named

Segmenter = Callable[[str], list[Sentence]]
_FAULTS_SHOWN = 10


def read_records(path: Path, lines: list[str], task: str, segment: Segmenter) -> list[TaggedSentence]:
    sentences, faults = [], []
    for number, record in read_json_lines(path, lines):
        record = {key.lower(): value for key, value in record.items()}
        words = _first(record, "words", "tokens")
        tags = _first(record, task, "tags", task_named(task).tags_field, "labels")
        spans = _first(record, "spans", "entities", "label", "labels")
        document = None if record.get("doc") is None else str(record["doc"])
        try:
            if words is not None and tags is not None:
                sentences.append(_from_words(words, tags, document))
            elif isinstance(record.get("text"), str) and isinstance(spans, list):
                sentences += _from_spans(record["text"], spans, document or f"line {number}", segment)
            else:
                raise ValueError(
                    f'it has the fields {brief(list(record))}. Give "words" and "tags", or "text" and "spans".'
                )
        except ValueError as error:
            faults.append(str(fault(path, number, str(error))))
    if faults:
        more = [f"{len(faults) - _FAULTS_SHOWN} more lines have faults."] if len(faults) > _FAULTS_SHOWN else []
        raise TagwrightError("\n".join(faults[:_FAULTS_SHOWN] + more))
    return [sentence for sentence in sentences if sentence.words]


def _first(record: dict[str, Any], *names: str) -> Any:
    return next((record[name] for name in names if name in record), None)


def _from_words(words: Any, tags: Any, document: str | None) -> TaggedSentence:
    for items in (words, tags):
        if not isinstance(items, list) or not all(isinstance(item, str) and item for item in items):
            raise ValueError(f"{brief(items)} is not a list of strings. Write each word and each tag's name in quotes.")
    if len(words) != len(tags):
        raise ValueError(f"there are {len(words)} words and {len(tags)} tags. Give each word one tag.")
    return TaggedSentence(words, tags, document)


def _character_span(text: str, span: Any) -> tuple[int, int, str]:
    parts = [span.get("start"), span.get("end"), _first(span, "label", "type")] if isinstance(span, dict) else span
    match parts:
        case [int(start), int(end), str(label)] if label and 0 <= start < end <= len(text) and text[start:end].strip():
            return start, end, label
    raise ValueError(f"{brief(span)} is not a span of this text of {len(text)} characters. Write [start, end, label].")


def _from_spans(text: str, given: list[Any], document: str, segment: Segmenter) -> list[TaggedSentence]:
    split = segment(text)
    words = [word for sentence in split for word in sentence.words]
    starts = [start for sentence in split for start in sentence.starts]
    ends = [end for sentence in split for end in sentence.ends]
    spans: list[Span] = []
    for start, end, label in sorted({_character_span(text, span) for span in given}):
        first, stop = bisect_right(ends, start), bisect_left(starts, end)
        about = f"the span {start}-{end} ({brief(text[start:end])})"
        if first >= stop:
            raise ValueError(f"{about} holds no word. Remove it.")
        # A span that leaves out the full stop of "Inc." or "U.S." still means that word.
        if starts[first] < start or text[end : ends[stop - 1]] not in ("", "."):
            cut = words[first if starts[first] < start else stop - 1]
            raise ValueError(f'{about} cuts the word {brief(cut)}. Move its edge, or give "words" and "tags".')
        if spans and spans[-1].end > first:
            raise ValueError(f"{about} overlaps the one before. Keep one of them.")
        spans.append(Span(first, stop, label))
    tags = spans_to_tags(spans, len(words))
    # A sentence end inside an entity is the segmenter's mistake.
    cuts = [cut for cut in accumulate(len(each.words) for each in split) if cut == len(tags) or tags[cut][0] != "I"]
    return [TaggedSentence(words[first:stop], tags[first:stop], document) for first, stop in pairwise([0, *cuts])]
