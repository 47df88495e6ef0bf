"""The guesser's recipe. Run it whenever the default encoder changes.

The encoder knows seven types of entity. The guesser adds a hunch about some seventy more, such as diseases and awards,
which lets a head learn a new type from fewer examples. It never sees the corpora that few-shot models are scored on.
"""

import json
import random
from collections import Counter

import numpy as np
import safetensors.numpy

from recipes.workshop import Workshop
from tagwright.decoding.compiled import Array
from tagwright.io.atomic import write_atomically
from tagwright.io.corpus import TaggedSentence
from tagwright.models.few_shot.features import GUESSER, unit_states
from tagwright.models.folder import Tensors
from tagwright.models.mini.encoder import ENCODER, load_encoder
from tagwright.spans import entity_types
from tagwright.training.few_shot.base import GUESSER_FILE, read_encoder
from tagwright.training.train import corpus_use

_CORPORA = ("few-nerd-partial", "multiconer2-en")
_SENTENCES_PER_TYPE = 75
_LONGEST_SENTENCE = 30
_HIDDEN = 256
_EPOCHS = 8
_BATCH = 256
_RATE = 0.008
_SHARE_OF_PLAIN_WORDS = 0.3
_INPUT_DROPOUT = 0.15
_HIDDEN_DROPOUT = 0.3


def _balanced_sample(shop: Workshop, corpus: str) -> list[TaggedSentence]:
    published = shop.corpora.unreported(shop.corpora.as_published(corpus, "train", "ner"))
    sentences = [each for each in published if len(each.words) <= _LONGEST_SENTENCE]
    random.Random(0).shuffle(sentences)
    counts: Counter[str] = Counter()
    sample = []
    for sentence in sentences:
        types = entity_types(sentence.tags)
        if any(counts[name] < _SENTENCES_PER_TYPE * shop.scale for name in types):
            sample.append(sentence)
            counts.update(types)
    return sample


def _dropout_mask(rng: np.random.Generator, shape: tuple[int, ...], share: float) -> Array:
    return (rng.random(shape, np.float32) > share) / np.float32(1 - share)


def _fit(states: Array, classes: Array, groups: list[int]) -> Tensors:
    """One hidden layer, by Adam. Each corpus has its own softmax, whose first class is "no entity"."""
    rng = np.random.default_rng(0)
    group_of_class = np.repeat(np.arange(len(groups)), groups)
    is_plain = np.isin(classes, np.cumsum([0, *groups]))
    centre = states.mean(0)
    hidden = rng.normal(0, 0.3, (states.shape[1], _HIDDEN)).astype(np.float32)
    output = rng.normal(0, 0.05, (_HIDDEN, sum(groups))).astype(np.float32)
    hidden_bias = np.zeros(_HIDDEN, np.float32)
    output_bias = np.zeros(sum(groups), np.float32)
    weights = [hidden, hidden_bias, output, output_bias]
    means = [np.zeros_like(each) for each in weights]
    squares = [np.zeros_like(each) for each in weights]
    for epoch in range(_EPOCHS):
        order = rng.permutation(np.flatnonzero(~is_plain | (rng.random(len(classes)) < _SHARE_OF_PLAIN_WORDS)))
        rate = np.float32(_RATE * (1 - epoch / _EPOCHS))
        for batch in np.array_split(order, max(1, len(order) // _BATCH)):
            inputs = (states[batch] - centre) * _dropout_mask(rng, centre.shape, _INPUT_DROPOUT)
            active = np.maximum(inputs @ hidden + hidden_bias, 0)
            active *= _dropout_mask(rng, active.shape, _HIDDEN_DROPOUT)
            scores = active @ output + output_bias
            scores[group_of_class != group_of_class[classes[batch], None]] = -np.inf
            errors = np.exp(scores - scores.max(1, keepdims=True))
            errors /= errors.sum(1, keepdims=True)
            errors[np.arange(len(batch)), classes[batch]] -= 1
            hidden_errors = (errors @ output.T) * (active > 0)
            gradients = [inputs.T @ hidden_errors, hidden_errors.sum(0), active.T @ errors, errors.sum(0)]
            for weight, gradient, mean, square in zip(weights, gradients, means, squares, strict=True):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                weight -= rate * mean / (np.sqrt(square) + 1e-3)
    return {
        "hidden": hidden.astype(np.float16),
        "hidden_bias": hidden_bias - centre @ hidden,
        "output": output.astype(np.float16),
        "output_bias": output_bias,
        "groups": np.array(groups, np.int32),
    }


def rebuild_guesser(shop: Workshop) -> None:
    settings, tensors = read_encoder(shop.model_folder("mini", "ner"))
    encoder = load_encoder(settings, tensors)
    states = []
    classes = []
    groups: list[int] = []
    uses = []
    for corpus in _CORPORA:
        sample = _balanced_sample(shop, corpus)
        types = ["", *entity_types(tag for sentence in sample for tag in sentence.tags)]
        classes += [sum(groups) + types.index(tag[2:]) for sentence in sample for tag in sentence.tags]
        groups.append(len(types))
        for first in range(0, len(sample), _BATCH):
            states.append(unit_states(encoder, [each.words for each in sample[first : first + _BATCH]])[0])
        uses.append(corpus_use(corpus, sample).model_dump())
    trained = _fit(np.vstack(states), np.array(classes), groups)
    about = {"encoder": settings[ENCODER]["checksum"], "corpora": json.dumps(uses)}
    named = {f"{GUESSER}/{name}": tensor for name, tensor in trained.items()}
    write_atomically(shop.out / "en" / GUESSER_FILE.name, safetensors.numpy.save(named, about))
