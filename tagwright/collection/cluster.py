"""Bulk tagging on a Dask cluster whose workers share a file system: an output part for each input file.

The output folder's job file records the content of the input and the model that each part comes from. It is written
before any part, and after the parts that it outdates are deleted. So a part that exists is always up to date.
"""

import hashlib
import json
import os
from concurrent.futures import as_completed
from contextlib import closing
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from tagwright.collection.bulk import Job, write_tagged
from tagwright.collection.models import card_bytes
from tagwright.collection.source import Source
from tagwright.collection.tagging import code_stamp
from tagwright.collection.tally import Tally
from tagwright.collection.workers import Workers
from tagwright.errors import TagwrightError
from tagwright.io.atomic import atomic_file, write_atomically
from tagwright.io.files import UnreadableFile
from tagwright.io.inputs import Inputs
from tagwright.io.texts import read_passages
from tagwright.io.writers import FORMATS
from tagwright.progress import Progress

_JOB_FILE = ".job.json"


class _Part(BaseModel):
    source: str
    digest: str


class _JobFile(BaseModel):
    format_version: Literal[1]
    settings: dict[str, Any]
    parts: dict[str, _Part]
    """By their paths within the output folder."""


@dataclass
class ClusterRun:
    tally: Tally = field(default_factory=Tally)
    tagged: int = 0
    already_finished: int = 0
    notes: list[str] = field(default_factory=list)


def tag_part(job: Job, card: bytes, name: str, source: Path, target: Path) -> tuple[Tally | None, list[str]]:
    """The tally, or None for a file that cannot be read, and notes. The part appears only when it is whole."""
    notes: list[str] = []
    passages = read_passages(source, job.columns, name, keep_columns=job.keep_columns, notes=notes)
    try:
        with atomic_file(target) as file:
            tally = write_tagged(job, Source(passages), file, refuse_foreign=False)
            if card_bytes(job.model) != card:
                raise TagwrightError(f"A worker has another model at {job.model} than this run began with. Run again.")
    except UnreadableFile as error:
        return None, [f"Skipped: {error}"]
    return tally, notes


def tag_on_cluster(address: str, job: Job, inputs: Inputs, out: Path, progress: Progress) -> ClusterRun:
    out = out.resolve()
    ending = FORMATS[job.format].file_endings[0]
    names = {f"{_inside(name or path.name)}.{ending}": name for name, path in inputs.files.items()}
    if len(names) < len(inputs.files):
        raise TagwrightError("Two of the inputs would have one part's name. Name each input once.")
    sources = {part: inputs.files[name].resolve() for part, name in names.items()}
    card = card_bytes(job.model)
    model = card + code_stamp() + version("tagwright").encode()
    parts = {part: _Part(source=str(path), digest=_digest(model, names[part], path)) for part, path in sources.items()}
    record = _read_job_file(out, job)
    run = ClusterRun()
    _check_targets(out, record, parts)
    with closing(Workers(0, address)) as workers:
        workers.start()
        _bring_up_to_date(out, record, parts, run.notes)
        due = [part for part in parts if not (out / part).exists()]
        run.already_finished = len(parts) - len(due)
        futures = {workers.submit(tag_part, job, card, names[at], sources[at], out / at): at for at in due}
        for done, future in enumerate(as_completed(futures), 1):
            tally, notes = workers.result(future)
            run.notes += notes
            if tally is None:
                inputs.failed.append(inputs.files[names[futures[future]]])
            else:
                run.tally.add(tally)
                run.tagged += 1
            progress(done, len(due))
    for draft in out.rglob(".*.partial"):  # of workers that were killed
        draft.unlink(missing_ok=True)
    if not run.tagged and not run.already_finished:
        raise TagwrightError(f"No file could be read. {run.notes[-1]}")
    return run


def _check_targets(out: Path, record: _JobFile, parts: dict[str, _Part]) -> None:
    """No part is written over a file that an earlier run did not write, and no input is a part."""
    for part in parts.values():
        if Path(part.source).is_relative_to(out):
            raise TagwrightError(f"The input {part.source} is inside --out {out}. Name another folder with --out.")
    for name in parts:
        if name not in record.parts and os.path.lexists(out / name):
            raise TagwrightError(
                f"{out / name} is not a part of this run's, and would be lost. Move it, or change --out."
            )


def _inside(name: str) -> str:
    """A file's name as a path that stays within the output folder."""
    path = Path(name)
    return Path(*("_up_" if part == ".." else part for part in path.parts if part != path.anchor)).as_posix()


def _digest(model: bytes, name: str, path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, lambda: hashlib.sha256(model + ascii(name).encode())).hexdigest()
    except OSError:
        return ""  # the worker will say what is wrong


def _read_job_file(out: Path, job: Job) -> _JobFile:
    path = out / _JOB_FILE
    settings = json.loads(json.dumps(asdict(job)))
    del settings["cache"]  # which changes no result
    if out.exists() and not out.is_dir():
        raise TagwrightError(f"--out {out} is a file. With --scheduler, name a folder.")
    if not out.exists() or all(each == path for each in out.iterdir()):
        return _JobFile(format_version=1, settings=settings, parts={})
    try:
        record = _JobFile.model_validate(json.loads(path.read_bytes())) if path.exists() else None
    except (ValueError, ValidationError):
        raise TagwrightError(
            f"{path} is damaged or from another release, so the parts cannot be checked. Name a new folder with --out."
        ) from None
    if record is None or record.settings != settings:
        raise TagwrightError(
            f"{out} holds files that a run with these settings did not write. Name a new folder with --out."
        )
    return record


def _bring_up_to_date(out: Path, record: _JobFile, parts: dict[str, _Part], notes: list[str]) -> None:
    others = {name: part for name, part in record.parts.items() if name not in parts}
    deleted = [name for name, part in others.items() if not Path(part.source).exists()]
    changed = [name for name in parts if name not in record.parts or record.parts[name].digest != parts[name].digest]
    for name in changed + deleted:
        (out / _inside(name)).unlink(missing_ok=True)
    for name in deleted:
        del others[name]
    if deleted:
        notes.append(f"Removed {len(deleted)} part(s) whose input is gone, such as {deleted[0]}.")
    if others:
        notes.append(f"Left {len(others)} part(s) of inputs that this run did not name, such as {next(iter(others))}.")
    record.parts = others | parts
    write_atomically(out / _JOB_FILE, json.dumps(record.model_dump()))
