import json
import shutil
from pathlib import Path

import pytest

from tagwright.demos import SAMPLES
from tagwright.prompts.agent import loop
from tagwright.prompts.agent.calls import server_parameters
from tagwright.server.app import TagwrightServer
from tagwright.tools import Workspace


@pytest.fixture(autouse=True)
def _server_in_this_process(monkeypatch):
    """It starts in milliseconds, where a process takes seconds."""

    def server(profile, roots, models):
        return TagwrightServer(Workspace(roots, default_models=["crf"]))

    monkeypatch.setattr(loop, "server_parameters", server)


@pytest.fixture
def agent(cli, http_mock, completion, tmp_path):
    """The real server and tools, with a model that says what the script says."""

    def run(script, *flags, asked="Go", fails=False):
        replies = iter(script)

        def answer(path, body):
            said = next(replies)
            if callable(said):
                return said(body)
            if isinstance(said, str):
                return completion(said)
            calls = [
                {"id": f"c{at}", "function": {"name": name, "arguments": arguments}}
                for at, (name, arguments) in enumerate(said)
            ]
            return completion(finish="tool_calls", tool_calls=calls)

        server = http_mock(answer)
        flags = ["--base-url", server.url, "--root", SAMPLES, "--trace", tmp_path / "t.json", *flags]
        done = cli("agent", asked, "--llm", "m", *flags, fails=fails)
        return done, json.loads((tmp_path / "t.json").read_text()), [each["body"] for each in server.seen]

    return run


SMALL = ("--profile", "small")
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


@pytest.mark.parametrize(("flags", "one_sentence"), [((), False), (SMALL, True)])
def test_a_stuck_model_is_asked_to_answer_from_its_results_and_errors(agent, flags, one_sentence):
    done, trace, sent = agent([[NOUNS, ("tag_pos", '{"path": "lost.txt"}')], [NOUNS], "Batteries."], *flags)
    assert (done.stdout, trace["ending"], "tools" in sent[2]) == ("Batteries.\n", "repeated", False)
    instructions, question = (message["content"] for message in sent[2]["messages"])
    assert "battery x4" in question and "no file or folder 'lost.txt'" in question
    assert ("one sentence" in instructions) == one_sentence
    assert ("try --profile small" in done.stderr) == (flags != SMALL)


def test_the_step_limit_keeps_a_step_for_the_answer(agent):
    script = [[("tag_pos", json.dumps({"text": text}))] for text in "ab"]
    _, trace, sent = agent([*script, "Letters."], "--max-steps", 3)
    assert (trace["ending"], trace["answer"], len(sent)) == ("step_limit", "Letters.", 3)


def test_the_cost_limit_stops_before_it_is_passed(agent):
    done, trace, sent = agent([[NOUNS]], "--price", "0,1000", "--max-cost", 1.005, fails=True)
    assert (trace["ending"], len(sent), done.stdout) == ("cost_limit", 1, "")
    assert trace["steps"][0]["calls"][0]["result"] in done.stderr


@pytest.mark.parametrize(
    ("reply", "ending", "printed"),
    [
        ({}, "empty", ""),
        ({"refusal": "I cannot."}, "refused", ""),
        ({"text": "The batt", "finish": "length"}, "cut_off", "The batt\n"),
    ],
)
def test_no_whole_answer_exits_with_an_error(agent, completion, reply, ending, printed):
    done, trace, _ = agent([lambda body: completion(**reply)] * 2, "--max-output-tokens", 5, fails=True)
    assert (trace["ending"], done.stdout) == (ending, printed)


def test_thoughts_are_not_part_of_the_answer(agent):
    assert agent(["<think>No <tool_call> is needed.</think>\nFour."])[0].stdout == "Four.\n"


def test_gemini_and_deepseek_get_their_own_fields_back(agent, completion):
    signature = {"google": {"thought_signature": "abc"}}
    call = {"id": "c", "type": "function", "function": {"name": "list_models", "arguments": "{"}}
    call["extra_content"] = signature

    def second_step(body):
        turn = body["messages"][2]
        if turn.get("reasoning_content") != "Hm." or turn["tool_calls"][0].get("extra_content") != signature:
            return 400, {"error": {"message": "the assistant's turn lacks its signature or its reasoning"}}
        return completion("Done.")

    done, _, sent = agent([lambda body: completion(tool_calls=[call], reasoning_content="Hm."), second_step])
    assert (done.stdout, sent[1]["messages"][2]["tool_calls"][0]["function"]["arguments"]) == ("Done.\n", "{}")


def test_a_call_that_groq_rejects_is_told_to_the_model(agent):
    error = {"message": "Failed to call a function.", "code": "tool_use_failed", "failed_generation": "<function=x{"}
    done, _, sent = agent([lambda body: (400, {"error": error}), [NOUNS], "Batteries."])
    written, told = (message["content"] for message in sent[1]["messages"][-2:])
    assert (written, "nothing was run" in told, done.stdout) == ("<function=x{", True, "Batteries.\n")


def test_an_answer_to_a_conversation_that_the_server_cut_is_not_given(agent):
    done, trace, _ = agent(["Nobody."], asked="Who is named? " + "They went home again. " * 3000, fails=True)
    assert (done.stdout, trace["ending"], "larger context" in done.stderr) == ("", "failed", True)


def test_the_tools_use_the_users_model_for_its_own_task(agent, monkeypatch, tmp_path):
    monkeypatch.setattr(loop, "server_parameters", server_parameters)
    own = shutil.copytree(Path(__file__).parents[2] / "stored/format-1/baseline", tmp_path / "mine")
    calls = [("tag_pos", '{"text": "They book rooms."}'), ("find_entities", '{"text": "Anna Berg left."}')]
    _, trace, _ = agent([calls, "Done."], "--model", own, "--model", "hmm")
    assert [call["result"].split()[0] for call in trace["steps"][0]["calls"]] == ["model=mine", "model=hmm"]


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


def test_the_small_profile_offers_an_argument_once_an_error_names_it(agent):
    _, _, sent = agent([[("tag_pos", '{"text": "नमस्ते दुनिया"}')], "Hindi."], *SMALL)
    assert "lang" not in offered(sent[0], "tag_pos")
    assert "lang" in offered(sent[1], "tag_pos")


def test_a_model_on_this_machine_is_not_taken_for_a_small_one(agent):
    call = ("find_entities", '{"text": "Anna Berg left.", "path": "made-up.txt"}')
    _, trace, sent = agent([[call], "Done."], asked="Who is in: Anna Berg left.")
    assert {"lang", "confidence"} < offered(sent[0], "tag_pos")
    assert trace["steps"][0]["calls"][0]["outcome"] == "error"


def test_the_words_of_a_request_change_nothing_that_is_offered(agent):
    requests = ("Who left?", "Which car models do people praise, and why? Give the model and a limit.")
    plain, suggestive = (agent(["Done."], *SMALL, asked=asked)[2][0] for asked in requests)
    assert (plain["tools"], plain["messages"][0]) == (suggestive["tools"], suggestive["messages"][0])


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
    call = ("find_entities", json.dumps({"text": text, "path": path}))
    _, trace, sent = agent([[call], "Done."], *SMALL, asked=asked)
    told = sent[1]["messages"][-1]["content"]
    assert expected in told
    assert told.startswith(trace["steps"][0]["calls"][0]["note"] or "Error: ")
