"""One search's way through a collection. It can stop at a deadline, and a later call goes on."""

import math
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator
from itertools import chain

from tagwright.collection.pace import Pace
from tagwright.collection.questions.base import Answer, Question, Search
from tagwright.collection.source import BATCH_CHARACTERS, Reading
from tagwright.collection.store import TagStore
from tagwright.collection.tagging import Batch, Tagging, in_batches, tagged_batches
from tagwright.collection.tally import Tally, describe_place
from tagwright.collection.workers import Workers
from tagwright.decoding.compiled import collector_paused
from tagwright.decoding.threads import usable_cores
from tagwright.errors import TagwrightError
from tagwright.io.passage import Passage
from tagwright.models.families import NEEDS_ENCODER
from tagwright.progress import Progress

# Reading is most often quick. Done first, it gives the text's true size, and finds a bad file before any tagging.
_READ_AHEAD_SECONDS, _READ_AHEAD_CHARACTERS = 3, 5_000_000
# Less is tagged before a new process has loaded its model.
WORTH_WORKERS = 1_000_000


def _characters(passages: list[Passage]) -> int:
    return sum(len(passage.text) for passage in passages)


def _size_worth_workers(taggings: list[Tagging]) -> float:
    """In characters. A network has threads of its own, and leaves other processes less to gain."""
    if any(each.tagger.card.family in NEEDS_ENCODER for each in taggings):
        return math.inf
    has_threads = usable_cores() > 1 and any(each.tagger.is_neural for each in taggings)
    return WORTH_WORKERS * (5 if has_threads else 1)


class Run:
    """Calls that share a search take turns at its work."""

    def __init__(self, search: Search, reading: Reading, store: TagStore, workers: Workers | None) -> None:
        self.failure: BaseException | None = None
        self._search = search
        self._source = reading.source
        self._tallies = [Tally(each.tagger.name, each.tagger.task) for each in search.taggings]
        self._total = reading.source.size  # characters, as are the next two
        self._searched = 0
        self._tagged = 0
        self._last: Passage | None = None
        self._steps = self._work(reading, store, workers)
        self._is_finished = False
        self._latest: tuple[Question, Answer] | None = None
        self._summing_seconds = 0.0
        self._lock = threading.Lock()

    def answer(self, question: Question, deadline: float, progress: Progress, offset: int) -> Answer:
        asked, latest = self._latest or (None, None)
        # A later page must come from the same answer as the first, or a ranking would skip and repeat items.
        if latest and asked == question:
            is_later_page = offset > 0 and not (latest.in_order and offset >= len(latest.items))
            if latest.extent is None or is_later_page:
                return latest
        pace = Pace()
        while not self._is_finished:
            self._take_step()
            pace.record(self._tagged)
            progress(*((1 + self._tagged, 1 + max(self._total, self._tagged)) if self._tagged else (0, None)))
            is_all_searched = self._last is not None and self._searched == self._total
            if time.monotonic() + self._summing_seconds >= deadline and not is_all_searched:
                break
        with self._lock, collector_paused():
            started = time.monotonic()
            answer = self._sum_up(question, pace)
            self._summing_seconds = time.monotonic() - started
            self._latest = question, answer
        return answer

    def _take_step(self) -> None:
        with self._lock, collector_paused():  # a batch's sentences are mostly gone again by the step's end
            if self.failure:
                raise self.failure
            try:
                next(self._steps, None)
            except BaseException as error:  # after Ctrl-C too, the steps are spent
                self.failure = error
                raise

    def _work(self, reading: Reading, store: TagStore, workers: Workers | None) -> Iterator[None]:
        taggings = self._search.taggings
        chosen = yield from self._read_ahead(iter(reading))
        is_worth_it = workers and (workers.scheduler or self._total >= _size_worth_workers(taggings))
        if not is_worth_it or any(each.examples for each in taggings):
            workers = None
        in_hand = 0

        def batches() -> Iterator[Batch]:
            nonlocal in_hand
            for passages in chosen:
                in_hand = _characters(passages)
                yield Batch(passages, taggings, store, self._source.on_disk)

        for step in tagged_batches(batches(), workers):
            if isinstance(step, Batch):
                self._add(step)
            share = 0 if isinstance(step, Batch) else step
            self._tagged = max(self._tagged, self._searched + int(share * in_hand))
            yield
        if self._search.foreign_outcome and self._tallies[0].all_foreign:
            raise TagwrightError(self._tallies[0].advice())
        self._total = self._searched
        self._is_finished = True

    def _read_ahead(self, unread: Iterator[list[Passage]]) -> Generator[None, None, Iterator[list[Passage]]]:
        """Gives the batches to search."""
        selection = self._search.selection
        selection.lone_name = self._source.name
        read: deque[list[Passage]] = deque()
        seconds, size = 0.0, 0
        while selection.reads_cells or (seconds < _READ_AHEAD_SECONDS and size < _READ_AHEAD_CHARACTERS):
            started = time.monotonic()
            if (passages := next(unread, None)) is None:
                if selection.reads_cells:
                    read = deque(in_batches(selection.choose(list(chain(*read))), BATCH_CHARACTERS))
                self._total = sum(map(_characters, read))
                break
            read.append(passages)
            size += _characters(passages)
            seconds += time.monotonic() - started
            self._total = max(self._total, size + 1)
            if time.monotonic() - started > _READ_AHEAD_SECONDS / 1000:  # what was read before takes no step
                yield
        return chain((read.popleft() for _ in range(len(read))), unread)

    def _add(self, batch: Batch) -> None:
        documents = batch.documents()
        for tally, own in zip(self._tallies, documents, strict=True):
            for passage, document in zip(batch.passages, own, strict=True):
                tally.count(passage, document)
        self._search.add(batch, documents)
        self._searched += _characters(batch.passages)
        self._last = batch.passages[-1] if batch.passages else self._last

    def _sum_up(self, question: Question, pace: Pace) -> Answer:
        search = self._search
        answer = search.answer(question, self._is_finished)
        foreign = self._tallies[0].notes(search.foreign_outcome) if search.foreign_outcome else []
        answer.notes = [*self._source.notes, *search.selection.notes, *foreign, *answer.notes]
        names = list(dict.fromkeys(tally.model for tally in self._tallies))
        answered_by = sum((tally.answered_by for tally in self._tallies), Tally().answered_by)
        answer.model = "+".join(names)
        answer.answered_by = dict(answered_by.most_common()) if answered_by.keys() - names else None
        answer.in_order = search.in_order
        answer.characters = self._searched
        if not self._is_finished:
            answer.extent = pace.describe(self._tagged, self._total)
            if self._last:
                answer.extent += f"; read up to {describe_place(self._last, len(self._last.text))}"
        return answer
