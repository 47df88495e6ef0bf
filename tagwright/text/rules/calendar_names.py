"""The names of months and weekdays. They come from the Unicode CLDR, through Babel."""

from functools import cache

from tagwright.text.rules.match import any_of

_OTHER_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")


@cache
def _months(language: str, width: str) -> dict[str, int]:
    from babel import Locale

    return {name.lower(): number for number, name in Locale(language).months["format"][width].items()}


@cache
def _month_numbers() -> dict[str, int]:
    numbers = {"sept": 9} | _months("en", "abbreviated")
    for language in (*_OTHER_LANGUAGES, "en"):
        numbers |= _months(language, "wide")
    return numbers


def month_number(name: str) -> int | None:
    return _month_numbers().get(name.lower().rstrip("."))


@cache
def full_month() -> str:
    """A pattern for an English month, written out."""
    return any_of(" ".join(_months("en", "wide")))


@cache
def any_month() -> str:
    """A pattern for an English month, written out or short. A full stop is part of it only before a number."""
    short = any_of(" ".join(["sept", *_months("en", "abbreviated")]))
    return rf"(?:{full_month()}|{short}(?:\.(?=,? ?['’]?\d))?)(?!\p{{L}})"


@cache
def foreign_month() -> str:
    return any_of(" ".join({name: None for language in _OTHER_LANGUAGES for name in _months(language, "wide")}))


@cache
def weekday(width: str) -> str:
    """A pattern for an English weekday. `width` is "wide" or "abbreviated"."""
    from babel import Locale

    names = " ".join(Locale("en").days["format"][width].values())
    return any_of(names if width == "wide" else f"{names} Tues Thur Thurs")
