import asyncio
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import PromptReference, ResourceTemplateReference

STORED = Path(__file__).parents[1] / "stored" / "format-1"
CALLS = {
    "tag_pos": ({"text": "They book rooms."}, "book/VERB"),
    "find_entities": ({"text": "We met Anna Berg."}, "Anna Berg/PER 7-16"),
    "find_phrases": ({"text": "An old hotel.", "pattern": "ADJ NOUN"}, "old hotel x1"),
    "describe_nouns": ({"text": "The screen is dull."}, "screen x1: dull x1"),
    "read_text": ({"text": "We met Anna Berg. It rained.", "about": "Berg"}, "We met Anna Berg."),
    "explain_tag": ({"text": "I can book it.", "word": "book", "model": "crf"}, "is VERB"),
    "viterbi": (
        {"observations": ["x"], "start": {"A": 0.5}, "transitions": {}, "emissions": {"A": {"x": 0.5}}},
        "A=0.25",
    ),
    "list_models": ({}, "crf task=upos lang=en accuracy=0.9"),
}


@pytest.fixture
def session(serve_command):
    def run(conversation, *flags, **options):
        async def main():
            arguments = [*serve_command[1:], *map(str, flags)]
            async with Client(
                StdioServerParameters(command=serve_command[0], args=arguments, env=dict(os.environ)),
                **options,
            ) as client:
                return await conversation(client)

        return asyncio.run(main())

    return run


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}])
def test_every_tool_answers_in_both_forms(session, options):
    async def conversation(client):
        listed = (await client.list_tools()).tools
        return listed, {name: await client.call_tool(name, arguments) for name, (arguments, _) in CALLS.items()}

    listed, results = session(conversation, **options)
    assert {tool.name for tool in listed if tool.annotations.read_only_hint and tool.output_schema} == set(CALLS)
    for name, (_, expected) in CALLS.items():
        assert expected in results[name].content[0].text
        assert results[name].structured_content.keys() & {"model", "models"}


def test_resources_prompts_and_completions(session, tmp_path):
    (tmp_path / "reviews.csv").touch()

    async def conversation(client):
        texts = {
            str(each.uri): (await client.read_resource(each.uri)).contents[0].text
            for each in (await client.list_resources()).resources
        }
        prompt = await client.get_prompt("review_opinions", {"path": "reviews.csv"})
        template = ResourceTemplateReference(type="ref/resource", uri="tagwright://tagsets/{name}")
        tagsets = await client.complete(template, {"name": "name", "value": "x"})
        paths = await client.complete(
            PromptReference(type="ref/prompt", name="who_and_what"), {"name": "path", "value": "re"}
        )
        return texts, prompt.messages[0].content.text, tagsets.completion.values + paths.completion.values

    texts, prompt, completions = session(conversation, "--root", tmp_path)
    assert "NNS\tplural noun\tcats" in texts["tagwright://tagsets/xpos"]
    assert json.loads(texts["tagwright://models/crf-upos-en"])["family"] == "crf"
    assert "describe_nouns" in prompt
    assert completions == ["xpos", "reviews.csv"]


def test_an_offered_model_serves_and_a_damaged_one_harms_nothing(session, tmp_path):
    good, bad = (shutil.copytree(STORED / "crf", tmp_path / name) for name in ("mine", "broken"))
    (bad / "weights.safetensors").write_bytes(b"junk")

    async def conversation(client):
        return [
            await client.call_tool("tag_pos", {"text": "a\0b", "model": name})
            for name in ("broken", "mine", str(good), "other")
        ]

    broken, by_name, by_path, other = session(conversation, "--model", good, "--model", bad)
    assert broken.is_error
    assert "damaged" in broken.content[0].text
    assert by_name.structured_content["model"] == by_path.structured_content["model"] == "mine"
    assert "not offered" in other.content[0].text


def test_a_long_call_reports_progress_lets_others_by_and_stops_when_cancelled(session, tmp_path):
    (tmp_path / "long.txt").write_text("The old hotel was dull.\n\n" * 40_000)
    arguments = {"path": "long.txt", "pattern": "NOUN", "model": "bilstm"}

    async def conversation(client):
        async def share_done_at_first_report():
            reported = asyncio.get_running_loop().create_future()

            async def on_progress(done, total, message):
                if total and not reported.done():
                    reported.set_result(done / total)

            call = asyncio.create_task(client.call_tool("find_phrases", arguments, progress_callback=on_progress))
            await asyncio.wait([call, reported], return_when=asyncio.FIRST_COMPLETED)
            short = await client.call_tool("list_models", {})
            assert not call.done()
            assert not short.is_error
            call.cancel()
            return reported.result()

        first = await share_done_at_first_report()
        await asyncio.sleep(4)  # time enough to finish, had it not stopped
        return first, await share_done_at_first_report()

    first, second = session(conversation, "--root", tmp_path)
    assert first < second < 0.6


def test_bert_loads_without_holding_up_other_calls(session):
    async def conversation(client):
        slow = asyncio.create_task(client.call_tool("find_entities", {"text": "We met Anna Berg.", "model": "cascade"}))
        await client.call_tool("list_models", {})
        return slow.done(), (await slow).structured_content

    was_done, result = session(conversation)
    assert not was_done
    assert result["entities"][0]["text"] == "Anna Berg"
    assert (result["model"], sum(result["answered_by"].values())) == ("cascade", 1)


def test_bad_lines_neither_end_the_server_nor_reach_the_stream(serve_command):
    def message(number, method, **params):
        return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"

    with subprocess.Popen(
        serve_command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        client = {"name": "test", "version": "1"}
        server.stdin.write(message(1, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client))
        server.stdin.write('{"jsonrpc": "2.0", "method": "notifications/initialized"}\nprivate words\n')
        server.stdin.write(message(2, "tools/call", name="tag_pos", arguments={"text": "private \ud800"}))
        server.stdin.write(message(3, "tools/call", name="tag_pos", arguments={"text": "Hi"}))
        server.stdin.flush()
        last = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 3)
        rest, log = server.communicate()
    assert last["result"]["structuredContent"]["sentences"][0]["words"] == ["Hi"]
    assert all(json.loads(line)["jsonrpc"] for line in rest.splitlines())
    assert (server.returncode, "private" in log) == (0, False)


def test_only_the_chosen_tools_and_their_prompts_are_served(session, cli):
    async def conversation(client):
        tools, prompts = (await client.list_tools()).tools, (await client.list_prompts()).prompts
        return tools, prompts, await client.call_tool("tag_pos", {"text": "Hi"})

    tools, prompts, refused = session(conversation, "--tool", "find_phrases", "--tool", "describe_nouns")
    assert [tool.name for tool in tools] == ["find_phrases", "describe_nouns"]
    assert [prompt.name for prompt in prompts] == ["review_opinions"]
    assert refused.is_error
    assert "Unknown tool 'ner'" in cli("serve", "--http", "--tool", "ner", fails=True).stderr
