"""Training the BiLSTM-CRF in torch, and folding it into the tensors that numpy runs."""

from collections import Counter

import numpy as np
import torch
from torch import Tensor, nn

from tagwright.decoding.compiled import Array
from tagwright.models.bilstm.scorer import FIRST_CHARACTER, distinct_words, key_hashes, spell, word_keys
from tagwright.models.catalogue import find_bundled
from tagwright.models.folder import Tensors, pack_words, read_tensors
from tagwright.text.normalise import readable
from tagwright.training.job import Trained, TrainingJob
from tagwright.training.neural.example import Example
from tagwright.training.neural.heads import Head, best_heads, summed_loss
from tagwright.training.neural.loop import Batch, TrainingLoop, plan_batches

# Pretrained vectors by their keys' hashes. They stay frozen; a projection of them is learnt.
Vectors = dict[int, Array]
_WORD_WIDTH, _CHARACTER_WIDTH, _FILTERS, _TAPS, _HIDDEN, _LAYERS = 96, 32, 96, 4, 128, 2
_DROPOUT, _OWN_VECTOR_DROPOUT, _WORD_DROPOUT = 0.18, 0.2, 0.04
_FEWEST_USES = 5
# A projection has hundreds of inputs, so at full size each step would move it too far.
_FROZEN_SIZE = 0.3
# Few words are names, so their loss is small beside the weight decay.
_ENTITY_WEIGHT = 5.0
_RATE = 4e-3
_BATCH_WORDS = 1500
_EPOCHS = 20


class BiLstmNetwork(nn.Module):
    def __init__(self, sentences: list[list[str]], pretrained: Vectors, labels: dict[str, list[str]]) -> None:
        super().__init__()
        words = Counter(word for sentence in sentences for word in readable(sentence))
        uses: Counter[str] = Counter()
        for word, count in words.items():
            uses[word_keys(word)[0]] += count
        own = key_hashes([key for key, count in uses.items() if count >= _FEWEST_USES]).tolist()
        self._rows = {key: row for row, key in enumerate(sorted({*own, *pretrained}), 1)}
        characters = Counter(character for word in words for character in word)
        alphabet = sorted(character for character, count in characters.items() if count > 1)
        self._alphabet = {character: row for row, character in enumerate(alphabet, FIRST_CHARACTER)}
        # Every key's row among its own vectors, and among the pretrained; row 0 is zeros.
        self._places = torch.zeros(2, 1 + len(self._rows), dtype=torch.long)
        for places, keys in zip(self._places, [own, list(pretrained)], strict=True):
            places[[self._rows[key] for key in keys]] = torch.arange(1, 1 + len(keys))
        self._frozen = torch.zeros(1, 1)
        if pretrained:
            table = torch.tensor(np.array(list(pretrained.values())), dtype=torch.float32)
            self._frozen = nn.functional.pad(_FROZEN_SIZE * table / table.std(), (0, 0, 1, 0))
        self.own = nn.Embedding(1 + len(own), _WORD_WIDTH, padding_idx=0)
        self.own.weight.data *= 0.05
        self.projection = nn.Linear(self._frozen.shape[1], _WORD_WIDTH, bias=False)
        self.characters = nn.Embedding(FIRST_CHARACTER + len(alphabet), _CHARACTER_WIDTH)
        self.convolution = nn.Linear(_CHARACTER_WIDTH * _TAPS, _FILTERS)
        widths = [_WORD_WIDTH + _FILTERS] + [2 * _HIDDEN] * (_LAYERS - 1)
        self.layers = nn.ModuleList(nn.LSTM(width, _HIDDEN, batch_first=True, bidirectional=True) for width in widths)
        self.tagging_heads = [Head(2 * _HIDDEN, task, labels[task], "crf") for task in labels]
        self.heads = nn.ModuleList(self.tagging_heads)

    def _kept(self, shape: tuple[int, ...], dropout: float) -> Tensor:
        return torch.rand(shape) >= dropout * self.training

    def _key_vectors(self, rows: Tensor) -> Tensor:
        own: Tensor = self.own(self._places[0, rows] * self._kept(rows.shape, _OWN_VECTOR_DROPOUT))
        return own.add(self.projection(self._frozen[self._places[1, rows]]))

    def _dropout(self, states: Tensor) -> Tensor:
        """One mask for a whole sentence, which also spares most of the random numbers."""
        return states * (self._kept((len(states), 1, states.shape[2]), _DROPOUT) / (1 - _DROPOUT * self.training))

    def word_vectors(self, sentences: list[list[str]]) -> Tensor:
        """(sentences, longest, 2H)."""
        types, numbers = distinct_words(sentences)
        keys = key_hashes([key for word in types for key in word_keys(word)]).tolist()
        rows = torch.tensor([self._rows.get(key, 0) for key in keys]).view(len(types), 2)
        rows *= self._kept((len(types), 1), _WORD_DROPOUT)  # so that it learns to read unknown words
        windows = self.characters(torch.from_numpy(spell(types, self._alphabet))).unfold(1, _TAPS, 1).flatten(2)
        vectors = self._key_vectors(rows.flatten()).view(len(types), 2, -1).sum(1)
        inputs = nn.functional.pad(
            torch.cat([vectors, self.convolution(windows).max(1).values.relu()], 1), (0, 0, 0, 1)
        )
        lengths = torch.tensor(list(map(len, sentences)))
        grid = torch.full((len(sentences), int(lengths.max())), len(types))
        grid[torch.arange(grid.shape[1]) < lengths[:, None]] = torch.tensor(numbers)
        states = nn.functional.embedding(grid, inputs)
        for layer in self.layers:
            if self.training:  # batches are nearly of one length, and packing would halve the speed
                states = layer(self._dropout(states))[0]
            else:
                packed = nn.utils.rnn.pack_padded_sequence(states, lengths, batch_first=True, enforce_sorted=False)
                states = nn.utils.rnn.pad_packed_sequence(layer(packed)[0], batch_first=True)[0]
        return self._dropout(states)

    @torch.no_grad()
    def tensors(self) -> Tensors:
        """All but the heads. Word vectors take 8 bits, with a step for each."""
        vectors = self._key_vectors(torch.arange(1 + len(self._rows))).numpy()
        steps = np.maximum(np.abs(vectors).max(1) / 127, 1e-4).astype(np.float16)
        # The convolution is linear in the characters' vectors, so each tap becomes a table.
        taps = torch.einsum("fet,ce->tcf", self.convolution.weight.view(_FILTERS, -1, _TAPS), self.characters.weight)
        taps[0] += self.convolution.bias
        halves = {"taps": taps}
        for number, layer in enumerate(self.layers):
            both = {
                name: torch.stack([getattr(layer, f"{name}_l0{way}") for way in ("", "_reverse")])
                for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            }
            halves[f"lstm{number}/input"], halves[f"lstm{number}/recurrent"] = (
                both["weight_ih"].mT,
                both["weight_hh"].mT,
            )
            halves[f"lstm{number}/bias"] = (both["bias_ih"] + both["bias_hh"])[:, None]
        return {
            "key_hashes": np.array(list(self._rows), np.uint64),
            "alphabet": pack_words(list(self._alphabet)),
            "vectors": np.rint(vectors / steps[:, None]).astype(np.int8),
            "vector_steps": steps,
            **{name: tensor.half().contiguous().numpy() for name, tensor in halves.items()},
        }


def _bundled_vectors() -> Vectors:
    bundled = read_tensors(*find_bundled("bilstm", "upos", "en"))
    vectors = bundled["vectors"][1:] * bundled["vector_steps"][1:, None]
    return dict(zip(bundled["key_hashes"].tolist(), vectors, strict=True))


def train_bilstm(job: TrainingJob) -> Trained:
    examples = [Example(sentence.words, {job.task: sentence.tags}) for sentence in job.train]
    batch_words = min(_BATCH_WORDS, max(50, sum(len(each.words) for each in examples) // 100))
    torch.manual_seed(job.seed)
    pretrained = _bundled_vectors() if job.language == "en" else {}
    labels = {job.task: job.labels()}
    network = BiLstmNetwork([example.words for example in examples], pretrained, labels)

    def loss_of(batch: Batch) -> Tensor:
        vectors = network.word_vectors([example.words for example in batch])
        return summed_loss(network.tagging_heads, vectors, batch, _ENTITY_WEIGHT) / batch_words

    optimiser = torch.optim.AdamW(network.parameters(), _RATE, betas=(0.9, 0.98), weight_decay=0.03, fused=True)
    plan = plan_batches([examples] * (job.epochs or _EPOCHS), batch_words, job.seed)
    TrainingLoop(network, optimiser, plan, job.checkpoint).run(loss_of, job.progress)
    network.eval()
    heads, _ = best_heads(network.tagging_heads, network.word_vectors, {job.task: job.dev})
    return Trained(labels, network.tensors() | heads, {"layers": _LAYERS, "hidden": _HIDDEN})
