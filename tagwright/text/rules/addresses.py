"""E-mail and web addresses."""

from collections.abc import Iterator

from tagwright.text.rules.match import CLOSES, OPENS, RuleMatch, compiled

# A web address as the segmenter keeps it whole: closing punctuation is not part of it.
ADDRESS_TAIL = r"""(?:[^\s\p{C}<>"“”()\[\].,;:!?'’*]++|\([^\s\p{C}()]{0,80}+\)|[.,;:!?'*]{1,3}+(?=[\w/#%=&~-]))++"""
URL = rf"(?i:(?:https?|ftp)://|www\.){ADDRESS_TAIL}"
_EMAIL = r"\w[\w.+%-]{0,63}+@\w[\w-]{0,62}+(?:\.\w[\w-]{0,62}+){1,8}+"
_BARE_DOMAIN = rf"(?-i:(?:[a-z\d-]{{1,63}}+\.){{1,4}}(?:com|org|net|edu|gov|io))(?:/{ADDRESS_TAIL})?"
_ADDRESS = rf"{OPENS}(?=\w)(?:(?P<EMAIL>{_EMAIL})|(?P<URL>{URL}|{_BARE_DOMAIN})){CLOSES}"


def find_addresses(text: str) -> Iterator[RuleMatch]:
    if compiled(r"\.\w|://").search(text):
        for match in compiled(_ADDRESS).finditer(text):
            yield RuleMatch(match.start(), match.end(), str(match.lastgroup))
