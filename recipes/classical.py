"""The bundled English baseline, HMM, MEMM and CRF models."""

import random
from dataclasses import replace

import numpy as np
import safetensors.numpy

from recipes.data.conventions import MAIN_TYPES
from recipes.data.pools import joined
from recipes.data.variations import Variety, varied
from recipes.teacher import model_labelled
from recipes.word_vectors import cluster_lexicon, vector_sets
from recipes.workshop import SEED, Workshop, by_corpus
from tagwright.io.atomic import write_atomically
from tagwright.io.corpus import TaggedSentence
from tagwright.models.classical.lexicon import NAME_LISTS_CLASS, Lexicon
from tagwright.task import TASKS, task_named
from tagwright.training.classical import templates
from tagwright.training.classical.linear import LinearSettings, train_linear
from tagwright.training.job import TrainingJob
from tagwright.training.neural.example import Example
from tagwright.training.trainers import fit

# The L1 penalties that fit the models into their share of the package.
_SPARSITY = {"memm": {"upos": 3.0, "xpos": 3.0, "ner": 1.0}, "crf": {"upos": 1.5, "xpos": 1.8, "ner": 1.0}}
_EPOCHS = 10
_CRF_EPOCHS = 5
_ENTITY_VARIETY = Variety(renamed=0.6, lower_cased=0.15, commands=0.15, lone_names=0.03)
_TAG_VARIETY = Variety(renamed=0, lower_cased=0.15, commands=0.5, lone_names=0)
_LIST_TEMPLATES = [
    "class:lists[0] capital[0]",
    "class:lists[-1] capital[-1] capital[0]",
    "capital[0] class:lists[1] capital[1]",
    "casing[0] class:lists[0] capital[0]",
]


def _clusters(shop: Workshop) -> Lexicon:
    path = shop.work / "clusters-en.safetensors"
    if not path.exists():
        write_atomically(path, safetensors.numpy.save(cluster_lexicon(vector_sets(), SEED).tensors()))
    return Lexicon.from_tensors(safetensors.numpy.load_file(path))


def rebuild_classical(shop: Workshop) -> None:
    rebuild_from_gold(shop)
    rebuild_crf(shop)


def _job(shop: Workshop, family: str, task: str) -> TrainingJob:
    dev = next(iter(shop.corpora.dev(task).values()))
    return TrainingJob(
        task=task,
        train=joined(shop.corpora.gold(task)),
        dev=dev,
        seed=SEED,
        epochs=_EPOCHS,
        progress=shop.new_bar(f"{family} {task}"),
    )


def _settings(shop: Workshop, family: str, task: str) -> LinearSettings:
    shared = LinearSettings(
        templates.PARTS_OF_SPEECH, _clusters(shop), sparsity=_SPARSITY[family][task], dropout=0.2, fewest_uses=2
    )
    return (
        replace(shared, templates=templates.ENTITIES, rate=0.1, dropout=0.12)
        if task_named(task).marks_spans
        else shared
    )


def rebuild_from_gold(shop: Workshop) -> None:
    for task in TASKS:
        for family in ("baseline", "hmm", "memm"):
            job = _job(shop, family, task)
            trained = (
                train_linear(job, _settings(shop, family, task), local=True) if family == "memm" else fit(family, job)
            )
            job.progress(1, 1)
            shop.ship(
                f"{family}-{task}",
                "classical",
                trained,
                shop.corpora.gold(task),
                {},
                {task: shop.corpora.dev(task)},
            )


def rebuild_crf(shop: Workshop) -> None:
    taught = model_labelled(shop)
    for task in TASKS:
        rng = random.Random(SEED)
        job = _job(shop, "crf", task)
        gold = [Example(sentence.words, {task: sentence.tags}) for sentence in job.train]
        silver = [Example(example.words, _usual_tags(example)) for _, example in taught]
        settings = _settings(shop, "crf", task)
        if task_named(task).marks_spans:
            copies = varied(gold + silver[::2], shop.names, _ENTITY_VARIETY, rng)
            settings = replace(
                settings, templates=settings.templates + _LIST_TEMPLATES, clusters=_with_lists(shop, settings.clusters)
            )
        else:
            copies = varied(gold + silver[::4], shop.names, _TAG_VARIETY, rng)
        sentences = [TaggedSentence(each.words, each.tags[task]) for each in gold + silver + copies]
        trained = train_linear(replace(job, train=sentences, epochs=_CRF_EPOCHS), settings, local=False)
        shop.ship_english(f"crf-{task}", "classical", trained, shop.corpora.gold(task), by_corpus(taught))


def _usual_tags(example: Example) -> dict[str, list[str]]:
    """With no further types: a CRF's reasons are exact only for the lattice that it decodes."""
    return example.tags | {"ner": [tag if tag[2:] in MAIN_TYPES else "O" for tag in example.tags["ner"]]}


def _with_lists(shop: Workshop, clusters: Lexicon) -> Lexicon:
    codes = shop.names.codes
    words = list(dict.fromkeys([*clusters.words, *codes]))
    columns = {name: np.pad(column, (0, len(words) - len(column))) for name, column in clusters.columns.items()}
    columns[NAME_LISTS_CLASS] = np.array([codes.get(word, 0) for word in words], np.uint8)
    return Lexicon(words, columns, clusters.tag_classes)
