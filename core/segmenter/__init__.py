"""From raw text to sentences and words with exact offsets."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tagwright.document import Sentence
from tagwright.segmenter.sentences import sentence_ends
from tagwright.segmenter.words import split_words

# A blank line, so that nothing found in one text of a batch can reach into the next.
_BETWEEN_TEXTS = "\n\n"


def segment(text: str, lang: str = "en") -> list[Sentence]:
    """Sentences with no tags yet."""
    return segment_many([text], lang)[0]


def segment_many(texts: Sequence[str], lang: str = "en") -> list[list[Sentence]]:
    joined = _BETWEEN_TEXTS.join([*texts, ""])
    words, offsets = split_words(joined)
    found: list[list[Sentence]] = [[] for _ in texts]
    if not words:
        return found
    cuts = [0, *sentence_ends(joined, words, offsets, lang)]
    origins = np.cumsum([0, *(len(text) + len(_BETWEEN_TEXTS) for text in texts)])
    owners = np.searchsorted(origins, offsets[:, 0], side="right") - 1
    starts, ends = (offsets - origins[owners, None]).T.tolist()
    for (first, stop), owner in zip(pairwise(cuts), owners[cuts[:-1]].tolist(), strict=True):
        sentence = Sentence(words[first:stop], [], starts[first:stop], ends[first:stop])
        if sentence.words[-1] in ("etc.", "al."):
            # The treebank gives the full stop of these to the sentence when they end one.
            sentence.words[-1:] = sentence.words[-1][:-1], "."
            sentence.starts.append(sentence.ends[-1] - 1)
            sentence.ends.insert(-1, sentence.ends[-1] - 1)
        found[owner].append(sentence)
    return found
