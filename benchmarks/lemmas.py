"""Lemmas on dev splits, from gold words and predicted tags. The argument names the model, or is `default`."""

import sys

from recipes.lemmas import read_lemmas
from tagwright.io.corpus.sources import locate
from tagwright.tagging.lemmas import lemmatize
from tagwright.tagging.loading import load


def main(model: str = "default") -> None:
    tagger = load(model, "upos")
    for name in ("ud-en-ewt", "gum-en-open"):
        gold = read_lemmas(locate(name, "dev"))
        sentences = [[each.word for each in sentence] for sentence in gold]
        lemmas = lemmatize(tagger.card, tagger.task, sentences, tagger.tag_words(sentences))
        right = [
            each.lemma == lemma
            for sentence, predicted in zip(gold, lemmas, strict=True)
            for each, lemma in zip(sentence, predicted, strict=True)
        ]
        print(f"{name} dev, {len(right):,} words, tags from {tagger.name}: {100 * sum(right) / len(right):.2f}%")


if __name__ == "__main__":
    main(*sys.argv[1:])
