"""tagwright eval-agent"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tagwright.cli import common
from tagwright.cli.agents.agent_options import AgentOptions
from tagwright.cli.option_groups import with_option_groups

if TYPE_CHECKING:
    from tagwright.evals.agent.results import AgentResults


@with_option_groups
def evaluate_agent(
    options: AgentOptions,
    out: Annotated[Path, Option(help="The run's folder. Running again with it resumes.")],
    pos_data: Annotated[str, Option(help="Gold Universal tags: a file or a corpus's name.")] = "ud-en-ewt:dev",
    ner_data: Annotated[str, Option(help="Gold entities: a file or a corpus's name.")] = "uner-en-ewt:dev",
    questions: Annotated[int, Option(min=1, help="How many. The kinds take turns.")] = 40,
    rows: Annotated[int, Option(min=50, help="The size of the folder, in sentences.")] = 200,
    folder_only: Annotated[bool, Option("--folder-only", help="Ask only about the folder.")] = False,
    max_steps: Annotated[int, Option(min=1, help="The most requests to the model for a question.")] = 4,
    concurrency: Annotated[int, Option(min=1, max=32, help="Questions at once.")] = 4,
    seed: Annotated[int, Option(min=0, help="Another seed draws other questions.")] = 0,
) -> None:
    """Compare an LLM given the text, the tools or neither, on questions made from gold data."""
    from tagwright.evals.agent.runner import AgentEval

    command = common.command_line()
    if options.api_key_env and options.api_key_env not in os.environ:
        command = command.replace(options.api_key_env, "VARIABLE")  # a key may have been given in place of its name
    evaluation = AgentEval(
        settings=options.settings(max_steps),
        llm=options.client(cache=out / "replies"),
        pos_data=pos_data,
        ner_data=ner_data,
        questions=questions,
        rows=rows,
        folder_only=folder_only,
        seed=seed,
        concurrency=concurrency,
        command=command,
    )
    try:
        with common.progress_bars() as new_bar:
            results = evaluation.run(out, new_bar("answers"))
    finally:
        if spending := evaluation.llm.budget.summary():
            print(spending, file=sys.stderr)
    _print_results(results)
    print(f"Wrote agent-results.json, agent-samples.jsonl and agent-report.html in {out}")


def _print_results(results: "AgentResults") -> None:
    from tagwright.evals.report.figures import amount, between, dollars, points
    from tagwright.io.terminal import table

    columns = ["", "success", "95%", "right tool", "valid arguments", "tokens in", "tokens out", "cost"]
    rows = (
        [
            arm.name,
            points(arm.success),
            between(arm),
            points(arm.right_tool),
            points(arm.valid_arguments),
            amount(arm.input_tokens),
            amount(arm.output_tokens),
            dollars(arm.cost_usd),
        ]
        for arm in results.arms
    )
    common.console().print(table(f"{results.questions} questions from {results.data}", columns, rows))
    print(results.verdict)
