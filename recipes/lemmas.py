"""The bundled lemmatizer, which learns from treebanks and from the words of raw text."""

import gzip
import json
import re
from collections import Counter, defaultdict
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from recipes.build import Build
from recipes.data.irregular_forms import IRREGULAR_FORMS
from tagwright.io.atomic import write_atomically
from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sources import locate
from tagwright.io.files import read_lines
from tagwright.tagging.lemmas import INFLECTED_TAGS, LEMMAS_FILE, LONGEST_ENDING, Edit, Lemmatizer
from tagwright.text.normalise import normalise
from tagwright.training.train import corpus_use

_TREEBANKS = ("ud-en-ewt", "gum-en-open")
_RAW_TEXTS = ("raw-wikipedia-general", "raw-wikipedia-business", "raw-annual-reports", "raw-congress-press")
_FEWEST_WORDS_FOR_AN_EDIT = 2
_LEAST_SHARE_FOR_AN_EDIT = 0.03
_FEWEST_USES = 2
_FEWEST_USES_OF_A_NAME = 4


class LemmaWord(NamedTuple):
    word: str
    tag: str
    lemma: str


def read_lemmas(path: Path) -> list[list[LemmaWord]]:
    """The sentences of a CoNLL-U file."""
    sentences: list[list[LemmaWord]] = [[]]
    for line in read_lines(path):
        cells = line.split("\t")
        if cells[0].isdigit():
            sentences[-1].append(LemmaWord(word=cells[1], tag=cells[3], lemma=cells[2]))
        elif not line.strip():
            sentences.append([])
    return [sentence for sentence in sentences if sentence]


def train_lemmatizer(labelled: list[LemmaWord], raw_counts: Counter[str]) -> Lemmatizer:
    """`raw_counts` are of the words in unlabelled text, less those that open a sentence."""
    votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for word, tag, lemma in labelled:
        if lemma != "_":
            votes[normalise(word), tag][lemma] += 1
    usual = [LemmaWord(word, tag, lemmas.most_common(1)[0][0]) for (word, tag), lemmas in votes.items()]
    stems = _stems_in_raw_text(raw_counts)
    for _, tag, lemma in usual:
        if tag in stems:
            stems[tag].add(lemma.lower())
    lemmatizer = Lemmatizer(
        edits={tag: _edits([each for each in usual if each.tag == tag]) for tag in INFLECTED_TAGS},
        stems={tag: frozenset(words) for tag, words in stems.items()},
        spellings=_usual_spellings(raw_counts),
    )
    # Lower-case words go first, since their exceptions also serve the same words with capitals.
    for word, tag, lemma in sorted(usual, key=lambda each: (not each.word.islower(), each)):
        guess = lemmatizer.lemma(word, tag)
        # A use in a title is too little to give a word a capital.
        also_lower_case = tag == "ADJ" and (word.lower(), tag) in votes and word.lower() not in lemmatizer.spellings
        is_weak = guess.lower() == lemma.lower() and (votes[word, tag][lemma] < _FEWEST_USES or also_lower_case)
        if guess != lemma and not is_weak:
            lemmatizer.exceptions.setdefault(tag, {})[word] = lemma
    for tag, forms in IRREGULAR_FORMS.items():
        for word, lemma in forms.items():
            if (word, tag) not in votes:
                lemmatizer.exceptions.setdefault(tag, {})[word] = lemma
    return lemmatizer


def _edits(words: list[LemmaWord]) -> dict[str, list[Edit]]:
    """Each different word counts once, since rare words are the best guide to unknown ones."""
    seen: dict[str, Counter[Edit]] = defaultdict(Counter)
    for word, lemma in sorted({(each.word.lower(), each.lemma.lower()) for each in words}):
        shared = len(commonprefix([word, lemma]))  # noqa: RUF071
        cut = len(word) - shared
        for length in range(max(cut, 1), min(LONGEST_ENDING, len(word) - 1) + 1):
            seen[word[-length:]][cut, lemma[shared:]] += 1
    kept = {
        ending: [
            edit
            for edit, count in edits.most_common()
            if count >= max(_FEWEST_WORDS_FOR_AN_EDIT, _LEAST_SHARE_FOR_AN_EDIT * edits.total())
        ]
        for ending, edits in seen.items()
    }
    return {ending: edits for ending, edits in kept.items() if edits}


def _stems_in_raw_text(counts: Counter[str]) -> dict[str, set[str]]:
    """A word is taken for a lemma if its regular inflections occur too."""
    words = {word for word, count in counts.items() if word.islower() and count >= _FEWEST_USES and len(word) > 2}
    stems: dict[str, set[str]] = {tag: set() for tag in INFLECTED_TAGS}
    for word in words:
        # "fin" would double its last letter, so "fined" is no sign of it.
        doubles = re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", word)
        roots = {word + word[-1]} if doubles else {word.removesuffix("e"), word + word[-1], re.sub("y$", "i", word)}
        if words & {word + "s", word + "es", re.sub("y$", "ies", word), re.sub("is$", "es", word)} - {word}:
            stems["NOUN"].add(word)
        if any(root + "ed" in words or root + "ing" in words for root in roots):
            stems["VERB"].add(word)
        if any(root + "est" in words for root in roots):
            stems["ADJ"].add(word)
    return stems


def _usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """Of the words that have capitals nine times in ten."""
    spellings: dict[str, str] = {}
    for word, count in counts.most_common():
        if count >= _FEWEST_USES_OF_A_NAME and count > 9 * counts[word.lower()] and len(word) > 2:
            spellings.setdefault(word.lower(), word)
    return spellings


def rebuild_lemmas(build: Build) -> None:
    labelled, uses = [], []
    for name in _TREEBANKS:
        sentences = read_lemmas(locate(name, "train"))
        labelled += [each for sentence in sentences for each in sentence]
        uses.append(corpus_use(name, [TaggedSentence([each.word for each in words], []) for words in sentences]))
    counts: Counter[str] = Counter()
    for name in _RAW_TEXTS:
        use = corpus_use(name, [])
        for line in read_lines(locate(name, "train")):
            words = re.findall(r"(?<=[a-z,] )[A-Za-z]+\b", line)
            counts.update(words)
            use.words += len(words)
        uses.append(use)
    lemmatizer = train_lemmatizer(labelled, counts)
    lemmatizer.corpora = uses
    # Sets are sorted, and the time left out, so that the same corpora give the same bytes.
    content = json.dumps(lemmatizer.model_dump(), default=sorted, sort_keys=True, separators=(",", ":"))
    write_atomically(build.out / "en" / LEMMAS_FILE.name, gzip.compress(content.encode(), mtime=0))
