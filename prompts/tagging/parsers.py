"""From a model's reply to tags. Nothing here raises, whatever the reply."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any

from tagwright.prompts.tagging.alignment import align, bare_edges, fold
from tagwright.prompts.tagging.answers import NO_ENTITIES, json_keys, word_keys
from tagwright.prompts.tagging.json_shapes import json_values, labelled_text, mentions_in
from tagwright.spans import Span, spans_to_tags
from tagwright.task import task_named
from tagwright.text.normalise import encodable

NO_TAG = ""
_FENCE = re.compile(r"^[ \t]*```[\w-]*[ \t]*$", re.MULTILINE)
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,4}[.):])\s+")
_MARKED = re.compile(r"\[((?:[^\[\]\n]|(?<= )[\[\]](?= )){1,400}?)\]\(([^()\n]{1,40})\)")
_LABELLED = re.compile(r"[^\w{]{0,3}(\w[\w-]{0,39})\W{0,3}:\s*(\S.*)")
_MARKUP = re.compile(r"[<\[({*/|]")
_MOST_FENCES = 8
# From a reply's lines and the folded words of its sentences to pairs of a word and a tag.
_PairFinder = Callable[[list[str], set[str]], list[tuple[str, str]]]


@dataclass(slots=True)
class Parsed:
    """What a reply says of one sentence."""

    tags: list[str]
    """One for each word; `NO_TAG` where none was given."""
    labels: list[str] = field(default_factory=list)
    """Every tag or entity type that was written, whether or not it found its word."""
    aligned: bool = False
    """Whether the reply kept to the words: none dropped, merged, changed or invented."""
    misplaced: list[tuple[str, str]] = field(default_factory=list)
    """The text and label of each character span that tags cannot hold. These are false entities."""

    @property
    def readable(self) -> bool:
        return bool(self.labels) or any(self.tags)


def read_slash(task: str, reply: str, sentences: list[list[str]]) -> list[Parsed]:
    return _from_either_pairs(task, reply, sentences, (_slash_pairs, _line_pairs))


def read_lines(task: str, reply: str, sentences: list[list[str]]) -> list[Parsed]:
    return _from_either_pairs(task, reply, sentences, (_line_pairs, _slash_pairs))


def read_inline(task: str, reply: str, sentences: list[list[str]]) -> list[Parsed]:
    # A model may repeat the question before it answers.
    readings = [*_readings(reply), list(filter(_MARKED.search, _lines(without_reasoning(reply))))]
    parsed = _best(_from_brackets(task, lines, sentences) for lines in readings)
    has_markup = len(_MARKUP.findall("".join(readings[0]))) > len(_MARKUP.findall(_flat(sentences)))
    if has_markup and not any(each.labels or each.aligned for each in parsed):
        parsed = unread(sentences)  # it marks something in a way of its own
    return _or_another_form(parsed, task, reply, sentences)


def read_strings(task: str, reply: str, sentences: list[list[str]]) -> list[Parsed]:
    return _or_another_form(_from_strings(_readings(reply)[0], sentences), task, reply, sentences)


def read_json(task: str, reply: str, sentences: list[list[str]]) -> list[Parsed]:
    parsed = _from_json(task, without_reasoning(reply), sentences)
    return _or_another_form(parsed, task, reply, sentences) if task_named(task).marks_spans else parsed


def unread(sentences: list[list[str]]) -> list[Parsed]:
    return [Parsed([NO_TAG] * len(words)) for words in sentences]


def _flat(sentences: list[list[str]]) -> str:
    return "".join(fold(word) for sentence in sentences for word in sentence)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.replace("```", "\n").splitlines() if line.strip()]


def _readings(reply: str) -> list[list[str]]:
    """The lines that may be the answer, the likeliest first: those of all code fences, of each one, of everything."""
    parts = _FENCE.split(without_reasoning(reply))
    fenced = parts[1::2]
    texts = ["\n".join(fenced), *fenced[::-1][:_MOST_FENCES]] if fenced else []
    return [_lines(text) for text in dict.fromkeys([*texts, "\n".join(parts)])]


def _best(readings: Iterable[list[Parsed]]) -> list[Parsed]:
    """One that marks something, then one that keeps to the words, then the fullest. The first wins a tie."""

    def merit(parsed: list[Parsed]) -> tuple[bool, int, int]:
        tags = [tag for each in parsed for tag in each.tags if tag]
        return bool(set(tags) - {"O"}), sum(each.aligned for each in parsed), len(tags)

    return max(readings, key=merit)


def _or_another_form(parsed: list[Parsed], task: str, reply: str, sentences: list[list[str]]) -> list[Parsed]:
    """A reply that names its entities in another form than the one asked for has not said that there are none."""
    if _marks_entities(parsed):
        return parsed
    flat = _flat(sentences)
    lines = [line for line in _lines(without_reasoning(reply)) if fold(line) not in flat or len(line) < 3]
    typed = [
        line
        for line in lines
        if (found := _LABELLED.fullmatch(_BULLET.sub("", line))) and found[1].isupper() and fold(found[2]) != flat
    ]
    for other in (
        _from_json(task, "\n".join(lines), sentences),
        _from_brackets(task, list(filter(_MARKED.search, lines)), sentences),
        _from_strings(typed, sentences),
    ):
        if _marks_entities(other):
            return other
    return parsed


def _marks_entities(parsed: list[Parsed]) -> bool:
    return any(tag.startswith("B-") for each in parsed for tag in each.tags)


def _from_either_pairs(
    task: str, reply: str, sentences: list[list[str]], finders: tuple[_PairFinder, ...]
) -> list[Parsed]:
    """A model that mixes up slashes and lines has still answered. The first finder wins a tie."""
    words = {fold(word) for sentence in sentences for word in sentence}

    def read(lines: list[str]) -> list[Parsed]:
        candidates = [find(lines, words) for find in finders]
        pairs = max(candidates, key=lambda pairs: sum(fold(word) in words for word, _ in pairs))
        return from_pairs(task, pairs, sentences)

    return _best(map(read, _readings(reply)))


def without_reasoning(reply: str) -> str:
    answer = re.split(r"</(?:think|thinking|reasoning)>", reply)[-1]
    return re.split(r"<(?:think|thinking|reasoning)>", answer)[0]


def _slash_pairs(lines: list[str], words: set[str]) -> list[tuple[str, str]]:
    pairs = []
    for line in lines:
        items = [item.rpartition("/") for item in line.split() if fold(item) not in words]
        found = [(word, tag) for word, _, tag in items if word and tag]
        # Chatter has few slashes, and none after a word of the sentence.
        if any(fold(word) in words for word, _ in found) and (2 * len(found) >= len(items) or len(found) > 1):
            pairs += found
    return pairs


def _line_pairs(lines: list[str], words: set[str]) -> list[tuple[str, str]]:
    pairs = []
    for line in lines:
        cells = line.split("\t") if "\t" in line else line.split()
        if len(cells) > 2:
            cells = line.strip("|").split("|") if line.startswith("|") else _BULLET.sub("", line).split()
        cells = [cell.strip() for cell in cells]
        if len(cells) == 3 and cells[1] in ("-", ":", "–", "->", "=", "/"):
            del cells[1]
        if len(cells) != 2 or not all(cells):
            continue
        word, tag = cells
        word = next((each for each in (word, word.removesuffix(":"), word.strip('*`":')) if fold(each) in words), word)
        if "\t" in line or (fold(word) in words and (tag.isupper() or fold(tag) not in words or not tag.isalnum())):
            pairs.append((word, tag))
    return pairs


def from_pairs(task: str, pairs: list[tuple[str, str]], sentences: list[list[str]]) -> list[Parsed]:
    words = [word for sentence in sentences for word in sentence]
    matches = align(words, [word for word, _ in pairs])
    parsed, taken = [], 0
    for first, stop in pairwise(accumulate(map(len, sentences), initial=0)):
        own = matches[first:stop]
        last = max((index + 1 for index in own if index is not None), default=taken)
        written = pairs[taken : len(pairs) if stop == len(words) else last]
        labels = [tag for _, tag in written]
        if task_named(task).marks_spans:
            labels = [re.sub("^[BI]-", "", tag) for tag in labels if tag != "O"]
        same = [fold(word) for word, _ in written] == [fold(word) for word in words[first:stop]]
        parsed.append(Parsed([NO_TAG if index is None else pairs[index][1] for index in own], labels, same))
        taken = last
    return parsed


def _from_brackets(task: str, lines: list[str], sentences: list[list[str]]) -> list[Parsed]:
    words = {fold(word) for sentence in sentences for word in sentence}
    pairs: list[tuple[str, str]] = []
    for line in lines:
        found: list[tuple[str, str]] = []
        parts = _MARKED.split(line)  # plain, entity, type, plain, ...
        for at in range(0, len(parts), 3):
            found += [(word, "O") for word in parts[at].split()]
            if at + 1 < len(parts):
                inside = enumerate(parts[at + 1].split())
                found += [(word, f"{'I' if place else 'B'}-{parts[at + 2].strip()}") for place, word in inside]
        if len(parts) > 1 or 2 * sum(fold(word) in words for word, _ in found) > len(found):
            pairs += found
    parsed = from_pairs(task, pairs, sentences)
    for each in parsed:
        # The reply marked whole spans, so a dropped first word must not make the rest of one illegal.
        for at, tag in enumerate(each.tags):
            if tag.startswith("I-") and (at == 0 or each.tags[at - 1][2:] != tag[2:]):
                each.tags[at] = f"B-{tag[2:]}"
        each.labels = [tag[2:] for tag in each.tags if tag.startswith("B-")]
    placed = Counter(label for each in parsed for label in each.labels)
    parsed[-1].labels += (Counter(tag[2:] for _, tag in pairs if tag.startswith("B-")) - placed).elements()
    return parsed


def _from_strings(lines: list[str], sentences: list[list[str]]) -> list[Parsed]:
    flat = _flat(sentences)
    found = [match for line in lines if (match := _LABELLED.fullmatch(_BULLET.sub("", line)))]
    # "Answer: ..." is chatter unless what follows is in the text.
    mentions = [(each[2], each[1]) for each in found if each[1].isupper() or fold(each[2]) in flat]
    mentions = [
        (text, label) for text, label in mentions if text.strip(".").upper() != NO_ENTITIES or fold(text) in flat
    ]
    if not mentions and not any(
        re.search(rf"(?i)\b(?:{NO_ENTITIES}|no (?:named )?entities)\b", line) for line in lines
    ):
        return unread(sentences)
    return from_mentions(mentions, sentences)


def from_mentions(mentions: list[tuple[str, str]], sentences: list[list[str]]) -> list[Parsed]:
    """Each string takes its next free occurrence. One that is listed once marks all of its exact occurrences."""
    words = [word for sentence in sentences for word in [*sentence, "\0"]]  # no string crosses a sentence's end
    folded = [fold(word) for word in words]
    flat, starts = "".join(folded), list(accumulate(map(len, folded), initial=0))
    word_at = {start: index for index, start in enumerate(starts)}
    # A copy may lack the full stop of "Inc." or the @ of a handle.
    edges = list(enumerate(map(bare_edges, folded)))
    bare_first_at = {starts[index] + start: index for index, (start, _) in edges} | word_at
    bare_stop_at = {starts[index] + end: index + 1 for index, (_, end) in edges} | word_at
    spans: list[Span] = []
    covered: set[int] = set()

    def occurrences(text: str) -> list[tuple[int, int]]:
        """The free ones; those in the same case if there are any."""
        unquoted = text.strip("\"'*`., ")
        tries = [(text, word_at, word_at), (unquoted, word_at, word_at), (unquoted, bare_first_at, bare_stop_at)]
        for copy, first_at, stop_at in tries:
            needle = fold(copy)
            hits = (match.start() for match in re.finditer(f"(?={re.escape(needle)})", flat)) if needle else ()
            runs = [
                (first_at[at], stop_at[at + len(needle)])
                for at in hits
                if at in first_at and at + len(needle) in stop_at
            ]
            exact = [run for run in runs if "".join(words[slice(*run)]) == "".join(copy.split())]
            if runs:
                return [run for run in exact or runs if covered.isdisjoint(range(*run))]
        return []

    def take(run: tuple[int, int], label: str) -> None:
        spans.append(Span(*run, label))
        covered.update(range(*run))

    mentions = mentions[: 3 * len(words)]
    lost, cursor = [], 0
    for text, label in mentions:
        if free := occurrences(text):
            run = next((run for run in free if run[0] >= cursor), free[0])
            take(run, label)
            cursor = run[1]
        else:
            lost.append(label)
    for (text, label), count in Counter(mentions).items():
        for run in occurrences(text) if count == 1 else ():
            if covered.isdisjoint(range(*run)):
                take(run, label)
    tags = spans_to_tags(spans, len(words))
    sentence_bounds = pairwise(accumulate((len(sentence) + 1 for sentence in sentences), initial=0))
    parsed = [
        Parsed(tags[first : stop - 1], [span.label for span in spans if first <= span.start < stop], not lost)
        for first, stop in sentence_bounds
    ]
    parsed[-1].labels += lost
    return parsed


def _from_json(task: str, text: str, sentences: list[list[str]]) -> list[Parsed]:
    values = json_values(text)
    parsed = []
    for key, words in zip(json_keys(task, len(sentences)), sentences, strict=True):
        asked_for = [value[key] for value in values if isinstance(value, dict) and key in value]
        answers = values if len(sentences) == 1 else asked_for
        if task_named(task).marks_spans:
            parsed.append(_entities_from_json(answers, asked_for, words))
            continue
        inner = [each for value in answers if isinstance(value, dict) for each in value.values() if each != words]
        lists = [each for each in (*answers, *inner) if isinstance(each, list)]
        parsed += _best([_tags_from_json(task, each, words)] for each in asked_for[::-1] or lists or [None])
    return parsed


def _entities_from_json(answers: list[Any], asked_for: list[Any], words: list[str]) -> Parsed:
    """Several answers add up. Where two name the same text, the later holds."""
    mentions: list[tuple[str, str]] = []
    all_read = None not in answers
    for answer in answers:
        found = list(mentions_in(answer, _flat([words])))
        all_read &= None not in found
        named = dict(filter(None, found))
        mentions = [mention for mention in mentions if mention[0] not in named] + list(filter(None, found))
    says_none = asked_for[-1:] == [[]] or (all_read and any(answer or answer == [] for answer in answers))
    return (from_mentions(mentions, [words]) if mentions or says_none else unread([words]))[0]


def _from_keyed(items: dict[str, Any], words: list[str]) -> Parsed:
    keys = word_keys(words)
    given = {key: encodable(tag) for key, tag in items.items() if isinstance(tag, str) and tag}
    return Parsed([given.get(key, NO_TAG) for key in keys], list(given.values()), given.keys() == set(keys))


def _tags_from_json(task: str, items: Any, words: list[str]) -> Parsed:
    if isinstance(items, dict):
        return _from_keyed(items, words)
    if not isinstance(items, list):
        return Parsed([NO_TAG] * len(words))
    if pairs := list(filter(None, map(labelled_text, items))):
        return from_pairs(task, pairs, [words])[0]
    tags = [encodable(item) if isinstance(item, str) else NO_TAG for item in items]
    # Bare tags of the wrong number cannot be placed: there is no telling which word was skipped.
    fits = len(tags) == len(words)
    return Parsed(tags if fits else [NO_TAG] * len(words), list(filter(None, tags)), fits and all(tags))
