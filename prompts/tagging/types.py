"""The user's own types, each with its meaning."""

import re
from collections.abc import Iterable

from tagwright.errors import TagwrightError, brief
from tagwright.tagsets import ENTITY_CONVENTIONS, ENTITY_TYPES

# Every reply format can hold such a name.
_NAME = re.compile(r"[^\s/()\[\]]{1,40}")


def parse_types(entries: Iterable[str]) -> dict[str, str]:
    """From entries like "DRUG=a medicine" to the meaning of each name."""
    meanings: dict[str, str] = {}
    for entry in entries:
        name, _, meaning = (part.strip() for part in entry.partition("="))
        if not meaning:
            raise TagwrightError(f'--type {brief(entry)} gives no meaning. Write it like --type "DRUG=a medicine".')
        if not _NAME.fullmatch(name) or name == "O":
            raise TagwrightError(
                f"{brief(name)} cannot name a type. Use up to 40 characters with no space, slash or bracket, and not O."
            )
        if name in meanings:
            raise TagwrightError(f"--type {name} is given twice. Join its two meanings into one.")
        meanings[name] = meaning
    return meanings


def entity_conventions(types: Iterable[str]) -> list[str]:
    """The bundled models' conventions say that products and the like are no entities, so other types get none."""
    return ENTITY_CONVENTIONS if set(types) <= ENTITY_TYPES.keys() else []
