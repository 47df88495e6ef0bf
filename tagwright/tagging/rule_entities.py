"""The rules' matches, beside the names that a model found."""

from collections.abc import Collection, Sequence

from tagwright.document import Entity, Sentence
from tagwright.text.rules import find_by_rules


def with_rules(
    texts: Sequence[str], sentences: Sequence[list[Sentence]], names: list[list[Entity]], rule_types: Collection[str]
) -> list[list[Entity]]:
    """Each text's entities, in order and with none overlapping. `sentences` and `names` have a list for each text."""
    if not rule_types:
        return names
    return [_in_text(*each, rule_types) for each in zip(texts, sentences, names, strict=True)]


def _in_text(text: str, sentences: list[Sentence], names: list[Entity], rule_types: Collection[str]) -> list[Entity]:
    """A rule's match wins over the names that lie wholly inside it, and gives way to any other that it touches."""
    for sentence in filter(lambda sentence: sentence.words, sentences):
        for start, end, label, value in find_by_rules(text, sentence.starts[0], sentence.ends[-1]):
            touched = [name for name in names if name.start < end and start < name.end]
            if label in rule_types and all(start <= name.start and name.end <= end for name in touched):
                match = Entity(text[start:end], label, start, end, value=value, by_rule=True)
                names = [name for name in names if name not in touched] + [match]
    return sorted(names, key=lambda entity: entity.start)
