"""What the recipes share: the corpora, a folder for work in progress, and how a bundled model is saved."""

from dataclasses import dataclass, field
from pathlib import Path

from tagwright.models.card import Card, CorpusUse
from tagwright.models.catalogue import BUNDLED, bundled
from tagwright.progress import ProgressMaker
from tagwright.tagging.loading import load
from tagwright.tagging.tagger import Tagger
from tagwright.training.job import Trained
from tagwright.training.recipes.pools import OpenCorpora, Pool, joined
from tagwright.training.train import corpus_use, dev_scores, new_card, save

SEED = 0


@dataclass
class Workshop:
    work: Path
    """Checkpoints, clusters and the teacher's labels. Every step resumes from what is here."""
    new_bar: ProgressMaker
    out: Path = BUNDLED
    corpora: OpenCorpora = field(default_factory=OpenCorpora)

    def ship(
        self,
        name: str,
        step: str,
        trained: Trained,
        gold: Pool,
        silver: Pool,
        dev: dict[str, Pool],
        *,
        language: str = "en",
        notes: str = "",
    ) -> Card:
        """Saves a model, with its scores as saved on each task's `dev` splits."""
        uses: list[CorpusUse] = [corpus_use(corpus, sentences) for corpus, sentences in gold.items()]
        uses += [corpus_use(corpus, sentences, model_labelled="bert") for corpus, sentences in silver.items()]
        card = new_card(name.partition("-")[0], language, trained, uses, f"tagwright models rebuild {step}")
        card.notes = notes

        def score(stage: Path, card: Card) -> None:
            for tagger in [load(stage, task) for task in dev]:
                card.tasks[tagger.task].scores = self.scores(tagger, dev[tagger.task])

        learnt_from = [sentence.words for sentence in joined(gold) + joined(silver)]
        save(trained, card, learnt_from, self.out / language / name, overwrite=True, finish=score)
        bundled.cache_clear()
        return card

    def scores(self, tagger: Tagger, dev: Pool) -> dict[str, dict[str, float]]:
        """Unknown words are those not in the home corpus's train split, so that they are the same for all models."""
        home = self.corpora.read(next(iter(dev)).removesuffix(" dev"), "train", tagger.task)
        known = {word for sentence in home for word in sentence.words}
        return {split: dev_scores(tagger, sentences, known) for split, sentences in dev.items()}
