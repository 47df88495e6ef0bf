"""Searching a folder: five questions and their cost, how well variants are merged, and how the index grows."""

import csv
import gc
import gzip
import tempfile
import time
import tracemalloc
from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import accumulate
from pathlib import Path
from statistics import mean
from typing import Any

import typer

from benchmarks.tokens import compact_json, gpt2_tokens
from tagwright.document import Document, Entity
from tagwright.errors import TagwrightError
from tagwright.io.corpus.sources import corpora_folder
from tagwright.search import index_entities
from tagwright.tagging.loading import load
from tagwright.tools import TOOLS, Workspace

app = typer.Typer(help=__doc__)
_ARTICLES = 200
_QUESTIONS: list[tuple[str, str, dict[str, Any]]] = [
    (
        "Which organisations come up in the most articles, and where?",
        "find_entities",
        {"counts": True, "labels": ["ORG"], "sort": "documents", "limit": 5},
    ),
    ("Who is named with Donald Trump?", "find_entities", {"near": "Trump", "labels": ["PER"], "limit": 4}),
    ("Who is quoted most?", "find_phrases", {"pattern": 'PER "said"|"told"', "limit": 5}),
    ("Which sums of money come up?", "find_entities", {"counts": True, "labels": ["MONEY"], "limit": 5}),
    ("What are the recurring topics?", "find_phrases", {"pattern": "ADJ|NOUN NOUN+", "lemmas": True, "limit": 10}),
]
_MERGING_SAMPLE = Path(__file__).with_name("merging-model-labelled.tsv")


def _documents(corpus: str) -> list[str]:
    path = corpora_folder() / corpus / "train.txt.gz"
    if not path.is_file():
        raise TagwrightError(f"There is no {path}. Set TAGWRIGHT_CORPORA to a folder that holds {corpus}.")
    return gzip.decompress(path.read_bytes()).decode().split("\n\n")


@app.command()
def questions(model: str = "default") -> None:
    """Prints each call with its result, and then a Markdown table of their tokens."""
    articles = _documents("raw-wikinews")[:_ARTICLES]
    pasted = gpt2_tokens("\n\n".join(articles))
    rows = ["| question | call | result as text | result as JSON | pasting the articles |", "| --- " * 5 + "|"]
    with tempfile.TemporaryDirectory() as root:
        Path(root, "news").mkdir()
        for number, article in enumerate(articles, 1):
            Path(root, "news", f"{number:03}.txt").write_text(article, encoding="utf-8")
        workspace = Workspace([root], default_models=[model])
        for question, tool, own_arguments in _QUESTIONS:
            arguments = {"path": "news", **own_arguments}
            result = TOOLS[tool](workspace, arguments)
            print(f"{question}\n> {tool} {compact_json(arguments)}\n{result.text()}\n")
            forms = (tool + compact_json(arguments), result.text(), compact_json(result.structured()))
            rows.append(f"| {question} | {' | '.join(str(gpt2_tokens(form)) for form in forms)} | {pasted:,} |")
    print(f"{len(articles)} articles, {sum(len(article.split()) for article in articles):,} words")
    print("\n".join(rows))


@app.command()
def merging() -> None:
    """The sample holds the mentions, so no model runs, and a new model leaves the figures as they are."""
    articles = _documents("raw-wikinews")
    entities = defaultdict(list)
    right: dict[Hashable, Hashable] = {}  # each mention's entity, by its document and start
    with _MERGING_SAMPLE.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            for start in map(int, row["starts"].split()):
                end = start + len(row["spelling"])
                entities[row["document"]].append(Entity(row["spelling"], row["tagged"], start, end))
                right[row["document"], start] = row["entity"]
    documents = {
        number: Document(articles[int(number) - 1], "sample", "ner", [], sorted(own, key=lambda each: each.start))
        for number, own in entities.items()
    }
    systems: dict[str, dict[Hashable, Hashable]] = {
        "same spelling and type": {
            (number, each.start): (each.text, each.label) for number, own in entities.items() for each in own
        },
        "the index": {
            (mention.place.passage.file, mention.place.start): identity
            for identity, mentions in index_entities(documents).mentions.items()
            for mention in mentions
        },
    }
    print(f"{len(right)} mentions of {len(set(right.values()))} entities in {len(documents)} articles, model-labelled")
    for name, given in systems.items():
        precision, recall = _b_cubed(given, right)
        print(f"{name}: {len(set(given.values()))} entities, B-cubed precision {precision:.1%}, recall {recall:.1%}")


def _b_cubed(given: dict[Hashable, Hashable], right: dict[Hashable, Hashable]) -> tuple[float, float]:
    """For the average mention: how much of its group is of its entity, and how much of its entity is in its group."""
    pairs = [(given[mention], right[mention]) for mention in right]
    shared = Counter(pairs)
    group_sizes = Counter(given.values())
    entity_sizes = Counter(right.values())
    precision = mean(shared[group, entity] / group_sizes[group] for group, entity in pairs)
    recall = mean(shared[group, entity] / entity_sizes[entity] for group, entity in pairs)
    return precision, recall


@app.command()
def growth() -> None:
    """On press releases, of which there are enough that none repeats. Tagging is by crf, and is not counted."""
    words = sum(len(article.split()) for article in _documents("raw-wikinews")[:_ARTICLES])
    releases = _documents("raw-congress-press")
    totals = list(accumulate(len(release.split()) for release in releases))
    enough = sum(total <= 10 * words for total in totals)
    documents = list(load("crf", "ner").tag_many(releases[:enough]))
    gc.freeze()  # or the collector's walks over the tagged documents would be charged to the index
    # Every tenth release, so that both sizes are of the same kind of text.
    for part in (documents[::10], documents):
        seconds = min(_seconds_to_index(part) for _ in range(3))
        tracemalloc.start()
        index = index_entities(part)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"{len(part):,} documents, {sum(len(each.text.split()) for each in part):,} words, "
            f"{sum(len(each.entities) for each in part):,} mentions, {len(index.entities):,} entities: "
            f"{seconds:.2f} s of CPU, {peak / 1e6:.1f} MB at the peak"
        )


def _seconds_to_index(documents: list[Document]) -> float:
    started = time.process_time()
    index_entities(documents)
    return time.process_time() - started


if __name__ == "__main__":
    app()
