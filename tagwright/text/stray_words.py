"""What models take into a name by mistake: the label of a form's field, and marks such as ¹ and ™."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace

from tagwright.document import Entity, Sentence

_FORM_WORDS = frozenset(
    """account acct address amount appellant applicant approver assignee assignor attendee attention attn balance bcc
    beneficiary bic billed billing birthdate borrower buyer cardholder cashier cc claimant client consignee
    consignor contact creditor customer date debtor defendant depositor description discount dob drawee drawer due
    e-mail email employee employer endorser fax firstname forename from fwd grantee grantor guarantor iban insured
    insurer invoice issuer item landlord lastname lender lessee lessor licensee licensor memo mob mortgagee
    mortgagor name nominee notify obligee obligor organiser organizer passenger patient payable payee payer payment
    payor petitioner phone plaintiff policyholder postcode purchaser qty quantity receipt recipient ref reference
    referrer remit remittance remitter requester respondent reviewer salesperson seller sender shipped shipper
    shipping signatory signature sku spouse subject subtotal supplier surname tel telephone tenant terms title
    transferee transferor trustee username vat vendor witness zip""".split()
)
# These are names too, so they are a label only beside another of its words.
_WEAK_WORDS = frozenset(
    "bank bill by carrier code deliver first full grand guardian last mobile no number of order paid party pay price "
    "ship sold swift to total unit via".split()
)
_ALONE = ("total:", "mobile:", "carrier:", "bank:")
_OPENING_WORDS = _FORM_WORDS | _WEAK_WORDS
_LABEL = re.compile(r"(?:[A-Za-z-]{2,14}+\.?+ ?){1,4}?(?::|#|(?=[\t\r\n|]|  )|$)")
_MARK = r"(?:[¹²³⁰⁴-⁹ᵃ-ᵛ™®©℠†‡*]|\[\d{1,3}\]?|\((?:TM|R)\)?)"
_STRAY = re.compile(
    rf"(?![A-Za-z])(?:^(?:{_MARK}|[>\s])+|(?:[ ,]?{_MARK})+$|(?<!\b[ck]m)(?<!\bm)[¹²³⁰⁴-⁹][¹²³⁰⁴-⁹,\s]*)"
)


def without_stray_words(text: str, sentences: list[Sentence], names: list[Entity]) -> list[Entity]:
    """It mends the sentences' tags too."""
    kept = []
    for name in names:
        letters = name.text.replace(" ", "")
        if letters.isascii() and letters.isalpha() and name.text.partition(" ")[0].lower() not in _OPENING_WORDS:
            kept.append(name)
            continue
        start = max(name.start, _end_of_label(text, name))
        if start == name.start and not _STRAY.search(name.text):
            kept.append(name)
            continue
        cuts = [start + edge for stray in _STRAY.finditer(text[start : name.end]) for edge in stray.span()]
        edges = [start, *cuts, name.end]
        spans = [(first, stop) for first, stop in zip(edges[::2], edges[1::2], strict=True) if first < stop]
        _retag(sentences, name, spans)
        kept += [replace(name, text=text[first:stop], start=first, end=stop) for first, stop in spans]
    return kept


def _end_of_label(text: str, name: Entity) -> int:
    """Of the label that the name starts with, or 0."""
    label = _LABEL.match(text, name.start)
    words = label[0].lower().replace(".", "").rstrip(":# ").split() if label else []
    if label and _OPENING_WORDS.issuperset(words) and _is_no_name(label[0], words):
        return label.end()
    first = name.text.split(maxsplit=1)[0]
    return name.start + len(first) if name.label == "PER" and first.lower() in _FORM_WORDS else 0


def _is_no_name(label: str, words: list[str]) -> bool:
    """As "Bill To" and "Total:" are not, though "Bill:" and "Bill first" may be."""
    is_set_off = ":" in label or label.istitle() or label.isupper()
    return not _FORM_WORDS.isdisjoint(words) or (is_set_off and len(words) > 1) or label.lower() in _ALONE


def _retag(sentences: list[Sentence], name: Entity, spans: list[tuple[int, int]]) -> None:
    sentence = sentences[bisect_right(sentences, name.start, key=lambda each: each.starts[0]) - 1]
    for word in range(bisect_left(sentence.starts, name.start), bisect_left(sentence.starts, name.end)):
        start = sentence.starts[word]
        inside = [first for first, stop in spans if first <= start < stop]
        sentence.tags[word] = f"{'B' if inside[0] == start else 'I'}-{name.label}" if inside else "O"
