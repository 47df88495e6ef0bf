"""The bundled English CRFs, distilled from the bundled `bilstm`."""

import random
from collections import Counter
from itertools import pairwise

import numpy as np

from recipes.build import SEED, Build
from recipes.data.name_lists import NAME_LISTS
from recipes.data.pools import Pool, joined
from recipes.data.raw_text import RAW_CORPORA, first_words, raw_sentences
from recipes.data.variations import Variety, varied
from recipes.word_vectors import english_clusters, spherical_k_means
from tagwright.decoding.lattice import edges_of
from tagwright.io.corpus import TaggedSentence
from tagwright.models.bilstm.scorer import WordInputs
from tagwright.models.card import read_card
from tagwright.models.classical.lexicon import NAME_LISTS_CLASS, Lexicon
from tagwright.models.folder import WEIGHTS_FILE, read_tensors
from tagwright.models.scorer import one_encoder_pass
from tagwright.tagging.batches import batched
from tagwright.tagging.loading import load
from tagwright.task import TASKS, task_named
from tagwright.training.classical import templates
from tagwright.training.classical.linear import LinearSettings, train_linear
from tagwright.training.classical.word_classes import with_class
from tagwright.training.job import TrainingJob
from tagwright.training.neural.example import Example

# Of each corpus. Without a limit there would be little but Wikipedia.
_USUAL_WORDS = 450_000
_MOST_WORDS = {"raw-wikipedia-general": 2_200_000, "raw-wikipedia-longtail": 2_200_000}
_LABELLING_WORDS = 80_000
_WORDS_CLUSTERED, _CLUSTERS = 100_000, 255
_CLUSTERED = [f"class:{case}255[{at}] capital[{at}]" for case in ("proper", "common") for at in (-1, 0, 1)]
# With this much text they add nothing, and each costs a look-up for every word.
_NEEDLESS = [f"class:tags[{at}] class:tags[{at + 1}]" for at in (-2, -1, 0, 1)]
_TAG_TEMPLATES = [
    *(each for each in templates.PARTS_OF_SPEECH if each not in _NEEDLESS),
    *_CLUSTERED,
    *("word[-1]", "word[1]", "suffix4[0] capital[0]", "lower[0] capital[0]"),
    *("lower[0] class:tags[1] class:tags[2]", "class:tags[-2] lower[-1] class:tags[0]"),
]
_ENTITY_TEMPLATES = [
    *templates.ENTITIES,
    *_CLUSTERED,
    "class:proper255[-2] capital[-2]",
    "class:proper255[2] capital[2]",
    "class:lists[0] capital[0]",
    "class:lists[-1] capital[-1] capital[0]",
    "capital[0] class:lists[1] capital[1]",
    "casing[0] class:lists[0] capital[0]",
]
_TAG_VARIETY = Variety(renamed=0, lower_cased=0.3, commands=0.5, lone_names=0)
_ENTITY_VARIETY = Variety(renamed=0.3, lower_cased=0.3, commands=0, lone_names=0.05)
# How often people's labels are learnt from, as they are and then varied.
_GOLD_COPIES, _VARIED_COPIES = 11, 8
_EVERY_NTH_VARIED = 6
# The L1 penalties that fit the models into their share of the package.
_SPARSITY = {"upos": 2.0, "xpos": 2.5, "ner": 1.8}
_EPOCHS = {"upos": 2, "xpos": 1, "ner": 2}


def rebuild_crf(build: Build, tasks: tuple[str, ...] = tuple(TASKS)) -> None:
    silver = {corpus: _model_labelled(build, corpus) for corpus in RAW_CORPORA}
    classes = build.kept_lexicon("classes-en", lambda: _word_classes(build))
    for task in tasks:
        gold = build.corpora.gold(task)
        sentences = _training_sentences(build, task, [each for examples in silver.values() for each in examples])
        job = TrainingJob(task=task, train=sentences, dev=build.home_dev()[task], seed=SEED, epochs=_EPOCHS[task])
        job.progress = build.new_bar(f"crf {task}")
        chosen, rate = (_ENTITY_TEMPLATES, 0.07) if task_named(task).marks_spans else (_TAG_TEMPLATES, 0.12)
        settings = LinearSettings(chosen, classes, rate, _SPARSITY[task], dropout=0.13, fewest_uses=5)
        trained = train_linear(job, settings, local=False)
        text: Pool = {corpus: [TaggedSentence(each.words, []) for each in silver[corpus]] for corpus in silver}
        notes = f"Names in its training text were also swapped for those of {', '.join(NAME_LISTS)}."
        dev = {task: build.corpora.dev(task)}
        build.ship(f"crf-{task}", trained, gold, dev, recipe="crf", model_labelled=("bilstm", text), notes=notes)


def _model_labelled(build: Build, corpus: str) -> list[Example]:
    """With no further types of entity: a CRF's reasons are exact only for the lattice that it decodes."""
    sentences = raw_sentences(build, corpus)
    random.Random(corpus).shuffle(sentences)
    sentences = first_words(sentences, _MOST_WORDS.get(corpus, _USUAL_WORDS))
    taggers = [load(build.model_folder("bilstm", task), task) for task in TASKS]

    def label() -> bytes:
        numbers = []  # each (words, tasks)
        for batch in batched(sentences, len, _LABELLING_WORDS):
            with one_encoder_pass():
                found = [[each.labels.index(tag) for tags in each.tag_words(batch) for tag in tags] for each in taggers]
            numbers.append(np.array(found, np.uint8).T)
        return np.concatenate(numbers).tobytes()

    name = f"tags/{corpus}-{taggers[0].card.checksums[WEIGHTS_FILE][:8]}"
    columns = np.frombuffer(build.kept(name, label), np.uint8).reshape(-1, len(taggers)).T
    tags = {each.task: np.array(each.labels, object)[row].tolist() for each, row in zip(taggers, columns, strict=True)}
    cuts = zip(sentences, pairwise(edges_of(sentences).tolist()), strict=True)
    return [Example(words, {task: tags[task][first:stop] for task in tags}) for words, (first, stop) in cuts]


def _word_classes(build: Build) -> Lexicon:
    """Clusters from pretrained encoders and from the vectors of `bilstm`, and which name lists hold each word."""
    uses = Counter(word.lower() for corpus in RAW_CORPORA for each in raw_sentences(build, corpus) for word in each)
    words = [word for word, _ in uses.most_common(_WORDS_CLUSTERED)]
    folder = build.model_folder("bilstm", "ner")
    tensors = read_tensors(folder, read_card(folder))
    classes = english_clusters(build)
    for case, recase in {"proper": str.capitalize, "common": str.lower}.items():
        vectors = WordInputs(tensors)(list(map(recase, words)))[:, : tensors["vectors"].shape[1]]
        clusters = spherical_k_means(vectors - vectors.mean(0), _CLUSTERS, np.random.default_rng(SEED))
        classes = with_class(classes, f"{case}{_CLUSTERS}", dict(zip(words, clusters.tolist(), strict=True)))
    return with_class(classes, NAME_LISTS_CLASS, build.names.codes)


def _training_sentences(build: Build, task: str, silver: list[Example]) -> list[TaggedSentence]:
    rng = random.Random(SEED)
    if task_named(task).marks_spans:
        gold = [Example(each.words, {task: each.tags}) for each in joined(build.corpora.gold(task))]
    else:
        gold = [example for corpus in build.corpora.gold(task) for example in build.labelled[corpus]]
    variety = _ENTITY_VARIETY if task_named(task).marks_spans else _TAG_VARIETY
    copies = varied(gold * _VARIED_COPIES + silver[::_EVERY_NTH_VARIED], build.names, variety, rng)
    sentences = [TaggedSentence(each.words, each.tags[task]) for each in silver + gold * _GOLD_COPIES + copies]
    return rng.sample(sentences, len(sentences))
