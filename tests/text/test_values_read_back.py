"""Random values, written in every supported form beside other numbers, are read back."""

import datetime
import random
from decimal import Decimal

import pytest
from babel.numbers import format_currency

from tagwright.text.rules import find_by_rules, grammar

SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
CURRENCIES = [("USD", "$", "dollars"), ("EUR", "€", "euros"), ("GBP", "£", "quid"), ("INR", "₹", "Indian rupees")]
BEFORE = ["", "It was ", "Total: ", "Invoice 4471 ", "14 March 2024 ", "March 3, 2021 ", "In 2019 ", "Item 12 ", "7\t"]
AFTER = ["", ".", " in all", " 14 March 2024", " 120 days ago", " 3 times", " for 2 people", " 12/03/2024", "\t250"]


def in_words(number):
    for size, name in ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            rest = number % size
            return f"{in_words(number // size)} {name}" + (f"{' and' * (rest < 100)} {in_words(rest)}" if rest else "")
    if number < 20:
        return SMALL[number]
    return TENS[number // 10 - 2] + (f"-{SMALL[number % 10]}" if number % 10 else "")


def amounts(dice):
    code, sign, name = dice.choice(CURRENCIES)
    whole = dice.randrange(2, 10 ** dice.randint(1, 8))
    few, cents = dice.randint(2, 99), dice.randint(10, 99)
    exact = whole + Decimal(cents) / 100
    scale, word, short = dice.choice([(1000, "thousand", "k"), (10**6, "million", "m"), (10**9, "billion", "bn")])
    forms = {
        f"{sign}{whole}": whole,
        f"{whole:,} {code}": whole,
        f"{code} {exact:,}": exact,
        f"{exact}{sign}": exact,
        f"{in_words(whole)} {name}": whole,
        f"{in_words(whole)} and {cents}/100 {name}".title(): exact,
        f"{in_words(few)} {name} and {in_words(cents)} cents": few + Decimal(cents) / 100,
        f"{few} {code} {cents} cents": few + Decimal(cents) / 100,
        f"{sign}{few}.{cents}{short}": (few + Decimal(cents) / 100) * scale,
        f"{few} {code} {word}": few * scale,
        f"{few} {word} {name}": few * scale,
        f"{in_words(few)} and a half {word} {name}": (few + Decimal("0.5")) * scale,
        f"{in_words(few)} point {SMALL[cents % 10]} {word} {name}": (few + Decimal(cents % 10) / 10) * scale,
        f"three quarters of a {word} {name}": scale * 3 // 4,
        f"half a {word} {name}": scale // 2,
        f"-{sign}{exact:,}": -exact,
        f"{sign}{exact:,}-": -exact,
        f"negative {sign}{whole:,}": -whole,
        f"{sign}({few}) {word}": -few * scale,
    }
    found = {written: f"{Decimal(value).normalize():f} {code}" for written, value in forms.items()}
    for locale in ("de", "fr", "nl", "sv"):
        found[format_currency(exact, "EUR", locale=locale)] = f"{exact.normalize():f} EUR"
    return found


def times(dice):
    hour, minute, few = dice.randint(1, 11), dice.randint(10, 59), dice.randint(2, 29)
    later, half, part = dice.choice([(0, "am", "in the morning"), (12, "pm", "in the afternoon")])
    forms = {
        f"{hour}{half}": 0,
        f"{hour}:{minute} {half.upper()}": minute,
        f"{hour}.{minute} {half[0]}.m.": minute,
        f"{hour + later:02}h{minute}": minute,
        f"{SMALL[hour]} {in_words(minute)} {half}": minute,
        f"{SMALL[hour]} o'clock {part}": 0,
        f"half past {hour} {half}": 30,
        f"a quarter past {SMALL[hour]} {part}": 15,
        f"quarter to {hour} {half}": -15,
        f"{few} minutes past {hour} {half}": few,
        f"{in_words(few)} minutes to {SMALL[hour]} {part}": -few,
    }
    start = datetime.datetime(2000, 1, 1, hour + later)
    return {written: f"{start + datetime.timedelta(minutes=shift):%H:%M}" for written, shift in forms.items()}


def dates(dice):
    day = datetime.date(1900, 1, 1) + datetime.timedelta(dice.randrange(70_000))
    forms = ["%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y", "%d-%b-%Y", "%Y-%m-%d", "%Y/%m/%d", "%d%b%Y"]
    return {day.strftime(form): day.isoformat() for form in forms}


def samples(forms_of, rounds):
    dice = random.Random(24)
    for _ in range(rounds):
        for written, value in forms_of(dice).items():
            before, after = dice.choice(BEFORE), dice.choice(AFTER)
            yield before + written + after, len(before), len(before + written), value


@pytest.mark.parametrize("forms_of", [amounts, times, dates])
def test_no_value_is_wrong_and_nearly_all_are_given(forms_of):
    is_given = []
    for text, start, end, value in samples(forms_of, 150):
        touching = [match for match in find_by_rules(text) if match.start < end and start < match.end]
        assert {match.value for match in touching} <= {value, None}, text
        is_given.append([(match.start, match.end, match.value) for match in touching] == [(start, end, value)])
    assert sum(is_given) >= 0.97 * len(is_given)


def test_the_scan_misses_no_place_where_a_rule_matches(cases):
    texts = [case["text"] for case in cases("field.jsonl")]
    texts += [text for forms_of in (amounts, times, dates) for text, *_ in samples(forms_of, 3)]
    scanner, readers = grammar._rules()
    for text in texts:
        tried = [(position, readers[rule]) for position, rule in scanner.places(text)]
        found = [match for position, read in tried if (match := read(text, position))]
        starts = [at for at in range(len(text)) if text[at - 1 : at] in ("", " ")]
        for match in filter(None, (read(text, at) for at in starts for read in set(readers))):
            assert any(each.start <= match.start and match.end <= each.end for each in found), (text, match)
