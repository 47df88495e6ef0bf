"""The subject and body of a saved mail message."""

import base64
import email
import email.policy
import quopri
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from email.parser import BytesFeedParser
from itertools import groupby
from typing import cast

from w3lib.encoding import resolve_encoding

from tagwright.errors import brief
from tagwright.io.documents.bounded import Refusal
from tagwright.io.documents.web import html_paragraphs, in_pieces

_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_USUAL_HEADERS = ("from", "to", "subject", "date", "content-type")
_QUOTED_LINE = re.compile(r"^((?:> ?)*)(.*)", re.MULTILINE)
_WORD = re.compile(r"(?<!\S)[^\W\d_]+[.,!?]?(?!\S)")  # not an address, which a plain copy spells out for each link


def mail_paragraphs(content: bytes, notes: list[str]) -> list[str]:
    parser = BytesFeedParser()  # its default policy leaves headers unparsed, which makes it several times as fast
    for piece in in_pieces(content.removeprefix(b"\xef\xbb\xbf")):
        parser.feed(piece)
    message = parser.close()
    if not any(header in message for header in _USUAL_HEADERS):
        raise Refusal("has no mail headers, such as From or Subject. Save the message again as .eml.")
    attachments: list[str] = []
    texts = [text.strip() for text in _texts(message, attachments)]
    if attachments:
        notes.append(f"attachments are not read: {brief(attachments, 200)}. Save them as files to read them.")
    return [text for text in texts if text]


def _texts(part: Message, attachments: list[str]) -> Iterator[str]:
    """A forwarded message is a part too, with a subject of its own."""
    content_type = part.get_content_type()
    file_name = _unescaped(part.get_filename(""))
    yield _subject(part)
    if content_type in _ENCRYPTED:
        raise Refusal("is encrypted. Open it in your mail program, and save the decrypted message.")
    if content_type == "multipart/alternative" and part.is_multipart():
        yield from _best_alternative(cast(list[Message], part.get_payload()), attachments)
    elif part.is_multipart() or file_name.lower().endswith(".eml"):
        for inner in _inner_parts(part):
            yield from _texts(inner, attachments)
    elif part.get_content_maintype() == "multipart":
        raise Refusal("is damaged: its parts cannot be told apart. Save the message again.")
    elif part.get_content_disposition() == "attachment" or content_type not in ("text/plain", "text/html"):
        attachments.append(file_name or content_type)
    else:
        text = _decoded(cast(bytes, part.get_payload(decode=True)), [part.get_content_charset("utf-8")])
        yield from html_paragraphs([text]) if content_type == "text/html" else _plain_texts(text, part)


def _inner_parts(container: Message) -> list[Message]:
    if not container.is_multipart():
        return [email.message_from_bytes(cast(bytes, container.get_payload(decode=True)))]
    parts = cast(list[Message], container.get_payload())
    # The standard forbids an encoded message, so the parser leaves it encoded. Programs send them all the same.
    transfer = str(container.get("content-transfer-encoding")).strip().lower()
    if container.get_content_maintype() == "message" and transfer in ("base64", "quoted-printable"):
        decode = base64.b64decode if transfer == "base64" else quopri.decodestring
        return [email.message_from_bytes(decode(parts[0].as_bytes()))]
    return parts


def _best_alternative(parts: list[Message], attachments: list[str]) -> list[str]:
    """These should say the same. HTML marks cells and list items, but either copy may be a stub or a picture."""
    readings = []
    for part in parts:
        its_attachments: list[str] = []
        texts = list(_texts(part, its_attachments))
        weight = 2 if any(each.get_content_type() == "text/html" for each in part.walk()) else 1
        readings.append((weight * len(_WORD.findall(" ".join(texts))), weight * any(texts), texts, its_attachments))
    *_, texts, its_attachments = max(readings)
    attachments += its_attachments
    return texts


def _plain_texts(text: str, part: Message) -> Iterator[str]:
    """Each run of lines that are quoted to one depth, without the marks, which would stand inside wrapped names."""
    lines = _QUOTED_LINE.findall(re.sub("\r\n?", "\n", text))
    for _, run in groupby(lines, key=lambda line: line[0].count(">")):
        unquoted = "\n".join(words for _, words in run)
        # With this, the sender added a space and a line end wherever it wrapped a line, even inside a word.
        yield unquoted.replace(" \n", "") if str(part.get_param("delsp")).lower() == "yes" else unquoted


def _subject(message: Message) -> str:
    """One with raw bytes in it is in UTF-8, or in the body's encoding."""
    written = next((value for name, value in message.raw_items() if name.lower() == "subject"), "")
    if not written.isascii():
        charsets = [charset for charset in message.get_charsets() if charset]
        written = _decoded(written.encode("ascii", "surrogateescape"), ["utf-8", *charsets])
    return _unescaped(written)


def _unescaped(header: str) -> str:
    return str(email.policy.default.header_fetch_parse("subject", header)) if header else ""


def _decoded(content: bytes, charsets: list[str]) -> str:
    for charset in charsets:
        # Mail programs write more than they declare: UTF-8 as ASCII, and Windows' quotation marks as Latin-1.
        with suppress(UnicodeDecodeError, LookupError):
            return content.decode("utf-8" if charset == "us-ascii" else resolve_encoding(charset) or charset)
    raise Refusal(f"cannot be decoded as {brief(charsets[-1])}. Save its text as UTF-8.")
