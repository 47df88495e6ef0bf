"""The agent eval: one chat model alone, and with the tools, on questions with checkable answers."""

import asyncio
import json
from itertools import chain, count
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from mcp import Client
from pydantic import BaseModel

from tagwright.errors import TagwrightError
from tagwright.evals.agent.questions import Question
from tagwright.evals.measures.intervals import interval, paired_difference
from tagwright.evals.report.page import render
from tagwright.evals.results import FORMAT_VERSION
from tagwright.io.atomic import write_atomically
from tagwright.progress import Progress
from tagwright.prompts.agent.loop import Agent, Step, Trace, server_parameters
from tagwright.prompts.agent.offer import Offer
from tagwright.prompts.llm.asker import Asker, OverBudget
from tagwright.prompts.llm.messages import Request, RequestFailed, total_cost

ARMS = ("LLM alone", "LLM with tools")
# The answers are a few words, or a call that repeats one sentence.
_OUTPUT_TOKENS, _REASONING_TOKENS, _STEPS = 120, 16_000, 4


class Attempt(BaseModel):
    arm: str
    kind: str
    wanted: list[str]
    success: bool
    right_tool: bool | None = None
    """Whether its first call was to a tool that can answer the question."""
    valid_arguments: bool | None = None
    """Whether the server accepted that call as it was written; None if there was none."""
    trace: Trace


class ArmResult(BaseModel):
    name: str
    success: float
    interval: tuple[float, float]
    by_kind: dict[str, float]
    right_tool: float | None
    valid_arguments: float | None
    input_tokens: int | None
    cached_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None


class AgentResults(BaseModel):
    format_version: int = FORMAT_VERSION
    llm: str
    data: str
    questions: int
    arms: list[ArmResult]
    gain: tuple[float, float, float]
    """What the tools add to the share of successes, with its paired interval."""


def run_agent_eval(
    asker: Asker,
    offer: Offer,
    questions: list[Question],
    data: str,
    out: Path,
    concurrency: int,
    progress: Progress,
) -> AgentResults:
    files = out / "files"
    files.mkdir(parents=True, exist_ok=True)
    for question in questions:
        if question.file:
            (files / question.file).write_text(question.text, encoding="utf-8")
    traces = asyncio.run(_attempt_all(asker, offer, questions, files, concurrency, progress))
    arms = [
        [_judged(arm, question, trace) for question, trace in zip(questions, own, strict=True)]
        for arm, own in zip(ARMS, traces, strict=True)
    ]
    results = AgentResults(
        llm=asker.model.identity["llm"],
        data=data,
        questions=len(questions),
        arms=list(map(_summary, arms)),
        gain=paired_difference(_tallies(arms[1]), _tallies(arms[0])),
    )
    write_atomically(out / "agent-results.json", results.model_dump_json(indent=1) + "\n")
    samples = "".join(json.dumps(attempt.model_dump()) + "\n" for attempt in chain(*arms))
    write_atomically(out / "agent-samples.jsonl", samples)
    write_atomically(
        out / "agent-report.html", render("agents.html", results=results, pairs=list(zip(*arms, strict=True)))
    )
    return results


async def _attempt_all(
    asker: Asker,
    offer: Offer,
    questions: list[Question],
    files: Path,
    concurrency: int,
    progress: Progress,
) -> list[list[Trace]]:
    """Each arm's traces. After a failed request, no further question is begun."""
    limit = _OUTPUT_TOKENS + _REASONING_TOKENS * asker.model.may_reason
    turns, finished, failures = asyncio.Semaphore(concurrency), count(1), list[str]()

    async def attempt(agent: Agent | None, question: Question) -> Trace:
        asked = question.worded(with_tools=agent is not None)
        async with turns:
            if failures:
                return Trace(request=asked, ending="failed")
            trace = await (agent.run(asked) if agent else asyncio.to_thread(_alone, asker, asked, limit))
            if trace.ending in ("failed", "cost_limit"):
                failures.append(trace.error or "the cost limit was reached")
            progress(next(finished), len(ARMS) * len(questions))
            return trace

    async with Client(server_parameters([files])) as client:
        helped = Agent(asker, client, offer, max_steps=_STEPS, max_output_tokens=limit)
        # One arm and then the other, so that each finds its fixed prompt in the endpoint's cache.
        traces = [await asyncio.gather(*(attempt(agent, each) for each in questions)) for agent in (None, helped)]
    if failures:
        raise TagwrightError(f"The run stopped: {failures[0].rstrip('.')}. Run it again; finished replies are kept.")
    return traces


def _alone(asker: Asker, asked: str, limit: int) -> Trace:
    messages = [
        {"role": "system", "content": "You answer questions about text. Answer briefly."},
        {"role": "user", "content": asked},
    ]
    try:
        reply = asker.ask(Request(messages=messages, max_output_tokens=limit))
    except (RequestFailed, TagwrightError, OverBudget) as error:
        return Trace(request=asked, ending="failed", error=str(error) or None)
    step = Step(text=reply.text, usage=reply.usage, cost_usd=reply.cost_usd, seconds=reply.seconds)
    return Trace(request=asked, steps=[step], answer=reply.text, usage=reply.usage, cost_usd=reply.cost_usd)


def _judged(arm: str, question: Question, trace: Trace) -> Attempt:
    # The tools' results, which an agent prints when its model gives no answer, earn nothing.
    answered = bool(trace.steps) and trace.answer.strip() == trace.steps[-1].text.strip()
    attempt = Attempt(
        arm=arm,
        kind=question.kind,
        wanted=sorted(question.wanted),
        success=answered and question.is_answered_by(trace.answer),
        trace=trace,
    )
    if arm == ARMS[1]:
        first = next((call for step in trace.steps for call in step.calls), None)
        attempt.right_tool = first is not None and first.tool in question.tools
        attempt.valid_arguments = first.outcome == "ok" and not first.note if first else None
    return attempt


def _tallies(attempts: list[Attempt]) -> Any:
    return np.array([(each.success, 1, 1) for each in attempts])


def _summary(attempts: list[Attempt]) -> ArmResult:
    def share(name: str, chosen: list[Attempt] = attempts) -> Any:
        known = [getattr(each, name) for each in chosen if getattr(each, name) is not None]
        return mean(known) if known else None

    def tokens(name: str) -> int | None:
        return (
            sum(getattr(each.trace.usage, name) for each in attempts)
            if all(each.trace.usage for each in attempts)
            else None
        )

    return ArmResult(
        name=attempts[0].arm,
        success=share("success"),
        interval=interval(_tallies(attempts)),
        by_kind={
            kind: share("success", [each for each in attempts if each.kind == kind])
            for kind in dict.fromkeys(each.kind for each in attempts)
        },
        right_tool=share("right_tool"),
        valid_arguments=share("valid_arguments"),
        input_tokens=tokens("input_tokens"),
        cached_tokens=tokens("cached_tokens"),
        output_tokens=tokens("output_tokens"),
        cost_usd=total_cost([each.trace.cost_usd for each in attempts]),
    )
