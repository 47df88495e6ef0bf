"""From the files that a user names to a model folder. It stands above `prompts`, which tunes chat models."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from tagwright.errors import TagwrightError, check_choice, needs_extra
from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sources import known_corpus, locate, sources
from tagwright.models.card import Card, CorpusUse, read_card
from tagwright.models.families import CHAT_FAMILIES
from tagwright.progress import ProgressMaker, no_progress
from tagwright.tagging.corpus import read_corpus
from tagwright.task import TASKS
from tagwright.training import train as training
from tagwright.training.cross_validation import hold_out, shortages, unseen
from tagwright.training.job import TrainingJob
from tagwright.training.labels_file import labeller_of
from tagwright.training.trainers import QUICK_FAMILIES, TRAINERS, default_family, what_it_reveals

CROSS_VALIDATED = "cross-validation"
HELD_OUT = "held out from training"
# A tenth of a smaller file is too little to give a score.
_MOST_TO_CROSS_VALIDATE = 1000
# A chat model is slow, so its loss is taken on a sample of dev.
_CHAT_DEV_SENTENCES = 30


@dataclass(frozen=True)
class TrainedModel:
    folder: Path
    card: Card
    scores: dict[str, float]
    """From 0 to 1, the main one first; for a chat model, its `loss`. Empty if no sentence was unlike those learnt."""
    scored_on: str
    scored_sentences: int
    notes: list[str]
    """What was left out of the score, which types need more examples, and what the folder reveals."""


def train(
    train: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    family: str | None = None,
    task: str = "upos",
    dev: str | Path | None = None,
    lang: str | None = None,
    epochs: int | None = None,
    encoder: str | Path | None = None,
    head: str | None = None,
    limit: int | None = None,
    tag_names: str | Sequence[str] | None = None,
    seed: int = 0,
    overwrite: bool = False,
    command: str = "tagwright.train",
    new_bar: ProgressMaker = lambda title: no_progress,
) -> TrainedModel:
    """Trains on labelled files or open corpora, and writes the folder `out`. `command` is for its card."""
    out = Path(out)
    names = [train] if isinstance(train, str | Path) else list(train)
    _check_options(names, family, task, encoder, head)
    for option, value, least in (("epochs", epochs, 1), ("limit", limit, 1), ("seed", seed, 0)):
        if value is not None and (not isinstance(value, int) or value < least):
            raise TagwrightError(f"{option} is {value!r}. Give a whole number from {least}.")
    training.check_out(out, overwrite)
    if isinstance(tag_names, str):
        tag_names = [name.strip() for name in tag_names.split(",")]

    def read(name: str | Path, split: str) -> list[TaggedSentence]:
        return read_corpus(locate(name, split), task, lang=lang or "en", tag_names=tag_names)

    parts = [(name, read(name, "train")) for name in names]
    sentences = [sentence for _, part in parts for sentence in part]
    language = lang or _language(names[0], sentences)
    job = TrainingJob(task=task, train=sentences, dev=[], language=language, seed=seed, epochs=epochs)
    job.encoder = str(encoder) if encoder else None
    job.head = cast(Any, head)
    job.checkpoint = out.resolve().with_name(f"{out.resolve().name}.checkpoint")
    family = family or default_family(task, language)

    notes = []
    scored_on = CROSS_VALIDATED
    if dev:
        given = read(dev, "dev")
        job.dev = unseen(given, sentences)
        if repeated := len(given) - len(job.dev):
            notes.append(f"{repeated:,} of the {len(given):,} dev sentences are also in train, so were not scored.")
    if dev and job.dev:
        scored_on = training.dev_name_of(dev)
    elif family not in QUICK_FAMILIES or len(sentences) > _MOST_TO_CROSS_VALIDATE:
        job.train, job.dev = hold_out(sentences, seed)
        scored_on = HELD_OUT
    if limit and limit < len(job.train):
        kept = random.Random(seed).sample(range(len(job.train)), limit)
        job.train = [job.train[index] for index in sorted(kept)]
    if family in CHAT_FAMILIES:
        job.dev = random.Random(seed).sample(job.dev, min(len(job.dev), _CHAT_DEV_SENTENCES))

    job.progress = new_bar(f"training {family}")
    if family in CHAT_FAMILIES:
        card, scores = _tune(family, job, out, _corpora(parts, job), command, overwrite)
    else:
        card = training.train(family, job, out, _corpora(parts, job), scored_on, command, overwrite)
        scores = card.tasks[task].scores.get(scored_on, {})
    job.progress(1, 1)
    notes += shortages(job.train) if TASKS[task].marks_spans else []
    scored = unseen(job.dev, job.train) if job.dev else job.train
    return TrainedModel(out, card, scores, scored_on, len(scored), [*notes, card.notes])


def _check_options(names: list[str | Path], family: str | None, task: str, encoder: object, head: str | None) -> None:
    if not names or not all(isinstance(name, str | Path) for name in names):
        raise TagwrightError("train takes labelled files or open corpora's names. Give one, or a list of them.")
    check_choice("family", family or "crf", (*TRAINERS, *CHAT_FAMILIES))
    check_choice("task", task, TASKS)
    check_choice("head", head or "crf", ("softmax", "crf"))
    if (head and family != "bert") or (encoder and family not in ("bert", *CHAT_FAMILIES)):
        raise TagwrightError(
            f"--{'head' if head else 'encoder'} has no effect on the family {family or 'that is the default'}. "
            "Leave it out, or use --family bert."
        )


def _language(first_name: str | Path, sentences: list[TaggedSentence]) -> str:
    corpus = known_corpus(first_name)
    return sources()[corpus].language if corpus else training.likely_language([each.words for each in sentences])


def _corpora(parts: list[tuple[str | Path, list[TaggedSentence]]], job: TrainingJob) -> list[CorpusUse]:
    used = set(map(id, job.train))
    corpora = []
    for name, part in parts:
        path = locate(name, "train")
        learnt = [sentence for sentence in part if id(sentence) in used]
        corpora.append(training.corpus_use(known_corpus(name) or path.name, learnt, labeller_of(path)))
    return corpora


def _tune(
    family: str, job: TrainingJob, out: Path, corpora: list[CorpusUse], command: str, overwrite: bool
) -> tuple[Card, dict[str, float]]:
    with needs_extra("neural", "Tuning a chat model"):
        from tagwright.prompts.tuning.train import tune
    job.dev = unseen(job.dev, job.train) or job.dev
    loss = tune(family, job, out, corpora, command, overwrite)
    card = read_card(out)
    card.notes = what_it_reveals(family)
    card.write(out)
    return card, {"loss": loss} if unseen(job.dev, job.train) else {}
