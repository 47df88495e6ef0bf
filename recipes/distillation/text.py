"""Text as flat arrays on the device. A batch holds sentences of exactly one length, so nothing is padded or masked."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import torch
from torch import Tensor

from recipes.data.variations import headline_case
from tagwright.models.encoders.pieces import PieceCutter
from tagwright.models.names import NameTable
from tagwright.text.normalise import readable

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def on_device(values: object) -> Tensor:
    return torch.as_tensor(np.asarray(values)).to(DEVICE).long()


def starts_of(lengths: Tensor) -> Tensor:
    return lengths.cumsum(0) - lengths


def ranges(starts: Tensor, lengths: Tensor) -> Tensor:
    """Each `range(start, start + length)`, joined."""
    shifts = (starts - starts_of(lengths)).repeat_interleave(lengths)
    return shifts + torch.arange(len(shifts), device=DEVICE)


@dataclass
class Text:
    types: Tensor  # (words,): each word's number in the vocabulary
    rows: Tensor  # (words,): where each word's labels are
    lengths: Tensor  # (sentences,)

    def take(self, sentences: Tensor) -> "Text":
        words = ranges(starts_of(self.lengths)[sentences], self.lengths[sentences])
        return Text(self.types[words], self.rows[words], self.lengths[sentences])

    def sums(self, by_word: Tensor) -> Tensor:
        """(sentences,)."""
        running = torch.nn.functional.pad(by_word.long().cumsum(0), (1, 0))
        return running[self.lengths.cumsum(0)] - running[starts_of(self.lengths)]

    def spread(self, by_sentence: Tensor) -> Tensor:
        """(words,)."""
        return by_sentence.repeat_interleave(self.lengths)


class Vocabulary:
    """Every distinct word of some sentences, with its forms in other cases."""

    def __init__(self, sentences: list[list[str]], names: NameTable) -> None:
        numbers: dict[str, int] = {}
        types = on_device([numbers.setdefault(word, len(numbers)) for each in sentences for word in readable(each)])
        self.text = Text(types, torch.arange(len(types), device=DEVICE), on_device(list(map(len, sentences))))
        written = list(numbers)

        def recased(change: Callable[[str], str]) -> Tensor:
            return on_device([numbers.setdefault(change(word), len(numbers)) for word in written])

        self._lower = recased(str.lower)
        self._upper = recased(lambda word: word.upper() if word.istitle() else word)
        self._headline = recased(headline_case)
        self.words = list(numbers)
        self.names = names
        self.name_code = on_device(names.codes_of(self.words))
        self._has_capital = on_device([word != word.lower() for word in self.words])
        self._is_plain = on_device([word.islower() and len(word) >= 4 for word in self.words])

    def in_any_case(self, text: Text, is_name: Tensor) -> Text:
        """Most sentences stay as they are. The labels stay those that the teachers gave to the tidy form."""
        chance = text.spread(torch.rand(len(text.lengths), device=DEVICE))
        is_short = text.spread(text.lengths <= 18)
        types = torch.where((chance < 0.07) | ((chance < 0.09) & is_name), self._lower[text.types], text.types)
        types = torch.where((chance >= 0.09) & (chance < 0.11) & is_name, self._upper[text.types], types)
        types = torch.where((chance >= 0.11) & (chance < 0.19) & is_short, self._headline[text.types], types)
        return Text(types, text.rows, text.lengths)

    def sentence_case(self, text: Text) -> Tensor:
        """(words,): 0 is ordinary, 1 all in lower case, and 2 a headline."""
        is_headline = text.sums(self._is_plain[text.types]) == 0
        return text.spread(torch.where(text.sums(self._has_capital[text.types]) == 0, 1, 2 * is_headline))


class Pieces:
    """Every distinct word's pieces under one tokenizer."""

    def __init__(self, cutter: PieceCutter, words: list[str], longest: int) -> None:
        self.longest = longest
        """Of the sentences that its encoder can read."""
        windows = cutter.cut([[word] for word in words])
        self.opening, *_, self.closing = windows[0].pieces
        pieces = [window.pieces[1:-1] for window in windows]
        self.counts = on_device(list(map(len, pieces)))
        self._starts = starts_of(self.counts)
        self._ids = on_device(list(chain.from_iterable(pieces)))

    def of(self, types: Tensor) -> Tensor:
        """The pieces of these words, joined."""
        return self._ids[ranges(self._starts[types], self.counts[types])]


@dataclass
class Batch:
    types: Tensor  # (words,)
    rows: Tensor
    sentence_case: Tensor
    counts: Tensor  # (words,): of each word's pieces
    firsts: Tensor  # (words,): the place of each word's first piece
    ids: Tensor  # (sentences, pieces), with the two special pieces
    owners: Tensor  # (sentences * pieces,): each piece's word. A special piece has `words`


def batches(text: Text, vocabulary: Vocabulary, pieces: Pieces | None, size: int, longest: int) -> Iterator[Batch]:
    """In a random order. `size` and `longest` count pieces, or else words. Longer sentences are left out."""
    special = 1 if pieces else 0
    counts_of = pieces.counts if pieces else torch.ones_like(vocabulary.name_code)
    sizes = text.sums(counts_of[text.types]) + 2 * special
    order = (sizes + torch.rand(len(sizes), device=DEVICE, dtype=torch.float64)).argsort()
    order = order[sizes[order] <= min(longest, pieces.longest if pieces else longest)]
    text, sizes = text.take(order), sizes[order]
    sentence_case = vocabulary.sentence_case(text)
    counts = counts_of[text.types]
    firsts = starts_of(counts) + special * (1 + 2 * text.spread(torch.arange(len(sizes), device=DEVICE)))
    places = ranges(firsts, counts)
    owners = torch.full((int(sizes.sum()),), len(counts), device=DEVICE)
    owners[places] = torch.arange(len(counts), device=DEVICE).repeat_interleave(counts)
    ids = text.types
    if pieces:
        ids = torch.full_like(owners, pieces.closing)
        ids[starts_of(sizes)] = pieces.opening
        ids[places] = pieces.of(text.types)
    word_edges, piece_edges = ([0, *each.cumsum(0).tolist()] for each in (text.lengths, sizes))
    for first, stop in _plan(sizes, size):
        words, span = slice(word_edges[first], word_edges[stop]), slice(piece_edges[first], piece_edges[stop])
        by_word = text.types[words], text.rows[words], sentence_case[words], counts[words], firsts[words] - span.start
        yield Batch(*by_word, ids[span].view(stop - first, -1), owners[span].clamp(max=words.stop) - words.start)


def _plan(sizes: Tensor, size: int) -> list[tuple[int, int]]:
    """The first and the stop of each batch, among sentences that are sorted by their sizes."""
    plan: list[tuple[int, int]] = []
    first = 0
    for length, count in enumerate(sizes.bincount().tolist()):
        parts = min(count, -(-count * length // size))
        plan += pairwise(np.linspace(first, first + count, 1 + parts).astype(int).tolist())
        first += count
    return random.sample(plan, len(plan))
