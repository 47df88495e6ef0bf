"""Numbers and codes: phones, cards, accounts, IP addresses, PINs and postcodes."""

import re
from collections.abc import Iterator

from tagwright.text.identifiers.checks import iban_length, is_ip_address, is_phone_number, passes_luhn
from tagwright.text.identifiers.cues import cues_around, is_measure
from tagwright.text.identifiers.words import NUMBERS, Triggers, listed, spaced
from tagwright.text.rules.match import RuleMatch, Trigger

CODE_LABELS = {"PHONE", "CARD", "IBAN", "ID", "IP", "SECRET", "ADDRESS"}
_DASH = r"\-‐‑‒–−"
_SPACE = r"[ \u00a0\u202f\u2009]"
_ANCHOR = re.compile(r"\d")
# Quick tests of whether a short run of digits starts something longer, and of whether a cue has a number in reach.
_MANY_DIGITS = re.compile(
    r"(?!\d++[,.]? [A-Za-z])(?:"  # most numbers end the test here
    rf"(?<!\d[./])(?!\d\d?/\d\d?/|(?:19|20)\d\d[{_DASH}](?:[01]\d-\d\d|(?:19|20)\d\d)\b)"
    rf"\d(?:[{_DASH}./ \u00a0\u202f\u2009()]{{0,3}}\d){{5}}|\d+(?:[A-Za-z_-]{{1,12}}\d+){{2}}|\d+[A-Z{_DASH}]+\d\d"
    r"|\d(?<=[A-Za-z]{6}\d)\w{0,40}[A-Z]|\d+\.\d+\.\d+\.\d|\d[\da-fA-F]{0,3}:(?:\d{0,2}[a-fA-F:]|\d{3}))"
)
_DIGITS_SOON = re.compile(r"[^\d.!?]{0,80}+(?:\.[^\d.]{0,8}+)?(?:\d\d\d|\d+[ -]?[A-Z\d]|\d(?<=[A-Z]\d))")
_DIGITS_NEXT = re.compile(r"\w*+\W{0,60}+(?:(?:is|was|are|be|will|no|number|[A-Z]{1,9})\W{0,9}+){0,4}\d")
_REACH = 100
_NEXT_NUMBER = 8
_LONGEST_PREFIX = 40
_LONGEST_IBAN = 45
# Matched on the text before a digit, reversed.
_PREFIX = re.compile(rf"(?:[^\W_]|[{_DASH}/](?=[^\W_]))*+\(?\+?\(?")
_TOKEN = rf"[^\W_]++(?:(?:[{_DASH}/_]|\.(?=\d)|(?<=\d)\.(?=[A-Z]\d))[^\W_]++)*+"
_CODE = re.compile(_TOKEN)
_JOINT = rf"(?:{_SPACE}?[{_DASH}]{_SPACE}?|[./]|{_SPACE})"
_NUMBER = re.compile(
    rf"(?P<number>\+?(?:(?:\d{{1,4}}{_JOINT}?)?\(\+?\d{{1,5}}\){_JOINT}?)?\d++(?:{_JOINT}\d++(?![,:]\d)){{0,18}})"
    rf"(?: ?(?:x|ext\.? ?)\d{{1,6}})?(?![^\W_]|[{_DASH}/]\w)"
)
# Short groups of capitals and digits, as on a number plate or a national insurance card.
_SPACED_CODE = re.compile(
    rf"(?:{_SPACE}(?=[A-Z\d])(?:[A-Z\d{_DASH}]*\d[A-Z\d]*+|[A-HJ-Z]|[A-Z]{{2,3}})(?![\w'’])){{0,5}}"
)
_LETTER_GROUPS = re.compile(r"(?<!\w)(?:(?!ID|PIN|SSN|MRN|VIN|NO|IS)[A-Z]{1,3} ){1,2}\Z")
_IP = re.compile(
    r"(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)|(?=[\da-f]{0,4}:)(?:[\da-f]{0,4}:){2,7}(?:[\d.]{6,14}\d|[\da-f]{0,4})(?!\w)",
    re.I,
)
_FIRST_GROUPS = re.compile(r"\b(?:[\da-f]{1,4}::?)+\Z", re.IGNORECASE)
_KEY = re.compile(r"eyJ[\w-]{8,}+(?:\.[\w-]++){1,4}|(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,}+")
_MAC = re.compile(r"[\da-f]{2}(?:[:-][\da-f]{2}){5}(?!\w)", re.IGNORECASE)
_YEAR = r"(?:1[5-9]|20)\d\d"
_DAY = r"[0-3]?\d"
_DATE = re.compile(
    rf"(?:{_YEAR}([./-])[01]?\d\1{_DAY}|{_DAY}([./-]){_DAY}\2(?:{_YEAR}|\d\d))(?:T[\d:.Z+-]++)?(?![.-]?\w)"
)
_YEARS = re.compile(rf"(?:{_DAY}[ /{_DASH}]+){{0,2}}{_YEAR}(?:[ /{_DASH}]+(?:{_YEAR}|\d\d?))*")
_AMOUNT = r"(?:\d+\.\d+|[1-9]\d{0,2}(?:[. ]?\d{3})?[. ]?000|[1-9]\d?0?0?)"
_QUANTITY = re.compile(rf"{_AMOUNT}(?:[ {_DASH}]+(?:{_AMOUNT}|[1-9]\d{{1,3}}))?")
_WORD_WITH_NUMBER = re.compile(
    rf"[\d.]+(?:[{_DASH}/][\d.]+)?[{_DASH}]?[a-z]+(?:[{_DASH}/][a-z]+)*|[A-Z]?[a-z]+[{_DASH}]{_YEAR}s?"
)
_CASE_NUMBER = re.compile(r"\d{4,7}/\d\d")
_SOCIAL_SECURITY = re.compile(rf"\d{{3}}([ {_DASH}])\d\d\1\d{{4}}")
_CARD_GROUPS = re.compile(rf"\d{{4}}([ {_DASH}])(?:\d{{4}}\1\d{{4}}\1\d{{4}}(?:\1\d{{1,3}})?|\d{{6}}\1\d{{4,5}})")
_LISTED = re.compile(r",? (?:or|and) |, ")
_NOT_DIGITS = re.compile(r"\D+")
# The fewest and the most digits that each kind can have, when the words nearby name it.
_DIGITS = {"PHONE": (6, 17), "CARD": (12, 19), "IBAN": (8, 32), "SECRET": (3, 10), "ADDRESS": (2, 9), "ID": (2, 99)}
_SURE_ID_DIGITS = 5
_FEWEST_ALONE = 7


def code_triggers() -> Triggers:
    weak = listed("cues", "only_adjacent")
    sure = " ".join(set(spaced("cues", *_DIGITS).split()) - weak)
    return [
        (Trigger(" ".join(NUMBERS.split()[4:])), None),
        (Trigger("0 00 000 0000"), _MANY_DIGITS.match),
        (Trigger(NUMBERS, spaced("cues", "SECRET"), reach=3), None),
        (Trigger(sure, NUMBERS, reach=8), _DIGITS_SOON.match),
        (Trigger(" ".join([*weak, "#"]), NUMBERS, reach=4), _DIGITS_NEXT.match),
    ]


def find_codes(text: str, places: list[int]) -> Iterator[RuleMatch]:
    position = 0
    last = RuleMatch(0, 0, "")
    for place in places:
        limit = place + (_NEXT_NUMBER if text[place].isdigit() else _REACH)
        while anchor := _ANCHOR.search(text, max(position, place), limit):
            first = anchor.start()
            before = text[max(position, first - _LONGEST_PREFIX) : first][::-1]
            match = _at(text, first - _PREFIX.match(before).end())  # type: ignore[union-attr]
            is_alike = last.label and match.end - match.start == last.end - last.start
            if is_alike and not match.label and _LISTED.fullmatch(text, last.end, match.start):
                match = match._replace(label=last.label)
            if match.label:
                yield match
                limit = max(limit, match.end + _NEXT_NUMBER)
            last = match
            position = max(match.end, first + 1)


def _at(text: str, start: int) -> RuleMatch:
    """The number or code that starts here, with an empty label if it identifies nothing."""
    if text[start] in "(+" and not _NUMBER.match(text, start):
        return _at(text, start + 1)
    if text[start - 1 : start] == ":" and (
        groups := _FIRST_GROUPS.search(text, max(0, start - _LONGEST_PREFIX), start)
    ):
        start = groups.start() if _IP.match(text, groups.start()) else start
    if key := _KEY.match(text, start):
        return RuleMatch(start, key.end(), "SECRET")
    if device := _MAC.match(text, start):
        return RuleMatch(start, device.end(), "ID")
    if (address := _IP.match(text, start)) and is_ip_address(address[0]):
        is_version = "version" in text[max(0, start - 10) : start].lower()
        return RuleMatch(start, address.end(), "" if is_version else "IP")
    if date := _DATE.match(text, start):
        return RuleMatch(start, date.end(), "")
    if number := _NUMBER.match(text, start):
        return _labelled(text, start, number.end(), number["number"], is_number=True)
    if length := iban_length(text[start : start + _LONGEST_IBAN]):
        return RuleMatch(start, start + length, "IBAN")
    code = _CODE.match(text, start)
    if not code or _WORD_WITH_NUMBER.fullmatch(code[0]):
        return RuleMatch(start, code.end() if code else start, "")
    return _labelled(text, start, code.end(), code[0], is_number=False)


def _labelled(text: str, start: int, end: int, written: str, is_number: bool) -> RuleMatch:
    digits = _NOT_DIGITS.sub("", written)
    by_shape = _number_label(written, digits) if is_number else _code_label(written, digits)
    is_amount = len(written) < 10 and is_measure(text, start, end)
    could_be_named = len(digits) > (3 if is_amount else 1)
    for label, is_direct in cues_around(text, start, end) if could_be_named else ():
        if is_amount and not is_direct:
            continue
        if not _fits(label, is_direct, written, digits, is_number, bool(by_shape)):
            continue
        if label in ("ID", "ADDRESS") and is_direct:
            letters = _LETTER_GROUPS.search(text, max(0, start - 8), start)
            start = letters.start() if letters else start
            end = _SPACED_CODE.match(text, end).end()  # type: ignore[union-attr]
        if end - start > 2:
            is_vague = label == "ID" and by_shape in ("CARD", "PHONE") and not is_direct
            return RuleMatch(start, end, by_shape if is_vague else label)
    return RuleMatch(start, end, "" if is_amount else by_shape)


def _fits(label: str, is_direct: bool, written: str, digits: str, is_number: bool, has_shape: bool) -> bool:
    """Whether this could be what a nearby word calls it. A failed check digit does not count against that."""
    fewest, most = _DIGITS[label]
    if not fewest <= len(digits) <= most or (label in ("PHONE", "CARD") and not is_number):
        return False
    if is_direct or (label == "ID" and _CASE_NUMBER.fullmatch(f"0{written}")):
        return True
    if is_number and (_YEARS.fullmatch(written) or _QUANTITY.fullmatch(written)):
        return False
    return label != "ID" or has_shape or len(digits) >= _SURE_ID_DIGITS or (len(written) > 5 and written.isupper())


def _number_label(written: str, digits: str) -> str:
    """What a number is by its shape alone."""
    if _CASE_NUMBER.fullmatch(written) and not _YEARS.fullmatch(written):
        return "ID"
    if len(digits) < _FEWEST_ALONE or _YEARS.fullmatch(written):
        return ""
    if written.lstrip("(")[0] == "+":
        return "PHONE" if not _QUANTITY.fullmatch(written[1:]) or is_phone_number(written) else ""
    if _QUANTITY.fullmatch(written) and not is_phone_number(written):
        return ""
    if _CARD_GROUPS.fullmatch(written) or (12 <= len(digits) <= 19 and "/" not in written and passes_luhn(digits)):
        return "CARD"
    if _SOCIAL_SECURITY.fullmatch(written):
        return "ID"
    label = _label_by_groups(written, digits)
    return "PHONE" if label == "PHONE" or is_phone_number(written) else label  # that test is slow, so it comes last


def _label_by_groups(written: str, digits: str) -> str:
    groups = _NOT_DIGITS.split(written.strip("()"))
    if len(groups) == 1:
        return "ID"
    if sum(len(group) == 1 for group in groups) > 2 or re.search(r"\.\d+ ", written):  # a count, or a row of figures
        return ""
    return "PHONE" if len(digits) <= 13 and "/" not in written else "ID"


def _code_label(written: str, digits: str) -> str:
    """What a mixture of letters and digits is by its shape alone."""
    runs = len(re.findall(r"\d+", written))
    if len(written) >= 20 and runs >= 3 and not written.isupper() and not written.islower() and written.isalnum():
        return "SECRET"
    if re.search(r"[a-z]{3}[-/_][a-z]{3}", written):  # a path or a slug
        return ""
    is_random = len(digits) >= _SURE_ID_DIGITS or (runs >= 3 and len(written) >= 8)
    return "ID" if is_random else ""
