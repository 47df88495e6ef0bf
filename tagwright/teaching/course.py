"""Spending a limited number of questions to an LLM where they teach the most."""

import math
import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from tagwright.io.corpus import TaggedSentence
from tagwright.models.few_shot.features import WordFeatures
from tagwright.progress import Progress, no_progress
from tagwright.prompts.llm.messages import total_cost
from tagwright.prompts.tagging.labeller import UNANSWERED, Exchange, Labeller
from tagwright.training.cross_validation import ScoreEstimate, consecutive_folds, estimate_score
from tagwright.training.few_shot.choosing import least_sure, varied
from tagwright.training.few_shot.head import EPOCHS
from tagwright.training.few_shot.trainer import Examples, best_tags

# Of the limit: a part to measure agreement on, then a varied part. The rest goes in rounds.
_HELD_OUT_SHARE = 0.15
_VARIED_SHARE = 0.2
_ROUNDS = 4


@dataclass
class Course:
    """`sentences` are in the order of the input, and `features` are theirs."""

    sentences: list[list[str]]
    features: WordFeatures
    labeller: Labeller
    seed: int = 0
    concurrency: int = 4
    progress: Progress = no_progress
    documents: list[str] = field(default_factory=list)
    """That of each sentence, if they are known."""

    labels: dict[int, list[str]] = field(default_factory=dict, init=False)
    """The tags of each sentence that got a usable reply."""
    left_out: Counter[str] = field(default_factory=Counter, init=False)
    """How many other sentences there were, for each reason."""
    error: str | None = field(default=None, init=False)
    """Why a request failed, if one did."""
    exchanges: list[Exchange] = field(default_factory=list, init=False)
    _asked: set[int] = field(default_factory=set, init=False)
    _held_out: set[int] = field(default_factory=set, init=False)

    def run(self, limit: int, *, at_random: bool = False) -> None:
        """Asks about `limit` sentences at most. `at_random` is the baseline against which choosing is measured."""
        limit = min(limit, len(self.sentences))
        chosen, others = self._divide(limit)
        self._held_out = set(chosen)
        count = self._whole_batches(_VARIED_SHARE * limit)
        per_round = self._whole_batches((1 - _HELD_OUT_SHARE - _VARIED_SHARE) * limit / _ROUNDS)
        # The held-out sentences go with the first round, so that a run that stops early still has both.
        while len(self._asked) < limit:
            candidates = [at for at in others if at not in self._asked]
            count = min(count, limit - len(self._asked) - len(chosen))
            chosen += candidates[:count] if at_random else self._choose(candidates, count)
            if not self._ask(chosen, limit):
                break
            chosen = []
            count = per_round

    def examples(self, *, held_out_too: bool = True) -> Examples:
        return self._examples([at for at in self.labels if held_out_too or at not in self._held_out])

    def agreement(self) -> ScoreEstimate | None:
        """F1 against the LLM's labels of the held-out sentences, for a head trained on all the others."""
        unseen = self._examples([at for at in self._held_out if at in self.labels])
        learnt = self.examples(held_out_too=False)
        labels = learnt.labels()
        if labels == ["O"] or unseen.labels() == ["O"]:
            return None
        lattice = learnt.fit(labels, self.seed).lattice(unseen.features, labels)
        return estimate_score("ner", unseen.sentences, best_tags(lattice, labels))

    @property
    def cost_usd(self) -> float | None:
        """Of the replies, those from the cache included."""
        return total_cost([reply.cost_usd for exchange in self.exchanges for reply in exchange.replies])

    def _examples(self, indices: list[int]) -> Examples:
        """In the order of the input, so that whoever trains on them again can keep neighbours together too."""
        indices = sorted(indices)
        return Examples(list(map(self._sentence, indices)), self.features.of_sentences(indices))

    def _sentence(self, at: int) -> TaggedSentence:
        document = self.documents[at] if self.documents else ""
        return TaggedSentence(self.sentences[at], self.labels.get(at, []), document or None)

    def _divide(self, limit: int) -> tuple[list[int], list[int]]:
        """The sentences to hold out, and those to choose from, in random order. No document or run gives to both."""
        rng = random.Random(self.seed)
        folds = consecutive_folds(list(map(self._sentence, range(len(self.sentences)))))
        apart = rng.choice([fold for fold in folds if 2 * len(fold) <= len(self.sentences)] or [[]])
        others = sorted(set(range(len(self.sentences))) - set(apart))
        wanted = max(min(self._whole_batches(_HELD_OUT_SHARE * limit), limit // 2), limit - len(others))
        return rng.sample(apart, min(wanted, len(apart))), rng.sample(others, len(others))

    def _whole_batches(self, count: float) -> int:
        batch = self.labeller.prompt.settings.batch
        return batch * max(1, math.ceil(count / batch))

    def _choose(self, candidates: list[int], count: int) -> list[int]:
        learnt = self.examples(held_out_too=False)
        labels = learnt.labels()
        if labels == ["O"] or count >= len(candidates):
            return varied(self.features, candidates, count, self.seed + len(self._asked))
        lattice = learnt.fit(labels, self.seed, EPOCHS // 2).lattice(self.features, labels)
        surest = lattice.posterior()[0].max(1).tolist()
        confidences = [surest[first:stop] for first, stop in pairwise(lattice.edges.tolist())]
        return least_sure(self.sentences, confidences, candidates, count)

    def _ask(self, chosen: list[int], limit: int) -> bool:
        """Whether it is worth asking more."""
        before = len(self._asked)
        answers = self.labeller.label(
            [self.sentences[at] for at in chosen],
            concurrency=self.concurrency,
            progress=lambda done, total: self.progress(before + done, limit),
        )
        self._asked.update(chosen)
        self.exchanges += {id(each.exchange): each.exchange for each in answers if each.exchange}.values()
        for at, answer in zip(chosen, answers, strict=True):
            if answer.usable:
                self.labels[at] = answer.tags
            else:
                self.left_out["unreadable" if answer.status == "answered" else answer.status] += 1
                self.error = answer.error or self.error
        all_failed = all(answer.status in UNANSWERED for answer in answers)
        return bool(self.labels) and not all_failed and not self.left_out["over_budget"]
