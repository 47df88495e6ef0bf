"""The bundled `bilstm`, as it is trained. What it looks up for a word is worked out once for the whole vocabulary."""

from collections import Counter

import torch
from torch import Tensor, nn
from torch.nn import functional

from recipes.distillation.encoders import Encoder, Weights, name_levels
from recipes.distillation.text import DEVICE, Batch, Vocabulary, on_device, starts_of
from tagwright.models.bilstm.scorer import FIRST_CHARACTER, spell, word_keys
from tagwright.models.names import NAME_CODES, NAME_KINDS

HIDDEN, LAYERS = 192, 2
_WORD_WIDTH, _CHARACTER_WIDTH, _FILTERS, _TAPS = 96, 32, 128, 4
# Of the keys for a word in any case, and of those that tell whether it is capitalised.
_MOST_KEYS = (100_000, 20_000)
_FEWEST_CHARACTER_USES = 40


class BiLstm(nn.Module):
    pieces = None
    width = 2 * HIDDEN

    def __init__(self, vocabulary: Vocabulary, encoder: Encoder) -> None:
        """A word's vector starts from the mean of its pieces in the input table of `encoder`."""
        super().__init__()
        self._name_code = vocabulary.name_code
        examples = _common_keys(vocabulary)
        self.keys = list(examples)
        rows = {key: row for row, key in enumerate(self.keys, 1)}
        self._rows = on_device([[rows.get(key, 0) for key in word_keys(word)] for word in vocabulary.words])
        types = on_device(list(examples.values()))
        table = encoder.model.get_input_embeddings().weight.detach().to(DEVICE)
        means = functional.embedding_bag(encoder.pieces.of(types), table, starts_of(encoder.pieces.counts[types]))
        self._pretrained = functional.pad(0.3 * (means - means.mean(0)) / means.std(), (0, 0, 1, 0))
        uses = Counter("".join(vocabulary.words))
        self.alphabet = sorted(each for each, count in uses.items() if count >= _FEWEST_CHARACTER_USES and each > " ")
        numbers = {character: number for number, character in enumerate(self.alphabet, FIRST_CHARACTER)}
        self._spelt = on_device(spell(vocabulary.words, numbers))

        self.own = nn.Parameter(0.02 * torch.randn(len(self._pretrained), _WORD_WIDTH))
        self.projection = nn.Linear(table.shape[1], _WORD_WIDTH, bias=False)
        self.listed = nn.Parameter(torch.zeros(3 * len(NAME_KINDS), _WORD_WIDTH))
        self.characters = nn.Parameter(torch.randn(FIRST_CHARACTER + len(numbers), _CHARACTER_WIDTH))
        self.convolution = nn.Linear(_CHARACTER_WIDTH * _TAPS, _FILTERS)
        self.lstm = nn.LSTM(_WORD_WIDTH + _FILTERS, HIDDEN, LAYERS, batch_first=True, bidirectional=True, dropout=0.05)

    def _kept(self, *shape: int, dropout: float) -> Tensor:
        return torch.rand(*shape, 1, device=DEVICE) >= dropout * self.training

    def _key_vectors(self, rows: Tensor) -> Tensor:
        # Own vectors are dropped so that the pretrained part can stand for a word that is seldom seen.
        own = functional.embedding(rows, self.own) * self._kept(*rows.shape, dropout=0.12)
        return own.add(self.projection(self._pretrained[rows])) * (rows > 0)[..., None]

    def _name_vectors(self, codes: Tensor) -> Tensor:
        levels = name_levels(codes, self.training)
        return torch.zeros(len(codes), len(self.listed), device=DEVICE).scatter_(1, levels, 1.0) @ self.listed

    def forward(self, batch: Batch) -> Tensor:
        rows = self._rows[batch.types] * self._kept(len(batch.types), dropout=0.03)  # so that it reads unknown words
        vectors = self._key_vectors(rows).sum(1) + self._name_vectors(self._name_code[batch.types])
        windows = functional.embedding(self._spelt[batch.types], self.characters).unfold(1, _TAPS, 1).flatten(2)
        inputs = torch.cat([vectors, self.convolution(windows).max(1).values.relu()], 1).float()
        inputs = functional.dropout(inputs, 0.08, self.training).view(*batch.ids.shape, -1)
        with torch.autocast(DEVICE.type, enabled=False):
            states: Tensor = self.lstm(inputs)[0]
        return states.flatten(0, 1)

    def saved(self) -> Weights:
        # The convolution is linear in the characters' vectors, so each tap becomes a table.
        taps = torch.einsum("fet,ce->tcf", self.convolution.weight.view(_FILTERS, -1, _TAPS), self.characters)
        taps[0] += self.convolution.bias
        vectors = self._key_vectors(torch.arange(len(self.own), device=DEVICE))
        name_vectors = self._name_vectors(torch.arange(NAME_CODES, device=DEVICE))
        return {"vectors": vectors, "name_vectors": name_vectors, "taps": taps, **self.lstm.state_dict()}


def _common_keys(vocabulary: Vocabulary) -> dict[str, int]:
    """Those that get vectors, each with a word that has it. Long numbers get none."""
    counts = vocabulary.text.types.bincount().tolist()
    examples: dict[str, int] = {}
    totals: list[Counter[str]] = [Counter(), Counter()]
    for number, (word, count) in enumerate(zip(vocabulary.words, counts, strict=False)):
        if not any(map(str.isdigit, word[4:])):
            for key, uses in zip(word_keys(word), totals, strict=True):
                uses[key] += count
                examples.setdefault(key, number)
    commonest = (uses.most_common(most) for uses, most in zip(totals, _MOST_KEYS, strict=True))
    return {key: examples[key] for keys in commonest for key, _ in keys}
