"""Times one tagger, once, in a new process. It runs by its path, so spaCy's Python needs no Tagwright.

Usage: contender.py NAME words|raw|dev WORK_FOLDER MOST_WORDS. It prints the words and the seconds as JSON.
"""

import json
import sys
import time
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import Any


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


def _ready(name: str, raw: bool, work: Path) -> Callable[[list[Any]], object]:
    """The tagger, loaded. Each gives every word's tag as Python objects."""
    if name == "python-crfsuite":
        import pycrfsuite

        suite = pycrfsuite.Tagger()
        suite.open(str(work / "crfsuite.model"))
        return lambda sentences: [suite.tag(textbook_features(words)) for words in sentences]
    if name == "rustling":
        from rustling.perceptron_pos_tagger import AveragedPerceptron

        perceptron = AveragedPerceptron()
        perceptron.load(work / "rustling.model")
        return lambda sentences: perceptron.predict(sentences)
    if name.startswith("en_core"):
        import spacy

        nlp = spacy.load(name, enable=["tok2vec", "tagger"])
        return lambda texts: [[token.tag_ for token in document] for document in nlp.pipe(texts)]
    if name.startswith("pipeline:"):
        import transformers

        pipeline = transformers.pipeline("token-classification", name.removeprefix("pipeline:"), device="cpu")
        return lambda sentences: pipeline([" ".join(words) for words in sentences])
    import tagwright

    tagger = tagwright.load(name)
    if raw:
        return lambda texts: [[each.tags for each in document.sentences] for document in tagger.tag_many(texts)]
    return tagger.tag_words


def main(name: str, kind: str, work: Path, most_words: int) -> None:
    sentences = json.loads((work / ("dev.json" if kind == "dev" else "sentences.json")).read_bytes())
    sizes = [size for size in accumulate(map(len, sentences)) if size <= most_words]
    items = sentences[: len(sizes)]
    if kind == "raw":
        texts = json.loads((work / "texts.json").read_bytes())[: len(sizes)]
        items = [" ".join(texts[at : at + 5]) for at in range(0, len(texts), 5)]
    tag = _ready(name, kind == "raw", work)
    tag(["Ready now." if kind == "raw" else ["Ready", "now"]])  # loads compiled code; no cache is warmed
    started = time.perf_counter()
    tag(items)
    print(json.dumps([sizes[-1], time.perf_counter() - started]))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), int(sys.argv[4]))
