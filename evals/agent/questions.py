"""Questions with checkable answers, made from gold data, for the agent eval."""

import random
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from tagwright.errors import TagwrightError
from tagwright.io.corpus import TaggedSentence
from tagwright.spans import tags_to_spans
from tagwright.tagging.tagger import batched

_FILE_WORDS = 150
# An answer may use these without claiming them.
_CHATTER = set(
    "the they a an and or of in is are was this that there these as to it with on by for noun nouns "
    "verb verbs text sentence following mentioned".split()
)


@dataclass(slots=True)
class Question:
    kind: str
    ask: str
    text: str
    file: str | None
    """The name that the text is saved under, if the question is about a file."""
    wanted: set[str]
    traps: set[str]
    """Other words of the text; naming one makes the answer wrong."""
    tools: set[str]
    """Those that can answer it."""

    def worded(self, with_tools: bool) -> str:
        return (
            self.ask.format(f"the file {self.file}")
            if self.file and with_tools
            else f"{self.ask.format('this text')}\nText: {self.text}"
        )

    def is_answered_by(self, answer: str) -> bool:
        said = " ".join(re.findall(r"\w+", answer.lower()))
        # Quoting the text or the question claims nothing.
        for quoted in (self.text, self.file or self.text):
            words = re.findall(r"\w+", quoted.lower())
            said = re.sub(rf"\b{' '.join(words)}\b", " ", said)
        claimed = set(said.split())
        return self.wanted <= claimed and not claimed & self.traps


def _question(
    kind: str,
    ask: str,
    sentences: list[TaggedSentence],
    wanted: set[str],
    tools: set[str],
    file: str | None = None,
) -> Question:
    text = "\n\n".join(each.text or " ".join(each.words) for each in sentences)
    wanted = {part for word in wanted for part in re.findall(r"\w+", word.lower())}
    # For one sentence every other word is a trap; for a file, the rivals of its answer.
    pool = [
        word for each in sentences for word, tag in zip(each.words, each.tags, strict=True) if not file or tag == "ADJ"
    ]
    traps = {word.lower() for word in pool if word.isalpha()} - wanted - _CHATTER - set(ask.lower().split())
    return Question(kind, ask, text, file, wanted, traps, tools)


def make_questions(pos: list[TaggedSentence], ner: list[TaggedSentence], count: int, seed: int) -> list[Question]:
    """As many of each kind, from Universal tags and from PER, ORG and LOC entities."""
    rng = random.Random(seed)

    def short(sentences: list[TaggedSentence]) -> list[TaggedSentence]:
        return [each for each in rng.sample(sentences, len(sentences)) if 7 <= len(each.words) <= 16]

    kinds: list[list[Question]] = [[], [], [], []]
    for sentence in short(pos):
        nouns = {word for word, tag in zip(sentence.words, sentence.tags, strict=True) if tag == "NOUN"}
        if len(nouns) >= 2 and "PROPN" not in sentence.tags:
            kinds[0].append(
                _question(
                    "nouns",
                    "List the nouns in {}.",
                    [sentence],
                    nouns,
                    {"tag_pos", "find_phrases", "describe_nouns"},
                )
            )
    for sentence in short(ner):
        for found, (label, kind) in zip(kinds[1:3], (("ORG", "organisations"), ("LOC", "places")), strict=True):
            names = {
                word
                for start, end, own in tags_to_spans(sentence.tags)
                if own == label
                for word in sentence.words[start:end]
            }
            if names:
                found.append(_question(kind, f"Which {kind} are named in {{}}?", [sentence], names, {"find_entities"}))
    runs = list(batched(pos, lambda sentence: len(sentence.words), _FILE_WORDS))
    for number, run in enumerate(rng.sample(runs, len(runs))):
        counts = Counter(
            word.lower() for each in run for word, tag in zip(each.words, each.tags, strict=True) if tag == "ADJ"
        ).most_common(2)
        if len(counts) == 2 and counts[0][1] > counts[1][1]:
            kinds[3].append(
                _question(
                    "top adjective",
                    "What is the most frequent adjective in {}?",
                    run,
                    {counts[0][0]},
                    {"find_phrases", "tag_pos"},
                    f"notes{number}.txt",
                )
            )
    questions = list(islice((question for group in zip(*kinds, strict=False) for question in group), count))
    if len(questions) < count:
        raise TagwrightError(
            f"The data gives only {len(questions)} questions, not {count}. Lower --questions, or use more data."
        )
    return questions
