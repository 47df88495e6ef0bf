"""From a trained `MiniNetwork` to the tensors that run with no torch."""

import zlib

import numpy as np
import onnx

from tagwright.decoding.compiled import Array
from tagwright.io.corpus import TaggedSentence
from tagwright.models.encoders.graph import EncoderWeights, GraphWriter
from tagwright.models.encoders.quantise import CALIBRATION_TEXT, quantise
from tagwright.models.folder import Tensors
from tagwright.models.mini.encoder import ENCODER, encoder_checksum
from tagwright.models.mini.traits import TRAIT_ROWS, piece_traits, word_traits
from tagwright.training.job import Trained
from tagwright.training.neural.heads import best_heads
from tagwright.training.neural.mini_network import LONGEST_WINDOW, MiniNetwork


def export_mini(network: MiniNetwork, dev: dict[str, list[TaggedSentence]]) -> Trained:
    heads, choices = best_heads(network.tagging_heads, network.word_vectors, dev)
    labels = {head.task: head.labels for head in network.tagging_heads}
    weight = np.concatenate([heads.pop(f"{task}/weight") for task in labels], axis=1)
    bias = np.concatenate([heads.pop(f"{task}/bias") for task in labels])
    tokenizer = network.tokenizer.backend_tokenizer.to_str().encode()
    tensors: Tensors = {
        f"{ENCODER}/graph": np.frombuffer(_graph(network, weight, bias).SerializeToString(), np.uint8),
        f"{ENCODER}/tokenizer": np.frombuffer(zlib.compress(tokenizer, 9), np.uint8),
        **network.names.tensors(f"{ENCODER}/"),
    }
    encoder = {
        "base": network.encoder.name_or_path,
        "width": len(weight),
        "layers": list(range(network.encoder.config.num_hidden_layers + 1)),
        "outputs": len(bias),
        "pieces": network.pieces,
        "checksum": encoder_checksum(tensors),
    }
    return Trained(labels, tensors | heads, {ENCODER: encoder, "heads": choices})


def _graph(network: MiniNetwork, weight: Array, bias: Array) -> onnx.ModelProto:
    tensors = {name: tensor.numpy() for name, tensor in network.encoder.state_dict().items()}
    writer = GraphWriter(EncoderWeights(network.encoder.config.to_dict(), tensors))
    traits = writer.add(
        "MatMul", writer.float_input("traits", TRAIT_ROWS), writer.constant(network.traits.data.numpy())
    )
    states = writer.layers(writer.add("Add", writer.piece_vectors(in_8_bits=True), traits), LONGEST_WINDOW)
    model = writer.model([writer.head(states[-1], weight, bias), *states])
    sample = [CALIBRATION_TEXT.split()]
    batch = network.cutter.pad(network.cutter.cut(sample))
    sample_traits = piece_traits(word_traits(sample, network.names), batch)
    quantise(model, {"ids": batch.ids, "mask": batch.mask, "traits": sample_traits})
    return model
