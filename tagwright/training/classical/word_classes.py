"""Adding classes of words to a lexicon, which keeps only a hash of each new word."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.decoding.hashing import find_all, table_of
from tagwright.io.corpus import TaggedSentence
from tagwright.models.classical.attributes import lexicon_keys, word_keys
from tagwright.models.classical.lexicon import USUAL_TAGS, Lexicon
from tagwright.text.normalise import readable

# A rarer word's class would give its own training label away, and the model would trust classes too much.
_FEWEST_USES = 4
_SMALLEST_SHARE = 0.08


def with_class(lexicon: Lexicon, name: str, numbers: dict[str, int]) -> Lexicon:
    """With a column that gives these words their class numbers."""
    known, keys = lexicon_keys(lexicon), word_keys(list(numbers))
    new = np.setdiff1d(keys, known)
    columns: dict[str, Array] = {each: np.pad(column, (0, len(new))) for each, column in lexicon.columns.items()}
    columns[name] = np.zeros(len(known) + len(new), np.int32)
    columns[name][find_all(table_of(np.concatenate([known, new])), keys)] = list(numbers.values())
    return replace(lexicon, columns=columns, hashes=np.concatenate([lexicon.hashes, new]))


def with_usual_tags(lexicon: Lexicon, sentences: list[TaggedSentence]) -> Lexicon:
    uses = Counter(pair for each in sentences for pair in zip(readable(each.words), each.tags, strict=True))
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for (word, tag), count in uses.items():
        seen[word.lower()][tag] += count
    usual = {
        word: "/".join(sorted(tag for tag, count in tags.most_common(3) if count >= _SMALLEST_SHARE * tags.total()))
        for word, tags in seen.items()
        if tags.total() >= _FEWEST_USES
    }
    numbers = {name: number for number, name in enumerate(sorted({"", *usual.values()}))}
    lexicon = with_class(lexicon, USUAL_TAGS, {word: numbers[name] for word, name in usual.items()})
    return replace(lexicon, tag_classes=list(numbers))
