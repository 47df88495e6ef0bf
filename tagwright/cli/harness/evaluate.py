"""tagwright eval"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument

from tagwright.cli import common
from tagwright.cli.harness.evaluate_options import EvalOptions
from tagwright.cli.option_groups import with_option_groups
from tagwright.errors import TagwrightError
from tagwright.text.normalise import printable

if TYPE_CHECKING:
    from tagwright.evals.results import Results
    from tagwright.evals.runner import Plan


@with_option_groups
def evaluate(
    *, suite: Annotated[Path | None, Argument(help="A TOML suite. Flags add to it.")] = None, options: EvalOptions
) -> None:
    """Score taggers and prompts on the same sentences, with intervals and prices."""
    from tagwright.evals import api

    if options.dry_run or options.preview:
        plans = cast("list[Plan]", api.evaluate(suite, **vars(options)))
        if options.preview:
            _print_requests(plans)
        if options.dry_run:
            _print_estimates(plans)
    elif options.out is None and (suite or options.data):
        raise TagwrightError("The run needs a folder. Pass --out DIR.")
    else:
        run_and_print(suite, **vars(options))


def run_and_print(suite: Path | dict[str, Any] | None, out: Path | None, **options: Any) -> None:
    """Takes what `tagwright.evaluate` does. A run that fails is still printed."""
    from tagwright.evals import api
    from tagwright.evals.report.tables import result_tables

    console = common.console()
    spending: list[str] = []
    results = None
    try:
        with common.progress_bars() as new_bar:
            watching: dict[str, Any] = {"progress": new_bar, "report": spending.append}
            results = cast(
                "Results",
                api.evaluate(suite, out=out, command=common.command_line(), **watching, **options),
            )
    except api.RunFailed as failure:
        results = failure.results
        raise
    finally:
        for part in result_tables(results) if results else ():
            console.print(part)
        for line in spending:
            console.print(line, soft_wrap=True)
        if results:
            console.print(f"Wrote results.json, samples.jsonl and report.html in {out}", soft_wrap=True)


def _print_requests(plans: list["Plan"]) -> None:
    for plan in plans:
        if plan.first_request:
            print(printable(f"=== {plan.system} on {plan.dataset}: the first request ==="))
            print(json.dumps(plan.endpoint | plan.first_request.model_dump(exclude={"messages", "tools"})))
            for message in plan.first_request.messages:
                print(printable(f"--- {message['role']} ---\n{message['content']}"))


def _print_estimates(plans: list["Plan"]) -> None:
    from tagwright.evals.report.figures import amount, dollars
    from tagwright.io.terminal import table
    from tagwright.prompts.llm.messages import total_cost

    rows = []
    for plan in plans:
        estimate = plan.estimate
        counts = (estimate.requests, estimate.cached, estimate.usage.input_tokens, estimate.usage.output_tokens)
        rows.append([plan.dataset, plan.system, *map(amount, counts), dollars(estimate.cost_usd)])
    columns = ["data", "system", "requests", "cached", "tokens in", "tokens out", "cost"]
    console = common.console()
    console.print(table("Estimate", columns, rows, left=2))
    console.print(
        f"Estimated cost: {dollars(total_cost([plan.estimate.cost_usd for plan in plans]))}. "
        "Reasoning tokens would add to it, and prompt caching lower it. Nothing was sent."
    )
