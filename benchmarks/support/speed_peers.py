"""Training the peers that come with no model, and our CRF on the same features beside them."""

import time
from pathlib import Path

from benchmarks.support import contender
from tagwright.decoding.background import COMPILER
from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sources import locate
from tagwright.models.classical.lexicon import Lexicon
from tagwright.models.classical.linear import Crf
from tagwright.tagging.corpus import read_corpus
from tagwright.training.classical.linear import LinearSettings, train_linear
from tagwright.training.job import Trained, TrainingJob
from tagwright.training.metrics import main_score, measures

_TEXTBOOK = ["lower[0]", "suffix2[0]", "suffix3[0]", "shape[0]", "capital[0]", "lower[-1]", "lower[1]"]


def _split(name: str) -> list[TaggedSentence]:
    return read_corpus(locate("ud-en-ewt", name), "upos")


def train_rustling(work: Path) -> None:
    from rustling.perceptron_pos_tagger import AveragedPerceptron

    train = _split("train")
    perceptron = AveragedPerceptron()
    perceptron.fit([each.words for each in train], [each.tags for each in train])
    perceptron.save(work / "rustling.model")


def train_crfsuite(work: Path) -> None:
    """Prints its time and accuracy, and ours."""
    import pycrfsuite

    train, dev = _split("train"), _split("dev")
    started = time.process_time()
    trainer = pycrfsuite.Trainer(params={"c1": 0.1, "c2": 0.1, "max_iterations": 100}, verbose=False)
    for sentence in train:
        trainer.append(contender.textbook_features(sentence.words), sentence.tags)
    trainer.train(str(work / "crfsuite.model"))
    seconds = time.process_time() - started
    suite = pycrfsuite.Tagger()
    suite.open(str(work / "crfsuite.model"))
    accuracy = measures("upos", dev, [suite.tag(contender.textbook_features(each.words)) for each in dev])["accuracy"]
    print(f"Training on textbook features: python-crfsuite {seconds:.1f} s, UPOS {100 * accuracy:.2f}")

    with COMPILER.eagerly():
        _train_ours(train[:50], dev[:50])
    started = time.process_time()
    trained = _train_ours(train, dev)
    seconds = time.process_time() - started
    crf = Crf("upos", trained.labels["upos"], trained.settings, trained.tensors)
    accuracy = main_score("upos", dev, crf.labels, crf.score([each.words for each in dev]))
    print(f"Training on textbook features: crf {seconds:.1f} s, UPOS {100 * accuracy:.2f}")


def _train_ours(train: list[TaggedSentence], dev: list[TaggedSentence]) -> Trained:
    settings = LinearSettings(_TEXTBOOK, Lexicon.empty(), rate=0.3, dropout=0.1)
    return train_linear(TrainingJob(task="upos", train=train, dev=dev), settings, local=False)
