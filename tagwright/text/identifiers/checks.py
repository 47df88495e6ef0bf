"""Whether a number could have been issued."""

import re
from ipaddress import ip_address

_IBAN = re.compile(
    r"[A-Z]{2}\d\d(?:[A-Z\d]{11,30}|(?:[ \u00a0-][A-Z\d]{4}){2,7}(?:[ \u00a0-][A-Z\d]{1,3})?)(?!\w)", re.I
)
_SHORTEST_IBAN = 15
# A number with no country code is tried in the places where English is most written.
_REGIONS = ("US", "GB", "IN", "AU")
_DOUBLED = (0, 2, 4, 6, 8, 1, 3, 5, 7, 9)


def passes_luhn(digits: str) -> bool:
    values = [int(digit) for digit in reversed(digits)]
    return (sum(values[::2]) + sum(_DOUBLED[value] for value in values[1::2])) % 10 == 0


def iban_length(text: str) -> int:
    """That of the IBAN with which `text` starts, or 0. One in groups of four needs no check digits to be known."""
    match = _IBAN.match(text)
    if not match:
        return 0
    # A short word after it looks like one more group.
    groups = re.split(r"\W", match[0])
    for count in range(len(groups), 0, -1):
        joined = "".join(groups[:count])
        if len(joined) >= _SHORTEST_IBAN and joined.isascii() and _remainder(joined) == 1:
            return len(joined) + count - 1
    while not any(map(str.isdigit, groups[-1])):
        groups.pop()
    return len(" ".join(groups)) if len(groups) > 3 else 0


def _remainder(iban: str) -> int:
    return int("".join(str(int(character, 36)) for character in iban[4:] + iban[:4])) % 97


def is_ip_address(text: str) -> bool:
    try:
        ip_address(re.sub(r"(?<![\da-f:])0+(?=\d+(\.|$))", "", text))
    except ValueError:
        return False
    return len(text) > 4


def is_phone_number(text: str) -> bool:
    """With a country code, whether its length is right. With none, whether it is in use in one of `_REGIONS`."""
    is_long = 10 <= sum(map(str.isdigit, text)) <= 11 and text.count(".") != 1
    if not is_long and "+" not in text:
        return False
    import phonenumbers

    try:
        if "+" in text:
            return phonenumbers.is_possible_number(phonenumbers.parse(text))
        regions = _REGIONS if text.lstrip("(")[0] == "0" else ("US", "IN")
        return any(phonenumbers.is_valid_number(phonenumbers.parse(text, each)) for each in regions)
    except phonenumbers.NumberParseException:
        return False
