"""Model-labelled text for the light models: the train splits of other corpora, tagged by `bert`."""

import hashlib
import json
import random
from itertools import pairwise
from typing import cast

from tagwright.io.atomic import write_atomically
from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.aspects import read_aspects
from tagwright.io.corpus.sources import locate
from tagwright.tagging.corpus import read_corpus
from tagwright.tagging.loading import load
from tagwright.tagging.segmenter import segment_many
from tagwright.tagging.tagger import Tagger, batched
from tagwright.task import TASKS
from tagwright.text.normalise import readable
from tagwright.training.recipes.pools import Pool, joined
from tagwright.training.recipes.workshop import SEED, Workshop

# The most words to take from each. Text far from everyday English gets less.
_WORDS = {
    "gum-en-open": 80_000,
    "crossner-ai": 20_000,
    "crossner-literature": 20_000,
    "crossner-music": 20_000,
    "re3d-open": 20_000,
    "wnut17": 65_000,
    "btc": 90_000,
    "mams-atsa": 70_000,
    "multiner-en": 40_000,
    "sec-fin": 10_000,
    "craft-en-pos": 20_000,
    "bc5cdr": 15_000,
}
_CHUNK_WORDS = 5000
_LONGEST = 80


def _text(shop: Workshop, name: str, gold_ner: Pool) -> list[list[str]]:
    if name in gold_ner:
        sentences = gold_ner[name]
    elif name == "mams-atsa":
        split = segment_many([review.text for review in read_aspects(locate(name, "train"))])
        sentences = [TaggedSentence(sentence.words, []) for review in split for sentence in review]
    else:
        sentences = read_corpus(locate(name, "train"), "xpos" if name in ("gum-en-open", "craft-en-pos") else "ner")
    reported = {tuple(sentence.words) for sentence in joined(shop.corpora.dev("upos"))}
    distinct = dict.fromkeys(tuple(each.words) for each in shop.corpora.unreported(sentences))
    chosen = [list(words) for words in distinct if len(words) <= _LONGEST and words not in reported]
    random.Random(SEED).shuffle(chosen)
    return next(batched(chosen, len, _WORDS[name]))


def _tag_all_tasks(teachers: list[Tagger], sentences: list[list[str]]) -> dict[str, list[list[str]]]:
    """With one pass of the encoder."""
    from tagwright.models.encoders.bert import Bert

    scorers = {teacher.task: cast(Bert, teacher.scorer) for teacher in teachers}
    outputs = scorers["upos"].engine.word_outputs([readable(words) for words in sentences])
    tagged = {}
    for task, scorer in scorers.items():
        lattice = scorer.lattice_of(outputs, sentences)
        tags = [scorer.labels[label] for label in lattice.best_path()]
        tagged[task] = [tags[first:stop] for first, stop in pairwise(lattice.edges)]
    return tagged


def model_labelled(shop: Workshop) -> dict[str, Pool]:
    """For each task, the teacher's tags for the corpora that people did not label for it."""
    gold = {task: shop.corpora.gold(task) for task in TASKS}
    chunks = [(name, chunk) for name in _WORDS for chunk in batched(_text(shop, name, gold["ner"]), len, _CHUNK_WORDS)]
    folder, progress = shop.work / "labels", shop.new_bar("labelling with bert")
    folder.mkdir(parents=True, exist_ok=True)
    teachers: list[Tagger] = []
    pools: dict[str, Pool] = {task: {} for task in TASKS}
    for done, (name, sentences) in enumerate(chunks, 1):
        path = folder / f"{name}-{hashlib.sha256(json.dumps(sentences).encode()).hexdigest()[:12]}.json"
        if not path.exists():
            teachers = teachers or [load("bert", task) for task in TASKS]
            write_atomically(path, json.dumps(_tag_all_tasks(teachers, sentences)))
        for task, tags in json.loads(path.read_bytes()).items():
            if name not in gold[task]:
                pools[task].setdefault(name, []).extend(map(TaggedSentence, sentences, tags))
        progress(done, len(chunks))
    return pools
