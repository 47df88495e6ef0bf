"""JSON and JSONL corpora: words and tags, or text and character spans."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tagwright.errors import TagwrightError, brief
from tagwright.io.corpus.exports import (
    LeftOut,
    MarkedText,
    as_object,
    check_accepted,
    first_of,
    is_doccano,
    marked_text,
    task_key,
)
from tagwright.io.corpus.sentence import TaggedSentence
from tagwright.io.corpus.spans import Segmenter, tag_spans
from tagwright.io.files import fault, read_lines
from tagwright.task import Task

_PLACES_SHOWN = 10
_UNVISITED = "left out the last {} record(s), which have no labels, as doccano's unvisited documents have"
_TAKEN_AS_EMPTY = "took {} record(s) to hold no entities; if any is unvisited, export only approved ones from doccano"
_ADVICE = (
    'Give "words" and "tags", or "text" and "spans", or an export of Prodigy, Label Studio, doccano, spaCy or '
    "Hugging Face."
)


def json_records(path: Path, lines: list[str]) -> Iterator[tuple[str, Any]]:
    """Each record with its place, such as "line 3". The file holds one on each line, or one list of them."""
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if len(filled) > 1 and _is_json(filled[0][1]):
        for number, line in filled:
            yield f"line {number}", _parsed(path, line, number)
    elif filled:
        match _parsed(path, "\n".join(lines), 1):
            case [str(), dict()] as pair:
                yield f"line {filled[0][0]}", pair
            case list(records) | {"classes": list(), "annotations": list(records)} | {"data": list(records)}:
                yield from ((f"record {number}", record) for number, record in enumerate(records, 1))
            case record:
                yield f"line {filled[0][0]}", record


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _parsed(path: Path, text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deeply nested or too large")
        line = first_line + getattr(error, "lineno", 1) - 1
        raise fault(path, line, f"not JSON ({cause}). Write one record on each line, or one list of records.") from None


class _Entry(NamedTuple):
    place: str
    document: str | None
    content: TaggedSentence | MarkedText
    may_be_unvisited: bool = False
    """doccano exports a text that nobody has opened just as it does one with no entities."""


def read_records(
    path: Path, lines: list[str], task: Task, segment: Segmenter, report: Callable[[str], None]
) -> list[TaggedSentence]:
    sentences = []
    faults: list[str] = []
    notes: dict[str, list[str]] = defaultdict(list)  # what was done, and each place where it was
    entries = _entries(path, lines, task, faults, notes)
    while entries and entries[-1].may_be_unvisited:  # people label in order
        notes[_UNVISITED].insert(0, entries.pop().place)
    for place, document, content, may_be_unvisited in entries:
        if isinstance(content, TaggedSentence):
            sentences.append(content)
            continue
        try:
            tagged = tag_spans(content, document or place, segment)
        except ValueError as error:
            faults.append(f"{path}, {place}: {error}")
            continue
        sentences += tagged.sentences
        notes["dropped {} span(s) that overlap a longer one"] += [place] * tagged.overlaps
        notes["split {} word(s) at the edge of a span"] += [place] * tagged.split_words
        notes[_TAKEN_AS_EMPTY] += [place] * may_be_unvisited
    if faults:
        more = [f"{len(faults) - _PLACES_SHOWN} more records have faults."] if len(faults) > _PLACES_SHOWN else []
        raise TagwrightError("\n".join(faults[:_PLACES_SHOWN] + more))
    said = [f"{path}: {note.format(len(places))} ({_listed(places)})." for note, places in notes.items() if places]
    if said and not sentences:
        raise TagwrightError("\n".join([f"{path} holds no labelled sentence.", *said]))
    for note in said:
        report(note)
    return [sentence for sentence in sentences if sentence.words]


def _entries(path: Path, lines: list[str], task: Task, faults: list[str], notes: dict[str, list[str]]) -> list[_Entry]:
    entries: dict[object, _Entry] = {}
    for place, given in json_records(path, lines):
        try:
            record = as_object(given)
            check_accepted(record)
            document = None if record.get("doc") is None else str(record["doc"])
            if sentence := _from_words(record, task, document):
                entries[place] = _Entry(place, document, sentence)
            elif marked := marked_text(record):
                key = task_key(record) or place, marked.text
                if key in entries and isinstance(earlier := entries[key].content, MarkedText):
                    if "answer" in record:  # Prodigy's passes over one text may each mark another type
                        marked.spans += earlier.spans
                    notes["merged {} record(s) with an earlier one of the same task"].append(place)
                entries[key] = _Entry(place, document, marked, is_doccano(record) and not marked.spans)
            else:
                raise ValueError(f"it has the fields {brief(list(record))}, of no format that is read. {_ADVICE}")
        except LeftOut as kind:
            notes[f"left out {{}} record(s) that were {kind}"].append(place)
        except ValueError as error:
            faults.append(f"{path}, {place}: {error}")
    return list(entries.values())


def _listed(places: list[str]) -> str:
    distinct = list(dict.fromkeys(places))
    more = f" and {len(distinct) - _PLACES_SHOWN} more" if len(distinct) > _PLACES_SHOWN else ""
    return ", ".join(distinct[:_PLACES_SHOWN]) + more


def _from_words(record: dict[str, Any], task: Task, document: str | None) -> TaggedSentence | None:
    """None unless the record has words and a tag for each. A tag that is a number comes back as its digits."""
    words = first_of(record, "words", "tokens")
    tags = first_of(record, task.name, "tags", task.tags_field, "labels")
    are_spans = isinstance(tags, list) and "text" in record and all(isinstance(tag, list | dict) for tag in tags)
    if words is None or tags is None or are_spans:
        return None
    if isinstance(tags, list):
        tags = [str(tag) if type(tag) is int and tag >= 0 else tag for tag in tags]
    for items in (words, tags):
        if not isinstance(items, list) or not all(isinstance(item, str) and item for item in items):
            raise ValueError(f"{brief(items)} is not a list of strings. Write each word and each tag's name in quotes.")
    if len(words) != len(tags):
        raise ValueError(f"there are {len(words)} words and {len(tags)} tags. Give each word one tag.")
    return TaggedSentence(words, tags, document)


def tag_names_beside(path: Path, task: Task) -> list[str] | None:
    """Those in the dataset_info.json that Hugging Face saves with a data set, if the file's folder has one."""
    info = path.with_name("dataset_info.json")
    if not info.is_file():
        return None
    match _parsed(info, "".join(read_lines(info)), 1):
        case {"features": dict(features)}:
            match first_of(features, task.name, "tags", task.tags_field, "labels"):
                case {"feature": {"names": list(names)}} | [{"names": list(names)}]:
                    return list(map(str, names))
    return None
