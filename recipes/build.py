"""What the recipes share: the corpora, a folder for work in progress, and how a bundled model is saved."""

import gzip
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

import safetensors.numpy

from recipes.data.labelled import Named, labelled_examples
from recipes.data.name_lists import NameLists
from recipes.data.pools import OpenCorpora, Pool
from tagwright.io.atomic import write_atomically
from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sources import corpora_folder, sources
from tagwright.models.card import Card
from tagwright.models.catalogue import BUNDLED, bundled
from tagwright.models.classical.lexicon import Lexicon
from tagwright.progress import ProgressMaker
from tagwright.tagging.entities import Calibration
from tagwright.tagging.loading import load
from tagwright.tagging.tagger import Tagger
from tagwright.task import TASKS
from tagwright.training.job import Trained
from tagwright.training.metrics import fit_entity_calibration
from tagwright.training.neural.example import Example, Schedule
from tagwright.training.train import corpus_use, dev_scores, new_card, save

SEED = 0
_TRIAL_SCALE = 0.001
# A corpus's name, and the sentences that were learnt from it.
Learnt = Mapping[str, Sequence[TaggedSentence]]


def by_corpus(examples: Iterable[Named]) -> Learnt:
    """Each sentence once, with no tags."""
    distinct: dict[str, dict[tuple[str, ...], None]] = {}
    for name, example in examples:
        distinct.setdefault(name, {})[tuple(example.words)] = None
        if name == "ud-en-ewt" and "ner" in example.tags:
            distinct.setdefault("uner-en-ewt", {})[tuple(example.words)] = None
    return {name: [TaggedSentence(list(words), []) for words in sentences] for name, sentences in distinct.items()}


def _slice(path: Path, task: str) -> bytes:
    with gzip.open(path) as lines:
        if task == "names":  # whose kinds may lie far apart
            return b"".join(islice(lines, 0, None, 100))
        return b"".join(islice(lines, 4 if task == "text" else 200))


@dataclass(eq=False)
class Build:
    work: Path
    """Split text, labels, clusters, checkpoints and the students' weights. A recipe reuses what is here."""
    new_bar: ProgressMaker
    out: Path = BUNDLED
    corpora: OpenCorpora = field(default_factory=OpenCorpora)
    scale: float = 1.0
    """The share of each recipe's words to use. A tiny one tries the recipes out."""

    @classmethod
    def for_trial(cls, work: Path, new_bar: ProgressMaker) -> "Build":
        """It leaves the bundled models alone. From here on, this process reads a tiny slice of each corpus."""
        for name, source in sources().items():
            for path in (corpora_folder() / name).glob(f"*.{source.extension}.gz"):
                write_atomically(work / "corpora" / name / path.name, gzip.compress(_slice(path, source.task)))
        os.environ["TAGWRIGHT_CORPORA"] = str(work / "corpora")
        return cls(work, new_bar, work / "models", scale=_TRIAL_SCALE)

    @cached_property
    def labelled(self) -> dict[str, list[Example]]:
        return labelled_examples(self.corpora)

    @cached_property
    def names(self) -> NameLists:
        return NameLists()

    def kept(self, name: str, make: Callable[[], bytes]) -> bytes:
        """A file of the work folder, which is made if it is missing."""
        if not (self.work / name).exists():
            write_atomically(self.work / name, make())
        return (self.work / name).read_bytes()

    def kept_lexicon(self, name: str, make: Callable[[], Lexicon]) -> Lexicon:
        content = self.kept(f"{name}.safetensors", lambda: safetensors.numpy.save(make().tensors()))
        return Lexicon.from_tensors(safetensors.numpy.load(content))

    def model_folder(self, family: str, task: str) -> Path:
        """Of an English model: as it was rebuilt here, or else as it is bundled."""
        folders = (root / "en" / name for root in (self.out, BUNDLED) for name in (f"{family}-{task}", family))
        return next(folder for folder in folders if folder.is_dir())

    def schedule(self, stage: str, rate: float, batch_size: int) -> Schedule:
        checkpoint = self.work / f"{stage}.checkpoint"
        return Schedule(
            rate=rate, batch_size=batch_size, seed=SEED, checkpoint=checkpoint, progress=self.new_bar(stage)
        )

    def home_dev(self) -> dict[str, list[TaggedSentence]]:
        """For each task, the English dev split that is tuned on."""
        return {task: next(iter(self.corpora.dev(task).values())) for task in TASKS}

    def ship(
        self,
        name: str,
        trained: Trained,
        gold: Learnt,
        dev: dict[str, Pool],
        *,
        recipe: str,
        model_labelled: tuple[str, Learnt] = ("", {}),
        language: str = "en",
        notes: str = "",
        describe: Callable[[Path, Card], None] = lambda stage, card: None,
    ) -> None:
        """Saves a model, with its scores as saved on each task's `dev` splits. `describe` adds to its card first."""
        labeller, silver = model_labelled
        uses = [corpus_use(corpus, list(sentences)) for corpus, sentences in gold.items()]
        uses += [corpus_use(corpus, list(sentences), labeller) for corpus, sentences in silver.items()]
        card = new_card(name.partition("-")[0], language, trained, uses, f"python -m recipes {recipe}")
        card.notes = notes

        def score(stage: Path, card: Card) -> None:
            describe(stage, card)
            card.write(stage)
            for tagger in [load(stage, task) for task in dev]:
                card.tasks[tagger.task].scores = self.scores(tagger, dev[tagger.task])
                card.tasks[tagger.task].entity_calibration = self.entity_calibration(tagger)

        # Only labelled text can turn up in an eval, and hashes of all the raw text would outweigh the model.
        labelled = [*gold.values(), *(silver[corpus] for corpus in silver if not corpus.startswith("raw-"))]
        learnt_from = [sentence.words for sentences in labelled for sentence in sentences]
        save(trained, card, learnt_from, self.out / language / name, overwrite=True, finish=score)
        bundled.cache_clear()

    def entity_calibration(self, tagger: Tagger) -> Calibration | None:
        if not tagger.entity_types:
            return None
        gold = self.corpora.calibration_set(tagger.lang)
        return fit_entity_calibration(gold, tagger.predict([sentence.words for sentence in gold], confidence=True))

    def scores(self, tagger: Tagger, dev: Pool) -> dict[str, dict[str, float]]:
        """Unknown words are those not in the home corpus's train split, so that they are the same for all models."""
        home = self.corpora.read(next(iter(dev)).removesuffix(" dev"), "train", tagger.task)
        known = {word for sentence in home for word in sentence.words}
        return {split: dev_scores(tagger, sentences, known) for split, sentences in dev.items()}
