"""The raw sentences from which those for the LLM are chosen."""

import hashlib
import heapq
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from tagwright.errors import TagwrightError
from tagwright.io.passage import Passage
from tagwright.tagging.batches import batched
from tagwright.tagging.segmenter import segment_many
from tagwright.training.train import likely_language

LONGEST_SENTENCE = 120
_BATCH_CHARACTERS = 200_000


@dataclass(frozen=True)
class Pool:
    sentences: list[list[str]]
    """All different, and in the order of the input."""
    documents: list[str]
    """The file of each."""
    too_long: int
    """How many were passed over for their length."""


def draw_pool(passages: Iterable[Passage], size: int, seed: int, excluded: Container[str] = ()) -> Pool:
    """A seeded sample, in bounded memory however long the texts are. `excluded` has sentences without their spaces."""
    # The sentences with the highest hashes are kept, so that the order of the files does not matter.
    kept: list[tuple[bytes, int, list[str], str]] = []
    keys: set[bytes] = set()
    too_long = 0
    for place, (words, document) in enumerate(_sentences(passages)):
        joined = "".join(words)
        too_long += len(words) > LONGEST_SENTENCE
        if len(words) > LONGEST_SENTENCE or joined in excluded or not any(map(str.isalpha, joined)):
            continue
        key = hashlib.sha256(f"{seed} {joined}".encode("utf-8", "replace")).digest()
        if key in keys:
            continue
        keys.add(key)
        heapq.heappush(kept, (key, place, words, document))
        if len(kept) > size:
            keys.remove(heapq.heappop(kept)[0])
    if not kept:
        raise TagwrightError(f"The input has no sentence of up to {LONGEST_SENTENCE} words to label. Check the files.")
    kept.sort(key=lambda entry: entry[1])
    sentences = [words for _, _, words, _ in kept]
    if likely_language(sentences) != "en":
        raise TagwrightError("The input is not all English, and teaching needs that. Leave the other files out.")
    return Pool(sentences, [document for *_, document in kept], too_long)


def _sentences(passages: Iterable[Passage]) -> Iterator[tuple[list[str], str]]:
    for batch in batched(passages, lambda passage: len(passage.text), _BATCH_CHARACTERS):
        for passage, sentences in zip(batch, segment_many([passage.text for passage in batch]), strict=True):
            yield from ((sentence.words, passage.file) for sentence in sentences)
