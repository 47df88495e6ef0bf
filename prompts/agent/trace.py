"""The record of what an agent did."""

from typing import Literal

from pydantic import BaseModel

from tagwright.prompts.llm.messages import Usage

Ending = Literal[
    "answered", "repeated", "miswritten", "empty", "step_limit", "cost_limit", "cut_off", "refused", "failed"
]


class CallRecord(BaseModel):
    tool: str
    arguments: str
    result: str
    outcome: Literal["ok", "error", "repeat"]
    note: str | None = None
    """How the arguments were mended, if they were."""

    def for_model(self) -> str:
        text = f"{self.note}\n{self.result}" if self.note else self.result
        return f"Error: {text}" if self.outcome == "error" else text


class Step(BaseModel):
    text: str
    calls: list[CallRecord] = []
    usage: Usage | None
    cost_usd: float | None
    seconds: float


class Trace(BaseModel):
    format_version: int = 1
    request: str
    steps: list[Step] = []
    answer: str = ""
    """The model's own words, and empty if it gave none. After `cut_off` it is a fragment."""
    ending: Ending = "answered"
    """Why the conversation stopped. A closing request may still have drawn an answer."""
    error: str | None = None
    usage: Usage | None = None
    cost_usd: float | None = None

    @property
    def calls(self) -> list[CallRecord]:
        return [call for step in self.steps for call in step.calls]

    @property
    def answered(self) -> bool:
        return bool(self.answer) and self.ending != "cut_off"

    def findings(self) -> str:
        """What each call gave, errors included."""
        calls = [call for call in self.calls if call.outcome != "repeat"]
        paragraphs = []
        for call in calls:
            # Arguments are there to tell several calls apart.
            name = f"{call.tool} {call.arguments[:200]}" if len(calls) > 1 else call.tool
            paragraphs.append(f"The tool {name} {'found' if call.outcome == 'ok' else 'failed'}:\n{call.result}")
        return "\n\n".join(paragraphs)
