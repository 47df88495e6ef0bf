"""Model-labelled text for the smaller models: `bert`'s tags, probabilities and last layer."""

import hashlib
import io
import json
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from recipes.data.labelled import Named
from recipes.data.raw_text import text_to_label
from recipes.workshop import SEED, Workshop
from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Lattice, edges_of
from tagwright.io.atomic import write_atomically
from tagwright.models.card import read_card
from tagwright.models.encoders.bert import bert_engine
from tagwright.models.encoders.engine import Engine
from tagwright.models.folder import WEIGHTS_FILE, read_tensors
from tagwright.models.scorer import chain_for
from tagwright.tagging.tagger import batched
from tagwright.text.normalise import readable
from tagwright.training.neural.example import Example

TAUGHT_WORDS = 750_000
_CHUNK_WORDS = 10_000


class Teacher:
    def __init__(self, shop: Workshop) -> None:
        folder = shop.model_folder("bert", "ner")
        self._card = read_card(folder)
        self._tensors = read_tensors(folder, self._card)
        self._saved = shop.work / "labels"
        # The adapter for entities kept its other two heads, so that one pass labels all three tasks.
        tasks = read_card(shop.model_folder("bert", "upos")).tasks | self._card.tasks
        self.labels = {name: task.labels for name, task in tasks.items()}

    @cached_property
    def _engine(self) -> Engine:
        return bert_engine(self._card, self._tensors, heads=False)

    def examples(self, sentences: list[list[str]]) -> list[Example]:
        """They are kept on disk, so that work resumes and every student reads the same."""
        key = hashlib.sha256(json.dumps([self._card.checksums[WEIGHTS_FILE], sentences]).encode()).hexdigest()[:16]
        path = self._saved / f"{key}.npy"
        if not path.exists():
            buffer = io.BytesIO()
            np.save(buffer, self._taught(sentences))
            write_atomically(path, buffer.getvalue())
        taught = np.asarray(np.load(path, mmap_mode="r"))
        edges = edges_of(sentences)
        tags = dict(self._tags(taught, edges))
        return [
            Example(words, {task: each[first:stop] for task, each in tags.items()}, taught[first:stop])
            for words, (first, stop) in zip(sentences, pairwise(edges.tolist()), strict=True)
        ]

    def _taught(self, sentences: list[list[str]]) -> Array:
        states = self._engine.word_outputs(list(map(readable, sentences)))
        parts = []
        for task, labels in self.labels.items():
            emissions = states @ self._tensors[f"{task}/weight"] + self._tensors[f"{task}/bias"]
            chain = chain_for(task, labels, self._tensors[f"{task}/chain"])
            parts.append(Lattice(emissions, edges_of(sentences), chain).posterior()[0])
        # A few channels are far larger than the rest. Every chunk is the same mixture, so its own spread serves.
        parts.append((states - states.mean(0)) / (states.std(0) + 1e-6))
        return np.hstack(parts, dtype=np.float16)

    def _tags(self, taught: Array, edges: Array) -> Iterator[tuple[str, list[str]]]:
        first = 0
        for task, labels in self.labels.items():
            probabilities = taught[:, first : first + len(labels)].astype(np.float32)
            lattice = Lattice(np.log(probabilities + np.float32(1e-9)), edges, chain_for(task, labels))
            yield task, [labels[label] for label in lattice.best_path().tolist()]
            first += len(labels)


def model_labelled(shop: Workshop, words: int = TAUGHT_WORDS) -> list[Named]:
    """Each example with the name of the corpus that its text is from."""
    text = text_to_label(shop.corpora, round(words * shop.scale), SEED)
    chunks = list(batched(text, lambda named: len(named[1]) - 1, _CHUNK_WORDS))
    teacher = Teacher(shop)
    progress = shop.new_bar("labelling with bert")
    labelled: list[Named] = []
    for done, chunk in enumerate(chunks, 1):
        examples = teacher.examples([sentence for _, sentence in chunk])
        labelled += zip((name for name, _ in chunk), examples, strict=True)
        progress(done, len(chunks))
    return labelled
