"""A word's features in plain words, for explanations."""

from tagwright.models.classical.attributes import shape_of
from tagwright.models.classical.features import CASING, CASINGS, Encoded, FeatureSet, parse_template
from tagwright.text.normalise import readable

_PLACES = {-2: "the word two before", -1: "the previous word", 1: "the next word", 2: "the word two after"}
_CAPITALS = ("starts with no letter", "starts in lower case", "is capitalised")


def feature_names(features: FeatureSet, batch: Encoded, words: list[str], word: int) -> list[str]:
    """One for each of `features.templates`, at `words[word]`; `batch` holds that one sentence."""
    forms = readable(words)

    def fact(name: str, at: int) -> str:
        if name == CASING:
            return f"is in a sentence that {CASINGS[batch.casings[0]]}"
        if not 0 <= at < len(words):
            return "is outside the sentence"
        value = int(batch.attributes[batch.types[at], features.attributes.names.index(name)])
        if name.startswith("class:"):
            return features.lexicon.describe(name.removeprefix("class:"), value)
        if name.startswith("prefix"):
            return f'starts with "{forms[at].lower()[: int(name[-1])]}"'
        if name.startswith("suffix"):
            return f'ends in "{forms[at].lower()[-int(name[-1]) :]}"'
        if name == "capital":
            return _CAPITALS[value]
        return {
            "word": f'is written "{forms[at]}"',
            "lower": f'is "{forms[at].lower()}"',
            "shape": f"has the shape {shape_of(forms[at])}",
            "bias": "is any word (the tag's base rate)",
        }[name]

    def sentence(template: str) -> str:
        facts: dict[int, list[str]] = {}
        for name, offset in parse_template(template):
            facts.setdefault(offset, []).append(fact(name, word + offset))
        return ", and ".join(
            f"{_PLACES.get(offset, 'the word')} {' and '.join(dict.fromkeys(said))}" for offset, said in facts.items()
        )

    return [f'at "{words[word]}": {sentence(template)}' for template in features.templates]
