"""From a student's weights to its bundled folder: calibrated, scored, and with what it learnt from on its card."""

from pathlib import Path

from recipes.build import Build, Learnt
from recipes.data.conventions import FURTHER_TYPES
from recipes.data.events import DATED_EVENTS, EVENTS_CORPUS
from recipes.data.name_lists import NAME_LISTS
from recipes.export import EXPORTERS, Student
from tagwright.models.card import Card
from tagwright.models.catalogue import bundled
from tagwright.models.names import NameTable
from tagwright.models.scorer import one_encoder_pass
from tagwright.tagging.loading import load
from tagwright.training.metrics import fit_temperature
from tagwright.training.train import corpus_use, new_card, save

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
    uses = [corpus_use(corpus, list(sentences)) for corpus, sentences in gold.items()]
    uses += [corpus_use(corpus, list(sentences), TEACHERS) for corpus, sentences in raw.items()]
    card = new_card(family, "en", trained, uses, "python -m recipes distil")
    card.notes = _NOTES
    card.tasks["ner"].on_request = list(FURTHER_TYPES)

    def calibrate_and_score(stage: Path, card: Card) -> None:
        for task, dev in build.home_dev().items():
            tagger = load(stage, task)
            lattice = tagger.lattices([sentence.words for sentence in dev])
            card.tasks[task].temperature = round(fit_temperature(dev, tagger.shown_tags().names.tolist(), lattice), 2)
        card.write(stage)
        for tagger in [load(stage, task) for task in card.tasks]:
            card.tasks[tagger.task].scores = build.scores(tagger, build.corpora.dev(tagger.task))
            card.tasks[tagger.task].entity_calibration = build.entity_calibration(tagger)

    # Only labelled text can turn up in an eval, and hashes of all the raw text would outweigh the model.
    labelled = [*gold.values(), *(raw[corpus] for corpus in raw if not corpus.startswith("raw-"))]
    learnt_from = [sentence.words for sentences in labelled for sentence in sentences]
    with one_encoder_pass():
        save(trained, card, learnt_from, build.out / "en" / family, overwrite=True, finish=calibrate_and_score)
    bundled.cache_clear()
