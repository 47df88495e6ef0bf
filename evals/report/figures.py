"""How figures are written, alike in the terminal and in the report."""

from typing import Protocol

from tagwright.evals.results import SystemResult

UNKNOWN = "unknown"
_STATUSES = {
    "unreadable": "had an unreadable reply, counted as wrong",
    "cut_off": "had a reply cut off at the output limit",
    "refused": "were refused, counted as wrong",
    "failed": "had a failed request and are not scored; run again to retry them",
    "over_budget": "were not sent because of the cost limit, and are not scored",
}


def points(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:z.1f}"


def amount(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}" if value >= 10 or not value else f"{value:.2g}"


def dollars(usd: float | None) -> str:
    if usd is None:
        return UNKNOWN
    return f"${usd:,.2f}" if usd >= 0.1 else "$" + (f"{float(f'{usd:.2g}'):.12f}".rstrip("0").rstrip(".") or "0")


class _WithInterval(Protocol):
    @property
    def interval(self) -> tuple[float, float] | None: ...


def between(row: _WithInterval) -> str:
    return f"{points(row.interval[0])}–{points(row.interval[1])}" if row.interval else "–"


def yes_no(answer: bool | None) -> str:
    return UNKNOWN if answer is None else "yes" if answer else "no"


def remarks(rows: list[SystemResult]) -> list[str]:
    """What a reader must know beside the figures. Systems with the same remarks share a line."""
    names: dict[str, list[str]] = {}
    for row in rows:
        names.setdefault("; ".join(_remarks_on(row)), []).append(row.name)
    return [f"{', '.join(sharing)}: {said}." for said, sharing in names.items() if said]


def _remarks_on(row: SystemResult) -> list[str]:
    said = [f"{count} sentence(s) {_STATUSES[status]}" for status, count in row.statuses.items() if status in _STATUSES]
    if row.left_out:
        kinds = ", ".join(f"{count} {label[:40]}" for label, count in row.left_out.items())
        said.append(f"left out, as the data does not label them: {kinds}")
    if row.seen_sentences:
        verdict = "so the score is inflated" if row.contaminated else "too few or too short to matter"
        said.append(f"{row.seen_sentences} scored sentence(s) also stand in the training data, {verdict}")
    if row.schema_enforced:
        said.append("the tag set is enforced by a schema")
    if row.sent_to_llm is not None:
        said.append(f"{points(row.sent_to_llm)}% of sentences went to the LLM")
    return said
