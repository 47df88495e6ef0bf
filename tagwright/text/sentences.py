"""Where sentences end: where the layout says so, and elsewhere by a small CRF for English and by rules for the rest."""

import re
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import regex

from tagwright.decoding.compiled import Array, compiled, compiled_later, inlined
from tagwright.decoding.lattice import Lattice
from tagwright.text.coded import CodedWords
from tagwright.text.languages import ENGLISH, LANGUAGES, Language
from tagwright.text.layout import layout_breaks

# What follows a word. The model learns all three, and the text then rules some out.
BREAK, JOINED, SPACE = LABELS = ("break", "joined", "space")
_BREAK, _JOINED, _SPACE = range(len(LABELS))
# From words, and the edges of their runs, to the scores of LABELS for each word.
BoundaryModel = Callable[[CodedWords, Array], Lattice]
# Text with no sentence end is divided here, which bounds the work and the result for any one sentence.
LONGEST_SENTENCE = 1000

_CLOSERS = r"""["'”’»)\]」』]*+"""
_ALWAYS_END = "।॥。！？؟۔።։။។"
_ALWAYS_ENDS = re.compile(rf"[{_ALWAYS_END}](?![{_ALWAYS_END}]){_CLOSERS}")
# German closes a quotation with “ or «, French puts a space before », and Dutch opens one with two commas.
# The number of a list's item ends nothing.
_ENDS_BEFORE_SPACE = regex.compile(
    rf"[.!?…](?<!^[ \t]{{0,8}}\d\d?\.){_CLOSERS}[“«‘]?+"
    rf"(?:\s(?:»|'')(?!\w))?+(?=\s++(?:,,|[^\p{{Ll}},;:)]))"
    r"|[.!?](?<=\p{Ll}{5}\.|\p{L}[!?])(?=\s++\p{Ll})",
    regex.MULTILINE,
)
_SAYS = (
    "(?:ask|repli|answer|shout|whisper|cri|call|yell|scream|exclaim|demand|wonder|mutter|murmur|add|snapp|gasp|laugh"
    "|sigh|inquir|enquir|repeat|insist|protest|continu|respond|interrupt)ed|said|says|asks|replies|thought|wrote"
)
_SPEAKER = r"(?:(?:[A-Z][\w'’-]*+\.?|the [a-z]+(?: [a-z]+)?|(?:an?|his|her|my) [a-z]+|s?he|they|we)\s){0,4}"
_WHO_SPOKE = re.compile(rf"\s{_SPEAKER}(?:{_SAYS})\b")
# What the rules say of a break. Where several speak of one gap between words, the highest counts.
_NEVER, _MAY, _LIKELY, _MUST = -1, 1, 2, 3
_BLANK, _STOP, _COMMA, _A, _Z, _CAPITAL_A, _CAPITAL_Z, _ZERO, _NINE = map(ord, " .,azAZ09")
_FINAL_MARKS = tuple(map(ord, '.?!"”'))
_STOPS = tuple(map(ord, ".?!"))
_QUOTES = tuple(map(ord, "\"'”’"))
# Where these blocks of Unicode start.
_ACCENTED, _GREEK, _SYMBOLS, _KANA, _PRIVATE_USE = 0xC0, 0x370, 0x2000, 0x3040, 0xE000
_UNMARKED_BREAK_COST = 3.0  # in log odds
_REACH = 2  # words to each side that the model's features read


def sentence_ends(text: str, words: list[str], coded: CodedWords, lang: str, model: BoundaryModel) -> list[int]:
    """For each sentence, the index after its last word. `text` ends in a blank line."""
    language = LANGUAGES.get(lang, ENGLISH)
    characters, offsets = coded
    verdicts, shortened, exclaimed = _word_verdicts(_position_verdicts(text, lang), characters, offsets)
    for word in shortened.tolist():
        if verdicts[word] != _MUST and words[word][-2].isalnum():
            opens_run = word == 0 or verdicts[word - 1] == _MUST
            ends_here = not opens_run and _abbreviation_ends_sentence(words, word, language)
            verdicts[word] = _MUST if ends_here else min(verdicts[word], _MAY)
        if verdicts[word] < _LIKELY and _is_inside_reference(words, word, language):
            verdicts[word] = _NEVER
    if lang == "en":
        for word in exclaimed.tolist():  # "Are we late?" Marta asked.
            if verdicts[word] < _LIKELY and _WHO_SPOKE.match(text, offsets[word, 1]):
                verdicts[word] = _NEVER
        _ask_model(verdicts, coded, model)
    ends = (verdicts >= _LIKELY).nonzero()[0] + 1
    if len(words) <= LONGEST_SENTENCE or np.diff(ends, prepend=0).max() <= LONGEST_SENTENCE:
        return list(ends.tolist())
    return [
        cut
        for first, stop in pairwise([0, *ends.tolist()])
        for cut in (*range(first + LONGEST_SENTENCE, stop, LONGEST_SENTENCE), stop)
    ]


def _ask_model(verdicts: Array, words: CodedWords, model: BoundaryModel) -> None:
    """Adds its breaks to `verdicts`. To save time, it reads only the words near a possible one."""
    read, cuts, allowances = _words_in_doubt(verdicts, *words)
    if len(read):
        lattice = model(CodedWords(words.characters, words.offsets.take(read, 0)), cuts)
        np.add(lattice.emissions, allowances, lattice.emissions)
        verdicts[read[lattice.best_path() == _BREAK]] = _MUST


@compiled_later(microseconds=5)
def _words_in_doubt(verdicts: Array, characters: Array, offsets: Array) -> tuple[Array, Array, Array]:
    """The words to read, the edges of their runs, and (words to read, LABELS) what is added to each score."""
    certain: Array = np.flatnonzero(verdicts >= _LIKELY) + 1
    costs = _break_costs(verdicts, certain, characters, offsets)
    read = np.empty(len(costs), np.int64)
    cuts = np.zeros(len(certain) + 1, np.int64)
    allowances = np.empty((len(costs), len(LABELS)), np.float32)
    count = runs = first = 0
    for stop in certain:
        is_in_doubt = False
        for word in range(first, stop):
            is_in_doubt |= word + 1 < stop and costs[word] < np.inf
            is_near = False
            for near in range(max(0, word - _REACH), min(word + _REACH + 1, len(costs))):
                is_near |= costs[near] < np.inf
            if is_near:
                read[count] = word
                allowances[count, _BREAK] = -costs[word]
                allowances[count, _JOINED] = allowances[count, _SPACE] = -np.inf
                if word + 1 < stop:
                    allowances[count, _JOINED if offsets[word + 1, 0] == offsets[word, 1] else _SPACE] = 0
                count += 1
        runs += int(is_in_doubt)
        cuts[runs] = count = count if is_in_doubt else cuts[runs]
        first = stop
    return read[:count], cuts[: runs + 1], allowances[:count]


def _position_verdicts(text: str, lang: str) -> Array:
    """(characters + 1,): what the rules say of a break at each position."""
    verdicts = np.zeros(len(text) + 1, np.int8)
    if lang != "en":
        verdicts[[found.end() for found in _ENDS_BEFORE_SPACE.finditer(text)]] = _LIKELY
    for position in layout_breaks(text):
        verdicts[position] = _MUST
    if not text.isascii() and any(map(text.__contains__, _ALWAYS_END)):
        verdicts[[found.end() for found in _ALWAYS_ENDS.finditer(text)]] = _MUST
    return verdicts


def _is_inside_reference(words: list[str], word: int, language: Language) -> bool:
    """As "Phys." is anywhere, and as the initials of "424 U. S. 319" and "J. Biol. Chem." are."""
    if words[word] in language.seldom_last or word + 1 == len(words):
        return True
    following = words[word + 1]
    return following[-1] == "." or (following[0] in "0123456789§(" and words[word][0].isupper())


def _abbreviation_ends_sentence(words: list[str], word: int, language: Language) -> bool:
    """It does before a word such as "The" or "Her", unless that has its capital from a name or a headline."""
    if words[word] in language.never_last or words[word + 1].replace("’", "'") not in language.openers:
        return False
    following = words[word + 2] if word + 2 < len(words) else ""
    is_initial = len(words[word]) == 2 and words[word][0].isalpha()
    if is_initial:
        return not following[:1].isupper() and words[word][0].isupper()
    return not following[:1].isupper() or not words[word - 1][0].isupper() or following == "I"


@compiled_later(microseconds=0.5)
def _word_verdicts(positions: Array, characters: Array, offsets: Array) -> tuple[Array, Array, Array]:
    """The strongest verdict in the gap after each word, the words that end in a full stop of their own, and the
    quotation marks after a "?" or a "!".
    """
    verdicts = np.zeros(len(offsets), np.int8)
    shortened = np.empty(len(offsets), np.int64)
    exclaimed = np.empty(len(offsets), np.int64)
    count = quotes = 0
    for word in range(len(offsets)):
        end = offsets[word, 1]
        if characters[end - 1] in _STOPS and _lacks_only_a_space(characters, end):
            verdicts[word] = _MAY
        if characters[end - 1] in _QUOTES and end > 1 and characters[end - 2] in _STOPS[1:]:
            exclaimed[quotes] = word
            quotes += 1
        next_start = offsets[word + 1, 0] if word + 1 < len(offsets) else len(positions) - 1
        for position in range(end, next_start + 1):
            verdicts[word] = max(verdicts[word], positions[position])
        if characters[end - 1] == _STOP and end - offsets[word, 0] > 1:
            shortened[count] = word
            count += 1
    return verdicts, shortened[:count], exclaimed[:quotes]


@inlined
def _lacks_only_a_space(characters: Array, end: int) -> bool:
    """Whether the mark before `end` joins two sentences, as in "It rained.We left" and "Well...I did"."""
    if end < 3 or not _CAPITAL_A <= characters[end] <= _CAPITAL_Z:
        return False
    if not (_A <= characters[end + 1] <= _Z or characters[end + 1] == _BLANK):
        return False
    first, second = characters[end - 3], characters[end - 2]
    if second in _STOPS:
        return bool(_A <= first <= _Z or first in _STOPS)
    return bool(_A <= first <= _Z and _A <= second <= _Z)


@compiled
def _break_costs(verdicts: Array, certain: Array, characters: Array, offsets: Array) -> Array:
    """(words,): what is taken from the model's score for ending an English sentence with each word."""
    costs = np.full(len(offsets), np.inf, np.float32)
    first = 0
    for stop in certain:
        # The model learnt from mail and reviews, which often lack full stops. Edited prose has one at its end.
        is_punctuated = characters[offsets[stop - 1, 1] - 1] in _FINAL_MARKS
        for word in range(first, stop - 1):
            last = characters[offsets[word, 1] - 1]
            is_small_letter = _A <= last <= _Z or _ACCENTED <= last < _GREEK
            is_unmarked = (
                is_small_letter or _CAPITAL_A <= last <= _CAPITAL_Z or _ZERO <= last <= _NINE or last == _COMMA
            )
            # It has seen no other script, and would take each such word for a symbol that stands alone.
            is_foreign = _GREEK <= last < _SYMBOLS or _KANA <= last < _PRIVATE_USE
            is_joined = offsets[word + 1, 0] == offsets[word, 1] and verdicts[word] != _MAY
            if is_foreign or is_joined or verdicts[word] == _NEVER:
                continue
            if not (is_punctuated and is_unmarked):
                costs[word] = 0
            elif not is_small_letter and _CAPITAL_A <= characters[offsets[word + 1, 0]] <= _CAPITAL_Z:
                costs[word] = _UNMARKED_BREAK_COST
        costs[stop - 1] = 0
        first = stop
    return costs
