"""Which labelled format a file is in, if any. It is decided first, so that a fault is never taken for prose."""

from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from tagwright.errors import TagwrightError
from tagwright.io.corpus import conllu
from tagwright.io.corpus.exports import SPAN_FIELDS, as_object
from tagwright.io.corpus.inline import ENTITY, is_slashed
from tagwright.io.corpus.records import json_records
from tagwright.io.corpus.rows import Row, csv_separator, header_place, plain_rows
from tagwright.io.corpus.sentence import LOOSE_ENTITY_TAG
from tagwright.io.files import kind_of, read_lines
from tagwright.tagsets import UPOS

Format = Literal["records", "conllu", "marked", "slashed", "columns"]

_DOCUMENTS = ("md", "markdown", "pdf", "docx", "xlsx", "xls", "html", "htm", "xhtml", "eml")
_AS_COLUMNS = "Export it as CoNLL, with a word, a tab and a tag on each line."
_AS_JSONL = "Save it as JSONL, with `dataset.to_json(path)`."
# By a file's ending: what it is, and the next step.
_NOT_READ = {
    "spacy": ("spaCy's DocBin", "Write each `doc.to_json()` on a line of a JSONL file."),
    "ann": ("brat's stand-off format", "Convert it with brat's anntoconll.py."),
    "xmi": ("UIMA's XMI", _AS_COLUMNS),
    "xml": ("XML", _AS_COLUMNS),
    "parquet": ("Parquet", _AS_JSONL),
    "arrow": ("Arrow", _AS_JSONL),
    "py": ("Python code", "Save its list with `json.dump`."),
    "pkl": ("a pickle", "Save its list with `json.dump`."),
    "zip": ("a zip archive", "Unpack it, and name the file inside."),
}
_LINES_SAMPLED = 200
_RECORDS_SAMPLED = 50


def is_labelled(path: Path) -> bool:
    """False for what holds only text. A labelled format that is not read is an error that names it."""
    if path.is_dir() or kind_of(path) in _DOCUMENTS:
        return False
    check_readable(path)
    lines = [line.rstrip("\r\n") for line in islice(read_lines(path), _LINES_SAMPLED)]
    return format_of_lines(path, lines) is not None


def check_readable(path: Path) -> None:
    kind = kind_of(path)
    if kind in _NOT_READ:
        raise _not_read(path, *_NOT_READ[kind])
    if kind in _DOCUMENTS and kind not in ("md", "markdown"):
        raise TagwrightError(
            f"{path}: labelled {kind.upper()} files are not read. Save it as CSV or TSV, with the header word,tag."
        )


def _opening(lines: list[str]) -> str:
    """The first few characters that are not white space."""
    filled = islice((line for line in lines if line.strip()), 4)
    return "".join("".join(line.lstrip()[:40].split()) for line in filled)


def format_of_lines(path: Path, lines: list[str]) -> Format | None:
    """None if they look like text with no labels."""
    kind = kind_of(path)
    filled = [line for line in lines[:_LINES_SAMPLED] if line.strip()]
    opening = _opening(filled)
    if kind in ("jsonl", "ndjson") and opening.startswith("{"):
        return "records" if _has_labels(path, lines) else None
    if kind in ("json", "jsonl", "ndjson") or opening.startswith(('{"', '[{"', '[["')):
        return "records"
    if opening.startswith("#FORMAT=WebAnno"):
        raise _not_read(path, "WebAnno's TSV", _AS_COLUMNS)
    if opening.startswith(('[("', "[('", "TRAIN_DATA=")):
        raise _not_read(path, *_NOT_READ["py"])
    if kind == "csv":
        return "columns" if csv_separator(lines) else None
    body = [line for line in filled if not line.startswith("#")]
    if kind == "conllu" or (body and all(map(_is_conllu_word, body[:20]))):
        return "conllu"
    if any("](" in line and ENTITY.search(line.rstrip().rpartition("\t")[2]) for line in lines):
        return "marked"
    if 2 * sum(map(is_slashed, body)) > len(body):
        return "slashed"
    rows = plain_rows(body, lambda line: False)
    if header_place(rows[:1]) is not None:
        return "columns"
    if kind in ("txt", "text"):
        return "columns" if _have_tags(rows) else None
    is_table_of_texts = 2 * sum(any(cell.count(" ") > 1 for cell in row.cells) for row in rows) >= len(rows) > 0
    return None if is_table_of_texts else "columns"


def _not_read(path: Path, name: str, next_step: str) -> TagwrightError:
    return TagwrightError(f"{path} is {name}, which is not read. {next_step}")


def _is_conllu_word(line: str) -> bool:
    return line.count("\t") == conllu.COLUMNS - 1 and line[0].isdigit()


def _have_tags(rows: list[Row]) -> bool:
    def is_tag(cell: str) -> bool:
        return cell.isupper() or cell.upper() in UPOS or bool(LOOSE_ENTITY_TAG.fullmatch(cell))

    if len(rows) < 2:
        return False
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    tagged = sum(
        len(row.cells) == width and any(map(is_tag, row.cells[1:] if width > 2 else row.cells)) for row in rows
    )
    return 1 < width <= conllu.COLUMNS and 2 * tagged > len(rows)


def _has_labels(path: Path, lines: list[str]) -> bool:
    """A record of text may have a `label` too, such as a sentiment, or a list of topics."""

    def is_labelled(given: Any) -> bool:
        record = as_object(given) if isinstance(given, dict) else {"spans": []}
        marks = [record.get(name) for name in SPAN_FIELDS]
        return (
            bool(record.keys() & {"words", "tokens", "spans", "entities", "ents", "annotation_id", "paragraphs"})
            or isinstance(record.get("data"), dict)
            or any(isinstance(mark, list) and mark and isinstance(mark[0], list | dict) for mark in marks)
        )

    return any(is_labelled(record) for _, record in islice(json_records(path, lines), _RECORDS_SAMPLED))
