"""Public lists of people's, companies' and places' names, to swap into sentences and to look words up in."""

import csv
import gzip
import random
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import regex

from tagwright.io.corpus.sources import locate
from tagwright.models.names import NAME_KINDS
from tagwright.text.words import split_words

NAME_LISTS = (
    *("names-us-census", "names-by-country", "names-faker"),
    *("places-geonames", "orgs-sec", "orgs-listed", "orgs-brands", "orgs-universities"),
)
_LATIN_NAME = regex.compile(r"\p{Lu}[\p{Latin}\d '’.,&-]{1,60}(?<![ ,-])")
_LEGAL_FORM = regex.compile(
    r"(?i)(?:,? (?:inc|incorporated|corp|corporation|co|company|ltd|limited|plc|llc|l\.?p|ag|se|s\.?a|n\.?v|ab|asa|oyj?"
    r"|s\.p\.a|gmbh|kgaa|bhd|berhad|tbk|pcl|a/s|holdings?|group|\(publ\))\.?)+$"
)
_BUSINESS = regex.compile(r"compan|chain|bank|manufactur|retail|operator|corporation|airline|brand|provider")
_LARGE = ("Mega Cap", "Large Cap")


def _rows(corpus: str, file: str) -> Iterator[dict[str, str]]:
    with gzip.open(locate(corpus, file), "rt", encoding="utf-8", newline="") as lines:
        yield from csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)


def _latin(names: list[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if _LATIN_NAME.fullmatch(name)]


def short_name(company: str) -> str:
    """Without its legal form, as the news would write it."""
    return _LEGAL_FORM.sub("", company)


class NameLists:
    """Each kind comes as two lists: the well known, then the rest."""

    def _people(self, kind: str, file: str) -> tuple[list[str], list[str]]:
        census = sorted(_rows("names-us-census", file), key=lambda row: -int(row["count"]))
        american = [row["name"].title() for row in census]
        worldwide = [row["name"] for row in _rows("names-by-country", file)]
        local = [row["name"].title() for row in _rows("names-faker", "names") if row["kind"].startswith(kind)]
        return _latin(american[:3000] + worldwide), _latin(american[3000:50_000] + local)

    @cached_property
    def given_names(self) -> tuple[list[str], list[str]]:
        return self._people("given", "given")

    @cached_property
    def surnames(self) -> tuple[list[str], list[str]]:
        return self._people("surname", "surnames")

    @cached_property
    def places(self) -> tuple[list[str], list[str]]:
        known, others = [], []
        for row in _rows("places-geonames", "places"):
            population = int(row["population"] or 0)
            if row["kind"] in ("country", "state") or population >= 150_000:
                known.append(row["name"])
            elif population >= 3000:
                others.append(row["name"])
        return _latin(known), _latin(others)

    @cached_property
    def organisations(self) -> tuple[list[str], list[str]]:
        listed = list(_rows("orgs-listed", "companies"))
        known = [row["name"] for row in listed if row["size"] in _LARGE]
        others = [row["name"] for row in listed if row["size"] not in _LARGE]
        others += [row["name"] for row in _rows("orgs-sec", "companies") if not row["name"].isupper()]
        others += [row["name"] for row in _rows("orgs-brands", "brands") if _BUSINESS.search(row["description"])]
        others += [row["name"] for row in _rows("orgs-universities", "universities")][::4]
        return _latin(known), _latin(others)

    @cached_property
    def codes(self) -> dict[str, int]:
        """For each listed word, in lower case: which lists hold it, as `NAME_KINDS` describes."""
        companies = [[short_name(name) for name in names] for names in self.organisations]
        # A company that goes by one word counts as well known, since that word is then a name by itself.
        one_word = [name for names in companies for name in names if " " not in name]
        lists = {
            "given": self.given_names,
            "surname": self.surnames,
            "place": self.places,
            "organisation": (one_word, [name.split()[0] for names in companies for name in names if name]),
        }
        codes: Counter[str] = Counter()
        for digit, kind in enumerate(NAME_KINDS):
            known, others = lists[kind]
            levels = {name.lower(): 1 for name in others} | {name.lower(): 2 for name in known}
            codes.update({word: level * 3**digit for word, level in levels.items() if word.isalnum()})
        return dict(codes)

    def draw(self, label: str, length: int, rng: random.Random) -> list[str]:
        """The words of a name of this type, to stand where one of `length` words stood."""

        def one_of(lists: tuple[list[str], list[str]]) -> str:
            return rng.choice(rng.choice(list(filter(None, lists))))

        if label == "LOC":
            name = one_of(self.places)
        elif label == "ORG":
            name = one_of(self.organisations)
            if length == 1 or rng.random() < 0.4:
                name = short_name(name)
        elif length == 1:
            name = one_of(rng.choice((self.given_names, self.surnames)))
        else:
            name = self._full_name(one_of(self.given_names), one_of(self.surnames), one_of(self.surnames), rng)
        return split_words(name + " ")[0]

    @staticmethod
    def _full_name(given: str, surname: str, second: str, rng: random.Random) -> str:
        forms = {
            f"{given} {surname}": 80,
            f"{given} {second[0]}. {surname}": 4,
            f"{given} {second}-{surname}": 5,
            f"{given} {rng.choice(('de', 'van', 'von', 'van der', 'da', 'bin', 'el'))} {surname}": 4,
            f"{given} al-{surname}": 2,
            f"{surname} {given[:4]}-{second[:3].lower()}": 3,
            f"{given[0]}. {surname}": 2,
        }
        return rng.choices(list(forms), list(forms.values()))[0]
