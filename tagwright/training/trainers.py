"""The trainer of each family. They stand apart from `models/families.py`, since tagging never needs them."""

from collections.abc import Callable
from functools import partial

from tagwright.errors import TagwrightError, check_choice, needs_extra
from tagwright.models.families import CHAT_FAMILIES
from tagwright.task import task_named
from tagwright.training.classical.counts import train_baseline, train_hmm
from tagwright.training.classical.linear import train_linear
from tagwright.training.classical.settings import bundled_clusters, linear_settings
from tagwright.training.job import Trained, TrainingJob

MOST_LABELS = 1000
FEW_SHOT = "few-shot"
# These train in seconds on a small file.
QUICK_FAMILIES = ("baseline", "hmm", "memm", "crf", FEW_SHOT)
_HASHES = "The folder holds hashes of its training words and sentences: they list none, but can confirm a guess."
_REVEALS = {
    "hmm": f"{_HASHES} It lists the endings that several rare words share.",
    "bilstm": f"{_HASHES} It lists the characters that occur more than once.",
    "bert": "The folder holds hashes of its training sentences: they list none, but can confirm a guess.",
    **dict.fromkeys(CHAT_FAMILIES, "A tuned chat model can repeat its training text. Share it as you would the text."),
}


def _train_linear(job: TrainingJob, *, local: bool) -> Trained:
    return train_linear(job, linear_settings(job, bundled_clusters(job)), local=local)


def _train_few_shot(job: TrainingJob) -> Trained:
    from tagwright.training.few_shot.trainer import train_few_shot

    return train_few_shot(job)


def _train_bilstm(job: TrainingJob) -> Trained:
    with needs_extra("neural", "Training a bilstm model"):
        from tagwright.training.neural.bilstm import train_bilstm
    return train_bilstm(job)


def _train_bert(job: TrainingJob) -> Trained:
    with needs_extra("neural", "Training a bert model"):
        from tagwright.training.neural.bert import train_bert
    return train_bert(job)


TRAINERS: dict[str, Callable[[TrainingJob], Trained]] = {
    "baseline": train_baseline,
    "hmm": train_hmm,
    "memm": partial(_train_linear, local=True),
    "crf": partial(_train_linear, local=False),
    FEW_SHOT: _train_few_shot,
    "bilstm": _train_bilstm,
    "bert": _train_bert,
}


def default_family(task: str, language: str) -> str:
    return FEW_SHOT if task_named(task).marks_spans and language == "en" else "crf"


def what_it_reveals(family: str) -> str:
    """What a reader of a model's folder can learn of its training text."""
    return _REVEALS.get(family, _HASHES)


def fit(family: str, job: TrainingJob) -> Trained:
    check_choice("family", family, TRAINERS)
    if len(job.labels()) > MOST_LABELS:
        raise TagwrightError(
            f"The training data has {len(job.labels()):,} different tags, and the limit is {MOST_LABELS:,}. "
            "Check that the word comes before the tag in the file."
        )
    return TRAINERS[family](job)
