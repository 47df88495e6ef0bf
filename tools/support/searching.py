"""A search that keeps pace with the tagging, so that a call can stop when its time is up and a later one go on."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from tagwright.progress import Progress
from tagwright.tools.support.pace import Pace
from tagwright.tools.support.pages import Coverage
from tagwright.tools.support.source import Source
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.tools.support.tagged import TaggedText

_Found = TypeVar("_Found")
_Item = TypeVar("_Item")
# Fixed, so that a result does not depend on where its calls happened to stop.
_RUN_SENTENCES = 100
# Reading is much quicker than tagging, so a call may run this late to read what has been tagged.
_GRACE_SECONDS = 1


@dataclass(frozen=True)
class Collector(Generic[_Found]):
    add: Callable[[range], object]
    """Reads the next run of sentences, given by their numbers."""
    found: Callable[[bool], _Found]
    """What has been read so far, given whether that is all. Later runs must not change what it gave."""
    length: Callable[[], int] | None = None
    """Set for a list in the text's order, which later runs only extend."""


def listing(items_in: Callable[[range], list[_Item]]) -> Collector[list[_Item]]:
    items: list[_Item] = []
    return Collector(lambda run: items.extend(items_in(run)), lambda is_last: items.copy(), items.__len__)


@dataclass(frozen=True)
class Query(Generic[_Found]):
    kind: str
    """A text keeps its last search of each kind."""
    key: Hashable
    """Equal for searches of that kind that find the same."""
    start: Callable[[], Collector[_Found]]


def search_text(
    workspace: Workspace,
    source: Source,
    texts: list["TaggedText"],
    query: Query[_Found],
    offset: int,
    progress: Progress,
) -> tuple[_Found, Coverage]:
    """What is found by the source's deadline. `texts` are taggings of it, and runs are sentences of the first."""
    search = texts[0].derived(query.kind, query.key, lambda: _Search(texts, query.start()))
    try:
        return search.answer(offset, source.deadline, progress)
    finally:
        if search.failure:
            texts[0].forget(query.kind)
        for text in texts:
            if text.failure:
                workspace.recent.forget(text.key)
            elif text.key and not search.is_finished:
                workspace.recent.hold(text.key, text)


class _Search(Generic[_Found]):
    """Calls that ask the same take turns at the same work."""

    def __init__(self, texts: list["TaggedText"], collector: Collector[_Found]) -> None:
        self.is_finished = False
        self.failure: Exception | None = None
        self._texts = texts
        self._collector = collector
        self._sentences_read = 0
        self._latest: tuple[_Found, Coverage] | None = None
        self._summing_seconds = 0.0
        self._lock = threading.Lock()

    def answer(self, offset: int, deadline: float, progress: Progress) -> tuple[_Found, Coverage]:
        # A later page must come from the same result as the first, or a ranking would skip and repeat items.
        length = self._collector.length
        is_later_page = offset > 0 and not (length and offset >= length())
        if self._latest and (self._latest[1].is_whole or is_later_page):
            return self._latest
        text, pace = self._texts[0], Pace()
        while not self.is_finished:
            self._take_step()
            done = text.characters_before(self._sentences_read)
            if done:
                pace.record(done)
                progress(1 + done, 1 + max(text.characters, done))
            else:
                progress(0, None)
            grace = _GRACE_SECONDS if len(text) - self._sentences_read >= _RUN_SENTENCES else 0
            if time.monotonic() + self._summing_seconds >= deadline + grace:
                break
        with self._lock:
            if not (self._latest and self._latest[1].is_whole):
                self._latest = self._sum_up(pace)
            return self._latest

    def _take_step(self) -> None:
        with self._lock:
            if self.failure:
                raise self.failure
            try:
                self._tag_or_read()
            except Exception as error:
                self.failure = error
                raise

    def _tag_or_read(self) -> None:
        text = self._texts[0]
        is_tagged = text.is_finished  # read before its length, since another search may be tagging it
        run = range(self._sentences_read, min(self._sentences_read + _RUN_SENTENCES, len(text)))
        if len(run) < _RUN_SENTENCES and not is_tagged:
            text.take_step()
            return
        is_last = is_tagged and run.stop == len(text)
        for other in self._texts[1:]:
            if not other.is_finished and (is_last or not other.has_passed(text.end_of(run[-1]))):
                other.take_step()
                return
        if run:
            self._collector.add(run)
        self._sentences_read = run.stop
        self.is_finished = is_last

    def _sum_up(self, pace: Pace) -> tuple[_Found, Coverage]:
        started = time.monotonic()
        found = self._collector.found(self.is_finished)
        self._summing_seconds = time.monotonic() - started
        in_order = self._collector.length is not None
        if self.is_finished:
            return found, Coverage(None, in_order, was_partial=self._latest is not None)
        text = self._texts[0]
        extent = pace.describe(text.characters_before(self._sentences_read), text.characters)
        if self._sentences_read:
            extent += f"; read up to {text.describe_place(self._sentences_read - 1)}"
        return found, Coverage(extent, in_order, was_partial=True)
