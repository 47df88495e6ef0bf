"""A tagger learnt in memory from a few marked sentences. Nothing is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from tagwright.decoding.threads import ProcessLock
from tagwright.errors import TagwrightError
from tagwright.models.card import Card, TaskCard
from tagwright.models.few_shot.scorer import FAMILY, load_few_shot
from tagwright.tagging.tagger import Tagger
from tagwright.training.cross_validation import ScoreEstimate, estimate_score, shortages
from tagwright.training.few_shot.choosing import least_sure
from tagwright.training.few_shot.marked import read_marked
from tagwright.training.few_shot.trainer import train_few_shot
from tagwright.training.job import TrainingJob, scripts_of

MOST_SENTENCES = 500
MOST_CHARACTERS = 100_000
MOST_TYPES = 30
_LESSONS_KEPT = 8
_LONGEST_SENTENCE_TO_ASK = 60
_ONE_AT_A_TIME = ProcessLock()


@dataclass(frozen=True)
class Lesson:
    tagger: Tagger
    estimate: ScoreEstimate | None
    """Cross-validated F1. One sentence gives none."""
    advice: list[str]
    """Which types need more examples."""
    marked: frozenset[str]
    """The sentences, without their spaces."""


def learn_marked(marked: Sequence[str]) -> Lesson:
    """From sentences such as "Take [aspirin](DRUG) daily." The same sentences give the same object."""
    if isinstance(marked, str):
        raise TagwrightError('Teaching takes a list of sentences, such as ["Take [aspirin](DRUG) daily."].')
    characters = sum(map(len, marked))
    if len(marked) > MOST_SENTENCES or characters > MOST_CHARACTERS:
        raise TagwrightError(
            f"There are {len(marked):,} sentences of {characters:,} characters to learn from, and the limits are "
            f"{MOST_SENTENCES} and {MOST_CHARACTERS:,}. Give fewer, or make a model with `tagwright train`."
        )
    with _ONE_AT_A_TIME:
        return _learn(tuple(marked))


@lru_cache(_LESSONS_KEPT)
def _learn(marked: tuple[str, ...]) -> Lesson:
    sentences = [sentence for sentence in map(read_marked, marked) if sentence.words]
    types = {tag[2:] for sentence in sentences for tag in sentence.tags if tag != "O"}
    if not types:
        raise TagwrightError("No sentence has a marked entity. Mark each like this: Take [aspirin](DRUG) daily.")
    if len(types) > MOST_TYPES:
        raise TagwrightError(f"{len(types)} types are marked, and the limit is {MOST_TYPES}. Merge some.")
    trained = train_few_shot(TrainingJob(task="ner", train=sentences, dev=[]))
    tasks = {"ner": TaskCard(labels=trained.labels["ner"])}
    card = Card(family=FAMILY, language="en", tasks=tasks, settings=trained.settings)
    card.scripts = scripts_of([sentence.words for sentence in sentences])
    tagger = Tagger("taught", "ner", card, load_few_shot(card, "ner", trained.tensors), None, None)
    estimate = estimate_score("ner", sentences, trained.held_out_tags) if trained.held_out_tags else None
    return Lesson(tagger, estimate, shortages(sentences), frozenset("".join(each.words) for each in sentences))


def unsure_sentences(
    lesson: Lesson, sentences: Sequence[Sequence[str]], confidences: Sequence[Sequence[float]], count: int = 5
) -> list[int]:
    """The indices of the sentences to mark next, the least sure first. None is long, repeated or already taught."""
    first_places: dict[str, int] = {}
    for index, words in enumerate(sentences):
        if 0 < len(words) <= _LONGEST_SENTENCE_TO_ASK:
            first_places.setdefault("".join(words), index)
    candidates = [index for text, index in first_places.items() if text not in lesson.marked]
    return least_sure(sentences, confidences, candidates, count)
