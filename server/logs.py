"""The server's log, which never holds users' text or a token."""

import logging
import sys
import traceback
from typing import Any


class _WithoutData(logging.Formatter):
    """Other libraries quote requests in their messages, and any exception may quote its input."""

    def format(self, record: logging.LogRecord) -> str:
        trusted = record.name.startswith("tagwright") or (record.name == "uvicorn.error" and not record.exc_info)
        message = (
            record.getMessage() if trusted else f"reported at {record.module}:{record.lineno} (the message is withheld)"
        )
        return f"{self.formatTime(record)} {record.levelname} {record.name}: {message}{_frames(record.exc_info)}"


def _frames(exc_info: Any) -> str:
    if not exc_info or not exc_info[0]:
        return ""
    places = [f"{frame.name}:{frame.lineno}" for frame in traceback.extract_tb(exc_info[2])[-4:]]
    return f" ({exc_info[0].__name__} in {' > '.join(places)})"


def configure_logs(log_calls: bool) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_WithoutData())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in ("tagwright", "uvicorn.error"):
        logging.getLogger(name).setLevel(logging.INFO if log_calls else logging.WARNING)
