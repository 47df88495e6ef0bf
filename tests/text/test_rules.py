import datetime
from decimal import Decimal

import pytest
from babel import Locale
from babel.dates import format_date
from babel.numbers import format_currency, list_currencies
from hypothesis import given, settings
from hypothesis import strategies as st

from tagwright.text.rules import RULE_LABELS, find_by_rules
from tagwright.text.rules.neighbours import CHANGERS

MONEY = {
    "€310mn": "310000000 EUR",
    "$15 Million": "15000000 USD",
    "$2.5BN": "2500000000 USD",
    "$40k": "40000 USD",
    "$ 3.1 billion": "3100000000 USD",
    "$9-billion": "9000000000 USD",
    "250 000 €": "250000 EUR",
    "1\u202f250\u202f000,50\u00a0€": "1250000.5 EUR",
    "1.234.567,89 EUR": "1234567.89 EUR",
    "4,2 million euros": "4200000 EUR",
    "CHF 1'000": "1000 CHF",
    "₹12,34,567": "1234567 INR",
    "INR 2 lakh crore": "2000000000000 INR",
    "RMB3.5 million": "3500000 CNY",
    "usd 500": "500 USD",
    "500EUR": "500 EUR",
    "5mEUR": "5000000 EUR",
    "HK$80": "80 HKD",
    "US$ 7.25": "7.25 USD",
    "CAD $20": "20 CAD",
    "$20 CAD": "20 CAD",
    "A$5 million dollars": "5000000 AUD",
    "12 Swiss francs": "12 CHF",
    "3 billion won": None,
    "PHP 1,500": "1500 PHP",
    "KWD 1.250": "1.25 KWD",
    "-$40": "-40 USD",
    "EUR -2.1 mn": "-2100000 EUR",
    "$(5.2) million": "-5200000 USD",
    "£2½ million": "2500000 GBP",
    "50p": "0.5 GBP",
    "two hundred and fifty thousand dollars": "250000 USD",
    "Twenty-Five Million Yen": "25000000 JPY",
    "half a million euros": "500000 EUR",
    "one point five billion euros": "1500000000 EUR",
    "five dollars and ten cents": "5.1 USD",
    "a quarter of a million dollars": "250000 USD",
    "a million and a half dollars": "1500000 USD",
    "$2 million 300 thousand": "2300000 USD",
    "12 euros, 50 cents": "12.5 EUR",
    "two pounds fifty": "2.5 GBP",
    "35€99": "35.99 EUR",
    "1.299,- €": "1299 EUR",
    "Rp 150.000": "150000 IDR",
    "1 500 руб": "1500 RUB",
    "AU $15.00": "15 AUD",
    "19,99 $ CA": "19.99 CAD",
    "TEUR 450": "450000 EUR",
    "₹500 cr": "5000000000 INR",
    "$0 million": "0 USD",
    "millions of dollars": None,
    "a third of a million dollars": None,
    "two or three million dollars": None,
    "$25.000": None,
    "€1.234": None,
    "¥500": None,
    "Rs. 500": None,
    "300 pesos": None,
    "99 cents": None,
    "$5-10 million": None,
    "$5–$10 million": None,
    "£3m-£4m": None,
    "$5 to $10 million": None,
    "20-30 EUR": None,
    "5 to 10 million euros": None,
}
PERCENT = {"12.5%": "12.5%", "-3 %": "-3%", "4,5 per cent": "4.5%", "TEN PERCENT": "10%", "3-4%": None, "3 to 4%": None}
DATE = {
    "12 AUGUST 2025": "2025-08-12",
    "august 12, 2025": "2025-08-12",
    "Sept. 3rd, 2021": "2021-09-03",
    "Monday, 3 March 2025": "2025-03-03",
    "Thu, 05 Oct 2023": "2023-10-05",
    "09-Oct-2023": "2023-10-09",
    "09OCT2023": "2023-10-09",
    "2023-Oct-09": "2023-10-09",
    "1st day of March, 2024": "2024-03-01",
    "twenty-first of June 1999": "1999-06-21",
    "14 October 1066": "1066-10-14",
    "12. März 2024": "2024-03-12",
    "3 de marzo de 2024": "2024-03-03",
    "March 2024": "2024-03",
    "03/2024": "2024-03",
    "2024-03": "2024-03",
    "2024/3/7": "2024-03-07",
    "25/03/2024": "2024-03-25",
    "03/25/2024": "2024-03-25",
    "03.03.2024": "2024-03-03",
    "2024-W05": "2024-W05",
    "3–5 March 2024": "2024-03-03/2024-03-05",
    "March 3-5, 2024": "2024-03-03/2024-03-05",
    "28 Feb - 2 Mar 2024": "2024-02-28/2024-03-02",
    "March–May 2024": "2024-03/2024-05",
    "2019–21": "2019/2021",
    "2023-10-05T22:10:00+02:00": "2023-10-05T22:10:00+02:00",
    "2023-10-05T22:10:00.123Z": "2023-10-05T22:10:00.123Z",
    "20231005T221000-0500": "2023-10-05T22:10:00-05:00",
    "AD 79": "0079",
    "15 March 44 BC": None,
    "1500-1200 BCE": None,
    "07/03/24": None,
    "07/03/2024": None,
    "09-Oct-23": None,
    "31 February 2024": None,
    "28 December - 3 January 2024": None,
    "2011-12": None,
    "June 5": None,
    "Q3 2026": None,
    "q3 FY24": None,
    "3Q24": None,
    "2024-Q1": None,
    "H1 2025": None,
    "third quarter of fiscal 2019": None,
    "FY2019/20": None,
    "three weeks ago": None,
    "FRIDAY": None,
}
TIME = {
    "03:15:42.118": "03:15:42.118",
    "22:10:00,123": "22:10:00.123",
    "22:10:00 +0200": "22:10:00+02:00",
    "22:10:00-05:00": "22:10:00-05:00",
    "3 PM": "15:00",
    "12:30 a.m.": "00:30",
    "9.45am EST": "09:45-05:00",
    "14:00 UTC+2": "14:00+02:00",
    "14h30": "14:30",
    "noon": "12:00",
    "a quarter to 12 pm": "11:45",
    "twenty to midnight": "23:40",
    "five minutes to twelve at night": "23:55",
    "nine oh five a.m.": "09:05",
    "7:30 this evening": "19:30",
    "0930 hrs": "09:30",
    "3:30 EST": None,
    "half past four": None,
    "9 to 4 pm": None,
    "3:30": None,
    "9-11am": None,
    "09:00-17:00": None,
    "five o'clock": None,
}
ADDRESSES = [("EMAIL", "a.b+c@mail.example.org", None), ("URL", "https://example.org/2024/03/05?a=$5", None)]
KINDS = {"MONEY": MONEY, "PERCENT": PERCENT, "DATE": DATE, "TIME": TIME}
WHOLE = [(label, text, value) for label, values in KINDS.items() for text, value in values.items()] + ADDRESSES


def found(text):
    return [(text[start:end], label, value) for start, end, label, value in find_by_rules(text)]


@pytest.mark.parametrize(("label", "text", "value"), WHOLE)
def test_each_kind_is_found_whole_with_its_value(label, text, value):
    for frame in ("It was {}, we said.", "{}", "(see {})", "We noted {} and left."):
        assert found(frame.format(text)) == [(text, label, value)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("At 2023-10-05 22:10:00 it stopped.", ["2023-10-05", "22:10:00"]),
        ("[09/Oct/2023:13:55:36 +0000]", ["09/Oct/2023", "13:55:36 +0000"]),
        ("Sales rose from $5 million to $8 million.", ["$5 million", "$8 million"]),
        ("Costs increased $500,000 to $1.2 million.", ["$500,000", "$1.2 million"]),
        ("It costs between £2 and £3 billion.", ["£2 and £3 billion"]),
        ("She gave $5 to 10 people.", ["$5"]),
        ("It rose in 2019 to 5%.", ["2019", "5%"]),
        ("In 2020 EUR 5 was paid.", ["2020", "EUR 5"]),
        ("We paid 20 EUR 5 days ago.", ["20 EUR", "5 days ago"]),
        ("On 3 March $ 40 was left.", ["3 March", "$ 40"]),
        ("$ 5 $ 6 $ 7", ["$ 5", "$ 6", "$ 7"]),
        ("5 € 6 € 7 €", ["5 €", "6 €", "7 €"]),
        ("Invoice 4471 EUR 980.00", ["EUR 980.00"]),
        ("A $10-a-month plan, or 12€50 a week", ["$10", "12€50"]),
        ("Room 12 250 €", ["250 €"]),
        ("$100 minus $25", ["$100", "$25"]),
        ("The fee ($25) is waived.", ["$25"]),
        ("Balance: ($1,204.55)", ["($1,204.55)"]),
        ("Open 9am to 5pm.", ["9am", "5pm"]),
        ("A $5 T-shirt and a $9 B&B.", ["$5", "$9"]),
        ("They paid 40 pounds for it.", ["40 pounds"]),
        ("The 2019, 2018 and 2017 results.", ["2019", "2018", "2017"]),
        ("Open 01/02/2024-05/02/2024.", ["01/02/2024", "05/02/2024"]),
        ("It is due on 5 Jan. Nobody knows why.", ["5 Jan"]),
        ("we met on may 5 at home", ["may 5"]),
    ],
)
def test_neighbours_are_kept_apart(text, expected):
    assert [match for match, _, _ in found(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "May I march 2000 men 1.2.3 miles with April, 3:1 or 45/50?",
        "The other 5 may go, and this may help.",
        "ALL 1,200 WORKERS USE PHP 8 ON AMD 64, SAYS THE TOP 10 LIST",
        "We try 3 times to lift all 5 kgs, and it weighs 40 pounds.",
        "Room 2014 has a 1920x1080 screen, a 1080p camera and a link of 2000 metres.",
        "Call 555-1999 about CVE-2021-44228 on 10.12.20.24 in version 10.11.12.",
        "Read John 3:16, mix it in a 1:10 ratio, and be done in 2:59:10.",
        "A sum of $5zillion, or $" + "9" * 40,
    ],
)
def test_look_alikes_are_left(text):
    assert found(text) == []


@pytest.mark.parametrize("text", [text for sides in CHANGERS.values() for side in sides for text in side])
def test_a_neighbour_that_could_change_a_value_leaves_none(text):
    assert {value for _, _, value in found(text)} == {None}


def test_a_table_in_thousands_gives_no_value_to_its_bare_figures():
    assert [value for _, _, value in found("(in thousands)\nSales $1,200, or $1.2 million")] == [None, "1200000 USD"]


def test_ten_to_four_is_a_moment_only_where_it_cannot_be_a_range():
    assert [value for _, _, value in found("Come at ten to four pm. We open ten to four pm.")] == ["15:50", None]


def test_every_iso_currency_is_known():
    for code in list_currencies():
        assert found(f"It came to {code} 1,250.50 in all.") == [(f"{code} 1,250.50", "MONEY", f"1250.5 {code}")]


def test_a_bare_dollar_has_no_value_beside_another_dollar():
    assert [value for _, _, value in found("In Canadian dollars it is $5, or US$4.")] == [None, "4 USD"]


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 10**13), st.sampled_from(["en", "en_IN", "de", "fr", "es", "nl", "sv", "pl", "pt_BR"]))
def test_sums_are_read_back_as_each_locale_writes_them(cents, locale):
    amount = Decimal(cents) / 100
    written = format_currency(amount, "EUR", locale=locale)
    ((text, _, value),) = found(f"It cost {written} in all.")
    assert (text, Decimal(value.removesuffix(" EUR"))) == (written, amount)


@settings(derandomize=True, deadline=None)
@given(
    st.dates(datetime.date(1900, 1, 1), datetime.date(2099, 12, 31)),
    st.sampled_from(["en_US", "en_GB", "en_IN", "en_AU"]),
    st.sampled_from(["medium", "long", "full"]),
    st.sampled_from([str, str.upper, str.lower]),
)
def test_days_are_read_back_in_any_letter_case(day, locale, width, recase):
    written = recase(format_date(day, width, locale))
    assert found(f"It is due {written} at the latest.") == [(written, "DATE", day.isoformat())]


PIECES = "$ € % - / . , : T 0 1 12 31 000 2024 ٣ ½ m mıl May ſept Q3 to and a half point two USD pm ( )".split()


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, " ", " ", " "]), max_size=14).map("".join))
def test_any_text_gives_ordered_matches_inside_the_part_asked_for(text):
    covered = 2
    for start, end, label, _ in find_by_rules(f"$1{text}0%", 2, 2 + len(text)):
        assert covered <= start < end <= 2 + len(text)
        assert label in RULE_LABELS
        covered = end


def test_the_reported_dates_and_amounts_are_whole(cases):
    for case in cases("field.jsonl"):
        if case["kind"] in ("date-formats", "money-formats", "timestamps"):
            assert [[text, label] for text, label, _ in found(case["text"])] == case["entities"]


@pytest.mark.parametrize("language", ["de", "es", "fr", "it", "nl", "pt"])
def test_every_month_of_another_language_is_read(language):
    for number, name in Locale(language).months["format"]["wide"].items():
        assert [value for _, _, value in found(f"14 {name} 2024")] == [f"2024-{number:02}-14"]
