"""tagwright mask, and tagwright unmask"""

import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tagwright.errors import TagwrightError, check_choice
from tagwright.text.normalise import printable

if TYPE_CHECKING:
    from tagwright.document import Entity
    from tagwright.io.tables.whole import Cell, Change
    from tagwright.masking.masker import Masker

_STDIN_FORMATS = ("txt", "csv", "tsv", "jsonl", "html", "eml")
Input = Annotated[Path | None, Argument(metavar="INPUT", help="A file or a folder. By default, standard input.")]
Text = Annotated[str | None, Option(help="Use this text in place of INPUT.")]
Out = Annotated[Path | None, Option(help="Write to this file or, for a folder, this folder.")]
StdinFormat = Annotated[str, Option(help=f"What standard input holds: {', '.join(_STDIN_FORMATS)}.")]


def mask(
    source: Input = None,
    text: Text = None,
    out: Out = None,
    mapping: Annotated[Path | None, Option(help="Keep what is hidden in this file, adding to what it holds.")] = None,
    labels: Annotated[list[str] | None, Option("--label", help="Mask only this type. Repeatable.")] = None,
    add: Annotated[list[str] | None, Option(help="Also mask this type, such as ORG or DATE. Repeatable.")] = None,
    remove: Annotated[list[str] | None, Option(help="Do not mask this type. Repeatable.")] = None,
    always: Annotated[list[str] | None, Option(help="A term to mask, or @FILE for a file of them. Repeatable.")] = None,
    never: Annotated[list[str] | None, Option(help="A term to leave, or @FILE. Repeatable.")] = None,
    hide_foreign: Annotated[bool, Option("--hide-foreign", help="Hide whole sentences that are not English.")] = False,
    model: Annotated[str, Option(help="The model that finds names, such as mini.")] = "bilstm",
    output_format: Annotated[str, Option("--format", help="text, or html to review what is masked.")] = "text",
    stdin_format: StdinFormat = "txt",
) -> None:
    """Replace names, addresses, numbers and secrets with placeholders such as <PER_1>."""
    from tagwright.masking.files import cells_of
    from tagwright.masking.masker import Masker

    check_choice("format", output_format, ("text", "html"))
    is_review = output_format == "html"
    with _files(source, text, stdin_format, out, mapping, one_output=is_review) as files, _locked(mapping):
        masker = Masker(
            labels,
            add=add,
            remove=remove,
            always=_terms(always),
            never=_terms(never),
            model=model,
            mapping=mapping if mapping and mapping.exists() else None,
            hide_foreign=hide_foreign,
        )
        cells = {name: cells_of(path) for name, path in files.items()}
        found = _find(masker, cells)
        counts = Counter(entity.label for each in cells.values() for cell in each for entity in found.get(cell, ()))
        if is_review:
            _write_review(cells, found, counts, out, model)
        else:
            masked = dict(
                zip(found, masker.mapping.hide([cell.text for cell in found], list(found.values())), strict=True)
            )
            names = _renamed(files, masker.mask_file_name)
            if mapping:  # first, so that no placeholder is ever written without its value
                masker.save(mapping)
            _write(files, names, out, lambda cells: [masked.get(cell, cell.text) for cell in cells])
    summary = ", ".join(f"{count:,} {label}" for label, count in counts.most_common()) or "nothing"
    _say(f"{'Found' if is_review else 'Masked'} {summary}.")
    if counts and not mapping and not is_review:
        _say("No mapping was saved, so this cannot be unmasked. To keep one, add --mapping FILE.")


def unmask(
    source: Input = None,
    *,
    mapping: Annotated[Path, Option(help="The file that `mask --mapping` wrote.")],
    text: Text = None,
    out: Out = None,
    stdin_format: StdinFormat = "txt",
) -> None:
    """Put back what the placeholders stand for, in masked files or in an LLM's reply."""
    from tagwright.masking.mapping import Mapping

    known = Mapping.load(mapping)
    unknown: set[str] = set()

    def restore(cells: list["Cell"]) -> list[str]:
        unknown.update(*(known.unknown(cell.text) for cell in cells))
        return [known.restore(cell.text) for cell in cells]

    with _files(source, text, stdin_format, out, mapping) as files:
        _write(files, _renamed(files, lambda part: re.sub(r"[/\\\0]", "-", known.restore(part))), out, restore)
    if unknown:
        _say(f"{len(unknown):,} placeholder(s), such as <{min(unknown)}>, are not in {mapping} and were left.")


@contextmanager
def _files(
    source: Path | None, text: str | None, kind: str, out: Path | None, mapping: Path | None, one_output: bool = False
) -> Iterator[dict[str, Path]]:
    """By their names within a folder. A lone file's name is empty."""
    from tagwright.io.files import STANDARD_INPUT, kind_of, open_bytes
    from tagwright.io.inputs import read
    from tagwright.io.output import check_apart

    if (source and text is not None) or (not source and text is None and sys.stdin.isatty()):
        raise TagwrightError("Give either a file or folder, or --text TEXT, or text on standard input.")
    check_choice("format of standard input", kind, _STDIN_FORMATS)
    source = source or STANDARD_INPUT
    inputs = read(source)
    if source.is_dir() and not one_output and (not out or out.is_file()):
        raise TagwrightError(f"{source} is a folder. Name a folder for the copies with --out.")
    check_apart(out, [source], inputs.files.values())
    for place in filter(None, (out, source)):
        if mapping and mapping.resolve().is_relative_to(place.resolve()):
            raise TagwrightError(f"--mapping {mapping} is {place}, or inside it. Keep it apart from the text.")
    for note in inputs.notes:
        _say(note)
    if source.is_dir() or source.is_file():
        yield inputs.files
        return
    with tempfile.TemporaryDirectory() as folder:  # the input is read twice
        copy = Path(folder, f"input.{kind_of(source) or kind}")
        if text is not None:
            copy.write_bytes(f"{text}\n".encode(errors="replace"))
        else:
            with open_bytes(source) as stream, copy.open("wb") as file:
                shutil.copyfileobj(stream, file)
        yield {"": copy}


def _locked(mapping: Path | None) -> AbstractContextManager[object]:
    """Runs that share a mapping take turns."""
    from filelock import FileLock

    return FileLock(mapping.with_name(f".{mapping.name}.lock")) if mapping else nullcontext()


def _terms(given: list[str] | None) -> list[str]:
    """A term such as @maria is a handle unless a file has that name."""
    from tagwright.io.files import read_lines

    terms: list[str] = []
    for term in given or ():
        is_file = term.startswith("@") and (Path(term[1:]).suffix or Path(term[1:]).is_file())
        terms += map(str.strip, read_lines(Path(term[1:]))) if is_file else [term]
    return list(filter(None, terms))


def _find(masker: "Masker", cells: dict[str, list["Cell"]]) -> dict["Cell", list["Entity"]]:
    """In every file at once, so that a name which one gives away is masked in the others."""
    from tagwright.masking.finder import ForeignText

    fresh = [cell for each in cells.values() for cell in each if not masker.mapping.is_output(cell.text)]
    fresh = list(dict.fromkeys(fresh))
    try:
        found = masker.finder.find([cell.text for cell in fresh], [cell.column for cell in fresh], masker.hide_foreign)
        return dict(zip(fresh, found, strict=True))
    except ForeignText as error:
        name = next(name for name, each in cells.items() if fresh[error.number] in each)
        raise TagwrightError(
            f"In {name or 'the input'}, {error.quotation} {error.fault} Nothing was written. "
            "Translate it, or add --hide-foreign to hide such sentences whole."
        ) from None


def _renamed(files: dict[str, Path], rename: Callable[[str], str]) -> list[PurePath]:
    return [PurePath(*map(rename, PurePath(name).parts)) for name in files]


def _write(files: dict[str, Path], names: list[PurePath], out: Path | None, change: "Change") -> None:
    from tagwright.io.files import kind_of
    from tagwright.io.output import open_output
    from tagwright.io.texts import DOCUMENTS
    from tagwright.masking.files import rewrite, targets

    for path, target in zip(files.values(), targets(out, names) if out and "" not in files else [out], strict=True):
        if kind_of(path) == "xlsx" and not target and sys.stdout.isatty():
            raise TagwrightError("A workbook cannot be shown here. Name a file with --out.")
        if target and kind_of(target) in DOCUMENTS and not kind_of(target) == kind_of(path) == "xlsx":
            raise TagwrightError(f"{target} would hold plain text. End its name in .txt, or add --format html.")
        with open_output(target) as file:
            for note in rewrite(path, file, change):
                _say(note)


def _write_review(
    cells: dict[str, list["Cell"]],
    found: dict["Cell", list["Entity"]],
    counts: Counter[str],
    out: Path | None,
    model: str,
) -> None:
    """The page shows the real text, so that what was missed can be seen too."""
    from tagwright.document import Document
    from tagwright.highlight import PAGE_START, document_html, page_end
    from tagwright.io.output import open_output

    parts = [PAGE_START]
    for name, each in cells.items():
        for number, cell in enumerate(each):
            document = Document(cell.text, model, "ner", [], found.get(cell, []))
            parts.append(document_html(document, name if name and not number else None))
    with open_output(out) as file:
        file.write("".join([*parts, page_end(counts, model)]).encode(errors="replace"))


def _say(message: str) -> None:
    print(printable(message), file=sys.stderr)
