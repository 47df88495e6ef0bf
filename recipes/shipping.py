"""From a student's weights to its bundled folder: calibrated, scored, and with what it learnt from on its card."""

from functools import partial
from pathlib import Path

from recipes.build import Build, Learnt
from recipes.data.conventions import FURTHER_TYPES
from recipes.data.events import DATED_EVENTS, EVENTS_CORPUS
from recipes.data.name_lists import NAME_LISTS
from recipes.export import EXPORTERS, Student
from tagwright.models.card import Card
from tagwright.models.names import NameTable
from tagwright.models.scorer import one_encoder_pass
from tagwright.tagging.loading import load
from tagwright.training.metrics import fit_temperature

TEACHERS = "three roberta-large teachers"
_NOTES = (
    f"It learnt only from the labels that {TEACHERS} gave to all these corpora. The teachers learnt from those that "
    f"are not marked as model-labelled; in those of {EVENTS_CORPUS}, a pattern marked the events. Names in the text "
    f"were also swapped for those of {', '.join(NAME_LISTS)}."
)


def ship_student(build: Build, family: str, weights: Path, gold: Learnt, raw: Learnt) -> None:
    """`gold` is what the teachers learnt from, and `raw` the other text that they labelled."""
    trained = EXPORTERS[family](Student.read(weights), NameTable.of(build.names.codes))
    gold = {EVENTS_CORPUS if corpus == DATED_EVENTS else corpus: sentences for corpus, sentences in gold.items()}

    def calibrate(stage: Path, card: Card) -> None:
        card.tasks["ner"].on_request = list(FURTHER_TYPES)
        card.write(stage)
        for task, dev in build.home_dev().items():
            tagger = load(stage, task)
            lattice = tagger.lattices([sentence.words for sentence in dev])
            card.tasks[task].temperature = round(fit_temperature(dev, tagger.shown_tags().names.tolist(), lattice), 2)

    dev = {task: build.corpora.dev(task) for task in trained.labels}
    ship = partial(build.ship, recipe="distil", model_labelled=(TEACHERS, raw), notes=_NOTES, describe=calibrate)
    with one_encoder_pass():
        ship(family, trained, gold, dev)
