"""How OpenAI-compatible providers differ. Each mock has one provider's behaviour, and none of its names."""

import json
import os
import socketserver
import threading
from types import SimpleNamespace

import pytest

from tagwright.demos import SAMPLES
from tagwright.prompts.llm import client
from tagwright.prompts.llm.cache import ReplyCache
from tagwright.prompts.llm.client import CachedClient
from tagwright.prompts.llm.endpoint import Endpoint
from tagwright.prompts.llm.messages import Request

SIGNATURE = {"google": {"thought_signature": "abc"}}


def with_usage(reply, **usage):
    reply[1]["usage"] |= usage
    return reply


def error(status, message, **fields):
    return status, {"error": {"message": message, **fields}}


def is_first(body):
    return body["messages"][-1]["content"].startswith("They")


def test_a_providers_own_fields_go_back_with_the_turn_even_from_the_cache(http_mock, completion, tmp_path):
    call = {"id": "1", "type": "function", "function": {"name": "f", "arguments": "{}"}, "extra_content": SIGNATURE}
    server = http_mock(lambda path, body: completion(tool_calls=[call | {"index": 0}], reasoning_content="Hm", audio=1))
    cached = CachedClient(Endpoint(llm="m", base_url=server.url), ReplyCache(tmp_path))
    first = Request(messages=[{"role": "user", "content": "Hi"}], max_output_tokens=9)
    cached.ask(first)
    cached.ask(Request(messages=[*first.messages, cached.ask(first).as_message()], max_output_tokens=9))
    _, second = server.seen
    turn = {"role": "assistant", "content": "", "reasoning_content": "Hm", "tool_calls": [call]}
    assert second["body"]["messages"][1] == turn


@pytest.mark.parametrize("details", [None, {"reasoning_tokens": 500}])
def test_reasoning_that_only_the_total_counts_is_priced(run, http_mock, completion, right_answer, details):
    usage = {"total_tokens": 610, "completion_tokens_details": details}
    server = http_mock(lambda path, body: with_usage(completion(right_answer(body)), **usage))
    (row,) = run("--price", "0,1", "--limit", 1, server=server).systems
    assert (row["output_tokens"], row["reasoning_tokens"], row["cost_usd"]) == (510, 500, pytest.approx(510e-6))


@pytest.mark.parametrize(("fragment", "usage"), [("They/PR", {"total_tokens": 190}), ("<think>So", {}), ("", {})])
def test_a_model_that_thinks_up_its_limit_is_given_room(run, http_mock, completion, right_answer, fragment, usage):
    def answer(path, body):
        if body["max_tokens"] > 5000:
            return completion(right_answer(body))
        return with_usage(completion(fragment, "length"), **usage)

    server = http_mock(answer)
    first, again = (run("--concurrency", 1, server=server).systems[0] for _ in range(2))
    assert (first["accuracy"], again["output_tokens"], len(server.seen)) == (1, first["output_tokens"], 9)


@pytest.mark.parametrize("flags", [[], ["--max-output-tokens", 50]])
def test_a_model_that_never_stops_thinking_gets_no_score(run, http_mock, completion, flags):
    server = http_mock(lambda path, body: with_usage(completion("They", "length"), total_tokens=160))
    done = run(*flags, "--price", "1,1", server=server, fails=True)
    assert (done.systems[0]["accuracy"], "raise --max-output-tokens" in done.stderr) == (None, True)
    assert done.systems[0]["cost_usd"] == pytest.approx(160e-6 * len(server.seen))


def test_a_providers_failure_in_a_200_is_billed_and_not_cached(run, http_mock, completion, right_answer):
    broken = [True]

    def answer(path, body):
        reply = completion("They/", "error") if broken and is_first(body) else completion(right_answer(body))
        return with_usage(reply, cost=0.01)

    server = http_mock(answer)
    (row,) = run(server=server, fails=True).systems
    assert (row["statuses"], row["cost_usd"]) == ({"failed": 1, "answered": 7}, pytest.approx(0.01 * len(server.seen)))
    broken.clear()
    server.seen.clear()
    (row,) = run(server=server).systems
    assert (row["accuracy"], row["price_source"], len(server.seen)) == (1, "the endpoint's own charges", 1)


@pytest.mark.parametrize(
    ("rejection", "status"),
    [
        (error(403, "This model requires moderation. Your input was flagged.", code=403), "refused"),
        (error(400, "The response was filtered.", param="prompt", code="content_filter"), "refused"),
        (error(400, "Failed to generate JSON.", code="json_validate_failed", failed_generation="{"), "unreadable"),
        (error(400, "Failed to call a function.", code="tool_use_failed", failed_generation="<f>"), "unreadable"),
    ],
)
def test_an_error_about_one_prompt_is_a_wrong_answer(run, http_mock, completion, right_answer, rejection, status):
    server = http_mock(lambda path, body: rejection if is_first(body) else completion(right_answer(body)))
    (row,) = run("--concurrency", 1, "--price", "1,1", server=server).systems
    assert (row["statuses"], row["sentence_accuracy"], len(server.seen)) == ({status: 1, "answered": 7}, 7 / 8, 8)
    assert row["cost_usd"] > 7 * 110e-6


@pytest.mark.parametrize(
    "message",
    [
        "This model's maximum context length is 4096 tokens. However, you requested {total} tokens "
        "(700 in the messages, {limit} in the completion).",
        "'max_tokens' or 'max_completion_tokens' is too large: {limit}. This model's maximum context length is 4096 "
        "tokens and your request has 700 input tokens ({limit} > 4096 - 700).",
        "This model's maximum context length is 4096 tokens. However, you requested {limit} output tokens and your "
        "prompt contains at least 1 input tokens.",
        "max_tokens is too large: {limit}. This model supports at most 3,000 completion tokens.",
        "max_tokens: {limit} > 3000, which is the maximum allowed number of output tokens for model-20241022",
    ],
)
def test_an_output_limit_that_is_too_large_is_lowered(run, http_mock, completion, right_answer, message):
    def answer(path, body):
        limit = body["max_tokens"]
        if 700 + limit > 4096:
            return error(400, message.format(limit=limit, total=700 + limit), param="max_tokens")
        return completion(right_answer(body))

    server = http_mock(answer)
    assert run("--reasoning-effort", "low", "--limit", 2, server=server).systems[0]["accuracy"] == 1
    assert server.seen[-1]["body"]["max_tokens"] >= 2000


def test_a_prompt_past_the_context_fails_alone(run, http_mock, completion, right_answer):
    too_long = error(400, "The maximum context length is 512 tokens (600 in the messages).", param="input_tokens")
    server = http_mock(lambda path, body: too_long if is_first(body) else completion(right_answer(body)))
    done = run("--concurrency", 1, server=server, fails=True)
    assert (done.systems[0]["statuses"], "context" in done.stderr) == ({"failed": 1, "answered": 7}, True)


def test_a_prompt_that_the_server_cut_is_not_scored_or_cached(run, http_mock, completion, right_answer):
    context = [1024]

    def answer(path, body):
        tokens = sum(len(message["content"]) // 3 for message in body["messages"])
        return with_usage(completion(right_answer(body)), prompt_tokens=min(tokens, context[0]))

    server = http_mock(answer)
    flags = ["--train", SAMPLES / "pos-long-model-labelled.txt", "--shots", 0, "--shots", 60, "--limit", 2]
    done = run(*flags, server=server, fails=True)
    assert [row["accuracy"] for row in done.systems] == [1, None]
    assert "cut the prompt to 1,024 tokens" in done.stderr
    context[0] = 8192
    assert [row["accuracy"] for row in run(*flags, server=server).systems] == [1, 1]


@pytest.mark.parametrize(
    ("wrapping", "enforced"), [("{}", True), ("```json\n{}\n```", False), ("Here you are: {}", False)]
)
def test_a_schema_is_called_enforced_only_if_the_replies_bear_it_out(
    run, http_mock, completion, right_answer, wrapping, enforced
):
    def answer(path, body):
        tags = [pair.rpartition("/")[2] for pair in right_answer(body).split()]
        return completion((wrapping if is_first(body) else "{}").format(json.dumps({"tags": tags})))

    (row,) = run("--format", "json", server=http_mock(answer)).systems
    assert (row["accuracy"], row["schema_enforced"]) == (1, enforced)


def test_a_list_of_the_wrong_length_shows_that_no_schema_held(run, http_mock, completion):
    server = http_mock(lambda path, body: completion('{"tags": ["NOUN"]}'))
    assert run("--format", "json", server=server).systems[0]["schema_enforced"] is False


@pytest.mark.parametrize(("status", "fields"), [(400, {}), (400, {"param": "seed"}), (200, {})])
def test_an_endpoints_escape_codes_do_not_reach_the_terminal(run, http_mock, status, fields):
    server = http_mock(lambda path, body: error(status, "bad \x1b]0;title\x07 \x9b2J news", **fields))
    done = run("--limit", 1, server=server, fails=True)
    assert "news" in done.stderr
    assert not set(done.stdout + done.stderr) & {"\x1b", "\x07", "\x9b"}


@pytest.mark.parametrize(
    ("llm", "flags", "on_premise", "priced"),
    [
        ("gpt-4o-mini", [], False, True),
        ("gpt-oss:120b-cloud", [], False, False),
        ("my-alias", [], None, False),
        ("deepseek-r1", [], None, False),
        ("my-alias", ["--llm-on-premise"], True, False),
        ("deepseek-r1:1.5b", [], True, False),
    ],
)
def test_loopback_says_neither_where_a_model_runs_nor_its_price(run, oracle, llm, flags, on_premise, priced):
    done = run("--on-premise", "--limit", 1, *flags, server=oracle, llm=llm)
    (row,) = done.systems
    assert (row["on_premise"], row["cost_usd"] is not None) == (on_premise, priced)
    assert bool(done.verdict["excluded"]) == (not on_premise)


def test_a_wait_in_the_body_of_a_429_is_granted_more_than_once(run, http_mock, completion, right_answer, monkeypatch):
    waits = []
    monkeypatch.setattr(client, "time", SimpleNamespace(sleep=waits.append, monotonic=lambda: 1 + sum(waits)))
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "39s"}]
    limited = 429, [error(429, "You exceeded your current quota.", code=429, details=details)[1]]
    server = http_mock(lambda path, body: limited if len(waits) < 2 else completion(right_answer(body)))
    assert run("--limit", 1, server=server).systems[0]["accuracy"] == 1
    assert waits == [39, 39]


@pytest.mark.parametrize(
    ("llm", "flags", "sent"),
    [("google/gemini-3.1-pro", [], None), ("gemini-3-flash", ["--temperature", 0], 0), ("gemini-2.5-flash", [], 0)],
)
def test_a_model_that_needs_its_own_temperature_keeps_it(run, oracle, llm, flags, sent):
    run("--limit", 1, *flags, server=oracle, llm=llm)
    assert oracle.seen[0]["body"].get("temperature") == sent


@pytest.mark.parametrize(("llm", "status", "refusals"), [("m", 400, 1), ("m", 500, 1), ("gemini-2.5-flash", 400, 0)])
def test_a_schema_loses_item_counts_that_are_refused(run, http_mock, completion, right_answer, llm, status, refusals):
    def answer(path, body):
        if "maxItems" in json.dumps(body):
            return error(status, "Request contains an invalid argument.")
        return completion(json.dumps({"tags": [pair.rpartition("/")[2] for pair in right_answer(body).split()]}))

    server = http_mock(answer)
    (row,) = run("--format", "json", "--concurrency", 1, server=server, llm=llm).systems
    assert (row["accuracy"], len(server.seen), row["failed_requests"]) == (1, 8 + refusals, status == 500)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"code": "Client specified an invalid argument", "error": "Incorrect API key provided: xa***."}, "the key"),
        ([{"error": {"code": 400, "message": "API key not valid. Please pass a valid API key."}}], "the key"),
        ({"error": {"message": "Your credit balance is too low to access the API."}}, "no credit"),
    ],
)
def test_a_400_for_a_wrong_key_or_no_credit_stops_at_once(run, http_mock, body, message):
    server = http_mock(lambda path, _: (400, body))
    assert message in run("--format", "json", "--concurrency", 1, server=server, fails=True).stderr
    assert len(server.seen) == 1


def test_an_endpoint_that_points_to_responses_is_asked_there(run, http_mock, right_answer):
    def answer(path, body):
        if path != "/responses":
            return error(400, "Function tools with reasoning_effort are not supported. Use /v1/responses.", param="x")
        return 200, {"output": [{"type": "message", "content": [{"type": "output_text", "text": right_answer(body)}]}]}

    server = http_mock(answer)
    assert (run("--concurrency", 1, server=server).systems[0]["accuracy"], len(server.seen)) == (1, 9)
    assert "--api responses" in run("--api", "chat", server=server, out="chat", fails=True).stderr


def test_requests_go_through_a_socks_proxy(run, oracle, monkeypatch):
    class Proxy(socketserver.StreamRequestHandler):
        """Agrees to any destination, and answers as the mock does."""

        def handle(self):
            self.request.recv(3)
            self.request.sendall(b"\5\0")
            destinations.append(self.request.recv(300))
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            oracle.RequestHandlerClass(self.request, self.client_address, oracle)

    destinations = []
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(Endpoint, "on_loopback", False)  # loopback is never proxied
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        assert (run("--limit", 1, server=oracle).systems[0]["accuracy"], len(destinations)) == (1, 1)
    monkeypatch.setenv("ALL_PROXY", "socks4://me:secret@127.0.0.1:1")
    complaint = run(server=oracle, out="other", fails=True).stderr
    assert ("socks5://" in complaint, "secret" in complaint) == (True, False)
