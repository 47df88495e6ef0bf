"""The passages of one file, whatever its kind. To add a kind, write its reader and add a row to `READERS`."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.io.documents.bounded import read_bounded
from tagwright.io.files import UnreadableFile, kind_of, open_bytes, read_lines
from tagwright.io.passage import LONGEST_PASSAGE, Passage, last_pause
from tagwright.io.tables.columns import Columns
from tagwright.io.tables.delimited import table_passages
from tagwright.io.tables.records import record_passages
from tagwright.io.tables.sheets import sheet_passages

# Takes a file, its name in results, the columns to read, and a list to which it adds what it passed over.
Reader = Callable[[Path, str, Columns, list[str]], Iterator[Passage]]

DOCUMENTS = ("pdf", "docx", "xlsx", "html", "htm", "xhtml", "eml")
_NOT_GZIPPED = ("pdf", "docx", "xlsx")
_MOST_MEGABYTES = 100  # of a web page or a mail
_BLOCK_CHARACTERS = 100_000
_BETWEEN_PARAGRAPHS = "\n\n"


def entries_under(folder: str | Path) -> Iterator[os.DirEntry[str]]:
    """Everything in a folder and those below it, in name order, less what is hidden. Links are not entered."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        raise TagwrightError(f"Cannot list {folder}: {error.strerror}. Check its permissions.") from None
    for entry in entries:
        if entry.name.startswith((".", "~$")):  # the second is Office's lock on a file that is open
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from entries_under(entry.path)
        else:
            yield entry


def files_under(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files to read, and those of other kinds."""
    readable, others = [], []
    for entry in entries_under(folder):
        path = Path(entry.path)
        if kind_of(path) in READABLE and os.path.isfile(entry):  # noqa: PTH113
            readable.append(path)
        else:
            others.append(path)
    if not readable:
        raise TagwrightError(f"{folder} holds no file that ends in .{', .'.join(READABLE)}. Name another folder.")
    return readable, others


def read_passages(
    path: Path,
    column: str | Sequence[str] | None = None,
    name: str = "",
    kind: str | None = None,
    *,
    keep_columns: Sequence[str] = (),
    notes: list[str] | None = None,
) -> Iterator[Passage]:
    """`column` names one or more columns of a table, or fields of a record. A file of no known kind is plain text."""
    kind = kind or kind_of(path)
    if kind in _NOT_GZIPPED and path.suffix.lower() == ".gz":
        raise UnreadableFile(f"{path} is a gzipped .{kind} file. Unpack it first.")
    named = [column] if isinstance(column, str) else column or ()
    columns = Columns(tuple(filter(None, named)), tuple(keep_columns))
    for passage in READERS.get(kind, _plain_text)(path, name, columns, [] if notes is None else notes):
        yield from passage.in_parts()


def _plain_text(path: Path, name: str, columns: Columns, notes: list[str]) -> Iterator[Passage]:
    """Blocks are cut at a blank line where there is one, so that tags are those of the whole text."""
    pending: list[str] = []
    size, offset, line = 0, 0, 1
    for piece in read_lines(path, _BLOCK_CHARACTERS):
        pending.append(piece)
        size += len(piece)
        is_blank = piece.isspace()
        if size >= (_BLOCK_CHARACTERS if is_blank else LONGEST_PASSAGE - _BLOCK_CHARACTERS):
            text = "".join(pending)
            cut = len(text) if is_blank else last_pause(text)
            yield Passage(text[:cut], name, offset=offset, line=line, continues=offset > 0)
            offset += cut
            line += text.count("\n", 0, cut)
            pending = [text[cut:]]
            size = len(text) - cut
    if size or not offset:
        yield Passage("".join(pending), name, offset=offset, line=line, continues=offset > 0)


def _pdf(path: Path, name: str, columns: Columns, notes: list[str]) -> Iterator[Passage]:
    continues = False
    for number, paragraphs in enumerate(read_bounded(path, notes, "pdf:pdf_pages", path), 1):
        offset = 0
        for text in paragraphs:
            yield Passage(text, name, offset=offset, page=number, continues=continues)
            offset += len(text) + len(_BETWEEN_PARAGRAPHS)
            continues = True


def _prose(reader: str, path: Path, name: str, columns: Columns, notes: list[str]) -> Iterator[Passage]:
    source: Path | bytes = path
    if kind_of(path) != "docx":  # read here, since it may be gzipped, or come down a pipe that only we can read
        with open_bytes(path) as file:
            source = b"".join(islice(iter(lambda: file.read(10**6), b""), _MOST_MEGABYTES + 1))
        if len(source) > _MOST_MEGABYTES * 10**6:
            raise UnreadableFile(f"{path} holds more than the limit of {_MOST_MEGABYTES} MB for its kind. Split it.")
    row = 0
    for row, text in enumerate(read_bounded(path, notes, reader, source), 1):
        yield Passage(text, name, row, in_prose=True, continues=row > 1)
    if not row:
        raise UnreadableFile(f"{path} holds no text. If its words are in scanned pictures, run OCR on them first.")


READERS: dict[str, Reader] = {
    **dict.fromkeys(("txt", "text", "md", "markdown"), _plain_text),
    **dict.fromkeys(("csv", "tsv"), table_passages),
    **dict.fromkeys(("jsonl", "ndjson"), record_passages),
    **dict.fromkeys(("html", "htm", "xhtml"), partial(_prose, "web:page_paragraphs")),
    "pdf": _pdf,
    "docx": partial(_prose, "word:word_paragraphs"),
    "xlsx": sheet_passages,
    "eml": partial(_prose, "mail:mail_paragraphs"),
}
READABLE = tuple(READERS)
