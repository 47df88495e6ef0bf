"""tagwright demo"""

import sys
from collections.abc import Iterator
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from tagwright.cli import common
from tagwright.errors import TagwrightError
from tagwright.text.normalise import printable

if TYPE_CHECKING:
    from tagwright.document import Document
    from tagwright.io.passage import Passage

app = typer.Typer(
    help="See the product at work. With no command: the server, then taggers against prompts.",
    rich_markup_mode=None,
)
Top = Annotated[int, Option(min=1, help="Rows to show.")]
_BAR = 20
_CONTEXT_CHARACTERS = 100


@app.callback(invoke_without_command=True)
def tour(
    context: typer.Context,
    llm: Annotated[str | None, Option(help="The chat model to compare with. By default a small local one.")] = None,
    base_url: common.BaseUrl = None,
    api_key_env: common.KeyVariable = None,
    out: Annotated[Path, Option(help="The eval's folder.")] = Path("runs/demo"),
) -> None:
    if context.invoked_subcommand:
        return
    import asyncio

    from tagwright.cli.harness.evaluate import run_and_print
    from tagwright.demos.tour import call_the_tools, local_llm, suite_settings

    endpoint = common.given(llm=llm, base_url=base_url, api_key_env=api_key_env) or local_llm()
    print("1. Starting the MCP server and calling its tools through an MCP client.", flush=True)
    asyncio.run(call_the_tools(lambda text: print(text, flush=True)))
    if endpoint:
        print("\n2. Comparing HMM, CRF and BERT with prompts on a few sentences, then with each other on more.")
    else:
        print("\n2. Comparing HMM, CRF and BERT.")
        print("Prompts are left out. To add them, install the `neural` extra, or pass --llm ID --base-url URL.")
    sys.stdout.flush()
    run_and_print(suite_settings(endpoint), out=out)


def _documents(path: Path, column: str | None, model: str, task: str) -> Iterator[tuple["Passage", "Document"]]:
    from tagwright import load
    from tagwright.io.inputs import read
    from tagwright.models.catalogue import script_advice

    inputs = read(path, column or ())
    tagger = load(model, task)
    passages, again = tee(inputs)
    scripts: list[str | None] = []
    for passage, document in zip(passages, tagger.tag_many(each.text for each in again), strict=True):
        scripts += [sentence.unknown_script for sentence in document.sentences]
        yield passage, document
    for note in inputs.notes:
        print(printable(note))
    if foreign := list(filter(None, scripts)):
        if len(foreign) == len(scripts):
            raise TagwrightError(script_advice(tagger.name, foreign[0]))
        print(f"{len(foreign)} sentence(s) are in a script that the model has never seen, such as {foreign[0]}.")


@app.command()
def sentiment(
    path: Annotated[Path | None, Argument(help="Reviews: a file or a folder. By default a small sample.")] = None,
    column: common.Column = None,
    model: common.Model = "default",
    llm: Annotated[str | None, Option(help="Judge with this chat model, not the local sentiment model.")] = None,
    base_url: common.BaseUrl = None,
    api_key_env: common.KeyVariable = None,
    top: Top = 20,
    out: Annotated[Path, Option(help="For the whole table and an LLM's replies.")] = Path("runs/sentiment"),
) -> None:
    """Find the sentiment of every noun in some reviews."""
    import csv

    from rich.text import Text

    from tagwright.demos import SAMPLES
    from tagwright.demos import sentiment as steps
    from tagwright.io.terminal import table
    from tagwright.io.writers import text_cell
    from tagwright.prompts.llm.cache import ReplyCache
    from tagwright.prompts.llm.client import CachedClient

    print(f"Plan:\n  1. Tag the words and find the nouns ({model}).")
    print('  2. Attach what describes each, minding copulas, negation and "but".')
    print(f"  3. Judge each description ({llm or steps.SENTIMENT_MODEL}).\n  4. Add up by noun.", flush=True)
    documents = _documents(path or SAMPLES / "reviews.csv", column, model, "upos")
    opinions = [each for _, document in documents for each in steps.opinions_in(document)]
    with common.progress_bars() as new_bar:
        if llm:
            endpoint = common.endpoint(llm=llm, base_url=base_url, api_key_env=api_key_env)
            judge = steps.llm_judge(CachedClient(endpoint, ReplyCache(out / "replies")), new_bar("judging"))
        else:
            judge = steps.local_judge(new_bar("judging"))
        steps.judge_all(opinions, judge)
    rows = steps.totals(opinions)
    kinds = [*steps.POLARITIES, *{"unjudged"} & {each.polarity for each in opinions}]
    title = f"{len(rows):,} nouns in {len(opinions):,} mentions"
    shown = table(title, ["noun", "overall", "said of it", *kinds], (), left=3)
    shown.add_column("")
    scale = min(1.0, _BAR / max((verdicts.total() for _, verdicts, _ in rows), default=1))
    cells = []
    for noun, verdicts, said in rows:
        lead = verdicts["positive"] - verdicts["negative"]
        overall = "positive" if lead > 0 else "negative" if lead < 0 else "mixed" if verdicts["positive"] else "neutral"
        commonest = ", ".join(text for text, _ in said.most_common(3))
        cells.append([noun, overall, commonest, *(str(verdicts[kind]) for kind in kinds)])
        if len(cells) <= top:
            bars = [
                (mark * round(verdicts[kind] * scale), colour)
                for kind, mark, colour in (("positive", "█", "green"), ("negative", "░", "red"))
            ]
            shown.add_row(*map(Text, cells[-1]), Text.assemble(*bars, justify="left"))
    common.console().print(shown)
    out.mkdir(parents=True, exist_ok=True)
    with (out / "nouns.csv").open("w", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file).writerows([["noun", "overall", "said", *kinds], *(map(text_cell, row) for row in cells)])
    print(f"█ positive, ░ negative. Every noun is in {out / 'nouns.csv'}")


@app.command()
def complaints(
    path: Annotated[Path | None, Argument(help="A table of reviews. By default a small sample.")] = None,
    where: Annotated[list[str] | None, Option(help="Who is unhappy. By default stars<=2.")] = None,
    column: common.Column = None,
    model: common.Model = "default",
    top: Top = 5,
) -> None:
    """Find what unhappy reviewers complain of that the others do not, with quotations."""
    from tagwright.demos import SAMPLES
    from tagwright.demos.complaints import report

    for line in report(path or SAMPLES / "earbuds.csv", where or ["stars<=2"], column, model, top):
        print(printable(line), flush=True)


@app.command()
def entities(
    path: Annotated[Path | None, Argument(help="Documents: a folder or a file. By default a small sample.")] = None,
    column: common.Column = None,
    model: common.Model = "default",
    top: Top = 20,
) -> None:
    """Find who and what some documents are about."""
    from tagwright.demos import SAMPLES
    from tagwright.io.terminal import table
    from tagwright.search import index_entities

    print(f"Plan:\n  1. Find the people, organisations and places ({model}).\n  2. Merge the variants of each name.")
    print("  3. Count mentions and documents, and keep a context.", flush=True)
    found = index_entities(_documents(path or SAMPLES / "articles", column, model, "ner")).entities
    rows = (
        [
            entity.text,
            entity.label,
            ", ".join([variant for variant in entity.variants if variant != entity.text][:4]),
            entity.places[0].context(_CONTEXT_CHARACTERS),
            str(entity.count),
            str(entity.documents),
        ]
        for entity in found[:top]
    )
    title = f"The first {min(top, len(found))} of {len(found):,} entities"
    common.console().print(table(title, ["name", "type", "also", "context", "mentions", "documents"], rows, left=4))


@app.command("teach")
def from_examples(
    path: Annotated[Path | None, Argument(help="Text to tag: a folder or a file. By default a small sample.")] = None,
    marked: Annotated[Path | None, Option(help="Sentences like `Take [aspirin](DRUG).`, one on each line.")] = None,
    column: common.Column = None,
    top: Top = 20,
) -> None:
    """Learn new entity types from a few marked sentences, as an agent does in one call."""
    from tagwright.demos import SAMPLES
    from tagwright.demos.examples import learn_and_apply
    from tagwright.io.files import read_lines
    from tagwright.io.inputs import read

    examples = [line.strip() for line in read_lines(marked or SAMPLES / "drugs-model-labelled.txt") if line.strip()]
    passages = read(path or SAMPLES / "clinic-notes.txt", column or ())
    turn = learn_and_apply(examples, (passage.text for passage in passages))
    lines = [
        *passages.notes,
        f"1. Learnt {', '.join(turn.lesson.tagger.entity_types)} from {len(examples)} marked sentences.",
        f"   Cross-validated F1: {turn.lesson.estimate or 'unknown'}",
        *(f"   {advice}" for advice in turn.lesson.advice),
        f"2. The first {min(top, len(turn.tagged))} of {len(turn.tagged):,} tagged sentences:",
        *(f"   {sentence}" for sentence in turn.tagged[:top]),
        "3. The model is least sure of these. Correct them, add them to the examples, and run again:",
        *(f"   {sentence}" for sentence in turn.unsure),
    ]
    print(printable("\n".join(lines)))
