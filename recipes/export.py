"""A student's saved weights, as the tensors and settings of its family."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Chain
from tagwright.models.bilstm.graph import write_graph
from tagwright.models.bilstm.scorer import WordInputs, key_hashes
from tagwright.models.encoders.bert import encoder_fingerprint
from tagwright.models.encoders.download import read_encoder
from tagwright.models.encoders.graph import EncoderWeights, GraphWriter
from tagwright.models.encoders.pieces import PieceCutter
from tagwright.models.encoders.quantise import CALIBRATION_TEXT, quantise
from tagwright.models.folder import Tensors, pack_words
from tagwright.models.mini.encoder import ENCODER, encoder_checksum
from tagwright.models.mini.traits import TRAIT_ROWS, piece_traits, word_traits
from tagwright.models.names import NameTable
from tagwright.task import TASKS
from tagwright.training.job import Trained

MINI_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
BERT_ENCODER = "FacebookAI/roberta-base"
_LONGEST_WINDOW = 128
# The words whose inputs set the range of the first BiLSTM layer's 8 bits.
_SAMPLED_KEYS = 20_000


@dataclass
class Student:
    weights: Tensors
    facts: dict[str, Any]
    """Each head's labels; for `bilstm`, also its keys, alphabet and sizes."""

    @classmethod
    def read(cls, path: Path) -> "Student":
        arrays = dict(np.load(path))
        facts = json.loads(arrays.pop("facts").tobytes())
        return cls({name: array.astype(np.float32) for name, array in arrays.items()}, facts)

    @property
    def labels(self) -> dict[str, list[str]]:
        return {task: self.facts["labels"][task] for task in TASKS}

    def head(self, name: str) -> tuple[Array, Array]:
        """Weights (width, labels) and biases."""
        return self.weights[f"head.{name}.weight"].T, self.weights[f"head.{name}.bias"]

    def heads(self) -> Tensors:
        return {
            f"{task}/{part}": tensor
            for task in TASKS
            for part, tensor in zip(("weight", "bias"), self.head(task), strict=True)
        }

    def chains(self) -> Tensors:
        """A student scores each word by itself, so only the BIO constraints tie its tags together."""
        return {
            f"{task}/chain": Chain.free(len(each)).matrix().astype(np.float32) for task, each in self.labels.items()
        }


def as_bilstm(student: Student, names: NameTable) -> Trained:
    weights, facts = student.weights, student.facts
    hashes = key_hashes(facts["keys"])
    order = np.argsort(hashes)  # which spares the sort at each load
    vectors = weights["vectors"][np.append(0, order + 1)]
    steps = np.maximum(np.abs(vectors).max(1) / 127, 1e-4).astype(np.float16)
    tensors = names.tensors() | {
        "key_hashes": hashes[order],
        "alphabet": pack_words(facts["alphabet"]),
        "vectors": np.rint(vectors / steps[:, None]).clip(-127, 127).astype(np.int8),
        "vector_steps": steps,
        "name_vectors": weights["name_vectors"],
        "taps": weights["taps"].astype(np.float16),
    }
    layers = student.heads()
    for layer in range(facts["layers"]):
        layers |= {f"lstm{layer}/{name}": part for name, part in _lstm_layer(weights, layer).items()}
    common = [key[2:] for key in facts["keys"][:_SAMPLED_KEYS]]
    sample = WordInputs(tensors)([form for word in common for form in (word, word.title(), word.upper())])
    tensors["graph"] = np.frombuffer(write_graph(layers, facts["layers"], list(TASKS), sample), np.uint8)
    return Trained(student.labels, tensors | student.chains(), {"layers": facts["layers"], "hidden": facts["hidden"]})


def _lstm_layer(weights: Tensors, layer: int) -> Tensors:
    def both_ways(name: str) -> Array:
        return np.stack([weights[f"{name}_l{layer}{way}"] for way in ("", "_reverse")])

    bias = both_ways("bias_ih") + both_ways("bias_hh")
    return {"input": both_ways("weight_ih").mT, "recurrent": both_ways("weight_hh").mT, "bias": bias[:, None]}


def as_mini(student: Student, names: NameTable) -> Trained:
    """Its outputs are the three tasks' labels, and then the fine types, which few-shot models read."""
    found = read_encoder(MINI_ENCODER, None)
    assert found is not None
    base, tokenizer, pieces = found
    pieces |= {"max_length": _LONGEST_WINDOW}
    fine_types = {name: labels for name, labels in student.facts["labels"].items() if name not in TASKS}
    weights, biases = zip(*map(student.head, [*TASKS, *fine_types]), strict=True)

    writer = GraphWriter(EncoderWeights(base.config, student.weights))
    traits = writer.add("MatMul", writer.float_input("traits", TRAIT_ROWS), writer.constant(student.weights["traits"]))
    states = writer.layers(writer.add("Add", writer.piece_vectors(in_8_bits=True), traits), _LONGEST_WINDOW)
    model = writer.model([writer.head(states[-1], np.hstack(weights), np.hstack(biases)), *states])
    cutter = PieceCutter(tokenizer, **pieces)
    sample = [CALIBRATION_TEXT.split()]
    batch = cutter.pad(cutter.cut(sample))
    quantise(model, {"ids": batch.ids, "mask": batch.mask, "traits": piece_traits(word_traits(sample, names), batch)})

    tensors = names.tensors(f"{ENCODER}/") | {
        f"{ENCODER}/graph": np.frombuffer(model.SerializeToString(), np.uint8),
        f"{ENCODER}/tokenizer": np.frombuffer(zlib.compress(tokenizer.to_str().encode(), 9), np.uint8),
    }
    encoder = {
        "base": MINI_ENCODER,
        "width": len(weights[0]),
        "layers": list(range(len(states))),
        "outputs": sum(map(len, biases)),
        "pieces": pieces,
        "checksum": encoder_checksum(tensors),
    }
    return Trained(student.labels, tensors | student.chains(), {ENCODER: encoder, "fine_types": fine_types})


def as_bert(student: Student, names: NameTable) -> Trained:
    from tagwright.models.encoders.hub import revision_of
    from tagwright.training.neural.encoder_network import in_8_bits

    found = read_encoder(BERT_ENCODER, None)
    assert found is not None
    adapter = {
        "adapter/" + "/".join(name.rsplit(".", 1)): weight
        for name, weight in student.weights.items()
        if name.endswith((".up", ".down"))
    }
    settings = {
        "encoder": BERT_ENCODER,
        "revision": revision_of(BERT_ENCODER),
        "fingerprint": encoder_fingerprint(found[0].tensors["embeddings.word_embeddings.weight"]),
        "lora_rank": min(next(iter(adapter.values())).shape),
    }
    return Trained(student.labels, in_8_bits(adapter) | student.heads() | student.chains(), settings)


EXPORTERS = {"bilstm": as_bilstm, "mini": as_mini, "bert": as_bert}
