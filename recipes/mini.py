"""The bundled `mini`: a small encoder that learns from people's labels, and then from `bert` on raw text."""

import random
from dataclasses import dataclass

import torch

from recipes.data.conventions import ENTITY_LABELS, FURTHER_TYPES
from recipes.data.labelled import FINE_TYPES, Named, Sampler
from recipes.data.variations import Variety, varied
from recipes.teacher import model_labelled
from recipes.workshop import SEED, Workshop, by_corpus
from tagwright.models.names import NameTable
from tagwright.task import TASKS
from tagwright.training.neural.mini_export import export_mini
from tagwright.training.neural.mini_network import BATCH_PIECES, MiniNetwork

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True, kw_only=True)
class Stage:
    gold_words: dict[str, int]
    taught: tuple[float, float]
    """Where its part of the teacher's text starts and ends, as shares of the whole."""
    repeated: float = 0.0
    """The share of the earlier parts that it reads again."""
    variety: Variety
    rate: float
    final_share: float


_LIGHT_VARIETY = Variety(renamed=0.1, lower_cased=0.1, commands=0.12, lone_names=0.015)
_CROSSNER_WORDS = {"crossner-ai": 6000, "crossner-literature": 12_000, "crossner-music": 12_000}
# See `tagging.screen`. Past this, names begin to be lost on tweets.
_MOST_DOUBT_SCREENED = 0.1
# The noisier corpora come only first. Their conventions differ from ours, and late training is what lasts.
STAGES = (
    Stage(
        gold_words={
            "ud-en-ewt": 210_000,
            "gum-en-open": 50_000,
            "fire-fin": 40_000,
            "few-nerd-partial": 90_000,
            "multiconer2-en": 70_000,
            "re-docred": 45_000,
            "wnut17": 14_000,
            "tweebank-ner": 12_000,
            **_CROSSNER_WORDS,
        },
        taught=(0, 0),
        variety=Variety(renamed=0.25, lower_cased=0.08),
        rate=3e-4,
        final_share=0.7,
    ),
    Stage(
        gold_words={"ud-en-ewt": 70_000, "gum-en-open": 30_000, "multiconer2-en": 15_000, "dated-events": 5000},
        taught=(0, 0.25),
        variety=_LIGHT_VARIETY,
        rate=3e-4,
        final_share=0.9,
    ),
    Stage(
        gold_words={"ud-en-ewt": 70_000, "gum-en-open": 30_000, "multiconer2-en": 15_000, **_CROSSNER_WORDS},
        taught=(0.25, 0.6),
        variety=_LIGHT_VARIETY,
        rate=2.7e-4,
        final_share=0.85,
    ),
    Stage(
        gold_words={
            "ud-en-ewt": 210_000,
            "gum-en-open": 50_000,
            "fire-fin": 12_000,
            "dated-events": 8000,
            **_CROSSNER_WORDS,
        },
        taught=(0.6, 1),
        repeated=0.9,
        variety=_LIGHT_VARIETY,
        rate=2.3e-4,
        final_share=0,
    ),
)


def rebuild_mini(shop: Workshop) -> None:
    network = new_network(shop)
    taught = model_labelled(shop)
    gold = []
    for number, stage in enumerate(STAGES, 1):
        first, stop = (round(share * len(taught)) for share in stage.taught)
        gold += run_stage(shop, network, number, taught[:first], taught[first:stop])
    trained = export_mini(network, shop.home_dev())
    trained.settings["screen"] = {"ner": _MOST_DOUBT_SCREENED}
    shop.ship_english("mini", "mini", trained, by_corpus(gold), by_corpus(taught))


def run_stage(shop: Workshop, network: MiniNetwork, number: int, earlier: list[Named], new: list[Named]) -> list[Named]:
    """Trains on the teacher's `new` text, some of its `earlier` text, and the gold sentences that it returns."""
    stage = STAGES[number - 1]
    rng = random.Random(SEED + number)
    gold = Sampler(shop.labelled, rng, shop.scale).take(stage.gold_words)
    repeated = [each for each in earlier if rng.random() < stage.repeated]
    examples = varied([example for _, example in gold + repeated + new], shop.names, stage.variety, rng)
    network.fit([examples], shop.schedule(f"mini-{number}", stage.rate, BATCH_PIECES), stage.final_share)
    return gold


def new_network(shop: Workshop) -> MiniNetwork:
    def labels_of(task: str) -> list[str]:
        examples = (example for corpus in shop.labelled.values() for example in corpus)
        return sorted({tag for example in examples for tag in example.tags.get(task, ())})

    labels = {task: labels_of(task) for task in (*TASKS, *FINE_TYPES)} | {"ner": ENTITY_LABELS}
    torch.manual_seed(SEED)
    return MiniNetwork(ENCODER, labels, NameTable.of(shop.names.codes), FURTHER_TYPES)
