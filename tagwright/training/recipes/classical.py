"""The bundled baseline, HMM, MEMM and CRF models, and the segmenter's model of sentence ends."""

import random
from dataclasses import replace

import numpy as np
import safetensors.numpy

from tagwright.io.corpus import TaggedSentence
from tagwright.models.classical.lexicon import Lexicon
from tagwright.tagging.segmenter import MODEL_FOLDER
from tagwright.task import SENTENCE_ENDS, TASKS, task_named
from tagwright.training.classical import templates
from tagwright.training.classical.linear import LinearSettings, train_linear
from tagwright.training.classical.settings import linear_settings
from tagwright.training.job import TrainingJob
from tagwright.training.neural.example import Example
from tagwright.training.recipes.data.conventions import MAIN_TYPES
from tagwright.training.recipes.data.pools import joined
from tagwright.training.recipes.data.variations import Variety, varied
from tagwright.training.recipes.teacher import model_labelled
from tagwright.training.recipes.workshop import SEED, Workshop, by_corpus
from tagwright.training.sentence_ends import boundary_examples
from tagwright.training.trainers import fit

_TREEBANKS = {
    "hi": ("ud-hi-pud", "Devanagari", "translated news and Wikipedia"),
    "mr": ("ud-mr-ufal", "Devanagari", "fiction and wiki text"),
    "ta": ("ud-ta-mwtt", "Tamil", "examples from a grammar book"),
    "te": ("ud-te-mtg", "Telugu", "examples from a grammar book"),
}
# The L1 penalties that fit the models into their share of the package.
_SPARSITY = {"memm": {"upos": 3.0, "xpos": 3.0, "ner": 1.0}, "crf": {"upos": 1.5, "xpos": 1.8, "ner": 1.0}}
_EPOCHS = 10
_CRF_EPOCHS = 5
_ENTITY_VARIETY = Variety(renamed=0.6, lower_cased=0.15, commands=0.15, lone_names=0.03)
_TAG_VARIETY = Variety(renamed=0, lower_cased=0.15, commands=0.5, lone_names=0)
NAME_LISTS_CLASS = "lists"
_LIST_TEMPLATES = [
    "class:lists[0] capital[0]",
    "class:lists[-1] capital[-1] capital[0]",
    "capital[0] class:lists[1] capital[1]",
    "casing[0] class:lists[0] capital[0]",
]


def clusters_of(shop: Workshop, script: str = "Latin") -> Lexicon:
    path = shop.work / f"clusters-{script}.safetensors"
    if not path.exists():
        from tagwright.training.recipes.word_vectors import cluster_lexicon, script_vector_sets, vector_sets

        lexicon = cluster_lexicon(vector_sets() if script == "Latin" else script_vector_sets(script), SEED)
        shop.work.mkdir(parents=True, exist_ok=True)
        safetensors.numpy.save_file(lexicon.tensors(), path)
    return Lexicon.from_tensors(safetensors.numpy.load_file(path))


def rebuild_classical(shop: Workshop) -> None:
    rebuild_sentence_ends(shop)
    rebuild_other_languages(shop)
    rebuild_from_gold(shop)
    rebuild_crf(shop)


def rebuild_sentence_ends(shop: Workshop) -> None:
    gold = shop.corpora.gold("upos")
    dev = boundary_examples(shop.corpora.read("ud-en-ewt", "dev", "upos"))
    job = TrainingJob(
        SENTENCE_ENDS.name,
        boundary_examples(joined(gold)),
        dev,
        seed=SEED,
        epochs=8,
        progress=shop.new_bar("sentence ends"),
    )
    trained = train_linear(
        job,
        LinearSettings(templates.SENTENCE_ENDS, Lexicon.empty(), rate=0.1, sparsity=1.0, dropout=0.2),
        local=False,
    )
    shop.ship(MODEL_FOLDER.name, "classical", trained, gold, {}, {})


def rebuild_other_languages(shop: Workshop) -> None:
    for language, (corpus, script, kind) in _TREEBANKS.items():
        train, dev = (shop.corpora.read(corpus, split, "upos") for split in ("train", "dev"))
        job = TrainingJob("upos", train, dev, language, SEED, progress=shop.new_bar(f"crf {language}"))
        trained = train_linear(job, linear_settings(job, clusters_of(shop, script)), local=False)
        sizes = [sum(len(sentence.words) for sentence in part) for part in (train, dev)]
        notes = (
            f"Trained on only {sizes[0]:,} words of {kind}, and scored on {sizes[1]:,} more of the same, so the score "
            "is noisy and other text will score lower. The treebank may split words that the segmenter keeps whole."
        )
        shop.ship(
            "crf-upos",
            "classical",
            trained,
            {corpus: train},
            {},
            {"upos": {f"{corpus} dev": dev}},
            language=language,
            notes=notes,
        )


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
        templates.PARTS_OF_SPEECH, clusters_of(shop), sparsity=_SPARSITY[family][task], dropout=0.2, fewest_uses=2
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
