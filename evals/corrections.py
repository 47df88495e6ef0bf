"""Which of a run's sentences go to the user to correct: a sample of unlabelled text, and the disagreements."""

import random
from dataclasses import replace
from pathlib import Path

from tagwright.evals.dataset import Dataset
from tagwright.evals.systems import System
from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sentence import to_iob2
from tagwright.task import task_named
from tagwright.training.labels_file import labeller_of, write_for_correction

# Unless a model was paid for more: those are all kept.
_SENTENCES = 200


def write_sample(folder: Path, dataset: Dataset, systems: list[System], seed: int) -> Path | None:
    """None if no system tagged anything."""
    every_position = range(len(dataset.sentences))
    tagged = [at for at in every_position if any(system.outcomes[at].is_scored for system in systems)]
    if not any(system.client for system in systems):
        tagged = sorted(random.Random(seed).sample(tagged, min(_SENTENCES, len(tagged))))
    return _write(folder / "to_correct.tsv", dataset, systems, tagged)


def write_disagreements(folder: Path, dataset: Dataset, systems: list[System]) -> Path | None:
    disputed = [
        position
        for position in range(len(dataset.sentences))
        if len({tuple(tags) for tags in _taggings(dataset, systems, position).values()}) > 1
    ]
    return _write(folder / "disagreements.tsv", dataset, systems, disputed)


def _write(path: Path, dataset: Dataset, systems: list[System], positions: list[int]) -> Path | None:
    if not positions:
        return None
    # An LLM's labels come first: they were paid for, and they may have types that no tagger has.
    sources = sorted(systems, key=lambda system: system.client is None)
    sentences, notes = zip(*(_with_notes(dataset, sources, position) for position in positions), strict=True)
    labeller = labeller_of(Path(dataset.spec.path)) if dataset.labelled else sources[0].name
    return write_for_correction(path, sentences, labeller, notes)


def _with_notes(dataset: Dataset, sources: list[System], position: int) -> tuple[TaggedSentence, dict[str, str]]:
    """A sentence that the first system could not tag stays in: leaving it out would flatter that system."""
    sentence = dataset.sentences[position]
    taggings = _taggings(dataset, sources, position)
    tags = sentence.tags
    notes = {}
    if not tags and taggings:
        source, tags = next(iter(taggings.items()))
        notes["labels"] = "" if source == sources[0].name else f"model-labelled by {source}"
    elif not tags:
        tags = _with_gaps_filled(dataset, sources[0].outcomes[position].parsed.tags)
        notes["labels"] = "incomplete; no system gave each word a tag"
    for number, (name, theirs) in enumerate(taggings.items(), 1):
        other = [f"{word}/{tag}" for word, tag, kept in zip(sentence.words, theirs, tags, strict=True) if tag != kept]
        notes[f"system_{number}"] = f"{name} has {' '.join(other)}" if other else ""
    return replace(sentence, tags=tags), notes


def _taggings(dataset: Dataset, systems: list[System], position: int) -> dict[str, list[str]]:
    usable = (system for system in systems if system.is_usable(position))
    return {system.name: dataset.scored_tags(system.outcomes[position].parsed.tags) for system in usable}


def _with_gaps_filled(dataset: Dataset, tags: list[str]) -> list[str]:
    asked = {tag.name for tag in dataset.tags}
    if task_named(dataset.task).marks_spans:
        return to_iob2([tag if tag[:2] in ("B-", "I-") and tag[2:] in asked else "O" for tag in tags])
    return [tag if tag in asked else "X" for tag in tags]
