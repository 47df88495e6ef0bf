"""A frozen transformer encoder with a LoRA adapter and tagging heads, as it is trained."""

from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn
from transformers import PreTrainedModel

from tagwright.models.encoders.pieces import PieceCutter
from tagwright.models.folder import Tensors
from tagwright.progress import Progress
from tagwright.text.normalise import readable
from tagwright.training.neural.heads import Head, summed_loss
from tagwright.training.neural.loop import Batch, TrainingLoop

_LORA_SCALE = 2


class EncoderNetwork(nn.Module):
    def __init__(self, encoder: PreTrainedModel, cutter: PieceCutter, heads: list[Head], rank: int) -> None:
        super().__init__()
        config = LoraConfig(r=rank, lora_alpha=_LORA_SCALE * rank, target_modules="all-linear")
        self.encoder = inject_adapter_in_model(config, encoder).eval()  # short runs do better without dropout
        self.heads = nn.ModuleDict({f"{head.task}_{head.kind}": head for head in heads})
        self._heads, self._cutter = heads, cutter

    def word_vectors(self, sentences: list[list[str]]) -> Tensor:
        """(sentences, longest, width): the last layer at each word's first piece."""
        windows = self._cutter.cut([readable(words) for words in sentences])
        device = self._heads[0].start.device
        ids, mask = (torch.from_numpy(array).to(device) for array in self._cutter.pad(windows))
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        rows = [row for row, window in enumerate(windows) for _ in window.positions]
        words = states[rows, [position for window in windows for position in window.positions]]
        return nn.utils.rnn.pad_sequence(list(words.split(list(map(len, sentences)))), batch_first=True)

    def adapter(self) -> Tensors:
        """For each adapted layer, two matrices whose product `up @ down` is added to its weight."""
        tensors = {}
        for name, weight in self.encoder.named_parameters():
            layer, _, part = name.partition(".lora_")
            if part:
                key, scale = ("down", 1) if part.startswith("A") else ("up", _LORA_SCALE)
                tensors[f"adapter/{layer}/{key}"] = (scale * weight).detach().cpu().half().numpy()
        return tensors

    def fit(self, plan: list[Batch], rate: float, checkpoint: Path | None, progress: Progress) -> None:
        words_per_batch = sum(len(example.words) for batch in plan for example in batch) / len(plan)

        def loss_of(batch: Batch) -> Tensor:
            vectors = self.word_vectors([example.words for example in batch])
            return summed_loss(self._heads, vectors, batch) / words_per_batch

        adapter = [weight for weight in self.encoder.parameters() if weight.requires_grad]
        outputs = [weight for head in self._heads for weight in head.output.parameters()]
        chains = [weight for head in self._heads for weight in head.parameters(recurse=False)]
        groups: list[dict[str, Any]] = [
            {"params": adapter},
            {"params": outputs, "lr": 2 * rate},
            {"params": chains, "lr": 10 * rate},
        ]
        optimiser = torch.optim.AdamW(groups, lr=rate, betas=(0.9, 0.98), weight_decay=0.01)
        TrainingLoop(self, optimiser, plan, checkpoint).run(loss_of, progress)
