"""How well models find names: on web text, Wikipedia and business text, in other cases, and of the further types."""

import json
import random
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from recipes.data.conventions import FURTHER_TYPES, MAIN_TYPES, in_our_conventions
from recipes.data.pools import OpenCorpora
from tagwright.evals.report.figures import points
from tagwright.io.corpus import TaggedSentence
from tagwright.spans import Span, spans_to_tags, tags_to_spans
from tagwright.tagging.evidence import hiding_effects
from tagwright.tagging.loading import load
from tagwright.tagsets import COMMON_ENTITY_TYPES
from tagwright.training.metrics import calibration_error, judged_confidences, measures

Tag = Callable[[list[list[str]]], list[list[str]]]
Models = Annotated[list[str], typer.Argument(help="Our models, hf:ID, or spaCy's, such as en_core_web_lg.")]
SpacyPython = Annotated[str, typer.Option(help="A Python that has spaCy and its models.")]
_SPACY = (
    "import json, sys, spacy; nlp = spacy.load(sys.argv[1], enable=['transformer', 'ner'])\n"
    "docs = nlp.pipe(spacy.tokens.Doc(nlp.vocab, words) for words in json.load(sys.stdin))\n"
    "print(json.dumps([[(each.start, each.end, each.label_) for each in doc.ents] for doc in docs]))"
)
_SPACY_TYPES = COMMON_ENTITY_TYPES | {name: name for name in FURTHER_TYPES} | {"WORK_OF_ART": "WORK"}
_BUSINESS_TYPES = {"Company": "ORG", "Person": "PER"}
_FURTHER_SETS = (
    ("PRODUCT", "wnut17", ("product",)),
    ("WORK", "wnut17", ("creative-work",)),
    ("EVENT", "crossner-politics", ("event", "election")),
)
_MARK = re.compile(r"\[([^\]]+)\]\((\w+)\)")
app = typer.Typer()
corpora = OpenCorpora()


def _mapped(sentences: list[TaggedSentence], types: dict[str, str]) -> list[TaggedSentence]:
    return [replace(sentence, tags=_renamed(sentence.tags, types)) for sentence in sentences]


def _renamed(tags: list[str], types: dict[str, str]) -> list[str]:
    """Types that `types` does not name are dropped."""
    spans = [span._replace(label=types[span.label]) for span in tags_to_spans(tags) if span.label in types]
    return spans_to_tags(spans, len(tags))


def _dev(corpus: str) -> list[TaggedSentence]:
    return corpora.as_published(corpus, "dev", "ner")


def _tagging(model: str, spacy_python: str) -> Tag:
    """A function that gives all the types that the model has. It tags no sentence twice."""
    known: dict[tuple[str, ...], list[str]] = {}

    def afresh(sentences: list[list[str]]) -> list[list[str]]:
        if not model.startswith("en_core"):
            tagger = load(model, "ner")
            return tagger.predict(sentences, labels=tagger.entity_types).tags
        found = subprocess.check_output([spacy_python, "-c", _SPACY, model], input=json.dumps(sentences), text=True)
        return [_spacy_tags(words, spans) for words, spans in zip(sentences, json.loads(found), strict=True)]

    def tag(sentences: list[list[str]]) -> list[list[str]]:
        if new := [words for words in sentences if tuple(words) not in known]:
            known.update(zip(map(tuple, new), afresh(new), strict=True))
        return [known[tuple(words)] for words in sentences]

    return tag


def _spacy_tags(words: list[str], found: list[tuple[int, int, str]]) -> list[str]:
    """Less a leading "the" and a final "'s", which spaCy's corpus includes and ours do not. Titles keep theirs."""
    spans = []
    for start, end, label in found:
        if end - start > 1 and words[start].lower() == "the" and label != "WORK_OF_ART":
            start += 1
        if end - start > 1 and words[end - 1] == "'s":
            end -= 1
        if label in _SPACY_TYPES:
            spans.append(Span(start, end, _SPACY_TYPES[label]))
    return spans_to_tags(spans, len(words))


def _scores(gold: list[TaggedSentence], tag: Tag, types: tuple[str, ...]) -> dict[str, float]:
    kept = dict(zip(types, types, strict=True))
    return measures("ner", gold, [_renamed(tags, kept) for tags in tag([sentence.words for sentence in gold])])


def _overlapped(spans: list[Span], others: list[Span]) -> list[bool]:
    return [
        any(other.label == span.label and other.start < span.end and span.start < other.end for other in others)
        for span in spans
    ]


@app.command()
def usual(models: Models, spacy_python: SpacyPython = sys.executable) -> None:
    """Strict F1 of PER, ORG and LOC. Our own models' cards hold these too."""
    for model in models:
        tag = _tagging(model, spacy_python)
        tweets = {"tweebank-ner dev": corpora.read("tweebank-ner", "dev", "ner")}
        for split, gold in (corpora.dev("ner") | tweets).items():
            print(model, split, points(_scores(gold, tag, MAIN_TYPES)["f1"]), flush=True)


@app.command()
def business(models: Models, spacy_python: SpacyPython = sys.executable) -> None:
    """The share of fire-fin's companies and people that a span of the right type overlaps, and the reverse."""
    gold = _mapped(_dev("fire-fin"), _BUSINESS_TYPES)
    for model in models:
        found: list[bool] = []
        right: list[bool] = []
        for sentence, tags in zip(gold, _tagging(model, spacy_python)([each.words for each in gold]), strict=True):
            wanted = tags_to_spans(sentence.tags)
            predicted = [span for span in tags_to_spans(tags) if span.label in _BUSINESS_TYPES.values()]
            found += _overlapped(wanted, predicted)
            right += _overlapped(predicted, wanted)
        print(model, "found", points(float(np.mean(found))), "precision", points(float(np.mean(right))), flush=True)


@app.command()
def casing(models: list[str]) -> None:
    """F1 on uner-en-ewt dev with the whole text in one case."""
    for model in models:
        tag = _tagging(model, sys.executable)
        for change in (str.lower, str.upper):
            gold = [replace(each, words=list(map(change, each.words))) for each in _dev("uner-en-ewt")]
            print(model, change.__name__, points(_scores(gold, tag, MAIN_TYPES)["f1"]), flush=True)


@app.command()
def further(models: Models, spacy_python: SpacyPython = sys.executable) -> None:
    """Strict F1 of PRODUCT, WORK, EVENT and NORP."""
    sets = [(kind, name, _mapped(_dev(name), dict.fromkeys(theirs, kind))) for kind, name, theirs in _FURTHER_SETS]
    sets.append(("NORP", "re-docred, model-labelled", _norp_sample()))
    for model in models:
        tag = _tagging(model, spacy_python)
        for kind, name, gold in sets:
            print(model, kind, name, points(_scores(gold, tag, (kind,))["f1"]), flush=True)


def _norp_sample() -> list[TaggedSentence]:
    spans = json.loads(Path(__file__).with_name("norp-model-labelled.json").read_bytes())["spans"]
    sample = []
    for number, sentence in list(enumerate(_dev("re-docred")))[::2]:
        own = [Span(start, end, "NORP") for place, start, end in spans if place == number]
        sample.append(replace(sentence, tags=spans_to_tags(own, len(sentence.words))))
    return sample


@app.command()
def field(models: list[str]) -> None:
    """The share of short inputs, of the kinds that trip taggers, that come out wholly right. Misses are listed."""
    inputs = json.loads(Path(__file__).with_name("field-model-labelled.json").read_bytes())
    for model in models:
        passed = []
        for task in ("ner", "upos"):
            tagger = load(model, task)
            for marked in (marked for kind in inputs[task].values() for marked in kind):
                document = tagger.tag(_MARK.sub(r"\1", marked))
                wanted = _MARK.findall(marked)
                if tagger.entity_types:
                    found = [(entity.text, entity.label) for entity in document.entities]
                else:
                    tagged = [pair for each in document.sentences for pair in zip(each.words, each.tags, strict=True)]
                    found = [pair for pair in tagged if pair[0] == wanted[0][0]]
                passed.append(found == wanted)
                if found != wanted:
                    print(f"  {marked!r}: {found}")
        print(model, f"{sum(passed)} of {len(passed)}", flush=True)


@app.command()
def calibration(models: list[str]) -> None:
    """The expected calibration error of whole entities, on two splits that it was not fitted to."""
    sets = {name: corpora.read(name, "dev", "ner") for name in ("crossner-politics", "fire-fin")}
    # As published, fire-fin takes "Mr." into a person, and a short name in brackets into a company.
    ours = [in_our_conventions(sentence, "fire-fin") for sentence in _dev("fire-fin")]
    certain = [replace(each, tags=["O" if "|" in tag else tag for tag in each.tags]) for each in ours]
    sets["fire-fin in our conventions"] = _mapped(certain, dict(zip(MAIN_TYPES, MAIN_TYPES, strict=True)))
    for model in models:
        for name, gold in sets.items():
            print(model, name, points(calibration_error(*judged_confidences(load(model, "ner"), gold))), flush=True)


@app.command()
def evidence(model: str, count: int = 100) -> None:
    """How far an entity's first tag moves when the top word of evidence, or a random word, is deleted.

    Deleting is not how evidence is found, so the top word does not win by definition. The word itself is kept.
    """
    asked = load(model, "ner")
    rng = random.Random(0)
    sentences = [each.words for each in _dev("uner-en-ewt") if 6 <= len(each.words) <= 25 and set(each.tags) != {"O"}]
    falls: dict[str, list[float]] = {"top": [], "random": []}
    changes: dict[str, list[bool]] = {"top": [], "random": []}
    for words in rng.sample(sentences, count):
        tagger = asked.decider(words)
        shown = tagger.shown_tags()
        marginals = tagger.lattice(words).posterior()[0]
        starts = [at for at, row in enumerate(marginals) if shown.names[row.argmax()].startswith("B-")]
        if not starts:
            continue
        index = rng.choice(starts)
        tag, runner_up = np.argsort(-marginals[index])[:2]
        effects = hiding_effects(tagger.scorer, words, index, *np.eye(len(shown.names), dtype=bool)[[tag, runner_up]])
        del effects[index]
        for name, gone in (("top", max(effects, key=effects.__getitem__)), ("random", rng.choice(list(effects)))):
            after = tagger.lattice(words[:gone] + words[gone + 1 :]).posterior()[0][index - (gone < index)]
            after = np.maximum(after, 1e-9)  # an I- tag cannot open a sentence
            odds = np.log([marginals[index, tag] / marginals[index, runner_up], after[tag] / after[runner_up]])
            falls[name].append(odds[0] - odds[1])
            changes[name].append(after.argmax() != tag)
    for name, fall in falls.items():
        changed = points(float(np.mean(changes[name])))
        print(f"{model} {name} word, {len(fall)} entities: log odds fall {np.mean(fall):.2f}, tag changes {changed}%")


if __name__ == "__main__":
    app()
