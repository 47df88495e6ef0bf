"""Finding things in tagged text: an index of entities, phrases that match a pattern, and what is said of nouns."""

from tagwright.search.index import EntityIndex, IndexedEntity, index_entities
from tagwright.search.nouns import DescribedNoun, describe_nouns
from tagwright.search.phrases import Phrase, find_phrases
from tagwright.search.places import Place

__all__ = [
    "DescribedNoun",
    "EntityIndex",
    "IndexedEntity",
    "Phrase",
    "Place",
    "describe_nouns",
    "find_phrases",
    "index_entities",
]
