"""The subject and body of a saved mail message."""

import email
import email.policy
from collections.abc import Iterator
from email.message import EmailMessage
from pathlib import Path
from typing import cast

from w3lib.encoding import resolve_encoding

from tagwright.errors import brief
from tagwright.io.documents.limits import MOST_UNPACKED_BYTES, check_size
from tagwright.io.documents.web import html_paragraphs
from tagwright.io.files import UnreadableFile, open_bytes

_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_USUAL_HEADERS = ("from", "to", "subject", "date", "content-type")


def mail_paragraphs(path: Path, notes: list[str]) -> list[str]:
    with open_bytes(path) as file:
        content = file.read(MOST_UNPACKED_BYTES + 1)
    check_size(path, len(content), MOST_UNPACKED_BYTES)
    message = email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
    if not any(header in message for header in _USUAL_HEADERS):
        raise UnreadableFile(f"{path} has no mail headers, such as From or Subject. Save the message again as .eml.")
    attachments: list[str] = []
    texts = [text.strip() for text in _texts(path, message, attachments)]
    if attachments:
        notes.append(f"{path}: attachments are not read: {brief(attachments, 200)}. Save them as files to read them.")
    return [text for text in texts if text]


def _texts(path: Path, part: EmailMessage, attachments: list[str]) -> Iterator[str]:
    """A forwarded message is a part too, with a subject of its own."""
    content_type = part.get_content_type()
    yield str(part.get("subject", ""))
    if content_type in _ENCRYPTED:
        raise UnreadableFile(f"{path} is encrypted. Open it in your mail program, and save the decrypted message.")
    if part.is_multipart():
        for inner in _parts_to_read(part):
            yield from _texts(path, inner, attachments)
    elif part.get_content_maintype() == "multipart":
        raise UnreadableFile(f"{path} is damaged: its parts cannot be told apart. Save the message again.")
    elif part.is_attachment() or content_type not in ("text/plain", "text/html"):
        attachments.append(part.get_filename() or content_type)
    elif content_type == "text/html":
        yield from html_paragraphs(_decoded(path, part))
    else:
        text = _decoded(path, part).replace("\r\n", "\n")
        # With this, the sender added a space and a line end wherever it wrapped a line, even inside a word.
        yield text.replace(" \n", "") if str(part.get_param("delsp")).lower() == "yes" else text


def _parts_to_read(container: EmailMessage) -> list[EmailMessage]:
    parts = cast(list[EmailMessage], container.get_payload())
    if container.get_content_type() != "multipart/alternative":
        return parts
    # These say the same thing, so one is read. HTML marks cells and list items, and a plain copy may be a mere stub.
    with_html = [part for part in parts if any(each.get_content_type() == "text/html" for each in part.walk())]
    return (with_html or parts)[:1]


def _decoded(path: Path, part: EmailMessage) -> str:
    charset = part.get_content_charset("utf-8")
    # Mail programs write more than they declare: UTF-8 as ASCII, and Windows' quotation marks as Latin-1.
    codec = "utf-8" if charset == "us-ascii" else resolve_encoding(charset) or charset
    try:
        return cast(bytes, part.get_payload(decode=True)).decode(codec)
    except (UnicodeDecodeError, LookupError):
        raise UnreadableFile(f"{path} cannot be decoded as {brief(charset)}. Save its text as UTF-8.") from None
