import json

import pytest

from tagwright.demos import SAMPLES


@pytest.fixture
def agent(cli, http_mock, completion, tmp_path):
    """The real server and tools, with a model that says what the script says."""

    def run(script, *flags, asked="Go", fails=False):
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
            asked,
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


def offered(body, tool):
    (function,) = (each["function"] for each in body["tools"] if each["function"]["name"] == tool)
    return set(function["parameters"]["properties"])


def test_a_local_model_is_offered_an_argument_once_an_error_names_it(agent):
    _, _, sent = agent([[("tag_pos", '{"text": "नमस्ते दुनिया"}')], "Hindi."])
    assert offered(sent[0], "tag_pos") == {"text", "path", "keep", "offset"}
    assert "lang" in offered(sent[1], "tag_pos")
    _, _, sent = agent(["Nothing."], "--arguments", "all")
    assert {"lang", "confidence"} < offered(sent[0], "tag_pos")


def test_a_request_for_opinions_puts_their_tool_first(agent):
    firsts = [agent(["Done."], asked=asked)[2][0]["tools"][0] for asked in ("Who?", "The sentiment of each noun?")]
    assert [each["function"]["name"] for each in firsts] == ["find_entities", "describe_nouns"]


def test_a_result_that_is_copied_back_is_not_the_answer(agent):
    done, trace, sent = agent([[NOUNS], "<tool_response>model=bilstm\nbattery x4</tool_response>", "Batteries."])
    assert (done.stdout, trace["ending"], "tools" in sent[2]) == ("Batteries.\n", "repeated", False)


def test_a_miswritten_call_gets_one_more_try(agent):
    done, _, sent = agent(["<tool_call>[{", "<tool_call>[{", "Nothing."])
    assert "not valid JSON" in sent[1]["messages"][-1]["content"]
    assert (done.stdout, "tools" in sent[2]) == ("Nothing.\n", False)


@pytest.mark.parametrize(
    ("asked", "text", "path", "expected"),
    [
        ("Who is in: Anna Berg left.", "Anna Berg left", "path/to/file.txt", "Anna Berg/PER"),
        ("Who is in this text? Anna Berg left.", "Anna Berg left.", "text", "Anna Berg/PER"),
        ("Who is in articles?", "A sample text.", "/home/user/articles", "articles/bank.txt:1"),
        ("Who is in: Anna Berg left.", "Anna Berg left", ".", "Anna Berg/PER"),
        ("Who is in: Anna Berg wrote articles.", "Anna Berg wrote articles.", "articles", "Anna Berg/PER 0-9"),
        ("Who?", "Anna Berg left.", "articles", "not both"),
    ],
)
def test_of_text_and_path_the_one_that_the_request_holds_is_read(agent, asked, text, path, expected):
    _, trace, sent = agent([[("find_entities", json.dumps({"text": text, "path": path}))], "Done."], asked=asked)
    told = sent[1]["messages"][-1]["content"]
    assert expected in told
    assert told.startswith(trace["steps"][0]["calls"][0]["note"] or "Error: ")
