"""`mini` as it is trained: a small encoder that learns from people's tags and from a teacher's scores and states."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tagwright.models.encoders.hub import load_encoder, piece_settings
from tagwright.models.encoders.pieces import PieceCutter
from tagwright.models.mini.traits import FIRST_NAME_TRAIT, TRAIT_ROWS, piece_traits, word_traits
from tagwright.models.names import NameTable
from tagwright.task import TASKS
from tagwright.text.normalise import readable
from tagwright.training.neural.encoder_network import piece_counts
from tagwright.training.neural.example import Example, Schedule
from tagwright.training.neural.heads import Head, HeadKind
from tagwright.training.neural.loop import Batch, TrainingLoop, plan_batches

LONGEST_WINDOW = 128
BATCH_PIECES = 900
# Few words are names, so their loss would otherwise be drowned by that of parts of speech.
_WEIGHTS: dict[tuple[str, HeadKind], float] = {
    ("upos", "softmax"): 1.0,
    ("xpos", "softmax"): 0.7,
    ("ner", "softmax"): 2.0,
    ("ner", "crf"): 1.0,
}
_FINE_TYPES_WEIGHT = 0.7
_STATES_WEIGHT = 1.0
# Swapped-in names all come from the lists, so the lists would otherwise look more complete than they are.
_NAME_DROPOUT = 0.25
_TEACHER_WIDTH = 768


class MiniNetwork(nn.Module):
    def __init__(self, encoder: str, labels: dict[str, list[str]], names: NameTable, on_request: Sequence[str]) -> None:
        """`labels` has the three tasks, in the teacher's order, and any sets of fine types, which are not shipped."""
        super().__init__()
        self.encoder, self.tokenizer = load_encoder(encoder)  # with no dropout: short runs do better without
        self.encoder.get_input_embeddings().requires_grad_(False)
        self.pieces = piece_settings(self.encoder, self.tokenizer) | {"max_length": LONGEST_WINDOW}
        self.cutter = PieceCutter(self.tokenizer.backend_tokenizer, **self.pieces)
        self.names = names
        width = self.encoder.config.hidden_size
        self.traits = nn.Parameter(torch.zeros(TRAIT_ROWS, width))
        self.tagging_heads = [Head(width, task, labels[task], kind, on_request) for task, kind in _WEIGHTS]
        self._fine_heads = [Head(width, name, labels[name], "softmax") for name in labels if name not in TASKS]
        self.heads = nn.ModuleList(self.tagging_heads + self._fine_heads)
        self.to_teacher = nn.Linear(width, _TEACHER_WIDTH)

    def word_vectors(self, sentences: list[list[str]]) -> Tensor:
        """(sentences, longest, width): the last layer, averaged over each word's pieces."""
        sentences = list(map(readable, sentences))
        batch = self.cutter.pad(self.cutter.cut(sentences))
        traits = word_traits(sentences, self.names)
        if torch.is_grad_enabled():
            hidden = (torch.rand(len(traits)) < _NAME_DROPOUT).numpy()
            unlisted = word_traits([[""]], self.names)[0]
            traits[:-1][hidden[:-1], FIRST_NAME_TRAIT:] = unlisted[FIRST_NAME_TRAIT:]
        inputs = self.encoder.get_input_embeddings()(torch.from_numpy(batch.ids))
        inputs = inputs + torch.from_numpy(piece_traits(traits, batch)) @ self.traits
        states = self.encoder(inputs_embeds=inputs, attention_mask=torch.from_numpy(batch.mask)).last_hidden_state
        owners = torch.from_numpy(batch.owners[batch.scored])
        sums = states.new_zeros(len(traits) - 1, states.shape[2]).index_add(0, owners, states[batch.scored])
        words = sums / torch.bincount(owners)[:, None]
        return nn.utils.rnn.pad_sequence(list(words.split(list(map(len, sentences)))), batch_first=True)

    def fit(self, epochs: list[list[Example]], schedule: Schedule, final_share: float) -> None:
        rate = schedule.rate
        encoder = [weight for weight in self.encoder.parameters() if weight.requires_grad]
        outputs = [weight for layer in (*self.heads, self.to_teacher) for weight in layer.parameters()]
        groups: list[dict[str, Any]] = [{"params": encoder}, {"params": [*outputs, self.traits], "lr": 4 * rate}]
        optimiser = torch.optim.AdamW(groups, lr=rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        plan = plan_batches(epochs, schedule.batch_size, schedule.seed, partial(piece_counts, self.cutter))
        TrainingLoop(self, optimiser, plan, schedule.checkpoint, final_share).run(self._loss, schedule.progress)

    def _loss(self, batch: Batch) -> Tensor:
        vectors = self.word_vectors([example.words for example in batch])
        # The teacher's probabilities take the place of its tags, except in a CRF, which learns from whole paths.
        untaught = [example if example.taught is None else Example(example.words, {}) for example in batch]
        loss = self._teacher_loss(vectors, batch)
        for head in self.tagging_heads:
            loss += _WEIGHTS[head.task, head.kind] * head.loss(vectors, batch if head.kind == "crf" else untaught)
        for head in self._fine_heads:
            loss += _FINE_TYPES_WEIGHT * head.loss(vectors, batch)
        return loss / BATCH_PIECES

    def _teacher_loss(self, vectors: Tensor, batch: Batch) -> Tensor:
        taught = {row: example.taught for row, example in enumerate(batch) if example.taught is not None}
        if not taught:
            return vectors.new_zeros(())
        words = torch.cat([vectors[row, : len(targets)] for row, targets in taught.items()])
        heads = [head for head in self.tagging_heads if head.kind == "softmax"]
        targets = torch.from_numpy(np.concatenate(list(taught.values()), dtype=np.float32))
        *probabilities, states = torch.split(targets, [*(len(head.labels) for head in heads), _TEACHER_WIDTH], dim=1)
        loss: Tensor = _STATES_WEIGHT * (self.to_teacher(words) - states).square().mean(1).sum()
        for head, wanted in zip(heads, probabilities, strict=True):
            gap = nn.functional.cross_entropy(head.output(words), wanted, reduction="sum")
            loss = loss + _WEIGHTS[head.task, head.kind] * gap
        return loss
