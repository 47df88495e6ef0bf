"""Searching a folder: scripted answers and their cost, how well variants are merged, and how the index grows."""

import csv
import gc
import gzip
import re
import tempfile
import time
import tracemalloc
from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import accumulate
from pathlib import Path
from statistics import mean

import numpy as np
import typer

from benchmarks.tokens import compact_json, gpt2_tokens
from tagwright.document import Document, Entity
from tagwright.errors import TagwrightError
from tagwright.evals.agent.question import Question
from tagwright.evals.agent.questions import make_questions
from tagwright.io.atomic import write_atomically
from tagwright.io.corpus.sources import corpora_folder, locate
from tagwright.search import index_entities
from tagwright.tagging.corpus import read_corpus
from tagwright.tagging.loading import load
from tagwright.tools import TOOLS, Workspace
from tagwright.training.intervals import interval

app = typer.Typer(help=__doc__)
_ARTICLES = 200
_MERGING_SAMPLE = Path(__file__).with_name("merging-model-labelled.tsv")


def _documents(corpus: str) -> list[str]:
    path = corpora_folder() / corpus / "train.txt.gz"
    if not path.is_file():
        raise TagwrightError(f"There is no {path}. Set TAGWRIGHT_CORPORA to a folder that holds {corpus}.")
    return gzip.decompress(path.read_bytes()).decode().split("\n\n")


def scripted_answer(workspace: Workspace, question: Question) -> tuple[str, str]:
    """What a reader takes from the result of the question's one call, and that call with its result."""
    tool, arguments = question.tools[0], {"path": question.path, **question.arguments}
    if arguments.get("counts") or arguments.get("sort") == "distinctive":
        arguments["limit"] = 3
    result = TOOLS[tool](workspace, arguments)
    found = result.structured()
    items = found.get("entities") or found.get("phrases") or found.get("passages") or []
    if "by" in arguments:
        said = [item["group"] for item in sorted(items, key=lambda item: -item["count"])[:1]]
    elif question.kind == "largest or latest":
        said = [re.split("[- ]", item["value"])[0] for item in items if "EUR" not in item.get("value", "EUR")][:1]
    elif question.kind == "which document":
        said = [item["file"] for item in items]
    elif question.kind == "opinion in some rows":
        said = [word for item in items for word in re.findall(rf"(?i)(\w+) {arguments['about']}", item["text"])]
    else:
        said = [item["text"] for item in items[: 1 if "limit" in arguments else None]]
    return ", ".join(said), f"{tool} {compact_json(arguments)}\n{result.text()}"


@app.command()
def scripted(model: str = "default", rows: int = 200, questions: int = 54, split: str = "dev") -> None:
    """The folder questions of `eval-agent`, each answered by one call that a script makes."""
    pos, ner = read_corpus(locate("ud-en-ewt", split), "upos"), read_corpus(locate("uner-en-ewt", split), "ner")
    asked = make_questions(pos, ner, questions, 0, rows, folder_only=True)
    with tempfile.TemporaryDirectory() as root:
        for path, text in asked[0].files.items():
            write_atomically(Path(root, path), text)
        workspace = Workspace([root], default_models=[model], cache=False)
        answers = [scripted_answer(workspace, question) for question in asked]
    faults = [question.key.faults(said).in_words() for question, (said, _) in zip(asked, answers, strict=True)]
    for question, (_, exchange), wrong in zip(asked, answers, faults, strict=True):
        if wrong:
            print(f"{question.worded(pasted=False)}\n{exchange}\n{' '.join(wrong)}\n")
    low, high = interval(np.array([(not wrong, 1, 1) for wrong in faults]))
    print(f"{faults.count([])} of {len(asked)} right (95% interval {low:.1%} to {high:.1%})")
    called = mean(gpt2_tokens(exchange) for _, exchange in answers)
    print(f"GPT-2 tokens: a call and its result {called:.0f}, pasted {gpt2_tokens(asked[0].worded(pasted=True)):,}")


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
