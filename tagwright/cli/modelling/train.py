"""tagwright train"""

import random
import sys
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Option

from tagwright.cli import common
from tagwright.errors import TagwrightError, check_choice, needs_extra
from tagwright.text.normalise import printable

# A chat model is slow, so its loss is taken on a sample of dev.
_CHAT_DEV_SENTENCES = 30


def train(
    train: Annotated[list[str], Option(help="A labelled file, or an open corpus's name. Repeatable.")],
    out: Annotated[Path, Option(help="The model folder to write.")],
    family: Annotated[
        str | None,
        Option(
            help="few-shot (the default for English entities), crf (the default otherwise), baseline, hmm, memm, "
            "bilstm or bert; lora or soft-prompt for a chat model."
        ),
    ] = None,
    task: Annotated[str, Option(help="upos, xpos or ner. Any tag set of your own goes under xpos.")] = "upos",
    dev: Annotated[
        str | None, Option(help="Sentences to score on. By default a small file is cross-validated.")
    ] = None,
    lang: Annotated[str | None, Option(help="The language's code. By default it is detected.")] = None,
    epochs: Annotated[int | None, Option(min=1, help="The most passes over the data.")] = None,
    encoder: Annotated[
        str | None, Option(help="The base model, on the hub or in a folder: for bert, lora and soft-prompt.")
    ] = None,
    head: Annotated[
        str | None, Option(help="For bert: softmax or crf. By default both train, and the better stays.")
    ] = None,
    limit: Annotated[int | None, Option(min=1, help="Train on a seeded sample of this many sentences.")] = None,
    tag_names: Annotated[str | None, Option(help="The names of a file's integer tags: O,B-PER,I-PER.")] = None,
    seed: Annotated[int, Option(min=0)] = 0,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model that is in --out.")] = False,
) -> None:
    """Train a tagger on your own labelled file. A neural one resumes if it is run again."""
    from tagwright.models.families import CHAT_FAMILIES
    from tagwright.task import TASKS
    from tagwright.training import train as training
    from tagwright.training.cross_validation import shortages
    from tagwright.training.prepare import CROSS_VALIDATED, HELD_OUT, TrainingFiles, prepare
    from tagwright.training.trainers import TRAINERS

    check_choice("family", family or "crf", (*TRAINERS, *CHAT_FAMILIES))
    check_choice("task", task, TASKS)
    check_choice("head", head or "crf", ("softmax", "crf"))
    if (head and family != "bert") or (encoder and family not in ("bert", *CHAT_FAMILIES)):
        raise TagwrightError(
            f"--{'head' if head else 'encoder'} has no effect on the family {family or 'that is the default'}. "
            "Leave it out, or use --family bert."
        )
    training.check_out(out, overwrite)
    names = [name.strip() for name in tag_names.split(",")] if tag_names else None
    files = TrainingFiles(train=train, dev=dev, task=task, language=lang, tag_names=names, limit=limit)
    prepared = prepare(files, family, seed)
    family = prepared.family
    job = prepared.job
    if family in CHAT_FAMILIES:
        job.dev = random.Random(seed).sample(job.dev, min(len(job.dev), _CHAT_DEV_SENTENCES))
    if prepared.dev_name == HELD_OUT:
        print(f"Holding out {len(job.dev):,} sentences as dev.", file=sys.stderr)
    job.epochs = epochs
    job.encoder = encoder
    job.head = cast(Any, head)
    job.checkpoint = out.resolve().with_name(f"{out.resolve().name}.checkpoint")

    with common.progress_bars() as new_bar:
        job.progress = new_bar(f"training {family}")
        if family in CHAT_FAMILIES:
            with needs_extra("neural", "Tuning a chat model"):
                from tagwright.prompts.tuning.train import tune
            loss = tune(family, job, out, prepared.corpora, common.command_line(), overwrite)
            lines = [f"loss for each token: {loss:.2f}"]
        else:
            card = training.train(
                family, job, out, prepared.corpora, prepared.dev_name, common.command_line(), overwrite
            )
            scores = card.tasks[task].scores.get(prepared.dev_name)
            lines = _score_lines(scores) if scores else ["none, since every sentence is the same. Pass --dev."]
        job.progress(1, 1)
    basis = "by cross-validation" if prepared.dev_name == CROSS_VALIDATED else f"on {prepared.dev_name}"
    print(f"Scores {basis} ({len(job.dev or job.train):,} sentences):")
    for line in lines:
        print(f"  {line}")
    for advice in shortages(job.train) if TASKS[task].marks_spans else ():
        print(printable(advice))
    use = f"tagwright eval --llm local:{out}" if family in CHAT_FAMILIES else f"--model {out}"
    print(f"Wrote {out}. Use it with {use}")


def _score_lines(scores: dict[str, float]) -> list[str]:
    """The first score is the main one, to which the interval belongs."""
    lines = [
        f"{name.replace('_', ' ').replace('f1', 'F1')}: {100 * value:.2f}"
        for name, value in scores.items()
        if not name.startswith("interval")
    ]
    lines[0] += f" (95% interval {100 * scores['interval_low']:.0f} to {100 * scores['interval_high']:.0f})"
    return lines
