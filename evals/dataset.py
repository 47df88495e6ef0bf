"""The sentences to score, their labels, and what a prompt may know of them."""

import hashlib
import json
import random
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from tagwright.errors import TagwrightError
from tagwright.evals.suite import DataSpec
from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sentence import ENTITY_TAG
from tagwright.io.corpus.sources import corpus_name, known_corpus, locate, sources, split_path
from tagwright.io.files import kind_of, read_json_lines, read_lines
from tagwright.io.texts import RECORDS, files_under, read_passages
from tagwright.models.folder import sentence_hashes
from tagwright.tagging.corpus import read_corpus
from tagwright.tagging.segmenter import segment
from tagwright.tagsets import COMMON_ENTITY_TYPES, ENTITY_TYPES, Tag
from tagwright.task import task_named

_STANDARD_SHARE = 0.8


@dataclass
class Dataset:
    name: str
    spec: DataSpec
    everything: list[TaggedSentence]
    """The whole file. Plain text has no tags."""
    indices: list[int]
    """Of the scored sample, in `everything`."""
    train: list[TaggedSentence]

    @property
    def task(self) -> str:
        return self.spec.task

    @property
    def labelled(self) -> bool:
        return bool(self.everything[0].tags)

    @cached_property
    def sentences(self) -> list[TaggedSentence]:
        return [self.everything[index] for index in self.indices]

    @cached_property
    def gold_labels(self) -> set[str]:
        """Tags, or for ner entity types. For plain text, those that prompts ask for."""
        return self.labels_of(self.everything) if self.labelled else {tag.name for tag in self.tags}

    def labels_of(self, sentences: list[TaggedSentence]) -> set[str]:
        tags = {tag for sentence in sentences for tag in sentence.tags}
        return set(task_named(self.task).labels(tags))

    @cached_property
    def _is_standard(self) -> bool:
        seen = self.labels_of(self.everything) or self.labels_of(self.train) or set(self.spec.tags)
        return len(seen & set(task_named(self.task).tagset)) >= _STANDARD_SHARE * len(seen)

    @cached_property
    def tags(self) -> list[Tag]:
        """The tag set that is asked for."""
        standard, seen = task_named(self.task).tagset, self.labels_of(self.everything) | set(self.spec.tags)
        if not task_named(self.task).marks_spans or not seen:
            seen |= self.labels_of(self.train)
        tags = dict(standard) if self._is_standard and (not task_named(self.task).marks_spans or not seen) else {}
        tags |= {name: standard.get(name, Tag(name)) for name in sorted(seen)}
        return list((tags | {name: Tag(name, meaning) for name, meaning in self.spec.tags.items()}).values())

    @property
    def conventions(self) -> list[str]:
        standard = task_named(self.task).conventions if self._is_standard and self.spec.lang == "en" else []
        return standard if self.spec.conventions is None else self.spec.conventions

    @cached_property
    def examples(self) -> list[TaggedSentence]:
        """Training sentences that occur nowhere in the scored file, with only the entity types asked for."""
        train, whole = (sentence_hashes(each.words for each in part) for part in (self.train, self.everything))
        scored = np.isin(train, whole)
        pool = [sentence for sentence, shared in zip(self.train, scored, strict=True) if not shared]
        if not task_named(self.task).marks_spans:
            return pool
        asked = {tag.name for tag in self.tags}
        return [replace(each, tags=[tag if tag[2:] in asked else "O" for tag in each.tags]) for each in pool]

    @cached_property
    def known_words(self) -> set[str] | None:
        return {word for sentence in self.train for word in sentence.words} or None

    @property
    def corpus(self) -> str | None:
        return known_corpus(self.spec.path)

    def fingerprint(self) -> str:
        """Equal for two runs exactly when they scored the same sentences against the same tags."""
        return hashlib.sha256(json.dumps([(each.words, each.tags) for each in self.sentences]).encode()).hexdigest()[
            :16
        ]


def rename(label: str, spec: DataSpec) -> str:
    """A tag, or for ner an entity type, as the suite maps it."""
    return (COMMON_ENTITY_TYPES if spec.map == "common" else spec.map).get(label, label)


def rename_tags(tags: list[str], spec: DataSpec) -> list[str]:
    if not task_named(spec.task).marks_spans:
        return [rename(tag, spec) for tag in tags]
    renamed = [tag[:2] + rename(tag[2:], spec) if tag[:2] in ("B-", "I-") else tag for tag in tags]
    return ["O" if tag in ("B-O", "I-O") else tag for tag in renamed]


def read_labelled(path: Path, spec: DataSpec) -> list[TaggedSentence]:
    sentences = read_corpus(path, spec.task)
    for sentence in sentences if spec.map else ():
        sentence.tags = rename_tags(sentence.tags, spec)
        if spec.map == "common" and task_named(spec.task).marks_spans:
            sentence.tags = [tag if tag[2:] in ENTITY_TYPES else "O" for tag in sentence.tags]
    return sentences


def load_dataset(spec: DataSpec, limit: int | None, seed: int) -> Dataset:
    path, named = locate(spec.path, "dev"), corpus_name(spec.path)
    everything = read_labelled(path, spec) if _looks_labelled(path) else _plain_sentences(path, spec)
    # The same seed gives nested samples, so raising the limit pays only for the new sentences.
    order = random.Random(seed).sample(range(len(everything)), len(everything))
    train = spec.train
    if train is None and named and "train" in sources()[named].splits and path != split_path(named, "train"):
        train = named
    known = known_corpus(spec.path)
    name = spec.name or (f"{known} {path.name.partition('.')[0]}" if known else path.name)
    examples = read_labelled(locate(train, "train"), spec) if train else []
    return Dataset(name, spec, everything, sorted(order[: spec.limit or limit]), examples)


def _looks_labelled(path: Path) -> bool:
    """Decided before reading, so that a labelled file with a fault is reported and not taken for prose."""
    if path.is_dir() or kind_of(path) in ("csv", "md", "markdown"):
        return False
    if kind_of(path) in RECORDS:
        fields = {key.lower() for _, record in islice(read_json_lines(path, read_lines(path)), 1) for key in record}
        return "text" not in fields or bool(fields & {"words", "tokens", "spans", "entities"}) or _has_spans(path)
    if kind_of(path) not in ("txt", "text"):
        return True
    rows = [line.split() for line in islice(read_lines(path), 200) if line.strip() and line[0] != "#"]
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    columns = sum(
        1 < len(row) == width and any(ENTITY_TAG.fullmatch(cell) or cell.isupper() for cell in row[1:]) for row in rows
    )
    slashed = sum("/" in row[0][1:] and "/" in row[-1][1:] for row in rows)
    return (2 * columns > len(rows) and width <= 10 and len(rows) > 1) or 2 * slashed > len(rows)


def _has_spans(path: Path) -> bool:
    records = islice(read_json_lines(path, read_lines(path)), 50)
    marks = [record.get("label", record.get("labels")) for _, record in records]
    return any(isinstance(mark, list) and mark and isinstance(mark[0], list | dict) for mark in marks)


def _plain_sentences(path: Path, spec: DataSpec) -> list[TaggedSentence]:
    files = files_under(path)[0] if path.is_dir() else [path]
    sentences = [
        TaggedSentence(sentence.words, [])
        for file in files
        for passage in read_passages(file, spec.column)
        for sentence in segment(passage.text, spec.lang)
    ]
    if not sentences:
        raise TagwrightError(f"{path} holds no text. Check that it is the right file.")
    return sentences
