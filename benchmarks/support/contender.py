"""Times one tagger, once, in a new process. The peers' Python needs no Tagwright to run it.

Usage: python -m benchmarks.support.contender NAME upos|ner WAY INPUT

The input is JSON, in the folder that holds the peers' models: a few items to warm up on, and the items to time. They
are word lists if WAY is `words`, and else texts. It prints the cost of the pass. The way `train` makes a peer's model.
"""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.support.meter import spent_by


def textbook_features(words: list[str]) -> list[list[str]]:
    lower = ["<s>", *(word.lower() for word in words), "</s>"]
    return [
        [
            f"w={lower[at]}",
            f"s2={lower[at][-2:]}",
            f"s3={lower[at][-3:]}",
            f"shape={word[:5].translate(_SHAPES)}",
            f"title={word.istitle()}",
            f"digit={word.isdigit()}",
            f"before={lower[at - 1]}",
            f"after={lower[at + 1]}",
        ]
        for at, word in enumerate(words, 1)
    ]


_SHAPES = {code: mark for first, last, mark in ("azx", "AZX", "09d") for code in range(ord(first), ord(last) + 1)}


def _ready(name: str, task: str, way: str, work: Path) -> Callable[[list[Any]], object]:
    """The tagger, loaded. Each gives every word's tag as Python objects."""
    if name == "python-crfsuite":
        import pycrfsuite

        suite = pycrfsuite.Tagger()
        suite.open(str(work / "python-crfsuite.model"))
        return lambda sentences: [suite.tag(textbook_features(words)) for words in sentences]
    if name == "rustling":
        from rustling.perceptron_pos_tagger import AveragedPerceptron

        perceptron = AveragedPerceptron()
        perceptron.load(work / "rustling.model")
        return lambda sentences: perceptron.predict(sentences)
    if name.startswith("en_core"):
        import spacy

        if task == "ner":
            nlp = spacy.load(name, enable=["transformer", "ner"])
            return lambda sentences: [
                [token.ent_type_ for token in document]
                for document in nlp.pipe(spacy.tokens.Doc(nlp.vocab, words) for words in sentences)
            ]
        nlp = spacy.load(name, enable=["tok2vec", "tagger"])
        return lambda texts: [[token.tag_ for token in document] for document in nlp.pipe(texts)]
    if name.startswith("pipeline:"):
        import transformers

        pipeline = transformers.pipeline("token-classification", name.removeprefix("pipeline:"), device="cpu")
        return lambda sentences: pipeline([" ".join(words) for words in sentences])
    import tagwright
    from tagwright.decoding.background import COMPILER

    COMPILER.is_eager = True
    tagger = tagwright.load(name, task)
    if way == "words":
        return tagger.tag_words
    if way == "singly":
        return lambda texts: [_results(tagger.tag(text)) for text in texts]
    labels = "all" if way == "all-types" else None
    return lambda texts: [_results(document) for document in tagger.tag_many(texts, labels=labels)]


def _results(document: Any) -> object:
    return document.entities if document.task == "ner" else [each.tags for each in document.sentences]


def _train(name: str, work: Path) -> None:
    """For the peers that come with no model."""
    sentences, tags = json.loads((work / "train.json").read_bytes())
    if name == "rustling":
        from rustling.perceptron_pos_tagger import AveragedPerceptron

        perceptron = AveragedPerceptron()
        perceptron.fit(sentences, tags)
        perceptron.save(work / "rustling.model")
    else:
        import pycrfsuite

        trainer = pycrfsuite.Trainer(params={"c1": 0.1, "c2": 0.1, "max_iterations": 100}, verbose=False)
        for words, own_tags in zip(sentences, tags, strict=True):
            trainer.append(textbook_features(words), own_tags)
        trainer.train(str(work / "python-crfsuite.model"))


def main(name: str, task: str, way: str, path: Path) -> None:
    if way == "train":
        _train(name, path.parent)
        print(json.dumps(spent_by(os.getpid())))
        return
    warm_up, items = json.loads(path.read_bytes())
    tag = _ready(name, task, way, path.parent)
    tag(warm_up)
    before = spent_by(os.getpid())
    tag(items)
    print(json.dumps(spent_by(os.getpid()).since(before)))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3], Path(sys.argv[4]))
