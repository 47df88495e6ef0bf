"""The open corpora, mapped to the conventions of ud-en-ewt and uner-en-ewt and pooled."""

from functools import cached_property

from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sources import locate
from tagwright.spans import Span, spans_to_tags, tags_to_spans
from tagwright.tagging.corpus import read_corpus
from tagwright.tagsets import COMMON_ENTITY_TYPES
from tagwright.task import task_named

# A corpus's name, and its sentences.
Pool = dict[str, list[TaggedSentence]]

# uner-en-ewt would call some of these ORG and others nothing, so sentences that hold one teach no rule.
_UNMAPPABLE_TYPES = {"magazine", "conference"}
_TRAINABLE_CROSSNER = ("crossner-ai", "crossner-literature", "crossner-music")
_REPORTED_NER = ("uner-en-ewt", "fire-fin", "wnut17", "few-nerd-partial")
_BUSINESS_TYPES = {"Company": "ORG", "Person": "PER", "Location": "LOC", "GeopoliticalEntity": "LOC"}
HELD_OUT_NER = ("crossner-politics", "crossner-science")


class OpenCorpora:
    """The fetched corpora, as the bundled models use them."""

    def __init__(self) -> None:
        self._splits: dict[tuple[str, str, str], list[TaggedSentence]] = {}

    def as_published(self, name: str, split: str, task: str) -> list[TaggedSentence]:
        if (name, split, task) not in self._splits:
            self._splits[name, split, task] = read_corpus(locate(name, split), task)
        return self._splits[name, split, task]

    def read(self, name: str, split: str, task: str) -> list[TaggedSentence]:
        """One split; for ner, with its types mapped to PER, ORG and LOC and the others dropped."""
        sentences = self.as_published(name, split, task)
        return [_with_common_types(sentence) for sentence in sentences] if task_named(task).marks_spans else sentences

    @cached_property
    def _reported_text(self) -> set[str]:
        splits = [self.as_published(name, "dev", "ner") for name in (*_REPORTED_NER, *HELD_OUT_NER)]
        splits += [self.as_published(name, "train", "ner") for name in HELD_OUT_NER]
        return {"".join(sentence.words) for split in splits for sentence in split}

    def is_reported(self, words: list[str]) -> bool:
        return "".join(words) in self._reported_text

    def dev(self, task: str) -> Pool:
        """The splits that scores are reported on. The first is also tuned on."""
        names = ("uner-en-ewt", *HELD_OUT_NER) if task_named(task).marks_spans else ("ud-en-ewt", "gum-en-open")
        return {f"{name} dev": self.read(name, "dev", task) for name in names}

    def calibration_set(self, lang: str) -> list[TaggedSentence]:
        """To which whole entities' confidences are fitted. For English it is web text, Wikipedia and business text."""
        if lang != "en":
            return self.read("uner-pt-bosque", "dev", "ner")[::3] + self.read("hiner-hi", "dev", "ner")[::4]
        web = self.read("uner-en-ewt", "dev", "ner")
        return web + self.read("crossner-music", "dev", "ner") + self.read("fire-fin", "train", "ner")[::4]

    def unreported(self, sentences: list[TaggedSentence]) -> list[TaggedSentence]:
        """Less the sentences that also stand in a split that scores are reported on."""
        return [sentence for sentence in sentences if not self.is_reported(sentence.words)]

    def gold(self, task: str) -> Pool:
        """The sentences that people labelled for `task` and whose conventions can be mapped."""
        if not task_named(task).marks_spans:
            gum = self.unreported(self.read("gum-en-open", "train", task))
            return {"ud-en-ewt": self.read("ud-en-ewt", "train", task), "gum-en-open": gum}
        pool = {"uner-en-ewt": self.read("uner-en-ewt", "train", task)}
        for name in (*_TRAINABLE_CROSSNER, "wnut17"):
            splits = ("train",) if name == "wnut17" else ("train", "dev")
            pool[name] = self.unreported(
                [
                    _with_common_types(sentence)
                    for split in splits
                    for sentence in self.as_published(name, split, task)
                    if not any(tag[2:] in _UNMAPPABLE_TYPES for tag in sentence.tags)
                ]
            )
        return pool


def _with_common_types(sentence: TaggedSentence) -> TaggedSentence:
    types = COMMON_ENTITY_TYPES | _BUSINESS_TYPES
    spans = [Span(start, end, types[label]) for start, end, label in tags_to_spans(sentence.tags) if label in types]
    return TaggedSentence(sentence.words, spans_to_tags(spans, len(sentence.words)), sentence.document)


def joined(pool: Pool) -> list[TaggedSentence]:
    return [sentence for sentences in pool.values() for sentence in sentences]
