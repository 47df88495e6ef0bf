"""A chat model behind an OpenAI-compatible endpoint, by Chat Completions or Responses."""

import json
import re
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import httpx2
import openai

from tagwright.errors import TagwrightError
from tagwright.prompts.llm import wire
from tagwright.prompts.llm.endpoint import Endpoint
from tagwright.prompts.llm.faults import Complaint, shown
from tagwright.prompts.llm.messages import RateLimited, Reply, Request, RequestFailed, ServerFault, Usage
from tagwright.prompts.llm.tokens import estimate_input, estimate_tokens
from tagwright.text.normalise import encodable

_MOST_ADAPTATIONS = 6
_LONGEST_CONNECT_SECONDS = 10.0
_LARGEST_REPLY_BYTES = 20_000_000
# With these a server turns a request away unread. After any other 5xx the model may have run.
_OVERLOADED = (503, 529)
# Google warns that these loop and answer worse under their own temperature, and no error says so.
_KEEPS_OWN_TEMPERATURE = re.compile(r"gemini-(?:[3-9]|\d\d|[a-z-]+-latest)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Dialect:
    """Our defaults, as far as this endpoint has taken them."""

    api: str
    temperature: float | None
    limit_name: str
    item_counts: bool
    """Whether a schema may say how long a list is."""
    largest_limit: int | None = None


class RemoteChatModel:
    enforces_schemas = True

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._url = endpoint.url
        api = endpoint.api or ("responses" if endpoint.at_openai else "chat")
        self.may_reason = endpoint.reasoning_effort != "none" and bool(endpoint.at_openai or endpoint.reasoning_effort)
        settings = endpoint.model_dump(include={"llm", "temperature", "reasoning_effort"})
        self.identity = {"url": self._url, "api": api, **settings}
        # OpenAI's newer models refuse a temperature and `max_tokens`; Ollama needs both.
        keeps_temperature = endpoint.at_openai or _KEEPS_OWN_TEMPERATURE.search(endpoint.llm)
        self._dialect = _Dialect(
            api,
            temperature=endpoint.temperature if keeps_temperature else endpoint.temperature or 0.0,
            limit_name="max_completion_tokens" if endpoint.at_openai else "max_tokens",
            item_counts="gemini" not in endpoint.llm.lower(),
        )
        self._has_answered = False
        self._lock = threading.Lock()

    @cached_property
    def _client(self) -> openai.OpenAI:
        endpoint = self._endpoint
        # A redirect, or a proxy in front of loopback, would take the text somewhere that the user did not name.
        try:
            http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not endpoint.on_loopback)
        except (ImportError, ValueError, httpx2.InvalidURL):  # its message may hold the proxy's password
            raise TagwrightError(
                "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used. Start it with http://, https://, "
                'socks5:// or socks5h://. For SOCKS, also run: pip install "httpx2[socks]"'
            ) from None
        client = openai.OpenAI(
            api_key=endpoint.key() or "none",
            base_url=self._url,
            timeout=httpx2.Timeout(endpoint.timeout, connect=min(endpoint.timeout / 2, _LONGEST_CONNECT_SECONDS)),
            max_retries=0,
            http_client=http,
        )
        if not endpoint.at_openai:
            client.organization = client.project = None
        elif endpoint.base_url is None:
            # A forgotten --base-url must not send the text to OpenAI.
            with suppress(openai.PermissionDeniedError):  # a key may use models and not list them
                client.models.retrieve(endpoint.llm)
        return client

    def ask(self, request: Request) -> Reply:
        room = request.max_output_tokens
        for adaptations in range(_MOST_ADAPTATIONS + 1):
            dialect = self._dialect
            limit = min(room, dialect.largest_limit or room)
            started = time.perf_counter()
            try:
                reply = self._send(request.model_copy(update={"max_output_tokens": limit}), dialect)
            except openai.APIStatusError as error:
                complaint = Complaint.from_body(error.body)
                if error.status_code in (400, 422) and adaptations < _MOST_ADAPTATIONS:
                    if smaller := complaint.room_in_context(limit, estimate_input(request)):
                        room = smaller
                        continue
                    if self._adapt(complaint, limit) != dialect:
                        continue
                if self._may_be_item_counts(request, dialect, error.status_code, complaint):
                    self._dialect = replace(self._dialect, item_counts=False)
                    if error.status_code != 500:  # that may be billed, so the caller counts it and tries again
                        continue
                reply = self._reply_in_error(request, error, complaint)
            break
        if reply.cut_off and room < request.max_output_tokens:
            raise RequestFailed(f"the server's context leaves only {room:,} tokens for the reply", reply=reply)
        self._has_answered = True
        reply.seconds = time.perf_counter() - started
        return reply

    def _adapt(self, complaint: Complaint, limit: int) -> _Dialect:
        """Gives up a default of ours that the endpoint refuses."""
        with self._lock:
            if largest := complaint.largest_limit(limit):
                self._dialect = replace(self._dialect, largest_limit=largest)
            elif "max_completion_tokens" in complaint.message and not complaint.is_about_context:
                self._dialect = replace(self._dialect, limit_name="max_completion_tokens")
            if "temperature" in f"{complaint.param} {complaint.message}" and self._endpoint.temperature is None:
                self._dialect = replace(self._dialect, temperature=None)
            if complaint.points_to_responses and self._endpoint.api is None:
                self._dialect = replace(self._dialect, api="responses")
            return self._dialect

    def _may_be_item_counts(self, request: Request, dialect: _Dialect, status: int, complaint: Complaint) -> bool:
        """An endpoint that refuses `maxItems` may not say why, so an unexplained refusal is put down to it."""
        has_counts = dialect.item_counts and request.reply_schema != wire.without_item_counts(request.reply_schema)
        if not has_counts or status not in (400, 422, 500):
            return False
        about_text = complaint.is_about_context or complaint.is_filter or complaint.is_miswritten_reply
        if about_text or complaint.is_wrong_key or complaint.is_no_credit:
            return False
        return status != 500 or not (self._has_answered and self._dialect.item_counts)

    def _send(self, request: Request, dialect: _Dialect) -> Reply:
        try:
            with self._lock:
                client = self._client
            content = self._post_in_time(client, dialect.api, self._body(request, dialect))
        except (TimeoutError, openai.APIConnectionError, httpx2.HTTPError) as error:
            raise self._connection_error(error) from None
        if content.lstrip().startswith(b"<") and not self._has_answered:
            raise TagwrightError(
                f"{self._url} answered with a web page, not the API. Check --base-url; it usually ends in /v1."
            )
        # Raw replies, since the package does not validate them and compatible servers differ.
        read = wire.responses_reply if dialect.api == "responses" else wire.chat_reply
        try:
            return read(json.loads(content))
        except wire.ErrorInReply as error:
            if error.complaint.is_filter:
                return _rejected(request, error.complaint)
            said = self._shown(error.complaint)
            raise ServerFault(f"the endpoint sent an error in place of an answer: {said}", reply=error.billed) from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise RequestFailed("the reply is not in the API's form", may_be_billed=True) from None

    def _body(self, request: Request, dialect: _Dialect) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self._endpoint.llm}
        if dialect.temperature is not None:
            body["temperature"] = dialect.temperature
        if not dialect.item_counts:
            request = request.model_copy(update={"reply_schema": wire.without_item_counts(request.reply_schema)})
        if self._endpoint.at_openai or dialect.api == "responses":
            body["store"] = False
        if dialect.api == "responses":
            return body | wire.responses_body(request, self._endpoint.reasoning_effort)
        return body | wire.chat_body(request, self._endpoint.reasoning_effort, dialect.limit_name)

    def _post_in_time(self, client: openai.OpenAI, api: str, body: dict[str, Any]) -> bytes:
        """The package's time-out starts again with each byte, so a thread does the waiting that may be given up."""
        resource: Any = client.responses if api == "responses" else client.chat.completions
        deadline = time.monotonic() + self._endpoint.timeout
        result: Future[bytes] = Future()

        def post() -> None:
            try:
                content = bytearray()
                with resource.with_streaming_response.create(**body) as response:
                    for chunk in response.iter_bytes():
                        content += chunk
                        if time.monotonic() > deadline:
                            raise TimeoutError
                        if len(content) > _LARGEST_REPLY_BYTES:
                            raise RequestFailed("the reply does not end", may_be_billed=True)
                result.set_result(bytes(content))
            except Exception as error:  # raised again in the thread that waits
                result.set_exception(error)

        threading.Thread(target=post, daemon=True).start()
        return result.result(self._endpoint.timeout)

    def _connection_error(self, error: Exception) -> Exception:
        if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            if self._has_answered:
                return ServerFault("the endpoint cannot be reached")
            return TagwrightError(f"Cannot reach {self._url}. Check --base-url, the server and any proxy.")
        if isinstance(error, TimeoutError | openai.APITimeoutError | httpx2.TimeoutException):
            # It is not tried again at once: it would most likely be as slow, and be billed twice.
            return RequestFailed(f"no whole answer within {self._endpoint.timeout:g} s", may_be_billed=True)
        return ServerFault("the connection was lost", may_be_billed=True)

    def _reply_in_error(self, request: Request, error: openai.APIStatusError, complaint: Complaint) -> Reply:
        """Some errors are the verdict on one prompt, or on the model's own answer. All others are raised."""
        if error.status_code in (400, 403, 422) and (complaint.is_filter or complaint.is_miswritten_reply):
            return _rejected(request, complaint)
        raise self._status_error(error, complaint) from None

    def _status_error(self, error: openai.APIStatusError, complaint: Complaint) -> Exception:
        status = error.status_code
        llm = self._endpoint.llm
        said = self._shown(complaint)
        if status == 402 or complaint.is_no_credit:
            return TagwrightError(
                f"The account at {self._url} has no credit left. Add some and run again; finished replies are kept."
            )
        if status in (401, 403) or (status == 400 and complaint.is_wrong_key):
            return TagwrightError(
                f"{self._url} refused the key (HTTP {status}). Check it, and name its variable with --api-key-env."
            )
        moved_in_vain = status in (404, 405) and self._dialect.api != self.identity["api"]
        if moved_in_vain or (status == 400 and complaint.points_to_responses):
            return TagwrightError(
                f"{self._url} takes this request for {llm} only by its Responses API (HTTP {status}: {said}). "
                "Pass --api responses, with a --base-url that serves it; at Azure that ends in /openai/v1."
            )
        if status in (404, 405) or status < 400:
            return TagwrightError(
                f"{self._url} does not serve {llm} (HTTP {status}). "
                "Check --llm and --base-url, which usually ends in /v1."
            )
        about_this_request = complaint.is_about_context or complaint.param.startswith(("messages", "input", "prompt"))
        if status == 400 and complaint.param and not about_this_request and not self._has_answered:
            return TagwrightError(f"{self._url} refused a setting for {llm}: {said} Change that setting.")
        if status not in (408, 409, 429) and status < 500:
            return RequestFailed(f"HTTP {status}: {said}")
        kind = RateLimited if status == 429 else ServerFault
        fault = kind(f"HTTP {status}: {said}", may_be_billed=status not in (409, 429, *_OVERLOADED))
        fault.wait_seconds = max(_wait_asked_for(error.response.headers), complaint.wait_seconds or 0.0)
        return fault

    def _shown(self, complaint: Complaint) -> str:
        return shown(complaint.message, self._endpoint.key())


def _rejected(request: Request, complaint: Complaint) -> Reply:
    """Such an error may be billed and gives no usage, so its tokens are estimated."""
    text = encodable(complaint.failed_generation)
    usage = Usage(input_tokens=estimate_input(request), output_tokens=estimate_tokens(text))
    miswritten = complaint.is_miswritten_reply
    return Reply(text=text, miswritten=miswritten, refused=not miswritten, usage=usage)


def _wait_asked_for(headers: httpx2.Headers) -> float:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * seconds)
    return 0.0
