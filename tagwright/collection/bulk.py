"""Writing any amount of tagged text, in order and in constant memory, in one process or several."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, BinaryIO

from tagwright import highlight
from tagwright.collection.models import load_once
from tagwright.collection.source import Source
from tagwright.collection.store import TagStore
from tagwright.collection.tagging import Batch, Tagging, in_batches
from tagwright.collection.tally import Tally
from tagwright.errors import TagwrightError
from tagwright.io.passage import Passage
from tagwright.io.writers import FORMATS
from tagwright.progress import Progress, no_progress
from tagwright.text.normalise import encodable

if TYPE_CHECKING:
    from tagwright.tagging.tagger import Tagger

_BATCH_CHARACTERS = 100_000
# Output waits this long for a sentence that the model can read; a longer run is bulk, and is flagged.
_HELD_CHARACTERS = 1_000_000
# Enough to know a repeated passage again, and little enough to keep memory flat.
STREAMING_MEMORY_BYTES = 10_000_000


@dataclass(frozen=True, kw_only=True)
class Job:
    """All that a worker needs to know."""

    model: str = "default"
    task: str | None = None
    lang: str = "en"
    decoder: str = "viterbi"
    beam: int = 4
    confidence: bool = False
    labels: tuple[str, ...] = ()
    lemmas: bool = False
    format: str = "jsonl"
    columns: tuple[str, ...] = ()
    keep_columns: tuple[str, ...] = ()
    cache: bool = True

    def tagger(self) -> "Tagger":
        return load_once(self.model, self.task, self.lang, self.decoder, self.beam)

    def store(self) -> TagStore:
        return TagStore(self.cache, STREAMING_MEMORY_BYTES)


_store_of_this_worker = cache(Job.store)


def _render(job: Job, store: TagStore | None, passages: list[Passage]) -> tuple[bytes, Tally]:
    from tagwright.decoding.compiled import collector_paused

    tagger = job.tagger()
    tagging = Tagging(tagger, tagger.chosen_types(job.labels or None), job.confidence, job.lemmas)
    output_format = FORMATS[job.format]
    tally = Tally(tagger.name, tagger.task)
    parts = []
    with collector_paused():
        batch = Batch(passages, [tagging], store or _store_of_this_worker(job), job.cache)
        list(batch.tag_here())
        for passage, document in zip(passages, batch.documents()[0], strict=True):
            tally.count(passage, document)
            if output_format.file_endings == ("csv",) and job.keep_columns:
                # A file may lack some, but every row needs every cell.
                passage = replace(passage, kept=dict.fromkeys(job.keep_columns) | passage.kept)
            parts.append(output_format.write(document, passage))
            if output_format.legend:
                tally.labels += highlight.label_counts(document)
                tally.least_sure += highlight.least_sure(document)
    return encodable("".join(parts)).encode(), tally


def _rendered(job: Job, passages: Iterable[Passage], processes: int) -> Iterator[tuple[bytes, Tally]]:
    batches = in_batches(passages, _BATCH_CHARACTERS)
    if processes == 1:
        yield from map(partial(_render, job, job.store()), batches)
        return
    from tagwright.collection.workers import Workers

    with closing(Workers(processes)) as workers:
        yield from workers.map(partial(_render, job, None), batches)


def write_tagged(
    job: Job,
    source: Source,
    file: BinaryIO,
    *,
    processes: int = 1,
    progress: Progress = no_progress,
    refuse_foreign: bool = True,
) -> Tally:
    """Writes a whole file of results. Text that is all in another script or language is refused, with none written."""
    output_format = FORMATS[job.format]
    total = Tally()
    held = encodable(output_format.heading(job.keep_columns)).encode()
    for output, tally in _rendered(replace(job, cache=job.cache and source.on_disk), source.passages, processes):
        total.add(tally)
        held += output
        if not (refuse_foreign and total.all_foreign) or total.characters > _HELD_CHARACTERS:
            file.write(held)
            held = b""
        progress(total.characters, max(source.size, total.characters))
    if held:
        raise TagwrightError(total.advice())
    if output_format.legend:
        file.write(encodable(output_format.legend(total.labels, total.model, total.least_sure)).encode())
    return total
