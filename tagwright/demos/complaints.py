"""An analyst's task: what do unhappy reviewers complain of that the others do not, and in what words?"""

from collections.abc import Iterator
from pathlib import Path

from tagwright.collection.collection import Collection

_QUOTATIONS = 3


def report(path: Path, unhappy: list[str], column: str | None, model: str, top: int) -> Iterator[str]:
    reviews = Collection(path, column=column, model=model)
    yield f"Plan:\n  1. Choose the reviews with {' and '.join(unhappy)}."
    yield f"  2. Find the nouns that they use more than the other reviews do ({model})."
    yield "  3. Quote what they say of each."
    nouns = reviews.nouns(where=unhappy, sort="distinctive", lemmas=True)
    yield from nouns.notes
    repeated = [noun for noun in nouns if noun.count > 1]  # one mention shows no pattern
    quoted = [(noun, {each["sentence"]: each["place"] for each in noun.descriptions}) for noun in repeated]
    shown = 0
    for noun, places in quoted:
        # In "the app forgets my settings", the complaint is of the app.
        if shown < top and places and not any(places.keys() < others.keys() for _, others in quoted):
            shown += 1
            yield f"\n{noun.text}: {noun.count} mentions in those reviews, {noun.rest} in the others"
            for sentence, place in list(places.items())[:_QUOTATIONS]:
                yield f'  "{sentence}" ({place.get("file", path.name)}, row {place.get("row")})'
    if not shown:
        yield "Nothing comes up repeatedly and more often in those reviews."
