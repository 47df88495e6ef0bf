"""The read_text tool."""

from typing import TYPE_CHECKING

from pydantic import Field

from tagwright.progress import Progress
from tagwright.tools.support.asking import Asked
from tagwright.tools.support.definition import Tool
from tagwright.tools.support.pages import Page, Spot, one_line, place_fields, shown
from tagwright.tools.support.source import TableArguments
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.collection.questions.records import Placed

_LISTING = "none (a listing)"


class ReadArguments(TableArguments):
    path: str | None = None
    about: str | None = None
    context: int = Field(0, ge=0)
    limit: int | None = Field(None, ge=1)


class Excerpt(Spot):
    text: str

    def line(self) -> str:
        return f"{super().line()} {one_line(self.text)}"


class ReadResult(Page):
    passages: list[Excerpt]

    def text(self) -> str:
        return self.listing(self.passages) if self.model != _LISTING else "\n".join(self.notes or ())


def read_text(workspace: Workspace, call: ReadArguments, progress: Progress) -> ReadResult:
    from tagwright.collection.questions.passages import Passages

    if call.text is None and not call.path and workspace.roots and not (call.about or call.where):
        return ReadResult(model=_LISTING, notes=[workspace.roots.holdings()], passages=[])
    question = Passages(where=tuple(call.where), about=call.about, context=call.context)
    items, page = Asked(workspace, call, question, progress).page(_item, call.limit)
    return ReadResult(**page | {"model": page["model"] or "none"}, passages=items)


def _item(record: "Placed") -> Excerpt:
    return Excerpt(**place_fields(vars(record)), text=shown(record.text), start=record.start, end=record.end)


READ_TEXT = Tool(
    "read_text",
    "Read text",
    "Read path, or its sentences about a name or phrase. No path: list files",
    ReadArguments,
    ReadResult,
    read_text,
    main=("path", "about", "where", "offset"),
)
