"""The bundled `default` and `cascade`: cards that name the models to try in turn, and their thresholds."""

from dataclasses import dataclass

import numpy as np

from recipes.build import Build
from tagwright.decoding.compiled import Array
from tagwright.io.atomic import staged
from tagwright.io.corpus import TaggedSentence
from tagwright.models.card import Card, TaskCard, read_card
from tagwright.models.catalogue import bundled
from tagwright.models.scorer import one_encoder_pass
from tagwright.tagging.loading import load
from tagwright.tagging.routing.by_doubt import doubts
from tagwright.tagging.tagger import Tagger
from tagwright.task import TASKS
from tagwright.training.metrics import f1, tally

_MODELS = ("bilstm", "mini", "bert")
# The share of the home dev split's words that `default` passes on. Other text gives up a larger share.
_SHARES_PASSED_ON = {"upos": 0.055, "xpos": 0.055, "ner": 0.06}
# How far under `bert` the cascade may score, on the home dev split and on all of them together.
_ALLOWED_LOSS = 0.0023
# The time of `mini` for a word, with that of `bert` as 1.
_MINI_COST = 0.16
_THRESHOLDS = np.geomspace(0.002, 0.2, 41).round(4)


@dataclass
class _Answers:
    """What each of `_MODELS` makes of some sentences."""

    lengths: Array  # (sentences,)
    doubts: list[Array]  # each (sentences,)
    tallies: list[Array]  # each (sentences, 3): items that are right, predicted and gold

    @classmethod
    def of(cls, taggers: list[Tagger], gold: list[TaggedSentence]) -> "_Answers":
        sentences = [sentence.words for sentence in gold]
        tallies = []
        for tagger in taggers:
            pairs = zip(gold, tagger.tag_words(sentences), strict=True)
            tallies.append(np.array([tally(tagger.task, sentence.tags, tags) for sentence, tags in pairs]))
        return cls(np.array(list(map(len, sentences))), [doubts(tagger, sentences) for tagger in taggers], tallies)

    def cascade(self, first: float, second: float) -> tuple[float, float]:
        """With these thresholds: the loss against `bert`, and the time beside that of `bilstm`."""
        to_mini = self.doubts[0] > first
        to_bert = to_mini & (self.doubts[1] > second)
        chosen = np.choose((to_mini.astype(int) + to_bert)[:, None], self.tallies)
        time = np.average(_MINI_COST * to_mini + to_bert, weights=self.lengths)
        return f1(*self.tallies[-1].sum(0)) - f1(*chosen.sum(0)), float(time)


def _default_threshold(home: _Answers, share: float) -> float:
    return float(f"{np.quantile(np.repeat(home.doubts[0], home.lengths), 1 - share):.3g}")


def _cascade_thresholds(home: _Answers, pooled: _Answers) -> list[float]:
    """The quickest pair whose loss is allowed. So must that of its neighbours be on average, or it may be luck."""
    grid = np.array([[[each.cascade(a, b) for each in (home, pooled)] for b in _THRESHOLDS] for a in _THRESHOLDS])
    losses, times = grid[..., 0].max(2), grid[..., 1].mean(2)  # each (first, second)
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(losses, 1, mode="edge"), (3, 3)).mean((2, 3))
    allowed_times = np.where(np.maximum(losses, nearby) <= _ALLOWED_LOSS, times, np.inf)
    return _THRESHOLDS[list(np.unravel_index(allowed_times.argmin(), times.shape))].tolist()  # type: ignore[no-any-return]


def rebuild_routers(build: Build) -> None:
    default, cascade = {}, {}
    with one_encoder_pass():
        for task in TASKS:
            taggers = [load(build.model_folder(model, task), task) for model in _MODELS]
            splits = list(build.corpora.dev(task).values())
            home = _Answers.of(taggers, splits[0])
            pooled = _Answers.of(taggers, [sentence for split in splits for sentence in split])
            default[task] = [_default_threshold(home, _SHARES_PASSED_ON[task])]
            cascade[task] = _cascade_thresholds(home, pooled)
        _ship(build, "default", _MODELS[:2], default)
        _ship(build, "cascade", _MODELS, cascade)
    bundled.cache_clear()


def _ship(build: Build, family: str, models: tuple[str, ...], thresholds: dict[str, list[float]]) -> None:
    first = read_card(build.model_folder(models[0], "upos"))
    card = Card(
        family=family,
        language="en",
        tasks={task: TaskCard(labels=own.labels, on_request=own.on_request) for task, own in first.tasks.items()},
        scripts=first.scripts,
        corpora=first.corpora,
        command="python -m recipes routers",
        notes="Its thresholds were set on the dev splits that it is scored on.",
        settings={"models": list(models), "thresholds": thresholds},
    )
    with staged(build.out / "en" / family) as stage:
        card.write(stage)
        for task in TASKS:
            card.tasks[task].scores = build.scores(load(stage, task), build.corpora.dev(task))
        card.write(stage)
