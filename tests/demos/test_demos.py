import asyncio
import csv

from tagwright.demos.topics import topics_of
from tagwright.demos.tour import call_the_tools
from tagwright.document import Document, Entity


def verdicts(folder):
    return {
        row["noun"]: row["overall"] for row in csv.DictReader((folder / "nouns.csv").read_text("utf-8").splitlines())
    }


def test_each_noun_gets_its_own_sentiment(cli, tmp_path):
    (tmp_path / "a.txt").write_text("The battery is amazing but the screen is dull. The case is not good.")
    assert cli("demo", "sentiment", tmp_path / "a.txt", "--out", tmp_path).stdout.startswith("Plan:")
    assert verdicts(tmp_path) == {"battery": "positive", "screen": "negative", "case": "negative"}


def test_a_real_llm_can_be_the_judge(cli, real_llm, tmp_path):
    (tmp_path / "a.txt").write_text("The battery is amazing.")
    cli("demo", "sentiment", tmp_path / "a.txt", *real_llm, "--out", tmp_path)
    (reply,) = (tmp_path / "replies").iterdir()
    assert verdicts(tmp_path)["battery"] in reply.read_text().lower()


def test_variants_merge_only_where_one_name_fits():
    def document(*names):
        return Document("", "m", "ner", [], [Entity(text, label, 0, 0) for text, label in names])

    found = topics_of(
        [
            ("a", document(("Anna Berg", "PER"), ("Ms. Berg", "PER"), ("European Union", "ORG"))),
            ("b", document(("Ivo Berg", "PER"), ("E.U.", "ORG"), ("Paris Jones", "PER"))),
            ("c", document(("Berg", "PER"), ("Paris", "LOC"))),
        ]
    )
    assert {each.name: each.labels.total() for each in found} == {
        "Anna Berg": 2,
        "European Union": 2,
        "Ivo Berg": 1,
        "Paris Jones": 1,
        "Berg": 1,
        "Paris": 1,
    }


def test_the_entity_demo_and_the_tour_run(cli):
    assert any(
        line.split()[:4] == ["Tom", "Okafor", "PER", "Okafor"] for line in cli("demo", "entities").stdout.splitlines()
    )
    said = []
    asyncio.run(call_the_tools(said.append))
    assert "battery x4" in "\n".join(said)
