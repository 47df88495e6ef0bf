"""Tagged documents as text, JSONL, CoNLL-U, CSV and HTML. Each writer gives one passage's part of a file."""

import csv
import io
import json
import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from operator import add
from typing import Any
from urllib.parse import quote

from tagwright import highlight
from tagwright.document import Document, Entity, Sentence
from tagwright.io.passage import Passage
from tagwright.task import task_named
from tagwright.text.normalise import printable

_ANSI_COLOURS = (31, 32, 33, 34, 35, 36, 91, 92, 94, 95, 96)
_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
# JSON allows these, but a terminal obeys the first range, and many readers take the last two for line ends.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029]")
_CSV_COLUMNS = (
    *("doc", "sentence_start", "word", "tag", "start", "end", "confidence", "unknown_script", "other_language"),
    *("language", "file", "sheet", "page", "row", "column", "lemma", "value"),
)
_CONTEXT = 300  # characters of its sentence on each side of an entity
_ENTITY_COLUMNS = (
    *("doc", "text", "label", "start", "end", "confidence", "value", "sentence", "unknown_script", "other_language"),
    *("language", "file", "sheet", "page", "row", "column"),
)


def json_line(record: Mapping[str, Any]) -> str:
    line = _JSON.encode(record) + "\n"
    if line.isascii() and "\x7f" not in line:
        return line
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


def one_line(text: object) -> str:
    line = str(text)
    return line.strip() if line.isprintable() and "  " not in line else " ".join(printable(line).split())


def text_cell(cell: object) -> object:
    """A cell with no control character, and with an apostrophe in front if a spreadsheet would run it as a formula."""
    if not isinstance(cell, str) or cell.isalnum():
        return cell
    if not cell.isprintable():
        cell = printable(cell)
    return f"'{cell}" if cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\n")) else cell


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _with_entities(document: Document) -> Iterator[tuple[Sentence, list[Entity]]]:
    """Sentences that share an entity, as the lines of an address do, are written as one."""
    starts = [entity.start for entity in document.entities]
    unfinished = None
    for sentence in document.sentences:
        if unfinished:
            sentence = _joined(unfinished, sentence)
        entities = document.entities[bisect_left(starts, sentence.starts[0]) : bisect_left(starts, sentence.ends[-1])]
        unfinished = sentence if entities and entities[-1].end > sentence.ends[-1] else None
        if not unfinished or sentence.ends[-1] == document.sentences[-1].ends[-1]:
            yield sentence, entities


def _joined(first: Sentence, second: Sentence) -> Sentence:
    return replace(
        first,
        words=first.words + second.words,
        plain_words=_words(first) + _words(second),
        tags=first.tags + second.tags,
        starts=first.starts + second.starts,
        ends=first.ends + second.ends,
        confidences=first.confidences and second.confidences and first.confidences + second.confidences,
        lemmas=first.lemmas and second.lemmas and first.lemmas + second.lemmas,
    )


def _word_tags(document: Document, sentence: Sentence, entities: list[Entity]) -> tuple[list[str], dict[int, str]]:
    """Tags that show just the entities that were asked for, and each entity's value by its first word."""
    if not task_named(document.task).marks_spans:
        return sentence.tags, {}
    tags = ["O"] * len(sentence.words)
    values = {}
    for entity in entities:
        first = bisect_right(sentence.ends, entity.start)
        stop = bisect_left(sentence.starts, entity.end)
        tags[first:stop] = [f"B-{entity.label}"] + [f"I-{entity.label}"] * (stop - first - 1)
        if entity.value is not None:
            values[first] = entity.value
    return tags, values


def _flags(sentence: Sentence) -> dict[str, str]:
    flags = {
        "unknown_script": sentence.unknown_script,
        "other_language": sentence.other_language,
        "language": sentence.language,
    }
    return {name: value for name, value in flags.items() if value}


def _words(sentence: Sentence) -> list[str]:
    """With no white space inside, which a word that a line end divided holds."""
    return sentence.plain_words or sentence.words


_plain_label = cache(one_line)


@cache
def _coloured_label(label: str) -> str:
    colour = _ANSI_COLOURS[zlib.crc32(label.encode()) % len(_ANSI_COLOURS)]
    return f"\x1b[{colour}m{one_line(label)}\x1b[0m"


def as_text(document: Document, passage: Passage, paint: Callable[[str], str] = _plain_label) -> str:
    title = one_line(passage.title())
    prefix = f"{title}\t" if title else ""
    lines = []
    for sentence, entities in _with_entities(document):
        if task_named(document.task).marks_spans:
            line = _marked_entities(document.text, sentence, entities, paint)
        else:
            line = _tagged_words(sentence, paint)
        lines.append(f"{prefix}{_warning(sentence)}{' '.join(line.split())}\n")
    return "".join(lines)


def _warning(sentence: Sentence) -> str:
    if sentence.unknown_script:
        return f"({sentence.unknown_script} script, unknown to the model: these tags are guesses) "
    if sentence.other_language:
        return f"(language {sentence.other_language}, unknown to the model: these tags are guesses) "
    return f"({sentence.language}) " if sentence.language else ""


def _marked_entities(text: str, sentence: Sentence, entities: list[Entity], paint: Callable[[str], str]) -> str:
    parts = []
    position = sentence.starts[0]
    for entity in entities:
        parts.append(f"{printable(text[position : entity.start])}[{printable(entity.text)}]({paint(entity.label)})")
        if entity.confidence is not None:
            parts.append(f"({entity.confidence:.2f})")
        if entity.value is not None:
            parts.append(f"{{{printable(entity.value)}}}")
        position = entity.end
    parts.append(printable(text[position : sentence.ends[-1]]))
    return "".join(parts)


def _tagged_words(sentence: Sentence, paint: Callable[[str], str]) -> str:
    cells = [f"{word}/{paint(tag)}" for word, tag in zip(_words(sentence), sentence.tags, strict=True)]
    if sentence.lemmas:
        cells = [f"{cell}/{lemma}" for cell, lemma in zip(cells, sentence.lemmas, strict=True)]
    if sentence.confidences:
        cells = [f"{cell}({confidence:.2f})" for cell, confidence in zip(cells, sentence.confidences, strict=True)]
    return " ".join(cells)


def as_jsonl(document: Document, passage: Passage) -> str:
    shift = passage.offset
    origin: dict[str, Any] = {"doc": passage.doc, **passage.place()}
    if passage.kept:
        origin["kept"] = passage.kept
    lines = []
    for sentence, entities in _with_entities(document):
        record = origin | {
            "words": sentence.words,
            "tags": _word_tags(document, sentence, entities)[0],
            "starts": [start + shift for start in sentence.starts] if shift else sentence.starts,
            "ends": [end + shift for end in sentence.ends] if shift else sentence.ends,
        }
        if sentence.lemmas:
            record["lemmas"] = sentence.lemmas
        if task_named(document.task).marks_spans:
            record["entities"] = [_entity_record(entity, shift) for entity in entities]
        if sentence.confidences:
            record["confidences"] = [round(confidence, 4) for confidence in sentence.confidences]
        record |= _flags(sentence)
        if sentence.escalated:
            record["escalated"] = True
        record["model"] = document.model
        lines.append(json_line(record))
    return "".join(lines)


def _entity_record(entity: Entity, shift: int) -> dict[str, Any]:
    record = {"text": entity.text, "label": entity.label, "start": entity.start + shift, "end": entity.end + shift}
    if entity.confidence is not None:
        record["confidence"] = round(entity.confidence, 4)
    if entity.value is not None:
        record["value"] = entity.value
    if entity.by_rule:
        record["source"] = "rule"
    return record


def as_conllu(document: Document, passage: Passage) -> str:
    place = passage.place()
    # Rows may share an id, so a sentence is named by its place. A sent_id may hold no space and no slash.
    escaped_place = [quote(str(part), safe="", errors="backslashreplace") for part in place.values()]
    id_prefix = ":".join(escaped_place) or "1"
    facts = place | {f"kept_{'_'.join(name.replace('=', ' ').split())}": each for name, each in passage.kept.items()}
    lines = []
    if document.sentences and not passage.continues:
        lines.append(f"# newdoc id = {one_line(passage.doc)}")
    for sentence, entities in _with_entities(document):
        comments = {
            "sent_id": f"{id_prefix}-{passage.offset + sentence.starts[0]}",
            "text": _spelt_out(sentence),
            **facts,
            **_flags(sentence),
        }
        lines += [one_line(f"# {name} = {value}") for name, value in comments.items()]
        lines += _conllu_words(document, sentence, entities, passage.offset)
        lines.append("")
    return "\n".join([*lines, ""])


def _spelt_out(sentence: Sentence) -> str:
    """CoNLL-U's `text` must be just the words and the spaces between them."""
    gaps = ["" if end == start else " " for end, start in zip(sentence.ends, [*sentence.starts[1:], -1], strict=True)]
    return "".join(map(add, _words(sentence), gaps))


def _conllu_words(document: Document, sentence: Sentence, entities: list[Entity], shift: int) -> Iterator[str]:
    task = task_named(document.task)
    tags, values = _word_tags(document, sentence, entities)
    last_end = sentence.ends[-1]
    next_starts = [*sentence.starts[1:], last_end if document.text[last_end : last_end + 1].strip() else None]
    notes = [
        f"{'SpaceAfter=No|' if next_start == end else ''}TokenRange={shift + start}:{shift + end}"
        for start, end, next_start in zip(sentence.starts, sentence.ends, next_starts, strict=True)
    ]
    for at, value in values.items():
        notes[at] += f"|Value={value}"
    if task.marks_spans:
        notes = [f"NER={tag}|{note}" for tag, note in zip(tags, notes, strict=True)]
    if sentence.confidences:
        notes = [f"Confidence={each:.4f}|{note}" for each, note in zip(sentence.confidences, notes, strict=True)]
    blank = ["_"] * len(tags)
    columns = [list(map(str, range(1, len(tags) + 1))), _words(sentence), sentence.lemmas or blank, *[blank] * 6, notes]
    if not task.marks_spans:
        columns[task.conllu_column] = tags
    return map("\t".join, zip(*columns, strict=True))


def _csv_heading(own_columns: tuple[str, ...], kept_columns: Iterable[str]) -> str:
    kept = [f"kept_{name}" if name.casefold() in own_columns else name for name in kept_columns]
    return csv_lines([map(text_cell, [*own_columns, *kept])])


def _csv_cell(cell: object) -> str:
    """Lines are put together from these, since most of each line repeats."""
    if not isinstance(cell, str):
        return "" if cell is None else str(cell)
    return cell if cell.isalnum() or not cell else _quoted_cell(cell)


@lru_cache(1024)
def _quoted_cell(cell: str) -> str:
    return csv_lines([[text_cell(cell)]]).removesuffix("\r\n")


def _csv_cells(*cells: object) -> str:
    return ",".join(map(_csv_cell, cells))


def _csv_origin(passage: Passage) -> tuple[str, str, str]:
    """Its document, its place, and a line's end with its kept columns. Those must be all that the heading has."""
    place = _csv_cells(passage.file, passage.sheet, passage.page, passage.row, passage.column)
    kept = [_JSON.encode(each) if isinstance(each, list | dict) else each for each in passage.kept.values()]
    return _csv_cell(passage.doc), place, _csv_cells(None, *kept) + "\r\n"


def as_entity_rows(document: Document, passage: Passage) -> str:
    if not document.entities:
        return ""
    doc, place, ending = _csv_origin(passage)
    lines = []
    for sentence, entities in _with_entities(document):
        flags = sentence.unknown_script, sentence.other_language, sentence.language
        for entity in entities:
            # A list of names may be one sentence of any length, which must not be repeated whole for each.
            start = max(sentence.starts[0], entity.start - _CONTEXT)
            context = one_line(document.text[start : min(sentence.ends[-1], entity.end + _CONTEXT)])
            extent = passage.offset + entity.start, passage.offset + entity.end
            confidence = None if entity.confidence is None else round(entity.confidence, 4)
            found = _csv_cells(one_line(entity.text), entity.label, *extent, confidence, entity.value, context, *flags)
            lines.append(f"{doc},{found},{place}{ending}")
    return "".join(lines)


def as_csv(document: Document, passage: Passage) -> str:
    doc, place, ending = _csv_origin(passage)
    shift = passage.offset
    lines = []
    for sentence, entities in _with_entities(document):
        tags, values = _word_tags(document, sentence, entities)
        opening = f"{doc},{shift + sentence.starts[0]}"
        flags = _csv_cells(sentence.unknown_script, sentence.other_language, sentence.language)
        for at, word in enumerate(_words(sentence)):
            start, end = shift + sentence.starts[at], shift + sentence.ends[at]
            tagged = f"{_csv_cell(word)},{_csv_cell(tags[at])},{start},{end}"
            confidence = round(sentence.confidences[at], 4) if sentence.confidences else ""
            lemma = _csv_cell(sentence.lemmas[at]) if sentence.lemmas else ""
            value = _csv_cell(values[at]) if at in values else ""
            lines.append(f"{opening},{tagged},{confidence},{flags},{place},{lemma},{value}{ending}")
    return "".join(lines)


def as_html(document: Document, passage: Passage) -> str:
    """A heading marks each document, page and cell, but not each paragraph."""
    if passage.in_prose:
        title = "" if passage.continues else replace(passage, row=None).title()
    else:
        title = "" if passage.offset else passage.title()
    return printable(highlight.document_html(document, title or None))


@dataclass(frozen=True)
class Format:
    write: Callable[[Document, Passage], str]
    file_endings: tuple[str, ...]
    heading: Callable[[Iterable[str]], str] = lambda kept_columns: ""
    legend: Callable[[Mapping[str, int], str, Iterable[highlight.Doubt]], str] | None = None
    """Ends the file. It takes the count of each label, the model's name, and the least sure tags."""


FORMATS = {
    "text": Format(as_text, ("txt",)),
    "colour": Format(partial(as_text, paint=_coloured_label), ("txt",)),
    "jsonl": Format(as_jsonl, ("jsonl", "ndjson")),
    "conllu": Format(as_conllu, ("conllu",)),
    "csv": Format(as_csv, ("csv",), partial(_csv_heading, _CSV_COLUMNS)),
    "entities": Format(as_entity_rows, ("csv",), partial(_csv_heading, _ENTITY_COLUMNS)),
    "html": Format(as_html, ("html", "htm"), lambda kept_columns: highlight.PAGE_START, highlight.page_end),
}
