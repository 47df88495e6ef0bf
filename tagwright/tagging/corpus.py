"""Labelled files, with any raw text in them split as the taggers split it."""

from pathlib import Path

from tagwright.io.corpus import TaggedSentence, read_labelled
from tagwright.tagging.segmenter import segment


def read_corpus(path: str | Path, task: str) -> list[TaggedSentence]:
    """The sentences of a CoNLL-U, column, word/TAG or JSONL file. Entity tags come back as IOB2."""
    return read_labelled(path, task, segment)
