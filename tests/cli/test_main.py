import json
import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("arguments", "option"),
    [
        (["tag", "--text", "a", "--text=b"], "--text"),
        (["tag", "--model", "crf", "a.txt", "--model", "hmm"], "--model"),
        (["models", "show", "crf", "--lang", "te", "--lang", "hi"], "--lang"),
    ],
)
def test_an_option_with_one_value_is_refused_when_given_twice(cli, arguments, option):
    assert f"{option} is given 2 times" in cli(*arguments, fails=True).stderr


def test_a_repeated_flag_or_a_value_that_looks_like_an_option_is_no_repeat(cli):
    assert "text/" in cli("tag", "--model", "crf", "--confidence", "--confidence", "--text", "--text").stdout


def test_an_error_carries_no_escape_character(cli):
    assert "\x1b" not in cli("tag", "a\x1b[2J.txt", fails=True).stderr


def test_json_is_utf_8_whatever_the_code_page(tmp_path):
    problem = {"observations": ["x"], "start": {"é": 1}, "transitions": {}, "emissions": {"é": {"x": 1}}}
    (tmp_path / "p.json").write_text(json.dumps(problem))
    command = [sys.executable, "-P", "-m", "tagwright.cli", "viterbi", tmp_path / "p.json", "--json"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert json.loads(output.decode("utf-8"))["path"] == ["é"]
