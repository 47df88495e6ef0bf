"""Finding what identifies people, and hiding it."""

import re
import threading
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from collections.abc import Mapping as Table
from dataclasses import replace
from itertools import repeat
from pathlib import Path

from tagwright.document import Entity, Sentence
from tagwright.errors import TagwrightError, brief
from tagwright.masking.columns import label_of_cell
from tagwright.masking.mapping import LITERAL, Mapping
from tagwright.masking.memory import Memory
from tagwright.masking.names import find_names, find_unknown_streets, is_common
from tagwright.search.terms import Terms
from tagwright.tagging.entities import Labels
from tagwright.tagging.loading import load
from tagwright.tagging.tagger import batched
from tagwright.text.identifiers import IDENTIFIER_LABELS
from tagwright.text.identifiers.finders import identifier_matches
from tagwright.text.languages import language_name
from tagwright.text.rules import find_by_rules
from tagwright.text.rules.addresses import find_addresses
from tagwright.text.scripts import unknown_script

USUAL_LABELS = ("PER", "EMAIL", *IDENTIFIER_LABELS)
FOREIGN = "FOREIGN"
_BATCH_CHARACTERS = 200_000
_FEWEST_FOREIGN_WORDS = 2
_LONGEST_UNSPACED_NAME = 4


class ForeignText(TagwrightError):
    """Text that the model cannot read, and so cannot mask."""

    def __init__(self, number: int, text: str, sentence: Entity) -> None:
        self.number = number
        """Which of the texts it is."""
        self.fault = f"is in {sentence.value}, and only English can be masked."
        self.quotation = brief(text[sentence.start : sentence.end], 40)
        line = 1 + text.count("\n", 0, sentence.start)  # a message may be logged, so it quotes nothing
        super().__init__(f"Line {line} {self.fault} Translate it, or pass hide_foreign=True to hide it whole.")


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
        model: str | Path = "mini",
        mapping: str | Path | None = None,
        hide_foreign: bool = False,
    ) -> None:
        self._tagger = load(model, "ner")
        chosen = self._types(labels) if labels is not None else USUAL_LABELS
        self.labels = tuple(
            label for label in dict.fromkeys(chosen + self._types(add)) if label not in self._types(remove)
        )
        self._hide_foreign = hide_foreign
        self._always = _terms(always)
        self._never = _terms(never)
        self.mapping = Mapping() if mapping is None else Mapping.load(Path(mapping))
        self.memory = Memory()
        self._lock = threading.Lock()
        known = [Entity(value, name.rpartition("_")[0], 0, len(value)) for name, value in self.mapping.values.items()]
        self.memory.learn(entity for entity in known if entity.label in self.labels and entity.label != LITERAL)

    def _types(self, labels: Labels) -> tuple[str, ...]:
        return self._tagger.chosen_types(labels) if labels else ()

    def find(self, text: str) -> list[Entity]:
        """What `mask` would hide, in order and with none overlapping."""
        return self.find_many([text])[0]

    def mask(self, text: str) -> str:
        return self.mask_many([text])[0]

    def mask_many(self, texts: Iterable[str]) -> list[str]:
        """Quicker than one at a time, and a name that any of them gives away is masked in all."""
        texts = _checked(texts)
        fresh = list(dict.fromkeys(text for text in texts if not self.mapping.is_output(text)))
        masked = dict(zip(fresh, self.mapping.hide(fresh, self.find_many(fresh)), strict=True))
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

    def find_many(self, texts: Iterable[str], columns: Sequence[str] | None = None) -> list[list[Entity]]:
        """`columns` gives the name of each text's column in a table, which may say what the whole text is."""
        texts = _checked(texts)
        by_column = [label_of_cell(*cell) for cell in zip(columns or [""] * len(texts), texts, strict=True)]
        unsettled = [text for text, label in zip(texts, by_column, strict=True) if label not in ("", *self.labels)]
        read: dict[str, list[Entity]] = {}
        for batch in batched(dict.fromkeys(unsettled), len, _BATCH_CHARACTERS):
            read.update(zip(batch, self._read(batch), strict=True))
            for text in () if self._hide_foreign else batch:
                if foreign := next((entity for entity in read[text] if entity.label == FOREIGN), None):
                    raise ForeignText(texts.index(text), text, foreign)
        found = [
            [Entity(text, label, 0, len(text), by_rule=True)] if label in self.labels and label else read.get(text, [])
            for text, label in zip(texts, by_column, strict=True)
        ]
        spared = self._never.find(texts) if self._never else [[] for _ in texts]
        found = list(map(_outside, found, spared))
        with self._lock:
            self.memory.learn(entity for entities in found for entity in entities if entity.label in self.labels)
        return [
            merged(text, entities + _outside(list(self.memory.recall(text, entities)), terms))
            for text, entities, terms in zip(texts, found, spared, strict=True)
        ]

    def mask_file_name(self, name: str) -> str:
        """With square brackets, which every file system allows. Any part of a name met before counts."""
        stem = re.sub(r"(?:\.[A-Za-z]\w{0,7})?(?:\.gz)?\Z", "", name, count=1)
        spaced = re.sub(r"(?<=[^\W\d])[-.](?=[^\W\d])|[_+]", " ", stem)
        words = re.sub(r"\b[a-z]+\b", lambda word: word[0] if is_common(word[0]) else word[0].title(), spaced)
        as_written, as_words = self._read([name, words])
        found = [entity for entity in as_written if entity.label == "EMAIL"] + as_words
        found = merged(name, found + list(self.memory.recall(stem, in_any_case=True)))
        found = _outside(found, self._never.find([name])[0] if self._never else [])
        found = [
            replace(entity, end=min(entity.end, len(stem)), text=stem[entity.start : entity.end]) for entity in found
        ]
        return re.sub(r"<([A-Z]+_\d+)>", r"[\1]", self.mapping.hide([name], [found])[0])

    def _read(self, texts: list[str]) -> list[list[Entity]]:
        """What each text gives away by itself. The entities may overlap."""
        split = self._tagger.segment(texts)
        learnt = [label for label in self.labels if label in self._tagger.entity_types]
        by_value_rules = set(self.labels).difference(learnt, USUAL_LABELS)
        names = find_names(self._tagger, texts, split, learnt) if learnt else [[] for _ in texts]
        terms = self._always.find(texts) if self._always else [[] for _ in texts]
        found = []
        for number, (text, matches) in enumerate(zip(texts, identifier_matches(texts, self.labels), strict=True)):
            matches += find_addresses(text)
            matches += find_by_rules(text) if by_value_rules else ()
            ruled = [Entity(text[start:end], label, start, end, by_rule=True) for start, end, label, _ in matches]
            ruled += find_unknown_streets(text)
            ruled = terms[number] + [entity for entity in ruled if entity.label in self.labels]
            ruled += self._foreign_prose(text, split[number], merged(text, ruled))
            # The words of an address or a password are no names to look for elsewhere.
            found.append(ruled + _outside(names[number], merged(text, ruled)))
        return found

    def _foreign_prose(self, text: str, sentences: list[Sentence], identifiers: list[Entity]) -> Iterator[Entity]:
        """A line of foreign names or of an address is no prose: it is masked like any other."""
        for sentence in sentences:
            script = unknown_script(sentence.words, self._tagger.card.scripts or ["Latin"])
            if not script and not sentence.other_language:
                continue
            words = list(map(Entity, sentence.words, repeat(""), sentence.starts, sentence.ends))
            plain = [
                word.text for word in _outside(words, identifiers) if word.text[0].isalpha() and not word.text.istitle()
            ]
            is_unspaced = script and any(len(word) > _LONGEST_UNSPACED_NAME and not word.isupper() for word in plain)
            if len(plain) >= _FEWEST_FOREIGN_WORDS or is_unspaced:
                language = f"{script} script" if script else language_name(str(sentence.other_language))
                yield Entity("", FOREIGN, words[0].start, words[-1].end, value=language, by_rule=True)


def merged(text: str, entities: Iterable[Entity]) -> list[Entity]:
    """Those that overlap become one, of the longer's type. So do the parts of a name."""
    result: list[Entity] = []
    for entity in sorted(entities, key=lambda entity: (entity.start, -entity.end)):
        start, label = entity.start, entity.label
        if result:
            last = result[-1]
            if entity.end <= last.end:
                continue
            if start < last.end or (label == last.label == "PER" and text[last.end : start] in ("", " ", "-")):
                label = label if entity.end - start > last.end - last.start else last.label
                start = result.pop().start
        result.append(Entity("", label, start, entity.end, entity.confidence, by_rule=entity.by_rule))
    for entity in result:
        entity.text = text[entity.start : entity.end]
    return result


def _outside(entities: list[Entity], spans: list[Entity]) -> list[Entity]:
    """Those that lie wholly within none of `spans`, which are in order."""
    starts = [span.start for span in spans]
    return [each for each in entities if not (at := bisect_right(starts, each.start)) or spans[at - 1].end < each.end]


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
