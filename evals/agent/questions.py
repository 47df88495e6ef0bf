"""Questions with checkable answers, made from gold data, for the agent eval."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle

from tagwright.errors import TagwrightError
from tagwright.evals.agent.grading import FRAMING, AnswerKey, words_of
from tagwright.io.corpus import TaggedSentence
from tagwright.spans import tags_to_spans
from tagwright.tagging.tagger import batched

# Texts are short, so that a small model can be given all of one to read.
_SENTENCE_WORDS = range(7, 17)
_FILE_WORDS = 150
_FOLDER_SENTENCE_WORDS = range(5, 21)
_FOLDER_FILES = 5
_FILES_WITH_TOP_NAME = 3
_NO_TOOL_ROUNDS = 1000

_NOUN_WORDINGS = (
    "List the nouns in {source}.",
    "Which words of {source} are nouns?",
    "I need every noun that {source} uses.",
    "What nouns does {source} contain?",
)
_NAME_WORDINGS = (
    "Which {things} are named in {source}?",
    "Pull the {things} out of {source}.",
    "What {things} does {source} mention?",
    "Give me the names of all {things} in {source}.",
)
_TOP_ADJECTIVE_WORDINGS = (
    "What is the most frequent adjective in {source}?",
    "Which adjective does {source} use most often?",
    "Count the adjectives in {source}, and name only the top one.",
)
_TOP_NAME_WORDINGS = (
    "Which {thing} is named in the most documents of {source}?",
    "Across {source}, what one {thing} comes up in more documents than any other?",
    "Name only the {thing} that the largest number of documents in {source} mention.",
)
_TOGETHER_WORDINGS = (
    "In {source}, which other names stand in the same sentence as {name}?",
    "Who or what is named together with {name}, within one sentence, in {source}?",
    "Search {source} for sentences about {name}. What other people, organisations or places do they name?",
)
_THINGS = {"PER": ("person", "people"), "ORG": ("organisation", "organisations"), "LOC": ("place", "places")}

_PLURALS = {"child": "children", "mouse": "mice", "tooth": "teeth", "knife": "knives", "goose": "geese"}
_PAST_TENSES = {"buy": "bought", "swim": "swam", "teach": "taught", "fly": "flew", "write": "wrote"}
_MONTHS = "January February March April May June July August September October November December".split()
_PLURAL_WORDINGS = ('What is the plural of "{}"?', 'How do you write "{}" in the plural?')
_PAST_WORDINGS = ('What is the simple past of "{}"?', 'Put the verb "{}" into the simple past tense.')
_MONTH_WORDINGS = ("Which month comes after {}?", "Name the month that follows {}.")
_SUM_WORDINGS = (
    "What is {} plus {}?",
    "Add {} and {}.",
    "A shop has {} car models and gets {} more. How many is that?",
)


@dataclass(frozen=True)
class Question:
    kind: str
    wording: str
    """With `{source}` where it names its text."""
    key: AnswerKey
    tools: tuple[str, ...] = ()
    """Those that can answer it. With none, the right thing is to call none."""
    path: str | None = None
    """The file or folder that it is about, if any."""
    files: dict[str, str] = field(default_factory=dict)
    """Each file's text by its path."""

    def worded(self, with_tools: bool) -> str:
        """A model without tools cannot read files, so it is given their text."""
        is_folder = len(self.files) > 1
        if self.path and with_tools:
            return self.wording.replace("{source}", f"the {'folder' if is_folder else 'file'} {self.path}")
        if is_folder:
            documents = (f"Document {number}:\n{text}" for number, text in enumerate(self.files.values(), 1))
            return "\n\n".join([self.wording.replace("{source}", "this collection"), *documents])
        if self.key.sentences:
            return self.wording.replace("{source}", "this text") + "\nText: " + "\n\n".join(self.key.sentences)
        return self.wording


def make_questions(pos: list[TaggedSentence], ner: list[TaggedSentence], wanted: int, seed: int) -> list[Question]:
    """The kinds take turns, and so do each kind's wordings. A longer list begins with the shorter one."""
    maker = _QuestionMaker(pos, ner, seed)
    kinds: dict[str, Callable[[str], Iterator[Question]]] = {
        "nouns": maker.nouns,
        "people": lambda kind: maker.names(kind, "PER"),
        "organisations": lambda kind: maker.names(kind, "ORG"),
        "places": lambda kind: maker.names(kind, "LOC"),
        "top adjective in a file": maker.top_adjective,
        "top name in a folder": maker.top_name,
        "named together in a folder": maker.named_together,
        "no tool needed": maker.no_tool,
    }
    turns = cycle([(kind, make(kind)) for kind, make in kinds.items()])
    questions: list[Question] = []
    while len(questions) < wanted:
        kind, supply = next(turns)
        question = next(supply, None)
        if question is None:
            raise TagwrightError(
                f"The data gives only {len(questions)} questions, not {wanted}: it has too few for the kind "
                f'"{kind}". Lower --questions, or use more data.'
            )
        questions.append(question)
    return questions


class _QuestionMaker:
    """From Universal tags, and from PER, ORG and LOC entities. Each kind draws with a generator of its own."""

    def __init__(self, pos: list[TaggedSentence], ner: list[TaggedSentence], seed: int) -> None:
        self._pos = pos
        self._ner = ner
        self._seed = seed

    def nouns(self, kind: str) -> Iterator[Question]:
        wordings = cycle(_NOUN_WORDINGS)
        for sentence in _shuffled(self._pos, _SENTENCE_WORDS, self._random(kind)):
            nouns = _tagged(sentence, "NOUN")
            if len(set(nouns)) >= 2 and "PROPN" not in sentence.tags and _can_be_asked(sentence, nouns):
                wording = next(wordings)
                key = self._key(wording, nouns, [sentence], rivals=sentence.words)
                yield Question(kind, wording, key, ("tag_pos", "find_phrases"))

    def names(self, kind: str, label: str) -> Iterator[Question]:
        wordings = cycle(_NAME_WORDINGS)
        for sentence in _shuffled(self._ner, _SENTENCE_WORDS, self._random(kind)):
            names = _names(sentence, label)
            if names and _can_be_asked(sentence, names):
                wording = next(wordings).replace("{things}", _THINGS[label][1])
                key = self._key(wording, names, [sentence], rivals=sentence.words)
                yield Question(kind, wording, key, ("find_entities",))

    def top_adjective(self, kind: str) -> Iterator[Question]:
        wordings = cycle(_TOP_ADJECTIVE_WORDINGS)
        asked = {word for wording in _TOP_ADJECTIVE_WORDINGS for word in words_of(wording)}
        runs = list(batched(self._pos, lambda sentence: len(sentence.words), _FILE_WORDS))
        self._random(kind).shuffle(runs)
        for number, run in enumerate(runs, 1):
            counts = Counter(word.lower() for sentence in run for word in _tagged(sentence, "ADJ"))
            if len(counts) < 2:
                continue
            (top, most), (_, next_most) = counts.most_common(2)
            if most > next_most and _is_checkable(top) and top not in asked:
                wording = next(wordings)
                key = self._key(wording, [top], run, rivals=list(counts))
                path = f"notes{number}.txt"
                yield Question(kind, wording, key, ("find_phrases", "tag_pos"), path, {path: _joined(run)})

    def top_name(self, kind: str) -> Iterator[Question]:
        """One name is in three files. Every other is in one, however its variants are merged."""
        rng = self._random(kind)
        wordings = cycle(_TOP_NAME_WORDINGS)
        sentences = _shuffled(self._ner, _FOLDER_SENTENCE_WORDS, rng)
        mentions = defaultdict(list)
        for sentence in sentences:
            for label in _THINGS:
                for name in _names(sentence, label):
                    mentions[name, label].append(sentence)
        frequent = [pair for pair, found in mentions.items() if len(found) >= _FILES_WITH_TOP_NAME]
        for number, (name, label) in enumerate(rng.sample(frequent, len(frequent)), 1):
            chosen = _with_distinct_names(mentions[name, label], _FILES_WITH_TOP_NAME, [], shared=name)
            others = [sentence for sentence in rng.sample(sentences, len(sentences)) if _names(sentence, label)]
            fillers = _with_distinct_names(others, 2 * _FOLDER_FILES - _FILES_WITH_TOP_NAME, chosen)
            if len(chosen + fillers) == 2 * _FOLDER_FILES and _is_checkable(name):
                wording = next(wordings).replace("{thing}", _THINGS[label][0])
                yield self._over_folder(kind, wording, [name], f"reports{number}", chosen + fillers, rng)

    def named_together(self, kind: str) -> Iterator[Question]:
        """A name stands in one sentence of the folder, with one or two others."""
        rng = self._random(kind)
        wordings = cycle(_TOGETHER_WORDINGS)
        sentences = [sentence for sentence in _shuffled(self._ner, _FOLDER_SENTENCE_WORDS, rng) if _names(sentence)]
        for number, sentence in enumerate(sentences, 1):
            name, *company = _names(sentence)
            if len(company) not in (1, 2) or not _can_be_asked(sentence, [name, *company]):
                continue
            if {*words_of(name)} & {*words_of(" ".join(company))}:
                continue
            fillers = _with_distinct_names(rng.sample(sentences, len(sentences)), 2 * _FOLDER_FILES - 1, [sentence])
            if len(fillers) == 2 * _FOLDER_FILES - 1:
                wording = next(wordings).replace("{name}", name)
                yield self._over_folder(kind, wording, company, f"letters{number}", [sentence, *fillers], rng)

    def no_tool(self, kind: str) -> Iterator[Question]:
        """Questions of general knowledge, some of which sound like work for a tagger."""
        rng = self._random(kind)
        asked: set[str] = set()
        for _ in range(_NO_TOOL_ROUNDS):
            singular = rng.choice(list(_PLURALS))
            verb = rng.choice(list(_PAST_TENSES))
            month = rng.randrange(len(_MONTHS) - 1)
            first, second = rng.sample(range(11, 50), 2)
            for wording, answer in (
                (rng.choice(_PLURAL_WORDINGS).format(singular), _PLURALS[singular]),
                (rng.choice(_SUM_WORDINGS).format(first, second), str(first + second)),
                (rng.choice(_PAST_WORDINGS).format(verb), _PAST_TENSES[verb]),
                (rng.choice(_MONTH_WORDINGS).format(_MONTHS[month]), _MONTHS[month + 1]),
            ):
                if wording not in asked:
                    asked.add(wording)
                    yield Question(kind, wording, self._key(wording, [answer], [], rivals=[]))

    def _over_folder(
        self,
        kind: str,
        wording: str,
        wanted: list[str],
        folder: str,
        sentences: list[TaggedSentence],
        rng: random.Random,
    ) -> Question:
        """The sentences are dealt out, so that the first few go to different files."""
        hands = [rng.sample(sentences[first::_FOLDER_FILES], 2) for first in range(_FOLDER_FILES)]
        rng.shuffle(hands)
        files = {f"{folder}/doc{number}.txt": _joined(hand) for number, hand in enumerate(hands, 1)}
        key = self._key(wording, wanted, sentences, rivals=[name for each in sentences for name in _names(each)])
        return Question(kind, wording, key, ("find_entities",), folder, files)

    def _key(self, wording: str, wanted: list[str], sentences: list[TaggedSentence], rivals: list[str]) -> AnswerKey:
        return AnswerKey(
            wanted=list(dict.fromkeys(wanted)),
            rivals=frozenset(word for rival in rivals for word in words_of(rival) if word.isalpha()),
            asked=wording,
            sentences=list(map(_text, sentences)),
            ordinary_words=self._ordinary_words,
        )

    @cached_property
    def _ordinary_words(self) -> frozenset[str]:
        pairs = (pair for sentence in self._pos for pair in zip(sentence.words, sentence.tags, strict=True))
        return frozenset(word.lower() for word, tag in pairs if tag not in ("PROPN", "X"))

    def _random(self, kind: str) -> random.Random:
        return random.Random(f"{self._seed} {kind}")


def _shuffled(sentences: list[TaggedSentence], lengths: range, rng: random.Random) -> list[TaggedSentence]:
    distinct = list({_text(each): each for each in sentences if len(each.words) in lengths}.values())
    rng.shuffle(distinct)
    return distinct


def _with_distinct_names(
    candidates: list[TaggedSentence], most: int, beside: list[TaggedSentence], shared: str = ""
) -> list[TaggedSentence]:
    """The first candidates that have no word of each other's names, or of the names in `beside`, but `shared`."""
    chosen: list[TaggedSentence] = []
    for candidate in candidates:
        if len(chosen) == most:
            break
        if not any(_share_a_name(candidate, other, shared) for other in beside + chosen):
            chosen.append(candidate)
    return chosen


def _share_a_name(first: TaggedSentence, second: TaggedSentence, shared: str) -> bool:
    for one, other in ((first, second), (second, first)):
        name_words = {word for name in _names(one) if name != shared for word in words_of(name)} - FRAMING
        if not name_words.isdisjoint(words_of(_text(other))):
            return True
    return False


def _can_be_asked(sentence: TaggedSentence, answers: list[str]) -> bool:
    """If a sentence is only a list of its answers, answering cannot be told from copying."""
    other_words = {*words_of(_text(sentence))} - {*words_of(" ".join(answers))} - FRAMING
    return bool(other_words) and all(map(_is_checkable, answers))


def _is_checkable(answer: str) -> bool:
    """An answer such as "people" cannot be told from the words around it."""
    return bool({*words_of(answer)} - FRAMING)


def _tagged(sentence: TaggedSentence, wanted_tag: str) -> list[str]:
    return [word for word, tag in zip(sentence.words, sentence.tags, strict=True) if tag == wanted_tag]


def _names(sentence: TaggedSentence, label: str | None = None) -> list[str]:
    labels = (label,) if label else _THINGS
    spans = (span for span in tags_to_spans(sentence.tags) if span.label in labels)
    return list(dict.fromkeys(" ".join(sentence.words[span.start : span.end]) for span in spans))


def _text(sentence: TaggedSentence) -> str:
    return sentence.text or " ".join(sentence.words)


def _joined(sentences: list[TaggedSentence]) -> str:
    return "\n\n".join(map(_text, sentences))
