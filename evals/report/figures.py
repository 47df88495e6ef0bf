"""How figures are written, alike in the terminal and in the report."""

from collections import Counter
from typing import Protocol

from tagwright.evals.results import SystemResult
from tagwright.prompts.llm.prices import dollars as dollars

UNKNOWN = "unknown"
_STATUSES = {
    "unreadable": "had an unreadable reply, counted as wrong",
    "cut_off": "had a reply cut off at the output limit",
    "refused": "were refused, counted as wrong",
    "fallback": "had an unusable reply, and are scored with the tagger's tags",
    "failed": "had a failed request, so it is not ranked",
    "over_budget": "were not sent because of the cost limit, so it is not ranked",
}


def points(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:z.1f}"


def amount(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return f"{value:,.0f}" if value >= 10 or not value else f"{value:.2g}"


class _WithInterval(Protocol):
    @property
    def interval(self) -> tuple[float, float] | None: ...


def between(row: _WithInterval) -> str:
    return f"{points(row.interval[0])}–{points(row.interval[1])}" if row.interval else "–"


def yes_no(answer: bool | None) -> str:
    return {None: UNKNOWN, True: "yes", False: "no"}[answer]


def remarks(rows: list[SystemResult]) -> list[str]:
    """What a reader must know beside the figures. Systems with the same remarks share a line."""
    names: dict[str, list[str]] = {}
    for row in rows:
        names.setdefault("; ".join(_remarks_on(row)), []).append(row.name)
    return [f"{', '.join(sharing)}: {said}." for said, sharing in names.items() if said]


def _remarks_on(row: SystemResult) -> list[str]:
    statuses = Counter(row.statuses) - Counter(failed=row.code_failures)
    said = [f"{count} sentence(s) {_STATUSES[status]}" for status, count in statuses.items() if status in _STATUSES]
    if row.code_error:
        counted = f" on {row.code_failures} sentence(s), counted as wrong" if row.code_failures else ""
        said.append(f"its own code failed{counted} ({row.code_error})")
    if row.failed_requests:
        billed = "" if row.failed_cost_usd is None else f", up to {dollars(row.failed_cost_usd)}"
        said.append(f"{row.failed_requests} request(s) that brought no answer may have been billed{billed}")
    if row.illegal_bio_steps:
        said.append(f"{row.illegal_bio_steps} I- tag(s) continue no entity, and earn nothing")
    if row.left_out:
        kinds = ", ".join(f"{count} {label[:40]}" for label, count in row.left_out.items())
        said.append(f"left out, as the data does not label them: {kinds}")
    if row.seen_sentences:
        verdict = "so the score is inflated" if row.contaminated else "too few or too short to matter"
        said.append(f"{row.seen_sentences} scored sentence(s) also stand in the training data, {verdict}")
    if row.schema_enforced:
        said.append("every reply kept to the schema that was sent")
    if row.sent_to_llm is not None:
        said.append(f"{points(row.sent_to_llm)}% of sentences went to the LLM")
    return said + row.notes
