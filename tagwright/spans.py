"""Between IOB2 tags and labelled runs of words."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    """The index of the first word."""
    end: int
    """One past the index of the last word."""
    label: str


def tags_to_spans(tags: Sequence[str], *, strict: bool = True) -> list[Span]:
    """The entities in `tags`. An `I-` that continues nothing opens one only if not `strict` (IO, IOB1)."""
    return list(starmap(Span, marked_runs(tags, ("B-",) if strict else ("B-", "I-"))))


def marked_runs(tags: Sequence[str], openers: tuple[str, ...] = ("B-",)) -> Iterator[tuple[int, int, str]]:
    """As `tags_to_spans`, in plain tuples, which are quicker to make."""
    start, label, inside = 0, "", None
    for index, tag in enumerate(tags):
        if tag == inside:
            continue
        if inside:
            yield start, index, label
            inside = None
        if tag != "O" and tag.startswith(openers):
            start, label = index, tag[2:]
            inside = f"I-{label}"
    if inside:
        yield start, len(tags), label


def spans_to_tags(spans: Iterable[Span], length: int) -> list[str]:
    tags = ["O"] * length
    for start, end, label in spans:
        tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
    return tags


def may_follow(previous: str | None, tag: str) -> bool:
    """Whether IOB2 allows `tag` after `previous`, which is None at the start of a sentence."""
    return not tag.startswith("I-") or previous in (tag, f"B-{tag[2:]}")


def entity_types(tags: Iterable[str]) -> list[str]:
    return sorted({tag[2:] for tag in tags if tag.startswith(("B-", "I-"))})
