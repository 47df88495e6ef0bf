"""Passwords, keys and user names. Few have a shape of their own, so most are known by the word that introduces them."""

import re
from collections.abc import Iterator
from itertools import islice

from tagwright.text.identifiers.words import NUMBERS, Triggers
from tagwright.text.languages import ENGLISH
from tagwright.text.rules.match import RuleMatch, Trigger, compiled

_KEYS = (
    r"(?-i:-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----(?:[^-]++|-(?!----))*+(?:-----END [A-Z ]{1,50}-----)?"
    r"|(?:[spr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|whsec_)(?=[\w-]{0,60}[\dA-Z])[\w-]{16,}+"
    r"|(?:Bearer|Basic) \K(?=\S{0,60}[\d=])[\w.~+/=-]{12,}(?<!\.)|(?<=://[^\s/:@]{0,64}):\K[^\s/]{1,128}(?=@[\w\[]))"
)
_KEY_STARTS = "sk pk rk ghp gho ghu ghs ghr github glpat xoxa xoxb xoxp xoxs hf npm whsec bearer basic"
_SECRET_WORDS = """password passwords passwd passphrase passcode pwd secret token cookie cookies credential credentials
    apikey sessionid pw psw pswd pword"""
_SECRET_CUE = (
    r"(?:(?P<word>pass(?:word|wd|phrase|code)|pwd|(?<![a-z])(?:pass(?= ?[:=])|ps?wd?|pword))"
    r"|secret|token|cookie|credential|"
    r"(?:api|access|secret|private|licen[cs]e|product|encryption|auth|ssh|wi-?fi)[ _-]?key|session[ _-]?id)s?(?![a-z])"
)
_HANDLE_WORDS = (
    "username screenname userid gamertag nickname user login skype discord instagram telegram twitter github"
)
# A cue may end a longer name, as in dbPassword=, or be an ordinary word that only a sign makes one.
_BEFORE_SIGN = ("password", "passwd", "pwd", "pass", "secret", "token", "key", "username", "handle", "login")
_CUE_REACH = 20
_HANDLE_CUE = (
    r"(?<![a-z])(?:(?P<word>(?:user|screen|login|account)[ _-]?name(?<!account.name)|user[ _-]?id|gamer ?tag"
    r"|(?:log[ -]?in|skype|discord|instagram|telegram|twitter|github|handle)(?=\W{0,3}:)|user(?= ?=))|nickname"
    r"|handle(?= is\b)|user|log(?:ged)?[ -]?(?:in|on)|skype|discord|instagram|telegram|twitter|github)(?![a-z])"
)
_HANDLES = (
    r"(?<![\w.@>-])(?:@(?=\w{0,30}[a-z])|(?-i:u)/)\w[\w.-]{0,38}\w(?![\w@(])"
    r"|(?:dear|hi|hello|hey|thanks),? \K[a-z][a-z.]{1,30}+[_\d]\w{1,30}+"
)
# What may stand between a cue and its value: "password for the portal is:", "**Password**: ", "| User | ".
_STATED = (
    r"""(?:(?:[ ](?:for|to|of|on|at)(?:[ ][\w'’.@-]{1,30}){1,8}?)?(?:[ ](?:value|now|has[ ]been|will[ ]be))?"""
    r"""[ ](?P<verb>is|was|as|(?:re)?set[ ]to|changed[ ]to)(?:[ ](?:now|as[ ]follows))?\b)?"""
    r"""(?:[ \t*"'`]{0,40}+(?P<sign>[:=|]>?))?(?(sign)\s{0,40}+|,?[ ])(?:\*\*\s{0,40}+)*+"""
    r"""(?:(?P<quote>["'`“‘])(?P<value>[^\n"`”]{1,200}?)["'`”’](?!\w)|(?P<value>\S{1,2000}+))"""
)
_LOOSE_WORDS = 8
_SHORTEST_MADE_UP = 5
# An address, a path, a call, an amount or a variable.
_NOT_MADE_UP = re.compile(r"http|www\.|[<£/{-]|[a-z_.]{3,}\(|\$?[\d.,]+[a-z-]+$|\$(?:[\d.,]+$|\{|[A-Z_]+$)")
_COOKIE_ATTRIBUTES = r"(?:; ?(?:expires=\w{3},[\w :-]{10,30}GMT|[\w-]{1,40}=[^\s;]*(?<![.,])|secure|httponly)){0,20}"
_NO_VALUES = frozenset(
    """required incorrect invalid wrong correct valid expired reset changed weak strong secure safe missing empty blank
    none null true false optional important too always never only being your sent stored saved protected locked case
    taken available known used needed set unique long short fine good bad different same working temporary""".split()
    + ENGLISH.function_words.split()
)


def secret_triggers() -> Triggers:
    return [
        (Trigger(_SECRET_WORDS), None),
        (Trigger("api access private license licence product encryption auth ssh wifi fi session", "key id"), None),
        (Trigger(": ="), _follows_cue),
        (Trigger("-", "begin"), compiled(_KEYS).match),
        (Trigger(_KEY_STARTS), compiled(_KEYS).match),
        (Trigger(":", "@", reach=6), compiled(_KEYS).match),
    ]


def handle_triggers() -> Triggers:
    return [
        (Trigger(_HANDLE_WORDS), None),
        (Trigger("screen log logged handle", "name in on is"), None),
        (Trigger(": ="), _follows_cue),
        (Trigger("@"), compiled(_HANDLES).match),
        (Trigger("u", "/"), compiled(_HANDLES).match),
        (Trigger("dear hi hello hey thanks", f"_ {NUMBERS}", reach=2), compiled(_HANDLES).match),
    ]


def _follows_cue(text: str, place: int) -> bool:
    return text[max(0, place - _CUE_REACH) : place].rstrip(" \"'*").lower().endswith(_BEFORE_SIGN)


def find_secrets(text: str, places: list[int]) -> Iterator[RuleMatch]:
    return _find(text, places, _KEYS, _SECRET_CUE, "SECRET")


def find_handles(text: str, places: list[int]) -> Iterator[RuleMatch]:
    return _find(text, places, _HANDLES, _HANDLE_CUE, "HANDLE")


def _find(text: str, places: list[int], shapes: str, cues: str, label: str) -> Iterator[RuleMatch]:
    position = 0
    for place in places:
        if place < position:
            continue
        if match := compiled(shapes).match(text, place):
            position = match.end()
            yield RuleMatch(*match.span(), label)
            continue
        first = max(position, place - _CUE_REACH) if text[place] in ":=" else place
        cue = compiled(cues).search(text, first, place + _CUE_REACH)
        if cue and (span := _value_after(text, cue.end(), label, may_be_word=bool(cue["word"]))):
            start, position = span
            if "cookie" in cue[0].lower():
                position = compiled(_COOKIE_ATTRIBUTES).match(text, position).end()  # type: ignore[union-attr]
            yield RuleMatch(start, position, label)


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
    for word in islice(compiled(r"\S++").finditer(text, position, position + 300), _LOOSE_WORDS if may_be_word else 2):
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
    if len(value) < _SHORTEST_MADE_UP or _NOT_MADE_UP.match(value):
        return False
    if label == "HANDLE":
        return bool(re.fullmatch(r"(?=.*[^\W\d])(?=.*(?:[\d_]|\w\w\.\w))[\w.#-]{5,40}", value))
    is_date = re.fullmatch(r"[\d,.:/-]+", value) and not value.isdigit()
    return not is_date and bool(re.search(r"\d|\w[@#$%^&*!+=]+\w|[a-z][A-Z].*[a-z][A-Z]", value))
