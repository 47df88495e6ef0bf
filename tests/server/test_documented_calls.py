import json
import re
from pathlib import Path

import pytest

from tagwright.demos import SAMPLES
from tagwright.tools import TOOLS, Workspace

PAGE = (Path(__file__).parents[2] / "docs" / "server.md").read_text("utf-8")
CALLS = re.findall(r"```text\n> (\w+) (.*)\n([^`]*)\n```", PAGE)


def test_the_page_shows_each_search():
    assert {name for name, _, _ in CALLS} >= {"find_entities", "find_phrases", "describe_nouns", "tag_pos"}


@pytest.mark.parametrize(("name", "arguments", "shown"), CALLS, ids=[name for name, _, _ in CALLS])
def test_the_results_in_the_docs_are_real(name, arguments, shown):
    result = TOOLS[name](Workspace([SAMPLES]), json.loads(arguments)).text()
    # A retrained model may find a name more or fewer.
    assert re.sub(r"total=\d+", "", result) == re.sub(r"total=\d+", "", shown)
