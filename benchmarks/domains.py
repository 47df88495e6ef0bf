"""`crf` with default settings on other domains, beside the bundled model where its labels apply."""

import tempfile
from pathlib import Path

from tagwright.evals.report.figures import points
from tagwright.io.corpus.sources import locate, sources
from tagwright.tagging.corpus import read_corpus
from tagwright.tagging.loading import load
from tagwright.task import task_named
from tagwright.training.cross_validation import hold_out
from tagwright.training.job import TrainingJob
from tagwright.training.metrics import measures
from tagwright.training.train import train

_TASKS = {"ncbi-disease": "ner", "bc5cdr": "ner", "sec-fin": "ner", "craft-en-pos": "xpos"}
_WITH_COMMON_LABELS = ("sec-fin", "craft-en-pos")


def main() -> None:
    for name, task in _TASKS.items():
        sentences, measure = read_corpus(locate(name, "train"), task), task_named(task).measure
        has_dev = "dev" in sources()[name].splits
        sentences, dev = (sentences, read_corpus(locate(name, "dev"), task)) if has_dev else hold_out(sentences, seed=0)
        with tempfile.TemporaryDirectory() as folder:
            job = TrainingJob(task=task, train=sentences, dev=dev)
            card = train("crf", job, Path(folder, "model"), [], "dev")
        line = f"{name}, {len(dev):,} sentences: trained {points(card.tasks[task].scores['dev'][measure])}"
        if name in _WITH_COMMON_LABELS:
            general = load("crf", task).tag_words([each.words for each in dev])
            line += f", bundled crf {points(measures(task, dev, general)[measure])}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
