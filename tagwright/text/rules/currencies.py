"""Currency codes, signs and names. They come from the Unicode CLDR, through Babel."""

from collections import defaultdict
from enum import Enum, auto
from functools import cache
from typing import NamedTuple


class Doubt(Enum):
    """What else must hold before a spelling beside a number is taken for a currency."""

    NONE = auto()
    NEEDS_FORM_OR_CUE = auto()
    """The number looks like a sum ("PHP 1,500", not "PHP 8"), or a word such as "paid" comes before it."""
    NEEDS_CUE = auto()


class Currency(NamedTuple):
    code: str | None
    """None where several currencies share the spelling, as with "pesos" or "¥"."""
    doubt: Doubt = Doubt.NONE
    in_hundredths: bool = False
    """Whether it counts cents or pence."""


# ISO codes that are also words, units or well-known abbreviations.
_WORDLIKE_CODES = frozenset(
    "ALL AMD ANG BAM BOB BSD CDF COP CRC CUP CVE DOP ERN GEL GIP KGS MAD MOP NAD PEN PHP RON RUB SAR SCR SDG SOS "
    "SRD SSP SVC TOP TRY WST YER".split()
)
_WORDLIKE_NAMES = frozenset("won real reals sol soles som soms rand lek colon colons sum dram drams gold".split())
_NAMES_OF_OTHER_THINGS = frozenset("pound pounds mark marks".split())
# Everyday spellings that the CLDR's English data lacks.
_EVERYDAY_SIGNS = {
    "US$": "USD", "U.S.$": "USD", "C$": "CAD", "CDN$": "CAD", "CAN$": "CAD", "AU$": "AUD", "S$": "SGD", "SG$": "SGD",
    "JP¥": "JPY", "RMB": "CNY", "RM": "MYR", "RP": "IDR", "RP.": "IDR", "KSH": "KES", "SFR": "CHF", "ZŁ": "PLN",
    "KČ": "CZK", "₽": "RUB", "₺": "TRY", "₦": "NGN", "₴": "UAH", "฿": "THB", "₸": "KZT", "₵": "GHS", "GH₵": "GHS",
    "¥": None, "RS": None, "RS.": None, "KR": None, "KR.": None,
}  # fmt: skip
_EVERYDAY_NAMES = {
    "dollar": "USD", "dollars": "USD", "bucks": "USD", "u.s. dollars": "USD", "pounds sterling": "GBP",
    "sterling": "GBP", "quid": "GBP", "renminbi": "CNY", "rmb": "CNY", "reais": "BRL", "rouble": "RUB",
    "roubles": "RUB", "zł": "PLN", "kč": "CZK", "kr": None, "rs": None,
}  # fmt: skip
LONGEST_NAME_WORDS = 4


@cache
def _codes_in_use() -> frozenset[str]:
    from babel.core import get_global
    from babel.numbers import get_territory_currencies

    territories = get_global("territory_currencies")
    return frozenset(code for territory in territories for code in get_territory_currencies(territory))


@cache
def _codes() -> dict[str, Currency]:
    from babel.numbers import list_currencies

    codes = {}
    for code in list_currencies():
        is_plain = code in _codes_in_use() and code not in _WORDLIKE_CODES
        codes[code] = Currency(code, Doubt.NONE if is_plain else Doubt.NEEDS_FORM_OR_CUE)
        if is_plain:
            codes[code.lower()] = codes[code.title()] = Currency(code)
    return codes


@cache
def _signs() -> dict[str, Currency]:
    from babel import Locale

    signs = {sign.upper(): code for code, sign in Locale("en").currency_symbols.items() if not sign.isalpha()}
    return {sign: Currency(code) for sign, code in (signs | _EVERYDAY_SIGNS).items()}


@cache
def _names() -> dict[str, Currency]:
    """Full names, such as "swiss francs", and their last words."""
    from babel.numbers import get_currency_name

    codes_by_name = defaultdict(set)
    for code in _codes_in_use():
        for count in (1, 2):
            name = get_currency_name(code, count, "en").lower()
            codes_by_name[name].add(code)
            codes_by_name[name.split()[-1]].add(code)
    names = {name: Currency(min(codes) if len(codes) == 1 else None) for name, codes in codes_by_name.items()}
    for name in _WORDLIKE_NAMES & names.keys():
        names[name] = names[name]._replace(doubt=Doubt.NEEDS_FORM_OR_CUE)
    names |= dict.fromkeys(_NAMES_OF_OTHER_THINGS, Currency(None, Doubt.NEEDS_CUE))
    names |= {name: Currency(code) for name, code in _EVERYDAY_NAMES.items()}
    names |= dict.fromkeys(("cent", "cents", "¢"), Currency(None, in_hundredths=True))
    names["pence"] = Currency("GBP", in_hundredths=True)
    return names


def currency_of_sign(spelling: str) -> Currency | None:
    """For what may stand before or after a number: a code, a sign, or letters and a sign, as in "HK$"."""
    known = _codes().get(spelling) or _signs().get(spelling.upper())
    if known or spelling[-1].isalpha() or spelling[-1] == ".":
        return known
    return _codes().get(spelling[:-1]) or Currency(None)


def currency_of_name(name: str) -> Currency | None:
    return _names().get(" ".join(name.lower().split()))


def has_three_decimals(code: str | None) -> bool:
    from babel.numbers import get_currency_precision

    return code is not None and get_currency_precision(code) == 3
