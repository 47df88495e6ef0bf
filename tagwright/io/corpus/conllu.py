"""CoNLL-U, the format of Universal Dependencies."""

import re
from pathlib import Path

from tagwright.errors import brief
from tagwright.io.corpus.rows import Block, Row, blocks_of, plain_rows
from tagwright.io.corpus.sentence import TaggedSentence
from tagwright.io.files import fault
from tagwright.task import Task

COLUMNS = 10
_WORD_NUMBER = re.compile(r"\d{1,9}(?:[-.]\d{1,9})?", re.ASCII)
_ENTITY_NOTE = re.compile(r"(?:^|\|)NER?=([^|]+)")


def read_conllu(path: Path, lines: list[str], task: Task) -> list[TaggedSentence]:
    # A comment may hold a tab.
    lines = [line.replace("\t", " ") if _is_comment(line) else line for line in lines]
    sentences = [_sentence(path, block, task) for block in blocks_of(plain_rows(lines, _is_comment), _is_comment)]
    return [sentence for sentence in sentences if sentence.words]


def _is_comment(line: str) -> bool:
    return line.startswith("#")


def _sentence(path: Path, block: Block, task: Task) -> TaggedSentence:
    sentence = TaggedSentence([], [], block.document, block.text, block.opens_paragraph)
    for row in block.rows:
        if len(row.cells) != COLUMNS:
            cause = f"CoNLL-U has {COLUMNS} columns with tabs between, and this line has {len(row.cells)}."
            raise fault(path, row.line, f"{cause} Mend the line.")
        number, word = row.cells[:2]
        if not _WORD_NUMBER.fullmatch(number):
            raise fault(path, row.line, f"{brief(number)} is not a word's number. Mend the line.")
        if number == "1" and sentence.words:
            raise fault(path, row.line, "a new sentence starts here. Put a blank line before it.")
        # Ranges (3-4) and empty nodes (8.1) are not words.
        if "-" in number:
            first, last = map(int, number.split("-"))
            sentence.contractions += ((first - 1, last, word),)
        elif "." not in number:
            sentence.words.append(word)
            sentence.tags.append(_tag(path, row, task))
    return sentence


def _tag(path: Path, row: Row, task: Task) -> str:
    tag = row.cells[task.conllu_column].strip()
    if task.marks_spans:
        tag = found[1] if (found := _ENTITY_NOTE.search(tag)) else "_"
    if tag in ("_", ""):
        place = "NER= in its last column" if task.marks_spans else task.name.upper()
        raise fault(path, row.line, f"{brief(row.cells[1])} has no {place}. Add it, or choose another task.")
    return tag
