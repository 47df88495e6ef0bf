"""From labelled sentences to a model folder."""

import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from tagwright.decoding.background import COMPILER
from tagwright.errors import TagwrightError
from tagwright.io.atomic import staged
from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sources import known_corpus, locate, sources
from tagwright.models.card import Card, CorpusUse, TaskCard
from tagwright.models.families import FAMILIES
from tagwright.models.folder import WEIGHTS_FILE, check_destination, write_sentences, write_tensors
from tagwright.progress import no_progress
from tagwright.tagging.loading import load
from tagwright.tagging.tagger import Tagger
from tagwright.text.detect import language_of
from tagwright.training.cross_validation import consecutive_folds, estimate_score, hold_out, unseen
from tagwright.training.job import Trained, TrainingJob, scripts_of
from tagwright.training.metrics import calibration_error, measures
from tagwright.training.trainers import FEW_SHOT, fit, what_it_reveals

_SENTENCES_TIMED = 60
_WORDS_TO_TELL_LANGUAGE = 8
_SENTENCES_TO_TELL_LANGUAGE = 40
_SHARE_IN_ONE_LANGUAGE = 0.9


def likely_language(sentences: Sequence[list[str]]) -> str:
    """The language of nearly all of some sentences in Latin script. Otherwise und, which says that it is not known."""
    if scripts_of(list(sentences))[:1] not in ([], ["Latin"]):
        return "und"
    long_enough = [words for words in sentences if len(words) >= _WORDS_TO_TELL_LANGUAGE]
    sample = long_enough[:: 1 + len(long_enough) // _SENTENCES_TO_TELL_LANGUAGE]
    if not sample:
        return "en"
    ((language, votes),) = Counter(language_of(" ".join(words)) for words in sample).most_common(1)
    return language if votes >= _SHARE_IN_ONE_LANGUAGE * len(sample) else "und"


def check_out(out: Path, overwrite: bool) -> None:
    """Finds at the start what would stop the folder from being written at the end."""
    try:
        check_destination(out, overwrite)
        target = out.resolve()
        parent = next(folder for folder in target.parents if folder.exists())
        with tempfile.TemporaryDirectory(prefix=f".{target.name}.", suffix=".new", dir=parent):
            pass
    except OSError as error:
        raise TagwrightError(f"{out} cannot be written: {error.strerror}. Name another folder with --out.") from None


def corpus_use(name: str, sentences: list[TaggedSentence], model_labelled: str | None = None) -> CorpusUse:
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


def dev_scores(
    tagger: Tagger, dev: list[TaggedSentence], known: set[str] | None, with_interval: bool = False
) -> dict[str, float]:
    prediction = tagger.predict([sentence.words for sentence in dev], confidence=True)
    scores = (_scores_with_interval if with_interval else measures)(tagger.task, dev, prediction.tags, known)
    scores["calibration_error"] = calibration_error(
        (claimed for sentence in prediction.confidences or () for claimed in sentence),
        (a == b for each, tags in zip(dev, prediction.tags, strict=True) for a, b in zip(each.tags, tags, strict=True)),
    )
    if any(prediction.escalated):
        scores["escalated"] = sum(prediction.escalated) / len(dev)
    return {name: round(value, 4) for name, value in scores.items()}


def words_per_cpu_second(tagger: Tagger, sentences: list[list[str]]) -> int:
    with COMPILER.eagerly():
        tagger.tag_words(sentences[:2])
    started = time.process_time()
    tagger.tag_words(sentences)
    return int(float(f"{sum(map(len, sentences)) / max(time.process_time() - started, 1e-6):.2g}"))


def dev_name_of(dev: str | Path) -> str:
    path = locate(dev, "dev")
    corpus = known_corpus(dev)
    return f"{corpus} {path.name.partition('.')[0]}" if corpus else path.name


def train(
    family: str,
    job: TrainingJob,
    out: Path,
    corpora: list[CorpusUse],
    dev_name: str,
    command: str = "",
    overwrite: bool = False,
) -> Card:
    """Trains, scores the saved model on `job.dev` or else by cross-validation, and writes its folder."""
    check_out(out, overwrite)
    trained = fit(family, job) if job.dev else _cross_validated(family, job)
    card = new_card(family, job.language, trained, corpora, command)
    card.notes = what_it_reveals(family)

    def score(stage: Path, card: Card) -> None:
        tagger = load(stage)
        if trained.held_out_tags:
            card.tasks[job.task].scores[dev_name] = _scores_with_interval(job.task, job.train, trained.held_out_tags)
        elif dev := unseen(job.dev, job.train):
            known = {word for sentence in job.train for word in sentence.words}
            card.tasks[job.task].scores[dev_name] = dev_scores(tagger, dev, known, True)
        timed = [each.words for each in (job.dev or job.train)[:_SENTENCES_TIMED]]
        card.tasks[job.task].words_per_second = words_per_cpu_second(tagger, timed)

    save(trained, card, [sentence.words for sentence in job.train], out, overwrite=overwrite, finish=score)
    if job.checkpoint:
        job.checkpoint.unlink(missing_ok=True)
    return card


def _cross_validated(family: str, job: TrainingJob) -> Trained:
    """The model, with each sentence's tags from one that was trained without it."""
    folds = consecutive_folds(job.train)
    if len(job.train) < 2:
        raise TagwrightError("One sentence cannot be both learnt from and scored on. Label more, or pass --dev.")
    if len(folds) < 2:  # copies of one sentence, which can be learnt but give no fair score
        return _fit_with_own_dev(family, job)
    if family == FEW_SHOT:
        return fit(family, job)
    tags: dict[int, list[str]] = {}
    for fold in folds:
        others = [job.train[index] for other in folds if other is not fold for index in other]
        trained = _fit_with_own_dev(family, replace(job, train=others, progress=no_progress))
        card = new_card(family, job.language, trained, [], "")
        card.settings = trained.settings
        loader = FAMILIES[family].load
        assert loader is not None
        tagger = Tagger(family, job.task, card, loader(card, job.task, trained.tensors, None), None, None)
        tags.update(zip(fold, tagger.tag_words([job.train[index].words for index in fold]), strict=True))
    return replace(_fit_with_own_dev(family, job), held_out_tags=[tags[index] for index in range(len(tags))])


def _fit_with_own_dev(family: str, job: TrainingJob) -> Trained:
    learnt, dev = hold_out(job.train, job.seed) if len(job.train) > 1 else (job.train, job.train)
    return fit(family, replace(job, train=learnt, dev=dev))


def _scores_with_interval(
    task: str, gold: list[TaggedSentence], tags: list[list[str]], known: set[str] | None = None
) -> dict[str, float]:
    estimate = estimate_score(task, gold, tags)
    scores = measures(task, gold, tags, known) | {"interval_low": estimate.low, "interval_high": estimate.high}
    return {name: round(value, 4) for name, value in scores.items()}
