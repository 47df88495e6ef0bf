"""The records that labelling tools export, each brought to one shape: a text and its spans."""

from dataclasses import dataclass, field
from typing import Any

from tagwright.errors import brief

SPAN_FIELDS = ("spans", "entities", "ents", "label", "labels", "annotations")


class LeftOut(Exception):
    """A record that its tool does not count as labelled. The message says which kind it is."""


@dataclass(frozen=True, slots=True)
class GivenSpan:
    """Its offsets are in whatever unit the tool counts."""

    start: int
    end: int
    label: str
    text: str | None = None


@dataclass(slots=True)
class MarkedText:
    text: str
    spans: list[GivenSpan]
    tokens: list[Any] = field(default_factory=list)
    """The record's own words, as strings or as objects."""


def first_of(record: dict[str, Any], *names: str) -> Any:
    return next((record[name] for name in names if record.get(name) is not None), None)


def as_object(record: Any) -> dict[str, Any]:
    """With its keys in lower case. spaCy's pair of a text and its annotations becomes one object."""
    match record:
        case [str(text), dict(annotations)]:
            return {"text": text, **as_object(annotations)}
        case dict():
            return {key.lower(): value for key, value in record.items()}
    raise ValueError(f'{brief(record)} is not a record. Write an object, or [text, {{"entities": [...]}}].')


def marked_text(record: dict[str, Any]) -> MarkedText | None:
    """None if the record has no shape that is known. A fault is a ValueError."""
    if isinstance(record.get("data"), dict) and record.keys() & {"annotations", "completions", "predictions"}:
        return _label_studio(record)
    if "annotation_id" in record or any(map(_is_label_studio_spans, record.values())):
        return _label_studio_min(record)
    if "paragraphs" in record:
        raise ValueError("this is spaCy 2's training JSON, which is not read. Save it as CoNLL-U or as columns.")
    text = first_of(record, "text", "data")  # doccano 1.4 and 1.5 call it data
    # Prodigy and doccano leave the field out where there is nothing to mark.
    spans = next((record[name] for name in SPAN_FIELDS if isinstance(record.get(name), list)), None)
    if not isinstance(text, str) or (spans is None and "answer" not in record):
        return None
    accepted = [span for span in spans or [] if not isinstance(span, dict) or span.get("answer", "accept") == "accept"]
    tokens = first_of(record, "tokens", "words")
    return MarkedText(text, list(map(_span, accepted)), tokens if isinstance(tokens, list) else [])


def check_accepted(record: dict[str, Any]) -> None:
    """Prodigy keeps the rows that were rejected or ignored. Those of its ner.teach say nothing of the other words."""
    if record.get("answer") in ("reject", "ignore"):
        raise LeftOut("rejected or ignored")
    match record:
        case {"answer": _, "_view_id": str(view)} if view != "ner":
            return
        case {"answer": _, "_view_id": "ner"} | {"answer": _, "spans": [{"score": _}]}:
            raise LeftOut(
                "an answer on one span alone, from Prodigy's ner.teach: complete them with ner.silver-to-gold"
            )


def task_key(record: dict[str, Any]) -> str | None:
    """Equal for the rows that Prodigy and Label Studio's JSON-MIN write, one for each annotation of a text."""
    key = record.get("id") if "annotation_id" in record else record.get("_input_hash")
    return None if key is None else str(key)


def is_doccano(record: dict[str, Any]) -> bool:
    return "id" in record and (isinstance(record.get("label"), list) or {"entities", "relations"} <= record.keys())


def _span(span: Any) -> GivenSpan:
    parts = span
    if isinstance(span, dict):
        label = first_of(span, "label", "type", "labels")
        start = first_of(span, "start", "start_offset")
        end = first_of(span, "end", "end_offset")
        parts = [start, end, label[0] if isinstance(label, list) and len(label) == 1 else label, span.get("text")]
    match parts:
        case [int(start), int(end), str(label), *rest] if label.strip() and 0 <= start < end:
            return GivenSpan(start, end, label.strip(), rest[0] if rest and isinstance(rest[0], str) else None)
        case [int(), int(), int(), *_]:
            raise ValueError(f"{brief(span)} has a label's number, as early doccano exports do. Export it with names.")
        case [int(), int(), [_, _, *_], *_]:
            raise ValueError(f"{brief(span)} has several labels. Keep one.")
    raise ValueError(f"{brief(span)} is not a span. Write [start, end, label].")


def _is_label_studio_spans(value: Any) -> bool:
    return isinstance(value, list) and any(
        isinstance(each, dict) and {"start", "labels"} <= each.keys() for each in value
    )


def _objects(value: Any) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise ValueError(f"{brief(value)} is not a list of objects, as Label Studio writes there. Export it again.")
    return value


def _label_studio(task: dict[str, Any]) -> MarkedText:
    """Of several annotations, the one marked as ground truth counts, or else the last. A prediction is no label."""
    annotations = _objects(first_of(task, "annotations", "completions") or [])
    done = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
    if not done:
        raise LeftOut("skipped or not yet labelled")
    chosen = ([annotation for annotation in done if annotation.get("ground_truth")] or done)[-1]
    results = _objects(chosen.get("result") or [])
    for kind in (str(result.get("type")) for result in results):
        if kind.endswith("labels") and kind != "labels":
            raise ValueError(f"these are Label Studio's {kind}, which are not read. Label plain text with <Labels>.")
    spans = [_span(result.get("value")) for result in results if result.get("type", "labels") == "labels"]
    return MarkedText(_labelled_field(task["data"], spans), spans)


def _label_studio_min(row: dict[str, Any]) -> MarkedText:
    """Its fields have the names that the project gave them."""
    spans = [_span(span) for value in row.values() if _is_label_studio_spans(value) for span in value]
    if not spans and not row.get("annotation_id"):
        raise LeftOut("skipped or not yet labelled")
    fields = {name: value for name, value in row.items() if name not in ("created_at", "updated_at", "annotator")}
    return MarkedText(_labelled_field(fields, spans), spans)


def _labelled_field(fields: dict[str, Any], spans: list[GivenSpan]) -> str:
    """`text`, or else the longest that holds the words of the spans."""
    if isinstance(text := fields.get("text"), str):
        return text
    texts = [value for value in fields.values() if isinstance(value, str)]
    if not texts:
        raise ValueError(f"this Label Studio task has the fields {brief(list(fields))}, and none holds text.")
    return max(texts, key=lambda each: (all((span.text or "") in each for span in spans), len(each)))
