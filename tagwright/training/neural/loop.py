"""The training loop of the neural families: seeded batches, checkpoints and resume."""

import hashlib
import json
import random
import time
from collections.abc import Callable
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from tagwright.errors import TagwrightError
from tagwright.io.atomic import write_atomically
from tagwright.progress import Progress
from tagwright.training.neural.heads import Example

Batch = list[Example]
_CHECKPOINT_SECONDS = 60
_WARM_UP_SHARE = 0.04


def plan_batches(epochs: list[list[Example]], batch_words: int, seed: int) -> list[Batch]:
    """Every step's batch. Sentences of a length go together, so that little is padding."""
    rng = random.Random(seed)
    plan: list[Batch] = []
    for examples in epochs:
        batches: list[Batch] = [[]]
        for example in sorted(examples, key=lambda example: (len(example.words), rng.random())):
            # Two more for each sentence stand for its fixed cost, which rules in batches of short ones.
            if batches[-1] and (len(batches[-1]) + 1) * (len(example.words) + 2) > batch_words:
                batches.append([])
            batches[-1].append(example)
        rng.shuffle(batches)
        plan += batches
    return plan


class TrainingLoop:
    """Steps an optimiser through a plan, at a rate that warms up and then falls in a line to zero."""

    def __init__(
        self, network: nn.Module, optimiser: torch.optim.Optimizer, plan: list[Batch], checkpoint: Path | None
    ) -> None:
        self._optimiser, self._plan, self._checkpoint = optimiser, plan, checkpoint
        self._trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        self._peak_rates = [group["lr"] for group in optimiser.param_groups]
        job = hashlib.sha256(json.dumps([self._peak_rates, list(self._trained)]).encode())
        for batch in plan:
            job.update(json.dumps([(example.words, example.tags) for example in batch]).encode())
        self._job = job.hexdigest()

    def run(self, loss_of: Callable[[Batch], Tensor], progress: Progress) -> None:
        steps, saved_at = len(self._plan), time.monotonic()
        warm_up = max(1.0, _WARM_UP_SHARE * steps)
        for step in range(self._resume(), steps):
            share = min((step + 1) / warm_up, (steps - step) / max(1.0, steps - warm_up), 1.0)
            for group, peak in zip(self._optimiser.param_groups, self._peak_rates, strict=True):
                group["lr"] = peak * share
            torch.manual_seed(step)  # dropout repeats after a resume
            self._optimiser.zero_grad()
            torch.autograd.backward(loss_of(self._plan[step]))
            nn.utils.clip_grad_norm_(self._trained.values(), 1.0)
            self._optimiser.step()
            if step + 1 == steps or time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                self._save(step + 1)
                saved_at = time.monotonic()
            progress(step + 1, steps)

    def _save(self, step: int) -> None:
        if self._checkpoint is None:
            return
        tensors = {f"{name}/weight": weight.detach() for name, weight in self._trained.items()}
        for name, weight in self._trained.items():
            tensors |= {f"{name}/{key}": value for key, value in self._optimiser.state[weight].items()}
        write_atomically(self._checkpoint, save(tensors, {"job": self._job, "step": str(step)}))

    def _resume(self) -> int:
        if self._checkpoint is None or not self._checkpoint.exists():
            return 0
        with safe_open(self._checkpoint, "pt") as file:
            metadata = file.metadata()
        if metadata["job"] != self._job:
            raise TagwrightError(
                f"{self._checkpoint} is from a run with other data or settings. "
                "Repeat that run's command to resume it, or delete the file to start again."
            )
        for key, value in load_file(self._checkpoint).items():
            name, part = key.split("/")
            weight = self._trained[name]
            if part == "weight":
                weight.data.copy_(value)
            else:
                self._optimiser.state[weight][part] = value if part == "step" else value.to(weight.device)
        return int(metadata["step"])
