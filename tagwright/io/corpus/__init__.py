"""Labelled sentences, and the files that hold them."""

from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.io.corpus.columns import read_columns, read_conllu, read_slashed
from tagwright.io.corpus.records import Segmenter, read_records
from tagwright.io.corpus.sentence import ENTITY_TAG, TaggedSentence, to_iob2
from tagwright.io.files import kind_of, read_lines
from tagwright.task import task_named

__all__ = ["TaggedSentence", "read_labelled"]


def read_labelled(path: str | Path, task: str, segment: Segmenter) -> list[TaggedSentence]:
    """The sentences of a CoNLL-U, column, word/TAG or JSONL file. Entity tags come back as IOB2.

    `segment` splits the text of records that give character spans.
    """
    path = Path(path)
    lines = [line.rstrip("\r\n") for line in read_lines(path)]
    filled = [line for line in lines if line.strip()]
    body = [line for line in filled if not line.startswith("#")][:20]
    if kind_of(path) in ("csv", "xlsx", "xls", "xml"):
        raise TagwrightError(
            f"{path}: labelled {kind_of(path).upper()} files are not read. Save it with a word, a tab and a tag "
            "on each line and a blank line between sentences, or as CoNLL-U or JSONL."
        )
    if kind_of(path) in ("jsonl", "ndjson", "json") or (filled and filled[0].lstrip().startswith('{"')):
        sentences = read_records(path, lines, task, segment)
    elif kind_of(path) == "conllu" or (body and all(line.count("\t") == 9 and line[0].isdigit() for line in body)):
        sentences = read_conllu(path, lines, task)
    elif filled and "\t" not in filled[0].strip() and "/" in filled[0].split()[-1][1:] and "/" in filled[0].split()[0]:
        sentences = read_slashed(path, lines)
    else:
        sentences = read_columns(path, lines, task)
    if not sentences:
        raise TagwrightError(f"{path} holds no labelled sentence. Check that it is the right file.")
    _check_task(path, {tag for sentence in sentences for tag in sentence.tags}, task)
    if task_named(task).marks_spans:
        for sentence in sentences:
            sentence.tags = to_iob2(sentence.tags)
    return sentences


def _check_task(path: Path, tags: set[str], task: str) -> None:
    marked = all(ENTITY_TAG.fullmatch(tag) for tag in tags)
    examples = ", ".join(sorted(tags)[:5])
    if task_named(task).marks_spans and not marked and "O" not in tags:
        raise TagwrightError(f"{path} has tags such as {examples}, which mark no entities. Use the task upos or xpos.")
    if not task_named(task).marks_spans and marked and tags != {"O"}:
        raise TagwrightError(f"{path} has entity tags such as {examples}, and the task is {task}. Use the task ner.")
