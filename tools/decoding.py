"""The viterbi tool."""

import hashlib
import json
import math
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from tagwright.errors import TagwrightError
from tagwright.progress import Progress
from tagwright.tools.support.definition import Arguments, Tool
from tagwright.tools.support.pages import Item, Page, paginate
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.decoding.tables import Decoding

_SMALLEST_LOG = -700  # of a probability that a float can hold
_TOO_SMALL = (
    "The probabilities are too small for a float: read log_score. The grid holds natural logs, less unreachable states."
)


class ViterbiArguments(Arguments):
    kind: Literal["probabilities", "scores"] = "probabilities"
    observations: list[str]
    start: dict[str, float]
    transitions: dict[str, dict[str, float]] = Field(description="{from:{to:value}}")
    emissions: dict[str, dict[str, float]] = Field(description="{state:{observation:value}}")
    offset: int = Field(0, ge=0)

    def decode(self) -> "Decoding":
        from tagwright.decoding.tables import decode_tables

        return decode_tables(self.kind, self.observations, self.start, self.transitions, self.emissions)


class _Column(Item):
    state: str
    cells: dict[str, float]
    sources: dict[str, str]

    def line(self) -> str:
        cells = (
            f"{state}={value!r}" + (f"<{self.sources[state]}" if state in self.sources else "")
            for state, value in self.cells.items()
        )
        return f"{self.state}: {' '.join(cells)}"


class ViterbiResult(Page):
    """`path`, `grid` and `backpointers` have an entry for each observation, and are paged together."""

    path: list[str]
    score: float
    log_score: float | None = None
    posterior: float
    grid: list[dict[str, float]]
    backpointers: list[dict[str, str]]

    def text(self) -> str:
        columns = [
            _Column(state=state, cells=cells, sources=sources)
            for state, cells, sources in zip(self.path, self.grid, self.backpointers, strict=True)
        ]
        scores = json.dumps(self.model_dump(include={"score", "log_score", "posterior"}, exclude_none=True))
        return self.listing(
            columns,
            f"{scores}\nFor each observation, the best path's state: then each state=score<backpointer",
        )


def result_of(decoding: "Decoding", offset: int, budget: int) -> ViterbiResult:
    as_probabilities = decoding.kind == "probabilities"
    too_small = as_probabilities and decoding.log_score < _SMALLEST_LOG

    def shown(log_score: float) -> float:
        return float(f"{math.exp(log_score) if as_probabilities and not too_small else log_score:.10g}")

    def item_at(at: int) -> _Column:
        cells = zip(decoding.states, decoding.log_grid[at].tolist(), strict=True)
        values = {state: value for state, score in cells if math.isfinite(value := shown(score))}
        return _Column(state=decoding.path[at], cells=values, sources=decoding.backpointers[at])

    notes = [_TOO_SMALL] if too_small else []
    columns, page = paginate(len(decoding.path), item_at, offset, budget, notes)
    result = ViterbiResult(
        **page,
        model="your tables",
        path=[column.state for column in columns],
        score=float(f"{math.exp(decoding.log_score) if as_probabilities else decoding.log_score:.10g}"),
        log_score=decoding.log_score if as_probabilities else None,
        posterior=float(f"{decoding.posterior:.10g}"),
        grid=[column.cells for column in columns],
        backpointers=[column.sources for column in columns],
    )
    if len(columns) == 1 and len(result.model_dump_json()) + len(result.text()) > budget:
        raise TagwrightError(
            f"One column of the grid is over the limit of {budget:,} bytes. Use shorter names for the states."
        )
    return result


def viterbi(workspace: Workspace, call: ViterbiArguments, progress: Progress) -> ViterbiResult:
    tables = hashlib.sha256(ascii(call.model_dump(exclude={"offset"})).encode()).digest()
    decoding = workspace.recent.get(("viterbi", tables), call.decode)
    return result_of(decoding, call.offset, workspace.result_bytes)


VITERBI = Tool(
    "viterbi",
    "Decode your own tables",
    "Find the best path through your own HMM probabilities or scores. A missing entry is 0.",
    ViterbiArguments,
    ViterbiResult,
    viterbi,
    main=("kind", "observations", "start", "transitions", "emissions"),
)
