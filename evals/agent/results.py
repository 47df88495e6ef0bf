"""What an agent eval stores: agent-results.json and agent-samples.jsonl."""

from statistics import mean

import numpy as np
from pydantic import BaseModel

from tagwright.decoding.compiled import Array
from tagwright.evals.agent.grading import words_of
from tagwright.evals.agent.question import Question
from tagwright.evals.report.figures import points
from tagwright.prompts.agent.trace import Trace
from tagwright.prompts.llm.messages import Usage, total_cost
from tagwright.training.intervals import interval

FORMAT_VERSION = 1
ALONE = "LLM alone"
WITH_TOOLS = "LLM with tools"
# The first has the text pasted in. The last shows what guessing earns.
ARMS = (ALONE, WITH_TOOLS, "LLM without the files")
_NO_ANSWER = {
    "refused": "The model refused.",
    "cut_off": "The reply was cut off at the output limit.",
    "repeated": "The model repeated itself and never answered.",
    "miswritten": "The model could not write a valid call, and never answered.",
    "step_limit": "The model used all its steps and never answered.",
}


class Attempt(BaseModel):
    arm: str
    kind: str
    wanted: list[str]
    success: bool
    why_wrong: list[str] = []
    """In sentences."""
    right_tool: bool | None = None
    """Whether its first call was to a tool that can answer the question, or it made none where none was needed."""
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
    tagwright: str
    date: str
    command: str | None
    llm: str
    profile: str
    models: list[str]
    """The taggers that the user chose."""
    default_models: dict[str, str]
    """What `default` was for each task."""
    data: str
    seed: int
    questions: int
    arms: list[ArmResult]
    gain: tuple[float, float, float]
    """What the tools add to the share of successes, with its paired interval."""

    @property
    def verdict(self) -> str:
        gain, low, high = self.gain
        alone, helped = (points(arm.success) for arm in self.arms[:2])
        if low > 0:
            finding = f"The tools help: they add {points(gain)} points"
        elif high < 0:
            finding = f"The tools hurt: they take away {points(-gain)} points"
        else:
            finding = "These questions cannot tell whether the tools help"
        return (
            f"{finding}. The LLM answered {helped}% rightly with them and {alone}% with the text pasted in "
            f"(95% interval of the difference: {points(low)} to {points(high)})."
        )


def judge(arm: str, question: Question, trace: Trace) -> Attempt:
    if trace.answered:
        why_wrong = question.key.faults(trace.answer).in_words()
    else:
        why_wrong = [_NO_ANSWER.get(trace.ending, "The model gave no answer.")]
    attempt = Attempt(
        arm=arm, kind=question.kind, wanted=question.key.wanted, success=not why_wrong, why_wrong=why_wrong, trace=trace
    )
    if arm != WITH_TOOLS:
        return attempt

    first = next(iter(trace.calls), None)
    attempt.right_tool = first.tool in question.tools if first else not question.tools
    attempt.valid_arguments = first.outcome == "ok" and not first.note if first else None
    if why_wrong and (question.tools or first):
        attempt.why_wrong.append(_part_of_the_tools(question, trace))
    return attempt


def _part_of_the_tools(question: Question, trace: Trace) -> str:
    """For a wrong answer: whether to look at the model's calls, at the tagger, or at the model's reading."""
    if not trace.calls:
        return "No tool was called."
    tools = ", ".join(dict.fromkeys(call.tool for call in trace.calls))
    if not question.tools:
        return f"It called {tools}, though no tool was needed."
    results = [call.result for call in trace.calls if call.outcome == "ok"]
    if not results:
        return f"Every call ({tools}) ended in an error."
    returned = set(words_of(" ".join(results)))
    absent = [each for each in question.key.wanted if not returned.issuperset(words_of(each))]
    if absent:
        return f"The results of {tools} did not hold {', '.join(f'“{each}”' for each in absent)}."
    return f"The results of {tools} held every wanted word."


def tallies(attempts: list[Attempt]) -> Array:
    """(questions, 3): right, predicted and gold, as the intervals take them."""
    return np.array([(attempt.success, 1, 1) for attempt in attempts])


def summarise(attempts: list[Attempt]) -> ArmResult:
    """Of one arm."""
    usages = [attempt.trace.usage for attempt in attempts if attempt.trace.usage]
    usage = sum(usages, Usage()) if len(usages) == len(attempts) else None
    kinds = dict.fromkeys(attempt.kind for attempt in attempts)
    return ArmResult(
        name=attempts[0].arm,
        success=mean(attempt.success for attempt in attempts),
        interval=interval(tallies(attempts)),
        by_kind={kind: mean(attempt.success for attempt in attempts if attempt.kind == kind) for kind in kinds},
        right_tool=_share([attempt.right_tool for attempt in attempts]),
        valid_arguments=_share([attempt.valid_arguments for attempt in attempts]),
        input_tokens=usage.input_tokens if usage else None,
        cached_tokens=usage.cached_tokens if usage else None,
        output_tokens=usage.output_tokens if usage else None,
        cost_usd=total_cost([attempt.trace.cost_usd for attempt in attempts]),
    )


def _share(answers: list[bool | None]) -> float | None:
    known = [answer for answer in answers if answer is not None]
    return mean(known) if known else None
