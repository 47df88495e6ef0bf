"""What `tagwright tag` shows in place of the tagged text when it is asked a question about it."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from tagwright.errors import TagwrightError, brief
from tagwright.progress import Progress

if TYPE_CHECKING:
    from tagwright.collection.bulk import Job
    from tagwright.collection.questions.base import Answer, Question
    from tagwright.collection.source import Source

Record = dict[str, Any]
_LIST_FORMATS = ("text", "colour", "jsonl", "csv")
_WIDEST_PADDING = 40
_FIRST_FIELDS = ("text", "label", "group", "count", "rest", "documents", "value")
# The options that each question takes, beside --where and --limit.
_TAKES = {
    "--counts": ("--near", "--by", "--sort", "--terms", "--teach", "--label"),
    "--mentions": ("--terms", "--teach", "--label", "--confidence"),
    "--pattern": ("--by", "--sort", "--lemmas"),
    "--describe": ("--by", "--sort", "--lemmas"),
    "--read": ("--about", "--context"),
}


@dataclass(frozen=True, kw_only=True)
class Asking:
    counts: Annotated[bool, Option("--counts", help="List each entity once, with its mentions and documents.")] = False
    near: Annotated[str | None, Option(help="List the entities that share a sentence with this name.")] = None
    mentions: Annotated[bool, Option("--mentions", help="List every mention of an entity.")] = False
    pattern: Annotated[str | None, Option(help="""Count the phrases that match, such as 'PER "said"'.""")] = None
    describe: Annotated[bool, Option("--describe", help="List the nouns, with what is said of each.")] = False
    read: Annotated[bool, Option("--read", help="List the paragraphs or rows, with their places.")] = False
    about: Annotated[str | None, Option(help="List the sentences that mention this name or phrase.")] = None
    context: Annotated[int, Option(min=0, help="Sentences to add on each side, with --about.")] = 0
    where: Annotated[list[str] | None, Option(help="Keep the rows that pass a test: 'stars<=2'. Repeatable.")] = None
    by: Annotated[str | None, Option(help="Count for each document, or for each value of this column.")] = None
    sort: Annotated[str | None, Option(help="count, distinctive, or for entities documents or value.")] = None
    terms: Annotated[Path | None, Option(help="Also find the terms that this file lists.")] = None
    teach: Annotated[Path | None, Option(help="Also find the types marked in this file: [aspirin](DRUG).")] = None
    limit: Annotated[int | None, Option(min=1, help="List only this many.")] = None

    def kind(self, job: "Job") -> str | None:
        """The option that names the question, if there is one. An option that would have no effect is refused."""
        options = {**vars(self), "label": job.labels, "lemmas": job.lemmas, "confidence": job.confidence}
        given = [f"--{name}" for name, value in options.items() if value not in (None, False, ()) and name != "where"]
        own = [option for option in given if option not in ("--label", "--lemmas", "--confidence")]
        if not own:
            return None
        implied = {"--near": "--counts", "--about": "--read", "--by": "--counts", "--sort": "--counts"}
        implied |= {"--terms": "--mentions", "--teach": "--mentions"}
        kinds = [option for option in _TAKES if option in own] or [implied[each] for each in own if each in implied]
        if not kinds:
            raise TagwrightError(f"{own[0]} is for a list. Use it with --about or {', '.join(_TAKES)}.")
        useless = [option for option in given if option not in (kinds[0], "--limit", *_TAKES[kinds[0]])]
        if job.format not in _LIST_FORMATS:
            useless.append(f"--format {job.format}")
        if useless:
            raise TagwrightError(f"{useless[0]} cannot be used with {kinds[0]}. Leave one of them out.")
        if kinds[0] in ("--counts", "--mentions") and job.task not in (None, "ner"):
            raise TagwrightError(f"{kinds[0]} needs the task ner, not {job.task}. Leave out --task.")
        return kinds[0]

    def question(self, kind: str, job: "Job") -> "Question":
        from tagwright.collection.questions.entities import Entities, Mentions
        from tagwright.collection.questions.passages import Passages
        from tagwright.collection.questions.terms import read_terms
        from tagwright.collection.questions.words import Nouns, Phrases
        from tagwright.io.files import read_lines

        where = tuple(self.where or ())
        counting: Record = {"where": where, "by": self.by, "sort": self.sort or "count"}
        if kind == "--read":
            return Passages(where=where, about=self.about, context=self.context)
        if kind == "--describe":
            return Nouns(**counting, lemmas=job.lemmas)
        if self.pattern is not None:
            tagset = "xpos" if job.task == "xpos" else "upos"
            return Phrases(**counting, pattern=self.pattern, tagset=tagset, lemmas=job.lemmas)
        examples = tuple(filter(None, map(str.strip, read_lines(self.teach)))) if self.teach else ()
        types: Record = {"labels": job.labels, "terms": read_terms(self.terms), "teach": examples}
        if kind == "--counts":
            return Entities(**counting, **types, near=self.near)
        return Mentions(**types, where=where, confidence=job.confidence)

    def answer(
        self, kind: str, job: "Job", source: "Source", jobs: int, scheduler: str | None, progress: Progress
    ) -> "Answer":
        from tagwright.collection.collection import Collection, Engine
        from tagwright.collection.models import AnyModel
        from tagwright.collection.workers import Workers

        with ExitStack() as stack:
            workers = stack.enter_context(closing(Workers(jobs - 1, scheduler))) if scheduler or jobs > 1 else None
            engine = Engine(AnyModel(job.decoder, job.beam), job.store(), workers, remembers=False)
            collection = Collection(source, model=job.model, lang=job.lang, engine=engine)
            answer = collection.ask(self.question(kind, job), progress=progress)
        if self.near is not None and not answer.facts["near"]:
            raise TagwrightError(f"No entity is called {brief(self.near)}. Run with --counts to see the names.")
        return answer


def formatted(answer: "Answer", limit: int | None, output_format: str) -> Iterable[str]:
    from tagwright.decoding.compiled import collector_paused
    from tagwright.io.writers import csv_lines, json_line, one_line, text_cell

    records = map(_fields, answer.records(limit))
    if output_format == "jsonl":
        return map(json_line, records)
    with collector_paused():
        spelt = [{name: one_line(_spelt(value)) for name, value in record.items()} for record in records]
        columns = _in_order(tuple(dict.fromkeys(chain.from_iterable(spelt)))) or ["text", "count"]
        rows = [[cells.get(name, "") for name in columns] for cells in spelt]
    if output_format == "csv":
        return [csv_lines([columns, *(map(text_cell, row) for row in rows)])]
    if not rows:
        return ["Nothing was found.\n"]
    title = [f"The first {len(rows):,} of {len(answer.items):,}\n"] if len(rows) < len(answer.items) else []
    return [*title, *_table(columns, rows)]


@cache
def _in_order(fields: tuple[str, ...]) -> list[str]:
    return [name for name in _FIRST_FIELDS if name in fields] + [name for name in fields if name not in _FIRST_FIELDS]


def _fields(record: object) -> Record:
    given = vars(record)
    fields = {name: given[name] for name in _in_order(tuple(given)) if given[name] not in (None, {})}
    if fields.pop("by_rule", False):
        fields["source"] = "rule"
    if "confidence" in fields:
        fields["confidence"] = round(fields["confidence"], 4)
    for example in fields.pop("examples", ()):
        fields |= {"example": example.pop("context"), "places": [example]}
    return fields


def _table(columns: list[str], rows: list[list[str]]) -> Iterator[str]:
    """Padded by hand, since laying out a long table with rich takes longer than tagging its text."""
    widths = [min(_WIDEST_PADDING, max(map(len, cells))) for cells in zip(columns, *rows, strict=True)]
    for row in (columns, ["─" * width for width in widths], *rows):
        yield "  ".join(map(str.ljust, row, widths)).rstrip() + "\n"


def _spelt(value: object) -> str:
    """A list's items are parted by semicolons."""
    if isinstance(value, list):
        return "; ".join(map(_spelt, value))
    if not isinstance(value, dict):
        return str(value)
    if "place" in value and "sentence" in value:
        return f"{value['text']} x{value['count']} ({_spelt(value['place'])})"
    if "start" not in value or "end" not in value:
        return " ".join(f"{name}={kept}" for name, kept in value.items())
    parts = [value.get("file", "")]
    parts += [f"{name} {value[name]}" for name in ("sheet", "page", "row", "column", "id") if name in value]
    parts += [_spelt(value["kept"])] if "kept" in value else []
    return " ".join(parts).strip() or f"{value['start']}-{value['end']}"
