"""From a sentence's tags to its entities: which types were asked for, and how sure each is."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate

from tagwright.document import Entity, Sentence
from tagwright.errors import TagwrightError, check_choice
from tagwright.spans import Span, marked_runs, spans_to_tags
from tagwright.tagsets import ENTITY_ALIASES, UPOS
from tagwright.text.rules import RULE_LABELS

# A type's name, several names, or "all". None stands for a model's usual types.
Labels = str | Iterable[str] | None
# The slope and the offset that turn the log odds of an entity's least sure word into those of the whole entity.
Calibration = tuple[float, float]
_MOST_CERTAIN = 1 - 1e-6


def resolve_types(labels: str | Iterable[str], learnt: Sequence[str]) -> tuple[str, ...]:
    """The types that a request names. A model's own spelling comes before any other reading of a name."""
    return _resolved((labels,) if isinstance(labels, str) else tuple(map(str, labels)), tuple(learnt))


@lru_cache(256)
def _resolved(labels: tuple[str, ...], learnt: tuple[str, ...]) -> tuple[str, ...]:
    available = list(dict.fromkeys([*learnt, *RULE_LABELS]))
    by_lower_case = {name.lower(): name for name in reversed(available)}
    chosen = []
    for label in labels:
        folded = label.strip().lower()
        name = label if label in available else by_lower_case.get(folded) or ENTITY_ALIASES.get(folded, label)
        if folded == "all" and name not in available:
            chosen += available
            continue
        if name not in available and folded.upper() in UPOS:
            raise TagwrightError(f"{label} is a part of speech, not a type of entity. Use the task upos for it.")
        check_choice("label", name if name in available else label, available)
        chosen.append(name)
    if not chosen:
        raise TagwrightError("labels is empty, so nothing could be found. Name a type, or leave labels out.")
    return tuple(dict.fromkeys(chosen))


def weakest_log_odds(confidences: Sequence[float], first: int, stop: int) -> float:
    """Of the least sure among an entity's words and their two neighbours, which settle where it starts and ends."""
    weakest = min(confidences[max(0, first - 1) : stop + 1])
    bounded = min(max(weakest, 1 - _MOST_CERTAIN), _MOST_CERTAIN)
    return math.log(bounded / (1 - bounded))


def entity_confidence(confidences: Sequence[float], first: int, stop: int, calibration: Calibration | None) -> float:
    """The chance that words `first` to `stop` are exactly an entity of the type that they were given."""
    weakest = min(confidences[first:stop])
    if calibration is None or weakest == 0:
        return weakest
    slope, offset = calibration
    return 1 / (1 + math.exp(-slope * weakest_log_odds(confidences, first, stop) - offset))


def model_entities(
    text: str, sentences: list[Sentence], calibration_of: Callable[[Sentence], Calibration | None]
) -> list[Entity]:
    """Those that the sentences' tags mark, in order."""
    entities = []
    for sentence in sentences:
        tags, confidences = sentence.tags, sentence.confidences
        if tags.count("O") == len(tags):
            continue
        for first, stop, label in marked_runs(tags):
            start = sentence.starts[first]
            end = sentence.ends[stop - 1]
            confidence = entity_confidence(confidences, first, stop, calibration_of(sentence)) if confidences else None
            entities.append(Entity(text[start:end], label, start, end, confidence))
    return entities


def spaced_sentence(words: list[str]) -> tuple[str, Sentence]:
    """Ready-split words as a text with a space between each two, and as its sentence."""
    spelt = list(map(str, words))
    starts = list(accumulate((len(word) + 1 for word in spelt), initial=0))[:-1]
    ends = [start + len(word) for start, word in zip(starts, spelt, strict=True)]
    return " ".join(spelt), Sentence(words, [], starts, ends)


def entity_tags(sentence: Sentence, entities: list[Entity]) -> list[str]:
    """IOB2 tags for the words that the entities touch."""
    spans = [
        Span(bisect_right(sentence.ends, entity.start), bisect_left(sentence.starts, entity.end), entity.label)
        for entity in entities
    ]
    return spans_to_tags(spans, len(sentence.words))
