"""What the benchmarks share: their text, and running a process on one core."""

import os
import random
import re
import subprocess
import sys
import time

from tagwright.io.corpus.sources import locate
from tagwright.tagging.corpus import read_corpus

TAGWRIGHT = [sys.executable, "-P", "-m", "tagwright.cli"]
ONE_THREAD = os.environ | dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
_MIXED = {
    "ud-en-ewt": "upos",
    "gum-en-open": "upos",
    "btc": "ner",
    "multiner-en": "ner",
    "ncbi-disease": "ner",
    "sec-fin": "ner",
}


def mixed_text() -> tuple[list[list[str]], list[str]]:
    """663,000 words of web text, news, tweets, reports, abstracts and contracts, shuffled: as words and as text."""
    sentences = [each for name, task in _MIXED.items() for each in read_corpus(locate(name, "train"), task)]
    random.Random(0).shuffle(sentences)
    texts = [
        each.text or re.sub(r" (?=[.,;:!?)%]|'s\b|n't\b)|(?<=[(@#]) ", "", " ".join(each.words)) for each in sentences
    ]
    return [each.words for each in sentences], texts


def on_one_core(command: list[str]) -> tuple[str, float]:
    """A command's output and seconds."""
    started, core = time.perf_counter(), max(os.sched_getaffinity(0))
    done = subprocess.run(
        ["taskset", "-c", str(core), *command], env=ONE_THREAD, stdout=subprocess.PIPE, text=True, check=True
    )
    return done.stdout, time.perf_counter() - started
