"""Hiding what identifies people, and putting it back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from collections.abc import Mapping as Table
from functools import cache
from pathlib import Path

from tagwright.document import Entity
from tagwright.errors import TagwrightError, brief
from tagwright.masking.finder import USUAL_LABELS, Finder
from tagwright.masking.mapping import Mapping
from tagwright.models.catalogue import is_bundled
from tagwright.search.terms import Terms
from tagwright.tagging.entities import Labels
from tagwright.tagging.loading import load

# A program may make a masker for each request.
_load_bundled = cache(load)


class Masker:
    """Replaces identifiers with placeholders such as <PER_1>, and puts them back. Safe to share between threads.

    `labels` replaces the usual types; `add` and `remove` change them. `always` and `never` are terms, found as whole
    words in any case; `always` may be listed by type. `mapping` is a file from `save` to go on from.
    A sentence in another language is refused, unless `hide_foreign` makes one placeholder of it.
    """

    def __init__(
        self,
        labels: Labels = None,
        *,
        add: Labels = None,
        remove: Labels = None,
        always: Iterable[str] | Table[str, Sequence[str]] = (),
        never: Iterable[str] = (),
        model: str | Path = "bilstm",
        mapping: str | Path | None = None,
        hide_foreign: bool = False,
    ) -> None:
        tagger = (_load_bundled if is_bundled(model) else load)(model, "ner")
        chosen = USUAL_LABELS if labels is None else tagger.chosen_types(labels)
        added, removed = (tagger.chosen_types(each) if each else () for each in (add, remove))
        self.labels = tuple(label for label in dict.fromkeys(chosen + added) if label not in removed)
        self.finder = Finder(tagger, self.labels, _terms(always), _terms(never))
        self.hide_foreign = hide_foreign
        self.mapping = Mapping() if mapping is None else Mapping.load(Path(mapping))
        known = [Entity(value, name.rpartition("_")[0], 0, len(value)) for name, value in self.mapping.values.items()]
        self.finder.memory.learn(entity for entity in known if entity.label in self.labels)

    def find(self, text: str) -> list[Entity]:
        """What `mask` would hide, in order and with none overlapping."""
        return self.finder.find(_checked([text]), hide_foreign=self.hide_foreign)[0]

    def mask(self, text: str) -> str:
        return self.mask_many([text])[0]

    def mask_many(self, texts: Iterable[str]) -> list[str]:
        """Quicker than one at a time, and a name that any of them gives away is masked in all."""
        texts = _checked(texts)
        fresh = list(dict.fromkeys(text for text in texts if not self.mapping.is_output(text)))
        found = self.finder.find(fresh, hide_foreign=self.hide_foreign)
        masked = dict(zip(fresh, self.mapping.hide(fresh, found), strict=True))
        return [masked.get(text, text) for text in texts]

    def restore(self, text: str) -> str:
        """Placeholders may be as an LLM returns them: PER_1, [per 1] or &lt;PER\\_1&gt;. Unknown ones are left."""
        return self.mapping.restore(_checked([text])[0])

    def restore_stream(self, pieces: Iterable[str]) -> Iterator[str]:
        """As `restore`, for a reply that comes in pieces. Only what could begin a placeholder is held back."""
        return self.mapping.restore_stream(pieces)

    def save(self, path: str | Path) -> None:
        """Writes the mapping, which holds everything that was hidden."""
        self.mapping.save(Path(path))

    def mask_file_name(self, name: str) -> str:
        """With square brackets, which every file system allows."""
        found = self.finder.find_in_file_name(name) if any(map(str.isalnum, name)) else []
        if not found:
            return name
        return re.sub(r"<([A-Z]+_\d+)>", r"[\1]", self.mapping.hide([name], [found])[0])


def _terms(given: Iterable[str] | Table[str, Sequence[str]]) -> Terms | None:
    lists = given if isinstance(given, Table) else {"TERM": [given] if isinstance(given, str) else list(given)}
    return Terms(lists) if any(lists.values()) else None


def _checked(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise TagwrightError(f"Several texts were expected, and {brief(texts)} is one. Put it in a list.")
    texts = list(texts)
    for text in texts:
        if not isinstance(text, str):
            raise TagwrightError(f"A text must be a string, and this is {brief(text)}. Convert or leave it out first.")
    return texts
