import html
import json
import os
import re
import subprocess

from tagwright.evals.agent.questions import make_questions
from tagwright.tagging.corpus import read_corpus

HOSTILE = "</script><img/src=x/onerror=document.title='owned'>"
# Drives the filters as a reader would, and leaves what it saw in the page.
PROBE = """<script>
const seen = [], set = (id, value) => {
  const control = document.getElementById(id);
  control.value = value;
  control.dispatchEvent(new Event("input"));
  seen.push(document.querySelectorAll(".sentence").length);
};
set("show", "all"); set("show", "wrong"); set("system", "crf");
set("system", ""); set("show", "all"); set("search", "onerror");
const first = document.querySelector(".sentence").textContent;
document.body.dataset.seen = JSON.stringify([seen, document.images.length, document.title, first]);
</script>"""


def test_the_report_filters_in_a_browser_and_shows_text_as_text(cli, need, http_mock, completion, tmp_path):
    browser = need("TAGWRIGHT_CHROMIUM", "the path of Chromium")
    (tmp_path / "gold.tsv").write_text(f"They\tPRON\nsleep\tVERB\n\nWe\tPRON\nran\tVERB\n\n{HOSTILE}\tINTJ\n")
    server = http_mock(lambda path, body: completion(f"They/PRON sleep/VERB\n{HOSTILE}"))
    cli(
        "eval",
        "--data",
        tmp_path / "gold.tsv",
        "--model",
        "crf",
        "--llm",
        "<b>m",
        "--base-url",
        server.url,
        "--out",
        tmp_path,
    )
    page = tmp_path / "report.html"
    page.write_text(page.read_text().replace("</body>", f"{PROBE}</body>"))
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    dom = subprocess.run(
        [browser, *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", page.as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
    ).stdout
    seen, images, title, shown = json.loads(html.unescape(re.search('data-seen="(.*?)"', dom)[1]))
    assert (seen, images, title) == ([3, 2, 1, 2, 3, 1], 0, "Prompt or tag?")
    assert HOSTILE in shown
    assert "<b>m" not in dom.partition('id="data"')[0].replace('value="<b>m', "")
    assert dom.index("Recommendation") < dom.index("leaderboard")


def test_agent_questions_accept_right_answers_and_reject_lazy_ones(corpus):
    pos, ner = (
        read_corpus(corpus("ud-en-ewt", "dev"), "upos"),
        read_corpus(corpus("uner-en-ewt", "dev"), "ner"),
    )
    for question in make_questions(pos, ner, 40, seed=0):
        right = f"They are: {', '.join(question.wanted)}."
        assert question.is_answered_by(right)
        assert question.is_answered_by(f'In "{question.text}": {right}')
        assert not question.is_answered_by(question.text)
        assert not question.is_answered_by(" ".join(question.wanted | question.traps))


def test_the_agent_eval_scores_both_arms(cli, corpus, http_mock, completion, tmp_path):
    def answer(path, body):
        last = body["messages"][-1]
        if "tools" not in body or last["role"] == "tool":
            return completion(re.sub(r"model=.*|/\w+ [\d-]*", " ", last["content"]) if "tools" in body else "No idea.")
        function = {
            "name": "find_entities",
            "arguments": json.dumps({"text": last["content"].partition("Text: ")[2] or "x"}),
        }
        return completion(tool_calls=[{"id": "c", "function": function}])

    cli("eval-agent", "--llm", "m", "--base-url", http_mock(answer).url, "--questions", 8, "--out", tmp_path)
    alone, helped = json.loads((tmp_path / "agent-results.json").read_text())["arms"]
    assert (alone["success"], helped["right_tool"], helped["valid_arguments"], helped["input_tokens"]) == (
        0,
        0.5,
        1,
        1600,
    )
    assert 0 < helped["success"] <= 0.5
    assert "find_entities" in (tmp_path / "agent-report.html").read_text()


def test_the_agent_eval_gives_nothing_for_a_result_with_no_answer(cli, corpus, http_mock, completion, tmp_path):
    def answer(path, body):
        text = body["messages"][1]["content"].partition("Text: ")[2] or "x"
        function = {"name": "find_entities", "arguments": json.dumps({"text": text})}
        return completion(tool_calls=[{"id": "c", "function": function}]) if "tools" in body else completion("")

    cli("eval-agent", "--llm", "m", "--base-url", http_mock(answer).url, "--questions", 8, "--out", tmp_path)
    _, helped = json.loads((tmp_path / "agent-results.json").read_text())["arms"]
    assert (helped["success"], helped["valid_arguments"]) == (0, 1)
