"""What stands between files and a caller who may learn no identifier from them."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from tagwright.document import Entity
from tagwright.masking.aliases import Aliases
from tagwright.masking.masked_passages import MaskedPassages
from tagwright.masking.masker import Masker
from tagwright.masking.memory import Memory
from tagwright.masking.spans import merged, replaced
from tagwright.models.families import FAMILIES

_MOST_FILES = 100_000
_KEPT_TEXTS = 32
_OWN_WORDS = frozenset([*FAMILIES, "lang", "mul"])


class Shield:
    """What the caller sends gets placeholders of its own, or it could learn who <PER_1> is by sending guesses.

    Its user's request is trusted, and shares those of the files.
    """

    def __init__(self, roots: Sequence[Path], masker: Masker) -> None:
        self._roots = roots
        self.masker = masker
        self.passages = MaskedPassages(self.masker)
        self._sent = replace(self.masker.finder, memory=Memory())
        self._sent_aliases = Aliases()
        self._with_model = lru_cache(_KEPT_TEXTS)(self._mask_with_model)
        self.mask_sent = lru_cache(_KEPT_TEXTS)(self._mask_sent)  # every page of a result brings its text and notes

    def mask_request(self, request: str) -> str:
        request = self._with_file_names(request)
        found = self.passages.aliases.link(self.masker.find(request))
        return replaced(
            request, found, (self.masker.mapping.placeholder(each.label, str(each.value)) for each in found)
        )

    def _mask_sent(self, text: str, hide_foreign: bool = False) -> tuple[str, dict[str, str]]:
        """The masked text, and the placeholder of each thing in it."""
        found = self._sent.find([text], hide_foreign=hide_foreign)[0]
        placeholders = self._placeholders(found)
        return replaced(text, found, placeholders), dict(zip((each.text for each in found), placeholders, strict=True))

    def mask_message(self, message: str, written: str | None) -> str:
        """A note or an error, which may quote a file's name or its contents."""
        return self._with_model(self._without_known(self._with_file_names(message), written))

    def _mask_with_model(self, message: str) -> str:
        found = _without_own_words(self._sent.find([message], hide_foreign=True)[0])
        return replaced(message, found, self._placeholders(found))

    def mask_value(self, text: str, written: str | None) -> str:
        """A string in a result. No model reads it, since one would find names in tags and settings."""
        text = self._without_known(text, written)
        found = _without_own_words(self._sent.find_without_model(text))
        return replaced(text, found, self._placeholders(found))

    def _without_known(self, text: str, written: str | None) -> str:
        """What the files have shown, unless the caller has `written` it. None means that it wrote the whole text."""
        if written is None:
            return text
        known = merged(
            text, (each for each in self.masker.finder.memory.recall(text) if each.text.casefold() not in written)
        )
        known = _without_own_words(known)
        linked = self.passages.aliases.link(known)
        return replaced(text, known, (self.masker.mapping.placeholder(each.label, str(each.value)) for each in linked))

    def _placeholders(self, sent: list[Entity]) -> list[str]:
        linked = self._sent_aliases.link(sent)
        return [self.masker.mapping.placeholder(each.label, str(each.value), f"\0{each.value}") for each in linked]

    def _with_file_names(self, message: str) -> str:
        folders = chain.from_iterable(map(os.walk, self._roots))
        names = islice((name for _, inner, files in folders for name in inner + files), _MOST_FILES)
        for name in sorted({name for name in names if name in message}, key=len, reverse=True):
            masked = self.passages.file_name(name).replace("\\", r"\\")
            message = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", masked, message)
        return message


def _without_own_words(entities: list[Entity]) -> list[Entity]:
    """In the tools' own words, "bert" is no one."""
    return [entity for entity in entities if not _OWN_WORDS.issuperset(entity.text.split())]
