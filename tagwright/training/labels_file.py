"""A file of labels for a person to correct, and then give to `tagwright train` or `tagwright eval`."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from tagwright.io.atomic import write_atomically
from tagwright.io.corpus import TaggedSentence
from tagwright.io.files import read_lines
from tagwright.text.normalise import encodable, printable

# The second form is in files that release 0.1.0 wrote. A spreadsheet may add quotes and empty cells.
_LABELLER = re.compile(r'"?# (?:labels = model-labelled by (.+);|model_labelled = (.+))')
# A spreadsheet would run such a cell, so it gets an apostrophe. The reader takes that off where it sees the mark.
_FORMULA = re.compile(r"'*[=+@-]")
_ESCAPE_MARK = "# formulas = escaped"


def write_for_correction(
    path: Path, sentences: Sequence[TaggedSentence], labeller: str | None, notes: Sequence[Mapping[str, str]] = ()
) -> Path:
    """`notes` are each sentence's comments. A file may hold corrections, so other content goes to NAME-2 and so on."""
    lines = []
    document = None
    for sentence, own_notes in zip(sentences, notes or [{}] * len(sentences), strict=True):
        opening = sentence.document if sentence.document != document else None
        document = sentence.document
        comments = {"newdoc id": opening, "text": sentence.text, **own_notes}
        lines += [_one_line(f"# {name} = {value}") for name, value in comments.items() if value]
        lines += [f"{_escaped(word)}\t{_escaped(tag)}" for word, tag in zip(sentence.words, sentence.tags, strict=True)]
        lines.append("")
    source = f"model-labelled by {labeller}; correct each tag before you use it" if labeller else "the data's own"
    body = encodable("\n".join(lines))
    stamp = f"# sample = {hashlib.sha256(encodable(source + body).encode()).hexdigest()[:16]}"
    for number in count(1):
        numbered = path if number == 1 else path.with_stem(f"{path.stem}-{number}")
        if not numbered.exists():
            write_atomically(numbered, f"# labels = {_one_line(source)}\n{stamp}\n{_ESCAPE_MARK}\n{body}")
            break
        if numbered.is_file() and stamp.encode() in numbered.read_bytes():
            break
    return numbered


def write_labels(model_folder: Path, sentences: list[TaggedSentence], labeller: str) -> Path:
    """Beside the folder, since that may be shared and this holds the user's text."""
    folder = model_folder.resolve() if model_folder.name in ("", "..") else model_folder
    return write_for_correction(folder.with_name(f"{folder.name}.labels.tsv"), sentences, labeller)


def labeller_of(path: Path) -> str | None:
    """The model that wrote a file's labels, if the file's first line says so."""
    first_line = next(iter(read_lines(path)), "") if path.is_file() else ""
    marked = _LABELLER.match(first_line)
    return (marked[1] or marked[2]).strip() if marked else None


def _escaped(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _one_line(text: str) -> str:
    return " ".join(printable(encodable(text)).split())
