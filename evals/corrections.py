"""For text with no labels: a file of the systems' own tags, which the user corrects and then scores against."""

import hashlib
import random
import re
from itertools import count
from pathlib import Path

from tagwright.evals.dataset import Dataset
from tagwright.evals.systems import System
from tagwright.io.atomic import write_atomically
from tagwright.io.corpus.sentence import to_iob2
from tagwright.prompts.tagging.labeller import UNANSWERED
from tagwright.task import task_named
from tagwright.text.normalise import encodable, printable

# Unless a model was paid for more: those are all kept.
_SENTENCES = 200
# A spreadsheet would run such a cell, so it gets an apostrophe. The reader takes that off where it sees the mark.
_FORMULA = re.compile(r"'*[=+@-]")
_ESCAPE_MARK = "# formulas = escaped"


def write_for_correction(folder: Path, dataset: Dataset, systems: list[System], seed: int) -> Path | None:
    """No file is ever replaced, since it may hold corrections. None if no system tagged anything."""
    # An LLM's labels come first: they were paid for, and they may have types that no tagger has.
    sources = sorted(systems, key=lambda system: system.client is None)
    tagged = [
        position
        for position in range(len(dataset.sentences))
        if any(system.outcomes[position].status not in UNANSWERED for system in sources)
    ]
    if not tagged:
        return None
    if sources[0].client is None:
        tagged = sorted(random.Random(seed).sample(tagged, min(_SENTENCES, len(tagged))))
    body = encodable("\n".join(_block(dataset, sources, position) for position in tagged))
    stamp = f"# sample = {hashlib.sha256(body.encode()).hexdigest()[:16]}"
    heading = f"# labels = model-labelled by {_one_line(sources[0].name)}; correct each tag before scoring against it"
    for number in count(1):
        path = folder / ("to_correct.tsv" if number == 1 else f"to_correct-{number}.tsv")
        if not path.exists():
            write_atomically(path, f"{heading}\n{stamp}\n{_ESCAPE_MARK}\n{body}")
            break
        if stamp.encode() in path.read_bytes():
            break
    return path


def _block(dataset: Dataset, sources: list[System], position: int) -> str:
    """A sentence that the first system could not tag stays in: leaving it out would flatter that system."""
    lines = []
    source = next((system for system in sources if system.is_usable(position)), None)
    if source is None:
        lines.append("# labels = incomplete; no system gave each word a tag")
        tags = _with_gaps_filled(dataset, sources[0].outcomes[position].parsed.tags)
    else:
        tags = source.outcomes[position].parsed.tags
        if source is not sources[0]:
            lines.append(f"# labels = model-labelled by {_one_line(source.name)}")
    for word, tag in zip(dataset.sentences[position].words, tags, strict=True):
        lines.append(f"{_escaped(word)}\t{_escaped(tag)}")
    return "".join(f"{line}\n" for line in lines)


def _with_gaps_filled(dataset: Dataset, tags: list[str]) -> list[str]:
    asked = {tag.name for tag in dataset.tags}
    if task_named(dataset.task).marks_spans:
        return to_iob2([tag if tag[:2] in ("B-", "I-") and tag[2:] in asked else "O" for tag in tags])
    return [tag if tag in asked else "X" for tag in tags]


def _escaped(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _one_line(name: str) -> str:
    return " ".join(printable(encodable(name)).split())
