"""The rules for money and dates against fire-fin's labels. Give `train` as an argument to score that split."""

import sys
from collections import Counter

from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sources import locate
from tagwright.spans import tags_to_spans
from tagwright.tagging.corpus import read_corpus
from tagwright.tagging.entities import spaced_sentence
from tagwright.text.rules import find_by_rules

_CORPUS_TYPES = {"MONEY": "Money", "DATE": "Date"}


def count_matches(sentences: list[TaggedSentence], label: str) -> Counter[str]:
    """A match is right only if both its ends are those of a labelled entity. Words are joined by spaces."""
    counts: Counter[str] = Counter()
    for labelled in sentences:
        text, sentence = spaced_sentence(labelled.words)
        spans = [span for span in tags_to_spans(labelled.tags) if span.label == _CORPUS_TYPES[label]]
        gold = {(sentence.starts[span.start], sentence.ends[span.end - 1]) for span in spans}
        found = {(match.start, match.end) for match in find_by_rules(text) if match.label == label}
        counts.update(gold=len(gold), found=len(found), right=len(gold & found))
    return counts


def main(split: str = "dev") -> None:
    sentences = read_corpus(locate("fire-fin", split), "ner")
    for label in _CORPUS_TYPES:
        counts = count_matches(sentences, label)
        precision = counts["right"] / counts["found"]
        recall = counts["right"] / counts["gold"]
        f1 = 2 * counts["right"] / (counts["found"] + counts["gold"])
        print(
            f"fire-fin {split}, {counts['gold']} {label}: "
            f"precision {100 * precision:.1f}, recall {100 * recall:.1f}, F1 {100 * f1:.1f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
