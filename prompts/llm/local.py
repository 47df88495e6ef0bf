"""A Hugging Face chat model in this process, so that a prompt can be tried with no key and no server."""

import threading
import time
from functools import cache
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from tagwright.errors import TagwrightError
from tagwright.models.encoders.hub import best_device, from_hub
from tagwright.prompts.llm.endpoint import Endpoint
from tagwright.prompts.llm.messages import Message, Reply, Request, RequestFailed, Usage

# One reply at a time: each already uses every core.
_LOCK = threading.Lock()


def prompt_ids(tokenizer: Any, messages: list[Message]) -> list[int]:
    return list(tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False))


def load_base_model(name: str, revision: str | None = None) -> tuple[Any, Any]:
    """A chat model and its tokenizer, from the hub or from a folder."""
    tokenizer = from_hub(AutoTokenizer, name, revision=revision)
    if not tokenizer.chat_template:
        raise TagwrightError(
            f"{name} has no chat template. Use a chat model, such as HuggingFaceTB/SmolLM2-135M-Instruct."
        )
    dtype = torch.float32 if best_device() == "cpu" else "auto"
    model = from_hub(AutoModelForCausalLM, name, revision=revision, dtype=dtype, use_safetensors=True)
    return model.to(best_device()).eval(), tokenizer


@cache
def load_chat_model(name: str) -> tuple[Any, Any]:
    """As `load_base_model`, but a folder may also be one that `tagwright train` tuned."""
    if not (Path(name) / "adapter_config.json").is_file():
        return load_base_model(name)
    from peft import PeftConfig, PeftModel

    config = PeftConfig.from_pretrained(name)
    model, tokenizer = load_base_model(str(config.base_model_name_or_path), config.revision)
    tuned = PeftModel.from_pretrained(model, name)
    return (tuned if config.is_prompt_learning else tuned.merge_and_unload()).eval(), tokenizer


class LocalChatModel:
    enforces_schemas = False
    may_reason = False

    def __init__(self, endpoint: Endpoint) -> None:
        self._name = endpoint.local_name
        self._temperature = endpoint.temperature
        self.identity: dict[str, Any] = endpoint.model_dump(include={"llm", "temperature"})
        if Path(self._name).is_dir():  # a folder may be trained again under the same name
            self.identity["changed"] = max((each.stat().st_mtime_ns for each in Path(self._name).iterdir()), default=0)
        # The last prompt's keys and values; the next reuses as many as it shares tokens.
        self._last: tuple[list[int], DynamicCache] | None = None

    def ask(self, request: Request) -> Reply:
        if request.tools:
            raise TagwrightError(
                f"local:{self._name} cannot call functions in this process. Serve it, and pass --base-url."
            )
        with _LOCK, torch.inference_mode():
            model, tokenizer = load_chat_model(self._name)
            started = time.perf_counter()
            cpu_started = time.process_time()
            prompt = prompt_ids(tokenizer, request.messages)
            room = getattr(model.config, "max_position_embeddings", 2**20) - len(prompt)
            if room < 1:
                raise RequestFailed(f"the prompt of {len(prompt):,} tokens is longer than the model reads")
            limit = min(request.max_output_tokens, room)
            options: dict[str, Any] = {"do_sample": bool(self._temperature), "max_new_tokens": limit}
            if self._temperature:
                options["temperature"] = self._temperature
            reused = 0
            if not hasattr(model, "active_peft_config"):  # a soft prompt lays out the cache itself
                options["cache"], reused = self._shared_start(prompt)
            ids = torch.tensor([prompt], device=model.device)
            written = model.generate(input_ids=ids, attention_mask=torch.ones_like(ids), **options)[0, len(prompt) :]
            return Reply(
                text=tokenizer.decode(written, skip_special_tokens=True),
                cut_off=len(written) == limit and int(written[-1]) != tokenizer.eos_token_id,
                usage=Usage(input_tokens=len(prompt), cached_tokens=reused, output_tokens=len(written)),
                seconds=time.perf_counter() - started,
                cpu_seconds=time.process_time() - cpu_started,
            )

    def _shared_start(self, prompt: list[int]) -> tuple[DynamicCache, int]:
        earlier, states = self._last or ([], DynamicCache())
        shared = 0
        while shared < min(len(earlier), len(prompt) - 1) and earlier[shared] == prompt[shared]:
            shared += 1
        if shared:
            states.crop(shared - states.get_seq_length())
        else:
            states = DynamicCache()
        self._last = prompt, states
        return states, shared
