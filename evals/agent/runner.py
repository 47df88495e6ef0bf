"""The agent eval: one chat model given the text, the tools or neither, on questions with checkable answers."""

import asyncio
import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from tagwright import __version__
from tagwright.errors import TagwrightError
from tagwright.evals.agent.question import Question
from tagwright.evals.agent.questions import make_questions
from tagwright.evals.agent.results import ALONE, ARMS, WITH_TOOLS, AgentResults, judge, summarise, tallies
from tagwright.evals.report.page import render
from tagwright.io.atomic import write_atomically
from tagwright.io.corpus.sources import locate
from tagwright.models.catalogue import find_bundled
from tagwright.progress import Progress, no_progress
from tagwright.prompts.agent.loop import Agent, AgentSettings, start_agent
from tagwright.prompts.agent.trace import Trace
from tagwright.prompts.llm.client import CachedClient
from tagwright.tagging.corpus import read_corpus
from tagwright.training.intervals import paired_difference

# An answer is a few words, and a call repeats one sentence at most.
_ANSWER_TOKENS = 300


@dataclass(frozen=True, kw_only=True)
class AgentEval:
    """Running it again asks only what the client's cache lacks, even with more questions."""

    llm: CachedClient
    settings: AgentSettings
    pos_data: str
    ner_data: str
    questions: int
    rows: int = 200
    folder_only: bool = False
    seed: int = 0
    concurrency: int = 1
    command: str | None = None

    def run(self, out: Path, progress: Progress = no_progress) -> AgentResults:
        pos = read_corpus(locate(self.pos_data, "dev"), "upos")
        ner = read_corpus(locate(self.ner_data, "dev"), "ner")
        questions = make_questions(pos, ner, self.questions, self.seed, self.rows, self.folder_only)
        root = out / "files"
        root.mkdir(parents=True, exist_ok=True)
        for path, text in {path: text for each in questions for path, text in each.files.items()}.items():
            write_atomically(root / path, text)

        traces = asyncio.run(self._ask_all(questions, root, progress))
        alone, helped, blind = (
            [judge(arm, question, trace) for question, trace in zip(questions, traces[arm], strict=True)]
            for arm in ARMS
        )
        results = AgentResults(
            tagwright=__version__,
            date=datetime.now(UTC).isoformat(timespec="seconds"),
            command=self.command,
            llm=self.llm.endpoint.llm,
            profile=self.settings.profile.name,
            models=[Path(model).name for model in self.settings.models],
            default_models={task: find_bundled("default", task, "en")[1].family for task in ("upos", "ner")},
            data=f"{Path(self.pos_data).name} and {Path(self.ner_data).name}",
            seed=self.seed,
            questions=len(questions),
            arms=[summarise(alone), summarise(helped), summarise(blind)],
            gain=paired_difference(tallies(helped), tallies(alone)),
        )
        samples = "".join(json.dumps(attempt.model_dump()) + "\n" for attempt in alone + helped + blind)
        page = render("agents.html", results=results, pairs=list(zip(alone, helped, strict=True)))
        write_atomically(out / "agent-samples.jsonl", samples)
        write_atomically(out / "agent-results.json", json.dumps(results.model_dump(), indent=1) + "\n")
        write_atomically(out / "agent-report.html", page)
        return results

    async def _ask_all(self, questions: list[Question], root: Path, progress: Progress) -> dict[str, list[Trace]]:
        """Each arm's traces. After a failed request, no further question is begun."""
        turns = asyncio.Semaphore(self.concurrency)
        finished = count(1)
        failures: list[str] = []

        async def ask(agent: Agent, question: Question, arm: str) -> Trace:
            request = question.worded(pasted=arm == ALONE)
            async with turns:
                if failures:
                    return Trace(request=request, ending="failed")
                trace = await agent.run(request, with_tools=arm == WITH_TOOLS)
                if trace.ending in ("failed", "cost_limit"):
                    failures.append(trace.error or "the cost limit was reached")
                progress(next(finished), len(ARMS) * len(questions))
                return trace

        traces = {}
        async with start_agent(self.llm, replace(self.settings, answer_tokens=_ANSWER_TOKENS), [root]) as agent:
            # One arm after another, so that each finds its fixed prompt in the endpoint's cache.
            for arm in ARMS:
                traces[arm] = await asyncio.gather(*(ask(agent, each, arm) for each in questions))
        if failures:
            raise TagwrightError(
                f"The run stopped: {failures[0].rstrip('.')}. Run it again; finished replies are kept."
            )
        return traces
