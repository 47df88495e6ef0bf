"""The bundled `bert`: one RoBERTa adapter for all three tasks, which teaches the other English models.

It first learns the treebanks and three types of entity. Its upper half then learns seven types from many corpora.
"""

import random

from tagwright.task import TASKS
from tagwright.training.job import Trained
from tagwright.training.neural.bert import BATCH_PIECES, DEFAULT_ENCODER, RATE, finish, new_network
from tagwright.training.neural.example import Example
from tagwright.training.recipes.data.conventions import ENTITY_LABELS, FURTHER_TYPES
from tagwright.training.recipes.data.labelled import Sampler
from tagwright.training.recipes.data.pools import joined
from tagwright.training.recipes.data.variations import Variety, varied
from tagwright.training.recipes.workshop import SEED, Workshop, by_corpus

_LOWER_CASED_SHARE = 0.08
_FROZEN_LAYERS = 6
_SECOND_RATE = 5e-4
# Words of each corpus in the two passes of the second stage. It ends near uner-en-ewt, whose conventions are ours.
_PASSES = (
    {
        "fire-fin": 32_000,
        "few-nerd-partial": 36_000,
        "re-docred": 24_000,
        "wnut17": 10_000,
        "tweebank-ner": 9000,
        "btc": 8000,
        "masc-ne": 10_000,
        "crossner-ai": 4000,
        "crossner-literature": 7000,
        "crossner-music": 7000,
        "ud-en-ewt": 35_000,
        "gum-en-open": 10_000,
    },
    {
        "ud-en-ewt": 70_000,
        "fire-fin": 8000,
        "few-nerd-partial": 8000,
        "re-docred": 6000,
        "wnut17": 3000,
        "crossner-ai": 2000,
        "crossner-literature": 3000,
        "crossner-music": 3000,
    },
)


def rebuild_bert(shop: Workshop) -> None:
    first, gold = _first_stage(shop)
    kinds = {task: (choice["kept"],) for task, choice in first.settings["heads"].items()}
    network = new_network(DEFAULT_ENCODER, first.labels | {"ner": ENTITY_LABELS}, kinds, SEED, FURTHER_TYPES)
    network.start_from(first.tensors, _FROZEN_LAYERS)
    for head in network.tagging_heads:
        head.start_from(first.tensors, first.labels[head.task])
    rng = random.Random(SEED)
    sampler = Sampler(shop.labelled, rng, shop.scale)
    passes = [sampler.take(words) for words in _PASSES]
    epochs = [varied([example for _, example in taken], shop.names, Variety(), rng) for taken in passes]
    network.fit(epochs, shop.schedule("bert-2", _SECOND_RATE, BATCH_PIECES))
    trained = finish(network, DEFAULT_ENCODER, shop.home_dev())
    shop.ship_english("bert", "bert", trained, by_corpus(gold + passes[0] + passes[1]), {})


def _first_stage(shop: Workshop) -> tuple[Trained, list[tuple[str, Example]]]:
    """Two passes. The second leaves out the tweets, and the half of gum-en-open that the first saw."""
    rng = random.Random(SEED)
    entities = shop.corpora.gold("ner")
    ewt_entities = {tuple(sentence.words): sentence.tags for sentence in entities.pop("uner-en-ewt")}
    ewt = []
    for example in shop.labelled["ud-en-ewt"]:
        tags = {task: example.tags[task] for task in ("upos", "xpos")}
        if tuple(example.words) in ewt_entities:
            tags["ner"] = ewt_entities[tuple(example.words)]
        ewt.append(("ud-en-ewt", Example(example.words, tags)))
    gum = [("gum-en-open", example) for example in shop.labelled["gum-en-open"]]
    rng.shuffle(gum)
    named = [tweet for tweet in entities.pop("wnut17") if set(tweet.tags) != {"O"}]
    tweets = [("wnut17", Example(tweet.words, {"ner": tweet.tags})) for tweet in named[::2]]
    wikipedia = [(name, Example(each.words, {"ner": each.tags})) for name in entities for each in entities[name]]
    passes = [ewt + wikipedia + gum[::2] + tweets, ewt + wikipedia + gum[1::2]]
    epochs = [[_sometimes_lower_cased(example, rng) for _, example in each] for each in passes]

    labels = {task: sorted({tag for each in joined(shop.corpora.gold(task)) for tag in each.tags}) for task in TASKS}
    network = new_network(DEFAULT_ENCODER, labels, dict.fromkeys(TASKS, ("softmax", "crf")), SEED)
    network.fit(epochs, shop.schedule("bert-1", RATE, BATCH_PIECES))
    return finish(network, DEFAULT_ENCODER, shop.home_dev()), passes[0] + gum[1::2]


def _sometimes_lower_cased(example: Example, rng: random.Random) -> Example:
    if rng.random() < _LOWER_CASED_SHARE:
        return Example([word.lower() for word in example.words], example.tags)
    return example
