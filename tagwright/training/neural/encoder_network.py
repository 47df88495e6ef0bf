"""A frozen transformer encoder with a LoRA adapter and tagging heads, as it is trained."""

from dataclasses import dataclass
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


@dataclass(frozen=True)
class AdapterShape:
    rank: int = 16
    bare_layers: int = 0
    """The lowest layers get no adapter, which spares their share of the backward pass."""


def piece_counts(cutter: PieceCutter, examples: list[Example]) -> list[int]:
    """What each sentence costs an encoder. Rare names and addresses make this very unlike its number of words."""
    return [sum(len(window.pieces) for window in cutter.cut([readable(example.words)])) for example in examples]


def _adapter_key(parameter: str) -> tuple[str, int] | None:
    """The saved name of one of peft's matrices, and what it is multiplied by when it is saved."""
    layer, _, part = parameter.partition(".lora_")
    if not part:
        return None
    return (f"adapter/{layer}/down", 1) if part.startswith("A") else (f"adapter/{layer}/up", _LORA_SCALE)


def in_8_bits(tensors: Tensors) -> Tensors:
    """With the adapter's matrices rounded, to half their size."""
    rounded = dict(tensors)
    for layer in [key.removesuffix("/up") for key in tensors if key.endswith("/up")]:
        up = tensors[f"{layer}/up"].astype(np.float32)  # (outputs, rank)
        down = tensors[f"{layer}/down"].astype(np.float32)  # (rank, inputs)
        up_steps = np.abs(up).max(0) / 127 + 1e-12
        down_steps = np.abs(down).max(1) / 127 + 1e-12
        rounded[f"{layer}/up"] = np.rint(up / up_steps).astype(np.int8)
        rounded[f"{layer}/down"] = np.rint(down / down_steps[:, None]).astype(np.int8)
        rounded[f"{layer}/steps"] = up_steps * down_steps
    return rounded


class EncoderNetwork(nn.Module):
    def __init__(self, encoder: PreTrainedModel, cutter: PieceCutter, heads: list[Head], shape: AdapterShape) -> None:
        super().__init__()
        self.shape = shape
        bare = "|".join(rf".*\.layer\.{number}\..*" for number in range(shape.bare_layers))
        config = LoraConfig(
            r=shape.rank, lora_alpha=_LORA_SCALE * shape.rank, target_modules="all-linear", exclude_modules=bare or None
        )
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
        # Where the processor multiplies in 16 bits, a step takes a third of the time.
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        words = states[batch.first_pieces].float()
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
