import asyncio
import json
import re
import sys

import pytest
from mcp import Client, StdioServerParameters

from tagwright import TagwrightError
from tagwright.masking.masker import Masker
from tagwright.tools import Workspace
from tagwright.tools.functions import Toolbox
from tagwright.tools.masking import MaskingGate
from tagwright.tools.registry import TOOLS
from tagwright.tools.support.definition import Arguments, Result, Tool

LETTER = """Ingrid Vasquez met Tobias Okonkwo at Microsoft. Vasquez was a kind host, and TOBIAS liked the warm soup.
She lives at 17 Larkspur Lane,
Leeds LS1 4AP. Her phone is 202-555-0143, and her card 4111 1111 1111 1111 pays DE89 3704 0044 0532 0130 00.
Her username is quietheron, and her password is Zebra$77. She wrote from 203.0.113.9 as iv@larkmail.org about 31871/96.
"""
TABLE = """id,customer,phone,stars,review
CUS459108,Ingrid Vasquez,5550199,1,The battery is awful. Tobias Okonkwo was rude.
CUS459109,Henrike Dalgaard,5550177,5,The screen is lovely.
"""
PLANTED = """ingrid vasquez tobias okonkwo larkspur ls1 4ap 0143 4111 de89 3704 quietheron zebra 203.0 larkmail 31871
    459108 459109 5550199 5550177 henrike dalgaard rasmus lindqvist""".split()
TABLE_ONLY = [{"by": "customer"}, {"by": "phone"}, {"where": ["stars<=2"]}, {"where": ["customer>3"]}, {"by": "nope"}]
CALLS = {
    "find_entities": [{"labels": ["all"]}, {"counts": True}, {"near": "Microsoft"}, {"by": "document"}, *TABLE_ONLY],
    "find_phrases": [{"pattern": "PROPN+"}, {"pattern": "NUM"}, {"pattern": "NOUN", "lemmas": True}],
    "describe_nouns": [{}, {"by": "document"}, *TABLE_ONLY],
    "tag_pos": [{}, {"lemmas": True, "offsets": True}, {"column": "customer"}, {"column": "phone"}, {"column": "x"}],
    "read_text": [{}, {"about": "soup", "context": 2}, {"about": "Vasquez"}],
    "explain_tag": [{"word": "Vasquez", "task": "ner"}, {"word": "met"}, {"word": "password"}, {"word": "absent"}],
    "viterbi": [
        {
            "observations": ["Ingrid Vasquez", "202-555-0143"],
            "start": {"A": 1},
            "transitions": {"A": {"A": 1}},
            "emissions": {"A": {"Ingrid Vasquez": 0.5, "202-555-0143": 0.5}},
        }
    ],
    "list_models": [{}],
}


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root" / "Rasmus Lindqvist").mkdir(parents=True)
    (tmp_path / "root" / "Rasmus Lindqvist" / "ingrid_vasquez.txt").write_text(LETTER)
    (tmp_path / "root" / "reviews.csv").write_text(TABLE)
    (tmp_path / "root" / "henrike-dalgaard.png").write_text("")
    (tmp_path / "root" / "tobias_okonkwo.jsonl").write_text('"Tobias Okonkwo, 202-555-0143"\n')
    return tmp_path / "root"


@pytest.fixture
def workspace(root):
    workspace = Workspace([root], default_models=["crf"])
    MaskingGate(workspace)
    return workspace


def said(workspace, tool, **arguments):
    try:
        result = TOOLS[tool](workspace, arguments)
    except TagwrightError as error:
        return f"Error: {error}"
    return f"{result.text()}\n{json.dumps(result.structured())}"


def leaks(text):
    return [value for value in PLANTED if value in text.lower()]


@pytest.mark.parametrize("tool", TOOLS)
def test_no_tool_gives_out_a_planted_value(workspace, tool):
    fields = TOOLS[tool].arguments.model_fields
    paths = [{"path": path} for path in (".", "reviews.csv", "missing", "/", "tobias_okonkwo.jsonl")]
    sources = [{}, *([{"text": LETTER}] if "text" in fields else []), *(paths if "path" in fields else [])]
    replies = [said(workspace, tool, **source, **call) for source in sources for call in CALLS[tool]]
    assert [reply for reply in replies if leaks(reply)] == []
    assert not all(reply.startswith("Error") for reply in replies)


def test_a_tool_that_knows_nothing_of_masking_is_masked(workspace):
    class Echo(Result):
        line: str

        def text(self):
            return self.line

    said(workspace, "read_text", path=".")
    tool = Tool("echo", "", "", Arguments, Echo, lambda *_: Echo(line="OKONKWO, +44 113 496 0533"))
    assert re.fullmatch(r"<PER_\d+>, <PHONE_\d+>", tool(workspace, {}).text())


def test_counts_and_neighbours_work_and_placeholders_are_arguments(workspace):
    listing = said(workspace, "read_text")
    path = re.search(r"\[PER_\d+\]/\[PER_\d+\]\.txt", listing)[0]
    people = TOOLS["find_entities"](workspace, {"path": path, "counts": True, "labels": ["PER"]}).entities
    assert [person.count for person in people] == [2, 2]
    first, second = (person.text for person in people)
    assert second in said(workspace, "find_entities", path=path, near=first)
    assert "kind host" in said(workspace, "read_text", path=path, about=first.strip("<>"))
    assert f"{path}:4 Her username" in said(workspace, "read_text", path=path, about="username")
    assert "battery" in said(workspace, "read_text", path="reviews.csv", where=[f"customer={first}"])


def test_the_tools_own_words_are_left(workspace, root):
    plain = Workspace([root], default_models=["crf"])
    for tool, arguments in (("tag_pos", {"text": "It rains.", "model": "none"}), ("list_models", {})):
        assert said(workspace, tool, **arguments) == said(plain, tool, **arguments)


def test_a_guess_is_not_confirmed(workspace):
    in_files = set(re.findall(r"<PER_\d+>", said(workspace, "read_text", path=".")))
    sent = said(workspace, "find_entities", text="Ingrid Vasquez met Tobias Okonkwo.")
    echoed = said(workspace, "tag_pos", path="reviews.csv", column="Tobias Okonkwo")
    assert in_files
    assert in_files.isdisjoint(re.findall(r"<PER_\d+>", sent + echoed))
    for search in ({"about": "Vasquez"}, {"where": ["customer=Ingrid Vasquez"]}):
        assert TOOLS["read_text"](workspace, {"path": "reviews.csv", **search}).passages == []
    terms = {"terms": {"X": ["Ingrid Vasquez", "okonkwo"]}, "labels": ["X"]}
    assert TOOLS["find_entities"](workspace, {"path": ".", **terms}).entities == []


def test_foreign_text_is_refused_or_withheld(workspace, root):
    german = "Ich heiße Hans Müller und wohne in Berlin."
    (root / "de.txt").write_text(german)
    (root / "mixed.txt").write_text(f"{LETTER}\n{german}")
    for source in ({"text": german}, {"path": "de.txt"}):
        assert re.match("Error: .*only English", said(workspace, "read_text", **source))
    mixed = said(workspace, "read_text", path="mixed.txt")
    assert ("Müller" in mixed, "withheld" in mixed) == (False, True)


def test_a_toolbox_masks_results_and_takes_its_placeholders_back(root):
    masker = Masker()
    question = masker.mask("What did Ingrid Vasquez say?")
    toolbox = Toolbox([root], masker=masker)
    found = toolbox.call("read_text", {"path": "reviews.csv", "where": [f"customer={question.split()[2]}"]})
    assert (leaks(found), "Tobias Okonkwo was rude" in masker.restore(found)) == ([], True)


def test_the_real_server_masks_and_keeps_a_mapping_but_no_tags(root, tmp_path):
    arguments = ["-m", "tagwright.cli", "serve", "--mask", f"--root={root}", f"--mapping={tmp_path / 'map.json'}"]
    environment = {"TAGWRIGHT_CACHE": str(tmp_path / "cache"), "PYTHONPATH": ":".join(sys.path)}

    async def ask():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=environment)) as client:
            calls = [{"path": ".", "model": "crf"}, {"Ingrid Vasquez": 1}]
            return [await client.call_tool("find_entities", call) for call in calls]

    found, refused = asyncio.run(ask())
    assert (found.is_error, refused.is_error, leaks(f"{found} {refused}")) == (False, True, [])
    assert "Ingrid Vasquez" in Masker(mapping=tmp_path / "map.json").restore(found.content[0].text)
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file() and b"<PER_" in path.read_bytes()]


@pytest.mark.parametrize(
    ("flags", "advice"),
    [(["--mapping", "m.json"], "Add --mask"), (["--mask", "--http", "--workers", "2"], "one worker")],
)
def test_options_that_cannot_work_are_refused(cli, flags, advice):
    assert advice in cli("serve", *flags, fails=True).stderr


def test_an_agents_model_sees_only_placeholders(cli, http_mock, completion, root):
    def answer(path, body):
        *_, last = body["messages"]
        if last["role"] == "tool":
            return completion(last["content"].splitlines()[-1])
        person, file = re.search(r"about (\S+) in (.+)\?", last["content"]).groups()
        call = {"name": "read_text", "arguments": json.dumps({"path": file, "about": person})}
        return completion(finish="tool_calls", tool_calls=[{"id": "c", "function": call}])

    llm = http_mock(answer)
    request = "What is said about Okonkwo in Rasmus Lindqvist/ingrid_vasquez.txt?"
    done = cli("agent", request, "--mask", "--root", root, "--model", "crf", "--llm", "m", "--base-url", llm.url)
    assert leaks(json.dumps(llm.seen)) == []
    assert "Okonkwo liked the warm soup" in done.stdout
    assert "Vasquez was a kind host" in done.stdout
