"""One spelling for each thing, for masked text that is counted and not restored."""

import re
import threading
from collections import defaultdict
from dataclasses import replace

from tagwright.document import Entity


class Aliases:
    """Gives "LOPEZ" and "Maria" the placeholder of "Maria Lopez", where they can mean no one else."""

    def __init__(self) -> None:
        self._spellings: dict[tuple[str, ...], str] = {}
        self._bearers: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)  # the full names with each surname
        self._lock = threading.Lock()

    def link(self, entities: list[Entity]) -> list[Entity]:
        """The entities of one text, each with the first spelling of the same thing as its value."""
        keys = list(map(_key, entities))
        nearby = defaultdict(set)
        with self._lock:
            for entity, key in zip(entities, keys, strict=True):
                if entity.label == "PER" and len(key) > 2:
                    # A surname that came first, as in a user's question, keeps its placeholder.
                    first = None if self._bearers[key[-1]] else self._spellings.get(("PER", key[-1]))
                    self._spellings.setdefault(key, first or entity.text)
                    self._bearers[key[-1]].add(key)
                    for part in key[1:]:
                        nearby[part].add(key)
            linked = []
            for entity, key in zip(entities, keys, strict=True):
                if entity.label == "PER" and len(key) == 2:
                    bearers = nearby.get(key[1]) or self._bearers.get(key[1], set())
                    key = min(bearers) if len(bearers) == 1 else key
                linked.append(replace(entity, value=self._spellings.setdefault(key, entity.text)))
            return linked


def _key(entity: Entity) -> tuple[str, ...]:
    if entity.label == "PER":
        return "PER", *re.findall(r"[^\W_]+", entity.text.casefold())
    return entity.label, entity.text if entity.label == "SECRET" else re.sub(r"[\s()-]", "", entity.text.casefold())
