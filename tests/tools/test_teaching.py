import json

import pytest

from tagwright import TagwrightError
from tagwright.tools import TOOLS, Workspace

DRUGS = "aspirin ibuprofen warfarin heparin morphine insulin codeine lithium digoxin cisplatin".split()
FRAMES = ["The patient was given {} for a week.", "We stopped {} after the rash [see note 2]."]
EXAMPLES = [frame.format(f"[{drug}](DRUG)") for frame in FRAMES for drug in DRUGS]
EXAMPLES += ["The patient went home after a week.", "We stopped at the door.", "The nurse was given a form."]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    rows = ["The patient was given naproxen for a month.", "The ward was quiet."] * 400
    (folder / "notes.csv").write_text("\n".join(["text", *rows]))
    return Workspace([folder], result_bytes=8000)


def test_marked_sentences_teach_a_type_for_a_whole_file(workspace):
    result = TOOLS["find_entities"](workspace, {"path": "notes.csv", "counts": True, "teach": EXAMPLES})
    assert [(each.text, each.label, each.count) for each in result.entities] == [("naproxen", "DRUG", 400)]
    assert 0.5 < result.taught.estimate.low <= result.taught.estimate.f1 <= result.taught.estimate.high <= 1
    assert "The patient was given [naproxen](DRUG) for a month." in result.taught.unsure
    assert all(line in result.text() for line in result.taught.unsure)


def test_the_report_fits_the_first_page_and_is_not_repeated(workspace):
    call = {"path": "notes.csv", "teach": "\n".join(EXAMPLES), "labels": ["drug"]}
    first = TOOLS["find_entities"](workspace, call)
    assert len(json.dumps([first.structured(), first.text()], separators=(",", ":"))) <= 8000
    assert (first.total, first.entities[0].confidence) == (400, None)
    assert TOOLS["find_entities"](workspace, call | {"offset": first.next_offset}).taught is None


def test_taught_types_stand_beside_the_usual_ones(workspace):
    def labels(**arguments):
        text = "Anna Berg lives in Paris. The patient was given naproxen for a month."
        result = TOOLS["find_entities"](workspace, {"text": text, "teach": EXAMPLES, "model": "crf", **arguments})
        return [each.label for each in result.entities]

    assert labels() == ["PER", "LOC", "DRUG"]
    assert labels(labels=["PER", "drug"]) == ["PER", "DRUG"]
    with pytest.raises(TagwrightError, match=r"Unknown label 'GENE'.*DRUG.*PER"):
        labels(labels=["GENE"])
