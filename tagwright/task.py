"""The tasks. Code asks a task's record what it needs to know, and never compares the task's name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from tagwright.errors import check_choice
from tagwright.spans import Span, entity_types, may_follow, tags_to_spans
from tagwright.tagsets import ENTITY_CONVENTIONS, ENTITY_TYPES, UPOS, UPOS_CONVENTIONS, XPOS, XPOS_CONVENTIONS, Tag

# The keys of `TASKS`, for the schemas of tools and suites.
TaskName = Literal["upos", "xpos", "ner"]


@dataclass(frozen=True)
class Task:
    name: str
    tagset: dict[str, Tag]
    """The labels of the bundled models, and what each means."""
    conventions: list[str]
    """What a labeller must know beyond those meanings."""
    commonest_tag: str
    marks_spans: bool = False
    """Whether its tags are IOB2, and mark runs of words. Otherwise each word has a label of its own."""
    conllu_column: int = 9
    """Counted from 0. The last, MISC, holds whatever has no column of its own."""
    tags_field: str = "pos_tags"
    """Where Hugging Face data sets keep its tags."""
    template: str = "pos.jinja"
    """The file of its built-in prompt."""

    @property
    def measure(self) -> str:
        """The key of its main score."""
        return "f1" if self.marks_spans else "accuracy"

    @property
    def measure_title(self) -> str:
        return "F1" if self.marks_spans else "accuracy"

    def labels(self, tags: Iterable[str]) -> list[str]:
        """The distinct labels in some tags, sorted: PER for B-PER and I-PER."""
        return entity_types(tags) if self.marks_spans else sorted(set(tags))

    def spans(self, tags: Sequence[str]) -> list[Span]:
        """What a sentence's tags label: its entities, or each of its words."""
        if self.marks_spans:
            return tags_to_spans(tags)
        return [Span(index, index + 1, tag) for index, tag in enumerate(tags)]

    def may_follow(self, previous: str | None, tag: str) -> bool:
        """`previous` is None at the start of a sentence."""
        return not self.marks_spans or may_follow(previous, tag)


TASKS = {
    task.name: task
    for task in (
        Task("upos", UPOS, UPOS_CONVENTIONS, commonest_tag="NOUN", conllu_column=3),
        Task("xpos", XPOS, XPOS_CONVENTIONS, commonest_tag="NN", conllu_column=4),
        Task(
            "ner",
            ENTITY_TYPES,
            ENTITY_CONVENTIONS,
            commonest_tag="O",
            marks_spans=True,
            tags_field="ner_tags",
            template="ner.jinja",
        ),
    )
}
# The sentence splitter's model is trained and decoded like any tagger, but users cannot ask for its task.
SENTENCE_ENDS = Task("sentences", tagset={}, conventions=[], commonest_tag="space")


def task_named(name: str) -> Task:
    if name == SENTENCE_ENDS.name:
        return SENTENCE_ENDS
    if name not in TASKS:
        check_choice("task", name, TASKS)
    return TASKS[name]
