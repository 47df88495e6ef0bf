"""The bundled `bilstm`: one network for all three tasks, on people's labels and the teacher's."""

import random

import numpy as np
import torch

from tagwright.models.names import NameTable
from tagwright.training.neural.bilstm import BATCH_WORDS, RATE, BiLstmNetwork, Vectors, fit_bilstm
from tagwright.training.recipes.data.conventions import FURTHER_TYPES
from tagwright.training.recipes.data.labelled import Sampler
from tagwright.training.recipes.data.variations import Variety, varied
from tagwright.training.recipes.teacher import Teacher, model_labelled
from tagwright.training.recipes.word_vectors import principal_components, vector_sets
from tagwright.training.recipes.workshop import SEED, Workshop, by_corpus

_COMPONENTS = 320
_KEY_MARKS = {"any": "*", "small": "a", "capital": "A", "name": "A"}
_GOLD_WORDS = {
    "ud-en-ewt": 210_000,
    "gum-en-open": 80_000,
    "dated-events": 5000,
    "crossner-ai": 15_000,
    "crossner-literature": 20_000,
    "crossner-music": 20_000,
}
# Every pass has all of people's labels, and this share of the teacher's.
_TAUGHT_SHARES = (0.6, 0.6, 0.6, 0.6, 0.6, 0.5, 0.4, 0.3)
_VARIETY = Variety(renamed=0.15, lower_cased=0.06, commands=0.1, lone_names=0.02)


def _pretrained() -> list[Vectors]:
    return [
        dict(
            zip(
                (f"{_KEY_MARKS[name]} {word}" for word in vectors),
                principal_components(np.array(list(vectors.values())), _COMPONENTS),
                strict=True,
            )
        )
        for name, vectors in vector_sets().items()
    ]


def rebuild_bilstm(shop: Workshop) -> None:
    rng = random.Random(SEED)
    taught = model_labelled(shop)
    gold = Sampler(shop.labelled, rng, shop.scale).take(_GOLD_WORDS)
    epochs = []
    for share in _TAUGHT_SHARES:
        examples = [example for _, example in gold] + [example for _, example in taught if rng.random() < share]
        epochs.append(varied(examples, shop.names, _VARIETY, rng))
    text = [example.words for _, example in gold + taught]
    torch.manual_seed(SEED)
    network = BiLstmNetwork(text, _pretrained(), Teacher(shop).labels, FURTHER_TYPES, NameTable.of(shop.names.codes))
    trained = fit_bilstm(network, epochs, shop.home_dev(), shop.schedule("bilstm", RATE, BATCH_WORDS))
    shop.ship_english("bilstm", "bilstm", trained, by_corpus(gold), by_corpus(taught))
