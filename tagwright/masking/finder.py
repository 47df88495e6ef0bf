"""What there is to hide in a text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat

from tagwright.decoding.compiled import collector_paused
from tagwright.document import Entity, Sentence
from tagwright.errors import TagwrightError, brief
from tagwright.masking.columns import label_of_cell
from tagwright.masking.memory import Memory
from tagwright.masking.names import SURE, find_names, find_unknown_streets
from tagwright.masking.spans import merged, outside, without_placeholders
from tagwright.search.terms import Terms
from tagwright.tagging.batches import batched
from tagwright.tagging.segmenter import vocabulary
from tagwright.tagging.tagger import Tagger
from tagwright.text.detect import likelier_language
from tagwright.text.identifiers.finders import identifier_matches
from tagwright.text.languages import ENGLISH, LANGUAGES, language_name
from tagwright.text.rules import IDENTIFIER_LABELS, find_by_rules
from tagwright.text.rules.addresses import find_addresses
from tagwright.text.scripts import unknown_script

USUAL_LABELS = ("PER", "EMAIL", *IDENTIFIER_LABELS)
FOREIGN = "FOREIGN"
_BATCH_CHARACTERS = 200_000
_FEWEST_FOREIGN_WORDS = 2
_LONGEST_UNSPACED_NAME = 4
_FOREIGN_WORDS = {word for each in LANGUAGES.values() if each is not ENGLISH for word in each.function_words.split()}


class ForeignText(TagwrightError):
    """Text that the model cannot read, and so cannot mask. The message may be logged, so it quotes nothing."""

    def __init__(self, number: int, text: str, sentence: Entity) -> None:
        self.number = number
        """Which of the texts it is."""
        self.fault = f"is in {sentence.value}, and only English can be masked."
        self.quotation = brief(text[sentence.start : sentence.end], 40)
        line = 1 + text.count("\n", 0, sentence.start)
        super().__init__(f"Line {line} {self.fault} Translate it, or pass hide_foreign=True to hide it whole.")


@dataclass
class Finder:
    """It remembers what it finds. Entities come in order, with none overlapping."""

    tagger: Tagger
    labels: tuple[str, ...] = USUAL_LABELS
    always: Terms | None = None
    never: Terms | None = None
    memory: Memory = field(default_factory=Memory)

    @collector_paused()
    def find(self, texts: list[str], columns: Sequence[str] = (), hide_foreign: bool = False) -> list[list[Entity]]:
        """`columns` names each text's column in a table, which may say what the whole text is."""
        by_column = [label_of_cell(*cell) for cell in zip(columns or repeat(""), texts, strict=False)]
        unsettled = [text for text, label in zip(texts, by_column, strict=True) if label not in ("", *self.labels)]
        read: dict[str, list[Entity]] = {}
        for batch in batched(dict.fromkeys(unsettled), len, _BATCH_CHARACTERS):
            read.update(zip(batch, self._read(batch), strict=True))
            for text in () if hide_foreign else batch:
                if foreign := next((entity for entity in read[text] if entity.label == FOREIGN), None):
                    raise ForeignText(texts.index(text), text, foreign)
        found = []
        spared = _terms_in(texts, self.never)
        for text, label, terms in zip(texts, by_column, spared, strict=True):
            entities = (
                [Entity(text, label, 0, len(text), by_rule=True)]
                if label and label in self.labels
                else read.get(text, [])
            )
            found.append(outside(without_placeholders(text, entities), terms))
        self.memory.learn(entity for entities in found for entity in entities if entity.label in self.labels)
        return [
            merged(text, entities + outside(self.memory.recall(text, entities), terms))
            for text, entities, terms in zip(texts, found, spared, strict=True)
        ]

    def find_in_file_name(self, name: str) -> list[Entity]:
        """It is read as words with capitals, and any part of a name met before counts. Its ending is left."""
        stem = re.sub(r"(?:\.[A-Za-z]\w{0,7})?(?:\.gz)?\Z", "", name, count=1)
        words = re.sub(r"(?<=[^\W\d])[-.](?=[^\W\d])|[_+]", " ", stem)
        words = re.sub(r"\b[a-z]", lambda letter: letter[0].upper(), words)
        found = [*self._by_rule([stem])[0], *self._read([words])[0], *self.memory.recall(stem, in_any_case=True)]
        spelt = [replace(entity, text=stem[entity.start : entity.end]) for entity in found]
        return merged(stem, outside(spelt, _terms_in([words], self.never)[0]))

    def find_without_model(self, text: str) -> list[Entity]:
        return merged(text, [*self._by_rule([text])[0], *self.memory.recall(text)])

    def _read(self, texts: list[str]) -> list[list[Entity]]:
        """What each text gives away by itself. The entities may overlap."""
        split = self.tagger.segment(texts)
        learnt = [label for label in self.labels if label in self.tagger.entity_types]
        names = find_names(self.tagger, texts, split, learnt) if learnt else [[] for _ in texts]
        found = self._by_rule(texts)
        for text, sentences, entities, own_names in zip(texts, split, found, names, strict=True):
            entities += find_unknown_streets(text) if "ADDRESS" in self.labels else ()
            sure_names = [name for name in own_names if (name.confidence or 0) >= SURE]
            entities += self._foreign_prose(text, sentences, merged(text, entities + sure_names))
            # The words of an address or a password are no names to look for elsewhere.
            entities += outside(own_names, merged(text, entities))
        return found

    def _by_rule(self, texts: list[str]) -> list[list[Entity]]:
        has_values = set(self.labels).difference(self.tagger.entity_types, USUAL_LABELS)
        found = _terms_in(texts, self.always)
        for text, entities, matches in zip(
            texts, found, identifier_matches(texts, self.labels, thorough=True), strict=True
        ):
            for start, end, label, _ in [*matches, *find_addresses(text), *(find_by_rules(text) if has_values else ())]:
                if label in self.labels:
                    entities.append(Entity(text[start:end], label, start, end, by_rule=True))
        return found

    def _foreign_prose(self, text: str, sentences: list[Sentence], hidden: list[Entity]) -> Iterator[Entity]:
        """A line of foreign names or of an address is no prose: it is masked like any other."""
        for sentence in sentences:
            if script := unknown_script(sentence.words, self.tagger.card.scripts or ["Latin"]):
                caseless = [word for word in sentence.words if word[0].isalpha() and not word[0].isupper()]
                is_prose = len(caseless) >= _FEWEST_FOREIGN_WORDS or len("".join(caseless)) > _LONGEST_UNSPACED_NAME
                language = f"{script} script" if is_prose and outside(_words_of(sentence), hidden) else None
            else:
                language = _other_language(sentence, hidden)
            if language:
                yield Entity("", FOREIGN, sentence.starts[0], sentence.ends[-1], value=language, by_rule=True)


def _other_language(sentence: Sentence, hidden: list[Entity]) -> str | None:
    """Stricter than a tagger's check, which passes a short sentence that is mostly names."""
    words, english = sentence.words, vocabulary("en")
    plain = [at for at, word in enumerate(words) if word[0].isalpha() and not (at and word.istitle())]
    lowered = [words[at].lower() for at in plain]
    strange = [word for word in lowered if word in _FOREIGN_WORDS or word not in english]
    other = sentence.other_language
    if not other and len(strange) >= max(_FEWEST_FOREIGN_WORDS, len(plain) / 2) and words[-1] in ".!?":
        other = likelier_language(" ".join(words), "en")
    if not other or len(plain) < _FEWEST_FOREIGN_WORDS:
        return None
    spans = _words_of(sentence)
    return language_name(other) if outside([spans[at] for at in plain], hidden) else None


def _words_of(sentence: Sentence) -> list[Entity]:
    return list(map(Entity, sentence.words, repeat(""), sentence.starts, sentence.ends))


def _terms_in(texts: list[str], terms: Terms | None) -> list[list[Entity]]:
    return terms.find(texts) if terms else [[] for _ in texts]
