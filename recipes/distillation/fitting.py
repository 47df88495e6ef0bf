"""What teachers and students share: their heads, and the training loop."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

from recipes.distillation.text import DEVICE, Batch
from tagwright.progress import Progress

_WARM_UP_STEPS = 150


def half_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=DEVICE.type == "cuda")


class Network(nn.Module):
    def __init__(self, body: Any, sizes: dict[str, int]) -> None:
        """`sizes` has the number of outputs of each head."""
        super().__init__()
        self.body, self.sizes = body, sizes
        self.head = nn.Linear(body.width, sum(sizes.values()))
        self.to(DEVICE).train()

    def by_head(self, outputs: Tensor, dim: int) -> dict[str, Tensor]:
        return dict(zip(self.sizes, torch.split(outputs.float(), list(self.sizes.values()), dim), strict=True))

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        with half_precision():
            return self.by_head(self.head(self.body(batch)), 1)


def fit(
    groups: list[dict[str, Any]],
    loss_of: Callable[[Batch], Tensor],
    work: Iterable[tuple[float, Batch]],
    progress: Progress,
) -> None:
    """`work` gives each batch with the share of the run that is done. The rate rises, and then falls to nothing."""
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans afresh for every shape
    torch.backends.cuda.matmul.allow_tf32 = True
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-7, fused=True)
    rates = [group["lr"] for group in groups]
    for step, (done, batch) in enumerate(work, 1):
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(step / _WARM_UP_STEPS, 1.0, (1 - done) / 0.8 + 0.002)
        torch.autograd.backward(loss_of(batch))
        nn.utils.clip_grad_norm_([weight for group in groups for weight in group["params"]], 1.0)
        optimiser.step()
        optimiser.zero_grad()
        progress(done, 1)
