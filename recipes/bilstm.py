"""The bundled `bilstm`: one network for all three tasks, on people's labels and the teacher's."""

import random

import numpy as np
import torch

from recipes.data.conventions import FURTHER_TYPES
from recipes.data.labelled import Sampler
from recipes.data.variations import Variety, varied
from recipes.teacher import Teacher, model_labelled
from recipes.word_vectors import principal_components, vector_sets
from recipes.workshop import SEED, Workshop, by_corpus
from tagwright.models.names import NameTable
from tagwright.training.neural.bilstm import BATCH_WORDS, RATE, BiLstmNetwork, Vectors, finish_bilstm, fit_bilstm
from tagwright.training.neural.example import Example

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
# Those passes favour names, and leave parts of speech behind. A second stage gives the treebanks more weight.
_SECOND_SHARES = (0.1, 0.1, 0.1, 0.1)
_SECOND_VARIETY = Variety(renamed=0.03, lower_cased=0.03, commands=0.03, lone_names=0.005)
_SECOND_RATE = 1.5e-3
_SECOND_ENTITY_WEIGHT = 1.5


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

    def passes(shares: tuple[float, ...], variety: Variety) -> list[list[Example]]:
        chosen = [gold + [each for each in taught if rng.random() < share] for share in shares]
        return [varied([example for _, example in named], shop.names, variety, rng) for named in chosen]

    text = [example.words for _, example in gold + taught]
    torch.manual_seed(SEED)
    network = BiLstmNetwork(text, _pretrained(), Teacher(shop).labels, FURTHER_TYPES, NameTable.of(shop.names.codes))
    fit_bilstm(network, passes(_TAUGHT_SHARES, _VARIETY), shop.schedule("bilstm", RATE, BATCH_WORDS))
    schedule = shop.schedule("bilstm-2", _SECOND_RATE, BATCH_WORDS)
    fit_bilstm(network, passes(_SECOND_SHARES, _SECOND_VARIETY), schedule, _SECOND_ENTITY_WEIGHT)
    trained = finish_bilstm(network, shop.home_dev())
    shop.ship_english("bilstm", "bilstm", trained, by_corpus(gold), by_corpus(taught))
