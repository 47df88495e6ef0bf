import gzip
import json
import os

import pytest

from benchmarks.tokens import schema_tokens, tokens_per_word
from tagwright import TagwrightError
from tagwright.demos import SAMPLES
from tagwright.tools import TOOLS, Toolbox, Workspace
from tagwright.tools.support import source


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("root")
    rows = "".join(f"r{number},Anna Berg liked the old hotel in Paris.\n" for number in range(900))
    (folder / "reviews.csv").write_text("id,Comment\n" + rows)
    (folder / "notes").mkdir()
    (folder / "notes" / "a.md").write_bytes(b"# Trip\r\n\r\nWe met Anna Berg.\r\n")
    (folder / "notes" / "b.jsonl").write_text('{"text": "Omar left \\ud800 \\u0000 early."}\n')
    (folder / "notes" / "c.png").write_bytes(b"\x89PNG")
    secret = tmp_path_factory.mktemp("outside") / "secret.txt"
    secret.write_text("Maria Lopez")
    (folder / "notes" / "link.txt").symlink_to(secret)
    os.mkfifo(folder / "pipe.txt")
    return folder


@pytest.fixture(scope="module")
def workspace(root):
    return Workspace([root], cache=False)


@pytest.fixture
def call(workspace):
    return lambda name, **arguments: TOOLS[name](workspace, arguments).structured()


def pages(workspace, name, **arguments):
    offset = 0
    while offset is not None:
        result = TOOLS[name](workspace, arguments | {"offset": offset})
        page = result.structured()
        assert len(json.dumps([page, result.text()], ensure_ascii=False, separators=(",", ":")).encode()) <= 32_000
        assert list(page)[:2] == ["total", "next_offset"]
        assert result.text().startswith(f"total={page['total']} next_offset=")
        yield page
        offset = page["next_offset"]


def test_tag_pos_is_compact_unless_asked(call):
    text = "They book rooms."
    sentence = {"words": ["They", "book", "rooms", "."], "tags": ["PRON", "VERB", "NOUN", "PUNCT"]}
    assert call("tag_pos", text=text, model="crf") == {
        "model": "crf",
        "tagset": "upos",
        "sentences": [sentence],
    }
    (kept,) = call("tag_pos", text=text, model="crf", tagset="xpos", keep='["NNS"]', offsets=True, confidence=True)[
        "sentences"
    ]
    assert (kept["words"], kept["starts"], kept["ends"], len(kept["confidences"])) == (
        ["rooms"],
        [10],
        [15],
        1,
    )


def test_pages_cover_a_file_once_and_tag_it_once(workspace, monkeypatch):
    tagger, calls = workspace.tagger("hmm", "upos", "en", lambda *_: None), []
    annotate = tagger.annotate
    monkeypatch.setattr(
        tagger,
        "annotate",
        lambda sentences, *given, **named: calls.append(len(sentences)) or annotate(sentences, *given, **named),
    )
    found = [
        each for page in pages(workspace, "tag_pos", path="reviews.csv", model="hmm") for each in page["sentences"]
    ]
    assert [(each["file"], each["row"], each["id"]) for each in found] == [
        ("reviews.csv", row + 1, f"r{row}") for row in range(900)
    ]
    assert sum(calls) == 1


def test_a_cancelled_call_keeps_its_work_and_a_changed_file_is_read_again(tmp_path):
    path, workspace, seen = tmp_path / "a.txt", Workspace([tmp_path], cache=False), []
    path.write_text("The cat sat.\n\n" * 10_000)
    arguments = {"path": "a.txt", "pattern": "NOUN", "model": "crf"}

    def cancel(done, total):
        if total:
            seen.append(done)
            raise KeyboardInterrupt

    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            TOOLS["find_phrases"](workspace, arguments, cancel)
    assert seen[0] < seen[1]
    assert TOOLS["find_phrases"](workspace, arguments).matches == 10_000
    path.write_text("The cat sat.")
    assert TOOLS["find_phrases"](workspace, arguments).matches == 1


def test_no_sentence_or_word_is_too_long_for_a_page(workspace):
    text = "and so " * 1500 + "x" * 200_000
    found = [
        each
        for page in pages(workspace, "tag_pos", text=text, model="crf", offsets=True, confidence=True)
        for each in page["sentences"]
    ]
    assert sum(len(each["words"]) for each in found) == 3001
    assert found[-1]["words"][-1].endswith("[shortened from 200000 characters]")


def test_a_folder_names_each_source_and_what_it_left(call, root):
    result = call("find_entities", path="notes")
    anna, omar = result["entities"]
    assert (anna["file"], anna["row"], omar["file"], omar["row"]) == ("notes/a.md", 3, "notes/b.jsonl", 1)
    assert (root / "notes" / "a.md").read_bytes()[anna["start"] : anna["end"]] == b"Anna Berg"
    assert "c.png" in result["notes"][0]
    assert "link.txt" in result["notes"][0]
    assert json.dumps(call("tag_pos", path="notes/b.jsonl"), ensure_ascii=False).encode()


def test_counts_and_rules(call):
    places = [{"file": "reviews.csv", "row": row + 1, "id": f"r{row}"} for row in range(3)]
    assert call("find_entities", path="reviews.csv", counts=True, labels=["person"], model="crf")["entities"] == [
        {
            "text": "Anna Berg",
            "label": "PER",
            "count": 900,
            "documents": 900,
            "variants": ["Anna Berg"],
            "places": places,
        }
    ]
    found = call("find_entities", text="Anna Berg paid €5 on 3 May 2024.", rules=True)["entities"]
    assert [(each["label"], each.get("source"), each.get("value")) for each in found] == [
        ("PER", None, None),
        ("MONEY", "rule", "5 EUR"),
        ("DATE", "rule", "2024-05-03"),
    ]


def test_phrases_are_counted_whatever_their_case(call):
    text = "Old hotels are dear. We like old hotels. Anna Berg said so."
    (phrase,) = call("find_phrases", text=text, pattern="ADJ+ NOUN+", examples=2)["phrases"]
    assert (phrase["text"], phrase["count"], phrase["examples"][1]["context"]) == (
        "old hotels",
        2,
        "We like old hotels.",
    )
    assert call("find_phrases", text=text, pattern='PROPN+ "Said"')["phrases"][0]["text"] == "Anna Berg said"


def test_describe_nouns_counts_over_a_path(call):
    nouns = {each["text"]: each for each in call("describe_nouns", path="reviews.csv", model="crf")["nouns"]}
    assert nouns["hotel"] == {
        "text": "hotel",
        "count": 900,
        "descriptions": {"liked": 900, "old": 900},
        "places": [{"file": "reviews.csv", "row": 1, "id": "r0"}] * 2,
    }


@pytest.mark.parametrize("model", ["hmm", "crf"])
def test_the_shown_reasons_add_up_to_the_margin(call, model):
    result = call("explain_tag", text="We book a book.", word="book", occurrence=2, model=model)
    assert (result["model"], result["tag"], result["start"]) == (model, "NOUN", 10)
    assert sum(each["contribution"] for each in result["reasons"]) == pytest.approx(result["margin"], abs=2e-3)


def test_a_long_table_is_paged_and_does_not_underflow(workspace):
    tables = {"start": {"A": 1}, "transitions": {"A": {"A": 0.1}}, "emissions": '{"A": {"x": 0.1}}'}
    found = list(pages(workspace, "viterbi", observations=["x"] * 2000, **tables))
    assert sum(len(page["path"]) for page in found) == 2000
    assert (found[0]["posterior"], found[0]["log_score"]) == pytest.approx((1, -3999 * 2.302585))


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("tag_pos", {"text": "a", "modle": "crf"}, "Did you mean model"),
        ("tag_pos", {}, "either `text`"),
        ("tag_pos", {"text": "a", "path": "b"}, "not both"),
        ("tag_pos", {"text": "a", "tagset": "penn"}, "upos.*'penn'"),
        ("tag_pos", {"text": "a", "keep": ["NN"]}, "NOUN"),
        ("tag_pos", {"text": "a", "offset": 5}, "past the end"),
        ("tag_pos", {"text": "a", "model": "hf:dslim/bert-base-NER"}, "not offered"),
        ("tag_pos", {"text": "a", "model": str(SAMPLES)}, "not offered"),
        ("tag_pos", {"text": "a" * 2_000_001}, "limit is 2,000,000"),
        ("tag_pos", {"text": "राम घर गया।"}, "Devanagari.*lang hi"),
        ("tag_pos", {"path": "../outside0/secret.txt"}, "outside the folders"),
        ("tag_pos", {"path": "../outside0/absent.txt"}, "outside the folders"),
        ("tag_pos", {"path": "notes/link.txt"}, "outside the folders"),
        ("tag_pos", {"path": "a\0b"}, "outside the folders"),
        ("tag_pos", {"path": "pipe.txt"}, "not a kind of file"),
        ("tag_pos", {"path": "review.csv"}, "no file.*reviews.csv"),
        ("tag_pos", {"path": "reviews.csv", "column": "body"}, "^reviews.csv has no column.*Comment"),
        (
            "viterbi",
            {"observations": ["x"] * 10_001, "start": {"A": 1}, "transitions": {}, "emissions": {}},
            "limits",
        ),
    ],
)
def test_errors_say_what_to_do(call, name, arguments, message):
    with pytest.raises(TagwrightError, match=message):
        call(name, **arguments)


def test_files_need_a_root_and_count_at_their_unpacked_size(tmp_path, monkeypatch):
    assert "--root" in Toolbox().call("tag_pos", {"path": "a.txt"})
    monkeypatch.setattr(source, "MOST_FILE_BYTES", 1000)
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"a " * 1000))
    assert "limit" in Toolbox([tmp_path]).call("tag_pos", {"path": "a.txt.gz"})


def test_schemas_and_results_are_flat_and_cheap(corpus):
    assert not any(
        word in json.dumps([tool.input_schema for tool in TOOLS.values()]) for word in ("$ref", "anyOf", "null")
    )
    assert schema_tokens() <= 1389
    assert max(tokens_per_word("upos")) <= 6


def test_function_definitions_are_strict_and_calls_take_their_nulls():
    box = Toolbox()
    chat, responses = box.definitions(), box.definitions("responses")
    assert [{"type": "function", **each["function"]} for each in chat] == responses
    for function in responses:
        schema = function["parameters"]
        assert (function["strict"], schema["additionalProperties"], schema["required"]) == (
            True,
            False,
            list(schema["properties"]),
        )
        assert all("object" not in each["type"] for each in schema["properties"].values())
    (tag_pos,) = (function for function in responses if function["name"] == "tag_pos")
    arguments = dict.fromkeys(tag_pos["parameters"]["properties"]) | {"text": "They book rooms."}
    assert "book/VERB" in box.call("tag_pos", json.dumps(arguments))
    assert box.call("tag_pos", '{"text": ').startswith("Error: The arguments")
    assert "find_entities" in box.call("ner", "{}")


def test_anthropic_s_definitions_hold_the_plain_schemas():
    definitions = Toolbox().definitions("anthropic")
    assert all(list(each) == ["name", "description", "input_schema"] for each in definitions)
    assert {each["name"]: each["input_schema"] for each in definitions} == {
        name: tool.input_schema for name, tool in TOOLS.items()
    }


def test_blank_arguments_are_left_out(call):
    blanks = {"path": "", "column": "", "model": "", "lang": "", "tagset": ""}
    assert call("tag_pos", text="They book rooms.", **blanks) == call("tag_pos", text="They book rooms.")


def test_a_file_s_name_is_never_tagged_in_place_of_the_file(call):
    with pytest.raises(TagwrightError, match="Pass it as `path`"):
        call("find_phrases", text="notes/a.md", pattern="PROPN+")
    assert call("find_entities", text="notes/a.md", path="notes/a.md")["entities"][0]["text"] == "Anna Berg"
    assert call("tag_pos", text="absent.md")["sentences"]


def test_a_label_for_another_tool_points_to_it(call):
    with pytest.raises(TagwrightError, match=r"^NOUN .* Call tag_pos"):
        call("find_entities", text="Hi", labels=["NOUN", "VERB", "ADJ", "ADV"])
    with pytest.raises(TagwrightError, match="Call find_entities"):
        call("tag_pos", text="Hi", keep=["org"])


def test_only_the_commonest_phrases_have_an_example_unless_asked(call):
    def illustrated(**more):
        phrases = call("find_phrases", text="a b c d e f g", pattern="_", **more)["phrases"]
        return ["examples" in each for each in phrases]

    assert illustrated() == [True] * 5 + [False] * 2
    assert illustrated(examples=1) == [True] * 7


def test_the_main_arguments_hold_every_required_one():
    for definition in Toolbox().definitions("responses", main_only=True):
        tool = TOOLS[definition["name"]]
        assert list(definition["parameters"]["properties"]) == list(tool.main)
        assert set(tool.input_schema.get("required", ())) <= set(tool.main)
