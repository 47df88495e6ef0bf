"""The bundled `bert` for languages other than English: one XLM-RoBERTa adapter, for parts of speech and entities.

Its first pass has no Portuguese. The Portuguese scores at that point estimate what a language with no data gets.
"""

import json
import random
from dataclasses import replace
from functools import partial
from pathlib import Path

from recipes.build import SEED, Build, by_corpus
from recipes.data.labelled import Named, sample
from recipes.data.paragraphs import as_written
from recipes.data.pools import OpenCorpora, Pool, joined
from recipes.languages.treebanks import TREEBANKS, split_of
from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sources import sources
from tagwright.models.card import Card
from tagwright.models.catalogue import MANY_LANGUAGES
from tagwright.spans import spans_to_tags, tags_to_spans
from tagwright.training.neural.bert import BATCH_PIECES, MULTILINGUAL_ENCODER, finish, new_network
from tagwright.training.neural.encoder_network import AdapterShape, EncoderNetwork, in_8_bits
from tagwright.training.neural.example import Example

# The low layers are left as they are: they hold what the encoder knows of the languages that have no data here.
_SHAPE = AdapterShape(rank=8, bare_layers=4)
_RATES = (1.4e-3, 1e-3)
_WRITTEN_SHARE = 0.35
# It translates a test set of English entities.
_NEVER_LEARNT = "ud-hi-pud"
_ENTITIES_OF_TREEBANK = {"ud-en-ewt": "uner-en-ewt", "ud-pt-bosque": "uner-pt-bosque"}
_SCORED_ENTITIES = ("uner-pt-bosque", "hiner-hi")
# Those of XLM-RoBERTa's pretraining (Conneau et al. 2020), less English, which has an adapter of its own.
_LANGUAGES = """af am ar as az be bg bn br bs ca cs cy da de el eo es et eu fa fi fr fy ga gd gl gu ha he hi hr hu hy id
    is it ja jv ka kk km kn ko ku ky la lo lt lv mg mk ml mn mr ms my nb ne nl nn no om or pa pl ps pt ro ru sa sd si sk
    sl so sq sr su sv sw ta te th tl tr ug uk ur uz vi xh yi zh"""
_SCRIPTS = """Latin Cyrillic Greek Arabic Hebrew Armenian Georgian Ethiopic Devanagari Bengali Gujarati Gurmukhi Oriya
    Tamil Telugu Kannada Malayalam Sinhala Thai Lao Khmer Myanmar Han Hiragana Katakana Hangul"""
# Thousands of words of each corpus, in the first pass and in the second.
_PASSES = {
    "ud-en-ewt": (36, 25),
    "crossner-ai": (4, 3),
    "crossner-literature": (8, 6),
    "crossner-music": (6, 4),
    "hiner-hi": (26, 42),
    "ud-de-gsd-part": (11, 11),
    "ud-es-gsd-part": (15, 28),
    "ud-es-ancora-part": (4, 9),
    "ud-fr-gsd-part": (15, 27),
    "ud-fr-parisstories": (7, 21),
    "ud-fr-rhapsodie": (6, 19),
    "ud-it-twittiro": (10, 22),
    "ud-it-markit": (4, 9),
    "ud-it-parlamint": (2, 3),
    "ud-nl-alpino-part": (9, 10),
    "ud-nl-lassysmall-part": (9, 18),
    "ud-pt-bosque": (0, 100),
    "ud-mr-ufal": (3, 3),
    "ud-ta-mwtt": (2, 2),
    "ud-te-mtg": (4, 5),
}
_LONGEST = 50


def rebuild_multilingual(build: Build) -> None:
    rng = random.Random(SEED)
    pool = _examples(build, rng)
    tags = [example.tags for examples in pool.values() for example in examples]
    labels = {task: sorted({tag for each in tags for tag in each.get(task, ())}) for task in ("upos", "ner")}
    network = new_network(MULTILINGUAL_ENCODER, labels, {"upos": ("softmax",), "ner": ("crf",)}, SEED, shape=_SHAPE)

    first = _learn(build, network, pool, 0, rng)
    unseen = json.loads(build.kept("multilingual-unseen.json", lambda: _portuguese_scores(build, network)))
    later = _learn(build, network, pool, 1, rng)

    dev = _dev_splits(build)
    # A few sentences of each split are enough to calibrate on.
    tuning = {task: joined({name: each[:100] for name, each in splits.items()}) for task, splits in dev.items()}
    trained = finish(network, MULTILINGUAL_ENCODER, tuning)
    trained.tensors = in_8_bits(trained.tensors)
    learnt = by_corpus(first + later)
    ship = partial(build.ship, recipe="multilingual", language=MANY_LANGUAGES, describe=_describe)
    ship("bert", trained, learnt, dev, notes=_notes(unseen))


def _learn(
    build: Build, network: EncoderNetwork, pool: dict[str, list[Example]], number: int, rng: random.Random
) -> list[Named]:
    """Makes that pass, and gives its sentences."""
    chosen = []
    for name in [name for name, sizes in _PASSES.items() if sizes[number]]:
        short = [example for example in pool[name] if len(example.words) <= _LONGEST]
        words = 1000 * _PASSES[name][number] * build.scale
        chosen += [(name, example) for example in sample(short, words, rng, names_first=0.4)]
    network.fit([[each for _, each in chosen]], build.schedule(f"multilingual-{number}", _RATES[number], BATCH_PIECES))
    return chosen


def _examples(build: Build, rng: random.Random) -> dict[str, list[Example]]:
    """By corpus. A treebank's examples also have the entities that were marked on its text."""
    corpora = build.corpora
    treebanks = {"ud-en-ewt": corpora.read("ud-en-ewt", "train", "upos")}
    for lang in TREEBANKS:
        treebanks |= split_of(build, lang, "train")
    del treebanks[_NEVER_LEARNT]
    pool = {name: _treebank_examples(corpora, name, sentences, rng) for name, sentences in treebanks.items()}
    entities = corpora.gold("ner") | {"hiner-hi": corpora.read("hiner-hi", "train", "ner")}
    return pool | {name: [Example(each.words, {"ner": each.tags}) for each in entities[name]] for name in entities}


def _treebank_examples(
    corpora: OpenCorpora, name: str, sentences: list[TaggedSentence], rng: random.Random
) -> list[Example]:
    """Some have contractions as they are written, so that the model reads both raw text and a treebank's words."""
    marked = corpora.read(_ENTITIES_OF_TREEBANK[name], "train", "ner") if name in _ENTITIES_OF_TREEBANK else []
    entities = {tuple(sentence.words): sentence.tags for sentence in marked}
    examples = []
    for sentence in sentences:
        by_task = {"upos": sentence}
        if tuple(sentence.words) in entities:
            by_task["ner"] = replace(sentence, tags=entities[tuple(sentence.words)])
        if name != "ud-en-ewt" and rng.random() < _WRITTEN_SHARE:
            by_task = {task: as_written(each) for task, each in by_task.items()}
        tags = {task: each.tags for task, each in by_task.items()}
        if "ner" in tags:  # a name that began inside a contraction now begins at the next word
            tags["ner"] = spans_to_tags(tags_to_spans(tags["ner"], strict=False), len(tags["ner"]))
        examples.append(Example(by_task["upos"].words, tags))
    return examples


def _dev_splits(build: Build) -> dict[str, Pool]:
    treebanks: Pool = {}
    for lang in TREEBANKS:
        treebanks |= split_of(build, lang, "dev")
    entities = {name: build.corpora.read(name, "dev", "ner") for name in _SCORED_ENTITIES}
    pools = {"upos": treebanks, "ner": entities}
    return {task: {f"{name} dev": each for name, each in pool.items()} for task, pool in pools.items()}


def _portuguese_scores(build: Build, network: EncoderNetwork) -> bytes:
    """For each task, on dev, as JSON."""
    names = {"upos": "ud-pt-bosque", "ner": "uner-pt-bosque"}
    dev = {task: build.corpora.read(name, "dev", task) for task, name in names.items()}
    heads = finish(network, MULTILINGUAL_ENCODER, dev).settings["heads"]
    return json.dumps({task: max(heads[task]["dev_scores"].values()) for task in dev}).encode()


def _describe(stage: Path, card: Card) -> None:
    """It reads what its encoder reads, whatever it was trained on."""
    card.scripts = _SCRIPTS.split()
    card.languages = {lang: [] for lang in _LANGUAGES.split()}
    for name in (*(name for names in TREEBANKS.values() for name in names), *_SCORED_ENTITIES):
        if "dev" in sources()[name].splits:
            card.languages[sources()[name].language].append(f"{name} dev")


def _notes(unseen: dict[str, float]) -> str:
    return (
        "Measured: parts of speech in de, es, fr, it, nl, pt, mr, ta and te, which it learnt, and in hi, which it did "
        "not; entities in pt and hi. Everything else is only transferred. Before it had seen any Portuguese, it scored "
        f"{100 * unseen['upos']:.1f} on ud-pt-bosque dev and {100 * unseen['ner']:.1f} F1 on uner-pt-bosque dev. "
        "A contraction is one word, with the tag of its first part."
    )
