"""tagwright tag"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tagwright.cli import common, findings
from tagwright.cli.option_groups import with_option_groups
from tagwright.errors import TagwrightError, check_choice
from tagwright.progress import Progress
from tagwright.text.normalise import encodable, printable

if TYPE_CHECKING:
    from tagwright.collection.bulk import Job
    from tagwright.collection.source import Source
    from tagwright.collection.tally import Tally
    from tagwright.io.inputs import Inputs

_WORTH_A_BAR = 1_000_000  # bytes
_STDIN_FORMATS = ("txt", "csv", "tsv", "jsonl", "html", "eml")


@with_option_groups
def tag(
    files: Annotated[
        list[Path] | None,
        Argument(help="Text, CSV, TSV, JSONL, PDF, DOCX, XLSX, HTML or EML files, folders, or - for standard input."),
    ] = None,
    text: Annotated[str | None, Option(help="Tag this text.")] = None,
    task: common.Task = None,
    model: common.Model = "default",
    lang: common.Lang = "en",
    labels: Annotated[
        list[str] | None, Option("--label", help="A type of entity to find, such as ORG or MONEY, or all. Repeatable.")
    ] = None,
    lemmas: Annotated[bool, Option("--lemmas", help="Add each word's dictionary form.")] = False,
    confidence: Annotated[bool, Option("--confidence", help="Add each tag's probability.")] = False,
    *,
    asking: findings.Asking,
    columns: Annotated[
        list[str] | None, Option("--column", help="A column or JSONL field that holds text. Repeatable.")
    ] = None,
    keep_columns: Annotated[
        list[str] | None, Option("--keep-column", help="A column to copy into the results. Repeatable.")
    ] = None,
    stdin_format: Annotated[str, Option(help=f"What standard input holds: {', '.join(_STDIN_FORMATS)}.")] = "txt",
    output_format: Annotated[
        str | None, Option("--format", help="text (coloured on a terminal), jsonl, conllu, csv, entities or html.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="Write to this file, whose name picks the format; with --scheduler, to this folder.")
    ] = None,
    decoder: Annotated[str, Option(help="viterbi (exact), greedy or beam.")] = "viterbi",
    beam: Annotated[int, Option(help="The labels that the beam keeps at each word.")] = 4,
    jobs: Annotated[int, Option(min=1, help="Processes to tag with.")] = 1,
    scheduler: Annotated[str | None, Option(help="Run on this Dask scheduler.")] = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Neither use nor keep tags on disk.")] = False,
) -> None:
    """Tag text, files or folders of any size."""
    from tagwright.collection.bulk import Job
    from tagwright.collection.source import Source
    from tagwright.io.files import STANDARD_INPUT
    from tagwright.io.inputs import Inputs, read
    from tagwright.io.output import check_apart
    from tagwright.models.catalogue import is_bundled

    if (files and text is not None) or (not files and text is None and sys.stdin.isatty()):
        raise TagwrightError("Give either files, or --text TEXT, or text on standard input.")
    if text is not None and (columns or keep_columns):
        raise TagwrightError("--column and --keep-column are for tables, and --text is plain text. Leave them out.")
    check_choice("format of standard input", stdin_format, _STDIN_FORMATS)
    inputs = read(files or [STANDARD_INPUT], columns or (), keep_columns or ()) if text is None else Inputs({})
    inputs.stdin_kind = stdin_format
    out = None if out == STANDARD_INPUT else out
    check_apart(out, files or (), inputs.files.values())

    if scheduler and not is_bundled(model) and Path(model).is_dir():
        model = str(Path(model).resolve())  # workers have other working folders
    job = Job(
        model=model,
        task=task or ("ner" if labels or output_format == "entities" else None),
        lang=lang,
        decoder=decoder,
        beam=beam,
        confidence=confidence,
        labels=tuple(labels or ()),
        lemmas=lemmas,
        format=_chosen_format(output_format, out),
        columns=tuple(inputs.columns),
        keep_columns=tuple(inputs.keep_columns),
        cache=not no_cache,
    )
    kind = asking.kind(job)
    if job.format == "entities" and job.task != "ner":
        raise TagwrightError(f"--format entities needs the task ner, not {job.task}. Leave out --task.")
    if lemmas and (job.format == "html" or (job.format in ("text", "colour") and job.task == "ner")):
        raise TagwrightError("This format has no place for lemmas. Use --format jsonl, conllu or csv.")

    source = Source.of_files(inputs) if text is None else Source.of_text(text)
    notes: list[str] = []
    try:
        if kind:
            notes = _answer(asking, kind, job, source, out, jobs, scheduler)
        elif scheduler and not asking.where:
            notes = _on_cluster(scheduler, job, inputs, out)
        elif scheduler:
            raise TagwrightError("With --scheduler, --where needs a question such as --counts. Add one, or use --jobs.")
        else:
            notes = _write(job, source, asking.where, out, jobs)
    finally:  # what was passed over is said even when the run fails, since it may be the cause
        _say(dict.fromkeys([*inputs.notes, *notes]))
    if inputs.failed:
        raise TagwrightError(
            f"{len(inputs.failed)} file(s) were skipped or read only in part, such as {inputs.failed[0]}. "
            "The results hold all the rest. Mend or move them, and run again."
        )


def _answer(
    asking: findings.Asking, kind: str, job: "Job", source: "Source", out: Path | None, jobs: int, scheduler: str | None
) -> list[str]:
    from tagwright.io.output import open_output

    with open_output(out) as file:
        with _progress(source) as progress:
            answer = asking.answer(kind, job, source, jobs, scheduler, progress)
        file.writelines(encodable(part).encode() for part in findings.formatted(answer, asking.limit, job.format))
    return answer.notes


def _write(job: "Job", source: "Source", where: list[str] | None, out: Path | None, jobs: int) -> list[str]:
    from tagwright.collection.bulk import write_tagged
    from tagwright.io.output import open_output

    if where:
        from tagwright.collection.questions.selection import Selection

        selection = Selection(where)
        source = replace(source, passages=selection.choose(list(source.passages)))
        source.notes.extend(selection.notes)
    with open_output(out) as file, _progress(source, is_hidden=not out and sys.stdout.isatty()) as progress:
        return _notes(write_tagged(job, source, file, processes=jobs, progress=progress))


def _notes(total: "Tally") -> list[str]:
    notes = total.notes("are flagged")
    if total.empty_rows:
        notes.append(f"{total.empty_rows:,} row(s) had no text, and so have no output.")
    if total.model == "cascade":
        notes.append(
            f"{total.answered_by['bert']:,} of {total.answered_by.total():,} sentences were escalated to bert."
        )
    return notes


def _chosen_format(chosen: str | None, out: Path | None) -> str:
    from tagwright.io.output import format_for
    from tagwright.io.writers import FORMATS

    if chosen is not None:
        check_choice("format", chosen, FORMATS)
    if out:
        return format_for(out, chosen)
    return chosen or ("colour" if sys.stdout.isatty() else "text")


def _on_cluster(scheduler: str, job: "Job", inputs: "Inputs", out: Path | None) -> list[str]:
    from tagwright.io.files import STANDARD_INPUT

    if out is None or not inputs.files or STANDARD_INPUT in inputs.files.values():
        raise TagwrightError("--scheduler needs files or a folder to read, and a folder to write with --out.")
    from tagwright.collection.cluster import tag_on_cluster

    with common.progress_bars() as new_bar:
        run = tag_on_cluster(scheduler, job, inputs, out, new_bar("parts"))
    summary = f"Tagged {run.tagged} part(s) into {out}; {run.already_finished} were already finished."
    return [*run.notes, summary, *_notes(run.tally)]


@contextmanager
def _progress(source: "Source", is_hidden: bool = False) -> Iterator[Progress]:
    """A bar for a long run, or one of unknown length, unless the results themselves fill the terminal."""
    is_long = source.size > _WORTH_A_BAR or (not source.size and sys.stderr.isatty())
    last = 0.0
    with common.progress_bars(is_long and not is_hidden) as new_bar:
        bar = new_bar("tagging")

        def progress(done: float, total: float | None) -> None:
            nonlocal last
            last = done
            bar(done, total)

        yield progress
        bar(last, last)


def _say(notes: Iterable[str]) -> None:
    for note in notes:
        print(printable(note), file=sys.stderr)
