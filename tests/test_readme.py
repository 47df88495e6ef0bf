import json
import re
import shlex
from pathlib import Path

import pytest

from tagwright.tools import TOOLS, Workspace

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8")
PROBABILITY = re.compile(r"\((0\.\d+|1)\)")


def test_the_tool_call_gives_the_result_that_is_shown():
    ((name, arguments, shown),) = re.findall(r"```text\n> (\w+) (.*)\n([^`]*)\n```", README)
    result = TOOLS[name](Workspace(), json.loads(arguments)).text()
    assert PROBABILITY.sub("", result) == PROBABILITY.sub("", shown)
    # Processors round 8-bit products a little differently.
    claimed = list(map(float, PROBABILITY.findall(shown)))
    assert list(map(float, PROBABILITY.findall(result))) == pytest.approx(claimed, abs=0.03)


def test_the_commands_print_what_is_shown(cli):
    examples = re.findall(r"^\$ \.venv/bin/tagwright (.*)\n(.*)", README, re.MULTILINE)
    assert examples
    assert [cli(*shlex.split(command)).stdout.strip() for command, _ in examples] == [shown for _, shown in examples]


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    links = re.findall(r"\]\(([\w./-]+\.(?:md|png|svg))[)#]", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
