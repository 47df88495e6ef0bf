"""find_entities' `teach`: a model fitted in memory to an agent's own examples, and what to tell it of that model."""

from typing import TYPE_CHECKING

from pydantic import BaseModel

from tagwright.errors import TagwrightError
from tagwright.tools.support.pages import shown

if TYPE_CHECKING:
    from tagwright.tools.support.tagged import TaggedText
    from tagwright.training.few_shot.lesson import Lesson

_UNSURE_SHOWN = 5
# A longer sentence costs too much to mark, and to show.
_LONGEST_SENTENCE = 400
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


def lesson_for(examples: list[str], model: str, lang: str) -> "Lesson":
    if (model, lang) != ("default", "en"):
        raise TagwrightError("teach makes an English model of its own. Leave out model and lang, or leave out teach.")
    from tagwright.training.few_shot.lesson import learn_marked

    return learn_marked(examples)


def taught(lesson: "Lesson", tagged: "TaggedText") -> Taught:
    """`tagged` is by the lesson's tagger, with confidences. Unsure sentences come from the part tagged so far."""
    estimate = None
    if found := lesson.estimate:
        estimate = Estimate(f1=round(found.score, 2), low=round(found.low, 2), high=round(found.high, 2))
    advice = lesson.advice[:_ADVICE_SHOWN]
    if len(lesson.advice) > _ADVICE_SHOWN:
        advice.append(f"There are {len(lesson.advice) - _ADVICE_SHOWN} more such notes.")
    unsure = tagged.derived("unsure", len(tagged), lambda: _unsure(lesson, tagged))
    return Taught(estimate=estimate, advice=advice or None, unsure=unsure)


def _unsure(lesson: "Lesson", tagged: "TaggedText") -> list[str]:
    from tagwright.search.places import is_searchable, one_line
    from tagwright.training.few_shot.lesson import unsure_sentences
    from tagwright.training.few_shot.marked import write_marked

    candidates = [
        (document.text, sentence)
        for _, document in tagged.documents(range(len(tagged)))
        for sentence in filter(is_searchable, document.sentences)
        if sentence.ends[-1] - sentence.starts[0] <= _LONGEST_SENTENCE
    ]
    words = [sentence.words for _, sentence in candidates]
    confidences = [sentence.confidences or [] for _, sentence in candidates]
    marked = []
    for number in unsure_sentences(lesson, words, confidences, _UNSURE_SHOWN):
        text, sentence = candidates[number]
        origin = sentence.starts[0]
        guesses = lesson.tagger.entities(text, [sentence])
        marks = [(guess.start - origin, guess.end - origin, guess.label) for guess in guesses]
        marked.append(shown(one_line(write_marked(text[origin : sentence.ends[-1]], marks))))
    return marked
