import json

import pytest

from tagwright.prompts.agent import loop
from tagwright.server.app import TagwrightServer
from tagwright.tools import Workspace


@pytest.fixture
def evaluate(cli, corpus, monkeypatch, tmp_path):
    def server_in_this_process(profile, roots, models):
        return TagwrightServer(Workspace(roots, default_models=models))

    monkeypatch.setattr(loop, "server_parameters", server_in_this_process)

    def run(server, questions=8, fails=False, profile="standard"):
        flags = ["--model", "crf", "--questions", questions, "--concurrency", 1, "--out", tmp_path]
        return cli("eval-agent", "--llm", "m", "--base-url", server.url, "--profile", profile, *flags, fails=fails)

    return run


def entities_call(text):
    return [{"id": "c", "function": {"name": "find_entities", "arguments": json.dumps({"text": text})}}]


def read(folder):
    lines = (folder / "agent-samples.jsonl").read_text().splitlines()
    return json.loads((folder / "agent-results.json").read_text()), list(map(json.loads, lines))


def test_the_arms_are_scored_and_each_failure_is_explained(evaluate, http_mock, completion, tmp_path):
    def answer(path, body):
        """With tools it lists the people that find_entities gives, whatever the question."""
        last = body["messages"][-1]
        if "tools" not in body:
            return completion("It is Zorblax.")
        if last["role"] == "tool":
            return completion(
                ", ".join(line.partition("/PER")[0] for line in last["content"].split("\n") if "/PER" in line)
            )
        text = last["content"].partition("Text: ")[2]
        return completion(tool_calls=entities_call(text)) if text else completion("<b>None</b>")

    evaluate(http_mock(answer), questions=6)
    results, samples = read(tmp_path)
    alone, helped, _ = results["arms"]
    assert alone["success"] == 0
    assert {kind for kind, share in helped["by_kind"].items() if share} == {"people"}
    # Three kinds need find_entities on a text, and one needs no tool.
    assert (helped["right_tool"], helped["valid_arguments"]) == (4 / 6, 1)
    assert all(bool(sample["why_wrong"]) != sample["success"] for sample in samples)

    page = (tmp_path / "agent-report.html").read_text()
    for said in ("It invents “Zorblax”", "No tool was called.", "The results of find_entities", "tagwright eval-agent"):
        assert said in page
    assert "<b>None" not in page


def test_a_result_with_no_answer_earns_nothing(evaluate, http_mock, completion, tmp_path):
    def answer(path, body):
        text = body["messages"][1]["content"].partition("Text: ")[2]
        return completion(tool_calls=entities_call(text)) if "tools" in body else completion("")

    evaluate(http_mock(answer), questions=4)
    results, samples = read(tmp_path)
    assert (results["arms"][1]["success"], results["arms"][1]["valid_arguments"]) == (0, 1)
    assert samples[7]["why_wrong"][0] == "The model repeated itself and never answered."


def test_a_stopped_run_resumes_and_a_longer_one_asks_only_what_is_new(evaluate, http_mock, completion):
    def answer(path, body):
        if len(server.seen) == 7:
            return 400, {"error": {"message": "out of memory"}}
        return completion("No idea.")

    server = http_mock(answer)
    assert "finished replies are kept" in evaluate(server, questions=4, fails=True).stderr
    evaluate(server, questions=6)
    assert len(server.seen) == 2 * 6 + 1 + 1  # one failed, and one question has a file to withhold
    prefixes = {json.dumps([each["body"]["messages"][0], each["body"].get("tools")]) for each in server.seen}
    assert len(prefixes) == 2


def test_a_small_models_call_is_run_even_in_the_wrong_tags(evaluate, http_mock, completion, tmp_path):
    def answer(path, body):
        call = json.dumps({"type": "function", "function": {"name": "tag_pos", "arguments": {"text": "Dogs bark."}}})
        is_first_step = "tools" in body and body["messages"][-1]["role"] == "user"
        return completion(f"<tools>\n{call}\n</tool_call>" if is_first_step else "Dogs.")

    evaluate(http_mock(answer), questions=1, profile="small")
    trace = read(tmp_path)[1][1]["trace"]
    assert "Dogs/NOUN" in trace["steps"][0]["calls"][0]["result"]
    assert trace["answer"] == "Dogs."
