"""Tagged text held compactly, so that pages and searches of a large file need no second pass."""

import re
import threading
from array import array
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

from tagwright.document import Sentence
from tagwright.errors import TagwrightError
from tagwright.io.texts import Passage
from tagwright.models.catalogue import script_advice
from tagwright.models.families import FAMILIES
from tagwright.progress import Progress
from tagwright.tagging.segmenter import segment_many
from tagwright.tagging.tagger import Tagger, batched
from tagwright.tools.support.pages import shown

_Derived = TypeVar("_Derived")
# The work between two reports of progress, well under a second.
_STEP_CHARACTERS = 50_000
_BYTES_PER_WORD, _BYTES_PER_PASSAGE = 14, 200


class TaggedText:
    """Words are offsets into their passage and tags are numbers. Tagging that is cancelled goes on where it stopped."""

    def __init__(
        self, tagger: Tagger, passages: Iterator[Passage], size: int, confidence: bool, notes: list[str]
    ) -> None:
        self.tagger, self._expected, self._notes = tagger, size, notes
        self.passages: list[Passage] = []
        self.edges, self.owners = array("q", [0]), array("i")  # each sentence's first word, and its passage
        self.starts, self.ends, self.tags, self.confidences = array("i"), array("i"), array("H"), array("f")
        self.unknown_scripts: dict[int, str] = {}
        self.escalated = self._characters = 0
        self._steps, self._lock = self._tag(passages, confidence), threading.Lock()
        self._failure: Exception | None = None
        self._derived: tuple[Hashable, Any] | None = None
        self._line_ends: tuple[int, list[int]] = -1, []

    def __len__(self) -> int:
        return len(self.owners)

    @property
    def size(self) -> int:
        return self._expected + _BYTES_PER_WORD * len(self.tags) + _BYTES_PER_PASSAGE * len(self.passages)

    def _tag(self, passages: Iterator[Passage], confidence: bool) -> Iterator[int]:
        """Yields the number of characters done after each step."""
        number = {label: index for index, label in enumerate(self.tagger.labels)}.__getitem__
        step = FAMILIES[self.tagger.card.family].step_words
        for batch in batched(passages, lambda passage: len(passage.text), _STEP_CHARACTERS):
            split = segment_many([passage.text for passage in batch], self.tagger.lang)
            owned = [(owner, each) for owner, sentences in enumerate(split, len(self.passages)) for each in sentences]
            self.passages += batch
            characters, done = sum(len(passage.text) for passage in batch), 0
            for part in batched(owned, lambda pair: len(pair[1].words), step):
                self.tagger.annotate([sentence for _, sentence in part], confidence)
                for owner, sentence in part:
                    self._store(owner, sentence, number)
                done += len(part)
                yield self._characters + characters * done // len(owned)
            self._characters += characters

    def _store(self, owner: int, sentence: Sentence, number: Callable[[str], int]) -> None:
        if sentence.unknown_script:
            self.unknown_scripts[len(self)] = sentence.unknown_script
        self.escalated += sentence.escalated
        self.owners.append(owner)
        self.starts.extend(sentence.starts)
        self.ends.extend(sentence.ends)
        self.tags.extend(map(number, sentence.tags))
        self.confidences.extend(sentence.confidences or ())
        self.edges.append(len(self.tags))

    def finished(self, progress: Progress) -> "TaggedText":
        while True:
            with self._lock:  # calls about the same text take turns at the same work
                try:
                    done = next(self._steps, None)
                except Exception as error:
                    self._failure = error
                if self._failure:
                    raise self._failure
            if done is None:
                break
            progress(1 + done, 1 + max(self._expected, done))
        if self.unknown_scripts and not any(self._is_readable(at) for at in range(len(self))):
            raise TagwrightError(script_advice(self.tagger.name, next(iter(self.unknown_scripts.values()))))
        return self

    def _is_readable(self, at: int) -> bool:
        return at not in self.unknown_scripts and any(map(str.isalpha, self.slice(at, *self.edges[at : at + 2])))

    def derived(self, key: Hashable, make: Callable[[], _Derived]) -> _Derived:
        """The last search is kept, for its later pages."""
        last = self._derived
        if last is None or last[0] != key:
            last = self._derived = key, make()
        found: _Derived = last[1]
        return found

    def notes(self, fate: str) -> list[str]:
        """`fate` says what became of sentences in a script that the model has never seen."""
        notes = list(self._notes)
        if self.unknown_scripts:
            at, script = next(iter(self.unknown_scripts.items()))
            where = ", ".join(f"{name} {value}" for name, value in self.place(at).items()) or f"sentence {at + 1}"
            notes.append(
                f"{len(self.unknown_scripts)} sentence(s) {fate} (the first: {where}). "
                f"{script_advice(self.tagger.name, script)}"
            )
        if self.tagger.card.family == "cascade":
            notes.append(f"{self.escalated} of {len(self)} sentences were escalated to bert")
        return notes

    def readable(self, progress: Progress) -> Iterator[int]:
        """The sentences in a script that the model knows."""
        for at in range(len(self)):
            if at % 2000 == 1999:
                progress(0, None)
            if at not in self.unknown_scripts:
                yield at

    def words(self, at: int) -> list[str]:
        text, (first, stop) = self.passages[self.owners[at]].text, self.edges[at : at + 2]
        return [text[start:end] for start, end in zip(self.starts[first:stop], self.ends[first:stop], strict=True)]

    def tag_names(self, at: int) -> list[str]:
        return list(map(self.tagger.labels.__getitem__, self.tags[self.edges[at] : self.edges[at + 1]]))

    def slice(self, at: int, first: int, stop: int) -> str:
        """The text of some words of a sentence, which are numbered over the whole text."""
        return self.passages[self.owners[at]].text[self.starts[first] : self.ends[stop - 1]]

    def place(self, at: int, position: int | None = None) -> dict[str, Any]:
        """The file of a sentence, and its row and id. The rows of a text file are its lines."""
        owner = self.owners[at]
        passage = self.passages[owner]
        if not passage.file:
            return {}
        if passage.row is not None:
            return {"file": passage.file, "row": passage.row} | (
                {} if passage.id is None else {"id": shown(str(passage.id), 200)}
            )
        cached = self._line_ends
        if cached[0] != owner:
            cached = self._line_ends = owner, [match.start() for match in re.finditer("\n", passage.text)]
        start = self.starts[self.edges[at]] if position is None else position
        return {"file": passage.file, "row": passage.line + bisect_left(cached[1], start)}
