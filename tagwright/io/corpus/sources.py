"""The open corpora: where each comes from, under which licence, and where a fetched copy lies."""

import os
from functools import cache
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import BaseModel, TypeAdapter

from tagwright.errors import TagwrightError, check_choice


class Split(BaseModel):
    files: list[str]
    """Joined in this order. With an `index` or an `archive` they are patterns, matched in name order."""
    sha256: str
    """Of the joined files."""


class Corpus(BaseModel):
    task: Literal["pos", "ner", "sentiment", "text", "names"]
    language: str
    """An ISO 639 code; "mul" for a list of names from many languages."""
    domain: str
    licence: str
    credit: str
    extension: str


class Converted(Corpus):
    """A corpus that was converted or filtered from its upstream files, so no download gives it."""

    upstream: str
    conversion: str
    splits: list[str]
    """For a list of names, the names of its tables."""


class Source(Corpus):
    """A corpus that `pull` fetches, byte for byte."""

    repository: str
    commit: str
    splits: dict[str, Split]
    file_pattern: str = "{}"
    index: str | None = None
    """A Markdown file that lists each split's documents under a heading."""
    archive: str | None = None
    """A zip file that holds the files; "" is the whole repository."""
    split_by: Literal["document", "ten sentences"] | None = None
    """For a corpus with no splits of its own: of every ten such units, 7 are train, 1 dev and 2 test."""


@cache
def sources() -> dict[str, Source | Converted]:
    listing = Path(__file__).with_name("sources.json").read_bytes()
    return TypeAdapter(dict[str, Source | Converted]).validate_json(listing)


def corpora_folder() -> Path:
    """It holds each corpus as NAME/SPLIT.EXTENSION.gz."""
    return Path(os.environ.get("TAGWRIGHT_CORPORA") or user_data_path("tagwright") / "corpora")


def split_path(name: str, split: str) -> Path:
    return corpora_folder() / name / f"{split}.{sources()[name].extension}.gz"


def corpus_name(reference: str | Path) -> str | None:
    """The open corpus that NAME or NAME:SPLIT stands for. A file of the same name comes first."""
    name = str(reference).partition(":")[0]
    return name if name in sources() and not Path(reference).is_file() else None


def locate(reference: str | Path, default_split: str) -> Path:
    """A file's own path, or that of a fetched corpus given as NAME or NAME:SPLIT."""
    if (name := corpus_name(reference)) is None:
        return Path(reference)
    split = str(reference).partition(":")[2] or default_split
    check_choice(f"split of {name},", split, sources()[name].splits)
    path = split_path(name, split)
    if path.is_file():
        return path
    source = sources()[name]
    if isinstance(source, Converted):
        raise cannot_be_fetched(name, source, split)
    raise TagwrightError(f"{name} has not been fetched: there is no {path}. Run `tagwright data pull {name}`.")


def cannot_be_fetched(name: str, source: Converted, split: str) -> TagwrightError:
    return TagwrightError(
        f"`tagwright data pull` cannot fetch {name}, since it is converted from its source: {source.conversion}. "
        f"Make it from {source.upstream} and save it as {split_path(name, split)}, "
        "or set TAGWRIGHT_CORPORA to a folder that holds it."
    )


def known_corpus(reference: str | Path) -> str | None:
    """As `corpus_name`, and also for a file that lies as a fetched one does, such as ud-en-ewt/dev.conllu.gz."""
    path = Path(reference).absolute()
    laid_out = path.parent.name in sources() and path.name.partition(".")[0] in sources()[path.parent.name].splits
    return corpus_name(reference) or (path.parent.name if laid_out else None)
