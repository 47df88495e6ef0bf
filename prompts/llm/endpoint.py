"""Which chat model to ask, where, and with whose key."""

import os
import re
from collections.abc import Sequence
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field

from tagwright.errors import TagwrightError, brief
from tagwright.network import is_loopback

OPENAI_URL = "https://api.openai.com/v1"
_OPENAI_KEY = "OPENAI_API_KEY"
# Models that only their makers run, and Ollama's names for those that it passes on to its cloud.
_HOSTED_MODEL = re.compile(
    r"(?:^|[/.])(?:gpt-\d|chatgpt|o\d(?:-|$)|claude|gemini|grok|deepseek-(?:chat|reasoner)$"
    r"|(?:mistral|magistral)-(?:large|medium)-latest$)|[:-]cloud$",
    re.IGNORECASE,
)
# Only a server that holds the weights names a model by its file, or by a tag with its size: qwen3:4b.
_LOCAL_WEIGHTS = re.compile(r"\.gguf$|^[^/]+:e?[\d.x]+[bm]\b", re.IGNORECASE)


class Rates(BaseModel):
    """Dollars for a million tokens."""

    model_config = ConfigDict(extra="forbid")
    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached: float | None = Field(None, ge=0)


def parse_rates(price: str | Sequence[float] | None) -> dict[str, float] | None:
    """From INPUT,OUTPUT[,CACHED]."""
    if price is None:
        return None
    try:
        numbers = [float(part) for part in (price.split(",") if isinstance(price, str) else price)]
        return dict(zip(("input", "output", "cached")[: max(2, len(numbers))], numbers, strict=True))
    except (ValueError, TypeError):
        raise TagwrightError(
            f"--price {brief(price)} is not two or three numbers. Write it like --price 0.15,0.60."
        ) from None


class Endpoint(BaseModel):
    model_config = ConfigDict(extra="forbid")
    llm: str
    """The model's name at the endpoint, or local:ID for a Hugging Face model in this process."""
    base_url: str | None = None
    api_key_env: str | None = None
    api: Literal["chat", "responses"] | None = None
    temperature: float | None = Field(None, ge=0)
    reasoning_effort: str | None = None
    timeout: float = Field(300, gt=0)
    rates: Rates | None = None
    on_premise: bool = False
    """The user's word that the model runs on their own machines."""

    @property
    def in_process(self) -> bool:
        return self.llm.startswith("local:")

    @property
    def local_name(self) -> str:
        """The hub ID or the folder of a model in this process."""
        return self.llm.removeprefix("local:")

    @property
    def url(self) -> str:
        url = (self.base_url or _own_url()).rstrip("/")
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        # Neither message repeats a URL that may hold a secret.
        if "@" in url or "?" in url:
            raise TagwrightError(
                "The base URL holds a login or a query. Remove it, and name the key's variable with --api-key-env."
            )
        if not usable:
            raise TagwrightError(f"{brief(url)} is not a base URL. Write it like http://127.0.0.1:8080/v1.")
        return url

    @property
    def at_openai(self) -> bool:
        return not self.in_process and self.url == OPENAI_URL

    @property
    def on_loopback(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname or "")

    @property
    def names_hosted_model(self) -> bool:
        in_cloud = self.llm.lower().endswith("cloud")
        return bool(_HOSTED_MODEL.search(self.llm)) and (in_cloud or not _LOCAL_WEIGHTS.search(self.llm))

    @property
    def keeps_text_on_premise(self) -> bool | None:
        """None is unknown: a server on this machine may be a proxy to a hosted model."""
        if self.on_premise or self.in_process:
            return True
        if self.names_hosted_model or not self.on_loopback:
            return False
        return True if _LOCAL_WEIGHTS.search(self.llm) else None

    def key(self) -> str | None:
        trusted = self.url in (OPENAI_URL, _own_url().rstrip("/"))
        if self.api_key_env == _OPENAI_KEY and not trusted:
            raise TagwrightError(
                f"{_OPENAI_KEY} goes only to OpenAI or to OPENAI_BASE_URL, not to {self.url}. "
                "Put that endpoint's key in another variable, and name it with --api-key-env."
            )
        variable = self.api_key_env or (_OPENAI_KEY if trusted else None)
        key = os.environ.get(variable or "", "").strip()
        if not key and self.api_key_env:
            # Anything else may be the key itself.
            is_a_name = self.api_key_env.isupper() and self.api_key_env.isidentifier()
            shown = self.api_key_env if is_a_name else "that --api-key-env names"
            raise TagwrightError(f"The variable {shown} is not set. Export the key in it; pass its name, not the key.")
        if not key and self.at_openai:
            raise TagwrightError(
                f"{self.llm} would be asked at OpenAI, and {_OPENAI_KEY} is not set. Export it, name another "
                "endpoint with --base-url, or run a model here with --llm local:ID."
            )
        if not (key.isascii() and key.isprintable()):
            raise TagwrightError(f"The key in {variable} holds a character that no key has. Copy it again.")
        return key or None


def _own_url() -> str:
    return os.environ.get("OPENAI_BASE_URL") or OPENAI_URL
