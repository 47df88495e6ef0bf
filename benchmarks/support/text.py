"""The text that is timed, and files of each kind that hold it."""

import csv
import html
import random
import re
import textwrap
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tagwright.io.corpus.sources import locate
from tagwright.tagging.corpus import read_corpus

_CORPORA = {
    "ud-en-ewt": "upos",
    "gum-en-open": "upos",
    **dict.fromkeys(["btc", "wnut17", "tweebank-ner", "fire-fin", "masc-ne", "litbank-names"], "ner"),
    **dict.fromkeys(["few-nerd-partial", "multiconer2-en", "re-docred"], "ner"),
    **{f"crossner-{field}": "ner" for field in ("ai", "literature", "music", "politics", "science")},
}
_NO_SPACE = re.compile(r" (?=[.,;:!?)%]|'s\b|n't\b)|(?<=[(@#$]) ")
_SENTENCES_PER_PARAGRAPH = 4
_COUNTRIES = ("Brazil", "Canada", "Germany", "India", "Japan", "Kenya")
_LINES_PER_PAGE = 56


class Sample(NamedTuple):
    sentences: list[list[str]]
    texts: list[str]
    """Each sentence as it would be written."""

    @property
    def words(self) -> int:
        return sum(map(len, self.sentences))

    @property
    def paragraphs(self) -> list[str]:
        starts = range(0, len(self.texts), _SENTENCES_PER_PARAGRAPH)
        return [" ".join(self.texts[at : at + _SENTENCES_PER_PARAGRAPH]) for at in starts]


_ONE_SENTENCE = "Anna Berg paid Siemens $ 450 for the new battery in Paris on Monday ."
# Its German loads the language detector, which any long text comes to need.
WARM_UP = [
    "Omar Khan of Acme Corp said that cheap rooms for two in London cost 40 euros on 3 May 2024, at omar@example.org.",
    "Das ist nicht die Frage, und wir haben auch keine Antwort für euch.",
    "lol fam saw kanye n bey w/ zorblax at da o2 lmao",
]


def sample(words: int) -> Sample:
    """About this many words of web text, news, tweets, filings, novels and Wikipedia, shuffled; for 1, one sentence.

    The first 300,000 are from dev splits, so no model has learnt them. No sentence comes twice.
    """
    if words == 1:
        return Sample([_ONE_SENTENCE.split()], [_NO_SPACE.sub("", _ONE_SENTENCE)])
    chosen: dict[str, list[str]] = {}
    for split in ("dev", "train"):
        for text, sentence in _shuffled(split):
            if text not in chosen:
                chosen[text] = sentence
                words -= len(sentence)
            if words <= 0:
                return Sample(list(chosen.values()), list(chosen))
    raise ValueError(f"The corpora are {words:,} words short of that size. Ask for fewer.")


@cache
def _shuffled(split: str) -> list[tuple[str, list[str]]]:
    sentences = [each for name, task in _CORPORA.items() for each in read_corpus(locate(name, split), task)]
    random.Random(0).shuffle(sentences)
    return [(each.text or _NO_SPACE.sub("", " ".join(each.words)), each.words) for each in sentences]


def write_file(path: Path, paragraphs: list[str]) -> Path:
    """Its ending says what kind. A table has a paragraph in each row's `review`, with `stars` and a `country`."""
    rows = [("review", "stars", "country")]
    rows += [(text, str(1 + at % 5), _COUNTRIES[at % len(_COUNTRIES)]) for at, text in enumerate(paragraphs)]
    match path.suffix:
        case ".txt":
            path.write_text("\n\n".join(paragraphs), "utf-8")
        case ".html":
            path.write_text("".join(f"<p>{html.escape(text)}</p>\n" for text in paragraphs), "utf-8")
        case ".csv":
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(rows)
        case ".xlsx":
            import openpyxl

            book = openpyxl.Workbook(write_only=True)
            sheet = book.create_sheet()
            for text, *others in rows:
                sheet.append([text.lstrip("="), *others])
            book.save(path)
        case ".docx":
            import docx

            document = docx.Document()
            last = document.add_paragraph()  # adding at the end would search the whole body each time
            for text in paragraphs:
                last.insert_paragraph_before(text)
            document.save(str(path))
        case ".pdf":
            path.write_bytes(_pdf([line for text in paragraphs for line in [*textwrap.wrap(text, 100), ""]]))
    return path


def _pdf(lines: list[str]) -> bytes:
    pages = [lines[at : at + _LINES_PER_PAGE] for at in range(0, len(lines), _LINES_PER_PAGE)]
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        shown = " ".join(f"<{line.encode('cp1252', 'replace').hex()}> Tj T*" for line in page)
        content = f"BT /F 10 Tf 12 TL 50 740 Td {shown} ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
    body, places = bytearray(b"%PDF-1.4\n"), ["0000000000 65535 f \n"]
    for number, each in enumerate(objects, 1):
        places.append(f"{len(body):010} 00000 n \n")
        body += f"{number} 0 obj\n{each}\nendobj\n".encode()
    trailer = f"trailer\n<</Size {len(places)}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    return bytes(body) + f"xref\n0 {len(places)}\n{''.join(places)}{trailer}".encode()
