"""Replies on disk, one file each, so that no request is paid for twice."""

import hashlib
import json
from pathlib import Path
from typing import Any

from tagwright.errors import TagwrightError
from tagwright.io.atomic import write_atomically
from tagwright.prompts.llm.messages import Reply, Request

FORMAT_VERSION = 1


class ReplyCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @staticmethod
    def key(identity: dict[str, Any], request: Request, repeat: int) -> str:
        """Time-outs, keys and prices are no part of it. Each repeat has its own."""
        asked = [identity, request.model_dump(exclude_defaults=True), repeat]
        return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()

    def get(self, key: str) -> Reply | None:
        path = self._folder / f"{key}.json"
        try:
            stored = json.loads(path.read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise TagwrightError(f"{path} is from a newer release. Upgrade Tagwright, or use another folder.")
            return Reply.model_validate(stored["reply"])
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            return None  # a file that a crash left incomplete is asked for again

    def put(self, key: str, reply: Reply) -> None:
        stored = {"format_version": FORMAT_VERSION, "reply": reply.model_dump(exclude_defaults=True)}
        write_atomically(self._folder / f"{key}.json", json.dumps(stored))
