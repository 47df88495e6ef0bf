import pytest

from tagwright.prompts.llm.budget import Budget
from tagwright.prompts.llm.cache import ReplyCache
from tagwright.prompts.llm.client import CachedClient
from tagwright.prompts.llm.endpoint import Endpoint
from tagwright.prompts.tagging.labeller import entity_labeller
from tagwright.prompts.tagging.prompt import PromptSettings
from tagwright.prompts.tagging.types import parse_types

TYPES = parse_types(["DRUG = a medicine, such as x=y"])
REPLIES = {
    "take aspirin now": "take [aspirin](DRUG) now",
    "nothing to see": "nothing to see",
    "who knows": "I cannot help with that.",
    "ask Anna today": "ask [Anna](PER) today",
    "one two three four": "one two three",
}


@pytest.fixture
def labeller(http_mock, completion, tmp_path):
    def answer(path, body):
        return completion("\n".join(REPLIES[line] for line in body["messages"][-1]["content"].splitlines()))

    def make(limit_usd=None, **settings):
        endpoint = Endpoint(llm="m", base_url=make.server.url, rates={"input": 1, "output": 1})
        client = CachedClient(endpoint, ReplyCache(tmp_path), Budget(limit_usd))
        return entity_labeller(TYPES, client, PromptSettings(**settings))

    make.server = http_mock(answer)
    return make


def test_a_reply_that_finds_nothing_is_told_from_one_that_cannot_be_used(labeller):
    labelled = labeller().label([sentence.split() for sentence in REPLIES])
    assert [each.usable for each in labelled] == [True, True, False, False, False]
    assert [each.tags for each in labelled[:2]] == [["O", "B-DRUG", "O"], ["O", "O", "O"]]
    assert labelled[2].status == "unreadable"
    assert "DRUG = a medicine, such as x=y" in labeller.server.seen[0]["body"]["messages"][0]["content"]


def test_an_estimate_sends_nothing_and_knows_the_cache(labeller):
    sentences = [["take", "aspirin", "now"], ["nothing", "to", "see"]] * 2 + [["nothing", "to", "see"]]
    batched = labeller(batch=2)
    before = batched.estimate(sentences)
    assert (before.requests, before.cached, before.cost_usd > 0, labeller.server.seen) == (2, 0, True, [])
    assert [each.tags[1] for each in batched.label(sentences)] == ["B-DRUG", "O", "B-DRUG", "O", "O"]
    after = batched.estimate(sentences)
    assert (after.requests, after.cached, after.cost_usd, len(labeller.server.seen)) == (0, 2, 0, 2)


def test_the_cost_limit_leaves_sentences_unasked(labeller):
    (labelled,) = labeller(limit_usd=0.00001).label([["who", "knows"]])
    assert (labelled.status, labelled.usable, labeller.server.seen) == ("over_budget", False, [])
