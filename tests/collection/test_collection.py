import json
import pickle

import pandas
import pytest
from distributed import LocalCluster

from tagwright import Collection, TagwrightError
from tagwright.models.bilstm.scorer import BiLstm
from tagwright.search import index
from tagwright.search.merging import merge
from tagwright.tools import TOOLS, Workspace

REVIEWS = """id,stars,country,date,text
a,1,DE,2024-01-05,The battery is weak. Anna Berg paid $40 for it in Paris.
b,2,FR,2024-01-20,"The battery is awful, said Anna Berg. The screen is fine."
c,5,DE,2024-02-02,The screen is bright. John Smith paid $900 for a Zoomer Pad.
d,5,FR,2025-03-01,The screen is sharp. We paid €70 in Paris for a zoomer pad.
e,4,DE,2025-03-09,
"""
TERMS = {"GADGET": ["Zoomer Pad"]}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("root")
    (folder / "reviews.csv").write_text(REVIEWS, "utf-8")
    (folder / "terms.json").write_text(json.dumps(TERMS))
    (folder / "news").mkdir()
    (folder / "news" / "a.txt").write_text(
        "It rained.\n\nWe met Anna Berg in Paris. Berg was late. We left. It was dark."
    )
    (folder / "news" / "b.txt").write_text("John Smith flew to Paris. He saw an iceberg.")
    return folder


@pytest.fixture
def reviews(root):
    return Collection(root / "reviews.csv", model="crf")


@pytest.fixture(scope="module")
def scheduler():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address


def counts(records):
    return [(each.text, each.group, each.count) for each in records]


@pytest.mark.parametrize(
    ("method", "tool", "flags", "arguments"),
    [
        ("entities", "find_entities", ["--counts"], {"by": "country", "terms": "terms.json"}),
        ("entities", "find_entities", [], {"near": "Paris"}),
        ("entities", "find_entities", [], {"sort": "value"}),
        ("mentions", "find_entities", ["--mentions"], {"where": "country=DE"}),
        ("phrases", "find_phrases", [], {"pattern": "PER VERB", "by": "date"}),
        ("nouns", "describe_nouns", ["--describe"], {"where": "stars<=2", "sort": "distinctive"}),
        ("passages", "read_text", [], {"about": "Anna Berg", "context": 1}),
    ],
)
def test_python_the_command_a_tool_and_dask_agree(root, cli, scheduler, monkeypatch, method, tool, flags, arguments):
    def essence(records):
        fields = ("text", "label", "count", "group", "rest", "documents", "value", "row", "start", "end")
        return [[record.get(name) for name in fields] for record in records]

    monkeypatch.chdir(root)
    python = getattr(Collection("reviews.csv", model="crf", cache=False), method)(**arguments)
    expected = essence(map(vars, python))
    assert expected

    options = [part for name, value in arguments.items() for part in (f"--{name}", value)]
    for more in ([], ["--no-cache", "--scheduler", scheduler]):
        lines = cli("tag", "reviews.csv", "--model", "crf", "--format", "jsonl", *flags, *options, *more).stdout
        assert essence(map(json.loads, lines.splitlines())) == expected

    result = TOOLS[tool](Workspace([root]), {"path": "reviews.csv", "model": "crf", **arguments}).structured()
    assert essence(result["entities" if method == "mentions" else method]) == expected


def test_where_and_by_choose_and_group_rows(reviews):
    assert counts(reviews.entities("PER", where=["stars<=2", "country=DE"])) == [("Anna Berg", None, 1)]
    assert counts(reviews.entities("LOC", by="date:year")) == [("Paris", "2024", 1), ("Paris", "2025", 1)]
    assert counts(reviews.phrases('"battery"', by="date")) == [("battery", "2024-01", 2)]
    with pytest.raises(TagwrightError, match=r"'rating'.*stars.*country"):
        reviews.nouns(by="rating")


def test_by_document_gives_paths(root):
    news = Collection(root / "news", model="crf")
    assert counts(news.entities("LOC", by="document")) == [("Paris", "a.txt", 1), ("Paris", "b.txt", 1)]
    with pytest.raises(TagwrightError, match="needs a table's columns"):
        news.entities(where="stars=1")


def test_distinctive_shows_both_sides(root, reviews):
    unhappy = Collection(root / "reviews.csv", model="crf", where=["stars<=2"]).nouns(sort="distinctive")
    assert (unhappy[0].text, unhappy[0].count, unhappy[0].rest) == ("battery", 2, 0)
    assert "screen" not in [each.text for each in unhappy]
    assert unhappy[0].descriptions[0]["sentence"] == "The battery is weak."
    first = reviews.entities("PER", by="date:month", sort="distinctive")[0]
    assert (first.text, first.group, first.count, first.rest) == ("Anna Berg", "2024-01", 2, 0)
    with pytest.raises(TagwrightError, match="Add where"):
        reviews.nouns(sort="distinctive")


def test_values_are_ranked_within_a_currency(reviews):
    assert [each.value for each in reviews.entities("MONEY", sort="value")] == ["900 USD", "40 USD", "70 EUR"]
    with pytest.raises(TagwrightError, match="sort value ranks"):
        reviews.entities("PER", sort="value")


def test_one_index_serves_any_choice_of_the_usual_types(root, reviews, monkeypatch):
    choices = ["LOC", None, "person", ["PER", "MONEY"]]
    alone = [Collection(root / "reviews.csv", model="crf").entities(labels) for labels in choices]
    merges = []
    monkeypatch.setattr(index, "merge", lambda usages: merges.append(merge(usages)))
    assert [reviews.entities(labels) for labels in choices] == alone
    assert len(merges) == 2  # MONEY is found by rules, which run only when they are asked for
    with pytest.raises(TagwrightError, match="sort value ranks"):
        reviews.entities("LOC", sort="value")


def test_terms_stand_beside_the_usual_types(reviews):
    found = {(each.text.lower(), each.label): each.count for each in reviews.entities(terms=TERMS)}
    assert found["zoomer pad", "GADGET"] == found["anna berg", "PER"] == 2
    assert [label for text, label in found if "zoomer" in text] == ["GADGET"]
    assert [each.row for each in reviews.mentions("gadget", terms=TERMS)] == [3, 4]


def test_passages_are_about_a_name_in_any_spelling_or_a_phrase(root):
    news = Collection(root / "news", model="crf")
    assert [(each.file, each.row) for each in news.passages()] == [("a.txt", 1), ("a.txt", 3), ("b.txt", 1)]
    assert [each.text for each in news.passages("Anna Berg")] == ["We met Anna Berg in Paris.", "Berg was late."]
    assert [each.text for each in news.passages("WAS  dark", context=1)] == ["We left. It was dark."]
    assert news.passages("ice") == []


def test_long_passages_come_in_pieces_with_nothing_lost():
    text = "The cat sat on the mat. " * 500 + "x" * 3000
    pieces = Collection([text]).passages()
    assert all(each.text == text[each.start : each.end] and len(each.text) <= 1000 for each in pieces)
    assert "".join(each.text for each in pieces).replace(" ", "") == text.replace(" ", "")


def test_a_pattern_of_tags_and_types_runs_the_encoder_once(monkeypatch):
    read, scores = [], BiLstm.word_scores
    monkeypatch.setattr(
        BiLstm, "word_scores", lambda self, sentences: read.extend(sentences) or scores(self, sentences)
    )
    found = Collection(["Anna Berg left."], model="bilstm").phrases("PER VERB")
    assert (counts(found), len(read)) == ([("Anna Berg left", None, 1)], 1)


def test_a_result_names_the_models_that_answered():
    assert Collection(["The cat sat on the mat."]).nouns().answered_by == {"bilstm": 1}
    assert Collection(["The cat sat on the mat."], model="crf").nouns().answered_by is None


def test_pandas_gives_texts_and_takes_records(root, reviews):
    frame = pandas.read_csv(root / "reviews.csv", parse_dates=["date"])
    by_month = Collection(frame, model="crf").entities(where="stars<=2", by="date")
    assert counts(by_month) == counts(reviews.entities(where="stars<=2", by="date"))
    table = pandas.DataFrame(Collection(frame["text"], model="crf").mentions("PER"))
    assert table[["text", "row"]].to_numpy().tolist() == [["Anna Berg", 1], ["Anna Berg", 2], ["John Smith", 3]]
    assert pickle.loads(pickle.dumps(by_month)) == by_month


def test_a_deadline_gives_a_part_and_the_same_question_goes_on():
    texts = [f"Anna Berg saw {number} old hotels. " * 20 for number in range(200)]
    collection = Collection(texts, model="crf", seconds=0)
    answers = [collection.phrases("ADJ NOUN")]
    while answers[-1].partial:
        answers.append(collection.phrases("ADJ NOUN"))
    assert len(answers) > 2
    assert counts(answers[-1]) == [("old hotels", None, 4000)]


def test_files_are_followed_and_an_unread_one_is_named(tmp_path):
    (tmp_path / "a.txt").write_text("The cat sat.")
    collection = Collection(tmp_path, model="crf")
    assert counts(collection.phrases("NOUN")) == [("cat", None, 1)]
    (tmp_path / "a.txt").write_text("The old dog sat.")
    (tmp_path / "b.txt").write_bytes(b"\xff\xfe\xfd")
    with pytest.warns(UserWarning, match=r"b\.txt"):
        assert counts(collection.phrases("NOUN")) == [("dog", None, 1)]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("Anna Berg left.", "put it in a list"),
        ([1, 2], "must be a string"),
        (7, "a path or"),
        ([__file__], "as a Path"),
    ],
)
def test_what_is_no_collection_is_refused(source, message):
    with pytest.raises(TagwrightError, match=message):
        Collection(source)
