"""Many texts, and the questions that can be asked of them. The tools and the `tag` command ask through this."""

import math
import os
import threading
import time
import warnings
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cachetools import LRUCache

from tagwright.collection.models import AnyModel, Loader, Models
from tagwright.collection.questions.base import Answer, Question
from tagwright.collection.questions.entities import Entities, Mentions
from tagwright.collection.questions.passages import Passages
from tagwright.collection.questions.records import CountedEntity, CountedNoun, CountedPhrase, Mention, Placed, Records
from tagwright.collection.questions.terms import read_terms
from tagwright.collection.questions.words import Nouns, Phrases
from tagwright.collection.run import Run
from tagwright.collection.source import Reading, Source, passages_of, version_of
from tagwright.collection.store import TagStore
from tagwright.collection.workers import Workers
from tagwright.decoding.compiled import collector_paused
from tagwright.errors import TagwrightError, brief
from tagwright.io.inputs import Inputs, read
from tagwright.progress import Progress, no_progress
from tagwright.tagging.tagger import Tagger

# One, or several.
Names = str | Iterable[str] | None
TermLists = Mapping[str, Iterable[str]] | str | Path | None
_RUNS_KEPT = 4


@dataclass(frozen=True)
class Engine:
    """What many collections can share."""

    loader: Loader
    store: TagStore
    workers: Workers | None = None
    remembers: bool = True
    """If not, passages are let go once they are searched, and a `Source` can be asked only one question."""


class Collection:
    """Reads, tags and remembers: a file, a folder, several `Path`s, texts, texts by name, or a DataFrame.

    `where` keeps the rows of a table that pass every test, as in ["stars<=2"]; a question's own tests are added.
    `cache` keeps the tags on disk for later processes. `jobs` processes tag a large text, or else the workers of a
    Dask `scheduler` do. After `seconds` a question gives what it has, marked `partial`, and asking again goes on.
    A question's keywords are the arguments of the tool that asks it.
    """

    def __init__(
        self,
        source: Any,
        *,
        model: str | Path | Tagger = "default",
        column: Names = None,
        lang: str = "en",
        where: Names = None,
        keep_columns: Names = None,
        cache: bool = True,
        jobs: int = 1,
        scheduler: str | None = None,
        seconds: float | None = None,
        engine: Engine | None = None,
    ) -> None:
        self.seconds = seconds
        self._model = "" if isinstance(model, Tagger) else str(model)
        self._lang = lang
        self._where = _several(where)
        self._columns = tuple(column.split("|")) if isinstance(column, str) else _several(column)
        self._keep_columns = _several(keep_columns)
        self._own_workers = Workers(jobs - 1, scheduler) if scheduler or jobs > 1 else None
        loader = AnyModel(loaded=model if isinstance(model, Tagger) else None)
        self._engine = engine or Engine(loader, TagStore(cache), self._own_workers)
        self._runs: LRUCache[Hashable, Run] = LRUCache(_RUNS_KEPT)
        self._lock = threading.Lock()
        self._paths: list[Path] = []
        self._version = b""
        if not isinstance(source, Source):
            source = self._source_of(source)
        self._reading = Reading(source, self._engine.remembers)

    def entities(
        self,
        labels: Names = None,
        *,
        near: str | None = None,
        where: Names = None,
        by: str | None = None,
        sort: str = "count",
        rules: bool = False,
        terms: TermLists = None,
        teach: Names = None,
        limit: int | None = None,
    ) -> Records[CountedEntity]:
        """Each entity once, with its variants merged. `sort` is count, documents, value or distinctive."""
        types = _entity_types(labels, rules, terms, teach)
        return self._records(Entities(**types, near=near, where=self._tests(where), by=by, sort=sort), limit)

    def mentions(
        self,
        labels: Names = None,
        *,
        where: Names = None,
        rules: bool = False,
        terms: TermLists = None,
        teach: Names = None,
        confidence: bool = False,
        limit: int | None = None,
    ) -> Records[Mention]:
        """Every mention of an entity, in the text's order."""
        types = _entity_types(labels, rules, terms, teach)
        return self._records(Mentions(**types, where=self._tests(where), confidence=confidence), limit)

    def phrases(
        self,
        pattern: str,
        *,
        where: Names = None,
        by: str | None = None,
        sort: str = "count",
        tagset: str = "upos",
        lemmas: bool = False,
        examples: int = 1,
        limit: int | None = None,
    ) -> Records[CountedPhrase]:
        """The phrases that match a pattern such as "ADJ* NOUN+", counted."""
        tests = self._tests(where)
        question = Phrases(
            pattern=pattern, where=tests, by=by, sort=sort, tagset=tagset, lemmas=lemmas, examples=examples
        )
        return self._records(question, limit)

    def nouns(
        self,
        *,
        where: Names = None,
        by: str | None = None,
        sort: str = "count",
        lemmas: bool = False,
        limit: int | None = None,
    ) -> Records[CountedNoun]:
        """The nouns, counted, with what is said of each."""
        return self._records(Nouns(where=self._tests(where), by=by, sort=sort, lemmas=lemmas), limit)

    def passages(
        self, about: str | None = None, *, context: int = 0, where: Names = None, limit: int | None = None
    ) -> Records[Placed]:
        """The paragraphs or rows; or the sentences that mention a name or a phrase, with `context` more each side."""
        return self._records(Passages(about=about, context=context, where=self._tests(where)), limit)

    def ask(
        self, question: Question, deadline: float = math.inf, progress: Progress = no_progress, offset: int = 0
    ) -> Answer:
        """What is found by `deadline`, a time of `time.monotonic`. `offset` is the first item that the caller needs."""
        self._follow_files()
        models = Models(self._engine.loader, self._model, self._lang, progress)
        key = question.shared(models)
        with self._lock:
            run = self._runs.get(key)
        if run is None or run.failure:
            search = question.start(models)
            with self._lock:
                run = self._runs.get(key)  # calls that miss at the same time share one
                if run is None or run.failure:
                    run = self._runs[key] = Run(search, self._reading, self._engine.store, self._engine.workers)
        return run.answer(question, deadline, progress, offset)

    @property
    def is_spent(self) -> bool:
        """Whether its source failed while it was read."""
        return self._reading.failure is not None

    def _source_of(self, given: Any) -> Source:
        if isinstance(given, str | os.PathLike):
            if not os.path.exists(given):  # noqa: PTH110  (which, unlike Path's, takes a name of any length)
                raise TagwrightError(
                    f"There is no file or folder {brief(str(given))}. To give a text, put it in a list."
                )
            given = [Path(given)]
        if not isinstance(given, Iterable):
            raise TagwrightError(
                f"A collection is made of a path or of texts, and got {brief(given)}. Give one of those."
            )
        if isinstance(given, Inputs):
            return Source.of_files(given)
        if not (hasattr(given, "itertuples") or isinstance(given, Mapping)):
            given = list(given)
            if given and all(isinstance(each, Path) for each in given):
                self._paths = given
                return Source(())
            if given and all(isinstance(each, str) and os.path.isfile(each) for each in given):  # noqa: PTH113
                raise TagwrightError(f"These texts are names of files, such as {given[0]}. Give each as a Path.")
        passages = [part for each in passages_of(given, self._columns, self._keep_columns) for part in each.in_parts()]
        return Source(passages, sum(len(passage.text) for passage in passages))

    def _follow_files(self) -> None:
        """Files that have changed are read again. The tags of their unchanged passages are still known."""
        if self._paths:
            inputs = read(self._paths, self._columns, self._keep_columns)
            version = version_of(inputs.files.values())
            with self._lock:
                if version != self._version or self.is_spent:
                    self._version = version
                    self._reading = Reading(Source.of_files(inputs), self._engine.remembers)
                    self._runs.clear()

    def _tests(self, where: Names) -> tuple[str, ...]:
        return self._where + _several(where)

    def _records(self, question: Question, limit: int | None) -> Records[Any]:
        if limit is not None and limit < 1:
            raise TagwrightError(f"A limit of {limit} gives nothing. Use 1 or more, or leave it out.")
        answer = None
        try:
            answer = self.ask(question, math.inf if self.seconds is None else time.monotonic() + self.seconds)
        finally:
            if self._own_workers and not (answer and answer.extent):
                self._own_workers.close()
        if failed := self._reading.source.failed:
            warnings.warn(f"{len(failed)} file(s) could not be read, such as {failed[0]}. See .notes.", stacklevel=3)
        with collector_paused():
            records = Records(answer.records(limit))
        records.partial = answer.extent is not None
        records.notes = answer.notes.copy()
        records.model = answer.model
        records.answered_by = answer.answered_by
        return records


def _several(names: Names) -> tuple[str, ...]:
    return () if names is None else (names,) if isinstance(names, str) else tuple(names)


def _entity_types(labels: Names, rules: bool, terms: TermLists, teach: Names) -> dict[str, Any]:
    return {"labels": _several(labels), "rules": rules, "terms": read_terms(terms), "teach": _several(teach)}
