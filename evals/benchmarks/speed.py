"""Us and the peers in one run: each on one core, in a new process, for one pass with cold caches."""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated

import typer

from tagwright.evals.benchmarks import contender
from tagwright.evals.benchmarks.common import TAGWRIGHT, mixed_text, on_one_core
from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sources import locate
from tagwright.models.catalogue import bundled
from tagwright.models.classical.lexicon import Lexicon
from tagwright.models.classical.linear import Crf
from tagwright.tagging.corpus import read_corpus
from tagwright.tagging.loading import load
from tagwright.training.classical.linear import LinearSettings, train_linear
from tagwright.training.job import TrainingJob
from tagwright.training.metrics import main_score, measures
from tagwright.training.train import words_per_cpu_second

_ALL_WORDS, _ENCODER_WORDS = 10**9, 3000
_TEXTBOOK = ["lower[0]", "suffix2[0]", "suffix3[0]", "shape[0]", "capital[0]", "lower[-1]", "lower[1]"]
_MEMORY = (
    "import json, sys, tagwright; texts = json.load(open(sys.argv[1]))[:5000]\n"
    "kept = [tagwright.load(model, task) for model in 'baseline hmm memm crf'.split() for task in ('upos', "
    "'xpos', 'ner')]\n"
    "kept += [tagwright.load('crf', 'upos', lang) for lang in ('hi', 'mr', 'ta', 'te')]\n"
    "import tagwright.server.app\n"
    "for tagger in kept: sum(1 for _ in tagger.tag_many(texts, confidence=True))\n"
    "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
)


def _train_all(work: Path, train: list[TaggedSentence], dev: list[TaggedSentence]) -> None:
    import pycrfsuite
    from rustling.perceptron_pos_tagger import AveragedPerceptron

    started = time.process_time()
    trainer = pycrfsuite.Trainer(params={"c1": 0.1, "c2": 0.1, "max_iterations": 100}, verbose=False)
    for sentence in train:
        trainer.append(contender.textbook_features(sentence.words), sentence.tags)
    trainer.train(str(work / "crfsuite.model"))
    seconds, suite = time.process_time() - started, pycrfsuite.Tagger()
    suite.open(str(work / "crfsuite.model"))
    accuracy = measures("upos", dev, [suite.tag(contender.textbook_features(each.words)) for each in dev])["accuracy"]
    print(f"Training on textbook features: python-crfsuite {seconds:.1f} s, UPOS {100 * accuracy:.2f}")

    started = time.process_time()
    trained = train_linear(
        TrainingJob(task="upos", train=train, dev=dev),
        LinearSettings(_TEXTBOOK, Lexicon.empty(), rate=0.3, dropout=0.1),
        local=False,
    )
    seconds, crf = (
        time.process_time() - started,
        Crf("upos", trained.labels["upos"], trained.settings, trained.tensors),
    )
    accuracy = main_score("upos", dev, crf.labels, crf.score([each.words for each in dev]))
    print(f"Training on textbook features: crf {seconds:.1f} s, UPOS {100 * accuracy:.2f}")
    perceptron = AveragedPerceptron()
    perceptron.fit([each.words for each in train], [each.tags for each in train])
    perceptron.save(work / "rustling.model")


def main(
    spacy_python: Annotated[str, typer.Option(help="A Python that has spaCy and en_core_web_sm.")] = sys.executable,
    encoders: Annotated[bool, typer.Option(help="Also time bert, cascade and the transformers pipeline.")] = True,
    write_cards: Annotated[bool, typer.Option(help="Record each bundled model's speed on its card.")] = False,
) -> None:
    sentences, texts = mixed_text()
    rows = [
        (name, "words", _ALL_WORDS)
        for name in ("crf", "python-crfsuite", "rustling", "baseline", "hmm", "memm", "bilstm")
    ]
    rows += [(name, "raw", _ALL_WORDS) for name in ("crf", "en_core_web_sm", "bilstm")]
    rows += [
        (name, kind, _ENCODER_WORDS)
        for kind in ("words", "dev")
        for name in ("bert", "cascade", "hf:dslim/bert-base-NER", "pipeline:dslim/bert-base-NER")
        if encoders
    ]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        (work / "sentences.json").write_text(json.dumps(sentences))
        (work / "texts.json").write_text(json.dumps(texts))
        train, dev = (read_corpus(locate("ud-en-ewt", split), "upos") for split in ("train", "dev"))
        (work / "dev.json").write_text(json.dumps([each.words for each in dev[::8]]))
        _train_all(work, train, dev)
        for name, kind, most in rows:
            python = spacy_python if name.startswith("en_core") else sys.executable
            words, seconds = json.loads(
                on_one_core([python, "-P", contender.__file__, name, kind, folder, str(most)])[0]
            )
            print(f"{name:30} {kind:6} {words:8,} words {words / seconds:10,.0f} words/s", flush=True)
        peak = int(on_one_core([sys.executable, "-P", "-c", _MEMORY, str(work / "texts.json")])[0]) / 1024
        print(f"Peak memory with every classical model at work: {peak:.0f} MB")
    for name, command in {
        "tag --text Hi --model crf": [*TAGWRIGHT, "tag", "--text", "Hi", "--model", "crf"],
        "import spaCy and load en_core_web_sm": [
            spacy_python,
            "-c",
            "import spacy; spacy.load('en_core_web_sm')",
        ],
    }.items():
        print(f"{name}: {min(on_one_core(command)[1] for _ in range(3)):.2f} s")
    for path, card in bundled().items() if write_cards else ():
        own = (
            sentences
            if card.language == "en"
            else [each.words for each in read_corpus(locate(card.corpora[0].name, "train"), "upos")]
        )
        for task, about in card.tasks.items():
            about.words_per_second = words_per_cpu_second(
                load(path, task), own[: 100 if card.family in ("bert", "cascade") else 3000]
            )
        card.write(path)


if __name__ == "__main__":
    typer.run(main)
