"""The flags of `tagwright eval`. Each is a keyword of `tagwright.evaluate`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from tagwright.cli import common

Many = list[str] | None


@dataclass
class EvalOptions:
    data: Annotated[str | None, Option(help="A labelled file, an open corpus's name, or plain text.")] = None
    task: common.Task = None
    lang: Annotated[str | None, Option(help="The language, such as en (the default), hi, mr, ta or te.")] = None
    column: Annotated[str | None, Option(help="The CSV column or JSONL field that holds the text.")] = None
    type: Annotated[Many, Option(help="A type of entity of your own: NAME=MEANING. Repeatable.")] = None
    map: Annotated[Many, Option(help="Rename a label: FROM=TO, or `common`. Repeatable.")] = None
    tag_names: Annotated[str | None, Option(help="The names of numbered tags, in order: O,B-PER,I-PER.")] = None
    train: Annotated[str | None, Option(help="Labelled sentences to take examples from.")] = None
    folds: Annotated[
        int | None, Option(min=2, help="Score each of N parts with examples and training from the others.")
    ] = None
    limit: Annotated[int | None, Option(min=1, help="Score a seeded sample of this many sentences.")] = None
    seed: Annotated[int | None, Option(min=0, help="For the sample, the folds and the examples.")] = None

    model: Annotated[Many, Option(help="A local tagger. With --folds, a family is trained. Repeatable.")] = None
    predictions: Annotated[Many, Option(help="A file of an outside system's tags. Repeatable.")] = None
    system: Annotated[Many, Option(help="FILE.py:FUNC, from a text to (start, end, label). Repeatable.")] = None
    hybrid: Annotated[Many, Option(help="Add rows where this tagger asks the LLM only when unsure. Repeatable.")] = None
    unsure_below: Annotated[float | None, Option(help="The hybrid's threshold of confidence (default 0.8).")] = None

    llm: Annotated[Many, Option(help="A chat model at the endpoint, or local:ID. Repeatable.")] = None
    base_url: common.BaseUrl = None
    api_key_env: common.KeyVariable = None
    api: common.Api = None
    temperature: Annotated[float | None, Option(help="By default 0, and left unset at OpenAI.")] = None
    reasoning_effort: common.Effort = None
    price: common.Price = None
    timeout: common.Timeout = None
    llm_on_premise: Annotated[bool, Option("--llm-on-premise", help="State that it runs on your machines.")] = False

    shots: Annotated[list[int] | None, Option(min=0, help="Examples in the prompt (default 0). Repeatable.")] = None
    examples: Annotated[Many, Option(help="random (the default) or nearest. Repeatable.")] = None
    format: Annotated[Many, Option(help="slash, lines, json, keyed (POS), inline or strings (ner). Repeatable.")] = None
    template: Annotated[Many, Option(help="Your own Jinja template. Repeatable.")] = None
    parser: Annotated[
        str | None, Option(help="FILE.py:FUNC, from a reply to (text, label). The template then goes out as written.")
    ] = None
    batch: Annotated[int | None, Option(help="Sentences in a request (default 1).")] = None
    repeats: Annotated[int | None, Option(help="Ask each request this often, to measure agreement.")] = None
    max_output_tokens: Annotated[int | None, Option(help="By default enough for any right answer.")] = None

    margin: Annotated[float | None, Option(help="Recommend within this share of the best (default 0.01).")] = None
    min_score: Annotated[float | None, Option(help="Recommend nothing that scores under this, from 0 to 1.")] = None
    budget: Annotated[float | None, Option(help="Recommend nothing over these dollars for a million words.")] = None
    on_premise: Annotated[bool, Option("--on-premise", help="Recommend only what keeps the text here.")] = False
    explainable: Annotated[bool, Option("--explainable", help="Recommend only what gives reasons.")] = False

    out: Annotated[Path | None, Option(help="The run's folder. Running again with it resumes.")] = None
    cache: Annotated[Path | None, Option(help="A reply cache to share between runs (default OUT/replies).")] = None
    max_cost: common.MaxCost = None
    concurrency: Annotated[int | None, Option(help="Requests in flight (default 4).")] = None
    fail_under: Annotated[float | None, Option(min=0, max=1, help="Exit with 1 if a system scores under this.")] = None
    dry_run: Annotated[bool, Option("--dry-run", help="Estimate tokens and dollars, and send nothing.")] = False
    preview: Annotated[bool, Option("--preview", help="Print each prompt's first request, and send nothing.")] = False
