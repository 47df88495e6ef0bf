"""tagwright eval-agent"""

from pathlib import Path
from typing import Annotated

from typer import Option

from tagwright.cli import common


def evaluate_agent(
    llm: Annotated[str, Option(help="A chat model that can call functions.")],
    out: Annotated[Path, Option(help="The run's folder. Running again with it resumes.")],
    base_url: common.BaseUrl = None,
    api_key_env: common.KeyVariable = None,
    api: common.Api = None,
    reasoning_effort: common.Effort = None,
    price: common.Price = None,
    max_cost: common.MaxCost = None,
    timeout: common.Timeout = None,
    arguments: common.ToolArguments = None,
    pos_data: Annotated[str, Option(help="Gold Universal tags: a file or a corpus's name.")] = "ud-en-ewt:dev",
    ner_data: Annotated[str, Option(help="Gold entities: a file or a corpus's name.")] = "uner-en-ewt:dev",
    questions: Annotated[int, Option(min=1)] = 40,
    concurrency: Annotated[int, Option(min=1, max=32, help="Questions at once.")] = 4,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Compare an LLM alone with the same LLM plus the tools, on questions made from gold data."""
    from tagwright.evals.agent.questions import make_questions
    from tagwright.evals.agent.runner import run_agent_eval
    from tagwright.evals.report.figures import amount, between, dollars, points
    from tagwright.io.corpus.sources import locate
    from tagwright.io.terminal import table
    from tagwright.prompts.agent.offer import Offer
    from tagwright.prompts.llm.asker import Asker, Budget
    from tagwright.prompts.llm.cache import ReplyCache
    from tagwright.tagging.corpus import read_corpus

    endpoint = common.endpoint(
        llm=llm,
        base_url=base_url,
        api_key_env=api_key_env,
        api=api,
        reasoning_effort=reasoning_effort,
        price=price,
        timeout=timeout,
    )
    offer = Offer(strict=endpoint.at_openai, main_only=common.main_only(arguments, endpoint))
    asked = make_questions(
        read_corpus(locate(pos_data, "dev"), "upos"),
        read_corpus(locate(ner_data, "dev"), "ner"),
        questions,
        seed,
    )
    asker, data = (
        Asker(endpoint, ReplyCache(out / "replies"), Budget(max_cost)),
        f"{Path(pos_data).name} and {Path(ner_data).name}",
    )
    with common.progress_bars() as new_bar:
        results = run_agent_eval(asker, offer, asked, data, out, concurrency, new_bar("questions"))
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
    columns = ["", "success", "95%", "right tool", "valid arguments", "tokens in", "tokens out", "cost"]
    common.console().print(table(f"{questions} questions from {data}", columns, rows))
    print("The tools add {} points (paired interval {} to {}).".format(*map(points, results.gain)))
    print(f"Wrote agent-results.json, agent-samples.jsonl and agent-report.html in {out}")
