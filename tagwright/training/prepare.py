"""From the files and corpora that a user names to a training job."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sources import known_corpus, locate, sources
from tagwright.models.card import CorpusUse
from tagwright.tagging.corpus import read_corpus
from tagwright.training.job import TrainingJob
from tagwright.training.labels_file import labeller_of
from tagwright.training.train import can_cross_validate, corpus_use, hold_out, likely_language
from tagwright.training.trainers import default_family

CROSS_VALIDATED = "cross-validation"
HELD_OUT = "held out from training"


@dataclass(frozen=True, kw_only=True)
class TrainingFiles:
    """Each is a labelled file or an open corpus's name."""

    train: Sequence[str]
    dev: str | None = None
    task: str
    language: str | None = None
    tag_names: Sequence[str] | None = None
    limit: int | None = None
    """Of the sentences to learn from."""

    def read(self, name: str, split: str) -> list[TaggedSentence]:
        return read_corpus(locate(name, split), self.task, lang=self.language or "en", tag_names=self.tag_names)


@dataclass(frozen=True)
class Prepared:
    family: str
    job: TrainingJob
    corpora: list[CorpusUse]
    dev_name: str


def dev_name_of(dev: str) -> str:
    path = locate(dev, "dev")
    corpus = known_corpus(dev)
    return f"{corpus} {path.name.partition('.')[0]}" if corpus else path.name


def prepare(files: TrainingFiles, family: str | None, seed: int) -> Prepared:
    parts = [(name, files.read(name, "train")) for name in files.train]
    sentences = [sentence for _, part in parts for sentence in part]
    corpus = known_corpus(files.train[0])
    language = files.language or (
        sources()[corpus].language if corpus else likely_language([sentence.words for sentence in sentences])
    )
    family = family or default_family(files.task, language)

    dev: list[TaggedSentence] = []
    dev_name = CROSS_VALIDATED
    if files.dev:
        dev = files.read(files.dev, "dev")
        dev_name = dev_name_of(files.dev)
    elif not can_cross_validate(family, sentences):
        sentences, dev = hold_out(sentences, seed)
        dev_name = HELD_OUT
    if files.limit and files.limit < len(sentences):
        kept = random.Random(seed).sample(range(len(sentences)), files.limit)
        sentences = [sentences[index] for index in sorted(kept)]

    used = set(map(id, sentences))
    corpora = []
    for name, part in parts:
        path = locate(name, "train")
        learnt = [sentence for sentence in part if id(sentence) in used]
        corpora.append(corpus_use(known_corpus(name) or path.name, learnt, labeller_of(path)))
    job = TrainingJob(task=files.task, train=sentences, dev=dev, language=language, seed=seed)
    return Prepared(family, job, corpora, dev_name)
