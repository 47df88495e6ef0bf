"""A chat model behind an OpenAI-compatible endpoint, by Chat Completions or Responses."""

import threading
import time
from contextlib import suppress
from functools import cached_property
from typing import Any

import openai

from tagwright.errors import TagwrightError
from tagwright.prompts.llm import wire
from tagwright.prompts.llm.endpoint import Endpoint
from tagwright.prompts.llm.messages import Reply, Request, RequestFailed


class RemoteChatModel:
    enforces_schemas = True

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._url = endpoint, endpoint.url
        self._at_openai = endpoint.at_openai
        self._api = endpoint.api or ("responses" if self._at_openai else "chat")
        self.on_premise = endpoint.on_premise or endpoint.on_loopback
        self.may_reason = endpoint.reasoning_effort != "none" and bool(self._at_openai or endpoint.reasoning_effort)
        settings = endpoint.model_dump(include={"llm", "temperature", "reasoning_effort"})
        self.identity = {"url": self._url, "api": self._api, **settings}
        # OpenAI's newer models refuse a temperature and `max_tokens`; Ollama needs both.
        self._temperature = 0.0 if endpoint.temperature is None and not self._at_openai else endpoint.temperature
        self._limit_name = "max_completion_tokens" if self._at_openai else "max_tokens"
        self._has_answered, self._lock = False, threading.Lock()

    @cached_property
    def _client(self) -> openai.OpenAI:
        endpoint = self._endpoint
        # A redirect, or a proxy in front of loopback, would take the text somewhere that the user did not name.
        http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not endpoint.on_loopback)
        client = openai.OpenAI(
            api_key=endpoint.key() or "none", base_url=self._url, timeout=endpoint.timeout, http_client=http
        )
        if not self._at_openai:
            client.organization = client.project = None
        elif endpoint.base_url is None:
            # A forgotten --base-url must not send the text to OpenAI.
            with suppress(openai.PermissionDeniedError):  # a key may use models and not list them
                client.models.retrieve(endpoint.llm)
        return client

    def ask(self, request: Request) -> Reply:
        sent = self._temperature, self._limit_name
        try:
            with self._lock:
                client = self._client
            started = time.perf_counter()
            reply = self._send(client, request)
        except openai.APIStatusError as error:
            if error.status_code == 400 and self._adapt(error.message, sent):
                return self.ask(request)
            raise self._status_error(error) from None
        except openai.APIConnectionError as error:
            if "Connect" in type(error.__cause__).__name__ and not self._has_answered:
                raise TagwrightError(
                    f"Cannot reach {self._url}. Check --base-url, and that the server is running."
                ) from None
            late = isinstance(error, openai.APITimeoutError)
            raise RequestFailed(
                f"no answer within {self._endpoint.timeout:g} s" if late else "the connection was lost"
            ) from None
        except RequestFailed as error:
            raise RequestFailed(self._without_key(str(error))) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise RequestFailed("the reply is not in the API's form") from None
        self._has_answered, reply.seconds = True, time.perf_counter() - started
        return reply

    def _send(self, client: openai.OpenAI, request: Request) -> Reply:
        body: dict[str, Any] = {"model": self._endpoint.llm}
        if self._temperature is not None:
            body["temperature"] = self._temperature
        if self._at_openai or self._api == "responses":
            body["store"] = False
        effort = self._endpoint.reasoning_effort
        # Raw replies, since the package does not validate them and compatible servers differ.
        if self._api == "responses":
            raw = client.responses.with_raw_response.create(
                **body, **wire.responses_body(request, effort)
            ).http_response
        else:
            raw = client.chat.completions.with_raw_response.create(
                **body, **wire.chat_body(request, effort, self._limit_name)
            ).http_response
        if raw.text.lstrip().startswith("<") and not self._has_answered:
            raise TagwrightError(
                f"{self._url} answered with a web page, not the API. Check --base-url; it usually ends in /v1."
            )
        return wire.responses_reply(raw.json()) if self._api == "responses" else wire.chat_reply(raw.json())

    def _adapt(self, complaint: str, sent: tuple[float | None, str]) -> bool:
        """Gives up a default of ours that the endpoint refuses, and says whether to try again."""
        if "temperature" in complaint and self._endpoint.temperature is None:
            self._temperature = None
        if "max_completion_tokens" in complaint:
            self._limit_name = "max_completion_tokens"
        return (self._temperature, self._limit_name) != sent

    def _without_key(self, text: str) -> str:
        key = self._endpoint.key()
        return " ".join((text.replace(key, "[key]") if key else text).split())[:200]

    def _status_error(self, error: openai.APIStatusError) -> Exception:
        status, llm = error.status_code, self._endpoint.llm
        said = self._without_key(
            str(error.body.get("message", error.body) if isinstance(error.body, dict) else error.body)
        )
        if status in (401, 403):
            return TagwrightError(
                f"{self._url} refused the key (HTTP {status}). Check it, and name its variable with --api-key-env."
            )
        if status in (404, 405) or status < 400:
            return TagwrightError(
                f"{self._url} does not serve {llm} (HTTP {status}). "
                "Check --llm and --base-url, which usually ends in /v1."
            )
        if error.code == "insufficient_quota" or status == 402:
            return TagwrightError(
                f"The account at {self._url} has no credit left. Add some and run again; finished replies are kept."
            )
        if status == 400 and error.param and error.param not in ("messages", "input") and not self._has_answered:
            return TagwrightError(f"{self._url} refused a setting for {llm}: {said} Change that setting.")
        return RequestFailed(f"HTTP {status}: {said}")
