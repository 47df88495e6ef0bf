"""Currency codes, signs and names. They come from the Unicode CLDR, through Babel."""

from collections import defaultdict
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from tagwright.text.rules.match import GAP, SPACE, compiled, match_after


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
    scale: int = 1
    """What a spelling such as "TEUR" multiplies by."""


PERCENT = Currency("%")
# ISO codes that are also words, units or well-known abbreviations.
_WORDLIKE_CODES = frozenset(
    "ALL AMD ANG BAM BOB BSD CDF COP CRC CUP CVE DOP ERN GEL GIP KGS MAD MOP NAD PEN PHP RON RUB SAR SCR SDG SOS "
    "BBD BTN MDL MRU NPR SLE SRD SSP STN SVC TMT TOP TRY TTD WST YER".split()
)
_WORDLIKE_NAMES = frozenset("won real reals sol soles som soms rand lek colon colons sum dram drams gold".split())
# Everyday spellings that the CLDR's English data lacks, by their code. Several currencies share those under None.
_EVERYDAY_SIGNS = {
    "USD": "US$ U.S.$ U$S $US ＄", "CAD": "C$ CDN$ CAN$ $CA $CAN", "AUD": "AU$ $A $AU", "NZD": "$NZ", "SGD": "S$ SG$",
    "JPY": "JP¥ 円", "CNY": "RMB", "KRW": "원", "MYR": "RM", "IDR": "Rp Rp.", "KES": "KSh", "CHF": "SFr SFr.",
    "PLN": "zł zl", "CZK": "Kč", "RUB": "₽ руб", "TRY": "₺", "NGN": "₦", "UAH": "₴ грн", "THB": "฿ บาท", "BGN": "лв",
    "KZT": "₸ тг", "GHS": "₵ GH₵", "VND": "đ VNĐ", "PEN": "S/ S/.", "MNT": "₮", "CRC": "₡", "GEL": "₾", "AZN": "₼",
    "BDT": "৳", "PYG": "₲", "GBP": "￡ UK£ GB£", "EGP": "E£", "EUR": "Euro Euros",
    None: "¥ ￥ 元 Rs Rs. kr kr. lei Dhs",
}  # fmt: skip
_WORDLIKE_SIGNS = {"R": "ZAR", "TL": "TRY", "Fr.": None, "Tk": "BDT", "NIS": "ILS"}
_EVERYDAY_NAMES = {
    "USD": "dollar, dollars, buck, bucks, u.s. dollar, u.s. dollars, american dollars, united states dollars",
    "GBP": "pounds sterling, pound sterling, sterling, quid", "CNY": "renminbi, yuan renminbi", "BRL": "reais",
    "RUB": "rouble, roubles, ruble, rubles, рублей", "KRW": "korean won", "ILS": "shekel", "PLN": "złoty, złotych",
}  # fmt: skip
_HUNDREDTHS = {None: "cent cents ¢ centimes centavos paise paisa sen penny pennies", "GBP": "pence"}
# Reports join a scale to a code: TEUR, MSEK.
_SCALED_CODES = "EUR USD CHF GBP SEK NOK DKK"
_CODE_SCALES = {"T": 10**3, "K": 10**3, "k": 10**3, "M": 10**6}

_LETTERS_OF_SIGN = r"(?:U\.S\.|(?-i:[A-Z]{1,3})|us|hk|nz|au|ca)"
_SPACED_LETTERS = r"(?-i:US|AU|CA|CDN|CAN|NZ|HK|NT|SG|MX|(?<![a-z] )[CR]) (?=\$)"
_SIGN_BEFORE = (
    r"(?:(?P<code>(?-i:[A-Z]{3}))(?<!CDN|CAN) (?=\p{Sc}))?"
    rf"(?P<sign>(?:(?<=(?<!\p{{L}})(?P<letters>{_LETTERS_OF_SIGN}|{_SPACED_LETTERS}))|{_LETTERS_OF_SIGN})?[^\P{{Sc}}¢]"
    r"(?:(?-i:[A-Z]{1,3})(?= ?\d))?"
    r"|(?:(?:rs|rp|kr|s?fr)\.|euros?(?= \d+[.,]\d\d)|(?-i:S)/\.?|(?<!\w\.)(?!euro)\p{L}{1,4}+)(?!-\d))"
    rf"{SPACE}{{0,2}}(?=[-−–(.]? ?[\d½¼¾])"
)
# A dash stands for no cents in "12,- €".
_AFTER = (
    rf"{SPACE}?(?P<percent>[%％])|(?:{GAP}|-)?(?P<percent>per[ -]?cent|pct)\b"
    r"|(?<=(?<![\d.,])\d\d?)(?P<coin>(?-i:[pc]))\b(?!\.m)"
    rf"|(?:[.,][-–]{{1,2}})?{SPACE}{{0,2}}(?P<sign>(?:US|(?-i:[A-Z]{{1,2}}))?\p{{Sc}}"
    r"(?:(?-i: ?(?:US|CAN?|AU))\b(?! ?\$))?|[円元원]"
    r"|\p{L}{1,4}+(?!\p{Sc}|[-'’]\w))"
)
_NAME_AFTER = rf"(?:{GAP}(?:(?<=(?:s|ion) )(?:of|de) |d['’])?|-)?(?:(?P<word>U\.S\.|\p{{L}}{{1,20}}+)(?:{GAP})?){{1,4}}"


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
    for letter, scale in _CODE_SCALES.items():
        codes |= {letter + code: Currency(code, scale=scale) for code in _SCALED_CODES.split()}
    return codes


@cache
def _signs() -> dict[str, Currency]:
    from babel import Locale

    signs = {sign.upper(): code for code, sign in Locale("en").currency_symbols.items() if not sign.isalpha()}
    signs |= {sign.upper(): code for code, spellings in _EVERYDAY_SIGNS.items() for sign in spellings.split()}
    doubtful = {sign: Currency(code, Doubt.NEEDS_FORM_OR_CUE) for sign, code in _WORDLIKE_SIGNS.items()}
    return {sign: Currency(code) for sign, code in signs.items()} | doubtful | {"Ft": Currency("HUF", Doubt.NEEDS_CUE)}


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
    names |= dict.fromkeys(("pound", "pounds"), Currency("GBP", Doubt.NEEDS_CUE))
    names |= dict.fromkeys(("mark", "marks"), Currency(None, Doubt.NEEDS_CUE))
    for code, spellings in _EVERYDAY_NAMES.items():
        names |= dict.fromkeys(spellings.split(", "), Currency(code))
    for unit, spellings in _HUNDREDTHS.items():
        names |= dict.fromkeys(spellings.split(), Currency(unit, in_hundredths=True))
    return names


def sign_words() -> str:
    """Every code and sign, or the piece of it that is a currency symbol."""
    codes = [code for code in _codes() if code.isupper()]
    words = [sign.rstrip(".") for sign in _signs() if not compiled(r"[\p{Sc}/]").search(sign)]
    symbols = compiled(r"\p{Sc}").findall("".join(map(chr, [*range(0x2100), *range(0xFDFC, 0xFFE7)])))
    return " ".join([*codes, *words, *symbols])


def name_words() -> str:
    """The last word of every name."""
    return " ".join({name.split()[-1] for name in _names()})


def _currency_of_sign(spelling: str) -> Currency | None:
    """For what may stand before or after a number: a code, a sign, or letters and a sign, as in "HK$"."""
    known = _codes().get(spelling) or _signs().get(spelling) or _signs().get(spelling.upper())
    if known and spelling not in ("r", "rm"):
        return known
    if not compiled(r"\p{Sc}").search(spelling):
        return None
    return _codes().get(spelling[:-1]) or _codes().get(spelling[1:]) or Currency(None)


def currency_before(text: str, position: int) -> tuple[Currency | None, int, int]:
    """The currency at `position` if a number follows it, where its spelling starts, and where the number does."""
    found = None if text[position : position + 1].isdigit() else match_after(_SIGN_BEFORE, text, position)
    if not found:
        return None, position, position
    letters = found["letters"] or ""
    named = _currency_of_sign(found["code"]) if found["code"] else None  # "CAD $5"
    if found["code"] and not (named and named.doubt is Doubt.NONE):
        return None, position, position
    currency = named or _currency_of_sign(letters.strip() + found["sign"])
    return (currency, position - len(letters), found.end()) if currency else (None, position, position)


def currency_after(text: str, position: int) -> tuple[Currency | None, int, bool]:
    """The unit after a number that ends at `position`, where its spelling ends, and whether that is a name."""
    found = match_after(_AFTER, text, position)
    if found and found["percent"]:
        return PERCENT, found.end(), False
    if found and found["coin"]:
        return _names()["pence" if found["coin"] == "p" else "cent"], found.end(), True
    if words := match_after(_NAME_AFTER, text, position):
        first = words.starts("word")[0]
        for end in reversed(words.ends("word")):
            if currency := _names().get(" ".join(text[first:end].lower().split())):
                return currency, end, True
    if found and found["sign"] and found["sign"] != "R":
        return _names().get(found["sign"]) or _currency_of_sign(found["sign"].replace(" ", "")), found.end(), False
    return None, position, False


@cache
def decimals_of(code: str) -> int:
    """How many decimals the currency's prices have."""
    from babel.core import get_global

    fractions = get_global("currency_fractions")
    return int(fractions.get(code, fractions["DEFAULT"])[2])
