"""Words in scripts that are written without spaces, such as Chinese and Thai."""

from collections.abc import Callable
from itertools import pairwise

import regex

from tagwright.document import Sentence

UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_MARK = regex.compile(r"\p{M}")


def divide_runs(sentence: Sentence, piece_starts: Callable[[str], list[int]]) -> Sentence:
    """The sentence with each run of such a script cut where `piece_starts` says that a new piece begins."""
    if not UNSPACED.search("".join(sentence.words)):
        return sentence
    divided = Sentence([], [], [], [])
    plain_words: list[str] = []
    for word, plain, start in zip(sentence.words, sentence.plain_words or sentence.words, sentence.starts, strict=True):
        cuts = [0, len(word)]
        if word == plain and UNSPACED.search(word):
            cuts = sorted({*cuts, *(at for at in piece_starts(word) if not _MARK.match(word, at))})
        parts = [word[first:stop] for first, stop in pairwise(cuts)]
        divided.words += parts
        divided.starts += [start + cut for cut in cuts[:-1]]
        divided.ends += [start + cut for cut in cuts[1:]]
        plain_words += parts if word == plain else [plain]
    divided.plain_words = plain_words if sentence.plain_words else None
    return divided
