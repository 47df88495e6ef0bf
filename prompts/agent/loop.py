"""An agent: a chat model that answers a request by calling the tools of the real MCP server."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mcp import Client
from mcp.server import MCPServer

from tagwright.errors import TagwrightError
from tagwright.prompts.agent.calls import calls_in, run_calls, server_parameters
from tagwright.prompts.agent.profiles import STANDARD, Profile
from tagwright.prompts.agent.schemas import ToolSchemas
from tagwright.prompts.agent.trace import CallRecord, Ending, Step, Trace
from tagwright.prompts.llm.budget import OverBudget
from tagwright.prompts.llm.client import CachedClient
from tagwright.prompts.llm.messages import Message, Reply, Request, RequestFailed, Usage, total_cost, total_usage
from tagwright.prompts.tagging.parsers import without_reasoning
from tagwright.text.normalise import encodable
from tagwright.tools.functions import parse_arguments

_WITHOUT_TOOLS = "You answer questions about text. Answer briefly."
_MISWRITTEN = "That function call is not valid JSON for its tool, so nothing was run. Write it again, or answer."
_PROMPT_CUT = (
    "The server dropped a part of the conversation to fit its context, so the reply cannot be trusted. "
    "Give the server a larger context, or use --profile small."
)


@dataclass(frozen=True)
class AgentSettings:
    profile: Profile = STANDARD
    models: list[str] = field(default_factory=list)
    """The taggers that the tools use in place of the default, each for the tasks that it does."""
    max_steps: int = 8
    answer_tokens: int = 1000
    """Room for a reply, beside any that the model needs for reasoning."""
    max_output_tokens: int | None = None
    """The user's own limit for a reply, reasoning included. It is kept exactly."""


@dataclass(frozen=True)
class Agent:
    """What the model may read is fixed when the server starts; nothing that it reads can widen that."""

    llm: CachedClient
    server: Client
    schemas: ToolSchemas
    settings: AgentSettings
    on_step: Callable[[Trace], None]
    """Called as each step ends."""

    async def run(self, request: str, *, with_tools: bool = True) -> Trace:
        trace = Trace(request=encodable(request))
        try:
            if with_tools:
                await self._converse(trace)
            else:
                _take_answer(trace, await self._step(trace, _opening(_WITHOUT_TOOLS, trace.request), []))
        except OverBudget:
            trace.ending = "cost_limit"
        except (RequestFailed, TagwrightError) as error:
            trace.ending = "failed"
            trace.error = str(error)
        usages = [step.usage for step in trace.steps if step.usage]
        trace.usage = sum(usages, Usage()) if len(usages) == len(trace.steps) else None
        trace.cost_usd = total_cost([step.cost_usd for step in trace.steps])
        return trace

    async def _converse(self, trace: Trace) -> None:
        trace.ending = await self._use_tools(trace)
        if trace.ending in ("answered", "refused", "cut_off") or len(trace.steps) >= self.settings.max_steps:
            return
        # A new conversation with no tools, since a model that is stuck goes on copying its own calls.
        question = f"{trace.request}\n\n{trace.findings() or 'No tool was run.'}"
        reply = await self._step(trace, _opening(self.settings.profile.closing_instructions, question), [])
        _take_answer(trace, reply)

    async def _use_tools(self, trace: Trace) -> Ending:
        messages = _opening(self.settings.profile.instructions, trace.request)
        # The last step is kept for an answer.
        for _ in range(max(1, self.settings.max_steps - 1)):
            errors = [call.result for call in trace.calls if call.outcome == "error"]
            reply = await self._step(trace, messages, self.schemas.definitions(errors))
            records = trace.steps[-1].calls
            if any(record.outcome != "repeat" for record in records):
                messages += _turn(reply, records)
            elif records or _copies_a_result(reply):
                return "repeated"
            elif not _is_miswritten(reply):
                _take_answer(trace, reply)
                return trace.ending
            elif messages[-1]["content"] == _MISWRITTEN:
                return "miswritten"
            else:
                messages += [reply.as_message(), {"role": "user", "content": _MISWRITTEN}]
        return "step_limit"

    async def _step(self, trace: Trace, messages: list[Message], tools: list[dict[str, Any]]) -> Reply:
        replies = await asyncio.to_thread(self._ask, messages, tools)
        reply = replies[-1]
        may_hide_calls = tools and self.settings.profile.reads_calls_in_text and not reply.tool_calls
        if may_hide_calls and (written := calls_in(without_reasoning(reply.text))):
            reply = reply.model_copy(update={"text": "", "tool_calls": written})
        calls = reply.tool_calls if tools and not reply.prompt_cut else []
        step = Step(
            text=reply.text,
            calls=await run_calls(self.server, calls, trace, self.settings.profile),
            usage=total_usage(replies),
            cost_usd=total_cost([each.cost_usd for each in replies]),
            seconds=sum(each.seconds for each in replies),
        )
        trace.steps.append(step)
        self.on_step(trace)
        if reply.prompt_cut:
            raise TagwrightError(_PROMPT_CUT)
        return reply

    def _ask(self, messages: list[Message], tools: list[dict[str, Any]]) -> list[Reply]:
        own_limit = self.settings.max_output_tokens
        request = Request(messages=messages, tools=tools, max_output_tokens=own_limit or self.settings.answer_tokens)
        return [self.llm.ask(request)] if own_limit else self.llm.ask_with_room(request)


@asynccontextmanager
async def start_agent(
    llm: CachedClient,
    settings: AgentSettings,
    roots: Iterable[str | Path],
    on_step: Callable[[Trace], None] = lambda trace: None,
    own_server: MCPServer[None] | None = None,
) -> AsyncIterator[Agent]:
    """With a server of its own, which may read the files under `roots`, or with `own_server` in this process."""
    async with Client(own_server or server_parameters(settings.profile, roots, settings.models)) as server:
        schemas = ToolSchemas(
            (await server.list_tools()).tools,
            strict=llm.endpoint.at_openai,
            main_only=settings.profile.main_arguments_only,
        )
        yield Agent(llm, server, schemas, settings, on_step)


def _opening(instructions: str, request: str) -> list[Message]:
    return [{"role": "system", "content": instructions}, {"role": "user", "content": request}]


def _is_miswritten(reply: Reply) -> bool:
    """A call that the endpoint rejected, or could not read and passed on as text."""
    return reply.miswritten or "<tool_call>" in without_reasoning(reply.text)


def _copies_a_result(reply: Reply) -> bool:
    return "<tool_response>" in without_reasoning(reply.text)


def _take_answer(trace: Trace, reply: Reply) -> None:
    if reply.refused:
        trace.ending = "refused"
        return
    if not _is_miswritten(reply) and not _copies_a_result(reply):
        trace.answer = without_reasoning(reply.text).strip()
    if reply.cut_off:
        trace.ending = "cut_off"
    elif not trace.answer and trace.ending == "answered":
        trace.ending = "empty"


def _turn(reply: Reply, records: list[CallRecord]) -> list[Message]:
    """The model's calls as it made them, with the provider's own fields, and then each one's result."""
    calls = [call.model_copy(update={"arguments": _as_json(call.arguments)}) for call in reply.tool_calls]
    results = [
        {"role": "tool", "tool_call_id": call.id, "content": record.for_model()}
        for call, record in zip(calls, records, strict=True)
    ]
    return [reply.model_copy(update={"tool_calls": calls}).as_message(), *results]


def _as_json(arguments: str) -> str:
    """Some servers refuse a conversation that holds broken JSON. The call's error quotes it."""
    try:
        return json.dumps(parse_arguments(arguments), ensure_ascii=False)
    except TagwrightError:
        return "{}"
