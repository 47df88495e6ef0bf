import doctest
from pathlib import Path


def test_the_examples_in_the_docs_give_what_they_show():
    page = Path(__file__).parents[2] / "docs" / "collections.md"
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (failed, tried > 0) == (0, True)
