"""The sentences to score, their labels, and what a prompt may know of them."""

import gzip
import hashlib
import json
import random
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from tagwright.document import Sentence
from tagwright.errors import TagwrightError
from tagwright.evals.folds import assign_folds
from tagwright.evals.suite import DataSpec
from tagwright.evals.texts import Text, texts_of
from tagwright.io.corpus import TaggedSentence, is_labelled
from tagwright.io.corpus.sources import Source, corpus_name, known_corpus, locate, sources, split_path
from tagwright.io.inputs import read
from tagwright.models.folder import sentence_hashes
from tagwright.prompts.tagging.types import entity_conventions
from tagwright.tagging.corpus import read_corpus
from tagwright.tagging.segmenter import segment
from tagwright.tagsets import COMMON_ENTITY_TYPES, ENTITY_TYPES, Tag
from tagwright.task import task_named

_STANDARD_SHARE = 0.8
_USUAL_TYPES = {*ENTITY_TYPES, "MISC", "PRODUCT", "EVENT", "WORK", "NORP"}
_LARGEST_CORPUS_BYTES = 100_000_000


@dataclass
class Dataset:
    name: str
    spec: DataSpec
    everything: list[TaggedSentence]
    """The whole file. Plain text has no tags."""
    indices: list[int]
    """Of the scored sample, in `everything`."""
    train: list[TaggedSentence]
    corpus: str | None = None
    """The open corpus that the file is from, if that is known."""
    folds: list[int] | None = None
    """The fold of each sentence in `everything`."""
    notes: list[str] = field(default_factory=list)
    """What was passed over when it was read."""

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

    @cached_property
    def scored_labels(self) -> set[str]:
        """Those of the task, which a small file may not all show. An entity of another type is not scored."""
        labels = self.gold_labels | self.spec.tags.keys()
        if not task_named(self.task).marks_spans:
            return labels
        # A file with types of its own may label PER and leave ORG unmarked on purpose.
        if labels <= _USUAL_TYPES:
            labels |= {rename(name, self.spec) for name in ENTITY_TYPES} - {"O"}
        return labels

    def scored_tags(self, tags: list[str]) -> list[str]:
        """Less the entities of types that are no part of the task, which are neither right nor wrong."""
        if not task_named(self.task).marks_spans:
            return tags
        return ["O" if tag[:2] in ("B-", "I-") and tag[2:] not in self.scored_labels else tag for tag in tags]

    @cached_property
    def _text_of_index(self) -> dict[int, Text]:
        return {index: text for text in texts_of(self.everything) for index in text.indices}

    def placed(self, position: int) -> tuple[str, Sentence]:
        """One of `sentences`, with the text that its offsets are in."""
        index = self.indices[position]
        text = self._text_of_index[index]
        return text.text, text.sentences[index - text.indices[0]]

    def texts(self, positions: Iterable[int]) -> list[Text]:
        """The whole texts that hold these of `sentences`. They may hold others too."""
        texts = (self._text_of_index[self.indices[position]] for position in positions)
        return list({text.indices[0]: text for text in texts}.values())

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
        task = task_named(self.task)
        seen = self.labels_of(self.everything) | set(self.spec.tags)
        if not task.marks_spans or not seen:
            seen |= self.labels_of(self.train)
        whole_set = self._is_standard and (not task.marks_spans or not seen)
        tags = dict(task.tagset) if whole_set else {}
        tags |= {name: task.tagset.get(name, Tag(name)) for name in sorted(seen)}
        tags |= {name: Tag(name, meaning) for name, meaning in self.spec.tags.items()}
        return list(tags.values())

    @property
    def conventions(self) -> list[str]:
        if self.spec.conventions is not None:
            return self.spec.conventions
        if not self._is_standard or self.spec.lang != "en":
            return []
        task = task_named(self.task)
        return entity_conventions(tag.name for tag in self.tags) if task.marks_spans else task.conventions

    @cached_property
    def positions_by_fold(self) -> dict[int | None, list[int]]:
        """Of `sentences`. Without folds, all stand under None."""
        positions: dict[int | None, list[int]] = {}
        for position, index in enumerate(self.indices):
            positions.setdefault(self.folds[index] if self.folds else None, []).append(position)
        return positions

    def training_sentences(self, fold: int | None) -> list[TaggedSentence]:
        """What may be learnt from or shown as examples when a fold is scored, with only the types asked for."""
        pool = _without_copies(self.train, self.everything)
        if self.folds:
            held_out = [each for each, its in zip(self.everything, self.folds, strict=True) if its == fold]
            pool += _without_copies(self.everything, held_out)
        if not task_named(self.task).marks_spans:
            return pool
        asked = {tag.name for tag in self.tags}
        return [replace(each, tags=[tag if tag[2:] in asked else "O" for tag in each.tags]) for each in pool]

    @cached_property
    def known_words(self) -> set[str] | None:
        """None with folds, where they differ from fold to fold."""
        if self.folds or not self.train:
            return None
        return {word for sentence in self.train for word in sentence.words}

    def fingerprint(self) -> str:
        """Equal for two runs exactly when they scored the same sentences against the same tags."""
        scored = json.dumps([(each.words, each.tags) for each in self.sentences])
        return hashlib.sha256(scored.encode()).hexdigest()[:16]


def _without_copies(sentences: list[TaggedSentence], others: list[TaggedSentence]) -> list[TaggedSentence]:
    copied = np.isin(sentence_hashes(each.words for each in sentences), sentence_hashes(each.words for each in others))
    return [sentence for sentence, is_copy in zip(sentences, copied, strict=True) if not is_copy]


def rename(label: str, spec: DataSpec) -> str:
    """A tag, or for ner an entity type, as the suite maps it."""
    return (COMMON_ENTITY_TYPES if spec.map == "common" else spec.map).get(label, label)


def rename_tags(tags: list[str], spec: DataSpec) -> list[str]:
    if not task_named(spec.task).marks_spans:
        return [rename(tag, spec) for tag in tags]
    renamed = [tag[:2] + rename(tag[2:], spec) if tag[:2] in ("B-", "I-") else tag for tag in tags]
    return ["O" if tag in ("B-O", "I-O") else tag for tag in renamed]


def mapped_tags(tags: list[str], spec: DataSpec) -> list[str]:
    """As `rename_tags`, for a file: the map `common` also drops the types that it does not know."""
    tags = rename_tags(tags, spec)
    if spec.map == "common" and task_named(spec.task).marks_spans:
        return [tag if tag[2:] in ENTITY_TYPES else "O" for tag in tags]
    return tags


def load_dataset(spec: DataSpec, limit: int | None, seed: int) -> Dataset:
    path = locate(spec.path, "dev")
    notes: list[str] = []
    if spec.column is None and is_labelled(path):
        everything = _labelled_sentences(path, spec, notes)
    else:
        everything, notes = _plain_sentences(path, spec)
    # The same seed gives nested samples, so raising the limit pays only for the new sentences.
    order = random.Random(seed).sample(range(len(everything)), len(everything))
    known = known_corpus(spec.path)
    train = spec.train or _own_train_split(spec, path)
    dataset = Dataset(
        name=spec.name or (f"{known} {path.name.partition('.')[0]}" if known else path.name),
        spec=spec,
        everything=everything,
        indices=sorted(order[: spec.limit or limit]),
        train=_labelled_sentences(locate(train, "train"), spec, notes) if train else [],
        corpus=known or _corpus_by_content(path),
        notes=notes,
    )
    if spec.folds and not dataset.labelled:
        raise TagwrightError(f"--folds needs labels, and {path} has none. Run without it, then correct to_correct.tsv.")
    if spec.folds:
        dataset.folds = assign_folds(everything, spec.folds)
    return dataset


def _own_train_split(spec: DataSpec, path: Path) -> str | None:
    named = corpus_name(spec.path)
    if named is None or spec.folds or "train" not in sources()[named].splits:
        return None
    return None if path == split_path(named, "train") else named


def _corpus_by_content(path: Path) -> str | None:
    """The open corpus of which a file is an unchanged split, wherever it lies."""
    if not path.is_file():
        return None
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        checksum = hashlib.sha256(file.read(_LARGEST_CORPUS_BYTES)).hexdigest()
    for name, source in sources().items():
        if isinstance(source, Source) and any(split.sha256 == checksum for split in source.splits.values()):
            return name
    return None


def _labelled_sentences(path: Path, spec: DataSpec, notes: list[str]) -> list[TaggedSentence]:
    sentences = read_corpus(path, spec.task, lang=spec.lang, tag_names=spec.tag_names, report=notes.append)
    if spec.map:
        for sentence in sentences:
            sentence.tags = mapped_tags(sentence.tags, spec)
    return sentences


def _plain_sentences(path: Path, spec: DataSpec) -> tuple[list[TaggedSentence], list[str]]:
    """With notes on the files that were passed over."""
    inputs = read(path, spec.column or ())
    sentences = [
        TaggedSentence(
            sentence.plain_words or sentence.words,
            tags=[],
            document=str(passage.doc),
            text=passage.text[sentence.starts[0] : sentence.ends[-1]],
            record=passage.text,
            offsets=tuple(zip(sentence.starts, sentence.ends, strict=True)),
        )
        for passage in inputs
        for sentence in segment(passage.text, spec.lang)
    ]
    if not sentences:
        raise TagwrightError(f"{path} holds no text. Check that it is the right file.")
    return sentences, inputs.notes
