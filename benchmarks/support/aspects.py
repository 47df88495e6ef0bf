"""Sentences whose aspects are labelled with a sentiment, in the XML of mams-atsa."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from tagwright.errors import TagwrightError
from tagwright.io.files import read_lines


@dataclass(slots=True)
class Review:
    text: str
    aspects: list[tuple[int, int, str]]  # start, end and polarity


def read_aspects(path: Path) -> list[Review]:
    try:
        return [
            Review(
                sentence.findtext("text") or "",
                [
                    (int(term.attrib["from"]), int(term.attrib["to"]), term.attrib["polarity"])
                    for term in sentence.iter("aspectTerm")
                ],
            )
            for sentence in ElementTree.fromstring("".join(read_lines(path))).iter("sentence")
        ]
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise TagwrightError(f"{path} is not in the XML form of mams-atsa ({error}). Check the file.") from None
