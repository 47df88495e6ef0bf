"""The `terms` of a question, given as lists or as a file."""

import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from tagwright.errors import TagwrightError, brief
from tagwright.io.files import read_lines

if TYPE_CHECKING:
    from tagwright.search.terms import Terms

_MOST_BYTES = 50_000_000


def read_terms(given: object, locate: Callable[[str], Path] = Path) -> "Terms | None":
    """The same terms give the same object, so that a question with them is known again."""
    if not given:
        return None
    if isinstance(given, dict) and list(given) == ["file"] and isinstance(given["file"], str):
        given = given["file"]
    if not isinstance(given, str | Path):
        return _parsed(json.dumps(given, default=lambda terms: list(map(str, terms))), "")
    path = locate(str(given))
    if not path.is_file() or path.stat().st_size > _MOST_BYTES:
        raise TagwrightError(
            f"terms is {brief(str(given))}, which is no file of up to {_MOST_BYTES // 10**6} MB. "
            'Name one, or give lists, as in {"GADGET": ["Zoomer Pad"]}.'
        )
    return _parsed("".join(read_lines(path)), path.name.removesuffix(".gz"))


@lru_cache(maxsize=4)
def _parsed(content: str, file_name: str) -> "Terms":
    from tagwright.search.terms import Terms

    return Terms.parse(content, file_name) if file_name else Terms(json.loads(content))
