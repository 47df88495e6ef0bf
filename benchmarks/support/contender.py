"""Times one tagger, once, in a new process. It runs by its path, so spaCy's Python needs no Tagwright.

Usage: contender.py NAME upos|ner INPUT. The input is a JSON list of texts or of word lists, in the folder that holds
the peers' models. It prints the CPU seconds of the pass and the process's peak megabytes, as JSON.
"""

import json
import sys
import time
from collections.abc import Callable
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
# Its German loads the language detector, which any long text comes to need.
_WARM_UP = "Ready now.\n\nDas ist nicht die Frage, und wir haben auch keine Antwort für euch."


def _ready(name: str, task: str, raw: bool, work: Path) -> Callable[[list[Any]], object]:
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
    if raw:
        return lambda texts: [[each.tags for each in document.sentences] for document in tagger.tag_many(texts)]
    return tagger.tag_words


def _peak_megabytes() -> float:
    """`getrusage` would count the peak of the process that started this one."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def main(name: str, task: str, path: Path) -> None:
    items = json.loads(path.read_bytes())
    raw = isinstance(items[0], str)
    tag = _ready(name, task, raw, path.parent)
    tag([_WARM_UP if raw else ["Ready", "now"]])  # loads compiled code; no cache is warmed
    started = time.process_time()
    tag(items)
    print(json.dumps([time.process_time() - started, _peak_megabytes()]))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
