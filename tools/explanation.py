"""The explain_tag tool."""

import math
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field

from tagwright.progress import Progress
from tagwright.task import TaskName
from tagwright.tools.support.definition import Arguments, Result, Tool
from tagwright.tools.support.pages import shown
from tagwright.tools.support.source import check_length
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.tagging.tagger import Tagger

REASONS_SHOWN = 10
_CONTEXT_WORDS, _LONGEST_REASON, _LONGEST_WORD = 12, 400, 100


class ExplainArguments(Arguments):
    text: str
    word: str
    occurrence: int = Field(1, ge=1)
    task: TaskName = "upos"
    model: str = Field("default", description="crf gives exact reasons")
    lang: str = "en"


class Reason(BaseModel):
    about: str
    contribution: float
    """To the margin; above 0 speaks for the tag."""
    for_tag: float | None = None
    for_runner_up: float | None = None


class WordEffect(BaseModel):
    word: str
    effect: float
    """The fall in the log odds of the tag against the runner-up when the word is hidden."""


class ExplainResult(Result):
    model: str
    word: str
    start: int
    end: int
    tag: str
    probability: float
    runner_up: str | None = None
    runner_up_probability: float | None = None
    alternatives: dict[str, float]
    best_path: str
    runner_up_path: str | None = None
    margin: float | None = None
    """The log score of the best path less that of the best path through the runner-up."""
    values: Literal["weights", "probabilities"] | None = None
    reasons: list[Reason]
    evidence: list[WordEffect] | None = None
    """For a neural model, the strongest first."""
    note: str | None = None

    def text(self) -> str:
        others = ", ".join(f"{tag} {probability:g}" for tag, probability in self.alternatives.items())
        lines = [
            f'model={self.model} "{self.word}" at {self.start}-{self.end} is {self.tag}, probability '
            f"{self.probability:g}. Others: {others or 'none'}."
        ]
        lines.append(f"Best path: {self.best_path}")
        if self.runner_up:
            lines.append(
                f"Best with the runner-up {self.runner_up} (probability {self.runner_up_probability:g}): "
                f"{self.runner_up_path}"
            )
            lines.append(
                f"The first leads by {self.margin:g} in log "
                f"score{f', the sum of these ({self.values} in brackets):' if self.reasons else '.'}"
            )
        for reason in self.reasons:
            values = "" if reason.for_tag is None else f" ({reason.for_tag:g} against {reason.for_runner_up:g})"
            lines.append(f"{reason.contribution:+.4f} {reason.about}{values}")
        if self.evidence:
            lines.append("Evidence: " + ", ".join(f'"{each.word}" {each.effect:g}' for each in self.evidence))
        return "\n".join(lines + ([self.note] if self.note else []))


def explain_tag(workspace: Workspace, call: ExplainArguments, progress: Progress) -> ExplainResult:
    check_length(call.text)
    tagger = workspace.tagger(call.model, call.task, call.lang, progress)
    return explanation_of(tagger, call.text, call.word, call.occurrence, REASONS_SHOWN)


def explanation_of(tagger: "Tagger", text: str, word: str, occurrence: int, most_reasons: int | None) -> ExplainResult:
    found = tagger.explain(text, word, occurrence)
    index, near = found.index, slice(max(0, found.index - _CONTEXT_WORDS), found.index + _CONTEXT_WORDS + 1)

    def path(tags: list[str]) -> str:
        cells = [f"{shown(word, _LONGEST_WORD)}/{tag}" for word, tag in zip(found.words[near], tags[near], strict=True)]
        return f"{'… ' if near.start > 0 else ''}{' '.join(cells)}{' …' if near.stop < len(tags) else ''}"

    def value(score: float) -> float:
        return _figure(math.exp(score)) if found.log_probabilities else round(score, 4)

    listed = found.terms[:most_reasons]
    reasons = [
        Reason(
            about=shown(term.about, _LONGEST_REASON),
            contribution=round(term.chosen - term.rival, 4),
            for_tag=value(term.chosen),
            for_runner_up=value(term.rival),
        )
        for term in listed
    ]
    if rest := found.terms[len(listed) :]:
        reasons.append(
            Reason(
                about=f"{len(rest)} smaller reasons together",
                contribution=round(sum(term.chosen - term.rival for term in rest), 4),
            )
        )
    evidence = [
        WordEffect(word=shown(each.word, _LONGEST_WORD), effect=_figure(each.effect))
        for each in found.evidence[:most_reasons]
    ]
    return ExplainResult(
        model=found.model,
        word=shown(found.word),
        start=found.start,
        end=found.end,
        tag=found.tag,
        probability=_figure(found.probability),
        runner_up=found.rival_tags[index] if found.rival_tags else None,
        runner_up_probability=None if found.rival_probability is None else _figure(found.rival_probability),
        alternatives={tag: _figure(probability) for tag, probability in found.alternatives.items()},
        best_path=path(found.tags),
        runner_up_path=path(found.rival_tags) if found.rival_tags else None,
        margin=None if found.margin is None else round(found.margin, 4),
        values=("probabilities" if found.log_probabilities else "weights") if reasons else None,
        reasons=reasons,
        evidence=None if tagger.explainable else evidence,
        note=found.note,
    )


def _figure(probability: float) -> float:
    return float(f"{probability:.4g}")


EXPLAIN_TAG = Tool(
    "explain_tag",
    "Explain a tag",
    "Say why one word of a text got its tag, how sure that is, and why not the runner-up.",
    ExplainArguments,
    ExplainResult,
    explain_tag,
    main=("text", "word", "occurrence", "task", "model"),
)
