"""The bundled `cascade`: thresholds fitted on dev."""

import numpy as np

from tagwright.io.atomic import staged
from tagwright.io.corpus import TaggedSentence
from tagwright.models.card import Card, TaskCard
from tagwright.models.catalogue import bundled
from tagwright.tagging.cascade import doubts
from tagwright.tagging.loading import load
from tagwright.tagging.tagger import Tagger
from tagwright.task import TASKS
from tagwright.training.metrics import f1, tally
from tagwright.training.recipes.data.pools import joined
from tagwright.training.recipes.workshop import Workshop

# How far under `bert` the cascade may score on dev.
_ALLOWED_LOSS = {"upos": 0.0019, "xpos": 0.0019, "ner": 0.005}


def fit_threshold(
    light: Tagger, second: Tagger, heavy: Tagger, dev: list[TaggedSentence], allowed_loss: float
) -> float:
    """The highest at which this and every lower one keep the score within `allowed_loss` of the heavy model's."""
    sentences = [sentence.words for sentence in dev]
    first, doubted = doubts(light, second, sentences)
    own, passed_on = (
        np.array([tally(light.task, sentence.tags, tags) for sentence, tags in zip(dev, tagged, strict=True)])
        for tagged in (first.tags, heavy.tag_words(sentences))
    )
    chosen = 0.0
    for threshold in np.quantile(doubted, np.linspace(0, 1, 201)):
        if (
            f1(*np.where(np.array(doubted)[:, None] > threshold, passed_on, own).sum(0))
            < f1(*passed_on.sum(0)) - allowed_loss
        ):
            break
        chosen = float(f"{threshold:.4g}")
    return chosen


def rebuild_cascade(shop: Workshop) -> None:
    light, second, heavy = ({task: load(name, task) for task in TASKS} for name in ("default", "crf", "bert"))
    home = {task: dict([next(iter(shop.corpora.dev(task).items()))]) for task in TASKS}
    progress, thresholds = shop.new_bar("cascade"), {}
    for done, task in enumerate(TASKS, 1):
        thresholds[task] = fit_threshold(
            light[task], second[task], heavy[task], joined(home[task]), _ALLOWED_LOSS[task]
        )
        progress(done, 2 * len(TASKS))
    uses = {
        (use.name, use.model_labelled): use
        for part in (heavy, light)
        for each in part.values()
        for use in each.card.corpora
    }
    card = Card(
        family="cascade",
        language="en",
        tasks={task: TaskCard(labels=heavy[task].labels) for task in TASKS},
        scripts=heavy["upos"].card.scripts,
        corpora=list(uses.values()),
        command="tagwright models rebuild cascade",
        notes="Its thresholds were fitted on the dev splits that it is scored on.",
        settings={
            "light": {task: light[task].name for task in TASKS},
            "second": {task: second[task].name for task in TASKS},
            "heavy": {task: heavy[task].name for task in TASKS},
            "thresholds": thresholds,
        },
    )
    with staged(shop.out / "en" / "cascade") as stage:
        card.write(stage)
        for done, task in enumerate(TASKS, len(TASKS) + 1):
            card.tasks[task].scores = shop.scores(load(stage, task), home[task])
            progress(done, 2 * len(TASKS))
        card.write(stage)
    bundled.cache_clear()
