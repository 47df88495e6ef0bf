"""The sentiment demo on mams-atsa, against giving every noun its whole sentence's sentiment."""

import random
import re
from statistics import mean
from typing import Annotated

import typer

from benchmarks.support.aspects import Review, read_aspects
from tagwright.demos.sentiment import judge_all, local_judge, opinions_in
from tagwright.evals.report.figures import points
from tagwright.io.corpus.sources import locate
from tagwright.prompts.llm.client import CachedClient
from tagwright.prompts.llm.endpoint import Endpoint
from tagwright.prompts.llm.messages import Request
from tagwright.tagging.loading import load

_PROMPT = [
    {
        "role": "system",
        "content": (
            "List each thing that the review talks about, one on each line, as thing: positive, negative or neutral."
        ),
    },
    {"role": "user", "content": "The soup at lunch was lovely but the waiter ignored us."},
    {"role": "assistant", "content": "soup: positive\nlunch: neutral\nwaiter: negative"},
]
# A start, an end and a polarity.
Verdicts = list[tuple[int, int, str]]


def _report(name: str, reviews: list[Review], found: list[Verdicts]) -> None:
    """An aspect takes the verdict of the last noun that overlaps it. One with none counts as wrong."""
    pairs = [
        (
            polarity,
            next((given for first, stop, given in reversed(verdicts) if first < end and start < stop), None),
        )
        for review, verdicts in zip(reviews, found, strict=True)
        for start, end, polarity in review.aspects
    ]
    polar = [right == given for right, given in pairs if right != "neutral"]
    recall = mean(given is not None for _, given in pairs)
    print(
        f"{name}: recall {points(recall)} of {len(pairs)} aspects, accuracy {points(mean(polar))} on "
        f"{len(polar)} positive or negative"
    )


def _prompted(client: CachedClient, review: Review) -> Verdicts:
    reply = client.ask(
        Request(messages=[*_PROMPT, {"role": "user", "content": review.text}], max_output_tokens=60)
    ).text.lower()
    listed = re.findall(r"(?m)^\W*(.+?): *(positive|negative|neutral)", reply)
    return [
        (*match.span(), polarity)
        for thing, polarity in listed
        for match in re.finditer(re.escape(thing), review.text.lower())
    ]


def main(
    split: str = "dev",
    limit: int = 500,
    model: str = "default",
    llm: Annotated[str | None, typer.Option(help="Also score a prompt alone, on a sample.")] = None,
    base_url: str | None = None,
    sample: int = 20,
) -> None:
    reviews = read_aspects(locate("mams-atsa", split))
    reviews = random.Random(0).sample(reviews, min(limit, len(reviews)))
    judge, texts = local_judge(), [review.text for review in reviews]
    opinions = [list(opinions_in(document)) for document in load(model).tag_many(texts)]
    judge_all([each for own in opinions for each in own], judge)
    systems = {
        "noun by noun": [[(each.start, each.end, each.polarity) for each in own] for own in opinions],
        "whole sentence": [
            [(each.start, each.end, whole) for each in own] for own, whole in zip(opinions, judge(texts), strict=True)
        ],
    }
    for name, found in systems.items():
        _report(name, reviews, found)
    if llm:
        client = CachedClient(Endpoint(llm=llm, base_url=base_url, timeout=3600))
        _report(f"noun by noun, {sample} sentences", reviews[:sample], systems["noun by noun"][:sample])
        _report(
            f"a prompt alone, {sample} sentences",
            reviews[:sample],
            [_prompted(client, review) for review in reviews[:sample]],
        )


if __name__ == "__main__":
    typer.run(main)
