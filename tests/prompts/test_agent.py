import json

import pytest

from tagwright.demos import SAMPLES


@pytest.fixture
def agent(cli, http_mock, completion, tmp_path):
    """The real server and tools, with a model that says what the script says."""

    def run(script, *flags, fails=False):
        replies = iter(script)

        def answer(path, body):
            said = next(replies)
            if isinstance(said, str):
                return completion(said)
            calls = [
                {"id": f"c{at}", "function": {"name": name, "arguments": arguments}}
                for at, (name, arguments) in enumerate(said)
            ]
            return completion(finish="tool_calls", tool_calls=calls)

        server = http_mock(answer)
        done = cli(
            "agent",
            "Go",
            "--llm",
            "m",
            "--base-url",
            server.url,
            "--root",
            SAMPLES,
            "--trace",
            tmp_path / "t.json",
            *flags,
            fails=fails,
        )
        return done, json.loads((tmp_path / "t.json").read_text()), [each["body"] for each in server.seen]

    return run


NOUNS = ("describe_nouns", '{"path": "reviews.csv"}')


def test_every_fault_in_parallel_calls_is_told_to_the_model(agent):
    calls = [NOUNS, ("tag_pos", '{"text": '), ("shell", "{}"), ("tag_pos", '{"path": "../tour.py"}')]
    done, trace, sent = agent([calls, "The battery is liked."])
    results = [each["content"] for each in sent[1]["messages"] if each["role"] == "tool"]
    for result, expected in zip(
        results, ["battery x4", "not a JSON object", "Unknown tool", "outside the folders"], strict=True
    ):
        assert expected in result
    assert (done.stdout, trace["usage"]["input_tokens"]) == ("The battery is liked.\n", 200)
    assert "describe_nouns" in done.stderr


def test_a_repeated_call_is_noticed_and_an_answer_is_drawn_from_its_result(agent):
    done, trace, sent = agent([[NOUNS], [NOUNS], "Batteries."])
    assert (done.stdout, trace["ending"], "tools" in sent[2]) == ("Batteries.\n", "repeated", False)
    assert "battery x4" in sent[2]["messages"][-1]["content"]


def test_the_step_limit_keeps_a_step_for_the_answer(agent):
    script = [[("tag_pos", json.dumps({"text": text}))] for text in "ab"]
    _, trace, sent = agent([*script, "Letters."], "--max-steps", 3)
    assert (trace["ending"], trace["answer"], len(sent)) == ("step_limit", "Letters.", 3)


def test_the_cost_limit_stops_before_it_is_passed(agent):
    _, trace, sent = agent([[NOUNS]], "--price", "0,1000", "--max-cost", 1.005)
    assert (trace["ending"], len(sent)) == ("cost_limit", 1)
    assert "battery x4" in trace["answer"]


def test_responses_gets_its_own_items_back(cli, http_mock):
    items = [
        {"type": "reasoning", "encrypted_content": "x"},
        {"type": "function_call", "call_id": "c", "name": "list_models", "arguments": "{}"},
    ]
    outputs = iter([items, [{"type": "message", "content": [{"type": "output_text", "text": "Done."}]}]])
    server = http_mock(lambda path, body: (200, {"output": next(outputs)}))
    assert cli("agent", "Go", "--llm", "m", "--base-url", server.url, "--api", "responses").stdout == "Done.\n"
    *_, reasoning, call, result = server.seen[1]["body"]["input"]
    assert ([reasoning, call], result["call_id"], "crf" in result["output"]) == (items, "c", True)
