"""Which language a text is in. A detector is slow, so it is asked only where the words raise doubt."""

from collections import Counter
from collections.abc import Container
from functools import cache
from typing import Any

from tagwright.document import Sentence
from tagwright.text.languages import LANGUAGES

# The function words that are also common in languages which have no entry of their own.
_WIDESPREAD = frozenset(
    """a i o u y e an at as be by do for had has her his in is it man me men mi my na no on se so te to we was are all
    not can will also just most more other over under per ni ja je ne si ti ta tu da de du en et er om op om sin min
    den der det dan di la le el al es sa son ma dem var ser ha han hat her tot pas par pro""".split()
)
_NAME_PARTICLES = frozenset(
    "al bin da das de del della den der di do dos du el la las le los ten ter van von y".split()
)
_ALSO_ENGLISH = "a i am car come do door era hat man men met no per plus pour sin son war".split()
_FEWEST_WORDS = 4
_SHORT_SENTENCE = 12
_FEWEST_STRANGE = 2
_STRANGE_SHARE = 0.3
_SAMPLED_CHARACTERS = 1000
# How many times likelier than the expected language another must be. A few words can look like anything.
_ODDS = 20
_FAMILIAR_ODDS = 5  # a few words of Spanish can pass for Aragonese, which is far rarer
_NO_LANGUAGE = "zxx"


@cache
def _markers(lang: str) -> frozenset[str]:
    """The language's function words that the other languages lack."""
    others = {word for code, each in LANGUAGES.items() if code != lang for word in each.function_words.split()}
    return frozenset(LANGUAGES[lang].function_words.split()) - others - _WIDESPREAD


@cache
def _foreign_words(lang: str) -> frozenset[str]:
    every = {word for language in LANGUAGES.values() for word in language.function_words.split()}
    own = LANGUAGES[lang].function_words.split() + (_ALSO_ENGLISH if lang == "en" else [])
    return frozenset(every.difference(own))


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def likelier_language(text: str, expected: str) -> str | None:
    """The text's language, if that is clearly not the one expected."""
    chances = dict(_detector().rank(text[:_SAMPLED_CHARACTERS]))
    best: str = max(chances, key=lambda lang: chances[lang] * (_FAMILIAR_ODDS if lang in LANGUAGES else 1))
    is_clear = chances[best] > _ODDS * chances.get(expected, 0.0)
    return best if is_clear and best != _NO_LANGUAGE else None


def flag_other_languages(sentences: list[Sentence], lang: str, vocabulary: Container[str]) -> None:
    """Sets `other_language` in the sentences of one text that are not in `lang`, which is one of `LANGUAGES`.

    If none of them is plainly in `lang`, those that are too short to judge are taken to be like the rest.
    """
    markers = _markers(lang)
    unmarked = [sentence for sentence in sentences if markers.isdisjoint(sentence.words)]
    if not unmarked:
        return
    found: Counter[str] = Counter()
    for sentence in unmarked:
        if len(sentence.words) >= _FEWEST_WORDS and (other := _other_language(sentence.words, lang, vocabulary)):
            sentence.other_language = other
            found[other] += len(sentence.words)
    if len(sentences) == 1 or len(unmarked) < len(sentences):
        return
    words = [word for sentence in sentences for word in sentence.words]
    if found and 2 * found.total() < len(words):
        return
    # The whole text is better evidence than a sentence, also of which language it is.
    if whole := _other_language(words[:_SAMPLED_CHARACTERS], lang, vocabulary):
        for sentence in sentences:
            if sentence.other_language is None:
                sentence.other_language = None if _is_all_known(sentence.words, lang, vocabulary) else whole
            elif len(sentence.words) < _SHORT_SENTENCE:
                sentence.other_language = whole


def _is_all_known(words: list[str], lang: str, vocabulary: Container[str]) -> bool:
    """Of the words in lower case, or of the first if there are none."""
    plain = [word for word in words if word.islower() and word.isalpha()] or [words[0].lower()]
    return all(word in vocabulary for word in plain) and _foreign_words(lang).isdisjoint(plain)


def _other_language(words: list[str], lang: str, vocabulary: Container[str]) -> str | None:
    # A word with a capital may be a name, which says nothing of the language around it.
    plain = list(filter(str.isalpha, filter(str.islower, words)))
    if len(plain) < _FEWEST_STRANGE:
        if not "".join(words).isupper():
            return None
        plain = [word.lower() for word in words if len(word) > 1 and word.isalpha()]
        if not _markers(lang).isdisjoint(plain):
            return None
    foreign = _foreign_words(lang)
    strange = [word for word in plain if word in foreign or (len(word) > 1 and word not in vocabulary)]
    if len(strange) < _FEWEST_STRANGE:
        return None
    own = sum(word.capitalize() in LANGUAGES[lang].openers for word in plain)
    if len(strange) < max(_FEWEST_STRANGE + own, _STRANGE_SHARE * len(plain)) or _NAME_PARTICLES.issuperset(strange):
        return None
    return likelier_language(" ".join(words), lang)


def language_of(text: str, expected: str = "en") -> str:
    """The language of most of a text; `expected` where the text does not settle it."""
    sample = text[: 4 * _SAMPLED_CHARACTERS]
    words = sample.lower().split()
    votes = sorted((sum(map(_markers(lang).__contains__, words)), lang) for lang in LANGUAGES)
    (second, _), (most, lang) = votes[-2:]
    if lang == expected and most > 2 * second and 12 * most > len(words):
        return expected
    return likelier_language(sample, expected) or expected
