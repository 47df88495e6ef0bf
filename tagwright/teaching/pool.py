"""The raw sentences from which those for the LLM are chosen."""

import hashlib
import heapq
from collections.abc import Container, Iterable
from dataclasses import dataclass

from tagwright.errors import TagwrightError
from tagwright.tagging.segmenter import segment_many
from tagwright.tagging.tagger import batched
from tagwright.training.train import likely_language

LONGEST_SENTENCE = 120
_BATCH_CHARACTERS = 200_000


@dataclass(frozen=True)
class Pool:
    sentences: list[list[str]]
    """All different, and in random order."""
    too_long: int
    """How many were passed over for their length."""


def draw_pool(texts: Iterable[str], size: int, seed: int, excluded: Container[str] = ()) -> Pool:
    """A seeded sample, in bounded memory however long the texts are. `excluded` has sentences without their spaces."""
    # The sentences with the highest hashes are kept, so that the order of the files does not matter.
    kept: list[tuple[bytes, list[str]]] = []
    keys: set[bytes] = set()
    too_long = 0
    for batch in batched(texts, len, _BATCH_CHARACTERS):
        for words in (sentence.words for sentences in segment_many(batch) for sentence in sentences):
            joined = "".join(words)
            too_long += len(words) > LONGEST_SENTENCE
            if len(words) > LONGEST_SENTENCE or joined in excluded or not any(map(str.isalpha, joined)):
                continue
            key = hashlib.sha256(f"{seed} {joined}".encode("utf-8", "replace")).digest()
            if key in keys:
                continue
            keys.add(key)
            heapq.heappush(kept, (key, words))
            if len(kept) > size:
                keys.remove(heapq.heappop(kept)[0])
    if not kept:
        raise TagwrightError(f"The input has no sentence of up to {LONGEST_SENTENCE} words to label. Check the files.")
    sentences = [words for _, words in sorted(kept)]
    if likely_language(sentences) != "en":
        raise TagwrightError("The input is not all English, and teaching needs that. Leave the other files out.")
    return Pool(sentences, too_long)
