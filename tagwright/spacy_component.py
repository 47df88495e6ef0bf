"""`nlp.add_pipe("tagwright")`. spaCy finds this through an entry point, and nothing else imports it."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from spacy.language import Language
from spacy.tokens import Span
from spacy.util import filter_spans, minibatch

from tagwright.document import Document
from tagwright.errors import check_choice
from tagwright.tagging.loading import load
from tagwright.task import TASKS, task_named

_TOKEN_ATTRIBUTES = {"upos": "pos_", "xpos": "tag_"}
_DEFAULTS = {"model": "default", "tasks": ["upos", "ner"], "labels": None, "confidence": False}


class Component:
    """Tagwright splits the text itself, as its models learnt it, and its results are laid over spaCy's tokens."""

    def __init__(self, lang: str, model: str, tasks: list[str], labels: list[str] | None, confidence: bool) -> None:
        for task in tasks:
            check_choice("task", task, TASKS)
        self._taggers = [load(model, task, lang) for task in tasks]
        self._labels = labels
        self._confidence = confidence

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Any], batch_size: int = 256) -> Iterator[Any]:
        from tagwright.models.scorer import one_encoder_pass

        for extension in ("confidence", "value"):
            if not Span.has_extension(extension):
                Span.set_extension(extension, default=None)
        for docs in minibatch(stream, batch_size):
            texts = [doc.text for doc in docs]
            with one_encoder_pass():
                for tagger in self._taggers:
                    marks_spans = task_named(tagger.task).marks_spans
                    tagged = tagger.tag_many(texts, self._confidence, labels=self._labels if marks_spans else None)
                    for doc, document in zip(docs, tagged, strict=True):
                        (_set_entities if marks_spans else _set_tags)(doc, document)
            yield from docs


def _set_tags(doc: Any, document: Document) -> None:
    """A token takes the tag of the first word that it overlaps. White space overlaps none."""
    starts, ends, tags = (
        list(chain.from_iterable(getattr(sentence, part) for sentence in document.sentences))
        for part in ("starts", "ends", "tags")
    )
    for token in doc:
        word = bisect_right(ends, token.idx)
        if word < len(tags) and starts[word] < token.idx + len(token):
            setattr(token, _TOKEN_ATTRIBUTES[document.task], tags[word])
        elif document.task == "upos":
            token.pos_ = "SPACE" if token.is_space else "X"


def _set_entities(doc: Any, document: Document) -> None:
    """Entities that earlier components set are kept, and win where two overlap."""
    spans = []
    for entity in document.entities:
        span = doc.char_span(entity.start, entity.end, entity.label, alignment_mode="expand")
        if not any(token.ent_type for token in span):
            span._.confidence = entity.confidence
            span._.value = entity.value
            spans.append(span)
    doc.ents = [*doc.ents, *filter_spans(spans)]


def make_component(
    nlp: Any, name: str, model: str, tasks: list[str], labels: list[str] | None, confidence: bool
) -> Component:
    # spaCy's code for a pipeline of many languages is xx.
    return Component("auto" if nlp.lang == "xx" else nlp.lang, model, tasks, labels, confidence)


Language.factory("tagwright", default_config=_DEFAULTS, func=make_component)
