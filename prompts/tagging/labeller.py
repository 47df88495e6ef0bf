"""Having a chat model label sentences: in batches, through the cache and within the budget."""

import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple, cast

from tagwright.errors import TagwrightError
from tagwright.io.corpus import TaggedSentence
from tagwright.progress import Progress, no_progress
from tagwright.prompts.llm.budget import OverBudget
from tagwright.prompts.llm.client import CachedClient, with_room
from tagwright.prompts.llm.faults import shown
from tagwright.prompts.llm.messages import Reply, Request, RequestFailed, Usage, total_cost
from tagwright.prompts.llm.tokens import estimate_input, estimate_tokens
from tagwright.prompts.tagging.parsers import Parsed, unread
from tagwright.prompts.tagging.prompt import CodeFailed, Prompt, PromptSettings
from tagwright.prompts.tagging.types import entity_conventions
from tagwright.tagsets import Tag
from tagwright.task import task_named

Status = Literal["answered", "unreadable", "cut_off", "refused", "failed", "over_budget"]
# These say nothing of the model's skill.
UNANSWERED = ("failed", "over_budget")
# After so many failures in a row nothing more is sent. An endpoint that has answered is given longer.
_FAILURES_AT_THE_START = 5
_FAILURES_LATER = 15


class Question(NamedTuple):
    """What one request asks about."""

    sentences: tuple[tuple[str, ...], ...]
    text: str = ""
    """Those sentences as the user wrote them, for a prompt that takes that."""

    @property
    def words(self) -> list[list[str]]:
        return list(map(list, self.sentences))


# Sentences, which are batched as the prompt's settings say, or else whole questions.
Asked = Sequence[list[str]] | Sequence[Question]


@dataclass(slots=True)
class Exchange:
    """A request and what was paid for it. Sentences that went together share one."""

    request: Request
    replies: list[Reply]
    words: int


@dataclass(slots=True)
class Labelled:
    """What came of asking about one sentence."""

    parsed: Parsed
    status: Status
    usable: bool = False
    """The reply kept to the words, and gave each a legal tag. Only then does "O" mean that there is no entity."""
    error: str | None = None
    exchange: Exchange | None = None
    code_failed: bool = False
    """It failed in the user's own code, so asking again would not help."""

    @property
    def tags(self) -> list[str]:
        return self.parsed.tags


@dataclass(slots=True)
class Estimate:
    """`usage` and `cost_usd` are of the requests that are not in the cache."""

    requests: int
    cached: int
    usage: Usage
    cost_usd: float | None

    def __add__(self, other: "Estimate") -> "Estimate":
        cost_usd = total_cost([self.cost_usd, other.cost_usd])
        return Estimate(self.requests + other.requests, self.cached + other.cached, self.usage + other.usage, cost_usd)


class FailureStreak:
    """Stops the sending when every request fails. Labellers that share an endpoint may share one."""

    def __init__(self) -> None:
        self.stopped: str | None = None
        """Why nothing more is sent."""
        self._failures = 0
        self._allowed = _FAILURES_AT_THE_START
        self._lock = threading.Lock()

    def add(self, error: str | None) -> None:
        with self._lock:
            if error is None:
                self._failures = 0
                self._allowed = _FAILURES_LATER
                return
            self._failures += 1
            if self._failures == self._allowed:
                self.stopped = f"not sent, since {self._failures} requests in a row had failed: {error}"


class Labeller:
    def __init__(self, prompt: Prompt, client: CachedClient, streak: FailureStreak | None = None) -> None:
        self.prompt = prompt
        self.client = client
        self._streak = streak or FailureStreak()
        self._has_own_limit = prompt.settings.max_output_tokens is not None

    def label(
        self, asked: Asked, *, concurrency: int = 4, progress: Progress = no_progress, repeat: int = 0
    ) -> list[Labelled]:
        """One for each sentence, in order. Each `repeat` has its own place in the cache."""
        batches = self._questions(asked)
        total = sum(len(batch.sentences) for batch in batches)
        uses = Counter(batches)  # a batch that occurs twice is asked once
        fatal: list[TagwrightError] = []

        def ask(batch: Question) -> list[Labelled]:
            try:
                if not fatal:
                    return self._ask(batch, repeat)
            except TagwrightError as error:  # a wrong key or URL: no further request is sent
                fatal.append(error)
            raise fatal[0]

        # A model in this process answers one request at a time, and its time must not include waiting.
        pool = ThreadPoolExecutor(1 if self.client.endpoint.in_process else concurrency)
        labelled: dict[Question, list[Labelled]] = {}
        done = 0
        try:
            jobs = {pool.submit(ask, batch): batch for batch in uses}
            for job in as_completed(jobs):
                batch = jobs[job]
                labelled[batch] = job.result()
                done += len(batch.sentences) * uses[batch]
                progress(done, total)
        finally:
            # Requests in flight are paid for, so they finish into the cache.
            pool.shutdown(cancel_futures=True)
        return [each for batch in batches for each in labelled[batch]]

    def first_request(self, asked: Asked) -> Request:
        """As it would be sent."""
        first = self._questions(asked)[0]
        request = self.prompt.request(first.words, first.text)
        return with_room(request) if self.client.model.may_reason and not self._has_own_limit else request

    def estimate(self, asked: Asked, *, gold: Sequence[TaggedSentence] = (), repeat: int = 0) -> Estimate:
        """Sends nothing. A reply is taken to be as long as the right answer, with no reasoning and no cached input."""
        task = self.prompt.task
        filler = task_named(task).commonest_tag
        known = {tuple(sentence.words): sentence.tags for sentence in gold}
        usages = []
        cached = 0
        for batch in dict.fromkeys(self._questions(asked)):
            request = self.prompt.request(batch.words, batch.text)
            if self._is_cached(request, repeat):
                cached += 1
                continue
            right = [TaggedSentence(each, known.get(tuple(each)) or [filler] * len(each)) for each in batch.words]
            output_tokens = estimate_tokens(self.prompt.format.answer(task, right))
            usages.append(Usage(input_tokens=estimate_input(request), output_tokens=output_tokens))
        cost_usd = total_cost([self.client.prices.of_usage(usage) for usage in usages])
        return Estimate(len(usages), cached, sum(usages, Usage()), cost_usd)

    def _questions(self, asked: Asked) -> list[Question]:
        if all(isinstance(each, Question) for each in asked):
            return cast(list[Question], asked)
        sentences = tuple(map(tuple, cast(list[list[str]], asked)))
        size = self.prompt.settings.batch
        return [Question(sentences[first : first + size]) for first in range(0, len(sentences), size)]

    def _is_cached(self, request: Request, repeat: int) -> bool:
        """Whether asking would send nothing."""
        if self._has_own_limit:
            return self.client.cached(request, repeat) is not None
        return self.client.is_cached_with_room(request, repeat)

    def _ask(self, question: Question, repeat: int) -> list[Labelled]:
        sentences = question.words
        request = self.prompt.request(sentences, question.text)
        if self._streak.stopped and not self._is_cached(request, repeat):
            return _unanswered(sentences, "failed", self._streak.stopped)
        try:
            if self._has_own_limit:
                replies = [self.client.ask(request, repeat)]
            else:
                replies = self.client.ask_with_room(request, repeat)
        except OverBudget:
            return _unanswered(sentences, "over_budget")
        except RequestFailed as failure:
            self._streak.add(str(failure))
            return _unanswered(sentences, "failed", str(failure))
        exchange = Exchange(request, replies, sum(map(len, sentences)))
        reply = replies[-1]
        error = _why_no_answer(reply)
        self._streak.add(error)
        if error:
            return _unanswered(sentences, "failed", error, exchange)
        try:
            is_answer = not (reply.refused or reply.miswritten)
            every_parsed = self.prompt.parse(reply.text, sentences) if is_answer else unread(sentences)
        except CodeFailed as failure:
            cause = f"the parser failed: {shown(str(failure), None)}"
            return [Labelled(each, "failed", False, cause, exchange, code_failed=True) for each in unread(sentences)]
        return [self._labelled(parsed, exchange) for parsed in every_parsed]

    def _labelled(self, parsed: Parsed, exchange: Exchange) -> Labelled:
        reply = exchange.replies[-1]
        status: Status
        if reply.refused:
            status = "refused"
        elif reply.cut_off:
            status = "cut_off"
        else:
            status = "answered" if parsed.readable else "unreadable"
        usable = status == "answered" and is_well_formed(parsed, self.prompt.task, self.prompt.labels)
        return Labelled(parsed, status, usable, exchange=exchange)


def entity_labeller(
    types: dict[str, str],
    client: CachedClient,
    settings: PromptSettings | None = None,
    examples: Sequence[TaggedSentence] = (),
    seed: int = 0,
) -> Labeller:
    """With the built-in prompt, for `types`, which gives each name's meaning."""
    tags = [Tag(name, meaning) for name, meaning in types.items()]
    prompt = Prompt("ner", tags, entity_conventions(types), settings or PromptSettings(), list(examples), seed)
    return Labeller(prompt, client)


def is_well_formed(parsed: Parsed, task_name: str, labels: list[str]) -> bool:
    """Whether it keeps to the words, and gives each a tag that was asked for and may stand there."""
    task = task_named(task_name)
    legal = {"O", *(f"{prefix}-{label}" for prefix in "BI" for label in labels)} if task.marks_spans else set(labels)
    in_order = all(task.may_follow(before, tag) for before, tag in pairwise(["O", *parsed.tags]))
    return parsed.aligned and in_order and set(parsed.tags) <= legal and set(parsed.labels) <= set(labels)


def _why_no_answer(reply: Reply) -> str | None:
    """For a reply that shows a fault in the set-up, and not what the model can do."""
    if reply.prompt_cut and reply.usage:
        return (
            f"the server cut the prompt to {reply.usage.input_tokens:,} tokens; "
            "give it a larger context, or lower --shots or --batch"
        )
    if reply.lost_to_reasoning:
        return "the model reasoned and left no whole answer; raise --max-output-tokens, or lower --reasoning-effort"
    return None


def _unanswered(
    sentences: list[list[str]], status: Status, error: str | None = None, exchange: Exchange | None = None
) -> list[Labelled]:
    return [Labelled(parsed, status, error=error, exchange=exchange) for parsed in unread(sentences)]
