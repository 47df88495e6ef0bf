"""Us and the peers in one run: each pass on one core, in a new process with cold caches."""

import json
import subprocess
import sys
import tempfile
from bisect import bisect_right
from fnmatch import fnmatchcase
from functools import cache
from itertools import accumulate
from pathlib import Path
from statistics import median
from typing import Annotated, NamedTuple

import typer

from benchmarks.support import contender
from benchmarks.support.common import TAGWRIGHT, mixed_text, on_one_core
from benchmarks.support.speed_peers import train_crfsuite, train_rustling
from tagwright.evals.report.charts import Point, scatter
from tagwright.io.atomic import write_atomically
from tagwright.io.corpus.sources import locate
from tagwright.models.card import Card
from tagwright.models.catalogue import bundled, find_bundled, is_bundled
from tagwright.tagging.corpus import read_corpus
from tagwright.tagging.loading import load
from tagwright.training.train import words_per_cpu_second


class Row(NamedTuple):
    task: str
    input: str
    """`words` and `raw` are the mixed text, split or not. `dev` is every eighth sentence of ud-en-ewt dev, split."""
    model: str

    @property
    def name(self) -> str:
        return "/".join(self)


class Pass(NamedTuple):
    words_per_second: float
    megabytes: float


_HUB, _PIPELINE = "hf:dslim/bert-base-NER", "pipeline:dslim/bert-base-NER"
_OURS = ("baseline", "hmm", "memm", "crf", "bilstm", "mini", "cascade", "bert")
_SPACY = ("en_core_web_sm", "en_core_web_lg", "en_core_web_trf")
_ROWS = [
    *(Row("upos", "words", model) for model in (*_OURS, "python-crfsuite", "rustling")),
    *(Row("upos", "raw", model) for model in ("crf", "bilstm", "mini", "en_core_web_sm")),
    *(Row("ner", "words", model) for model in (*_OURS, *_SPACY, _HUB, _PIPELINE)),
    *(Row(task, "dev", model) for task in ("upos", "ner") for model in ("cascade", "bert")),
]
# Each is reported for every task and input where both ran.
_RATIOS = [
    ("crf", "rustling"),
    ("crf", "python-crfsuite"),
    ("crf", "en_core_web_sm"),
    ("hmm", "crf"),
    ("mini", "en_core_web_sm"),
    ("mini", "bert"),
    ("mini", "en_core_web_trf"),
    ("cascade", "bert"),
    ("bert", _PIPELINE),
]
# Slow taggers read only the start of the shuffled text, so that a pass takes a few seconds.
_ALL_WORDS = 700_000
_MOST_WORDS = {"bilstm": 100_000, "en_core_web_sm": 40_000, "en_core_web_lg": 40_000, "mini": 12_000}
_MOST_WORDS |= dict.fromkeys(("cascade", "bert", "en_core_web_trf", _HUB, _PIPELINE), 3000)
_CARD_WORDS = {"mini": 4000, "cascade": 1000, "bert": 1000}
_USUAL_CARD_WORDS = 50_000
_SENTENCES_PER_TEXT = 5
_PEER_COLOUR = "#bf8700"
_mixed_text = cache(mixed_text)


def _first_words(sentences: list[list[str]], words: float) -> list[list[str]]:
    return sentences[: max(1, bisect_right(list(accumulate(map(len, sentences))), words))]


def _write_input(row: Row, share: float, path: Path) -> int:
    """Gives its number of words."""
    if row.input == "dev":
        sentences = [each.words for each in read_corpus(locate("ud-en-ewt", "dev"), "upos")[::8]]
    else:
        sentences = _mixed_text()[0]
    sentences = _first_words(sentences, share * _MOST_WORDS.get(row.model, _ALL_WORDS))
    if row.input == "raw":
        texts = _mixed_text()[1][: len(sentences)]
        starts = range(0, len(texts), _SENTENCES_PER_TEXT)
        path.write_text(json.dumps([" ".join(texts[at : at + _SENTENCES_PER_TEXT]) for at in starts]))
    else:
        path.write_text(json.dumps(sentences))
    return sum(map(len, sentences))


def _measure(rows: list[Row], runs: int, share: float, spacy_python: str) -> dict[Row, Pass]:
    """The median speed and the highest memory. Rows take turns, so that a busy spell slows them all alike."""
    passes: dict[Row, list[Pass]] = {row: [] for row in rows}
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        for model, train in {"python-crfsuite": train_crfsuite, "rustling": train_rustling}.items():
            if any(row.model == model for row in rows):
                train(work)
        inputs = {row: work / f"{number}.json" for number, row in enumerate(rows)}
        words = {row: _write_input(row, share, path) for row, path in inputs.items()}
        for row in rows * runs:
            if row not in passes:
                continue
            python = spacy_python if row.model in _SPACY else sys.executable
            try:
                output, _ = on_one_core([python, "-P", contender.__file__, row.model, row.task, str(inputs[row])])
            except subprocess.CalledProcessError:
                print(f"{row.name} failed, as shown above, and is left out.")
                del passes[row]
                continue
            seconds, megabytes = json.loads(output)
            passes[row].append(Pass(words[row] / seconds, megabytes))
            print(f"{row.name}: {words[row]:,} words in {seconds:.2f} s", file=sys.stderr)
    return {
        row: Pass(median(each.words_per_second for each in own), max(each.megabytes for each in own))
        for row, own in passes.items()
    }


def _report(results: dict[Row, Pass]) -> None:
    for row, result in results.items():
        print(f"{row.name:42} {result.words_per_second:10,.0f} words/s {result.megabytes:6,.0f} MB at peak")
    for row, result in results.items():
        for ours, theirs in _RATIOS:
            if row.model == ours and (other := results.get(row._replace(model=theirs))):
                print(f"{row.name} over {theirs}: {result.words_per_second / other.words_per_second:.2f}x")


def _plot(results: dict[Row, Pass], peer_scores: dict[str, float]) -> str:
    points = []
    for row, result in results.items():
        if (row.task, row.input) != ("ner", "words"):
            continue
        label = f"{row.model.rpartition('/')[2]}, {result.megabytes:,.0f} MB"
        if is_bundled(row.model) and (headline := find_bundled(row.model, "ner", "en")[1].tasks["ner"].headline):
            points.append(Point(label, result.words_per_second, headline[2]))
        elif row.model in peer_scores:
            score = peer_scores[row.model] / 100
            points.append(Point(label, result.words_per_second, score, colour=_PEER_COLOUR, shape="square"))
        else:
            print(f"{row.model} is not in the plot. Give its score with --f1.")
    return scatter(points, "words a second", "F1 on uner-en-ewt dev", lambda speed: f"{speed:,.0f}")


def _time_starts(runs: int, spacy_python: str) -> None:
    commands = {
        f"tag --text Hi --model {model}": [*TAGWRIGHT, "tag", "--text", "Hi", "--model", model]
        for model in ("crf", "default")
    }
    commands["import spaCy and load en_core_web_sm"] = [
        spacy_python,
        "-c",
        "import spacy; spacy.load('en_core_web_sm')",
    ]
    for name, command in commands.items():
        print(f"{name}: {median(on_one_core(command)[1] for _ in range(runs)):.2f} s")


def _write_cards(families: list[str]) -> None:
    for path, card in bundled().items():
        if not any(fnmatchcase(card.family, wanted) for wanted in families):
            continue
        if card.language == "en":
            sentences = _mixed_text()[0]
        else:
            sentences = [each.words for each in read_corpus(locate(_home_treebank(card), "train"), "upos")]
        sentences = _first_words(sentences, _CARD_WORDS.get(card.family, _USUAL_CARD_WORDS))
        for task, about in card.tasks.items():
            about.words_per_second = words_per_cpu_second(load(path, task), sentences)
            print(f"{card.language}/{path.name} {task}: {about.words_per_second:,} words/s", flush=True)
        card.write(path)


def _home_treebank(card: Card) -> str:
    return next(iter(card.tasks["upos"].scores)).removesuffix(" dev")


def _chosen_rows(only: list[str], skip: list[str]) -> list[Row]:
    for pattern in (*only, *skip):
        if not any(fnmatchcase(row.name, pattern) for row in _ROWS):
            raise typer.BadParameter(f"No row fits {pattern}. The rows are: {', '.join(row.name for row in _ROWS)}.")
    wanted = [row for row in _ROWS if any(fnmatchcase(row.name, pattern) for pattern in only)]
    return [row for row in wanted if not any(fnmatchcase(row.name, pattern) for pattern in skip)]


def _peer_scores(given: list[str]) -> dict[str, float]:
    try:
        return {name: float(score) for name, score in (each.split("=") for each in given)}
    except ValueError:
        raise typer.BadParameter(f"Write each --f1 as NAME=SCORE, not as in {given}.") from None


def main(
    only: Annotated[list[str] | None, typer.Option(help="Rows as TASK/INPUT/MODEL, with * for any. Repeats.")] = None,
    skip: Annotated[list[str] | None, typer.Option(help="Rows to leave out, written alike. Repeats.")] = None,
    runs: Annotated[int, typer.Option(min=1, help="Passes of each row, whose median counts.")] = 5,
    share: Annotated[float, typer.Option(min=0.001, max=1, help="Read only this share of each row's text.")] = 1,
    plot: Annotated[Path | None, typer.Option(help="An SVG file for the ner/words rows: speed against F1.")] = None,
    f1: Annotated[list[str] | None, typer.Option(help="A peer's F1 for the plot, as NAME=69.5. Repeats.")] = None,
    spacy_python: Annotated[str, typer.Option(help="A Python that has spaCy and its models.")] = sys.executable,
    starts: Annotated[bool, typer.Option("--starts", help="Time a short command from start to end.")] = False,
    write_cards: Annotated[
        list[str] | None, typer.Option(help="Record the speed on this family's cards, or with * on all. Repeats.")
    ] = None,
) -> None:
    """With --starts or --write-cards, no row runs unless --only names it."""
    rows = _chosen_rows(only or ([] if starts or write_cards else ["*"]), skip or [])
    peer_scores = _peer_scores(f1 or [])
    if plot and not any(row.name.startswith("ner/words/") and is_bundled(row.model) for row in rows):
        raise typer.BadParameter("--plot needs our own ner/words rows. Add --only 'ner/words/*'.")
    if rows:
        results = _measure(rows, runs, share, spacy_python)
        _report(results)
        if plot:
            write_atomically(plot, _plot(results, peer_scores))
    if starts:
        _time_starts(runs, spacy_python)
    if write_cards:
        _write_cards(write_cards)


if __name__ == "__main__":
    typer.run(main)
