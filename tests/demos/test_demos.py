import asyncio
import csv

from tagwright.demos.sentiment import opinions_in, totals
from tagwright.demos.tour import call_the_tools


def verdicts(folder):
    return {
        row["noun"]: row["overall"] for row in csv.DictReader((folder / "nouns.csv").read_text("utf-8").splitlines())
    }


def test_each_noun_gets_its_own_sentiment(cli, tmp_path):
    (tmp_path / "a.txt").write_text("The battery is amazing but the screen is dull. The case is not good.")
    assert cli("demo", "sentiment", tmp_path / "a.txt", "--out", tmp_path).stdout.startswith("Plan:")
    assert verdicts(tmp_path) == {"battery": "positive", "screen": "negative", "case": "negative"}


def test_each_noun_gets_the_verdict_that_the_llm_gave_its_own_clause(cli, http_mock, completion, tmp_path):
    # Against the words' meaning, so that only the reply can be the source of a verdict.
    replies = {"battery": "Negative.", "screen": "It is positive", "case": "I cannot say"}

    def answer(path, body):
        (reply,) = (reply for noun, reply in replies.items() if noun in body["messages"][-1]["content"])
        return completion(reply)

    (tmp_path / "a.txt").write_text("The battery is amazing but the screen is dull. The case is black.")
    cli("demo", "sentiment", tmp_path / "a.txt", "--llm", "m", "--base-url", http_mock(answer).url, "--out", tmp_path)
    rows = csv.DictReader((tmp_path / "nouns.csv").read_text("utf-8").splitlines())
    assert {row["noun"]: (row["positive"], row["negative"], row["unjudged"]) for row in rows} == {
        "battery": ("0", "1", "0"),
        "screen": ("1", "0", "0"),
        "case": ("0", "0", "1"),
    }


def test_the_entity_demo_and_the_tour_run(cli):
    assert any(
        line.split()[:4] == ["Tom", "Okafor", "PER", "Okafor"] for line in cli("demo", "entities").stdout.splitlines()
    )
    said = []
    asyncio.run(call_the_tools(said.append))
    assert "battery x4" in "\n".join(said)


def test_complaints_are_what_only_the_unhappy_name_with_their_own_sentences(cli):
    said = cli("demo", "complaints", "--model", "crf", "--top", 4).stdout
    assert "hinge: 5 mentions in those reviews, 0 in the others" in said
    assert '"The app is slow." (earbuds.csv, row 17)' in said
    assert "sound:" not in said
    assert "stars" in cli("demo", "complaints", "--model", "crf", "--where", "rating<3", fails=True).stderr


def test_a_clause_that_names_a_noun_twice_is_one_opinion(load):
    ((noun, verdicts, said),) = totals(opinions_in(load("crf").tag("I don't think the soup is a good soup.")))
    assert (noun, verdicts.total(), said.total()) == ("soup", 1, 1)
