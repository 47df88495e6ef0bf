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
import onnxruntime
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from tagwright.decoding.compiled import Array
from tagwright.io.atomic import staged
from tagwright.models.encoders.builder import Builder

_SMALLEST_QUANTISED = 128  # columns; a head is too small to gain, and too close to the answer
_CALIBRATION_TEXT = (
    "On 3 May, Maria Lopez of Siemens said that she wouldn't pay $4.50 for the old (and rather dull) book in Berlin. "
    "thanks, i think we'll just e-mail them!"
)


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
    quantise(graph, np.array([tokenizer(_CALIBRATION_TEXT).input_ids[: facts["pieces"]["max_length"]]]))
    with staged(folder) as stage:
        onnx.save(graph, stage / "model.onnx")
        tokenizer.backend_tokenizer.save(str(stage / "tokenizer.json"))
        (stage / "facts.json").write_text(json.dumps(facts), encoding="utf-8")


def _smoothing(model: onnx.ModelProto, products: dict[str, list[Array]], ids: Array) -> dict[str, Array]:
    """For each activation, what to divide its channels by and multiply its weights' rows by (Xiao et al. 2023).

    A few channels are always tens of times larger than the rest, and would take up all the precision.
    """
    model.graph.output.extend(helper.make_empty_tensor_value_info(source) for source in products)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    del model.graph.output[1:]
    factors = {}
    for source, seen in zip(
        products, session.run(list(products), {"ids": ids, "mask": np.ones_like(ids)}), strict=True
    ):
        sizes = np.sqrt(np.square(seen).reshape(-1, seen.shape[-1]).mean(0))
        weight_sizes = np.sqrt(np.square(np.hstack(products[source])).mean(1))
        factors[source] = np.sqrt((sizes + np.median(sizes) / 2 + 1e-6) / (weight_sizes + 1e-6)).astype(np.float32)
    return factors


def quantise(model: onnx.ModelProto, calibration_ids: Array) -> None:
    """Weights get a scale for each column, and activations one for each piece.

    The usual single scale for a whole batch would make a sentence's tags depend on its neighbours, and would let
    the huge activations of a few pieces round all the others away.
    """
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    large: dict[str, Array] = {}  # the weights of each product to round, by its output
    widening: dict[str, list[Array]] = {}  # by their input; a layer that narrows gains too little from smoothing
    for node in graph.node:
        weight = weights.get(node.input[1]) if node.op_type == "MatMul" else None
        if weight is not None and len(weight.dims) == 2 and weight.dims[1] >= _SMALLEST_QUANTISED:
            large[node.output[0]] = numpy_helper.to_array(weight)
            if weight.dims[0] <= weight.dims[1]:
                widening.setdefault(node.input[0], []).append(large[node.output[0]])
    factors = _smoothing(model, widening, calibration_ids) if widening else {}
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
        if node.output[0] not in large:
            nodes.append(node)
            continue
        source, values = node.input[0], large[node.output[0]]
        if source in factors:
            values = values * factors[source][:, None]
        if source not in rounded:
            even = (
                add("Mul", [source, constant(f"q{len(nodes)}_even", 1 / factors[source])])
                if source in factors
                else source
            )
            reach = add("Add", [add("ReduceMax", [add("Abs", [even]), last_axis]), tiny])
            rounded[source] = add("QuantizeLinear", [add("Div", [even, reach]), step, zero]), reach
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
