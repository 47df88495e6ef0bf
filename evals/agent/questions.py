"""Questions with checkable answers, made from gold data, for the agent eval."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, cycle, islice, zip_longest
from random import Random

from tagwright.errors import TagwrightError
from tagwright.evals.agent.folder import draw_rows
from tagwright.evals.agent.folder_questions import FolderQuestions
from tagwright.evals.agent.grading import FRAMING, AnswerKey, words_of
from tagwright.evals.agent.question import THINGS, Question, names_in, text_of
from tagwright.io.corpus import TaggedSentence
from tagwright.tagging.batches import batched

# Texts are short, so that a small model can be given all of one to read.
_SENTENCE_WORDS = range(7, 17)
_FILE_WORDS = 150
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


def make_questions(
    pos: list[TaggedSentence],
    ner: list[TaggedSentence],
    wanted: int,
    seed: int,
    rows: int = 200,
    folder_only: bool = False,
) -> list[Question]:
    """The kinds take turns, and so do each kind's wordings. A longer list begins with the shorter one."""
    maker = _QuestionMaker(pos, ner, seed)
    kinds: dict[str, Callable[[str], Iterator[Question]]] = {
        "nouns": maker.nouns,
        "people": lambda kind: maker.names(kind, "PER"),
        "organisations": lambda kind: maker.names(kind, "ORG"),
        "places": lambda kind: maker.names(kind, "LOC"),
        "top adjective in a file": maker.top_adjective,
        "no tool needed": maker.no_tool,
    }
    rng = maker.random("folder")
    folder = FolderQuestions(draw_rows(pos, ner, rows, rng), maker.ordinary_words, rng)
    supplies = [] if folder_only else [make(kind) for kind, make in kinds.items()]
    supplies += [folder.questions(kind, maker.random(kind)) for kind in folder.kinds]
    # A kind that runs out leaves its turns to the others.
    questions = list(islice(filter(None, chain.from_iterable(zip_longest(*supplies))), wanted))
    if len(questions) < wanted:
        raise TagwrightError(
            f"The data gives only {len(questions)} questions, not {wanted}. Lower --questions, or use more data."
        )
    return questions


class _QuestionMaker:
    """From Universal tags, and from PER, ORG and LOC entities. Each kind draws with a generator of its own."""

    def __init__(self, pos: list[TaggedSentence], ner: list[TaggedSentence], seed: int) -> None:
        self._pos = pos
        self._ner = ner
        self._seed = seed

    def nouns(self, kind: str) -> Iterator[Question]:
        wordings = cycle(_NOUN_WORDINGS)
        for sentence in _shuffled(self._pos, _SENTENCE_WORDS, self.random(kind)):
            nouns = _tagged(sentence, "NOUN")
            if len(set(nouns)) >= 2 and "PROPN" not in sentence.tags and _can_be_asked(sentence, nouns):
                wording = next(wordings)
                key = self._key(wording, nouns, [sentence], rivals=sentence.words)
                yield Question(kind, wording, key, ("tag_pos", "find_phrases"))

    def names(self, kind: str, label: str) -> Iterator[Question]:
        wordings = cycle(_NAME_WORDINGS)
        for sentence in _shuffled(self._ner, _SENTENCE_WORDS, self.random(kind)):
            names = [name for name, own in names_in(sentence) if own == label]
            if names and _can_be_asked(sentence, names):
                wording = next(wordings).replace("{things}", THINGS[label][1])
                key = self._key(wording, names, [sentence], rivals=sentence.words)
                yield Question(kind, wording, key, ("find_entities",))

    def top_adjective(self, kind: str) -> Iterator[Question]:
        wordings = cycle(_TOP_ADJECTIVE_WORDINGS)
        asked = {word for wording in _TOP_ADJECTIVE_WORDINGS for word in words_of(wording)}
        runs = list(batched(self._pos, lambda sentence: len(sentence.words), _FILE_WORDS))
        self.random(kind).shuffle(runs)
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

    def no_tool(self, kind: str) -> Iterator[Question]:
        """Questions of general knowledge, some of which sound like work for a tagger."""
        rng = self.random(kind)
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

    def _key(self, wording: str, wanted: list[str], sentences: list[TaggedSentence], rivals: list[str]) -> AnswerKey:
        return AnswerKey(
            wanted=list(dict.fromkeys(wanted)),
            rivals=frozenset(word for rival in rivals for word in words_of(rival) if word.isalpha()),
            asked=wording,
            sentences=list(map(text_of, sentences)),
            ordinary_words=self.ordinary_words,
        )

    @cached_property
    def ordinary_words(self) -> frozenset[str]:
        pairs = (pair for sentence in self._pos for pair in zip(sentence.words, sentence.tags, strict=True))
        return frozenset(word.lower() for word, tag in pairs if tag not in ("PROPN", "X"))

    def random(self, kind: str) -> Random:
        return Random(f"{self._seed} {kind}")


def _shuffled(sentences: list[TaggedSentence], lengths: range, rng: Random) -> list[TaggedSentence]:
    distinct = list({text_of(each): each for each in sentences if len(each.words) in lengths}.values())
    rng.shuffle(distinct)
    return distinct


def _can_be_asked(sentence: TaggedSentence, answers: list[str]) -> bool:
    """If a sentence is only a list of its answers, answering cannot be told from copying."""
    other_words = {*words_of(text_of(sentence))} - {*words_of(" ".join(answers))} - FRAMING
    return bool(other_words) and all(map(_is_checkable, answers))


def _is_checkable(answer: str) -> bool:
    """An answer such as "people" cannot be told from the words around it."""
    return bool({*words_of(answer)} - FRAMING)


def _tagged(sentence: TaggedSentence, wanted_tag: str) -> list[str]:
    return [word for word, tag in zip(sentence.words, sentence.tags, strict=True) if tag == wanted_tag]


def _joined(sentences: list[TaggedSentence]) -> str:
    return "\n\n".join(map(text_of, sentences))
