"""From raw text to sentences and words with exact offsets."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from tagwright.document import Sentence
from tagwright.text.sentences import BoundaryModel, sentence_ends
from tagwright.text.words import split_words

# A blank line, so that nothing found in one text of a batch can reach into the next.
_BETWEEN_TEXTS = "\n\n"


def split_texts(texts: Sequence[str], lang: str, model: BoundaryModel) -> list[list[Sentence]]:
    """For each text, its sentences, with no tags yet."""
    joined = _BETWEEN_TEXTS.join([*texts, ""])
    words, offsets = split_words(joined)
    found: list[list[Sentence]] = [[] for _ in texts]
    if not words:
        return found
    cuts = [0, *sentence_ends(joined, words, offsets, lang, model)]
    origins = [0, *accumulate(len(text) + len(_BETWEEN_TEXTS) for text in texts)]
    owners = [bisect_right(origins, start) - 1 for start in offsets[cuts[:-1], 0].tolist()]
    if len(texts) > 1:
        offsets -= np.repeat(np.take(origins, owners), np.diff(cuts))[:, None]
    starts, ends = offsets.T.tolist()
    for (first, stop), owner in zip(pairwise(cuts), owners, strict=True):
        sentence = Sentence(words[first:stop], [], starts[first:stop], ends[first:stop])
        if sentence.words[-1] in ("etc.", "al."):
            # The treebank gives the full stop of these to the sentence when they end one.
            sentence.words[-1:] = sentence.words[-1][:-1], "."
            sentence.starts.append(sentence.ends[-1] - 1)
            sentence.ends.insert(-1, sentence.ends[-1] - 1)
        found[owner].append(sentence)
    return found
