import pytest
import spacy

from tagwright import TagwrightError

TEXT = "Anna Berg  paid $15 million\nin Oslo. She can't book rooms."


def test_a_pipeline_gets_tags_and_entities():
    nlp = spacy.blank("en")
    nlp.add_pipe("tagwright", config={"tasks": ["upos", "xpos", "ner"], "labels": ["all"], "confidence": True})
    doc, empty = nlp.pipe([TEXT, ""])
    assert [(span.text, span.label_, span._.value) for span in doc.ents] == [
        ("Anna Berg", "PER", None),
        ("$15 million", "MONEY", "15000000 USD"),
        ("Oslo", "LOC", None),
    ]
    assert 0.5 < doc.ents[0]._.confidence <= 1
    tags = {token.text: (token.pos_, token.tag_) for token in doc}
    assert (tags["book"], tags["n't"], tags[" "][0]) == (("VERB", "VB"), ("PART", "RB"), "SPACE")
    assert len(empty) == 0


def test_earlier_entities_stay_and_a_saved_pipeline_opens(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "OFFICE", "pattern": "Oslo"}])
    nlp.add_pipe("tagwright", config={"model": "crf"})
    nlp.to_disk(tmp_path)
    assert [span.label_ for span in spacy.load(tmp_path)(TEXT).ents] == ["PER", "OFFICE"]


def test_an_unknown_task_is_named():
    with pytest.raises(TagwrightError, match=r"'pos'.*upos"):
        spacy.blank("en").add_pipe("tagwright", config={"tasks": ["pos"]})
