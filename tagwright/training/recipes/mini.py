"""The bundled `mini`: a small encoder that learns from people's labels, and then from `bert` on raw text."""

import torch

from tagwright.models.names import NameTable
from tagwright.task import TASKS
from tagwright.training.neural.mini_network import MiniNetwork
from tagwright.training.recipes.data.conventions import ENTITY_LABELS, FURTHER_TYPES
from tagwright.training.recipes.data.labelled import FINE_TYPES
from tagwright.training.recipes.workshop import SEED, Workshop

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def new_network(shop: Workshop) -> MiniNetwork:
    def labels_of(task: str) -> list[str]:
        examples = (example for corpus in shop.labelled.values() for example in corpus)
        return sorted({tag for example in examples for tag in example.tags.get(task, ())})

    labels = {task: labels_of(task) for task in (*TASKS, *FINE_TYPES)} | {"ner": ENTITY_LABELS}
    torch.manual_seed(SEED)
    return MiniNetwork(ENCODER, labels, NameTable.of(shop.names.codes), FURTHER_TYPES)
