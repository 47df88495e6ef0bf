"""The passages of one file, whatever its kind. To add a kind, write its reader and add a row to `READERS`."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.io.documents.limits import reporting_damage
from tagwright.io.files import UnreadableFile, kind_of, read_lines
from tagwright.io.passage import LONGEST_PASSAGE, Passage, last_pause
from tagwright.io.tables.columns import Columns
from tagwright.io.tables.delimited import table_passages
from tagwright.io.tables.records import record_passages

# Takes a file, its name in results, the columns to read, and a list to which it adds what it passed over.
Reader = Callable[[Path, str, Columns, list[str]], Iterator[Passage]]

RECORDS = ("jsonl", "ndjson")
DOCUMENTS = ("pdf", "docx", "xlsx", "html", "htm", "xhtml", "eml")
_NOT_GZIPPED = ("pdf", "docx", "xlsx")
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
    from tagwright.io.documents.pdf import pdf_pages

    with reporting_damage(path):
        pages = pdf_pages(path, notes)
    continues = False
    for number, paragraphs in enumerate(pages, 1):
        offset = 0
        for text in paragraphs:
            yield Passage(text, name, offset=offset, page=number, continues=continues)
            offset += len(text) + len(_BETWEEN_PARAGRAPHS)
            continues = True


def _word(path: Path, name: str, columns: Columns, notes: list[str]) -> Iterator[Passage]:
    from tagwright.io.documents.word import word_paragraphs

    with reporting_damage(path):
        return _numbered(path, name, word_paragraphs(path))


def _web_page(path: Path, name: str, columns: Columns, notes: list[str]) -> Iterator[Passage]:
    from tagwright.io.documents.web import page_paragraphs

    with reporting_damage(path):
        return _numbered(path, name, page_paragraphs(path))


def _mail(path: Path, name: str, columns: Columns, notes: list[str]) -> Iterator[Passage]:
    from tagwright.io.documents.mail import mail_paragraphs

    with reporting_damage(path):
        return _numbered(path, name, mail_paragraphs(path, notes))


def _workbook(path: Path, name: str, columns: Columns, notes: list[str]) -> Iterator[Passage]:
    from tagwright.io.tables.sheets import sheet_passages

    return sheet_passages(path, name, columns, notes)


def _numbered(path: Path, name: str, paragraphs: list[str]) -> Iterator[Passage]:
    if not paragraphs:
        raise UnreadableFile(f"{path} holds no text. If its words are in scanned pictures, run OCR on them first.")
    return (Passage(text, name, row, in_prose=True, continues=row > 1) for row, text in enumerate(paragraphs, 1))


READERS: dict[str, Reader] = {
    **dict.fromkeys(("txt", "text", "md", "markdown"), _plain_text),
    **dict.fromkeys(("csv", "tsv"), table_passages),
    **dict.fromkeys(RECORDS, record_passages),
    **dict.fromkeys(("html", "htm", "xhtml"), _web_page),
    "pdf": _pdf,
    "docx": _word,
    "xlsx": _workbook,
    "eml": _mail,
}
READABLE = tuple(READERS)
