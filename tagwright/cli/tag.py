"""tagwright tag"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

from typer import Argument, Option

from tagwright.cli import common
from tagwright.errors import TagwrightError, check_choice, needs_extra
from tagwright.io.atomic import atomic_file

if TYPE_CHECKING:
    from tagwright.tagging.bulk import Tally

_WORTH_A_BAR = 1_000_000  # bytes
# Output waits this long for a sentence that the model can read; a longer run is bulk, and is flagged.
_HELD_CHARACTERS = 1_000_000


def tag(
    files: Annotated[
        list[Path] | None,
        Argument(help="Text, Markdown, CSV or JSONL files, folders, or - for standard input."),
    ] = None,
    text: Annotated[str | None, Option(help="Tag this text.")] = None,
    task: common.Task = None,
    model: common.Model = "default",
    lang: common.Lang = "en",
    form: Annotated[
        str | None, Option("--format", help="text (coloured on a terminal), jsonl, conllu, csv or html.")
    ] = None,
    column: common.Column = None,
    stdin_format: Annotated[str, Option(help="What standard input holds: txt, csv, tsv or jsonl.")] = "txt",
    confidence: Annotated[bool, Option("--confidence", help="Add each tag's probability.")] = False,
    decoder: Annotated[str, Option(help="viterbi (exact), greedy or beam.")] = "viterbi",
    beam: Annotated[int, Option(help="The labels that the beam keeps at each word.")] = 4,
    out: Annotated[Path | None, Option(help="Write to this file; with --scheduler, to this folder.")] = None,
    jobs: Annotated[int, Option(min=1, help="Processes to tag with.")] = 1,
    scheduler: Annotated[str | None, Option(help="Run on this Dask scheduler.")] = None,
) -> None:
    """Tag text, files or folders of any size."""
    from tagwright.io.files import STANDARD_INPUT, kind_of
    from tagwright.io.texts import Passage
    from tagwright.io.writers import FORMATS
    from tagwright.models.catalogue import is_bundled
    from tagwright.tagging.bulk import Job, Tally, input_files, passages_of, rendered

    if (files and text is not None) or (not files and text is None and sys.stdin.isatty()):
        raise TagwrightError("Give either files, or --text TEXT, or text on standard input.")
    form = form or (
        kind_of(out) if out and kind_of(out) in FORMATS else "colour" if sys.stdout.isatty() and not out else "text"
    )
    check_choice("format", form, FORMATS)
    check_choice("format of standard input", stdin_format, ("txt", "csv", "tsv", "jsonl"))
    sources, passed_over = input_files(files or [STANDARD_INPUT]) if text is None else ({}, [])
    if passed_over:
        print(
            f"Not read, being of other kinds: {len(passed_over)} file(s), such as {passed_over[0]}",
            file=sys.stderr,
        )
    if out and any(out.resolve().is_relative_to(path.resolve()) for path in files or ()):
        raise TagwrightError(f"--out {out} is the input, or inside it. Write somewhere else.")
    if scheduler and not is_bundled(model) and Path(model).is_dir():
        model = str(Path(model).resolve())  # workers have other working folders
    job = Job(model, task, lang, decoder, beam, confidence, form, column)

    if scheduler:
        if out is None or not sources or STANDARD_INPUT in sources.values():
            raise TagwrightError("--scheduler needs files or a folder to read, and a folder to write with --out.")
        with needs_extra("cluster", "--scheduler"):
            from tagwright.tagging.cluster import tag_on_cluster
        with common.progress_bars() as new_bar:
            total, skipped = tag_on_cluster(scheduler, job, sources, out, new_bar("parts"))
        print(
            f"Tagged {len(sources) - skipped} part(s) into {out}; {skipped} were already finished.",
            file=sys.stderr,
        )
        _summarise(total, model)
        return

    size, total, held = (
        sum(path.stat().st_size for path in sources.values() if path != STANDARD_INPUT),
        Tally(),
        FORMATS[form].heading.encode(),
    )
    watched = (size > _WORTH_A_BAR or STANDARD_INPUT in sources.values()) and (bool(out) or not sys.stdout.isatty())
    with (
        _output(out) as file,
        common.progress_bars(watched and (bool(size) or sys.stderr.isatty())) as new_bar,
    ):
        progress = new_bar("tagging")
        for output, tally in rendered(
            job, passages_of(sources, column, stdin_format) if text is None else [Passage(text)], jobs
        ):
            total.add(tally)
            held += output
            if total.readable or not total.unknown_scripts or total.characters > _HELD_CHARACTERS:
                file.write(held)
                held = b""
            progress(total.characters, max(size, total.characters))
        if held:
            raise TagwrightError(_advice(total, model))
        progress(total.characters, total.characters)
    _summarise(total, model)


@contextmanager
def _output(path: Path | None) -> Iterator[BinaryIO]:
    """A file takes its name only when it is whole."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.is_dir():
        raise TagwrightError(f"--out {path} is a folder. Name a file; a folder is for --scheduler.")
    with atomic_file(path) as file:
        yield file


def _advice(total: "Tally", model: str) -> str:
    from tagwright.models.catalogue import script_advice

    return script_advice(model, total.unknown_scripts.most_common(1)[0][0])


def _summarise(total: "Tally", model: str) -> None:
    if total.unknown_scripts:
        print(
            f"{total.unknown_scripts.total():,} sentence(s) are flagged. {_advice(total, model)}",
            file=sys.stderr,
        )
    if total.empty_rows:
        print(f"{total.empty_rows:,} row(s) had no text, and so have no output.", file=sys.stderr)
    if total.escalated or model == "cascade":
        print(f"{total.escalated:,} of {total.sentences:,} sentences were escalated to bert.", file=sys.stderr)
