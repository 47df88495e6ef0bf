"""Passwords, keys and user names. Few have a shape of their own, so most are known by the word that introduces them."""

import re
from collections.abc import Iterator

from tagwright.text.languages import ENGLISH
from tagwright.text.rules.match import RuleMatch, compiled

# A pattern is tried only near its hints, since a search for a string is many times quicker.
_KEY_HINTS = ("-----BEGIN", "eyJ", "_", "k-", "glpat", "xox", "AKIA", "ASIA", "AIza", "://", "Bearer ", "Basic ")
_HINT_REACH = 16
_KEYS = (
    r"(?-i:-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----(?:[^-]++|-(?!----))*+(?:-----END [A-Z ]{1,50}-----)?"
    r"|(?<![\w-])(?:eyJ[\w-]{8,}+(?:\.[\w-]++){1,4}|(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,}+"
    r"|(?:[spr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|whsec_)(?=[\w-]{0,60}[\dA-Z])[\w-]{16,}+)"
    r"|(?:Bearer|Basic) \K(?=\S{0,60}[\d=])[\w.~+/=-]{12,}+(?<!\.)|://[^\s/:@]{0,64}+:\K[^\s/]{1,128}(?=@[\w\[]))"
)
_SECRET_HINTS = ("pass", "pwd", "secret", "token", "key", "cookie", "credential", "session")
_SECRET_CUE = (
    r"(?:(?P<word>pass(?:word|wd|phrase|code)|pwd|(?<![a-z])pass(?= ?[:=]))|secret|token|cookie|credential"
    r"|(?:api|access|secret|private|licen[cs]e|product|encryption|auth|ssh|wi-?fi)[ _-]?key|session[ _-]?id)s?(?![a-z])"
)
_HANDLE_HINTS = ("user", "log", "handle", "name", "gamer", "skype", "discord", "gram", "twitter", "github")
_HANDLE_CUE = (
    r"(?<![a-z])(?:(?P<word>(?:user|screen|login|account)[ _-]?name(?<!account.name)|user[ _-]?id|gamer ?tag"
    r"|(?:log[ -]?in|skype|discord|instagram|telegram|twitter|github|handle)(?=\W{0,3}:)|user(?= ?=))|nickname"
    r"|handle(?= is\b)|user|log(?:ged)?[ -]?(?:in|on)|skype|discord|instagram|telegram|twitter|github)(?![a-z])"
)
_MENTION = r"(?<![\w.@/-])(?:@(?=\w{0,30}[a-z])|/?(?-i:u)/)\w(?:[\w.-]{0,38}\w)(?![\w@(])"
_JOINED_NAME = r"(?<![\w./-])(?:dear|hi|hello|hey|thanks),? \K[a-z][a-z.]{1,30}+[_\d]\w{1,30}+"
# What may stand between a cue and its value: "password for the portal is:", "**Password**: ", "| User | ".
_STATED = (
    r"""(?:(?:[ ](?:for|to|of|on|at)(?:[ ][\w'’.@-]{1,30}){1,8}?)?(?:[ ](?:value|now|has[ ]been|will[ ]be))?"""
    r"""[ ](?P<verb>is|was|as|(?:re)?set[ ]to|changed[ ]to)(?:[ ](?:now|as[ ]follows))?\b)?"""
    r"""(?:[ \t*"'`]{0,40}+(?P<sign>[:=|]>?))?(?(sign)\s{0,40}+|,?[ ])(?:\*\*\s{0,40}+)*+"""
    r"""(?:(?P<quote>["'`“‘])(?P<value>[^\n"`”]{1,200}?)["'`”’](?!\w)|(?P<value>\S++))"""
)
_LOOSE_WORDS = 8
_COOKIE_ATTRIBUTES = r"(?:; ?(?:expires=\w{3},[\w :-]{10,30}GMT|[\w-]{1,40}=[^\s;]*(?<![.,])|secure|httponly)){0,20}"
_NO_VALUES = frozenset(
    """required incorrect invalid wrong correct valid expired reset changed weak strong secure safe missing empty blank none
    null true false optional important too always never only being no a my your sent stored saved protected locked case
    taken available known used needed set unique long short fine ok good bad different same working temporary""".split()
    + ENGLISH.function_words.split()
)


def find_secrets(text: str) -> Iterator[RuleMatch]:
    if any(map(text.__contains__, _KEY_HINTS)):
        yield from (RuleMatch(*match.span(), "SECRET") for match in compiled(_KEYS).finditer(text))
    yield from _introduced(text, _SECRET_HINTS, _SECRET_CUE, "SECRET")


def find_handles(text: str) -> Iterator[RuleMatch]:
    if "@" in text or "u/" in text or "_" in text:
        for pattern in (_MENTION, _JOINED_NAME):
            yield from (RuleMatch(*match.span(), "HANDLE") for match in compiled(pattern).finditer(text))
    yield from _introduced(text, _HANDLE_HINTS, _HANDLE_CUE, "HANDLE")


def _introduced(text: str, hints: tuple[str, ...], cue_pattern: str, label: str) -> Iterator[RuleMatch]:
    lowered = text.replace("İ", "I").lower()  # the one letter that would grow longer
    places = [match.start() for hint in filter(lowered.__contains__, hints) for match in re.finditer(hint, lowered)]
    position = 0
    for place in sorted(places):
        cue = compiled(cue_pattern).search(text, max(position, place - _HINT_REACH), place + _HINT_REACH)
        if place < position or not cue or cue.start() > place:
            continue
        span = _value_after(text, cue.end(), label, may_be_word=bool(cue["word"]))
        position = span[1] if span else cue.end()
        if span:
            if "cookie" in cue[0].lower():
                position = compiled(_COOKIE_ATTRIBUTES).match(text, position).end()  # type: ignore[union-attr]
            yield RuleMatch(span[0], position, label)


def _value_after(text: str, position: int, label: str, may_be_word: bool) -> tuple[int, int] | None:
    """A stated value may be an ordinary word, if its cue is a sure one. Any other must look made up."""
    if stated := compiled(_STATED).match(text, position):
        start, end = stated.span("value") if stated["quote"] else _trimmed(text, *stated.span("value"))
        value = text[start:end]
        ends_clause = text[end : end + 1] != " " or text.startswith((" and ", "  ", " |"), end)
        is_stated = (
            stated["quote"] or stated["sign"] in (":", "=") or ((stated["verb"] or stated["sign"]) and ends_clause)
        )
        is_word = sum(map(str.isalnum, value)) > 2 and value.lower() not in _NO_VALUES and text[end : end + 1] != ":"
        if _looks_made_up(value, label) or (may_be_word and is_stated and is_word):
            return start, end
    for _, word in zip(
        range(_LOOSE_WORDS if may_be_word else 2), compiled(r"\S++").finditer(text, position, position + 300)
    ):
        start, end = _trimmed(text, *word.span())
        if "\n" in text[position:start]:
            break
        if start > position and _looks_made_up(text[start:end], label) and not text[start:end].isdigit():
            return start, end
        if word[0].endswith((".", "?")):
            break
    return None


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Without the sentence's punctuation and Markdown's. An exclamation mark is likelier to belong to a password."""
    value = text[start:end].lstrip("*`\"'“‘([")
    start = end - len(value)
    return start, start + len(value.rstrip("*`\"'”’.,;:?)]"))


def _looks_made_up(value: str, label: str) -> bool:
    if (
        len(value) < 5
        or value.startswith(("http", "www.", "<", "£", "/", "{", "-"))
        or re.search(r"^[a-z_.]{3,}\(|^\$?[\d.,]+[a-z-]+$|^\$(?:[\d.,]+$|\{|[A-Z_]+$)", value)
    ):
        return False
    if label == "HANDLE":
        return bool(re.fullmatch(r"(?=.*[^\W\d])(?=.*(?:[\d_]|\w\w\.\w))[\w.#-]{5,40}", value))
    is_date = re.fullmatch(r"[\d,.:/-]+", value) and not value.isdigit()
    return not is_date and bool(re.search(r"\d|\w[@#$%^&*!+=]+\w|[a-z][A-Z].*[a-z][A-Z]", value))
