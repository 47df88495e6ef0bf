"""An analyst's folder, made of gold sentences: a table of messages, and a few memos. Its other columns are drawn."""

import csv
import io
import random
import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from tagwright.evals.agent.grading import FRAMING, words_of
from tagwright.evals.agent.question import names_in, text_of
from tagwright.io.corpus import TaggedSentence

FOLDER = "desk"
TABLE = f"{FOLDER}/messages.csv"
MEMOS = [f"{FOLDER}/{name}.txt" for name in ("alder", "birch", "cedar", "hazel")]
CELLS = {"year": ("2022", "2023", "2024"), "team": ("billing", "sales", "support"), "stars": ("1", "2", "3", "4", "5")}
_WORDS = range(5, 26)
_MOST_OF_A_NAME = 8
# How often a message has the cell that is usual for its name. Without such a lean, no group would differ.
_LEAN = 0.65
_ROWS_TO_A_MEMO_LINE = 10
_ROWS_TO_AN_AMOUNT = 25
# The only amounts and years in the folder are the planted ones, whose values are known.
_FIGURE = re.compile(r"[\d$€£]|dollar|euro|buck|cent\b", re.IGNORECASE)


class Row(NamedTuple):
    text: str
    names: list[tuple[str, str]]
    cells: dict[str, str]
    """Empty in a memo."""
    file: str = TABLE
    opinions: tuple[tuple[str, str], ...] = ()
    """Each noun that has an adjective before it, and that adjective."""
    dollars: int = 0
    due: int = 0


def draw_rows(pos: list[TaggedSentence], ner: list[TaggedSentence], size: int, rng: random.Random) -> list[Row]:
    """About `size` of them, or all that the data has. The sentences of common names are taken first."""
    written = {tuple(sentence.words): sentence.text for sentence in pos}  # files of entities often have only words
    ner = [replace(sentence, text=sentence.text or written.get(tuple(sentence.words))) for sentence in ner]
    named = _with_unmistakable_names(_usable(ner, rng))
    counts = Counter(name for sentence in named for name in names_in(sentence))
    usual = {name: _cells(rng) for name in counts}
    taken: Counter[tuple[str, str]] = Counter()
    rows: list[Row] = []
    for sentence in sorted(named, key=lambda each: -max(map(counts.__getitem__, names_in(each)))):
        subject = max(names_in(sentence), key=counts.__getitem__)
        taken[subject] += 1
        if taken[subject] <= max(_MOST_OF_A_NAME, size // 25) and len(rows) < size * 0.7:
            cells = {name: usual[subject][name] if rng.random() < _LEAN else own for name, own in _cells(rng).items()}
            rows.append(Row(text_of(sentence), names_in(sentence), cells))
    rng.shuffle(rows)
    for number in range(min(size // _ROWS_TO_A_MEMO_LINE, len(rows))):
        rows[number] = rows[number]._replace(cells={}, file=MEMOS[number % len(MEMOS)])

    amounts = min(max(6, size // _ROWS_TO_AN_AMOUNT), 60)
    for dollars, due in zip(rng.sample(range(100, 900), amounts), rng.sample(range(2030, 2090), amounts), strict=True):
        text = f"We paid ${dollars} and €{rng.randrange(100, 1000)}, and the lease ends on 5 May {due}."
        rows.append(Row(text, [], _cells(rng), dollars=dollars, due=due))

    known = {text_of(sentence) for sentence in ner if names_in(sentence)}
    plain = [each for each in _usable(pos, rng) if "PROPN" not in each.tags and text_of(each) not in known]
    nouns = Counter(noun for sentence in plain for noun, _ in _opinions(sentence))
    plain.sort(key=lambda each: -max((min(nouns[noun], 4) for noun, _ in _opinions(each)), default=0))
    for sentence in islice(plain, max(0, size - len(rows))):
        rows.append(Row(text_of(sentence), [], _cells(rng), opinions=_opinions(sentence)))
    rng.shuffle(rows)
    return rows


def files_of(rows: list[Row], rng: random.Random) -> dict[str, str]:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(["date", "team", "stars", "text"])
    for row in rows:
        if row.file == TABLE:
            date = f"{row.cells['year']}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
            writer.writerow([date, row.cells["team"], row.cells["stars"], row.text])
    memos = {memo: "\n\n".join(row.text for row in rows if row.file == memo) for memo in MEMOS}
    return {TABLE: table.getvalue()} | {memo: text for memo, text in memos.items() if text}


def _cells(rng: random.Random) -> dict[str, str]:
    return {name: rng.choice(values) for name, values in CELLS.items()}


def _usable(sentences: list[TaggedSentence], rng: random.Random) -> list[TaggedSentence]:
    distinct = {text_of(each): each for each in sentences if len(each.words) in _WORDS}
    usable = [sentence for text, sentence in distinct.items() if not _FIGURE.search(text)]
    return rng.sample(usable, len(usable))


def _with_unmistakable_names(sentences: list[TaggedSentence]) -> list[TaggedSentence]:
    """Gold labels do not say which names are one. So no two here share a word, and none is an acronym."""
    owners: dict[str, tuple[str, str]] = {}
    for name, _ in Counter(name for sentence in sentences for name in names_in(sentence)).most_common():
        words = {*words_of(name[0])} - FRAMING
        if words.isdisjoint(owners) and not name[0].isupper() and name[0].replace(" ", "").isalpha():
            owners |= dict.fromkeys(words, name)
    allowed = set(owners.values())
    return [sentence for sentence in sentences if names_in(sentence) and allowed.issuperset(names_in(sentence))]


def _opinions(sentence: TaggedSentence) -> tuple[tuple[str, str], ...]:
    tags, words = ["", *sentence.tags, ""], [word.lower() for word in sentence.words]
    lone = (at for at in range(len(words) - 1) if tags[at] != "ADJ" and tags[at + 3] != "NOUN")
    return tuple((words[at + 1], words[at]) for at in lone if sentence.tags[at : at + 2] == ["ADJ", "NOUN"])
