"""A file of labels that a model wrote, for a person to correct and give to `tagwright train`."""

import re
from itertools import count
from pathlib import Path

from tagwright.io.atomic import write_atomically
from tagwright.io.corpus import TaggedSentence
from tagwright.io.files import read_lines
from tagwright.text.normalise import encodable

_MARK = "# model_labelled = "


def write_labels(model_folder: Path, sentences: list[TaggedSentence], labeller: str) -> Path:
    """Beside the folder, since that may be shared and this holds the user's text. No other file is replaced."""
    blocks = [
        "".join(f"{word}\t{tag}\n" for word, tag in zip(each.words, each.tags, strict=True)) for each in sentences
    ]
    content = encodable(f"{_MARK}{labeller}\n" + "\n".join(blocks)).encode()
    folder = model_folder.resolve() if model_folder.name in ("", "..") else model_folder
    endings = (f"-{number}" if number > 1 else "" for number in count(1))
    paths = (folder.with_name(f"{folder.name}.labels{ending}.tsv") for ending in endings)
    path = next(each for each in paths if not each.exists() or (each.is_file() and each.read_bytes() == content))
    write_atomically(path, content)
    return path


def labeller_of(path: Path) -> str | None:
    """The model that wrote a file's labels, if the file's first line says so."""
    first_line = next(iter(read_lines(path)), "") if path.is_file() else ""
    marked = re.match(f"{_MARK}(.+)", first_line)
    return marked[1].strip() if marked else None
