"""Any torch network as an ONNX graph, by tracing it."""

import io
import warnings
from typing import Any

import onnx
import torch
from torch import Tensor, nn


class PieceScores(nn.Module):
    """A transformers model as a function of plain tensors, with `head` on its first output."""

    def __init__(self, model: Any, head: nn.Module | None = None) -> None:
        super().__init__()
        self.model = model
        self.head = head or nn.Identity()
        model.set_attn_implementation("eager")  # which traces to the plainest graph
        self.eval()

    def forward(self, ids: Tensor, mask: Tensor) -> Any:
        return self.head(self.model(input_ids=ids, attention_mask=mask)[0])


def trace(network: PieceScores) -> onnx.ModelProto:
    ids = torch.full((2, 6), 5)
    mask = torch.tensor([[1] * 6, [1] * 4 + [0] * 2])
    axes = {0: "windows", 1: "pieces"}
    buffer = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            (ids, mask),
            buffer,  # type: ignore[arg-type]
            input_names=["ids", "mask"],
            output_names=["outputs"],
            dynamic_axes={"ids": axes, "mask": axes, "outputs": axes},
            opset_version=18,
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())
