"""Corpus files with a word on each line, or with a sentence of word/TAG on each line."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tagwright.errors import brief
from tagwright.io.corpus.sentence import ENTITY_TAG, TaggedSentence
from tagwright.io.files import fault, kind_of
from tagwright.task import task_named

_METADATA = re.compile(r"# ?(?:(newdoc|newpar)(?: id\s*=\s*(.*))?|([\w.:]+) = (.*))")
_HEADER_WORDS = {"word", "token", "form"}
_HEADER_TAGS = {"tag", "label", "pos", "upos", "xpos", "ner"}


@dataclass(slots=True)
class _Block:
    rows: list[tuple[int, list[str]]] = field(default_factory=list)  # line number and cells
    document: str | None = None
    text: str | None = None
    opens_paragraph: bool = False

    def sentence(self, word_column: int, tag_column: int) -> TaggedSentence:
        words = [cells[word_column] for _, cells in self.rows]
        tags = [cells[tag_column].strip() for _, cells in self.rows]
        return TaggedSentence(words, tags, self.document, self.text, self.opens_paragraph)


def _blocks(lines: list[str], is_comment: Callable[[str], bool]) -> Iterator[_Block]:
    block = _Block()
    for number, line in enumerate([*lines, ""], 1):
        if not line.strip() or line.startswith("-DOCSTART-"):
            if block.rows:
                yield block
                block = _Block(document=block.document)
            if line.strip():
                block.document = f"line {number}"
        elif line[0] == "#" and is_comment(line):
            if found := _METADATA.fullmatch(line.rstrip()):
                block.opens_paragraph |= bool(found[1])
                block.document = (found[2] or f"line {number}") if found[1] == "newdoc" else block.document
                block.text = found[4] if found[3] == "text" else block.text
        else:
            line = line.rstrip(" \t")
            cells = (
                [cell.strip(" ") or cell for cell in line.split("\t")]
                if "\t" in line
                else re.split(" +", line.lstrip(" "))
            )
            block.rows.append((number, cells))


def read_conllu(path: Path, lines: list[str], task: str) -> list[TaggedSentence]:
    column = task_named(task).conllu_column
    sentences = []
    for block in _blocks(lines, lambda line: True):
        for number, cells in block.rows:
            if len(cells) != 10:
                raise fault(
                    path,
                    number,
                    f"CoNLL-U has 10 columns with tabs between, and this line has {len(cells)}. Mend the line.",
                )
            if not re.fullmatch(r"\d+([-.]\d+)?", cells[0]):
                raise fault(path, number, f"{brief(cells[0])} is not a word's number. Mend the line.")
        # Ranges (3-4) and empty nodes (8.1) are not words.
        block.rows = [(number, cells) for number, cells in block.rows if cells[0].isdigit()]
        for place, (number, cells) in enumerate(block.rows):
            if place and cells[0] == "1":
                raise fault(path, number, "a new sentence starts here. Put a blank line before it.")
            if task_named(task).marks_spans:
                cells[9] = found[1] if (found := re.search(r"(?:^|\|)NER?=([^|]+)", cells[9])) else "_"
            if cells[column].strip() in ("_", ""):
                place_of_tag = "NER= in its last column" if task_named(task).marks_spans else task.upper()
                raise fault(path, number, f"{brief(cells[1])} has no {place_of_tag}. Add it, or choose another task.")
        if block.rows:
            sentences.append(block.sentence(1, column))
    return sentences


def read_columns(path: Path, lines: list[str], task: str) -> list[TaggedSentence]:
    def is_comment(line: str) -> bool:
        # Elsewhere "#" is a word, as in a hashtag.
        has_comments = kind_of(path) == "iob2" and not ENTITY_TAG.fullmatch(line.split()[-1])
        return "\t" not in line.rstrip() and (has_comments or bool(_METADATA.fullmatch(line.rstrip())))

    blocks = list(_blocks(lines, is_comment))
    if blocks and (header := {cell.lower() for cell in blocks[0].rows[0][1]}) & _HEADER_WORDS and header & _HEADER_TAGS:
        del blocks[0].rows[0]
    blocks = [block for block in blocks if block.rows]
    rows = [row for block in blocks for row in block.rows]
    if not rows:
        return []
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    for number, cells in rows:
        if len(cells) != width or width < 2:
            raise fault(
                path,
                number,
                f"{brief(' '.join(cells))} has {len(cells)} column(s), and {max(width, 2)} were expected. "
                "Give each word its own line, with a tab and then its tag.",
            )
    numbered = width > 2 and all(cells[0].isdigit() for _, cells in rows)
    word_column = int(numbered)
    tag_column = _entity_column(path, rows, word_column) if task_named(task).marks_spans else word_column + 1
    for number, cells in rows:
        if not cells[tag_column].strip():
            raise fault(path, number, f"{brief(cells[word_column])} has no tag. Add one.")
    return [block.sentence(word_column, tag_column) for block in blocks]


def _entity_column(path: Path, rows: list[tuple[int, list[str]]], word_column: int) -> int:
    """The last column that is mostly entity tags, since chunk tags, which look the same, come before them."""
    for column in range(len(rows[0][1]) - 1, word_column, -1):
        odd = [(number, cells[column]) for number, cells in rows if not ENTITY_TAG.fullmatch(cells[column])]
        if 2 * len(odd) < len(rows):
            if odd and any(cells[column][1:2] == "-" for _, cells in rows):
                raise fault(path, odd[0][0], f"{brief(odd[0][1])} is not an entity tag. Write O, B-TYPE or I-TYPE.")
            return column
    return len(rows[0][1]) - 1


def read_slashed(path: Path, lines: list[str]) -> list[TaggedSentence]:
    sentences = []
    for number, line in enumerate(lines, 1):
        pairs = [item.rpartition("/") for item in line.split()]
        for word, slash, tag in pairs:
            if not word or not tag:
                raise fault(path, number, f"{brief(word + slash + tag)} is not word/TAG. Give it a word and a tag.")
        if pairs:
            sentences.append(TaggedSentence([word for word, _, _ in pairs], [tag for _, _, tag in pairs]))
    return sentences
