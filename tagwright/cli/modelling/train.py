"""tagwright train"""

from pathlib import Path
from typing import Annotated

from typer import Option

from tagwright.cli import common
from tagwright.text.normalise import printable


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
    from tagwright import trainer
    from tagwright.models.families import CHAT_FAMILIES

    with common.progress_bars() as new_bar:
        model = trainer.train(
            train,
            out,
            family=family,
            task=task,
            dev=dev,
            lang=lang,
            epochs=epochs,
            encoder=encoder,
            head=head,
            limit=limit,
            tag_names=tag_names,
            seed=seed,
            overwrite=overwrite,
            command=common.command_line(),
            new_bar=new_bar,
        )
    if model.scores:
        basis = "by" if model.scored_on == trainer.CROSS_VALIDATED else "on"
        print(f"Scores {basis} {model.scored_on} ({model.scored_sentences:,} sentences):")
        print("\n".join(f"  {line}" for line in _score_lines(model.scores)))
    else:
        print("There is no score, since every sentence to score on was also learnt. Pass others with --dev.")
    print(printable("\n".join(model.notes)))
    is_chat = model.card.family in CHAT_FAMILIES
    print(f"Wrote {out}. Use it with {'tagwright eval --llm local:' if is_chat else '--model '}{out}")


def _score_lines(scores: dict[str, float]) -> list[str]:
    """The first score is the main one, to which the interval belongs."""
    if "loss" in scores:
        return [f"loss for each token: {scores['loss']:.2f}"]
    lines = [
        f"{name.replace('_', ' ').replace('f1', 'F1')}: {100 * value:.2f}"
        for name, value in scores.items()
        if not name.startswith("interval")
    ]
    lines[0] += f" (95% interval {100 * scores['interval_low']:.0f} to {100 * scores['interval_high']:.0f})"
    return lines
