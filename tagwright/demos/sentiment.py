"""The sentiment of every noun in some reviews: find the nouns, attach what describes each, judge that, add up."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tagwright.document import Document, Sentence
from tagwright.errors import TagwrightError, needs_extra
from tagwright.progress import Progress, no_progress
from tagwright.prompts.llm.client import CachedClient
from tagwright.prompts.llm.messages import Request, RequestFailed
from tagwright.search.clauses import Clause
from tagwright.search.cues import NEGATIONS
from tagwright.search.descriptions import NounMention, nouns_in
from tagwright.search.places import is_searchable, spelling_of, whole_words
from tagwright.text.normalise import normalise

SENTIMENT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
POLARITIES = ("positive", "negative", "neutral")
# From pieces of text to one of `POLARITIES` for each, or "unjudged".
Judge = Callable[[list[str]], list[str]]
# What follows one of these is often of the other polarity than what precedes it.
_ASIDES = ("except", "despite", "(", ")")
_REACH = 80  # words on either side of a noun
_INSTRUCTIONS = "Say whether this part of a review is positive, negative or neutral. Reply with that one word."
_EXAMPLES = {
    "the soup was lovely": "positive",
    "staff not friendly": "negative",
    "a table by the window": "neutral",
}


@dataclass(slots=True)
class Opinion:
    noun: str
    start: int
    end: int
    descriptions: list[str]
    evidence: str
    """What the judge reads."""
    polarity: str = "neutral"
    is_repeat: bool = False
    """Whether its sentence has already said this of this noun."""


def opinions_in(document: Document) -> Iterator[Opinion]:
    for sentence in filter(is_searchable, document.sentences):
        nouns = nouns_in(document.text, sentence)
        said: dict[Clause, set[tuple[str, ...]]] = defaultdict(set)
        for noun in nouns:
            if noun.descriptions:
                said[noun.clause].add(tuple(noun.adjectives if noun.quoted else noun.descriptions))
        seen = set()
        for noun in nouns:
            first, stop = whole_words(document.text, sentence, noun.first, noun.stop)
            start, end = sentence.starts[first], sentence.ends[stop - 1]
            name = spelling_of(document.text, sentence, first, stop).lower()
            # A clause says more than a description does, unless it says different things of different nouns.
            own = _own_words(document.text, sentence, noun) if len(said[noun.clause]) > 1 else None
            evidence = f"the {name} {own}" if own else _part_of_clause(document.text, sentence, noun)
            descriptions = list(dict.fromkeys(noun.descriptions))
            yield Opinion(name, start, end, descriptions, evidence, is_repeat=(name, evidence) in seen)
            seen.add((name, evidence))


def _own_words(text: str, sentence: Sentence, noun: NounMention) -> str | None:
    """What is said of this noun alone, as a predicate. None where a word before it may reverse that."""
    if noun.predicate and not noun.quoted:
        first, stop = noun.predicate
        return text[sentence.starts[first] : sentence.ends[stop - 1]]
    said = noun.adjectives if noun.quoted else noun.descriptions
    before = sentence.words[max(noun.clause.first, noun.first - _REACH) : noun.first]
    if not said or (noun.quoted and any(normalise(word).lower() in NEGATIONS for word in before)):
        return None
    return f"is {' and '.join(said)}"


def _part_of_clause(text: str, sentence: Sentence, noun: NounMention) -> str:
    """Without its asides, or the aside that holds the noun; and without an opening "but", which would colour it."""
    first, stop, _ = noun.clause
    for at in range(max(first + 1, noun.first - _REACH), min(stop, noun.stop + _REACH)):
        if sentence.words[at].lower() in _ASIDES:
            if at < noun.first:
                first = at
            elif at >= noun.stop and not (noun.predicate and at <= noun.predicate[0]):
                stop = min(stop, at)
    first, stop = max(first, noun.first - _REACH), min(stop, noun.stop + _REACH)
    while first < noun.first and sentence.tags[first] in ("CCONJ", "PUNCT", "SCONJ"):
        first += 1
    return text[sentence.starts[first] : sentence.ends[stop - 1]]


def judge_all(opinions: list[Opinion], judge: Judge) -> None:
    distinct = list(dict.fromkeys(opinion.evidence for opinion in opinions))
    verdicts = dict(zip(distinct, judge(distinct), strict=True))
    for opinion in opinions:
        opinion.polarity = verdicts[opinion.evidence]


def totals(opinions: Iterable[Opinion]) -> list[tuple[str, Counter[str], Counter[str]]]:
    """Each noun with its verdicts and its descriptions, the most mentioned first."""
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    said: dict[str, Counter[str]] = defaultdict(Counter)
    for opinion in (each for each in opinions if not each.is_repeat):
        verdicts[opinion.noun][opinion.polarity] += 1
        said[opinion.noun].update(opinion.descriptions)
    return sorted(((noun, counts, said[noun]) for noun, counts in verdicts.items()), key=lambda row: -row[1].total())


def local_judge(progress: Progress = no_progress) -> Judge:
    """A binary classifier: it never says neutral."""
    with needs_extra("neural", "The local sentiment model"):
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        from tagwright.models.encoders.hub import from_hub
    model = from_hub(AutoModelForSequenceClassification, SENTIMENT_MODEL, use_safetensors=True)
    tokenizer = from_hub(AutoTokenizer, SENTIMENT_MODEL)

    def judge(texts: list[str]) -> list[str]:
        ordered, verdicts = sorted(texts, key=len), dict[str, str]()
        for at in range(0, len(ordered), 32):
            batch = ordered[at : at + 32]
            # A text past the model's length becomes several windows, whose scores are added.
            pieces = tokenizer(
                batch, padding=True, truncation=True, return_overflowing_tokens=True, return_tensors="pt"
            )
            with torch.inference_mode():
                scores = model(input_ids=pieces["input_ids"], attention_mask=pieces["attention_mask"]).logits
            sums = torch.zeros(len(batch), scores.shape[1]).index_add(0, pieces["overflow_to_sample_mapping"], scores)
            for text, label in zip(batch, sums.argmax(1).tolist(), strict=True):
                verdicts[text] = model.config.id2label[label].lower()
            progress(at + len(batch), len(ordered))
        return [verdicts[text] for text in texts]

    return judge


def llm_judge(client: CachedClient, progress: Progress = no_progress) -> Judge:
    opening = [{"role": "system", "content": _INSTRUCTIONS}]
    for example, polarity in _EXAMPLES.items():
        opening += [{"role": "user", "content": example}, {"role": "assistant", "content": polarity}]

    def verdict(text: str) -> str:
        request = Request(messages=[*opening, {"role": "user", "content": text}], max_output_tokens=16)
        try:
            found = re.findall("|".join(POLARITIES), client.ask_with_room(request)[-1].text.lower())
        except RequestFailed as error:
            raise TagwrightError(f"A request failed ({error}). Run again; finished replies are kept.") from None
        return found[0] if found else "unjudged"

    def judge(texts: list[str]) -> list[str]:
        verdicts = []
        with ThreadPoolExecutor(4) as pool:
            for each in pool.map(verdict, texts):
                verdicts.append(each)
                progress(len(verdicts), len(texts))
        return verdicts

    return judge
