"""Cross-validation: each part of a labelled file is scored by systems that know only the other parts."""

from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.io.corpus import TaggedSentence
from tagwright.tagging.loading import load
from tagwright.tagging.tagger import Tagger
from tagwright.training.cross_validation import consecutive_folds, hold_out
from tagwright.training.job import TrainingJob
from tagwright.training.train import corpus_use, train


def assign_folds(sentences: list[TaggedSentence], count: int) -> list[int]:
    """The fold of each sentence. Documents stay whole, or else runs of neighbours."""
    folds = consecutive_folds(sentences, count)
    if len(folds) < count:
        raise TagwrightError(f"These {len(sentences)} sentences cannot fill {count} folds. Lower --folds.")
    fold_of = {index: fold for fold, indices in enumerate(folds) for index in indices}
    return [fold_of[index] for index in range(len(sentences))]


def train_for_fold(
    family: str, task: str, language: str, sentences: list[TaggedSentence], seed: int, folder: Path
) -> Tagger:
    """As `tagwright train` would, with its dev sentences taken from those it may learn from."""
    if len(sentences) < 2:
        raise TagwrightError(f"The other folds leave {family} under two sentences to learn from. Label more.")
    learnt, dev = hold_out(sentences, seed)
    job = TrainingJob(task=task, train=learnt, dev=dev, language=language, seed=seed)
    train(family, job, folder, [corpus_use("the other folds", learnt)], "held out")
    return load(folder)
