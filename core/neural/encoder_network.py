"""A frozen transformer encoder with a LoRA adapter and tagging heads, as it is trained."""

from collections.abc import Callable
from pathlib import Path

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn
from transformers import PreTrainedModel

from tagwright.neural.heads import Head
from tagwright.neural.loop import Batch, TrainingLoop
from tagwright.neural.pieces import PieceCutter, pad
from tagwright.normalise import readable

LORA_SCALE = 2
# Few words are names, so their loss would otherwise be drowned by that of parts of speech.
_ENTITY_WEIGHT = 3.0


class EncoderNetwork(nn.Module):
    def __init__(self, encoder: PreTrainedModel, cutter: PieceCutter, heads: list[Head], rank: int) -> None:
        super().__init__()
        config = LoraConfig(r=rank, lora_alpha=LORA_SCALE * rank, target_modules="all-linear")
        self.encoder = inject_adapter_in_model(config, encoder).eval()  # short runs do better without dropout
        self.heads = nn.ModuleDict({f"{head.task}_{head.kind}": head for head in heads})
        self._heads, self._cutter, self._pad_id = heads, cutter, encoder.config.pad_token_id or 0

    def word_vectors(self, sentences: list[list[str]]) -> Tensor:
        """(sentences, longest, width): the last layer at each word's first piece."""
        windows = self._cutter.cut([readable(words) for words in sentences])
        device = self._heads[0].start.device
        ids, mask = (torch.from_numpy(array).to(device) for array in pad(windows, self._pad_id))
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        rows = [row for row, window in enumerate(windows) for _ in window.positions]
        words = states[rows, [position for window in windows for position in window.positions]]
        return nn.utils.rnn.pad_sequence(list(words.split(list(map(len, sentences)))), batch_first=True)

    def fit(
        self, plan: list[Batch], rate: float, checkpoint: Path | None, progress: Callable[[int, int], None]
    ) -> None:
        words_per_batch = sum(len(example.words) for batch in plan for example in batch) / len(plan)

        def loss_of(batch: Batch) -> Tensor:
            vectors = self.word_vectors([example.words for example in batch])
            losses = [
                head.loss(vectors, batch) * (_ENTITY_WEIGHT if head.task == "ner" else 1.0)
                for head in self._heads
            ]
            return torch.stack(losses).mean() / words_per_batch

        adapter = [weight for weight in self.encoder.parameters() if weight.requires_grad]
        outputs = [weight for head in self._heads for weight in head.output.parameters()]
        chains = [weight for head in self._heads for weight in head.parameters(recurse=False)]
        groups = [
            {"params": adapter},
            {"params": outputs, "lr": 2 * rate},
            {"params": chains, "lr": 10 * rate},
        ]
        optimiser = torch.optim.AdamW(groups, lr=rate, betas=(0.9, 0.98), weight_decay=0.01)
        TrainingLoop(self, optimiser, plan, checkpoint).run(loss_of, progress)
