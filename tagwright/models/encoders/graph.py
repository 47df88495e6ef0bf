"""An encoder of BERT's kind as an ONNX graph, written from its weights with no torch."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from tagwright.decoding.compiled import Array

FUSED = "com.microsoft"
_OPSET, _IR_VERSION = 18, 8
_POSITIONS_AFTER_PADDING = ("roberta", "xlm-roberta")
_MODEL_TYPES = ("bert", *_POSITIONS_AFTER_PADDING)


@dataclass
class EncoderWeights:
    config: dict[str, Any]
    """As in a Hugging Face config.json."""
    tensors: dict[str, Array]
    """By the names that `transformers` gives them in an encoder with no head."""

    @property
    def positions(self) -> Array:
        """(pieces, width): what is added at each place of a window."""
        first = self.config["pad_token_id"] + 1 if self.config["model_type"] in _POSITIONS_AFTER_PADDING else 0
        by_place = self.tensors["embeddings.position_embeddings.weight"][first:]
        return np.asarray(by_place + self.tensors["embeddings.token_type_embeddings.weight"][0])


def can_write(config: dict[str, Any]) -> bool:
    return (
        config.get("model_type") in _MODEL_TYPES
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and "layer_norm_eps" in config
    )


class NodeWriter:
    """Builds a graph step by step. Each method gives the name of the value that it adds."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, kind: int, shape: list[str | int]) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def constant(self, value: Array) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value, order="C"), f"c{len(self._constants)}"))
        return str(self._constants[-1].name)

    def add(self, kind: str, *inputs: str, output: str | None = None, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(kind, inputs, [output or f"n{len(self._nodes)}"], **attributes))
        return str(self._nodes[-1].output[0])

    def head(self, states: str, weight: Array, bias: Array) -> str:
        """`weight` is (width, labels)."""
        return self.add("Add", self.add("MatMul", states, self.constant(weight)), self.constant(bias), output="outputs")

    def model(self, outputs: list[str]) -> onnx.ModelProto:
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "encoder", self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)


class GraphWriter(NodeWriter):
    """Its inputs are `ids` and `mask`, each (windows, pieces). Values between steps are (windows, pieces, width)."""

    def __init__(self, weights: EncoderWeights) -> None:
        super().__init__()
        self._weights = weights
        for name in ("ids", "mask"):
            self.input(name, TensorProto.INT64, ["windows", "pieces"])

    def float_input(self, name: str, width: int) -> str:
        return self.input(name, TensorProto.FLOAT, ["windows", "pieces", width])

    def piece_vectors(self, in_8_bits: bool = False) -> str:
        table = self._weights.tensors["embeddings.word_embeddings.weight"]
        if not in_8_bits:
            return self.add("Gather", self.constant(table), "ids")
        steps = np.abs(table).max(1, keepdims=True) / 127 + 1e-12
        rows = self.add("Gather", self.constant(np.rint(table / steps).astype(np.int8)), "ids")
        return self.add(
            "Mul", self.add("Cast", rows, to=TensorProto.FLOAT), self.add("Gather", self.constant(steps), "ids")
        )

    def layers(self, vectors: str, longest: int) -> list[str]:
        """The names of the states: `layer0` is the normalised input, and the last is the encoder's result."""
        epsilon = self._weights.config["layer_norm_eps"]
        length = self.add("Shape", "ids", start=1)
        table = self.constant(self._weights.positions[:longest])
        positions = self.add("Slice", table, self.constant(np.zeros(1, np.int64)), length)
        placed = self.add("Add", vectors, positions)
        norm = self._norm("embeddings")
        states = [self.add("LayerNormalization", placed, *norm, output="layer0", epsilon=epsilon)]
        mask = self.add("Cast", "mask", to=TensorProto.INT32)
        for number in range(self._weights.config["num_hidden_layers"]):
            states.append(self._layer(f"encoder.layer.{number}", states[-1], mask, f"layer{number + 1}"))
        return states

    def _layer(self, name: str, states: str, mask: str, output: str) -> str:
        tensors = self._weights.tensors
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        projections = [self._product(part, states) for part in parts]
        biases = self.constant(np.concatenate([tensors[f"{part}.bias"] for part in parts]))
        heads = self._weights.config["num_attention_heads"]
        mixed = self.add("MultiHeadAttention", *projections, biases, mask, domain=FUSED, num_heads=heads)
        attended = self._added_to(states, f"{name}.attention.output", mixed)
        wide = self._product(f"{name}.intermediate.dense", attended)
        # The tanh form takes half the time, and differs by far less than 8 bits can show.
        active = self.add("FastGelu", wide, self.constant(tensors[f"{name}.intermediate.dense.bias"]), domain=FUSED)
        return self._added_to(attended, f"{name}.output", active, output)

    def _added_to(self, states: str, block: str, source: str, output: str | None = None) -> str:
        """The block's projection of `source`, added to `states` and normalised."""
        projected = self._product(f"{block}.dense", source)
        bias = self.constant(self._weights.tensors[f"{block}.dense.bias"])
        total = self.add("Add", self.add("Add", projected, bias), states)
        epsilon = self._weights.config["layer_norm_eps"]
        return self.add("LayerNormalization", total, *self._norm(block), output=output, epsilon=epsilon)

    def _product(self, layer: str, source: str) -> str:
        return self.add("MatMul", source, self.constant(self._weights.tensors[f"{layer}.weight"].T))

    def _norm(self, block: str) -> list[str]:
        return [self.constant(self._weights.tensors[f"{block}.LayerNorm.{part}"]) for part in ("weight", "bias")]
