import csv
import io
import json

import tagwright
from tagwright.document import Document, Entity, Sentence
from tagwright.io.passage import Passage
from tagwright.io.writers import FORMATS
from tagwright.tagging.corpus import read_corpus

TEXT = "=We paid $15 million on 3 May 2024.\n\nNothing else happened."


def tagged():
    return tagwright.load("crf", "ner").tag(TEXT, labels=["MONEY", "DATE"])


def test_a_row_for_each_entity():
    passage = Passage(TEXT, row=2, id="r2", offset=100, kept={"label": "good"})
    written = FORMATS["entities"].heading(["label"]) + FORMATS["entities"].write(tagged(), passage)
    rows = list(csv.DictReader(io.StringIO(written)))
    assert [(row["doc"], row["text"], row["label"], row["start"], row["value"]) for row in rows] == [
        ("r2", "$15 million", "MONEY", "109", "15000000 USD"),
        ("r2", "3 May 2024", "DATE", "124", "2024-05-03"),
    ]
    assert {(row["sentence"], row["kept_label"]) for row in rows} == {("'=We paid $15 million on 3 May 2024.", "good")}


def test_the_text_format_reads_back_as_labels(tmp_path):
    (tmp_path / "a.txt").write_text(FORMATS["text"].write(tagged(), Passage(TEXT, "a.csv", 2)), "utf-8")
    first, second = read_corpus(tmp_path / "a.txt", "ner")
    assert [first.record, second.record] == TEXT.split("\n\n")
    assert [tag for tag in first.tags if tag.startswith("B-")] == ["B-MONEY", "B-DATE"]
    assert [first.record[start:end] for start, end in first.offsets] == first.words


def test_an_entity_over_two_sentences_is_written_once_and_whole():
    sentences = [
        Sentence([word], ["O"], [start], [start + 4]) for word, start in [("Mall", 0), ("Oslo", 5), ("Then", 10)]
    ]
    entities = [Entity("Mall\nOslo", "ADDRESS", 0, 9)]
    document = Document(text="Mall\nOslo\nThen", task="ner", model="crf", sentences=sentences, entities=entities)
    assert FORMATS["text"].write(document, Passage("")) == "[Mall Oslo](ADDRESS)\nThen\n"
    lines = FORMATS["jsonl"].write(document, Passage("")).splitlines()
    assert [json.loads(line)["tags"] for line in lines] == [["B-ADDRESS", "I-ADDRESS"], ["O"]]
