"""find_entities' `teach`: what to tell an agent of the model that was fitted to its examples."""

from typing import TYPE_CHECKING

from pydantic import BaseModel

from tagwright.tools.support.pages import shown

if TYPE_CHECKING:
    from tagwright.training.few_shot.lesson import Lesson

_ADVICE_SHOWN = 5


class Estimate(BaseModel):
    f1: float
    """From 0 to 1, by cross-validation on the examples."""
    low: float
    """With `high`, its 95% interval."""
    high: float


class Taught(BaseModel):
    estimate: Estimate | None = None
    advice: list[str] | None = None
    unsure: list[str]
    """Sentences to correct and teach next, each marked with the model's guess."""

    def lines(self) -> list[str]:
        lines = list(self.advice or ())
        if estimate := self.estimate:
            lines.insert(0, f"Cross-validated F1: {estimate.f1:g} (95% interval {estimate.low:g} to {estimate.high:g})")
        if self.unsure:
            lines += ["Unsure; correct these and add them to teach:", *self.unsure]
        return lines


def taught(lesson: "Lesson", unsure: list[str]) -> Taught:
    estimate = None
    if found := lesson.estimate:
        estimate = Estimate(f1=round(found.score, 2), low=round(found.low, 2), high=round(found.high, 2))
    advice = lesson.advice[:_ADVICE_SHOWN]
    if len(lesson.advice) > _ADVICE_SHOWN:
        advice.append(f"There are {len(lesson.advice) - _ADVICE_SHOWN} more such notes.")
    return Taught(estimate=estimate, advice=advice or None, unsure=list(map(shown, unsure)))
