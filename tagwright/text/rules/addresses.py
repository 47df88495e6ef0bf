"""E-mail and web addresses."""

from collections.abc import Iterator

import regex

from tagwright.text.rules.match import CLOSES, OPENS, RuleMatch, Trigger, any_of, compiled

# A web address as the segmenter keeps it whole: closing punctuation is not part of it.
ADDRESS_TAIL = r"""(?:[^\s\p{C}<>"“”()\[\].,;:!?'’*]++|\([^\s\p{C}()]{0,80}+\)|[.,;:!?'*]{1,3}+(?=[\w/#%=&~-]))++"""
URL = rf"(?i:(?:https?|ftp)://|www\.){ADDRESS_TAIL}"
MAILBOX = r"\w(?:[\w.+%-]|(?<=\p{L})['’](?=\p{L})){0,63}"
_ENDINGS = "com org net edu gov io"
# It matches from the piece that gives an address away, and `head` is what comes before that.
_ADDRESS = (
    rf"(?:(?P<EMAIL>@(?<=(?P<head>\b{MAILBOX})@)\w[\w-]{{0,62}}+(?:\.\w[\w-]{{0,62}}+){{1,8}}+)|\b{URL}"
    rf"|(?-i:(?<=\.)(?={any_of(_ENDINGS)}\b(?!@))(?<=(?P<head>{OPENS}(?=\w)(?:[a-z\d-]{{1,63}}\.){{1,4}}))[a-z]+)"
    rf"(?:\.[a-z]{{2}}\b)?(?:/{ADDRESS_TAIL})?){CLOSES}"
)
ADDRESS_TRIGGER = Trigger(f"@ http https ftp www {_ENDINGS}")


def read_address(text: str, position: int) -> RuleMatch | None:
    match = compiled(_ADDRESS).match(text, position)
    return _as_address(match) if match else None


def find_addresses(text: str) -> Iterator[RuleMatch]:
    if compiled(r"\.\w|://").search(text):
        yield from map(_as_address, compiled(_ADDRESS).finditer(text))


def _as_address(match: regex.Match[str]) -> RuleMatch:
    return RuleMatch(match.start("head" if match["head"] else 0), match.end(), "EMAIL" if match["EMAIL"] else "URL")
