"""The bundled `bert`: one RoBERTa adapter for all three tasks."""

import random

from tagwright.task import TASKS
from tagwright.training.neural.bert import DEFAULT_ENCODER, fit_encoder
from tagwright.training.neural.heads import Example
from tagwright.training.recipes.pools import OpenCorpora, joined
from tagwright.training.recipes.workshop import SEED, Workshop

_LOWER_CASED_SHARE = 0.08


def training_epochs(corpora: OpenCorpora, seed: int) -> list[list[Example]]:
    """Two passes. The second leaves out the tweets, and the half of gum-en-open that the first saw."""
    rng = random.Random(seed)
    upos, xpos, ner = (corpora.gold(task) for task in TASKS)
    # The two English Web Treebank corpora differ in order and in a few words, so they are joined by text.
    entities = {tuple(sentence.words): sentence.tags for sentence in ner.pop("uner-en-ewt")}
    ewt, gum = (
        [
            Example(coarse.words, {"upos": coarse.tags, "xpos": fine.tags})
            for coarse, fine in zip(upos[name], xpos[name], strict=True)
        ]
        for name in ("ud-en-ewt", "gum-en-open")
    )
    for example in ewt:
        if tags := entities.get(tuple(example.words)):
            example.tags["ner"] = tags
    tweets = [Example(tweet.words, {"ner": tweet.tags}) for tweet in ner.pop("wnut17") if set(tweet.tags) != {"O"}]
    wikipedia = [Example(each.words, {"ner": each.tags}) for sentences in ner.values() for each in sentences]
    rng.shuffle(gum)
    epochs = [ewt + wikipedia + gum[::2] + tweets[::2], ewt + wikipedia + gum[1::2]]
    return [
        [
            Example([word.lower() for word in example.words], example.tags)
            if rng.random() < _LOWER_CASED_SHARE
            else example
            for example in epoch
        ]
        for epoch in epochs
    ]


def rebuild_bert(shop: Workshop) -> None:
    epochs = training_epochs(shop.corpora, SEED)
    gold, dev = ({task: read(task) for task in TASKS} for read in (shop.corpora.gold, shop.corpora.dev))
    trained = fit_encoder(
        DEFAULT_ENCODER,
        epochs,
        {task: sorted({tag for sentence in joined(gold[task]) for tag in sentence.tags}) for task in TASKS},
        {task: next(iter(dev[task].values())) for task in TASKS},
        ("softmax", "crf"),
        seed=SEED,
        checkpoint=shop.work / "bert.checkpoint",
        progress=shop.new_bar("bert"),
    )
    used = {tuple(example.words) for epoch in epochs for example in epoch}
    tweets = [each for each in gold["ner"]["wnut17"] if {tuple(each.words), tuple(map(str.lower, each.words))} & used]
    shop.ship("bert", "bert", trained, gold["upos"] | gold["ner"] | {"wnut17": tweets}, {}, dev)
