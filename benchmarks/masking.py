"""What masking misses on the pii-* dev sets, what else it hides, and its speed on one core beside Presidio's."""

import gzip
import json
import os
import re
import subprocess
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from tagwright.io.corpus.sources import corpora_folder
from tagwright.masking.finder import USUAL_LABELS
from tagwright.masking.masker import Masker

SETS = ("pii-tab", "pii-presidio", "pii-nemotron")
Record = dict[str, Any]
Spans = Sequence[tuple[int, int]]


def read_set(name: str) -> list[Record]:
    with gzip.open(corpora_folder() / name / "dev.jsonl.gz", "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def score(records: list[Record], masks: Sequence[Spans]) -> tuple[Counter[str], Counter[str], float]:
    """By type, the identifiers with every letter and digit hidden, and all; then the share of other words touched."""
    covered: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    others = []
    for record, spans in zip(records, masks, strict=True):
        text = record["text"]
        hidden = {at for start, end in spans for at in range(start, end) if text[at].isalnum()}
        labelled = {at for start, end, _ in record["spans"] for at in range(start, end)}
        for start, end, label in record["spans"]:
            if label in USUAL_LABELS:
                totals[label] += 1
                covered[label] += all(at in hidden for at in range(start, end) if text[at].isalnum())
        words = [range(*word.span()) for word in re.finditer(r"\S*\w\S*", text)]
        others += [not hidden.isdisjoint(word) for word in words if labelled.isdisjoint(word)]
    return covered, totals, sum(others) / len(others)


def ours(texts: list[str], model: str) -> tuple[list[Spans], float]:
    """Each text has a fresh masker. The first pass, which gives the spans, also loads and compiles all that is used."""
    masks: list[Spans] = [[(each.start, each.end) for each in Masker(model=model).find(text)] for text in texts]
    started = time.process_time()
    for text in texts:
        masker = Masker(model=model)
        if masker.restore(masker.mask(text)) != text:
            raise SystemExit(f"This text was not restored: {text!r}")
    return masks, time.process_time() - started


def presidio(python: str, texts: dict[str, list[str]]) -> dict[str, tuple[list[Spans], float]]:
    script = Path(__file__).with_name("support") / "presidio_peer.py"
    done = subprocess.run(
        [python, "-P", script], input=json.dumps(texts), stdout=subprocess.PIPE, text=True, check=True
    )
    return dict(json.loads(done.stdout))


def main(
    model: Annotated[list[str] | None, typer.Option(help="bilstm by default. Repeatable.")] = None,
    peers_python: Annotated[
        str | None, typer.Option(help="A Python with presidio-analyzer and en_core_web_lg.")
    ] = None,
) -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    sets = {name: read_set(name) for name in SETS}
    texts = {name: [record["text"] for record in records] for name, records in sets.items()}
    systems = {each: {name: ours(texts[name], each) for name in SETS} for each in model or ["bilstm"]}
    if peers_python:
        systems["presidio"] = presidio(peers_python, texts)
    for name, records in sets.items():
        words = sum(len(text.split()) for text in texts[name])
        for system, results in systems.items():
            masks, seconds = results[name]
            covered, totals, others = score(records, masks)
            share = covered.total() / totals.total()
            print(f"{name}, {system}: covered {share:.1%}, other words {others:.2%}, {words / seconds:,.0f} words/s")
            print("  " + ", ".join(f"{label} {covered[label]}/{total}" for label, total in totals.most_common()))


if __name__ == "__main__":
    typer.run(main)
