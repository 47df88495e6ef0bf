"""From labelled sentences to a model folder."""

import random
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from tagwright.errors import TagwrightError, check_choice, needs_extra
from tagwright.io.corpus import TaggedSentence
from tagwright.models.card import Card, CorpusUse, TaskCard
from tagwright.models.catalogue import bundled
from tagwright.models.classical.counts import train_baseline
from tagwright.models.classical.hmm import train_hmm
from tagwright.models.classical.lexicon import Lexicon
from tagwright.models.folder import (
    WEIGHTS_FILE,
    check_destination,
    read_tensors,
    staged,
    write_sentences,
    write_tensors,
)
from tagwright.models.scorer import Trained, TrainingJob
from tagwright.tagging.loading import load
from tagwright.tagging.tagger import Tagger
from tagwright.text.scripts import scripts_in
from tagwright.training.classical import templates
from tagwright.training.classical.linear import LinearSettings, train_linear
from tagwright.training.metrics import calibration_error, measures

TRAINABLE = ("baseline", "hmm", "memm", "crf", "bilstm", "bert")
MOST_LABELS = 1000
_HELD_OUT_SHARE = 0.1
_FEWEST_DOCUMENTS = 2
_LITTLE_WORDS = 50_000
_SENTENCES_SAMPLED = 5000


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


def _scripts_of(sentences: list[list[str]]) -> list[str]:
    return scripts_in(word for words in sentences[:: 1 + len(sentences) // _SENTENCES_SAMPLED] for word in words)


def language_by_script(sentences: list[TaggedSentence]) -> str:
    """en for Latin script; else und, which says that the language was not stated."""
    return "en" if _scripts_of([sentence.words for sentence in sentences])[:1] in ([], ["Latin"]) else "und"


def fit(family: str, job: TrainingJob) -> Trained:
    check_choice("family", family, TRAINABLE)
    if len(job.labels()) > MOST_LABELS:
        raise TagwrightError(
            f"The training data has {len(job.labels()):,} different tags, and the limit is {MOST_LABELS:,}. "
            "Check that the word comes before the tag in the file."
        )
    if family in ("memm", "crf"):
        return train_linear(job, linear_settings(job, _bundled_clusters(job)), local=family == "memm")
    if family in ("baseline", "hmm"):
        return train_hmm(job) if family == "hmm" else train_baseline(job)
    with needs_extra("neural", f"Training a {family} model"):
        from tagwright.training.neural.bert import train_bert
        from tagwright.training.neural.bilstm import train_bilstm
    return train_bert(job) if family == "bert" else train_bilstm(job)


def _bundled_clusters(job: TrainingJob) -> Lexicon:
    """Those of the bundled CRF for the job's language, or else for its script, unless that is Latin."""
    script = _scripts_of([sentence.words for sentence in job.train])[:1]
    crfs = [(folder, card) for folder, card in bundled().items() if card.family == "crf"]
    fitting = [each for each in crfs if each[1].language == job.language] or [
        each for each in crfs if each[1].scripts[:1] == script != ["Latin"]
    ]
    fitting.sort(key=lambda each: job.task not in each[1].tasks)
    return Lexicon.from_tensors(read_tensors(*fitting[0])) if fitting else Lexicon.empty()


def linear_settings(job: TrainingJob, clusters: Lexicon) -> LinearSettings:
    if job.task == "ner":
        return LinearSettings(templates.ENTITIES, clusters)
    if sum(len(sentence.words) for sentence in job.train) < _LITTLE_WORDS:
        return LinearSettings(templates.PARTS_OF_SPEECH_FROM_LITTLE, clusters)
    return LinearSettings(templates.PARTS_OF_SPEECH, clusters, sparsity=0.3)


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
    card.scripts = _scripts_of(learnt_from)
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
