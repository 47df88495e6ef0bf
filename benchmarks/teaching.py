"""Learning from few examples: `train` on small samples, and `teach` with stand-ins for the LLM.

Arguments: `train`, `teach` or both (the default), and `--plot FILE` for the picture of F1 against requests.
"""

import argparse
import random
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any

from tagwright.evals.report.charts import Point, scatter
from tagwright.io.atomic import write_atomically
from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sources import locate
from tagwright.prompts.llm.client import CachedClient
from tagwright.prompts.llm.endpoint import Endpoint
from tagwright.prompts.llm.messages import Reply, Request
from tagwright.prompts.tagging.labeller import entity_labeller
from tagwright.prompts.tagging.prompt import Prompt, PromptSettings
from tagwright.spans import Span, spans_to_tags, tags_to_spans
from tagwright.tagging.corpus import read_corpus
from tagwright.teaching.course import Course
from tagwright.teaching.teach import pool_size
from tagwright.training.few_shot.trainer import Examples, best_tags
from tagwright.training.metrics import measures

_SEEDS = (0, 1, 2)
_DEV_SENTENCES = 1000
_LIMITS = (50, 100, 300)
_TYPES = {"Chemical": "a drug or chemical", "Disease": "a disease or symptom"}
_WRONG_SHARE = 0.15


@cache
def _sample(corpus: str, split: str, size: int) -> Examples:
    """Of different sentences, encoded once."""
    different = list({tuple(each.words): each for each in read_corpus(locate(corpus, split), "ner")}.values())
    return Examples.encode(random.Random(0).sample(different, min(size, len(different))))


def _train_pool(corpus: str, seed: int) -> Examples:
    pool = _sample(corpus, "train", pool_size(max(_LIMITS)))
    return pool.only(random.Random(seed).sample(range(len(pool.sentences)), len(pool.sentences)))


def _dev_f1(corpus: str, examples: Examples, seed: int) -> float:
    dev = _sample(corpus, "dev", _DEV_SENTENCES)
    labels = examples.labels()
    lattice = examples.fit(labels, seed).lattice(dev.features, labels)
    return measures("ner", dev.sentences, best_tags(lattice, labels))["f1"]


def _over_seeds(title: str, run: Callable[..., float], *arguments: object) -> float:
    scores = [run(*arguments, seed) for seed in _SEEDS]
    print(f"{title}: F1 {100 * mean(scores):.1f} ({', '.join(f'{100 * each:.1f}' for each in scores)})", flush=True)
    return mean(scores)


def _trained_f1(corpus: str, size: int, seed: int) -> float:
    pool = _train_pool(corpus, seed)
    return _dev_f1(corpus, pool.only(list(range(min(size, len(pool.sentences))))), seed)


def with_mistakes(sentence: TaggedSentence, share: float, rng: random.Random) -> TaggedSentence:
    """That share of the entities is dropped, given the other type, or moved at one edge, a third each."""
    spans = []
    for start, end, label in tags_to_spans(sentence.tags):
        fault = rng.choice(("dropped", "type", "edge")) if rng.random() < share else None
        if fault == "type":
            label = next(name for name in _TYPES if name != label)
        elif fault == "edge" and end - start > 1:
            start += 1
        elif fault == "edge" and sentence.tags[end : end + 1] == ["O"]:
            end += 1
        elif fault:
            continue
        spans.append(Span(start, end, label))
    return TaggedSentence(sentence.words, spans_to_tags(spans, len(sentence.words)))


class StandIn:
    """A chat model that answers from labels, in the prompt's own format."""

    enforces_schemas = False
    may_reason = False

    def __init__(self, prompt: Prompt, sentences: list[TaggedSentence]) -> None:
        self.identity: dict[str, Any] = {"llm": "stand-in"}
        self._format = prompt.format
        self._sentences = {prompt.request([each.words]).messages[-1]["content"]: each for each in sentences}

    def ask(self, request: Request) -> Reply:
        return Reply(text=self._format.answer("ner", [self._sentences[request.messages[-1]["content"]]]))


def _taught_f1(limit: int, wrong_share: float, at_random: bool, seed: int) -> float:
    pool = _train_pool("bc5cdr", seed).only(list(range(pool_size(limit))))
    rng = random.Random(seed)
    # The address is never used: the stand-in takes the place of the model that would be asked there.
    client = CachedClient(Endpoint(llm="stand-in", base_url="http://127.0.0.1/v1"))
    labeller = entity_labeller(_TYPES, client, PromptSettings(format="inline"))
    client.model = StandIn(labeller.prompt, [with_mistakes(each, wrong_share, rng) for each in pool.sentences])
    course = Course([each.words for each in pool.sentences], pool.features, labeller, seed, concurrency=1)
    course.run(limit, at_random=at_random)
    return _dev_f1("bc5cdr", course.examples(), seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["train", "teach"])
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    if "train" in options.parts:
        for corpus, size in (("bc5cdr", 30), ("bc5cdr", 300), ("crossner-politics", 200), ("crossner-science", 200)):
            _over_seeds(f"train, {corpus}, {size} sentences", _trained_f1, corpus, size)
    if "teach" not in options.parts:
        return
    points = []
    for name, wrong_share, at_random, colour in (
        ("teach", 0.0, False, "#1f6feb"),
        ("random", 0.0, True, "#6e7781"),
        ("15% wrong", _WRONG_SHARE, False, "#bc4c00"),
    ):
        for limit in _LIMITS:
            score = _over_seeds(f"{name}, {limit} requests", _taught_f1, limit, wrong_share, at_random)
            points.append(Point(name, limit, score, colour=colour))
    if options.plot:
        write_atomically(options.plot, scatter(points, "requests", "F1 on bc5cdr dev", lambda count: f"{count:,.0f}"))


if __name__ == "__main__":
    main()
