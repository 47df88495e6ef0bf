"""The recipe of the bundled lemmatizer."""

import gzip
import json
import re
from collections import Counter
from itertools import islice

from recipes.build import Build
from tagwright.io.atomic import write_atomically
from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sources import locate
from tagwright.io.files import read_lines
from tagwright.tagging.lemmas import LEMMAS_FILE
from tagwright.training.lemmas import read_lemmas, train_lemmatizer
from tagwright.training.train import corpus_use

_TREEBANKS = ("ud-en-ewt", "gum-en-open")
_RAW_TEXTS = ("raw-wikipedia-general", "raw-wikipedia-business", "raw-annual-reports", "raw-congress-press")


def rebuild_lemmas(build: Build) -> None:
    labelled, uses = [], []
    for name in _TREEBANKS:
        sentences = read_lemmas(locate(name, "train"))[: build.corpora.most_sentences]
        labelled += [each for sentence in sentences for each in sentence]
        uses.append(corpus_use(name, [TaggedSentence([each.word for each in words], []) for words in sentences]))
    counts: Counter[str] = Counter()
    for name in _RAW_TEXTS:
        use = corpus_use(name, [])
        for line in islice(read_lines(locate(name, "train")), build.corpora.most_sentences):
            words = re.findall(r"(?<=[a-z,] )[A-Za-z]+\b", line)
            counts.update(words)
            use.words += len(words)
        uses.append(use)
    lemmatizer = train_lemmatizer(labelled, counts)
    lemmatizer.corpora = uses
    # Sets are sorted, and the time left out, so that the same corpora give the same bytes.
    content = json.dumps(lemmatizer.model_dump(), default=sorted, sort_keys=True, separators=(",", ":"))
    write_atomically(build.out / "en" / LEMMAS_FILE.name, gzip.compress(content.encode(), mtime=0))
