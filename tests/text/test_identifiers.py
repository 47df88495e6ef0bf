import re

import pytest

from tagwright.text.identifiers import identifiers_in

MARKED = re.compile(r"⟦(.*?)\|([A-Z]+)⟧", re.DOTALL)
FOUND = [
    "Ring ⟦+44 113 496 0533|PHONE⟧ or ⟦(602) 555-0181 ext. 12|PHONE⟧.",
    "Mobile: ⟦06.12.34.56.78|PHONE⟧",
    "Call me on ⟦467 3395|PHONE⟧ tonight.",
    "On 2024-03-01 ⟦2025550143|PHONE⟧ rang twice.",
    "I paid with ⟦4111111111111111|CARD⟧.",
    "My card number is ⟦4111111111111112|CARD⟧, which fails its check.",
    "card ⟦6011000990139424123|CARD⟧",
    "Pay ⟦DE89 3704 0044 0532 0130 00|IBAN⟧ from then on.",
    "pay ⟦be68539007547034|IBAN⟧ now",
    "IBAN: ⟦GB00BARC20201530093459|IBAN⟧",
    "The application (no. ⟦31871/96|ID⟧) was joined to nos. ⟦834/03|ID⟧ and ⟦44021/07|ID⟧.",
    "See ⟦CUS459108|ID⟧ and ⟦WA-ENG-573281|ID⟧.",
    "| Employee ID | ⟦HR-4189|ID⟧ |",
    '{"customerId": "⟦8837261|ID⟧"}',
    "Her national insurance number is ⟦QQ 12 34 56 C|ID⟧ and her SSN ⟦078-05-1120|ID⟧.",
    "The licence plate ⟦AB12 CDE|ID⟧ was noted.",
    "From ⟦8.8.4.4|IP⟧ and ⟦2001:db8::8a2e:370:7334|IP⟧, then ⟦abcd:ab54:d0f8:66ac:6718:e996:3018:9f0d|IP⟧.",
    "Requests from ⟦fd17:50fd:ae6d:43f2:e53f:82d6:e94f:499e|IP⟧ and ⟦fe80::1|IP⟧ were blocked.",
    "Thanks, ⟦@maria_l|HANDLE⟧! My username is ⟦mlopez|HANDLE⟧.",
    "Login: ⟦kaarina|HANDLE⟧",
    "The password for the portal is ⟦swordfish|SECRET⟧.",
    "**Password**: **⟦Tr0ub4dor&3!|SECRET⟧**",
    'dbPassword="⟦correct horse battery|SECRET⟧"',
    "My PIN is ⟦4821|SECRET⟧ or ⟦4812|SECRET⟧, and the CVV ⟦907|SECRET⟧.",
    "Use ⟦sk-proj-Zx81kQpLm02nVb73TyUi|SECRET⟧ or ⟦AKIAIOSFODNN7EXAMPLE|SECRET⟧.",
    "postgres://app:⟦hunter2|SECRET⟧@db/prod",
    "⟦-----BEGIN PRIVATE KEY-----\nMIIBVQIBADANBg\n-----END PRIVATE KEY-----|SECRET⟧",
    "She lives at ⟦Flat 2, 12 Mill Lane, Leeds LS1 4AP|ADDRESS⟧. Bring cake.",
    "Send it to ⟦1600 W 15th Ave., Suite 300, Austin, TX 78701|ADDRESS⟧ by Friday.",
    "Our office, ⟦Hauptstraße 5, 10827 Berlin|ADDRESS⟧, is closed.",
    "We stayed near ⟦5, rue de la Paix, 75002 Paris|ADDRESS⟧ for a week.",
    "Try ⟦ul. Długa 17, 80-828 Gdańsk|ADDRESS⟧ instead.",
    "> Acme Ltd\n> ⟦P.O. Box 41\n> Nelson\n> New Zealand 7040|ADDRESS⟧\n\nBest wishes",
    "- Address: ⟦510 Oak Street|ADDRESS⟧\n- Date of Birth: 1969-01-24",
    "my new address is ⟦32 king street charleston|ADDRESS⟧",
    "My postcode is ⟦2611|ADDRESS⟧.",
]
ORDINARY = [
    "Sales rose 12.5% to $1,250,000 between 2019 and 2021, or 3 000 000 euros.",
    "On 12 March 2024 at 10:30, and again on 03/27/2001 and 2024-03-01T10:30:00Z.",
    "The 1998/99 season, the years 1939-1945, and pages 100-200.",
    "See Article 6 § 1 and Griffin v. California, 380 U. S. 609 (1965).",
    "Version 1.2.3.4 of the A320 manual covers COVID-19 and the 1990s.",
    "A password is required, and the secret is patience.",
    "Wall Street fell 300 points after a 5 minute drive.",
    "The number of cases rose to 4500 in 2020.",
    "Write to me@example.com.",
]


def found_in(text):
    return [(text[match.start : match.end], match.label) for match in identifiers_in([text])[0]]


@pytest.mark.parametrize("marked", FOUND)
def test_each_kind_is_found_whole(marked):
    assert found_in(MARKED.sub(r"\1", marked)) == MARKED.findall(marked)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_numbers_and_words_are_left(text):
    assert found_in(text) == []


def test_a_batch_gives_what_each_text_gives_alone():
    texts = ["My PIN is", "4821", "", *(MARKED.sub(r"\1", marked) for marked in FOUND), *ORDINARY]
    assert identifiers_in(texts) == [identifiers_in([text])[0] for text in texts]


def test_only_the_types_asked_for_are_given():
    (matches,) = identifiers_in(["Call 202-555-0143 about card 4111 1111 1111 1111."], ["CARD"])
    assert [match.label for match in matches] == ["CARD"]
