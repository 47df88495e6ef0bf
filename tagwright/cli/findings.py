"""What `tagwright tag` shows in place of the tagged text when it is asked a question about it."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import tee
from typing import TYPE_CHECKING, Any, BinaryIO

from tagwright.errors import TagwrightError, brief
from tagwright.text.normalise import encodable

if TYPE_CHECKING:
    from tagwright.document import Document
    from tagwright.io.passage import Passage
    from tagwright.search import IndexedEntity, Place
    from tagwright.tagging.bulk import Job, Tally

Record = dict[str, Any]
_Tag = Callable[["Job"], Iterator[tuple["Passage", "Document"]]]
_LIST_FORMATS = ("text", "colour", "jsonl", "csv")
_LONGEST_EVIDENCE = 300
_TABLE_WIDTH = 160


@dataclass(frozen=True, kw_only=True)
class Question:
    counts: bool
    near: str | None
    pattern: str | None
    describe: bool
    limit: int | None

    @property
    def about_entities(self) -> bool:
        return self.counts or self.near is not None

    @property
    def is_asked(self) -> bool:
        return self.about_entities or self.pattern is not None or self.describe

    def check(self, job: "Job", scheduler: str | None, processes: int) -> None:
        """Refuses each option that would have no effect."""
        asked = {"--counts or --near": self.about_entities, "--pattern": self.pattern is not None}
        options = [option for option, given in (asked | {"--describe": self.describe}).items() if given]
        if not options:
            if self.limit:
                raise TagwrightError("--limit cuts a list. Use it with --counts, --near, --pattern or --describe.")
            return
        useless = {
            **dict.fromkeys(options[1:], True),
            f"--format {job.format}": job.format not in _LIST_FORMATS,
            "--scheduler": scheduler,
            "--confidence": job.confidence,
            "--label": job.labels and not self.about_entities,
            "--lemmas": job.lemmas and self.about_entities,
            "--jobs": processes > 1 and self.pattern is not None,
        }
        for option, given in useless.items():
            if given:
                raise TagwrightError(f"{option} cannot be used with {options[0]}. Leave one of them out.")

    def answer(
        self,
        job: "Job",
        passages: Iterable["Passage"],
        file: BinaryIO,
        *,
        processes: int,
        on_batch: Callable[..., None],
    ) -> "Tally":
        from tagwright.tagging.bulk import Tally, tagged_passages

        total = Tally()

        def tag(how: "Job") -> Iterator[tuple["Passage", "Document"]]:
            return tagged_passages(how, passages, total, processes=processes, on_batch=on_batch)

        if self.about_entities:
            records = _entities(job, tag, self.near)
        elif self.pattern is not None:
            records = _phrases(job, tag, self.pattern)
        else:
            records = _nouns(job, tag)
        file.write(encodable(_formatted(records[: self.limit], job.format, len(records))).encode())
        return total


def _entities(job: "Job", tag: _Tag, near: str | None) -> list[Record]:
    from tagwright.search import index_entities

    tagger = job.tagger()
    wanted = tagger.chosen_types(job.labels or None)
    # The usual types are found too, so that a mention with the wrong type is still counted under the right one.
    index = index_entities(tag(replace(job, labels=(*tagger.chosen_types(None), *wanted))))
    if near is not None and not index.named(near):
        raise TagwrightError(f"No entity is called {brief(near)}. Run with --counts to see the names.")
    return [_entity(entity) for entity in (index.ranked(wanted) if near is None else index.near(near, wanted))]


def _entity(entity: "IndexedEntity") -> Record:
    record: Record = {"text": entity.text, "label": entity.label, "count": entity.count, "documents": entity.documents}
    if entity.value is not None:
        record["value"] = entity.value
    record["variants"] = entity.variants
    if entity.evidence is not None:
        record["evidence"] = entity.evidence.excerpt(entity.places[0], _LONGEST_EVIDENCE)
    record["places"] = [_place(place) for place in entity.places]
    return record


def _phrases(job: "Job", tag: _Tag, pattern: str) -> list[Record]:
    from tagwright.search.patterns import compile_pattern, names_in
    from tagwright.search.phrases import count_matches, with_entities

    pos_job, ner_job = job.for_patterns()
    pos = pos_job.tagger()
    ner = None if names_in(pattern) <= set(pos.labels) else ner_job.tagger()
    compiled = compile_pattern(pattern, pos.labels, ner.chosen_types("all") if ner else ())
    documents = tag(pos_job)
    if ner and compiled.by_type:
        documents, again = tee(documents)
        named = ner.tag_many((passage.text for passage, _ in again), labels=list(compiled.by_type))
        pairs = zip(documents, named, strict=True)
        documents = ((passage, with_entities(words, names)) for (passage, words), names in pairs)
    return [
        {"text": phrase.text, "count": phrase.count, "example": context, "places": [_place(place)]}
        for phrase in count_matches(documents, compiled, lemmas=job.lemmas)
        for place, context in phrase.examples[:1]
    ]


def _nouns(job: "Job", tag: _Tag) -> list[Record]:
    from tagwright.search import describe_nouns

    if job.tagger().lang != "en":
        raise TagwrightError("--describe reads only English. Leave out --lang, or use --pattern 'ADJ* NOUN'.")
    return [
        {
            "text": noun.text,
            "count": noun.count,
            "descriptions": [
                {"text": each.text, "count": each.count, "place": _place(each.place)} for each in noun.descriptions
            ],
        }
        for noun in describe_nouns(tag(job), lemmas=job.lemmas)
    ]


def _place(place: "Place") -> Record:
    passage = place.passage
    kept = {"kept": passage.kept} if passage.kept else {}
    extent = {"start": passage.offset + place.start, "end": passage.offset + place.end}
    return {**passage.place_of(place.start), **extent, **kept}


def _formatted(records: list[Record], output_format: str, total: int) -> str:
    from rich.console import Console

    from tagwright.io.terminal import table
    from tagwright.io.writers import csv_lines, inert, json_line

    if output_format == "jsonl":
        return "".join(map(json_line, records))
    columns = list(dict.fromkeys(name for record in records for name in record)) or ["text", "count"]
    rows = [[_cell(record.get(name, "")) for name in columns] for record in records]
    if output_format == "csv":
        return csv_lines([columns, *(map(inert, row) for row in rows)])
    if not records:
        return "Nothing was found.\n"
    shown = io.StringIO()
    title = f"The first {len(records):,} of {total:,}" if len(records) < total else ""
    Console(file=shown, width=_TABLE_WIDTH).print(table(title, columns, rows, left=len(columns)))
    return "".join(f"{line.rstrip()}\n" for line in shown.getvalue().splitlines() if line.strip())


def _cell(value: object) -> str:
    """A field on one line: a list's items are parted by semicolons."""
    from tagwright.io.writers import one_line

    if isinstance(value, list):
        return "; ".join(map(_cell, value))
    if not isinstance(value, dict):
        return one_line(value)
    if "place" in value:
        return one_line(f"{value['text']} x{value['count']} ({_cell(value['place'])})")
    parts = [value.get("file", "")]
    parts += [f"{name} {value[name]}" for name in ("sheet", "page", "row", "column", "id") if name in value]
    parts += [f"{name}={kept}" for name, kept in value.get("kept", {}).items()]
    return one_line(" ".join(parts)) or f"{value['start']}-{value['end']}"
