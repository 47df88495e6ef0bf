"""A BiLSTM's layers and heads as an ONNX graph, in floats or in 8 bits.

In 8 bits ONNX Runtime scales a layer's input, and each step's state, by the least and greatest values in the batch. A
sentence's tags would then depend on its neighbours. So every input and state gets two more channels that always hold
1 and -1, which no other channel can pass. They have no weight in anything, and they fix the scale.
"""

from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from tagwright.decoding.compiled import Array
from tagwright.models.encoders.graph import FUSED, NodeWriter
from tagwright.models.encoders.quantise import rounded_columns
from tagwright.models.folder import Tensors

_PINS = np.array([1, -1], np.float32)
# A gate or a cell with this value is as open, or as full, as can be.
_SATURATED = 30.0
# The weights have the gates input, forget, cell and output; ONNX has input, output, forget and cell.
_GATE_ORDER = [0, 3, 1, 2]


class _Layer(NamedTuple):
    """For H units, each way."""

    input: Array  # (2, inputs, 4 gates, H)
    recurrent: Array  # (2, H, 4 gates, H)
    bias: Array  # (2, 1, 4 gates, H)


def write_graph(tensors: Tensors, layers: int, tasks: list[str], sample: Array | None = None) -> bytes:
    """From `words` (longest, sentences, inputs) and `lengths` to each word's scores for every task in turn.

    Given a `sample` of inputs (words, inputs), it runs in 8 bits, over the range of that sample.
    """
    writer = NodeWriter()
    states = writer.input("words", TensorProto.FLOAT, ["longest", "sentences", tensors["lstm0/input"].shape[1]])
    writer.input("lengths", TensorProto.INT32, ["sentences"])
    stack = [_read_layer(tensors, number) for number in range(layers)]
    weight = np.concatenate([tensors[f"{task}/weight"] for task in tasks], axis=1)
    bias = np.concatenate([tensors[f"{task}/bias"] for task in tasks])
    if sample is not None:
        states, stack[0] = _within_one(writer, states, stack[0], sample)
        stack[1:] = [layer._replace(input=_reading_pinned(layer.input, axis=1)) for layer in stack[1:]]
        weight = _reading_pinned(weight, axis=0)
    for layer in stack:
        both_ways = _in_floats(writer, states, layer) if sample is None else _in_8_bits(writer, states, _pinned(layer))
        by_word = writer.add("Transpose", both_ways, perm=[0, 2, 1, 3])  # (longest, sentences, 2, H)
        states = writer.add("Reshape", by_word, writer.constant(np.array([0, 0, -1], np.int64)))
    return bytes(writer.model([writer.head(states, weight, bias)]).SerializeToString())


def _read_layer(tensors: Tensors, number: int) -> _Layer:
    parts = [tensors[f"lstm{number}/{part}"].astype(np.float32) for part in _Layer._fields]
    return _Layer(*(part.reshape(2, part.shape[1], 4, -1)[:, :, _GATE_ORDER] for part in parts))


def _flat(part: Array) -> Array:
    """(2, rows, 4H)."""
    return part.reshape(*part.shape[:2], -1)


def _biases(writer: NodeWriter, layer: _Layer) -> str:
    """ONNX has a second set, for the recurrent product."""
    bias = layer.bias.reshape(2, -1)
    return writer.constant(np.hstack([bias, np.zeros_like(bias)]))


def _in_floats(writer: NodeWriter, states: str, layer: _Layer) -> str:
    weights = [writer.constant(_flat(part).mT) for part in (layer.input, layer.recurrent)]
    inputs = [states, *weights, _biases(writer, layer), "lengths"]
    return writer.add("LSTM", *inputs, direction="bidirectional", hidden_size=layer.bias.shape[3])


def _in_8_bits(writer: NodeWriter, states: str, layer: _Layer) -> str:
    size = layer.bias.shape[3]
    weights = []
    scales = []
    for part in (layer.input, layer.recurrent):
        integers, steps = rounded_columns(_flat(part))
        weights.append(writer.constant(integers))
        scales += [writer.constant(steps), writer.constant(np.zeros(steps.shape, np.int8))]
    full_pins = np.zeros((2, 1, size), np.float32)
    full_pins[..., -len(_PINS) :] = _SATURATED * _PINS
    one = writer.constant(np.ones(1, np.int64))
    for_each_sentence = writer.add("Concat", one, writer.add("Shape", "lengths"), one, axis=0)
    first_cells = writer.add("Expand", writer.constant(full_pins), for_each_sentence)
    inputs = [states, *weights, _biases(writer, layer), "lengths", "", first_cells, "", *scales]
    return writer.add("DynamicQuantizeLSTM", *inputs, domain=FUSED, direction="bidirectional", hidden_size=size)


def _pinned(layer: _Layer) -> _Layer:
    """With two more units, whose gates are always open."""
    unweighted = [_padded(part, axis=3) for part in layer]
    bias = unweighted[2]
    bias[..., -len(_PINS) :] = _SATURATED
    bias[:, :, -1, -len(_PINS) :] *= _PINS
    return _Layer(unweighted[0], _padded(unweighted[1], axis=1), bias)


def _padded(weights: Array, axis: int) -> Array:
    """With zeros for the pins."""
    return np.pad(weights, [(0, len(_PINS) * (each == axis)) for each in range(weights.ndim)])


def _reading_pinned(weights: Array, axis: int) -> Array:
    """For weights that read a layer's states, where each way's end with its pins."""
    return np.concatenate([_padded(half, axis) for half in np.split(weights, 2, axis)], axis)


def _within_one(writer: NodeWriter, words: str, layer: _Layer, sample: Array) -> tuple[str, _Layer]:
    """The inputs moved to between -1 and 1 and pinned, and the first layer as it reads them so."""
    centre = (sample.max(0) + sample.min(0)) / 2
    own_reach = (sample.max(0) - sample.min(0)) / 2 + 1e-6
    # Half way to one reach for all, which would waste the inputs' bits, as each channel's own wastes the weights'.
    reach = np.sqrt(own_reach * own_reach.max())
    widened = writer.add("Pad", words, writer.constant(np.array([0, 0, 0, 0, 0, len(_PINS)], np.int64)))
    scaled = writer.add("Mul", widened, writer.constant(_padded(1 / reach, axis=0)))
    moved = writer.add("Add", scaled, writer.constant(np.append(-centre / reach, _PINS)))
    bounded = writer.add("Clip", moved, writer.constant(_PINS[1]), writer.constant(_PINS[0]))
    weights = layer.input * reach[:, None, None]
    integers, steps = rounded_columns(_flat(weights))
    # The bias makes up for the move, and for what rounding the weights does to the mean input.
    mean = sample.mean(0)
    correction = mean @ _flat(layer.input) - ((mean - centre) / reach) @ integers * steps  # (2, 4H)
    return bounded, _Layer(_padded(weights, axis=1), layer.recurrent, layer.bias + correction.reshape(layer.bias.shape))
