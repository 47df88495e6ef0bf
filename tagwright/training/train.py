"""From labelled sentences to a model folder."""

import random
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.io.atomic import staged
from tagwright.io.corpus import TaggedSentence
from tagwright.models.card import Card, CorpusUse, TaskCard
from tagwright.models.folder import WEIGHTS_FILE, check_destination, write_sentences, write_tensors
from tagwright.tagging.loading import load
from tagwright.tagging.tagger import Tagger
from tagwright.training.job import Trained, TrainingJob, scripts_of
from tagwright.training.metrics import calibration_error, measures
from tagwright.training.trainers import fit

_HELD_OUT_SHARE = 0.1
_FEWEST_DOCUMENTS = 2


def hold_out(sentences: list[TaggedSentence], seed: int) -> tuple[list[TaggedSentence], list[TaggedSentence]]:
    """Train and dev. About a tenth goes to dev, in whole documents where there are any."""
    units: dict[object, list[TaggedSentence]] = {}
    by_document = len({sentence.document for sentence in sentences}) >= _FEWEST_DOCUMENTS
    for index, sentence in enumerate(sentences):
        units.setdefault(sentence.document if by_document else index, []).append(sentence)
    if len(units) < 2:
        raise TagwrightError("One sentence cannot be split into train and dev. Label more, or pass --dev.")
    shuffled, goal = list(units.values()), _HELD_OUT_SHARE * len(sentences)
    random.Random(seed).shuffle(shuffled)
    held: list[TaggedSentence] = []
    for unit in shuffled:
        if len(held) < goal and len(held) + len(unit) <= 2 * goal:
            held += unit
    smallest = min(shuffled, key=len)
    held_ids = set(map(id, held or smallest))
    return [each for each in sentences if id(each) not in held_ids], [
        each for each in sentences if id(each) in held_ids
    ]


def language_by_script(sentences: list[TaggedSentence]) -> str:
    """en for Latin script; else und, which says that the language was not stated."""
    return "en" if scripts_of([sentence.words for sentence in sentences])[:1] in ([], ["Latin"]) else "und"


def corpus_use(name: str, sentences: list[TaggedSentence], model_labelled: str | None = None) -> CorpusUse:
    from tagwright.io.corpus.sources import sources

    source = sources().get(name)
    return CorpusUse(
        name=name,
        licence=source.licence if source else "not stated",
        credit=source.credit if source else "",
        sentences=len(sentences),
        words=sum(len(sentence.words) for sentence in sentences),
        model_labelled=model_labelled,
    )


def save(
    trained: Trained,
    card: Card,
    learnt_from: list[list[str]],
    out: Path,
    *,
    overwrite: bool = False,
    finish: Callable[[Path, Card], None] | None = None,
) -> None:
    """Writes the folder whole or not at all. `finish` may load the model and add scores to its card."""
    check_destination(out, overwrite)
    card.settings = trained.settings
    card.scripts = scripts_of(learnt_from)
    with staged(out) as stage:
        write_tensors(stage, card, WEIGHTS_FILE, trained.tensors)
        write_sentences(stage, card, learnt_from)
        card.write(stage)
        if finish:
            finish(stage, card)
            card.write(stage)


def new_card(family: str, language: str, trained: Trained, corpora: Iterable[CorpusUse], command: str) -> Card:
    tasks = {task: TaskCard(labels=labels) for task, labels in trained.labels.items()}
    return Card(family=family, language=language, tasks=tasks, corpora=list(corpora), command=command)


def dev_scores(tagger: Tagger, dev: list[TaggedSentence], known: set[str] | None) -> dict[str, float]:
    prediction = tagger.predict([sentence.words for sentence in dev], confidence=True)
    scores = measures(tagger.task, dev, prediction.tags, known)
    scores["calibration_error"] = calibration_error(
        (claimed for sentence in prediction.confidences or () for claimed in sentence),
        (a == b for each, tags in zip(dev, prediction.tags, strict=True) for a, b in zip(each.tags, tags, strict=True)),
    )
    if any(prediction.escalated):
        scores["escalated"] = sum(prediction.escalated) / len(dev)
    return {name: round(value, 4) for name, value in scores.items()}


def words_per_cpu_second(tagger: Tagger, sentences: list[list[str]]) -> int:
    tagger.tag_words(sentences[:2])
    started = time.process_time()
    tagger.tag_words(sentences)
    return int(float(f"{sum(map(len, sentences)) / max(time.process_time() - started, 1e-6):.2g}"))


def train(
    family: str,
    job: TrainingJob,
    out: Path,
    corpora: list[CorpusUse],
    dev_name: str,
    command: str = "",
    overwrite: bool = False,
) -> Card:
    """Trains, scores the saved model on `job.dev`, and writes its folder."""
    check_destination(out, overwrite)
    trained = fit(family, job)
    card = new_card(family, job.language, trained, corpora, command)

    def score(stage: Path, card: Card) -> None:
        tagger, known = load(stage), {word for sentence in job.train for word in sentence.words}
        card.tasks[job.task].scores[dev_name] = dev_scores(tagger, job.dev, known)
        card.tasks[job.task].words_per_second = words_per_cpu_second(tagger, [each.words for each in job.dev[:300]])

    save(trained, card, [sentence.words for sentence in job.train], out, overwrite=overwrite, finish=score)
    if job.checkpoint:
        job.checkpoint.unlink(missing_ok=True)
    return card
