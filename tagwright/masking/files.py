"""Copies of files with their text changed. A table keeps its shape, and a document comes out as plain text."""

import codecs
import io
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import BinaryIO

from tagwright.errors import TagwrightError
from tagwright.io.files import kind_of, open_bytes
from tagwright.io.tables.whole import TABLES, Cell, Change, rewrite_table
from tagwright.io.texts import DOCUMENTS, read_passages


def is_document(path: PurePath) -> bool:
    return kind_of(Path(path)) in DOCUMENTS and kind_of(Path(path)) not in TABLES


def rewrite(path: Path, out: BinaryIO, change: Change) -> list[str]:
    """Gives notes on what could not be read."""
    if kind_of(path) in TABLES:
        return rewrite_table(path, out, change)
    notes: list[str] = []
    texts = change([Cell(passage.text, "") for passage in read_passages(path, notes=notes)])
    if is_document(path):
        texts = ["\n\n".join(texts), "\n"]
    else:
        with open_bytes(path) as file:
            out.write(codecs.BOM_UTF8 if file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8 else b"")
    out.writelines(text.encode(errors="replace") for text in texts)
    return notes


def cells_of(path: Path) -> list[Cell]:
    """Everything that `rewrite` would offer for a change."""
    found: list[Cell] = []

    def collect(cells: list[Cell]) -> list[str]:
        found.extend(cells)
        return [cell.text for cell in cells]

    rewrite(path, io.BytesIO(), collect)
    return found


def targets(folder: Path, names: Iterable[PurePath]) -> list[Path]:
    """Where the copies of the files with these names go."""
    paths = [folder / (f"{name}.txt" if is_document(name) else name) for name in names]
    seen = set()
    for path in paths:
        if path in seen:
            raise TagwrightError(f"Two files would be written to {path}. Rename one of them.")
        seen.add(path)
    return paths
