"""Tagged documents as text, JSONL, CoNLL-U, CSV and HTML. Each writer gives one document's part of a file."""

import csv
import io
import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any

from tagwright.document import Document
from tagwright.highlight import script_warning
from tagwright.spans import tags_to_spans
from tagwright.task import task_named
from tagwright.text.normalise import printable

_ANSI_COLOURS = (31, 32, 33, 34, 35, 36, 91, 92, 94, 95, 96)
_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


@dataclass(slots=True)
class Origin:
    """Where a document's text came from."""

    doc: str | int
    """The row's own id; else its number, or its file."""
    file: str | None = None
    row: int | None = None
    offset: int = 0
    """Of this part within a long text file; it is added to every offset that is written."""


def as_text(document: Document, origin: Origin, colour: bool = False) -> str:
    def paint(label: str) -> str:
        return (
            f"\x1b[{_ANSI_COLOURS[zlib.crc32(label.encode()) % len(_ANSI_COLOURS)]}m{label}\x1b[0m" if colour else label
        )

    lines, source = [], f"{origin.doc}\t" * (origin.row is not None or origin.file is not None)
    for sentence in document.sentences:
        if task_named(document.task).marks_spans:
            line = "".join(
                f"[{printable(text)}]({paint(label)})" if label else printable(text)
                for text, label in document.marked_runs(sentence)
            )
        else:
            sureness = (
                [f"({each:.2f})" for each in sentence.confidences]
                if sentence.confidences
                else [""] * len(sentence.tags)
            )
            line = " ".join(
                f"{word}/{paint(tag)}{sure}"
                for word, tag, sure in zip(sentence.words, sentence.tags, sureness, strict=True)
            )
        lines.append(f"{printable(source)}{script_warning(sentence.unknown_script)}{' '.join(line.split())}\n")
    return "".join(lines)


def as_jsonl(document: Document, origin: Origin) -> str:
    lines, shift = [], origin.offset
    place = {
        name: value
        for name, value in (("doc", origin.doc), ("file", origin.file), ("row", origin.row))
        if value is not None
    }
    entities = iter(document.entities)
    for sentence in document.sentences:
        starts, ends = (
            [each + shift for each in offsets] if shift else offsets for offsets in (sentence.starts, sentence.ends)
        )
        record: dict[str, Any] = {
            **place,
            "words": sentence.words,
            "tags": sentence.tags,
            "starts": starts,
            "ends": ends,
        }
        if task_named(document.task).marks_spans:
            record["entities"] = [
                {"text": each.text, "label": each.label, "start": each.start + shift, "end": each.end + shift}
                for each in (next(entities) for _ in tags_to_spans(sentence.tags))
            ]
        if sentence.confidences:
            record["confidences"] = [round(each, 4) for each in sentence.confidences]
        if sentence.unknown_script:
            record["unknown_script"] = sentence.unknown_script
        if sentence.escalated:
            record["escalated"] = True
        record["model"] = document.model
        # Many readers take these three for line ends.
        lines.append(
            _JSON.encode(record).replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
            + "\n"
        )
    return "".join(lines)


def as_conllu(document: Document, origin: Origin) -> str:
    name = " ".join(str(origin.doc).split())
    lines = [f"# newdoc id = {name}"] * (origin.offset == 0 and bool(document.sentences))
    for sentence in document.sentences:
        lines.append(f"# sent_id = {name}-{origin.offset + sentence.starts[0]}")
        lines.append(f"# text = {' '.join(document.text[sentence.starts[0] : sentence.ends[-1]].split())}")
        lines += [f"# unknown_script = {sentence.unknown_script}"] * bool(sentence.unknown_script)
        for at, (word, tag, start, end) in enumerate(
            zip(sentence.words, sentence.tags, sentence.starts, sentence.ends, strict=True)
        ):
            notes = [f"Confidence={sentence.confidences[at]:.4f}"] if sentence.confidences else []
            notes += [f"NER={tag}"] * (task_named(document.task).marks_spans) + ["SpaceAfter=No"] * bool(
                document.text[end : end + 1].strip()
            )
            notes.append(f"TokenRange={origin.offset + start}:{origin.offset + end}")
            upos, xpos = (tag if document.task == task else "_" for task in ("upos", "xpos"))
            lines.append(f"{at + 1}\t{word}\t_\t{upos}\t{xpos}\t_\t_\t_\t_\t{'|'.join(notes)}")
        lines.append("")
    return "".join(line + "\n" for line in lines)


def inert(cell: object) -> object:
    """A cell that a spreadsheet would run as a formula gets an apostrophe in front."""
    return (
        f"'{cell}"
        if isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "\n"))
        else cell
    )


def as_csv(document: Document, origin: Origin) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        (
            inert(origin.doc),
            origin.offset + sentence.starts[0],
            inert(sentence.words[at]),
            inert(sentence.tags[at]),
            origin.offset + sentence.starts[at],
            origin.offset + sentence.ends[at],
            round(sentence.confidences[at], 4) if sentence.confidences else "",
            sentence.unknown_script,
        )
        for sentence in document.sentences
        for at in range(len(sentence.words))
    )
    return text.getvalue()


def as_html(document: Document, origin: Origin) -> str:
    named = origin.offset == 0 and (origin.row is not None or origin.file is not None)
    heading = f"<h3>{escape(str(origin.doc))}</h3>\n" if named else ""
    return heading + document._repr_html_()


@dataclass(frozen=True)
class Format:
    write: Callable[[Document, Origin], str]
    heading: str = ""


FORMATS = {
    "text": Format(as_text),
    "colour": Format(lambda document, origin: as_text(document, origin, colour=True)),
    "jsonl": Format(as_jsonl),
    "conllu": Format(as_conllu),
    "csv": Format(as_csv, "doc,sentence_start,word,tag,start,end,confidence,unknown_script\r\n"),
    "html": Format(as_html, '<!doctype html>\n<meta charset="utf-8">\n<title>Tagged text</title>\n'),
}
