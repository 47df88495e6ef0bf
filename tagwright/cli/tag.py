"""tagwright tag"""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tagwright.cli import common, findings
from tagwright.errors import TagwrightError, check_choice, needs_extra
from tagwright.text.normalise import printable

if TYPE_CHECKING:
    from tagwright.io.inputs import Inputs
    from tagwright.tagging.bulk import Job, Tally

_WORTH_A_BAR = 1_000_000  # bytes
_STDIN_FORMATS = ("txt", "csv", "tsv", "jsonl", "html", "eml")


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
    counts: Annotated[bool, Option("--counts", help="List each entity once, with its mentions and documents.")] = False,
    near: Annotated[str | None, Option(help="List the entities that share a sentence with this name.")] = None,
    pattern: Annotated[str | None, Option(help="""Count the phrases that match, such as 'PER "said"'.""")] = None,
    describe: Annotated[bool, Option("--describe", help="List the nouns, with what is said of each.")] = False,
    limit: Annotated[int | None, Option(min=1, help="List only this many entities, phrases or nouns.")] = None,
    columns: Annotated[
        list[str] | None, Option("--column", help="A column or JSONL field that holds text. Repeatable.")
    ] = None,
    keep_columns: Annotated[
        list[str] | None, Option("--keep-column", help="A column to copy into the results. Repeatable.")
    ] = None,
    stdin_format: Annotated[str, Option(help=f"What standard input holds: {', '.join(_STDIN_FORMATS)}.")] = "txt",
    output_format: Annotated[
        str | None, Option("--format", help="text (coloured on a terminal), jsonl, conllu, csv or html.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="Write to this file, whose name picks the format; with --scheduler, to this folder.")
    ] = None,
    decoder: Annotated[str, Option(help="viterbi (exact), greedy or beam.")] = "viterbi",
    beam: Annotated[int, Option(help="The labels that the beam keeps at each word.")] = 4,
    jobs: Annotated[int, Option(min=1, help="Processes to tag with.")] = 1,
    scheduler: Annotated[str | None, Option(help="Run on this Dask scheduler.")] = None,
) -> None:
    """Tag text, files or folders of any size."""
    from tagwright.io.files import STANDARD_INPUT
    from tagwright.io.inputs import Inputs, read
    from tagwright.io.output import check_apart, open_output
    from tagwright.io.passage import Passage
    from tagwright.models.catalogue import is_bundled
    from tagwright.tagging.bulk import Job, write_tagged

    if (files and text is not None) or (not files and text is None and sys.stdin.isatty()):
        raise TagwrightError("Give either files, or --text TEXT, or text on standard input.")
    if text is not None and (columns or keep_columns):
        raise TagwrightError("--column and --keep-column are for tables, and --text is plain text. Leave them out.")
    question = findings.Question(counts=counts, near=near, pattern=pattern, describe=describe, limit=limit)
    check_choice("format of standard input", stdin_format, _STDIN_FORMATS)
    inputs = read(files or [STANDARD_INPUT], columns or (), keep_columns or ()) if text is None else Inputs({})
    inputs.stdin_kind = stdin_format
    out = None if out == STANDARD_INPUT else out
    check_apart(out, files or (), inputs.files.values())

    if scheduler and not is_bundled(model) and Path(model).is_dir():
        model = str(Path(model).resolve())  # workers have other working folders
    job = Job(
        model=model,
        task=task or ("ner" if labels or question.about_entities else None),
        lang=lang,
        decoder=decoder,
        beam=beam,
        confidence=confidence,
        labels=tuple(labels or ()),
        lemmas=lemmas,
        format=_chosen_format(output_format, out),
        columns=tuple(inputs.columns),
        keep_columns=tuple(inputs.keep_columns),
    )
    question.check(job, scheduler=scheduler, processes=jobs)
    if lemmas and (job.format == "html" or (job.format in ("text", "colour") and job.task == "ner")):
        raise TagwrightError("This format has no place for lemmas. Use --format jsonl, conllu or csv.")

    with _reporting(inputs):
        if scheduler:
            total = _on_cluster(scheduler, job, inputs, out)
        else:
            passages = inputs if text is None else Passage(text).in_parts()
            with open_output(out) as file, _progress(inputs, to_terminal=not out and sys.stdout.isatty()) as on_batch:
                write = question.answer if question.is_asked else write_tagged
                total = write(job, passages, file, processes=jobs, on_batch=on_batch)
    _say(total.notes())
    if inputs.cut_short:
        raise TagwrightError(
            f"{len(inputs.cut_short)} file(s) were read only in part, such as {inputs.cut_short[0]}. "
            "The results lack their later rows. Mend them and run again."
        )


def _chosen_format(chosen: str | None, out: Path | None) -> str:
    from tagwright.io.output import format_for
    from tagwright.io.writers import FORMATS

    if chosen is not None:
        check_choice("format", chosen, FORMATS)
    if out:
        return format_for(out, chosen)
    return chosen or ("colour" if sys.stdout.isatty() else "text")


def _on_cluster(scheduler: str, job: "Job", inputs: "Inputs", out: Path | None) -> "Tally":
    from tagwright.io.files import STANDARD_INPUT

    if out is None or not inputs.files or STANDARD_INPUT in inputs.files.values():
        raise TagwrightError("--scheduler needs files or a folder to read, and a folder to write with --out.")
    with needs_extra("cluster", "--scheduler"):
        from tagwright.tagging.cluster import tag_on_cluster
    with common.progress_bars() as new_bar:
        run = tag_on_cluster(scheduler, job, inputs, out, new_bar("parts"))
    _say([*run.notes, f"Tagged {run.tagged} part(s) into {out}; {run.already_finished} were already finished."])
    return run.tally


@contextmanager
def _progress(inputs: "Inputs", to_terminal: bool) -> Iterator[Callable[["Tally"], None]]:
    """A bar for a long run, unless the results themselves fill the terminal."""
    from tagwright.io.files import STANDARD_INPUT

    size = sum(path.stat().st_size for path in inputs.files.values() if path.is_file())
    is_long = size > _WORTH_A_BAR or (STANDARD_INPUT in inputs.files.values() and sys.stderr.isatty())
    done = 0
    with common.progress_bars(is_long and not to_terminal) as new_bar:
        progress = new_bar("tagging")

        def on_batch(total: "Tally") -> None:
            nonlocal done
            done = total.characters
            progress(done, max(size, done))

        yield on_batch
        progress(done, done)


@contextmanager
def _reporting(inputs: "Inputs") -> Iterator[None]:
    """What was passed over is said even when the run fails, since it may be the cause."""
    try:
        yield
    finally:
        _say(inputs.notes)


def _say(notes: Iterable[str]) -> None:
    for note in notes:
        print(printable(note), file=sys.stderr)
