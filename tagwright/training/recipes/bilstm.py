"""The bundled `bilstm`: one network for all three tasks, on people's labels and the teacher's."""

import random

import numpy as np

from tagwright.task import TASKS
from tagwright.training.neural.bilstm import Vectors, fit_bilstm
from tagwright.training.neural.heads import Example
from tagwright.training.recipes.augment import entity_copies
from tagwright.training.recipes.pools import joined
from tagwright.training.recipes.teacher import model_labelled
from tagwright.training.recipes.word_vectors import principal_components, vector_sets
from tagwright.training.recipes.workshop import SEED, Workshop

_EPOCHS = 21
_COMPONENTS = 320
_KEY_MARKS = {"any": "*", "small": "a", "capital": "A", "name": "A"}
_LOWER_CASED_SHARE, _RENAMED_SHARE, _SILVER_SHARE = 0.06, 0.18, 0.6


def _pretrained() -> list[Vectors]:
    return [
        dict(
            zip(
                (f"{_KEY_MARKS[name]} {word}" for word in vectors),
                principal_components(np.array(list(vectors.values())), _COMPONENTS),
                strict=True,
            )
        )
        for name, vectors in vector_sets().items()
    ]


def rebuild_bilstm(shop: Workshop) -> None:
    gold, dev = ({task: read(task) for task in TASKS} for read in (shop.corpora.gold, shop.corpora.dev))
    silver, rng = model_labelled(shop), random.Random(SEED)
    tags: dict[tuple[str, ...], dict[str, list[str]]] = {}
    for task in TASKS:
        for sentence in joined(silver[task]) + joined(gold[task]):  # where a sentence has both, people's labels win
            tags.setdefault(tuple(sentence.words), {})[task] = sentence.tags
    treebanks = {tuple(sentence.words) for sentence in joined(gold["upos"])}
    entities = joined(gold["ner"]) + joined(silver["ner"])
    epochs = []
    for epoch in range(_EPOCHS):
        # The first pass sees everything, since it sets the vocabulary.
        kept = [words for words in tags if not epoch or words in treebanks or rng.random() < _SILVER_SHARE]
        examples = [
            Example(
                [word.lower() for word in words] if rng.random() < _LOWER_CASED_SHARE else list(words),
                tags[words],
            )
            for words in kept
        ]
        epochs.append(
            examples
            + [Example(each.words, {"ner": each.tags}) for each in entity_copies(entities, _RENAMED_SHARE, rng)]
        )
    # It ends on the corpora that people labelled, and on enough unknown names not to forget them.
    by_people = treebanks | {
        tuple(sentence.words) for name, part in gold["ner"].items() if name != "wnut17" for sentence in part
    }
    people = [sentence for sentence in entities if "B-PER" in sentence.tags]
    finishing = [
        [Example(list(words), labels) for words, labels in tags.items() if words in by_people]
        + [Example(each.words, {"ner": each.tags}) for each in entity_copies(people, _RENAMED_SHARE, rng)]
        for _ in range(2)
    ]
    trained = fit_bilstm(
        epochs,
        _pretrained(),
        {task: sorted({tag for sentence in joined(gold[task]) for tag in sentence.tags}) for task in TASKS},
        {task: next(iter(dev[task].values())) for task in TASKS},
        finishing=finishing,
        seed=SEED,
        checkpoint=shop.work / "bilstm.checkpoint",
        progress=shop.new_bar("bilstm"),
    )
    notes = "A corpus that is listed twice has people's labels for some tasks and is model-labelled for the others."
    shop.ship(
        "bilstm",
        "bilstm",
        trained,
        gold["upos"] | gold["ner"],
        silver["upos"] | silver["ner"],
        dev,
        notes=notes,
    )
