"""Makes the large matrix products of an ONNX graph run in 8 bits."""

from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from tagwright.decoding.compiled import Array
from tagwright.models.encoders.graph import FUSED

_SMALLEST_QUANTISED = 128  # rows and columns; a head is too small to gain, and too close to the answer
# 7 bits: processors without VNNI add pairs of products in 16 bits, which 8 would overflow.
_LARGEST_WEIGHT = 63
CALIBRATION_TEXT = (
    "On 3 May, Maria Lopez of Siemens said that she wouldn't pay $4.50 for the old (and rather dull) book in Berlin. "
    "thanks, i think we'll just e-mail them!"
)


def rounded_columns(weights: Array) -> tuple[Array, Array]:
    """From (..., rows, columns): the weights as integers, and each column's scale."""
    scales = np.abs(weights).max(-2) / _LARGEST_WEIGHT + 1e-12
    return np.rint(weights / scales[..., None, :]).astype(np.int8), scales.astype(np.float32)


def quantise(model: onnx.ModelProto, sample: dict[str, Array]) -> None:
    """Weights get a scale for each column, and activations one for each piece. `sample` is an input to the graph.

    The usual single scale for a whole batch would make a sentence's tags depend on its neighbours, and would let
    the huge activations of a few pieces round all the others away.
    """
    graph = model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    large: dict[str, Array] = {}  # the weights of each product to round, by its output
    widening: dict[str, list[Array]] = {}  # by their input; a layer that narrows gains too little from smoothing
    for node in graph.node:
        weight = constants.get(node.input[1]) if node.op_type == "MatMul" else None
        if weight is not None and len(weight.dims) == 2 and min(weight.dims) >= _SMALLEST_QUANTISED:
            large[node.output[0]] = numpy_helper.to_array(weight)
            if weight.dims[0] <= weight.dims[1]:
                widening.setdefault(node.input[0], []).append(large[node.output[0]])
    rewriter = _Rewriter(graph, _smoothing(model, widening, sample) if widening else {})
    for node in list(graph.node):
        if node.output[0] in large:
            rewriter.add_product(node.input[0], large[node.output[0]], node.output[0])
        else:
            rewriter.nodes.append(node)
    used = {name for node in rewriter.nodes for name in node.input}
    for at in reversed(range(len(graph.initializer))):
        if graph.initializer[at].name not in used:
            del graph.initializer[at]
    del graph.node[:]
    graph.node.extend(rewriter.nodes)
    if all(opset.domain != FUSED for opset in model.opset_import):
        model.opset_import.append(helper.make_opsetid(FUSED, 1))


def _smoothing(model: onnx.ModelProto, products: dict[str, list[Array]], sample: dict[str, Array]) -> dict[str, Array]:
    """For each activation, what to divide its channels by and multiply its weights' rows by (Xiao et al. 2023).

    A few channels are always tens of times larger than the rest, and would take up all the precision.
    """
    outputs = [output.name for output in model.graph.output]
    model.graph.output.extend(helper.make_empty_tensor_value_info(name) for name in products if name not in outputs)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    del model.graph.output[len(outputs) :]
    factors = {}
    for source, seen in zip(products, session.run(list(products), sample), strict=True):
        sizes = np.sqrt(np.square(seen).reshape(-1, seen.shape[-1]).mean(0))
        weight_sizes = np.sqrt(np.square(np.hstack(products[source])).mean(1))
        factors[source] = np.sqrt((sizes + np.median(sizes) / 2 + 1e-6) / (weight_sizes + 1e-6)).astype(np.float32)
    return factors


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto, smoothing: dict[str, Array]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self._graph = graph
        self._smoothing = smoothing
        self._rounded: dict[str, tuple[str, str]] = {}
        self._last_axis = self._constant([-1])
        self._tiny = self._constant(np.float32(1e-12))
        self._step = self._constant(np.float32(1 / 127))
        self._zero = self._constant(np.uint8(128))

    def add_product(self, source: str, weights: Array, output: str) -> None:
        if source in self._smoothing:
            weights = weights * self._smoothing[source][:, None]
        if source not in self._rounded:
            self._rounded[source] = self._round(source)
        activations, reach = self._rounded[source]
        integers, scales = map(self._constant, rounded_columns(weights))
        inputs = [activations, integers, self._step, scales, self._zero]
        self._add("Mul", [self._add("MatMulIntegerToFloat", inputs, domain=FUSED), reach], output)

    def _round(self, source: str) -> tuple[str, str]:
        """An activation in 8 bits, and the scale of each of its pieces."""
        if source in self._smoothing:
            source = self._add("Mul", [source, self._constant(1 / self._smoothing[source])])
        largest = self._add("ReduceMax", [self._add("Abs", [source]), self._last_axis])
        reach = self._add("Add", [largest, self._tiny])
        within_one = self._add("Div", [source, reach])
        return self._add("QuantizeLinear", [within_one, self._step, self._zero]), reach

    def _constant(self, value: Any) -> str:
        name = f"q_constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def _add(self, kind: str, inputs: list[str], output: str | None = None, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(kind, inputs, [output or f"q{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])
