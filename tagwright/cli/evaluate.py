"""tagwright eval"""

import json
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tagwright.cli import common
from tagwright.cli.common import given
from tagwright.errors import TagwrightError, brief

if TYPE_CHECKING:
    from tagwright.evals.results import Results
    from tagwright.evals.runner import Evaluation

Many = list[str] | None


def evaluate(
    suite: Annotated[Path | None, Argument(help="A TOML suite. Flags add to it.")] = None,
    data: Annotated[str | None, Option(help="A labelled file, an open corpus's name, or plain text.")] = None,
    out: Annotated[Path | None, Option(help="The run's folder. Running again with it resumes.")] = None,
    task: common.Task = None,
    lang: common.Lang = "en",
    column: common.Column = None,
    train: Annotated[str | None, Option(help="Labelled sentences to take examples from.")] = None,
    label_map: Annotated[Many, Option("--map", help="Rename a label: FROM=TO, or `common`. Repeatable.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Score a seeded sample of this many sentences.")] = None,
    seed: Annotated[int | None, Option(min=0, help="For the sample and the examples.")] = None,
    model: Annotated[Many, Option(help="A local tagger. Repeatable.")] = None,
    predictions: Annotated[Many, Option(help="A file of an outside system's tags. Repeatable.")] = None,
    llm: Annotated[Many, Option(help="A chat model at the endpoint, or local:ID. Repeatable.")] = None,
    base_url: common.BaseUrl = None,
    api_key_env: common.KeyVariable = None,
    api: common.Api = None,
    shots: Annotated[list[int] | None, Option(min=0, help="Examples in the prompt (default 0). Repeatable.")] = None,
    examples: Annotated[Many, Option(help="random (the default) or nearest. Repeatable.")] = None,
    form: Annotated[
        Many,
        Option("--format", help="slash, lines, json, keyed (POS), inline or strings (ner). Repeatable."),
    ] = None,
    template: Annotated[str | None, Option(help="Your own Jinja template.")] = None,
    batch: Annotated[int | None, Option(help="Sentences in a request (default 1).")] = None,
    repeats: Annotated[int | None, Option(help="Ask each request this often, to measure agreement.")] = None,
    temperature: Annotated[float | None, Option(help="By default 0, and left unset at OpenAI.")] = None,
    reasoning_effort: common.Effort = None,
    max_output_tokens: Annotated[int | None, Option(help="By default enough for any right answer.")] = None,
    hybrid: Annotated[str | None, Option(help="Add rows where this tagger asks the LLM only when unsure.")] = None,
    unsure_below: Annotated[float | None, Option(help="The hybrid's threshold of confidence (default 0.8).")] = None,
    price: common.Price = None,
    max_cost: common.MaxCost = None,
    concurrency: Annotated[int | None, Option(help="Requests in flight (default 4).")] = None,
    timeout: common.Timeout = None,
    cache: Annotated[Path | None, Option(help="A reply cache to share between runs (default OUT/replies).")] = None,
    margin: Annotated[float | None, Option(help="Recommend within this share of the best (default 0.01).")] = None,
    min_score: Annotated[float | None, Option(help="Recommend nothing that scores under this, from 0 to 1.")] = None,
    budget: Annotated[float | None, Option(help="Recommend nothing over these dollars for a million words.")] = None,
    on_premise: Annotated[bool, Option("--on-premise", help="Recommend only what keeps the text here.")] = False,
    explainable: Annotated[bool, Option("--explainable", help="Recommend only what gives reasons.")] = False,
    fail_under: Annotated[float | None, Option(min=0, max=1, help="Exit with 1 if a system scores under this.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Estimate tokens and dollars, and send nothing.")] = False,
    preview: Annotated[bool, Option("--preview", help="Print each prompt's first request, and send nothing.")] = False,
) -> None:
    """Score taggers and prompts on the same sentences, with intervals and prices."""
    from tagwright.evals.compare import under_floor
    from tagwright.evals.runner import Evaluation
    from tagwright.evals.suite import checked_suite, read_suite_file

    if suite is None and data is None:
        raise TagwrightError("There is nothing to score. Pass --data FILE, or a suite file.")
    if out is None and not (dry_run or preview):
        raise TagwrightError("The run needs a folder. Pass --out DIR.")
    prompt = given(
        base_url=base_url, api_key_env=api_key_env, api=api, template=template, batch=batch, repeats=repeats,
        temperature=temperature, reasoning_effort=reasoning_effort, max_output_tokens=max_output_tokens,
        rates=common.rates(price), timeout=timeout,
    )  # fmt: skip
    _refuse_without("--llm", llm, **prompt, **given(shots=shots, examples=examples, format=form, hybrid=hybrid))
    about_data = given(task=task, column=column, train=train, map=_label_map(label_map))
    _refuse_without("--data", data, **about_data)

    settings = read_suite_file(suite) if suite else {"data": [], "systems": []}
    settings["data"] += [{"path": data, "lang": lang, **about_data}] if data else []
    prompts = [
        given(llm=name, shots=count, examples=way, format=reply or None, **prompt)
        for name, count, way, reply in product(llm or (), shots or [0], examples or ["random"], form or [""])
        if count or way == (examples or ["random"])[0]
    ]
    settings["systems"] += [{"model": name} for name in model or ()] + [
        {"predictions": each} for each in predictions or ()
    ]
    settings["systems"] += prompts + [
        each | given(model=hybrid, unsure_below=unsure_below) for each in prompts if hybrid
    ]
    settings["systems"] = settings["systems"] or [{"model": "default"}]
    settings |= given(limit=limit, seed=seed, concurrency=concurrency, max_cost=max_cost)
    if wishes := given(
        margin=margin,
        min_score=min_score,
        budget=budget,
        on_premise=on_premise or None,
        explainable=explainable or None,
    ):
        settings["recommend"] = settings.get("recommend", {}) | wishes
    checked = checked_suite(settings, str(suite or "The flags"))
    for spec in checked.data if limit else ():
        spec.limit = limit

    evaluation = Evaluation(checked, cache or (out / "replies" if out else None))
    if preview:
        _preview(evaluation)
    if dry_run:
        _dry_run(evaluation)
    if out is None or preview or dry_run:
        return
    results = run_and_print(evaluation, out)
    failures = under_floor(results, fail_under)
    failures += [
        f"Every request of {system.name} failed ({system.outcomes[0].error}). Run again to retry."
        for system in evaluation.systems
        if all(outcome.status == "failed" for outcome in system.outcomes)
    ]
    if failures:
        raise TagwrightError("\n".join(failures))


def run_and_print(evaluation: "Evaluation", out: Path) -> "Results":
    from tagwright.evals.report.figures import dollars
    from tagwright.evals.report.tables import result_tables

    with common.progress_bars() as new_bar:
        results = evaluation.run(out, new_bar)
    console = common.console()
    for part in result_tables(results):
        console.print(part)
    if evaluation.budget.spent_usd:
        console.print(f"New requests cost {dollars(evaluation.budget.spent_usd)}.")
    console.print(f"Wrote results.json, samples.jsonl and report.html in {out}", soft_wrap=True)
    return results


def _refuse_without(needed: str, value: object, **options: Any) -> None:
    if options and not value:
        name = next(iter(options)).replace("rates", "price").replace("_", "-")
        raise TagwrightError(f"--{name} has no effect without {needed}. Add that, or set it in the suite file.")


def _label_map(entries: Many) -> dict[str, str] | str | None:
    if not entries or entries == ["common"]:
        return entries[0] if entries else None
    pairs = [pair.partition("=") for entry in entries for pair in entry.split(",")]
    for source, _, target in pairs:
        if not source or not target:
            raise TagwrightError(
                f"--map {brief(source)} is not a pair. Write it like --map PERSON=PER, or --map common alone."
            )
    return {source.strip(): target.strip() for source, _, target in pairs}


def _preview(evaluation: "Evaluation") -> None:
    for system in evaluation.systems:
        if system.prompt and system.asker and (batches := system.batches()):
            request = system.prompt.request(system.words_of(batches[0]), system.asker.model.may_reason)
            print(f"=== {system.name} on {system.dataset.name}: request 1 of {len(batches)} ===")
            print(json.dumps(system.asker.model.identity | request.model_dump(exclude={"messages", "tools"})))
            for message in request.messages:
                print(f"--- {message['role']} ---\n{message['content']}")


def _dry_run(evaluation: "Evaluation") -> None:
    from tagwright.evals.report.figures import amount, dollars
    from tagwright.io.terminal import table
    from tagwright.prompts.llm.messages import total_cost

    estimates, console = evaluation.estimates(), common.console()
    rows = (
        [
            each.system.dataset.name,
            each.system.name,
            *map(amount, (each.requests, each.cached, each.usage.input_tokens, each.usage.output_tokens)),
            dollars(each.cost_usd),
        ]
        for each in estimates
    )
    console.print(
        table(
            "Estimate",
            ["data", "system", "requests", "cached", "tokens in", "tokens out", "cost"],
            rows,
            left=2,
        )
    )
    total = dollars(total_cost([each.cost_usd for each in estimates]))
    console.print(
        f"Estimated cost: {total}. Reasoning tokens would add to it, and prompt caching lower it. Nothing was sent."
    )
