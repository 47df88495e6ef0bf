"""A frozen transformer encoder with a LoRA adapter and tagging heads, as it is trained."""

from functools import partial
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn
from transformers import PreTrainedModel

from tagwright.decoding.compiled import Array
from tagwright.models.encoders.pieces import PieceCutter
from tagwright.models.folder import Tensors
from tagwright.text.normalise import readable
from tagwright.training.neural.example import Example, Schedule
from tagwright.training.neural.heads import Head, summed_loss
from tagwright.training.neural.loop import Batch, TrainingLoop, plan_batches

_LORA_SCALE = 2


def piece_counts(cutter: PieceCutter, examples: list[Example]) -> list[int]:
    """What each sentence costs an encoder. Rare names and addresses make this very unlike its number of words."""
    return [sum(len(window.pieces) for window in cutter.cut([readable(example.words)])) for example in examples]


def _adapter_key(parameter: str) -> tuple[str, int] | None:
    """The saved name of one of peft's matrices, and what it is multiplied by when it is saved."""
    layer, _, part = parameter.partition(".lora_")
    if not part:
        return None
    return (f"adapter/{layer}/down", 1) if part.startswith("A") else (f"adapter/{layer}/up", _LORA_SCALE)


class EncoderNetwork(nn.Module):
    def __init__(self, encoder: PreTrainedModel, cutter: PieceCutter, heads: list[Head], rank: int) -> None:
        super().__init__()
        config = LoraConfig(r=rank, lora_alpha=_LORA_SCALE * rank, target_modules="all-linear")
        self.encoder: Any = inject_adapter_in_model(config, encoder)
        self.encoder.eval()  # short runs do better without dropout
        self.heads = nn.ModuleDict({f"{head.task}_{head.kind}": head for head in heads})
        self.tagging_heads = heads
        self._cutter = cutter

    def word_vectors(self, sentences: list[list[str]]) -> Tensor:
        """(sentences, longest, width): the last layer at each word's first piece."""
        batch = self._cutter.pad(self._cutter.cut([readable(words) for words in sentences]))
        device = self.tagging_heads[0].start.device
        ids = torch.from_numpy(batch.ids).to(device)
        mask = torch.from_numpy(batch.mask).to(device)
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        words = states[batch.first_pieces]
        return nn.utils.rnn.pad_sequence(list(words.split(list(map(len, sentences)))), batch_first=True)

    def piece_vectors(self) -> Array:
        """(pieces, width): the encoder's input table."""
        (table,) = self.encoder.get_input_embeddings().parameters()
        return np.asarray(table.detach().cpu())

    def adapter(self) -> Tensors:
        """For each adapted layer, two matrices whose product `up @ down` is added to its weight."""
        tensors = {}
        for name, weight in self.encoder.named_parameters():
            if found := _adapter_key(name):
                key, scale = found
                tensors[key] = (scale * weight).detach().cpu().half().numpy()
        return tensors

    def start_from(self, tensors: Tensors, frozen_layers: int) -> None:
        """Takes a saved adapter. Its lowest layers stay as they are, which spares their share of the backward pass."""
        for name, weight in self.encoder.named_parameters():
            if found := _adapter_key(name):
                key, scale = found
                weight.data.copy_(torch.tensor(tensors[key]).float() / scale)
                weight.requires_grad_(int(name.split(".")[2]) >= frozen_layers)

    def fit(self, epochs: list[list[Example]], schedule: Schedule) -> None:
        plan = plan_batches(epochs, schedule.batch_size, schedule.seed, partial(piece_counts, self._cutter))
        words_per_batch = sum(len(example.words) for batch in plan for example in batch) / len(plan)
        rate = schedule.rate

        def loss_of(batch: Batch) -> Tensor:
            vectors = self.word_vectors([example.words for example in batch])
            return summed_loss(self.tagging_heads, vectors, batch) / words_per_batch

        adapter = [weight for weight in self.encoder.parameters() if weight.requires_grad]
        outputs = [weight for head in self.tagging_heads for weight in head.output.parameters()]
        chains = [weight for head in self.tagging_heads for weight in head.parameters(recurse=False)]
        groups: list[dict[str, Any]] = [
            {"params": adapter},
            {"params": outputs, "lr": 2 * rate},
            {"params": chains, "lr": 10 * rate},
        ]
        optimiser = torch.optim.AdamW(groups, lr=rate, betas=(0.9, 0.98), weight_decay=0.01)
        TrainingLoop(self, optimiser, plan, schedule.checkpoint).run(loss_of, schedule.progress)
