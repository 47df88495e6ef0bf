"""Bulk tagging on a Dask cluster whose workers share a file system: an output part for each input file."""

import json
from dataclasses import asdict
from pathlib import Path

from distributed import Client, KilledWorker, as_completed

from tagwright.errors import TagwrightError
from tagwright.io.atomic import atomic_file
from tagwright.io.writers import FORMATS
from tagwright.progress import Progress
from tagwright.tagging.bulk import Job, Tally, passages_of, rendered

_JOB_FILE = ".job.json"
_CONNECT_SECONDS = 15


def tag_part(job: Job, name: str, source: Path, target: Path) -> Tally:
    """The part appears only when it is whole, so a worker that dies leaves nothing that looks finished."""
    total = Tally()
    with atomic_file(target) as file:
        file.write(FORMATS[job.format].heading.encode())
        for output, tally in rendered(job, passages_of({name: source}, job.column)):
            file.write(output)
            total.add(tally)
    return total


def tag_on_cluster(address: str, job: Job, files: dict[str, Path], out: Path, progress: Progress) -> tuple[Tally, int]:
    """The tally of the parts tagged now, and how many were already finished."""
    _claim(out, job)
    ending = "txt" if job.format in ("text", "colour") else job.format
    targets = {name: out.resolve() / f"{_inside(name or path.name)}.{ending}" for name, path in files.items()}
    due = [
        name
        for name, path in files.items()
        if not targets[name].exists() or targets[name].stat().st_mtime < path.stat().st_mtime
    ]
    total = Tally()
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError):
        raise TagwrightError(
            f"Cannot reach a Dask scheduler at {address}. Check --scheduler, such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        parts = [client.submit(tag_part, job, name, files[name].resolve(), targets[name], pure=False) for name in due]
        try:
            for done, (_, tally) in enumerate(as_completed(parts, with_results=True), 1):
                total.add(tally)
                progress(done, len(due))
        except KilledWorker:
            raise TagwrightError(
                "Workers kept dying on one part, perhaps for lack of memory. Finished parts are kept; run again."
            ) from None
    for leftover in out.rglob(".*.partial"):
        leftover.unlink(missing_ok=True)
    return total, len(files) - len(due)


def _inside(name: str) -> Path:
    """A file's name as a path that stays within the output folder."""
    return Path(*(part.replace("..", "_up_") for part in Path(name).parts if part != Path(name).anchor))


def _claim(out: Path, job: Job) -> None:
    """Parts are skipped only if the same settings made them."""
    path = out / _JOB_FILE
    if path.exists() and json.loads(path.read_bytes()) == asdict(job):
        return
    if out.exists() and any(each != path for each in out.iterdir()):
        raise TagwrightError(
            f"{out} holds files that a run with these settings did not write. Name a new folder with --out."
        )
    out.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(asdict(job)), encoding="utf-8")
