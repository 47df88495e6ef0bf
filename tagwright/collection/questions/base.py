"""What every question, search and answer has."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tagwright.collection.models import Models
from tagwright.collection.questions.selection import Ranked, Selection
from tagwright.collection.tagging import Batch, Tagging
from tagwright.document import Document
from tagwright.errors import TagwrightError, check_choice
from tagwright.io.passage import Passage

DISTINCTIVE = "distinctive"
Tagged = list[tuple[Passage, Document]]


@dataclass
class Answer:
    """A record is made only when it is asked for, since a page shows few of them."""

    items: Sequence[Any]
    make_record: Callable[[Any], Any]
    notes: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    """Of the whole answer, such as what a name was taken to mean."""
    model: str = ""
    answered_by: dict[str, int] | None = None
    """The sentences that each model tagged, if that is not just `model`."""
    extent: str | None = None
    """How far the work has come, in words. None when it is finished."""
    characters: int = 0
    """Those that it covers."""
    in_order: bool = False
    """Whether the items are in the text's order, so that more work only adds to their end."""

    def record(self, number: int) -> Any:
        return self.make_record(self.items[number])

    def records(self, limit: int | None = None) -> Iterator[Any]:
        return map(self.make_record, self.items[:limit])


@dataclass(frozen=True, kw_only=True)
class Question:
    where: tuple[str, ...] = ()

    def start(self, models: Models) -> "Search":
        """A question that cannot be answered is refused here, before any text is read."""
        raise NotImplementedError

    def shared(self, models: Models) -> Hashable:
        """Equal for questions that one search can answer."""
        return self


class Search:
    """Takes in a collection's batches in order, and can answer at any time for those so far."""

    in_order = False
    foreign_outcome: str | None = "were not searched"
    """What becomes of sentences that the model cannot read. None if they do not matter."""

    def __init__(self, taggings: list[Tagging], selection: Selection) -> None:
        self.taggings = taggings
        self.selection = selection

    def add(self, batch: Batch, documents: list[list[Document]]) -> None:
        """`documents` has a list for each tagging."""
        raise NotImplementedError

    def answer(self, question: Any, is_last: bool) -> Answer:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class CountingQuestion(Question):
    by: str | None = None
    sort: str = "count"

    def selection(self, *other_sorts: str) -> Selection:
        check_choice("sort", self.sort, ("count", *other_sorts, DISTINCTIVE))
        if self.sort == DISTINCTIVE and not (self.where or self.by):
            raise TagwrightError(
                'sort distinctive compares some text with the rest. Add where, such as ["stars<=2"], or by.'
            )
        return Selection(self.where, self.by, keeps_rest=self.sort == DISTINCTIVE and not self.by)

    def ranked(
        self,
        selection: Selection,
        groups: Mapping[Any, Sequence[Any]],
        key: Callable[[Any], Hashable],
        make_record: Callable[[Ranked], Any],
        order: Callable[[list[Any]], list[Any]] = lambda items: sorted(items, key=lambda item: -item.count),
    ) -> Answer:
        """All groups' items in one ranking. `key` is equal for the same item in different groups."""
        if self.sort == DISTINCTIVE:
            return Answer(selection.distinctive(groups, key), make_record, [selection.sides()])
        group_of = {id(item): group for group, own in groups.items() for item in own}
        items = order([item for own in groups.values() for item in own])
        return Answer(items, lambda item: make_record(Ranked(item, group_of[id(item)])))


def by_group(selection: Selection, passages: list[Passage], documents: list[Document]) -> dict[str, Tagged]:
    """It counts each group's words too."""
    groups = defaultdict(list)
    for passage, document in zip(passages, documents, strict=True):
        group = selection.group_of(passage)
        groups[group].append((passage, document))
        selection.words[group] += sum(len(sentence.words) for sentence in document.sentences)
    return groups
