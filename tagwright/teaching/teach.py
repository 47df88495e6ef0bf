"""From raw sentences and an LLM to a model folder, with what it cost and how well it agrees."""

import random
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.io.corpus import TaggedSentence
from tagwright.models.card import Card
from tagwright.models.few_shot.scorer import FAMILY
from tagwright.progress import ProgressMaker, no_progress
from tagwright.prompts.llm.prices import CORE_HOUR_USD
from tagwright.prompts.tagging.labeller import Estimate, Labeller
from tagwright.spans import entity_types
from tagwright.tagging.loading import load
from tagwright.teaching.course import Course
from tagwright.teaching.pool import Pool
from tagwright.training.cross_validation import ScoreEstimate, estimate_score, shortages
from tagwright.training.few_shot.base import default_base
from tagwright.training.few_shot.trainer import train_on_examples
from tagwright.training.job import TrainingJob
from tagwright.training.labels_file import write_labels
from tagwright.training.train import check_out, corpus_use, new_card, save, words_per_cpu_second
from tagwright.training.trainers import what_it_reveals

# More sentences to choose from give better choices, and each must be encoded.
_POOL_PER_QUESTION = 8
_LARGEST_POOL = 10_000
_SENTENCES_TIMED = 60
REASONS = {
    "unreadable": "the reply was unreadable, changed the words or used another type",
    "cut_off": "the reply was cut off",
    "refused": "the LLM refused",
    "failed": "the request failed",
    "over_budget": "the request could have passed --max-cost",
}


@dataclass(frozen=True, kw_only=True)
class TeachingJob:
    pool: Pool
    labeller: Labeller
    limit: int
    """Of the sentences that are sent."""
    dev: list[TaggedSentence] = field(default_factory=list)
    dev_name: str = "dev"
    seed: int = 0
    concurrency: int = 4


@dataclass(frozen=True)
class Taught:
    labels_file: Path
    labelled: int
    left_out: Counter[str]
    """For each of `REASONS`."""
    error: str | None
    agreement: ScoreEstimate | None
    dev_score: ScoreEstimate | None
    advice: list[str]
    requests: int
    words_sent: int
    cost_usd: float | None
    payback_words: int | None
    """After so many words, tagging locally has cost less than asking the LLM. None if that is unknown, or never."""


def pool_size(limit: int) -> int:
    return max(limit, min(_POOL_PER_QUESTION * limit, _LARGEST_POOL))


def estimate_cost(job: TeachingJob) -> tuple[Estimate, Estimate]:
    """For average sentences, and for the longest. Which are sent depends on the replies. Nothing is sent."""
    usual = random.Random(job.seed).sample(job.pool.sentences, len(job.pool.sentences))
    longest = sorted(usual, key=lambda words: sum(map(len, words)), reverse=True)
    return job.labeller.estimate(usual[: job.limit]), job.labeller.estimate(longest[: job.limit])


def teach(
    job: TeachingJob,
    out: Path,
    *,
    command: str = "",
    overwrite: bool = False,
    new_bar: ProgressMaker = lambda title: no_progress,
) -> Taught:
    check_out(out, overwrite)
    dev = with_taught_types(job.dev, job.labeller.prompt.labels, job.dev_name)
    llm = job.labeller.client.endpoint.llm
    started = time.process_time()
    sentences = job.pool.sentences
    features = default_base().reader.read(sentences)
    progress = new_bar("labelling")
    course = Course(sentences, features, job.labeller, job.seed, job.concurrency, progress, job.pool.documents)
    course.run(job.limit)
    examples = course.examples()
    if not examples.sentences:
        reasons = "; ".join(f"for {count:,} {REASONS[reason]}" for reason, count in course.left_out.items())
        next_step = course.error or "Show the LLM a few answers with --examples-from, or try another --llm or --format"
        raise TagwrightError(f"No sentence was labelled: {reasons}. {next_step}.")
    labels_file = write_labels(out, examples.sentences, llm)
    if examples.labels() == ["O"]:
        raise TagwrightError(
            f"{llm} found no entity in {len(examples.sentences):,} sentences, which are in {labels_file}. "
            "Check each --type's meaning, or raise --limit."
        )

    agreement = course.agreement()
    training = TrainingJob(task="ner", train=examples.sentences, dev=[], seed=job.seed, progress=new_bar("training"))
    trained = train_on_examples(examples, training)
    card = new_card(FAMILY, "en", trained, [corpus_use(labels_file.name, examples.sentences, llm)], command)
    card.notes = what_it_reveals(FAMILY)
    if agreement:
        card.notes += f" It agrees with {llm} at F1 {agreement}. Agreement is not accuracy."
    cpu_seconds = 0.0 if job.labeller.client.endpoint.in_process else time.process_time() - started
    dev_score = None

    def score(stage: Path, card: Card) -> None:
        nonlocal dev_score
        tagger = load(stage)
        card.tasks["ner"].words_per_second = words_per_cpu_second(tagger, sentences[:_SENTENCES_TIMED])
        if dev:
            dev_score = estimate_score("ner", dev, tagger.tag_words([sentence.words for sentence in dev]))
            scores = {"f1": dev_score.score, "interval_low": dev_score.low, "interval_high": dev_score.high}
            card.tasks["ner"].scores[job.dev_name] = {name: round(value, 4) for name, value in scores.items()}

    save(trained, card, [sentence.words for sentence in examples.sentences], out, overwrite=overwrite, finish=score)
    words_sent = sum(exchange.words for exchange in course.exchanges)
    return Taught(
        labels_file=labels_file,
        labelled=len(examples.sentences),
        left_out=+course.left_out,
        error=course.error,
        agreement=agreement,
        dev_score=dev_score,
        advice=shortages(examples.sentences, job.labeller.prompt.labels),
        requests=len(course.exchanges),
        words_sent=words_sent,
        cost_usd=course.cost_usd,
        payback_words=payback_words(course.cost_usd, words_sent, cpu_seconds, card.tasks["ner"].words_per_second or 1),
    )


def payback_words(cost_usd: float | None, words_sent: int, cpu_seconds: float, words_per_second: int) -> int | None:
    """What teaching cost, over what each word saves when the local model tags it in place of the LLM."""
    if cost_usd is None:
        return None
    cpu_second_usd = CORE_HOUR_USD / 3600
    saving_usd = cost_usd / words_sent - cpu_second_usd / words_per_second
    return round((cost_usd + cpu_seconds * cpu_second_usd) / saving_usd) if saving_usd > 0 else None


def with_taught_types(sentences: list[TaggedSentence], taught: list[str], source: str) -> list[TaggedSentence]:
    """The sentences, less the entities of types that are not being taught."""
    present = entity_types(tag for sentence in sentences for tag in sentence.tags)
    if sentences and (missing := [name for name in taught if name not in present]):
        raise TagwrightError(
            f"{source} has no {missing[0]}; its types are: {', '.join(present) or 'none'}. "
            "Spell each --type as it does, or leave that file out."
        )
    return [TaggedSentence(each.words, [tag if tag[2:] in taught else "O" for tag in each.tags]) for each in sentences]
