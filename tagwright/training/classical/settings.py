"""The features and word clusters that a user's own CRF or MEMM is trained with."""

from tagwright.models.catalogue import bundled
from tagwright.models.classical.lexicon import Lexicon
from tagwright.models.folder import read_tensors
from tagwright.task import task_named
from tagwright.training.classical import templates
from tagwright.training.classical.linear import LinearSettings
from tagwright.training.job import TrainingJob, scripts_of

_LITTLE_WORDS = 50_000


def bundled_clusters(job: TrainingJob) -> Lexicon:
    """Those of the bundled CRF for the job's language, or else for its script, unless that is Latin."""
    script = scripts_of([sentence.words for sentence in job.train])[:1]
    crfs = [(folder, card) for folder, card in bundled().items() if card.family == "crf"]
    fitting = [each for each in crfs if each[1].language == job.language] or [
        each for each in crfs if each[1].scripts[:1] == script != ["Latin"]
    ]
    fitting.sort(key=lambda each: job.task not in each[1].tasks)
    return Lexicon.from_tensors(read_tensors(*fitting[0])) if fitting else Lexicon.empty()


def linear_settings(job: TrainingJob, clusters: Lexicon) -> LinearSettings:
    if task_named(job.task).marks_spans:
        return LinearSettings(templates.ENTITIES, clusters)
    if sum(len(sentence.words) for sentence in job.train) < _LITTLE_WORDS:
        return LinearSettings(templates.PARTS_OF_SPEECH_FROM_LITTLE, clusters)
    return LinearSettings(templates.PARTS_OF_SPEECH, clusters, sparsity=0.3)
