"""The bundled `cascade`: thresholds fitted on dev."""

import numpy as np

from recipes.workshop import Workshop
from tagwright.decoding.compiled import Array
from tagwright.io.atomic import staged
from tagwright.io.corpus import TaggedSentence
from tagwright.models.card import Card, TaskCard
from tagwright.models.catalogue import bundled
from tagwright.tagging.cascade import doubts
from tagwright.tagging.loading import load
from tagwright.tagging.tagger import Tagger
from tagwright.task import TASKS
from tagwright.training.metrics import f1, tally

# How far under `bert` the cascade may score on dev.
_ALLOWED_LOSS = {"upos": 0.0019, "xpos": 0.0019, "ner": 0.005}
_PARTS = {"light": "mini", "second": "bilstm", "heavy": "bert"}


def fit_threshold(light: Tagger, second: Tagger, heavy: Tagger, dev: list[TaggedSentence]) -> float:
    """The highest at which this and every lower one keep the score near enough to the heavy model's."""
    sentences = [sentence.words for sentence in dev]
    first, doubted = doubts(light, second, sentences)

    def tallies(tagged: list[list[str]]) -> Array:
        return np.array([tally(light.task, sentence.tags, tags) for sentence, tags in zip(dev, tagged, strict=True)])

    own = tallies(first.tags)
    passed_on = tallies(heavy.tag_words(sentences))
    floor = f1(*passed_on.sum(0)) - _ALLOWED_LOSS[light.task]
    chosen = 0.0
    for threshold in np.quantile(doubted, np.linspace(0, 1, 201)):
        escalated = np.array(doubted) > threshold
        if f1(*np.where(escalated[:, None], passed_on, own).sum(0)) < floor:
            break
        chosen = float(f"{threshold:.4g}")
    return chosen


def rebuild_cascade(shop: Workshop) -> None:
    progress = shop.new_bar("cascade")
    thresholds = {}
    tasks = {}
    for done, (task, dev) in enumerate(shop.home_dev().items(), 1):
        light, second, heavy = (load(shop.model_folder(name, task), task) for name in _PARTS.values())
        thresholds[task] = fit_threshold(light, second, heavy, dev)
        own = heavy.card.tasks[task]
        tasks[task] = TaskCard(labels=own.labels, on_request=own.on_request)
        progress(done, 2 * len(TASKS))
    uses = {(use.name, use.model_labelled): use for use in heavy.card.corpora + light.card.corpora}
    card = Card(
        family="cascade",
        language="en",
        tasks=tasks,
        scripts=heavy.card.scripts,
        corpora=list(uses.values()),
        command="tagwright models rebuild cascade",
        notes="Its thresholds were fitted on the dev splits that it is scored on.",
        settings={part: dict.fromkeys(TASKS, name) for part, name in _PARTS.items()} | {"thresholds": thresholds},
    )
    with staged(shop.out / "en" / "cascade") as stage:
        card.write(stage)
        for done, task in enumerate(TASKS, len(TASKS) + 1):
            cascade = load(stage, task)
            home = dict([next(iter(shop.corpora.dev(task).items()))])
            card.tasks[task].scores = shop.scores(cascade, home)
            card.tasks[task].entity_calibration = shop.entity_calibration(cascade)
            progress(done, 2 * len(TASKS))
        card.write(stage)
    bundled.cache_clear()
