"""tagwright train"""

import sys
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Option

from tagwright.cli import common
from tagwright.errors import TagwrightError, check_choice, needs_extra

# A chat model is slow, so its loss is taken on a sample of dev.
_CHAT_DEV_SENTENCES = 30


def train(
    train: Annotated[list[str], Option(help="A labelled file, or an open corpus's name. Repeatable.")],
    out: Annotated[Path, Option(help="The model folder to write.")],
    family: Annotated[
        str, Option(help="baseline, hmm, memm, crf, bilstm or bert; lora or soft-prompt for a chat model.")
    ] = "crf",
    task: Annotated[str, Option(help="upos, xpos or ner. Any tag set of your own goes under xpos.")] = "upos",
    dev: Annotated[
        str | None, Option(help="Sentences to stop early and score on. By default a tenth is held out.")
    ] = None,
    lang: Annotated[str | None, Option(help="The language's code. By default en for Latin script.")] = None,
    epochs: Annotated[int | None, Option(min=1, help="The most passes over the data.")] = None,
    encoder: Annotated[
        str | None, Option(help="The base model, on the hub or in a folder: for bert, lora and soft-prompt.")
    ] = None,
    head: Annotated[
        str | None, Option(help="For bert: softmax or crf. By default both train, and the better stays.")
    ] = None,
    limit: Annotated[int | None, Option(min=1, help="Train on a seeded sample of this many sentences.")] = None,
    seed: Annotated[int, Option(min=0)] = 0,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model that is in --out.")] = False,
) -> None:
    """Train a tagger on your own labelled file. A neural one resumes if it is run again."""
    import random

    from tagwright.io.corpus.sources import known_corpus, locate, sources
    from tagwright.models.families import CHAT_FAMILIES
    from tagwright.models.folder import check_destination
    from tagwright.tagging.corpus import read_corpus
    from tagwright.task import TASKS
    from tagwright.training import train as training
    from tagwright.training.job import TrainingJob
    from tagwright.training.trainers import TRAINERS

    check_choice("family", family, (*TRAINERS, *CHAT_FAMILIES))
    check_choice("task", task, TASKS)
    check_choice("head", head or "crf", ("softmax", "crf"))
    if (head and family != "bert") or (encoder and family not in ("bert", *CHAT_FAMILIES)):
        raise TagwrightError(
            f"--{'head' if head else 'encoder'} has no effect on the family {family}. "
            "Leave it out, or use --family bert."
        )
    check_destination(out, overwrite)
    files = [(known_corpus(each) or Path(each).name, read_corpus(locate(each, "train"), task)) for each in train]
    sentences = [sentence for _, part in files for sentence in part]
    if dev:
        path = locate(dev, "dev")
        held, dev_name = (
            read_corpus(path, task),
            f"{known} {path.name.partition('.')[0]}" if (known := known_corpus(dev)) else path.name,
        )
    else:
        (sentences, held), dev_name = training.hold_out(sentences, seed), "held out from training"
        print(f"Holding out {len(held):,} of {len(held) + len(sentences):,} sentences as dev.", file=sys.stderr)
    if limit and limit < len(sentences):
        sentences = random.Random(seed).sample(sentences, limit)
    if family in CHAT_FAMILIES:
        held = random.Random(seed).sample(held, min(len(held), _CHAT_DEV_SENTENCES))
    used = set(map(id, sentences))
    uses = [training.corpus_use(name, [each for each in part if id(each) in used]) for name, part in files]
    lang = lang or (
        sources()[files[0][0]].language if files[0][0] in sources() else training.language_by_script(sentences)
    )

    with common.progress_bars() as new_bar:
        checkpoint = out.resolve().with_name(f"{out.resolve().name}.checkpoint")
        job = TrainingJob(
            task,
            sentences,
            held,
            lang,
            seed,
            epochs,
            new_bar(f"training {family}"),
            checkpoint,
            encoder,
            cast(Any, head),
        )
        if family in CHAT_FAMILIES:
            with needs_extra("neural", "Tuning a chat model"):
                from tagwright.prompts.tuning.train import tune
            scores = {"loss for each token": tune(family, job, out, uses, common.command_line(), overwrite)}
        else:
            card = training.train(family, job, out, uses, dev_name, common.command_line(), overwrite)
            scores = {name: 100 * value for name, value in card.tasks[task].scores[dev_name].items()}
        job.progress(1, 1)
    print(f"Scores on {dev_name} ({len(held):,} sentences):")
    for name, value in scores.items():
        print(f"  {name.replace('_', ' ').replace('f1', 'F1')}: {value:.2f}")
    use = f"tagwright eval --llm local:{out}" if family in CHAT_FAMILIES else f"--model {out}"
    print(f"Wrote {out}. Use it with {use}")
