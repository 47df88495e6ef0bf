import pytest

from tagwright import TagwrightError
from tagwright.demos import SAMPLES
from tagwright.prompts.llm.endpoint import Endpoint
from tagwright.prompts.llm.messages import Usage
from tagwright.prompts.llm.prices import PriceList
from tagwright.prompts.tagging.prompt import Prompt, PromptSettings
from tagwright.tagging.corpus import read_corpus
from tagwright.tagsets import UPOS, UPOS_CONVENTIONS

POOL = read_corpus(SAMPLES / "pos-examples-model-labelled.txt", "upos")


def prompt(**settings):
    return Prompt("upos", list(UPOS.values()), UPOS_CONVENTIONS, PromptSettings(**settings), POOL)


def test_the_fixed_part_comes_first_and_defines_the_tags():
    first, second = (prompt(shots=2).request([words]).messages for words in (["a"], ["b", "c"]))
    assert first[:-1] == second[:-1]
    assert [each["role"] for each in first] == ["system", *["user", "assistant"] * 2, "user"]
    assert all(f"{tag.name} = {tag.meaning}" in first[0]["content"] for tag in UPOS.values())


def test_the_nearest_example_stands_next_to_the_question():
    messages = prompt(shots=2, examples="nearest").request([["Two", "trains", "stop"]]).messages
    assert messages[-3]["content"] == "Yes , three trains stop there ."


def test_the_schema_fixes_the_number_of_tags():
    tags = prompt(format="json").request([["a"] * 70]).reply_schema["properties"]["tags"]
    assert tags["minItems"] == tags["maxItems"] == 70


def test_the_keyed_schema_spells_out_each_word_once():
    tags = prompt(format="keyed").request([["the", '"', "the", "the 2", "a\\b"]]).reply_schema["properties"]["tags"]
    assert tags["required"] == list(tags["properties"]) == ["the", "''", "the 2", "the_2", "a/b"]


def test_a_users_template_is_the_whole_prompt_and_text_is_not_evaluated(tmp_path):
    (tmp_path / "t").write_text("{{ tags|length }} tags for: {{ sentence }}")
    assert prompt(template=tmp_path / "t").request([["{{", "1+1", "}}"]]).messages == [
        {"role": "user", "content": "17 tags for: {{ 1+1 }}"}
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{{ tgas }}", "'tgas' is undefined"),
        ("{{ tags.__class__.__mro__ }}", "unsafe"),
        ("\n{% if", "line 2"),
    ],
)
def test_templates_are_strict_and_sandboxed(tmp_path, source, message):
    (tmp_path / "t").write_text(source)
    with pytest.raises(TagwrightError, match=message):
        prompt(template=tmp_path / "t").request([["a"]])


def test_prices_are_known_or_none():
    usage, url = Usage(input_tokens=1000, cached_tokens=400, output_tokens=100), "http://127.0.0.1:1/v1"
    assert PriceList(Endpoint(llm="gpt-4o-mini")).of_usage(usage) == pytest.approx(
        (600 * 0.15 + 400 * 0.075 + 100 * 0.6) / 1e6
    )
    assert PriceList(Endpoint(llm="gpt-4o-mini")).of_usage(None) is None
    assert PriceList(Endpoint(llm="mine", base_url=url)).of_usage(usage) is None
    assert PriceList(Endpoint(llm="mine", base_url=url, rates={"input": 1, "output": 2})).of_usage(
        usage
    ) == pytest.approx(0.0012)
