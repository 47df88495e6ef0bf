"""Labelled files, with any raw text in them split as the taggers split it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tagwright.io.corpus import TaggedSentence, read_labelled
from tagwright.tagging.segmenter import segment


def read_corpus(
    path: str | Path,
    task: str,
    *,
    lang: str = "en",
    tag_names: Sequence[str] | None = None,
    as_written: bool = False,
    report: Callable[[str], None] | None = None,
) -> list[TaggedSentence]:
    """As `read_labelled`. `lang` chooses the rules that split the text of records with character spans."""
    split = partial(segment, lang=lang)
    return read_labelled(path, task, split, tag_names=tag_names, as_written=as_written, report=report)
