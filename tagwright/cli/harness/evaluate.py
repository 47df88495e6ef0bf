"""tagwright eval"""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from tagwright.cli import common
from tagwright.cli.common import given
from tagwright.cli.harness.evaluate_options import (
    DataOptions,
    EndpointOptions,
    PromptOptions,
    RunOptions,
    TaggerOptions,
    VerdictOptions,
)
from tagwright.cli.option_groups import with_option_groups
from tagwright.errors import TagwrightError
from tagwright.text.normalise import printable

if TYPE_CHECKING:
    from tagwright.evals.runner import Evaluation
    from tagwright.evals.suite import Suite


@with_option_groups
def evaluate(
    *,
    suite: Annotated[Path | None, Argument(help="A TOML suite. Flags add to it.")] = None,
    data: DataOptions,
    taggers: TaggerOptions,
    endpoints: EndpointOptions,
    prompts: PromptOptions,
    verdict: VerdictOptions,
    run: RunOptions,
) -> None:
    """Score taggers and prompts on the same sentences, with intervals and prices."""
    from tagwright.evals.runner import Evaluation
    from tagwright.evals.suite import checked_suite, read_suite_file

    if suite is None and data.data is None:
        raise TagwrightError("There is nothing to score. Pass --data FILE, or a suite file.")
    if run.out is None and not (run.dry_run or run.preview):
        raise TagwrightError("The run needs a folder. Pass --out DIR.")
    settings = read_suite_file(suite) if suite else {"data": [], "systems": []}
    settings["data"] += data.entries()
    settings["systems"] += taggers.entries(prompts.entries(endpoints.entries()))
    settings["systems"] = settings["systems"] or [{"model": "default"}]
    settings |= given(limit=data.limit, seed=data.seed, concurrency=run.concurrency, max_cost=run.max_cost)
    if wishes := verdict.settings():
        settings["recommend"] = settings.get("recommend", {}) | wishes
    checked = checked_suite(settings, str(suite or "The flags"))
    for spec in checked.data:
        spec.limit = data.limit or spec.limit

    cache = run.cache or (run.out / "replies" if run.out else None)
    if run.out and not (run.preview or run.dry_run):
        run_and_print(checked, run.out, cache, run.fail_under)
        return
    evaluation = Evaluation(checked, cache)
    if run.preview:
        _preview(evaluation)
    if run.dry_run:
        _dry_run(evaluation)


def run_and_print(suite: "Suite", out: Path, cache: Path | None, fail_under: float | None = None) -> None:
    """Raises once all is written, if a system is incomplete or under the floor."""
    from tagwright.evals.compare import incomplete, under_floor
    from tagwright.evals.report.tables import result_tables
    from tagwright.evals.runner import Evaluation

    console = common.console()
    evaluation = None
    try:
        with common.progress_bars() as new_bar:
            evaluation = Evaluation(suite, cache, new_bar)
            results = evaluation.run(out, _command(suite))
        for part in result_tables(results):
            console.print(part)
    finally:
        # Money is spent even by a run that stops.
        if evaluation and (spending := evaluation.budget.summary()):
            console.print(spending, soft_wrap=True)
    console.print(f"Wrote results.json, samples.jsonl and report.html in {out}", soft_wrap=True)
    if failures := incomplete(results) + under_floor(results, fail_under):
        raise TagwrightError("\n".join(failures))


def _command(suite: "Suite") -> str:
    """What names no variable may be a key, pasted in place of its variable's name."""
    command = common.command_line()
    for spec in suite.systems:
        if spec.api_key_env and spec.api_key_env not in os.environ:
            command = command.replace(spec.api_key_env, "VARIABLE")
    return command


def _preview(evaluation: "Evaluation") -> None:
    for system in evaluation.systems:
        for labeller, positions in system.questions()[:1]:
            request = labeller.first_request(system.words_of(positions))
            print(printable(f"=== {system.name} on {system.dataset.name}: the first request ==="))
            print(json.dumps(labeller.client.model.identity | request.model_dump(exclude={"messages", "tools"})))
            for message in request.messages:
                print(printable(f"--- {message['role']} ---\n{message['content']}"))


def _dry_run(evaluation: "Evaluation") -> None:
    from tagwright.evals.report.figures import amount, dollars
    from tagwright.io.terminal import table
    from tagwright.prompts.llm.messages import total_cost

    rows = []
    costs = []
    for system in evaluation.systems:
        if system.client:
            estimate = system.estimate()
            counts = (estimate.requests, estimate.cached, estimate.usage.input_tokens, estimate.usage.output_tokens)
            rows.append([system.dataset.name, system.name, *map(amount, counts), dollars(estimate.cost_usd)])
            costs.append(estimate.cost_usd)
    columns = ["data", "system", "requests", "cached", "tokens in", "tokens out", "cost"]
    console = common.console()
    console.print(table("Estimate", columns, rows, left=2))
    console.print(
        f"Estimated cost: {dollars(total_cost(costs))}. "
        "Reasoning tokens would add to it, and prompt caching lower it. Nothing was sent."
    )
