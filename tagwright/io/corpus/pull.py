"""Fetching an open corpus from its pinned source."""

import gzip
import hashlib
import http.client
import io
import os
import re
import urllib.request
import zipfile
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from urllib.parse import quote

from tagwright.errors import TagwrightError, check_choice
from tagwright.io.atomic import write_atomically
from tagwright.io.corpus.sources import Converted, Source, cannot_be_fetched, sources, split_path
from tagwright.progress import Progress, no_progress

MIRROR_VARIABLE = "TAGWRIGHT_CORPORA_MIRROR"
_FILES = "https://raw.githubusercontent.com"
_ARCHIVES = "https://codeload.github.com"
_TIMEOUT_SECONDS = 60
_UNITS_OF = {"train": range(7), "dev": range(7, 8), "test": range(8, 10)}


def pull(name: str, progress: Progress = no_progress) -> list[Path]:
    """Each split's file. One that is already there is kept; one that fails its checksum is never written."""
    check_choice("corpus", name, sources())
    source = sources()[name]
    if isinstance(source, Converted):
        raise cannot_be_fetched(name, source, source.splits[0])
    mirror = os.environ.get(MIRROR_VARIABLE, "").rstrip("/")

    @cache
    def fetch(path: str) -> bytes:
        if not path:
            return _download(f"{mirror or _ARCHIVES}/{source.repository}/zip/{source.commit}")
        return _download(f"{mirror or _FILES}/{source.repository}/{source.commit}/{quote(path)}")

    for done, (split, about) in enumerate(source.splits.items(), 1):
        if not (path := split_path(name, split)).exists():
            content = _joined(source, split, fetch)
            if (found := hashlib.sha256(content).hexdigest()) != about.sha256:
                raise TagwrightError(
                    f"The {split} split of {name} has the checksum {found[:12]}…, not {about.sha256[:12]}…, "
                    "and was not saved. "
                    "Try again; if it repeats, the source or the mirror has changed."
                )
            if source.split_by:
                content = _share(content, split, source.split_by)
            write_atomically(path, gzip.compress(content))
        progress(done, len(source.splits))
    return [split_path(name, split) for split in source.splits]


def _download(url: str) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            return bytes(response.read())
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise TagwrightError(
            f"Cannot fetch {url}: {error}. Check the network, or name a mirror in {MIRROR_VARIABLE}."
        ) from None


def _joined(source: Source, split: str, fetch: Callable[[str], bytes]) -> bytes:
    names = source.splits[split].files
    if source.index:
        sections = re.split(r"(?m)^#+ *(\w+).*$", fetch(source.index).decode("utf-8", "replace"))
        under_heading = dict(zip(map(str.lower, sections[1::2]), sections[2::2], strict=True))
        listed = re.findall(r"\w+", under_heading.get(split, ""))
        names = sorted(each for each in set(listed) if any(fnmatchcase(each, pattern) for pattern in names))
    paths = [source.file_pattern.format(name) for name in names]
    if source.archive is None:
        return b"".join(map(fetch, paths))
    try:
        with zipfile.ZipFile(io.BytesIO(fetch(source.archive))) as archive:
            members = sorted(each for each in archive.namelist() if not each.startswith("__MACOSX"))
            return b"".join(
                archive.read(member) for pattern in paths for member in members if fnmatchcase(member, pattern)
            )
    except zipfile.BadZipFile:
        raise TagwrightError(f"The archive from {source.repository} is damaged. Try again.") from None


def _share(content: bytes, split: str, split_by: str) -> bytes:
    """The part of an undivided corpus that belongs to a split."""
    kept = []
    unit = -1
    for number, sentence in enumerate(content.strip(b"\n").split(b"\n\n")):
        opens_unit = b"# newdoc" in sentence if split_by == "document" else number % 10 == 0
        if opens_unit:
            unit += 1
        if unit % 10 in _UNITS_OF[split]:
            kept.append(sentence + b"\n\n")
    return b"".join(kept)
