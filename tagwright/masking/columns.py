"""A column's name can say what every cell under it is."""

import re
from functools import cache

_PEOPLE = (
    "customer|client|patient|employee|student|member|author|reviewer|contact|owner|manager|sender|recipient|person"
)
_NUMBERED = (
    "customer|client|patient|employee|student|member|user|account|acct|case|record|policy|tax|national|licen[cs]e"
)
# The first that fits the whole name decides.
_COLUMNS = {
    "EMAIL": r"(.* )?e ?mail( address)?",
    "IP": r"(.* )?ip( address)?",
    "HANDLE": r"(.* )?((user|screen) ?name|login|handle)",
    "PER": rf"((first|last|given|family|middle|full|maiden|sur|fore|nick|f|l|{_PEOPLE}) ?){{0,2}}names?|{_PEOPLE}",
    "PHONE": r"(.* )?((tele)?phone|tel|mobile|fax)( number| no)?( ?\d)?",
    "ADDRESS": r"(.* )?(address|addr|street|zip|(zip|post|postal) ?code)( line)?( ?\d)?",
    "IBAN": r"(.* )?iban",
    "CARD": r"(.* )?(card (number|no)|credit card)",
    "SECRET": r"(.* )?(password|passwd|ps?wd?|pin|cvv|cvc|secret|token|api key)",
    "ID": rf"(.* )?(ssn|mrn|passport|({_NUMBERED}|passport|social security) ?(id|number|no|num))",
}
_AMOUNTS = re.compile(
    r"\b(amount|price|total|revenue|sales|cost|salary|balance|count|quantity|population|time(stamp)?)\b"
)
_LONGEST_CELL = 200
_MOST_NAME_WORDS = 6


def label_of_cell(column: str, text: str) -> str | None:
    """The type of the whole cell. Empty if it is only an amount, and None if its column does not say."""
    label = _label_of_column(column)
    if label == "":
        return "" if re.fullmatch(r"[\d.,+ -]+", text) else None
    is_prose = len(text) > _LONGEST_CELL or (label != "ADDRESS" and len(text.split()) > _MOST_NAME_WORDS)
    return None if is_prose or not any(map(str.isalnum, text)) else label


@cache
def _label_of_column(column: str) -> str | None:
    words = " ".join(re.findall(r"[a-z\d]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", column[:_LONGEST_CELL]).lower()))
    label = next((label for label, pattern in _COLUMNS.items() if re.fullmatch(pattern, words)), None)
    return label or ("" if _AMOUNTS.search(words) else None)
