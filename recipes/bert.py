"""The bundled `bert`: two RoBERTa adapters, one for parts of speech and one for entities, which teaches the rest.

The first learns the treebanks and three types of entity. The second starts from it, and its upper half learns seven
types from many corpora. That costs parts of speech 0.15 points, which is why the first is kept for them.
"""

import random
from dataclasses import replace

from recipes.data.conventions import ENTITY_LABELS, FURTHER_TYPES
from recipes.data.labelled import Named, Sampler
from recipes.data.pools import joined
from recipes.data.variations import Variety, varied
from recipes.workshop import SEED, Workshop, by_corpus
from tagwright.task import TASKS
from tagwright.training.job import Trained
from tagwright.training.neural.bert import BATCH_PIECES, DEFAULT_ENCODER, RATE, finish, new_network
from tagwright.training.neural.encoder_network import EncoderNetwork
from tagwright.training.neural.example import Example
from tagwright.training.neural.heads import HeadKind

_LOWER_CASED_SHARE = 0.08
_FROZEN_LAYERS = 6
_BROAD_RATE, _CLEAN_RATE = 5e-4, 2.5e-4
# Words of each corpus in two passes.
_BROAD_PASSES = (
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
# The broad corpora also teach their own conventions, such as cutting "Liberal Party of Canada" in two. So the adapter
# then goes half way back to where it started, and ends on those that keep to ours.
_CLEAN_PASS = {
    "ud-en-ewt": 45_000,
    "crossner-ai": 3000,
    "crossner-literature": 5000,
    "crossner-music": 5000,
    "fire-fin": 4000,
    "wnut17": 3000,
    "re-docred": 3000,
    "dated-events": 3500,
}
_CLEAN_VARIETY = Variety(renamed=0, lower_cased=0.1, commands=0.05, lone_names=0)


def rebuild_bert(shop: Workshop) -> None:
    first, gold = _first_stage(shop)
    tasks = ("upos", "xpos")
    dev = {task: shop.corpora.dev(task) for task in tasks}
    parts_of_speech = replace(first, labels={task: first.labels[task] for task in tasks})
    shop.ship("bert", "bert", parts_of_speech, by_corpus(gold), {}, dev)

    choices = first.settings["heads"]
    kinds: dict[str, tuple[HeadKind, ...]] = {task: (choices[task]["kept"],) for task in choices}
    network = new_network(DEFAULT_ENCODER, first.labels | {"ner": ENTITY_LABELS}, kinds, SEED, FURTHER_TYPES)
    network.start_from(first.tensors, _FROZEN_LAYERS)
    for head in network.tagging_heads:
        head.start_from(first.tensors, first.labels[head.task])
    gold += _learn_entities(shop, network)
    trained = finish(network, DEFAULT_ENCODER, shop.home_dev())
    shop.ship_english("bert-ner", "bert", replace(trained, labels={"ner": ENTITY_LABELS}), by_corpus(gold), {})


def _learn_entities(shop: Workshop, network: EncoderNetwork) -> list[Named]:
    """Returns the sentences that it learnt from."""
    rng = random.Random(SEED)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    starting_values = [weight.detach().clone() for weight in weights]
    sampler = Sampler(shop.labelled, rng, shop.scale)
    passes = [sampler.take(words) for words in _BROAD_PASSES]
    epochs = [varied([example for _, example in taken], shop.names, Variety(), rng) for taken in passes]
    network.fit(epochs, shop.schedule("bert-2", _BROAD_RATE, BATCH_PIECES))
    for weight, value in zip(weights, starting_values, strict=True):
        weight.data.lerp_(value, 0.5)
    clean = Sampler(shop.labelled, rng, shop.scale).take(_CLEAN_PASS)
    examples = varied([example for _, example in clean], shop.names, _CLEAN_VARIETY, rng)
    network.fit([examples], shop.schedule("bert-3", _CLEAN_RATE, BATCH_PIECES))
    return passes[0] + passes[1] + clean


def _first_stage(shop: Workshop) -> tuple[Trained, list[Named]]:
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
