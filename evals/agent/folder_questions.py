"""An analyst's questions about one folder. A question is asked only where the gold labels give one clear answer."""

import random
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from itertools import product
from pathlib import PurePath
from typing import Any, NamedTuple

from tagwright.evals.agent.folder import CELLS, FOLDER, MEMOS, TABLE, Row, files_of
from tagwright.evals.agent.grading import FRAMING, AnswerKey, words_of
from tagwright.evals.agent.question import THINGS, Question

_LEAD = 2  # mentions by which an answer must beat the next
_SURROUNDINGS = " ".join([TABLE, *MEMOS, *CELLS["team"], "date team stars row table column USD EUR"])


class _Rows(NamedTuple):
    wording: str
    where: list[str]
    column: str
    values: tuple[str, ...]


_CHOICES = [
    _Rows("with at most 2 stars", ["stars<=2"], "stars", ("1", "2")),
    _Rows("with 4 stars or more", ["stars>=4"], "stars", ("4", "5")),
    *(_Rows(f"whose team is {team}", [f"team={team}"], "team", (team,)) for team in CELLS["team"]),
    *(_Rows(f"whose date is in {year}", [f"date={year}"], "year", (year,)) for year in CELLS["year"]),
]


class _Ask(NamedTuple):
    wordings: list[str]
    wanted: list[str]
    rivals: Iterable[str]
    tools: str
    arguments: dict[str, Any]
    path: str = TABLE


class FolderQuestions:
    def __init__(self, rows: list[Row], ordinary_words: Container[str], rng: random.Random) -> None:
        self._rows = rows
        self._table = [row for row in rows if row.file == TABLE]
        self._files = files_of(rows, rng)
        self._ordinary_words = ordinary_words
        self._names = Counter(name for row in rows for name in row.names)
        self._spellings = [text for text, _ in self._names]
        self._row_words = [words_of(row.text) for row in rows]
        self.kinds = {
            "top name in some rows": self._top_name,
            "what is said of a name": self._quotation,
            "a name's top group": self._top_group,
            "largest or latest": self._top_value,
            "distinctive name": self._distinctive,
            "top term": self._top_term,
            "which document": self._document,
            "opinion in some rows": self._opinion,
            "named together": self._named_together,
        }

    def questions(self, kind: str, rng: random.Random) -> Iterator[Question]:
        asks = list(self.kinds[kind]())
        for number, ask in enumerate(rng.sample(asks, len(asks))):
            wording = ask.wordings[number % len(ask.wordings)]
            parts = [words_of(rival) for rival in ask.rivals]
            # "New" alone does not claim New York.
            rivals = {word for words in parts for word in words if len(words) == 1 or word not in self._ordinary_words}
            # Where one sentence is wanted, quoting another is a claim.
            texts = [row.text for row in self._rows]
            sentences = [_SURROUNDINGS, *([] if ask.wanted[0] in texts else texts)]
            is_choice = "terms" in ask.arguments
            key = AnswerKey(ask.wanted, frozenset(rivals), wording, sentences, self._ordinary_words, is_choice)
            yield Question(kind, wording, key, tuple(ask.tools.split()), ask.path, self._files, ask.arguments)

    def _chosen(self, choice: _Rows) -> list[Row]:
        return [row for row in self._table if row.cells[choice.column] in choice.values]

    def _rows_with(self, phrase: str) -> list[Row]:
        """Whether or not it is labelled there."""
        wanted = {*words_of(phrase)} - FRAMING
        return [row for row, words in zip(self._rows, self._row_words, strict=True) if not wanted.isdisjoint(words)]

    def _top_name(self) -> Iterator[_Ask]:
        for choice, (label, (thing, _)) in product(_CHOICES, THINGS.items()):
            if top := _clear_top(_counted(self._chosen(choice), label)):
                wordings = [
                    f"In {{source}}, which one {thing} is named most often in the rows {choice.wording}?",
                    f"Take the rows of {{source}} {choice.wording}. Name only the {thing} that they mention most.",
                ]
                arguments = {"labels": [label], "counts": True, "where": choice.where}
                yield _Ask(wordings, [top], self._spellings, "find_entities", arguments)

    def _distinctive(self) -> Iterator[_Ask]:
        """The answer leads in mentions beyond its share, and has at least twice the rate inside."""
        for choice, (label, (thing, _)) in product(_CHOICES, THINGS.items()):
            chosen = self._chosen(choice)
            share = len(chosen) / max(len(self._table), 1)
            inside, everywhere = _counted(chosen, label), _counted(self._table, label)
            excess = Counter({name: round(count - share * everywhere[name]) for name, count in inside.items()})
            top = _clear_top(excess)
            if top and inside[top] * (1 - share) >= 2 * (everywhere[top] - inside[top]) * share:
                wordings = [
                    f"In {{source}}, which one {thing} is most distinctive of the rows {choice.wording}, "
                    "compared with the other rows?",
                    f"Which {thing} comes up far more in the rows of {{source}} {choice.wording} than in the rest? "
                    "Name only one.",
                ]
                arguments = {"labels": [label], "sort": "distinctive", "where": choice.where}
                yield _Ask(wordings, [top], self._spellings, "find_entities", arguments)

    def _top_group(self) -> Iterator[_Ask]:
        for name, (column, by) in product(self._names, [("team", "team"), ("year", "date:year")]):
            if top := _clear_top(
                Counter(row.cells[column] for row in self._table for each in row.names if each == name)
            ):
                wordings = [
                    f"In {{source}}, which {column} has the most mentions of {name[0]}? Give only the {column}.",
                    f"Count the mentions of {name[0]} in {{source}} for each {column}, and name only the top {column}.",
                ]
                arguments = {"pattern": f'"{name[0]}"', "by": by}
                yield _Ask(wordings, [top], CELLS[column], "find_phrases find_entities read_text", arguments)

    def _top_value(self) -> Iterator[_Ask]:
        for choice in _CHOICES:
            planted = [row for row in self._chosen(choice) if row.dollars]
            for label, what, values in (
                ("MONEY", "largest amount in dollars", [row.dollars for row in planted]),
                ("DATE", "latest year", [row.due for row in planted]),
            ):
                wordings = [
                    f"In {{source}}, what is the {what} in the text of the rows {choice.wording}?",
                    f"Take the rows of {{source}} {choice.wording}. Give only the {what} that their text mentions.",
                ]
                if len(values) > 1:
                    arguments = {"labels": [label], "sort": "value", "where": choice.where}
                    yield _Ask(wordings, [str(max(values))], map(str, values), "find_entities", arguments)

    def _top_term(self) -> Iterator[_Ask]:
        counts = Counter(word for words in self._row_words for word in words)
        nouns = sorted({noun for row in self._rows for noun, _ in row.opinions if counts[noun]} - FRAMING)
        for terms in zip(nouns, nouns[len(nouns) // 3 :], nouns[2 * len(nouns) // 3 :], strict=False):
            if top := _clear_top(Counter({term: counts[term] for term in terms})):
                listed = ", ".join(f'"{term}"' for term in terms)
                wordings = [
                    f"Which one of the terms {listed} occurs most often in {{source}}? Name only that one.",
                    f"My list of terms is {listed}. Give only the one that {{source}} uses most.",
                ]
                arguments = {"terms": {"TERM": list(terms)}, "labels": ["TERM"], "counts": True}
                yield _Ask(wordings, [top], terms, "find_entities find_phrases", arguments, FOLDER)

    def _lone_names(self) -> Iterator[tuple[str, Row]]:
        for name, _ in self._names:
            if len(rows := self._rows_with(name)) == 1:
                yield name, rows[0]

    def _quotation(self) -> Iterator[_Ask]:
        for name, row in self._lone_names():
            wordings = [
                f"Quote the sentence of {{source}} that mentions {name}.",
                f"What exactly does {{source}} say about {name}? Quote it.",
            ]
            if len({*words_of(row.text)} - {*words_of(name)} - FRAMING) > 1:
                yield _Ask(wordings, [row.text], self._spellings, "read_text", {"about": name}, FOLDER)

    def _document(self) -> Iterator[_Ask]:
        memos = [PurePath(memo).stem for memo in MEMOS]
        for name, row in self._lone_names():
            wordings = [
                f"Which file of {{source}} mentions {name}?",
                f"Name the one file in {{source}} where {name} comes up.",
            ]
            if row.file != TABLE:
                yield _Ask(
                    wordings,
                    [PurePath(row.file).stem],
                    memos,
                    "read_text find_entities find_phrases",
                    {"about": name},
                    FOLDER,
                )

    def _named_together(self) -> Iterator[_Ask]:
        for name, row in self._lone_names():
            wordings = [
                f"In {{source}}, which other names stand in the same sentence as {name}?",
                f"Who or what is named together with {name}, within one sentence, in {{source}}?",
            ]
            if others := [other for other, _ in dict.fromkeys(row.names) if other != name]:
                yield _Ask(wordings, others, self._spellings, "find_entities read_text", {"near": name}, FOLDER)

    def _opinion(self) -> Iterator[_Ask]:
        """Of a noun that these rows use once, and that other rows describe otherwise."""
        for choice in _CHOICES:
            chosen = self._chosen(choice)
            for noun, adjective in (pair for row in chosen for pair in row.opinions):
                uses = self._rows_with(noun)
                others = {said for row in uses for each, said in row.opinions if each == noun} - {adjective}
                wordings = [
                    f'In the rows of {{source}} {choice.wording}, which adjective describes the noun "{noun}"?',
                    f'Take the rows of {{source}} {choice.wording}. With what adjective do they describe "{noun}"?',
                ]
                if others and adjective not in FRAMING and sum(row in chosen for row in uses) == 1:
                    yield _Ask(
                        wordings,
                        [adjective],
                        others,
                        "read_text describe_nouns find_phrases",
                        {"about": noun, "where": choice.where},
                    )


def _counted(rows: list[Row], label: str) -> Counter[str]:
    return Counter(name for row in rows for name, own in row.names if own == label)


def _clear_top(counts: Counter[str]) -> str | None:
    (top, most), (_, next_most), *_ = [*counts.most_common(2), ("", 0), ("", 0)]
    return top if most - max(next_most, 0) >= _LEAD and most > _LEAD else None
