"""Our models, our interfaces and the peers against each other: each pass on one core, in a new process."""

import sys
import tempfile
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.support.processes import TAGWRIGHT, FailedRun, cost_of, print_heading, print_row, rounded, use_cores
from benchmarks.support.text import sample
from benchmarks.support.trials import Result, Trials
from tagwright.evals.report.charts import Point, scatter
from tagwright.io.atomic import write_atomically
from tagwright.io.corpus.sources import locate
from tagwright.models.catalogue import bundled, find_bundled, is_bundled
from tagwright.tagging.corpus import read_corpus
from tagwright.tagging.loading import load
from tagwright.training.train import words_per_cpu_second

# What is compared, the trial that should be quick, and the other. Each is printed if both ran.
_TIMES_AS_FAST = [
    *(
        (f"`{model}` over `bert`, {task} on raw text", f"{task}/raw/{model}", f"{task}/raw/bert")
        for model in ("default", "bilstm", "mini", "cascade")
        for task in ("upos", "ner")
    ),
    *(
        (f"`{model}` over `bert`, {task} on ud-en-ewt dev", f"{task}/dev/{model}", f"{task}/dev/bert")
        for model in ("default", "cascade")
        for task in ("upos", "ner")
    ),
    ("`crf` on split words, over rustling", "upos/words/crf", "upos/words/rustling"),
    ("`crf` on split words, over python-crfsuite", "upos/words/crf", "upos/words/python-crfsuite"),
    ("`crf` on raw text, over spaCy's small tagger", "upos/raw/crf", "upos/raw/en_core_web_sm"),
    ("`bert` over the `transformers` pipeline", "ner/words/bert", "ner/words/pipeline:dslim/bert-base-NER"),
]
_TIMES_AS_LONG = [
    *(
        row
        for model in ("crf", "bilstm", "default")
        for row in [
            (f'`labels="all"` over the usual types, `{model}`', f"ner/all-types/{model}", f"ner/raw/{model}"),
            (f"`tag` on each sentence over `tag_many`, `{model}`", f"ner/singly/{model}", f"ner/sentences/{model}"),
        ]
    ),
    ("`tag --counts` as a table, over `--format jsonl`", "command/counts", "command/jsonl"),
    ("a pattern with tags and entity types, over tags alone", "command/mixed-pattern", "command/pattern"),
    ('a one-sentence command, over `python -c "import numpy"`', "start/upos", "start/numpy"),
    ("the same for entities", "start/ner", "start/numpy"),
    ("a new install's first answer, over an empty MCP server's", "first-answer/uncompiled", "first-answer/empty"),
    ("a one-sentence `crf` call on stdio, over an empty tool's", "call/stdio", "call/empty"),
    ("an HTTP call among 32 clients, over one alone", "call/many-clients", "call/http"),
]
_SHORT_TRIALS = ("start/", "first-answer/", "call/")
_CARD_WORDS = {"default": 20_000, "mini": 4000, "cascade": 3000, "bert": 1000}
_USUAL_CARD_WORDS = 50_000
_PEER_COLOUR = "#bf8700"


def _measure(trials: dict[str, Callable[[], Result]], runs: int) -> dict[str, Result]:
    """Each trial's median pass. Trials take turns, so that a busy spell slows them all alike."""
    passes: dict[str, list[Result]] = {name: [] for name in trials}
    for _ in range(runs):
        for name in list(passes):
            try:
                passes[name].append(trials[name]())
            except* FailedRun as failure:
                print(f"{name} failed, and is left out: {failure.exceptions!r}", file=sys.stderr)
                del passes[name]
    return {name: sorted(own, key=_cpu_seconds_each)[(len(own) - 1) // 2] for name, own in passes.items()}


def _cpu_seconds_each(result: Result) -> float:
    return result.cost.cpu_seconds / result.count


def _report(results: dict[str, Result]) -> None:
    short = {name: result for name, result in results.items() if name.startswith(_SHORT_TRIALS)}
    if len(short) < len(results):
        print_heading("trial", "words", "s", "words a CPU second", "peak MB")
    for name, (words, cost) in results.items():
        if name not in short:
            print_row(f"`{name}`", *map(rounded, (words, cost.seconds, words / cost.cpu_seconds, cost.megabytes)))
    if short:
        print_heading("trial", "ms", "CPU ms", "peak MB")
    for name, (count, cost) in short.items():
        figures = 1000 * cost.seconds / count, 1000 * cost.cpu_seconds / count, cost.megabytes
        print_row(f"`{name}`", *map(rounded, figures))
    each = {name: _cpu_seconds_each(result) for name, result in results.items()}
    for heading, pairs, power in (("times as fast", _TIMES_AS_FAST, -1), ("times as long", _TIMES_AS_LONG, 1)):
        ratios = [(title, each[ours] / each[other]) for title, ours, other in pairs if {ours, other} <= each.keys()]
        if ratios:
            print_heading("comparison", heading)
        for title, ratio in ratios:
            print_row(title, f"{ratio**power:.1f}")


def _plot(results: dict[str, Result], peer_scores: dict[str, float]) -> str:
    points = []
    for name, result in results.items():
        model = name.removeprefix("ner/words/")
        label, speed = f"{model.rpartition('/')[2]}, {result.cost.megabytes:,.0f} MB", 1 / _cpu_seconds_each(result)
        if is_bundled(model) and (headline := find_bundled(model, "ner", "en")[1].tasks["ner"].headline):
            points.append(Point(label, speed, headline[2]))
        elif model in peer_scores:
            points.append(Point(label, speed, peer_scores[model] / 100, colour=_PEER_COLOUR, shape="square"))
        elif model != name:
            print(f"{model} is not in the plot. Give its score with --f1.", file=sys.stderr)
    return scatter(points, "words a second", "F1 on uner-en-ewt dev", lambda speed: f"{speed:,.0f}")


def _write_cards(families: list[str]) -> None:
    for path, card in bundled().items():
        if not _fits(card.family, families):
            continue
        words = _CARD_WORDS.get(card.family, _USUAL_CARD_WORDS)
        if card.language == "en":
            sentences = sample(words).sentences
        else:
            treebank = next(iter(card.tasks["upos"].scores)).removesuffix(" dev")
            sentences = [each.words for each in read_corpus(locate(treebank, "train"), "upos")][: words // 20]
        for task, about in card.tasks.items():
            about.words_per_second = words_per_cpu_second(load(path, task), sentences)
            print(f"{card.language}/{path.name} {task}: {about.words_per_second:,} words/s", file=sys.stderr)
        card.write(path)


def _fits(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _peer_scores(given: list[str]) -> dict[str, float]:
    try:
        return {name: float(score) for name, score in (each.split("=") for each in given)}
    except ValueError:
        raise typer.BadParameter(f"Write each --f1 as NAME=SCORE, not as in {given}.") from None


def main(
    only: Annotated[list[str] | None, typer.Option(help="Trials by name, with * for any part. Repeats.")] = None,
    skip: Annotated[list[str] | None, typer.Option(help="Trials to leave out, written alike. Repeats.")] = None,
    runs: Annotated[int, typer.Option(min=1, help="Passes of each trial, whose median counts.")] = 3,
    share: Annotated[float, typer.Option(min=0.01, max=1, help="Read only this share of each trial's text.")] = 1,
    plot: Annotated[Path | None, typer.Option(help="An SVG file for the ner/words trials: speed against F1.")] = None,
    f1: Annotated[list[str] | None, typer.Option(help="A peer's F1 for the plot, as NAME=69.5. Repeats.")] = None,
    peers_python: Annotated[str, typer.Option(help="A Python with spaCy, rustling and CRFsuite.")] = sys.executable,
    write_cards: Annotated[
        list[str] | None, typer.Option(help="Record the speed on this family's cards, or with * on all. Repeats.")
    ] = None,
) -> None:
    """Prints Markdown tables. With --write-cards, no trial runs unless --only names it."""
    only, skip, peer_scores = only or ([] if write_cards else ["*"]), skip or [], _peer_scores(f1 or [])
    with tempfile.TemporaryDirectory() as folder:
        trials = Trials(Path(folder), peers_python, share).by_name()
        for pattern in (*only, *skip):
            if not any(fnmatchcase(name, pattern) for name in trials):
                raise typer.BadParameter(f"No trial fits {pattern}. They are: {', '.join(trials)}.")
        chosen = {name: trial for name, trial in trials.items() if _fits(name, only) and not _fits(name, skip)}
        if plot and not any(is_bundled(name.removeprefix("ner/words/")) for name in chosen):
            raise typer.BadParameter("--plot needs our own ner/words trials. Add --only 'ner/words/*'.")
        use_cores(1)
        cost_of([*TAGWRIGHT, "models", "compile"])
        results = _measure(chosen, runs)
    _report(results)
    if plot:
        write_atomically(plot, _plot(results, peer_scores))
    _write_cards(write_cards or [])
    sys.exit(len(results) < len(chosen))


if __name__ == "__main__":
    typer.run(main)
