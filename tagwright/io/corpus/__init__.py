"""Labelled sentences, and the files that hold them."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from tagwright.errors import TagwrightError, brief
from tagwright.io.corpus.columns import read_columns
from tagwright.io.corpus.conllu import read_conllu
from tagwright.io.corpus.formats import check_readable, format_of_lines, is_labelled
from tagwright.io.corpus.inline import read_marked, read_slashed
from tagwright.io.corpus.records import read_records, tag_names_beside
from tagwright.io.corpus.sentence import (
    LOOSE_ENTITY_TAG,
    NUMBERED_TAG,
    TaggedSentence,
    are_prefixed_parts_of_speech,
    standard_spellings,
    to_iob2,
)
from tagwright.io.corpus.spans import Segmenter
from tagwright.io.files import kind_of, read_lines
from tagwright.task import Task, task_named

__all__ = ["TaggedSentence", "is_labelled", "read_labelled"]


def read_labelled(
    path: str | Path,
    task: str,
    segment: Segmenter,
    *,
    tag_names: Sequence[str] | None = None,
    as_written: bool = False,
    report: Callable[[str], None] | None = None,
) -> list[TaggedSentence]:
    """The sentences of a file in any labelled format. Entity tags come back as IOB2, unless `as_written`.

    `segment` splits the text of records that give character spans. `tag_names` are what numbered tags stand for.
    `report` is told of whatever is left out or changed; by default that is logged as a warning.
    """
    path = Path(path)
    wanted = task_named(task)
    sentences = _read(path, wanted, segment, report or logging.getLogger(__name__).warning)
    if not sentences:
        raise TagwrightError(f"{path} holds no labelled sentence. Check that it is the right file.")
    every_tag = [tag for sentence in sentences for tag in sentence.tags]
    names = _named_numbers(path, set(every_tag), wanted, tag_names)
    spellings = _spellings(path, [names[tag] for tag in every_tag], wanted)
    for sentence in sentences:
        sentence.tags = [spellings[names[tag]] for tag in sentence.tags]
        if wanted.marks_spans and not as_written:
            sentence.tags = to_iob2(sentence.tags)
    return sentences


def _read(path: Path, task: Task, segment: Segmenter, report: Callable[[str], None]) -> list[TaggedSentence]:
    check_readable(path)
    lines = [line.rstrip("\r\n") for line in read_lines(path)]
    found = format_of_lines(path, lines)
    if found is None and kind_of(path) == "csv":
        raise TagwrightError(f"{path} has no header that names a word column and a tag column. Add one: word,tag")
    # What looks unlabelled is read all the same, since the reader's fault names a line and a cause.
    match found or ("records" if kind_of(path) in ("json", "jsonl", "ndjson") else "columns"):
        case "records":
            return read_records(path, lines, task, segment, report)
        case "conllu":
            return read_conllu(path, lines, task)
        case "slashed":
            return read_slashed(path, lines, task)
        case "marked":
            return read_marked(path, lines, segment)
    return read_columns(path, lines, task, report)


def _named_numbers(path: Path, tags: set[str], task: Task, tag_names: Sequence[str] | None) -> dict[str, str]:
    """Each tag's name. That is the tag itself, unless all are numbers such as 3 or LABEL_3."""
    numbers = {tag: int(found[1]) for tag in tags if (found := NUMBERED_TAG.fullmatch(tag))}
    if len(numbers) < len(tags):
        return {tag: tag for tag in tags}
    names = tag_names or tag_names_beside(path, task)
    if not names:
        raise TagwrightError(
            f"{path} has numbers for tags, such as {brief(max(tags))}, as Hugging Face's data sets do. "
            "Give their names in order, as in --tag-names O,B-PER,I-PER, "
            "or put the data set's dataset_info.json beside the file."
        )
    if max(numbers.values()) >= len(names):
        raise TagwrightError(
            f"{path} has the tag {max(numbers.values())}, and only {len(names)} names were given. "
            "Name every tag, from 0 on."
        )
    return {tag: names[number] for tag, number in numbers.items()}


def _spellings(path: Path, every_tag: list[str], task: Task) -> dict[str, str]:
    """Each tag as the task spells it. Tags of another task are refused."""
    tags = set(every_tag)
    examples = ", ".join(sorted(tags)[:5])
    are_marked = all(map(LOOSE_ENTITY_TAG.fullmatch, tags))
    has_outside = not tags.isdisjoint("Oo0")
    if are_marked and not has_outside and are_prefixed_parts_of_speech(tags):
        if task.marks_spans:
            raise TagwrightError(f"{path} has tags such as {examples}, which are parts of speech. Use the task upos.")
        return {tag: tag[2:] for tag in tags}
    if task.marks_spans:
        if not are_marked and not has_outside:
            raise TagwrightError(
                f"{path} has tags such as {examples}, which mark no entities. Use the task upos or xpos."
            )
        return standard_spellings(every_tag)
    if are_marked and tags != {"O"}:
        raise TagwrightError(
            f"{path} has entity tags such as {examples}, and the task is {task.name}. Use the task ner."
        )
    return {tag: tag for tag in tags}
