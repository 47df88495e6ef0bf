"""The flags of `tagwright eval`, in groups. Each group gives its part of a suite's settings."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from tagwright.cli import common
from tagwright.cli.common import given
from tagwright.errors import TagwrightError, brief

Many = list[str] | None
Settings = dict[str, Any]


@dataclass
class DataOptions:
    data: Annotated[str | None, Option(help="A labelled file, an open corpus's name, or plain text.")] = None
    task: common.Task = None
    lang: Annotated[str | None, Option(help="The language, such as en (the default), hi, mr, ta or te.")] = None
    column: Annotated[str | None, Option(help="The CSV column or JSONL field that holds the text.")] = None
    types: Annotated[Many, Option("--type", help="A type of entity of your own: NAME=MEANING. Repeatable.")] = None
    label_map: Annotated[Many, Option("--map", help="Rename a label: FROM=TO, or `common`. Repeatable.")] = None
    tag_names: Annotated[str | None, Option(help="The names of numbered tags, in order: O,B-PER,I-PER.")] = None
    train: Annotated[str | None, Option(help="Labelled sentences to take examples from.")] = None
    folds: Annotated[
        int | None, Option(min=2, help="Score each of N parts with examples and training from the others.")
    ] = None
    limit: Annotated[int | None, Option(min=1, help="Score a seeded sample of this many sentences.")] = None
    seed: Annotated[int | None, Option(min=0, help="For the sample, the folds and the examples.")] = None

    def entries(self) -> list[Settings]:
        from tagwright.prompts.tagging.types import parse_types

        about = given(task=self.task, lang=self.lang, column=self.column, train=self.train, folds=self.folds)
        if self.tag_names:
            about["tag_names"] = [name.strip() for name in self.tag_names.split(",")]
        _refuse_without("--data", self.data, **about, type=self.types, map=self.label_map)
        if self.data is None:
            return []
        if self.types:
            about = {"task": "ner", **about, "tags": parse_types(self.types)}
        return [{"path": self.data, **about, **given(map=_label_map(self.label_map))}]


@dataclass
class TaggerOptions:
    model: Annotated[Many, Option(help="A local tagger. With --folds, a family is trained. Repeatable.")] = None
    predictions: Annotated[Many, Option(help="A file of an outside system's tags. Repeatable.")] = None
    hybrid: Annotated[Many, Option(help="Add rows where this tagger asks the LLM only when unsure. Repeatable.")] = None
    unsure_below: Annotated[float | None, Option(help="The hybrid's threshold of confidence (default 0.8).")] = None

    def entries(self, prompts: list[Settings]) -> list[Settings]:
        """Every system: the taggers, the predictions, the prompts and the hybrids."""
        _refuse_without("--llm", prompts, hybrid=self.hybrid)
        _refuse_without("--hybrid", self.hybrid, unsure_below=self.unsure_below)
        taggers = [{"model": name} for name in self.model or ()]
        files = [{"predictions": path} for path in self.predictions or ()]
        hybrids = [
            prompt | given(model=name, unsure_below=self.unsure_below)
            for name, prompt in product(self.hybrid or (), prompts)
        ]
        return [*taggers, *files, *prompts, *hybrids]


@dataclass
class EndpointOptions:
    llm: Annotated[Many, Option(help="A chat model at the endpoint, or local:ID. Repeatable.")] = None
    base_url: common.BaseUrl = None
    api_key_env: common.KeyVariable = None
    api: common.Api = None
    temperature: Annotated[float | None, Option(help="By default 0, and left unset at OpenAI.")] = None
    reasoning_effort: common.Effort = None
    price: common.Price = None
    timeout: common.Timeout = None
    llm_on_premise: Annotated[bool, Option("--llm-on-premise", help="State that it runs on your machines.")] = False

    def entries(self) -> list[Settings]:
        shared = given(
            base_url=self.base_url,
            api_key_env=self.api_key_env,
            api=self.api,
            temperature=self.temperature,
            reasoning_effort=self.reasoning_effort,
            timeout=self.timeout,
        )
        _refuse_without("--llm", self.llm, **shared, price=self.price, llm_on_premise=self.llm_on_premise or None)
        shared |= given(rates=common.rates(self.price), on_premise=self.llm_on_premise)
        return [{"llm": name, **shared} for name in self.llm or ()]


@dataclass
class PromptOptions:
    shots: Annotated[list[int] | None, Option(min=0, help="Examples in the prompt (default 0). Repeatable.")] = None
    examples: Annotated[Many, Option(help="random (the default) or nearest. Repeatable.")] = None
    reply_format: Annotated[
        Many, Option("--format", help="slash, lines, json, keyed (POS), inline or strings (ner). Repeatable.")
    ] = None
    template: Annotated[Many, Option(help="Your own Jinja template. Repeatable.")] = None
    batch: Annotated[int | None, Option(help="Sentences in a request (default 1).")] = None
    repeats: Annotated[int | None, Option(help="Ask each request this often, to measure agreement.")] = None
    max_output_tokens: Annotated[int | None, Option(help="By default enough for any right answer.")] = None

    def entries(self, endpoints: list[Settings]) -> list[Settings]:
        """A prompt for each combination of the repeatable options."""
        shared = given(batch=self.batch, repeats=self.repeats, max_output_tokens=self.max_output_tokens)
        varied = given(shots=self.shots, examples=self.examples, format=self.reply_format, template=self.template)
        _refuse_without("--llm", endpoints, **shared, **varied)
        _refuse_without("--shots above 0", any(self.shots or ()), examples=self.examples)
        prompts: list[Settings] = []
        for endpoint, *values in product(endpoints, *varied.values()):
            prompt = endpoint | shared | dict(zip(varied, values, strict=True))
            if not prompt.get("shots"):
                prompt.pop("examples", None)
            if prompt not in prompts:
                prompts.append(prompt)
        return prompts


@dataclass
class VerdictOptions:
    margin: Annotated[float | None, Option(help="Recommend within this share of the best (default 0.01).")] = None
    min_score: Annotated[float | None, Option(help="Recommend nothing that scores under this, from 0 to 1.")] = None
    budget: Annotated[float | None, Option(help="Recommend nothing over these dollars for a million words.")] = None
    on_premise: Annotated[bool, Option("--on-premise", help="Recommend only what keeps the text here.")] = False
    explainable: Annotated[bool, Option("--explainable", help="Recommend only what gives reasons.")] = False

    def settings(self) -> Settings:
        limits = given(margin=self.margin, min_score=self.min_score, budget=self.budget)
        return limits | given(on_premise=self.on_premise or None, explainable=self.explainable or None)


@dataclass
class RunOptions:
    out: Annotated[Path | None, Option(help="The run's folder. Running again with it resumes.")] = None
    cache: Annotated[Path | None, Option(help="A reply cache to share between runs (default OUT/replies).")] = None
    max_cost: common.MaxCost = None
    concurrency: Annotated[int | None, Option(help="Requests in flight (default 4).")] = None
    fail_under: Annotated[float | None, Option(min=0, max=1, help="Exit with 1 if a system scores under this.")] = None
    dry_run: Annotated[bool, Option("--dry-run", help="Estimate tokens and dollars, and send nothing.")] = False
    preview: Annotated[bool, Option("--preview", help="Print each prompt's first request, and send nothing.")] = False


def _refuse_without(needed: str, value: object, **options: Any) -> None:
    useless = list(given(**options))
    if useless and not value:
        flag = useless[0].replace("_", "-")
        raise TagwrightError(f"--{flag} has no effect without {needed}. Add that, or set it in the suite file.")


def _label_map(entries: Many) -> dict[str, str] | str | None:
    if not entries:
        return None
    if entries == ["common"]:
        return "common"
    renamed: dict[str, str] = {}
    for pair in ",".join(entries).split(","):
        source, _, target = (part.strip() for part in pair.partition("="))
        if not source or not target:
            raise TagwrightError(
                f"--map {brief(source)} is not a pair. Write it like --map PERSON=PER, or --map common alone."
            )
        if renamed.setdefault(source, target) != target:
            raise TagwrightError(f"--map renames {source} both {renamed[source]} and {target}. Keep one.")
    return renamed
