import importlib.util
import json
import shutil

import pytest

from benchmarks.tokens import schema_tokens
from tagwright import TagwrightError
from tagwright.models import catalogue
from tagwright.server.app import instructions
from tagwright.tools import TOOLS, Toolbox, Workspace


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    folder = tmp_path_factory.mktemp("news")
    (folder / "a.txt").write_text("Anna Berg joined Microsoft Corp. in 2020.\n\nBerg said that Microsoft was fine.")
    (folder / "b.txt").write_text("John Smith left Microsoft.\n\nHe lives in Paris, and loves Paris, only Paris.")
    workspace = Workspace([folder])
    return lambda name, **arguments: TOOLS[name](workspace, {"path": ".", "model": "crf"} | arguments)


@pytest.fixture(scope="module")
def drugs(tmp_path_factory):
    """The bundled crf, with PER called DRUG."""
    folder = shutil.copytree(catalogue.find_bundled("crf", "ner", "en")[0], tmp_path_factory.mktemp("own") / "drugs")
    card = folder / "card.json"
    card.write_text(card.read_text("utf-8").replace('-PER"', '-DRUG"'), "utf-8")
    return folder


def test_counts_give_documents_variants_and_places_in_both_forms(news):
    result = news("find_entities", counts=True, labels=["company"])
    (entity,) = result.structured()["entities"]
    assert (entity["count"], entity["documents"], entity["variants"]) == (3, 2, ["Microsoft", "Microsoft Corp."])
    assert "Microsoft/ORG x3 documents=2 (also Microsoft Corp.) at a.txt:1, a.txt:3, b.txt:1" in result.text()


def test_entities_can_be_ranked_by_documents(news):
    ranked = news("find_entities", counts=True, sort="documents").entities
    assert [each.documents for each in ranked] == [2, 1, 1, 1]


def test_near_gives_a_sentence_and_says_what_it_took_the_name_for(news):
    result = news("find_entities", near="microsoft corp", labels=["PER"])
    assert result.near == "Microsoft/ORG x3"
    assert [(each.text, each.count) for each in result.entities] == [("Anna Berg", 2), ("John Smith", 1)]
    assert result.entities[1].evidence == "John Smith left Microsoft."
    assert "called 'Siemens' was found" in news("find_entities", near="Siemens").text()


def test_a_pattern_may_mix_types_tags_and_words(news):
    result = news("find_phrases", pattern="PER VERB ORG")
    assert [each.text for each in result.phrases] == ["Anna Berg joined Microsoft Corp.", "John Smith left Microsoft"]
    assert result.phrases[1].examples[0].file == "b.txt"
    assert news("find_phrases", pattern='"in" DATE').phrases[0].text == "in 2020"


def test_a_long_clause_is_never_shown_in_part():
    text = "I doubt that the room is clean " + "and very big " * 40 + "at all."
    (room,) = TOOLS["describe_nouns"](Workspace(), {"text": text, "model": "crf"}).nouns
    assert list(room.descriptions) == [f"(a clause of {len(text) - 1} characters)"]


def test_descriptions_errors_and_patterns_know_a_user_s_own_types(drugs):
    box = Toolbox(models=[drugs])
    assert "Model drugs finds DRUG LOC ORG." in box.definitions("responses")[0]["description"]
    assert "Set model to drugs" in box.call("find_entities", {"text": "Hi", "labels": ["drug"]})
    assert "LOC, ORG" in box.call("find_entities", {"text": "Hi", "labels": ["PART_NUMBER"], "model": "crf"})
    assert "labels=DRUG,LOC,ORG" in box.call("list_models", {})
    call = {"text": "Anna Berg said so.", "pattern": "DRUG VERB", "model": "drugs"}
    assert "Anna Berg said x1" in box.call("find_phrases", call)


def test_default_means_the_operator_s_model_for_the_tasks_that_it_does(drugs):
    workspace = Workspace(default_models=[drugs, "hmm"])
    assert TOOLS["find_entities"](workspace, {"text": "We met Anna Berg."}).entities[0].label == "DRUG"
    assert TOOLS["tag_pos"](workspace, {"text": "Hi"}).model == "hmm"
    assert "Types: DRUG LOC ORG;" in TOOLS["find_entities"].description_for(workspace)
    listed = TOOLS["list_models"](workspace, {}).models
    assert [each.name for each in listed if each.default and each.task == "ner" and each.lang == "en"] == ["drugs"]


def test_definitions_stay_cheap_with_many_models_of_many_types(drugs, tmp_path, corpus):
    card = json.loads((drugs / "card.json").read_text("utf-8"))
    for number in range(20):
        card["tasks"]["ner"]["labels"] = ["O"] + [f"B-KIND_{number}_{kind}" for kind in range(200)]
        (tmp_path / f"model-{number}").mkdir()
        (tmp_path / f"model-{number}" / "card.json").write_text(json.dumps(card))
    assert schema_tokens(workspace=Workspace(models=tmp_path.iterdir())) < 1700


def test_nothing_that_is_not_installed_is_recommended(monkeypatch):
    box = Toolbox(models=["hf:some/model"])

    def advice():
        return json.dumps(box.definitions()) + box.call("tag_pos", {"text": "Hi", "model": "other"})

    monkeypatch.setattr(importlib.util, "find_spec", lambda name: object())
    assert advice().count("hf:some/model") == 2
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert "hf:some/model" not in advice()
    assert "`neural` extra is installed: hf:some/model" in box.call("list_models", {})


def test_the_instructions_give_the_cost_of_speed_from_the_cards():
    f1 = catalogue.find_bundled("crf", "ner", "en")[1].tasks["ner"].headline[2]
    assert f"times as fast, with F1 {100 * f1:.0f} on names" in instructions(Workspace()).partition("Model crf")[2]


def test_a_tool_that_is_not_served_is_never_named():
    box = Toolbox(tools=["find_entities"])
    said = [
        json.dumps(box.definitions()),
        instructions(box.workspace),
        box.call("find_entities", {"text": "Hi", "labels": ["NOUN"]}),
        box.call("find_entities", {"text": "Hi", "near": "Oslo", "model": "crf"}),
    ]
    assert [name for name in TOOLS if name in " ".join(said)] == ["find_entities"]
    assert box.call("tag_pos", {"text": "Hi"}).endswith("Choose one of: find_entities.")


def test_lemmas_count_a_word_s_forms_as_one():
    def call(name, **arguments):
        text = "The batteries died. The battery is dying."
        return TOOLS[name](Workspace(), {"text": text, "model": "bilstm", "lemmas": True} | arguments)

    assert [(each.text, each.count) for each in call("find_phrases", pattern="NOUN").phrases] == [("battery", 2)]
    assert [(each.text, each.count) for each in call("find_phrases", pattern='"die"').phrases] == [("die", 2)]
    assert [(each.text, each.count) for each in call("describe_nouns").nouns] == [("battery", 2)]
    assert "batteries/NOUN/battery\nbattery/NOUN/battery" in call("tag_pos", keep=["NOUN"]).text()


def test_another_language_is_refused_left_out_or_given_its_own_model():
    german = "Die Bank hat den Kunden gestern nicht gesagt, dass sie die Gebühren im nächsten Jahr erhöhen wird."
    mixed = f"The bank did not tell its customers that it will raise the fees next year.\n\n{german}"
    with pytest.raises(TagwrightError, match="in German"):
        TOOLS["tag_pos"](Workspace(), {"text": german, "model": "crf"})
    found = TOOLS["find_phrases"](Workspace(), {"text": mixed, "pattern": '"bank"', "model": "crf"})
    assert found.matches == 1
    assert found.notes[0].startswith("1 sentence(s) were not searched")
    tagged = TOOLS["tag_pos"](Workspace(), {"text": "राम कल अपने घर गया था।", "model": "crf", "lang": "auto"})
    assert [each.language for each in tagged.sentences] == ["hi"]
    assert "(hi) राम/" in tagged.text()
