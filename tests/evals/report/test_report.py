import html
import json
import os
import re
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import pytest

from tagwright import highlight
from tagwright.decoding.tables import decode_tables
from tagwright.decoding.trellis import trellis_svg
from tagwright.document import Document, Entity
from tagwright.evals.api import evaluate as run_eval
from tagwright.evals.report.charts import Point, scatter
from tagwright.evals.report.page import write_report
from tagwright.evals.results import read_run

HOSTILE = "</script><img/src=x/onerror=document.title='owned'>"
# crf gets the first two sentences right. The LLM gets only the first and the third.
GOLD = f"They\tPRON\nsleep\tVERB\n\nWe\tPRON\nran\tVERB\n\nsleeping\tSYM\n\n{HOSTILE}\tINTJ\n"
REPLIES = {"They": "They/PRON sleep/VERB", "We ran": "We/PRON ran/NOUN", "sleeping": "sleeping/SYM"}
# `choose` drives the filters as a reader would, and gives the numbers of the sentences that are then shown.
HELPERS = """
const shown = () =>
  [...document.querySelectorAll(".sentence > .note")].map((note) => +note.textContent.split(" ").pop());
const choose = (values) => {
  for (const [id, value] of Object.entries(values)) {
    Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event("input"));
  }
  return shown();
};
"""


@pytest.fixture
def in_browser(need, tmp_path):
    """Opens a page from disk, and gives the value of a JavaScript expression there."""
    browser = need("TAGWRIGHT_CHROMIUM", "the path of Chromium")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking".split()
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path / 'profile'}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")

    def evaluate(page, expression, address=""):
        probe = f"<script>{HELPERS} document.body.dataset.seen = JSON.stringify({expression});</script>"
        probed = tmp_path / "probed.html"
        probed.write_text(page.read_text("utf-8").replace("default-src 'none';", "") + probe, "utf-8")
        command = [browser, *flags, "--dump-dom", probed.as_uri() + address]
        dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
        return json.loads(html.unescape(re.search('data-seen="(.*?)"', dom)[1]))

    return evaluate


@pytest.fixture
def report(cli, http_mock, completion, tmp_path):
    def answer(path, body):
        asked = body["messages"][-1]["content"]
        return completion(next((reply for words, reply in REPLIES.items() if words in asked), HOSTILE))

    (tmp_path / "gold.tsv").write_text(GOLD)
    flags = ["--llm", "<b>m", "--base-url", http_mock(answer).url, "--price", "1,2", "--out", tmp_path]
    cli("eval", "--data", tmp_path / "gold.tsv", "--model", "crf", *flags)
    return tmp_path / "report.html"


def test_the_filters_work_in_a_browser_and_text_stays_text(report, in_browser):
    seen = in_browser(
        report,
        """{
          opened: shown(),
          other: choose({ show: "b-right" }),
          address: location.hash,
          wrong: choose({ other: "", show: "wrong" }),
          word: choose({ system: "", show: "all", search: "SLEEP" }),
          part: choose({ search: "lee" }),
          tag: choose({ search: "NOUN we" }),
          hostile: choose({ search: "INTJ" }) && document.querySelector(".sentence").textContent,
          exchange: [...document.querySelectorAll(".reply, .prompt")].map((each) => [each.className, !!each.open]),
          markup: [document.images.length, document.title],
        }""",
        address="#system=crf&other=" + read_run(report.parent)[0].systems[1].name + "&show=a-right",
    )
    assert (seen["opened"], seen["other"], seen["wrong"]) == ([2], [3], [3, 4])
    assert seen["address"].startswith("#system=crf&other=") and seen["address"].endswith("&show=b-right")
    assert (seen["word"], seen["part"], seen["tag"]) == ([1], [], [2])
    assert seen["exchange"] == [["reply", False], ["prompt", False]]
    assert HOSTILE in seen["hostile"]
    assert seen["markup"] == [0, "Prompt or tag?"]


def test_a_link_works_twice_and_filtering_keeps_the_reader_in_place(report, in_browser):
    seen = in_browser(
        report,
        """(() => {
          const link = document.querySelector(".tile a");
          const top = (id) => Math.round(byId(id).getBoundingClientRect().top);
          location.hash = link.hash;
          link.click();
          const clicked = [top("browser"), document.activeElement.id];
          byId("search").focus();
          const before = top("search");
          const found = choose({ search: "absent" });
          return { clicked, typed: [found, top("search") - before, document.activeElement.id] };
        })()""",
    )
    assert seen == {"clicked": [0, "browser"], "typed": [[], 0, "search"]}


def test_contractions_are_found_and_a_missed_entity_is_called_missed(tmp_path, in_browser):
    (tmp_path / "gold.txt").write_text("Bo/B-PER do/O n’t/O ski/O\n" + "We/O do/O\n" * 30)
    spans = {"Bo do n’t ski": [(0, 2, "MISC"), (10, 13, "SPORT")], "We do": [(0, 2, "PER")]}
    run_eval(data=tmp_path / "gold.txt", task="ner", system=spans.get, out=tmp_path)
    seen = in_browser(
        tmp_path / "report.html",
        """{
          focus: (byId("more").click(), document.activeElement.firstChild.textContent),
          found: choose({ search: "Don't" }),
          marks: [...document.querySelectorAll(".tag small")].map((each) => each.textContent),
        }""",
    )
    assert (seen["found"], seen["focus"]) == ([1], "gold.txt, sentence 26")
    assert seen["marks"] == ["PER", "✗ missed PER, gave MISC", "SPORT, not scored"]


def test_each_label_has_its_own_colour_and_the_least_sure_can_be_reached(tmp_path, in_browser):
    labels = ["PER", "ORG", "LOC", "DATE", *(f"my type {number}" for number in range(56))]
    entities = [Entity("x", label, 2 * at, 2 * at + 1, 1 - at / 100) for at, label in enumerate(labels)]
    document = Document("x " * len(labels), "m", "ner", [], entities)
    end = highlight.page_end(highlight.label_counts(document), "m", highlight.least_sure(document))
    (tmp_path / "page.html").write_text(highlight.PAGE_START + highlight.document_html(document) + end, "utf-8")
    marks, legend, reached = in_browser(
        tmp_path / "page.html",
        """[
          ...["main mark", "header mark"].map((marks) =>
            [...document.querySelectorAll(marks)].map((mark) => getComputedStyle(mark).backgroundColor)),
          (document.querySelector("header a").click(), document.querySelector(":target").textContent),
        ]""",
    )
    assert (marks == legend, len(set(marks)), reached) == (True, len(labels), "x my type 55 0.41")


def test_no_two_labels_of_a_trellis_overlap(tmp_path, in_browser):
    words = ["Donaudampfschifffahrtsgesellschaftskapitän", "மாணவர்களுக்கான", "ஒருங்கிணைப்பாளர்களை", "東京都庁舎", "😀" * 9]
    decoding = decode_tables("scores", words, dict.fromkeys(["A", "a name that goes on and on and on"], 1), {}, {})
    (tmp_path / "page.html").write_text(f'<meta charset="utf-8">{trellis_svg(decoding)}', "utf-8")
    boxes = in_browser(
        tmp_path / "page.html", '[...document.querySelectorAll("text")].map((text) => text.getBoundingClientRect())'
    )
    assert len(boxes) > 15
    for one, other in combinations(boxes, 2):
        beside = one["right"] <= other["left"] or other["right"] <= one["left"]
        assert beside or abs(one["top"] - other["top"]) >= 13


def test_the_page_opens_with_the_verdict_and_says_how_it_was_made(report):
    results, _ = read_run(report.parent)
    page = report.read_text("utf-8").partition('id="data"')[0]
    opening = html.unescape(page.partition('class="leaderboard"')[0])
    (dataset,) = results.datasets
    assert dataset.recommendation.prompt_against_tagger.text in opening
    for fact in (results.date[:10], results.tagwright, "tagwright eval --data"):
        assert fact in opening
    assert "<b>m" not in page

    by_tag = html.unescape(page.partition('class="by-tag"')[2].partition("</table>")[0])
    assert all(row.name in by_tag.partition("</thead>")[0] for row in results.systems)


def test_a_system_with_failed_requests_gets_no_rank(cli, http_mock, completion, tmp_path):
    def answer(path, body):
        if "They" in body["messages"][-1]["content"]:
            return completion("They/PRON sleep/VERB")
        return 400, {"error": {"message": "out of memory"}}

    (tmp_path / "gold.tsv").write_text(GOLD)
    flags = ["--model", "crf", "--llm", "m", "--base-url", http_mock(answer).url, "--out", tmp_path]
    cli("eval", "--data", tmp_path / "gold.tsv", *flags, fails=True)
    leaderboard = (
        (tmp_path / "report.html").read_text("utf-8").partition('class="leaderboard"')[2].partition("</table>")[0]
    )
    _, first, second = (" ".join(re.sub("<.*?>", " ", row).split()) for row in leaderboard.split("</tr>")[:3])
    assert first.startswith("1. crf")
    assert second.startswith("m 0-shot (not ranked) – – –")


def test_a_run_stored_by_the_first_release_makes_a_page(request, tmp_path):
    results, samples = read_run(request.config.rootpath / "tests/stored/format-1/run")
    write_report(tmp_path / "report.html", results, samples)
    page = html.unescape((tmp_path / "report.html").read_text("utf-8"))
    assert results.datasets[0].recommendation.text in page
    assert "None" not in page.partition('id="filters"')[0]


def test_crowded_points_keep_their_names_apart_and_inside_the_chart():
    points = [Point(f"system {number}", 1.0, 0.0) for number in range(8)] + [Point("far", 1000.0, 0.9)]
    svg = ElementTree.fromstring(scatter(points, "x", "y", str))
    labels = [text for text in svg.findall("{*}text") if text.text.startswith("system")]
    assert len(labels) == 8
    assert all(0 < float(label.get("y")) < 270 for label in labels)
    for one, other in combinations(labels, 2):
        assert one.get("x") != other.get("x") or abs(float(one.get("y")) - float(other.get("y"))) >= 12
