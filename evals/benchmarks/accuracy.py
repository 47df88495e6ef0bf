"""The scores that the cards do not hold: from raw text, in other cases, in full precision, and of the peers."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from tagwright.evals.report.charts import Point, scatter
from tagwright.evals.report.figures import amount, points
from tagwright.io.corpus import TaggedSentence
from tagwright.spans import Span, spans_to_tags
from tagwright.tagging.cascade import doubts
from tagwright.tagging.loading import load
from tagwright.tagsets import COMMON_ENTITY_TYPES
from tagwright.task import task_named
from tagwright.training.metrics import measures
from tagwright.training.recipes.data.pools import OpenCorpora
from tagwright.training.sentence_ends import raw_text_scores
from tagwright.training.train import words_per_cpu_second

_SPACY = (
    "import json, sys, spacy; nlp = spacy.load('en_core_web_lg', enable=['ner'])\n"
    "docs = nlp.pipe(spacy.tokens.Doc(nlp.vocab, words) for words in json.load(sys.stdin))\n"
    "print(json.dumps([[(each.start, each.end, each.label_) for each in doc.ents] for doc in docs]))"
)
app = typer.Typer()


def _score(task: str, gold: list[TaggedSentence], tag: Callable[[list[list[str]]], list[list[str]]]) -> str:
    predicted = tag([each.words for each in gold])
    if task_named(task).marks_spans:  # other types are left out, as in the harness
        predicted = [[each if each[2:] in ("PER", "ORG", "LOC") else "O" for each in tags] for tags in predicted]
    return f"{100 * measures(task, gold, predicted)[task_named(task).measure]:.2f}"


def _home(task: str) -> list[TaggedSentence]:
    return next(iter(OpenCorpora().dev(task).values()))


@app.command()
def raw() -> None:
    for model in ("crf", "bilstm"):
        print(
            model,
            {name: points(score) for name, score in raw_text_scores(load(model), _home("upos")).items()},
        )


@app.command()
def casing(models: list[str]) -> None:
    for model, task in ((model, task) for model in models for task in ("upos", "ner")):
        for change in (str.lower, str.upper):
            gold = [replace(each, words=list(map(change, each.words))) for each in _home(task)]
            print(model, task, change.__name__, _score(task, gold, load(model, task).tag_words), flush=True)


@app.command()
def full_precision() -> None:
    os.environ["TAGWRIGHT_TORCH_DEVICE"] = "cpu"
    print("bert upos in 32 bits", _score("upos", _home("upos"), load("bert").tag_words))


@app.command()
def peers(
    spacy_python: Annotated[str, typer.Option(help="A Python that has spaCy and en_core_web_lg.")] = sys.executable,
) -> None:
    def spacy_tags(sentences: list[list[str]]) -> list[list[str]]:
        found = json.loads(
            subprocess.check_output([spacy_python, "-c", _SPACY], input=json.dumps(sentences), text=True)
        )
        # Less a leading "the" and a final "'s", which its corpus includes and ours does not.
        return [
            spans_to_tags(
                (
                    Span(
                        start + (end - start > 1 and words[start].lower() == "the"),
                        end - (end - start > 2 - (words[start].lower() != "the") and words[end - 1] == "'s"),
                        COMMON_ENTITY_TYPES[label],
                    )
                    for start, end, label in entities
                    if label in COMMON_ENTITY_TYPES
                ),
                len(words),
            )
            for words, entities in zip(sentences, found, strict=True)
        ]

    for split, gold in OpenCorpora().dev("ner").items():
        print(split, "en_core_web_lg", _score("ner", gold, spacy_tags), flush=True)
        print(
            split,
            "dslim/bert-base-NER",
            _score("ner", gold, load("hf:dslim/bert-base-NER").tag_words),
            flush=True,
        )


@app.command()
def cascade(svg: Path) -> None:
    """UPOS against speed as the threshold moves. Each speed is worked out from the two models' own."""
    gold, (light, heavy) = _home("upos"), (load(name) for name in ("default", "bert"))
    sentences, fitted = [each.words for each in gold], load("cascade").card.settings["thresholds"]["upos"]
    (first, doubted), second = doubts(light, load("crf"), sentences), heavy.tag_words(sentences)
    pieces = np.array([len(words) + 2 for words in sentences])
    light_speed, heavy_speed = (words_per_cpu_second(each, sentences[::4]) for each in (light, heavy))
    plotted = []
    for threshold in sorted([np.inf, fitted, -1, *np.quantile(doubted, [0.97, 0.92, 0.85, 0.73])]):
        passed = np.array(doubted) > threshold
        tags = [b if escalated else a for a, b, escalated in zip(first.tags, second, passed, strict=True)]
        speed = 1 / (1 / light_speed + pieces[passed].sum() / pieces.sum() / heavy_speed)
        label = f"{passed.mean():.0%} escalated" + " (bundled)" * bool(threshold == fitted)
        plotted.append(
            Point(
                label,
                speed,
                measures("upos", gold, tags)["accuracy"],
                colour="#b4400b" if threshold == fitted else "#1f6feb",
            )
        )
        print(label, amount(speed), f"{100 * plotted[-1].y:.2f}")
    svg.write_text(
        scatter(plotted, "words a second, one core", "UPOS, ud-en-ewt dev", amount, joined=True),
        encoding="utf-8",
    )


if __name__ == "__main__":
    app()
