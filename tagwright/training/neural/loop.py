"""The training loop of the neural families: seeded batches, checkpoints and resume."""

import hashlib
import json
import random
import time
from collections.abc import Callable
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from tagwright.errors import TagwrightError
from tagwright.io.atomic import write_atomically
from tagwright.progress import Progress
from tagwright.training.neural.example import Example

Batch = list[Example]
_CHECKPOINT_SECONDS = 60
_WARM_UP_SHARE = 0.04


def word_counts(examples: list[Example]) -> list[int]:
    """Two more for each sentence stand for its fixed cost, which rules in batches of short ones."""
    return [len(example.words) + 2 for example in examples]


def plan_batches(
    epochs: list[list[Example]],
    batch_size: int,
    seed: int,
    sizes_of: Callable[[list[Example]], list[int]] = word_counts,
) -> list[Batch]:
    """Every step's batch. Sentences of a size go together, so that little is padding."""
    rng = random.Random(seed)
    plan: list[Batch] = []
    for examples in epochs:
        batches: list[Batch] = [[]]
        sized = zip(sizes_of(examples), examples, strict=True)
        for size, example in sorted(sized, key=lambda pair: (pair[0], rng.random())):
            if batches[-1] and (len(batches[-1]) + 1) * size > batch_size:
                batches.append([])
            batches[-1].append(example)
        rng.shuffle(batches)
        plan += batches
    return plan


class TrainingLoop:
    """Steps an optimiser through a plan, at a rate that warms up and then falls in a line."""

    def __init__(
        self, network: nn.Module, optimiser: torch.optim.Optimizer, plan: list[Batch], checkpoint: Path | None
    ) -> None:
        self._optimiser = optimiser
        self._plan = plan
        self._checkpoint = checkpoint
        self._trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        peak_rates = [group["lr"] for group in optimiser.param_groups]
        job = hashlib.sha256(json.dumps([peak_rates, list(self._trained)]).encode())
        for batch in plan:
            job.update(json.dumps([(example.words, example.tags) for example in batch]).encode())
        self._job = job.hexdigest()

    def run(self, loss_of: Callable[[Batch], Tensor], progress: Progress) -> None:
        steps = len(self._plan)
        first_step = self._resume()
        scheduler = torch.optim.lr_scheduler.LambdaLR(self._optimiser, lambda done: self._share(first_step + done))
        saved_at = time.monotonic()
        for step in range(first_step, steps):
            torch.manual_seed(step)  # dropout repeats after a resume
            self._optimiser.zero_grad()
            torch.autograd.backward(loss_of(self._plan[step]))
            nn.utils.clip_grad_norm_(self._trained.values(), 1.0)
            self._optimiser.step()
            scheduler.step()
            if step + 1 == steps or time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                self._save(step + 1)
                saved_at = time.monotonic()
            progress(step + 1, steps)

    def _share(self, step: int) -> float:
        """Of the peak rate."""
        steps = len(self._plan)
        warm_up = max(1.0, _WARM_UP_SHARE * steps)
        left = (steps - step) / max(1.0, steps - warm_up)
        return min((step + 1) / warm_up, left, 1.0)

    def _save(self, step: int) -> None:
        if self._checkpoint is None:
            return
        tensors = {f"{name}/weight": weight.detach() for name, weight in self._trained.items()}
        for name, weight in self._trained.items():
            tensors |= {f"{name}/{key}": value for key, value in self._optimiser.state[weight].items()}
        write_atomically(self._checkpoint, save(tensors, {"job": self._job, "step": str(step)}))

    def _resume(self) -> int:
        """The number of steps that were done before."""
        if self._checkpoint is None or not self._checkpoint.exists():
            return 0
        try:
            with safe_open(self._checkpoint, "pt") as file:
                metadata = file.metadata() or {}
            tensors = load_file(self._checkpoint)
        except (SafetensorError, OSError) as error:
            raise TagwrightError(
                f"The checkpoint {self._checkpoint} is damaged ({error}). Delete it to start again."
            ) from error
        if metadata.get("job") != self._job:
            raise TagwrightError(
                f"{self._checkpoint} is from a run with other data or settings. "
                "Repeat that run's command to resume it, or delete the file to start again."
            )
        for key, value in tensors.items():
            name, part = key.split("/")
            weight = self._trained[name]
            if part == "weight":
                weight.data.copy_(value)
            else:
                self._optimiser.state[weight][part] = value if part == "step" else value.to(weight.device)
        return int(metadata["step"])
