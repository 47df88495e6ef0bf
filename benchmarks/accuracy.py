"""The part-of-speech scores that the cards do not hold: from raw text, and in full precision."""

import os

import typer

from recipes.data.paragraphs import raw_text_scores
from recipes.data.pools import OpenCorpora
from tagwright.evals.report.figures import points
from tagwright.io.corpus import TaggedSentence
from tagwright.tagging.loading import load
from tagwright.training.metrics import measures

app = typer.Typer()


def _home() -> list[TaggedSentence]:
    return OpenCorpora().read("ud-en-ewt", "dev", "upos")


@app.command()
def raw(models: list[str]) -> None:
    """The F1 of words, sentences and UPOS tags, from the paragraphs of ud-en-ewt dev."""
    for model in models:
        scores = raw_text_scores(load(model), _home())
        print(model, {name: points(score) for name, score in scores.items()})


@app.command()
def full_precision() -> None:
    """What `bert` scores in torch, to set beside its card's score in 8 bits."""
    os.environ["TAGWRIGHT_TORCH_DEVICE"] = "cpu"
    gold = _home()
    tags = load("bert").tag_words([sentence.words for sentence in gold])
    print("bert upos in 32 bits", points(measures("upos", gold, tags)["accuracy"]))


if __name__ == "__main__":
    app()
