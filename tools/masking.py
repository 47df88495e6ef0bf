"""The gate behind which no tool gives out an identifier.

Text is masked before any tagger reads it, so a tool cannot return a piece of an identifier, or search for one. What
comes out is checked again, for whatever reached a tool in another way.
"""

import json
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from tagwright.errors import TagwrightError
from tagwright.progress import Progress
from tagwright.tagsets import ENTITY_TYPES, UPOS, XPOS
from tagwright.tools.support.definition import Result, Tool
from tagwright.tools.support.source import check_length
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.masking.masker import Masker
    from tagwright.masking.shield import Shield

MASKING_ADVICE = "Personal data is replaced by placeholders such as <PER_1>. Copy them exactly, in calls and answers."
_HID_FOREIGN = "Text that is not English cannot be masked, so each such sentence is withheld as <FOREIGN_n>."
_PATHS = ("path", "terms")
_WORDS_OF_THE_TEXT = ("word", "about", "near")
_SEARCHES = (*_WORDS_OF_THE_TEXT, "where")
_TAGS = frozenset([*ENTITY_TYPES, *UPOS, *XPOS])


class MaskingGate:
    """Making one puts it in front of a workspace. The masker's model loads at the first call.

    `mapping` is a file that is kept up to date, so that its owner can unmask what an LLM answers.
    """

    def __init__(self, workspace: Workspace, masker: "Masker | None" = None, mapping: Path | None = None) -> None:
        if mapping and workspace.roots.root_of(mapping.resolve()):
            raise TagwrightError(f"--mapping {mapping} is inside a root, where the tools could read it. Move it.")
        self._roots = workspace.roots
        self._masker = masker
        self._mapping = mapping
        self._saved = 0
        self._shield: Shield | None = None
        self._lock = threading.Lock()
        workspace.gate = self
        workspace.rewrite = lambda passages: self.shield.passages(passages)
        workspace.cache = False

    @property
    def shield(self) -> "Shield":
        from tagwright.masking.masker import Masker
        from tagwright.masking.shield import Shield

        with self._lock:
            if self._shield is None:
                earlier = self._mapping if self._mapping and self._mapping.exists() else None
                self._shield = Shield(self._roots, self._masker or Masker(mapping=earlier))
            return self._shield

    def __call__(self, tool: Tool[Any], workspace: Workspace, given: dict[str, Any], progress: Progress) -> Result:
        masker = self.shield.masker
        try:
            return self._call(tool, workspace, given, progress)
        finally:
            if self._mapping and self._saved < (count := len(masker.mapping.values)):
                masker.save(self._mapping)
                self._saved = count

    def _call(self, tool: Tool[Any], workspace: Workspace, given: dict[str, Any], progress: Progress) -> Result:
        from tagwright.masking.finder import ForeignText

        shield = self.shield
        has_text = given.get("text") not in (None, "", given.get("path"))
        written = None if has_text else json.dumps(given, ensure_ascii=False, default=str).casefold()
        try:
            searches = {name: _with_strings(given[name], self._as_search) for name in _SEARCHES if name in given}
            arguments = self._with_masked_text(given | searches) if has_text else given | searches
            result = tool.run(workspace, self._with_real_paths(arguments, workspace), progress)
        except ForeignText as error:
            raise TagwrightError(f"The text {error.fault} Send English text.") from None
        except TagwrightError as error:
            raise TagwrightError(shield.mask_message(str(error), written)) from None
        if not has_text and not given.get("path"):  # whatever it returns was sent, and must be known when it does
            for words in (value for value in given.values() if isinstance(value, list)):
                shield.mask_sent(" ".join(map(str, words)), hide_foreign=True)
        masked: Result = _with_strings(
            result, cache(lambda text: text if text in _TAGS else shield.mask_value(text, written))
        )
        notes = [shield.mask_message(note, written) for note in getattr(result, "notes", None) or ()]
        notes += [_HID_FOREIGN] if "<FOREIGN_" in masked.text() else []
        return masked.model_copy(update={"notes": notes}) if notes and hasattr(result, "notes") else masked

    def _as_search(self, text: str) -> str:
        """In quotation marks after "=", where its bracket would be read as a part of the sign."""
        return re.sub(r"(?<==) ?(<[A-Z]+_\d+>)", r"'\1'", self.shield.masker.mapping.respelt(text))

    def _with_masked_text(self, given: dict[str, Any]) -> dict[str, Any]:
        check_length(str(given["text"]))
        text, placeholders = self.shield.mask_sent(str(given["text"]))
        arguments = given | {"text": text}
        for name in filter(given.get, _WORDS_OF_THE_TEXT):
            named = re.compile(rf"(?<!\w){re.escape(str(given[name]))}(?!\w)", re.IGNORECASE)
            arguments[name] = next((each for value, each in placeholders.items() if named.search(value)), given[name])
        return arguments

    def _with_real_paths(self, given: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
        """Only those that exist, since an error would quote any other, perhaps cut too short to be known."""
        real = {name: self.shield.masker.restore(given[name]) for name in _PATHS if isinstance(given.get(name), str)}
        return given | {name: path for name, path in real.items() if path != given[name] and _exists(path, workspace)}


def _exists(path: str, workspace: Workspace) -> bool:
    with suppress(TagwrightError):
        return bool(workspace.roots.locate(path))
    return False


def _with_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, BaseModel):
        return value.model_copy(update={name: _with_strings(each, change) for name, each in value})
    if isinstance(value, dict):
        return {_with_strings(key, change): _with_strings(each, change) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_with_strings(each, change) for each in value]
    return change(value) if isinstance(value, str) else value
