"""A torch network as an ONNX graph whose large matrix products run in 8 bits."""

import io
import json
import shutil
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from tagwright.folder import staged
from tagwright.neural.engine import Builder

_SMALLEST_QUANTISED = 128  # columns; a head is too small to gain, and too close to the answer


class PieceScores(nn.Module):
    """A transformers model as a function of plain tensors, with `head` on its first output."""

    def __init__(self, model: Any, head: nn.Module | None = None) -> None:
        super().__init__()
        self.model, self.head = model, head or nn.Identity()
        model.set_attn_implementation("eager")  # which traces to the plainest graph
        self.eval()

    def forward(self, ids: Tensor, mask: Tensor) -> Any:
        return self.head(self.model(input_ids=ids, attention_mask=mask)[0])


def export(build: Builder, folder: Path) -> None:
    """The folder appears only when it is whole, so an interrupted export is simply made again."""
    for leftover in folder.parent.glob(f".{folder.name}.*"):
        shutil.rmtree(leftover, ignore_errors=True)
    print("Fetching the encoder and preparing it for this processor; this happens once.", file=sys.stderr)
    network, tokenizer, facts = build()
    ids, mask = torch.full((2, 6), 5), torch.tensor([[1] * 6, [1] * 4 + [0] * 2])
    buffer, axes = io.BytesIO(), {0: "batch", 1: "pieces"}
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
    graph = onnx.load_from_string(buffer.getvalue())
    del buffer, network
    quantise(graph)
    with staged(folder) as stage:
        onnx.save(graph, stage / "model.onnx")
        tokenizer.backend_tokenizer.save(str(stage / "tokenizer.json"))
        (stage / "facts.json").write_text(json.dumps(facts), encoding="utf-8")


def quantise(model: onnx.ModelProto) -> None:
    """Weights get a scale for each column, and activations one for each piece.

    The usual single scale for a whole batch would make a sentence's tags depend on its neighbours, and would let
    the huge activations of a few pieces round all the others away.
    """
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    nodes: list[onnx.NodeProto] = []
    rounded: dict[str, tuple[str, str]] = {}  # an activation's 8-bit copy and its scales

    def constant(name: str, value: Any) -> str:
        graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def add(kind: str, inputs: list[str], output: str | None = None, **attributes: Any) -> str:
        nodes.append(helper.make_node(kind, inputs, [output or f"q{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    last_axis, tiny = constant("q_axis", [-1]), constant("q_tiny", np.float32(1e-12))
    step, zero = constant("q_step", np.float32(1 / 127)), constant("q_zero", np.uint8(128))
    for node in list(graph.node):
        weight = weights.get(node.input[1]) if node.op_type == "MatMul" else None
        if weight is None or len(weight.dims) != 2 or weight.dims[1] < _SMALLEST_QUANTISED:
            nodes.append(node)
            continue
        source, values = node.input[0], numpy_helper.to_array(weight)
        if source not in rounded:
            reach = add("Add", [add("ReduceMax", [add("Abs", [source]), last_axis]), tiny])
            rounded[source] = add("QuantizeLinear", [add("Div", [source, reach]), step, zero]), reach
        # 7 bits: processors without VNNI add pairs of products in 16 bits, which 8 would overflow.
        scales = np.abs(values).max(0) / 63 + 1e-12
        integers = constant(f"q{len(nodes)}_weight", np.rint(values / scales).astype(np.int8))
        columns = constant(f"q{len(nodes)}_scales", scales.astype(np.float32))
        product = add(
            "MatMulIntegerToFloat",
            [rounded[source][0], integers, step, columns, zero],
            domain="com.microsoft",
        )
        add("Mul", [product, rounded[source][1]], node.output[0])
    used = {name for node in nodes for name in node.input}
    for tensor in [tensor for tensor in graph.initializer if tensor.name not in used]:
        graph.initializer.remove(tensor)
    del graph.node[:]
    graph.node.extend(nodes)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
