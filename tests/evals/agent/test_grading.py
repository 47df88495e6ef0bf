import pytest

from tagwright.evals.agent.grading import AnswerKey, Faults, words_of

ORDINARY = {"looking", "apple", "let", "after"}


def key(asked, text, *wanted):
    return AnswerKey(list(wanted), frozenset(words_of(text)), asked, [text], ORDINARY)


FIRMS = key("Which organisations are named?", "Pfizer sued the Bank of Ghana in Accra.", "Pfizer", "Bank of Ghana")
NOUNS = key("List the nouns.", "The cat chased a small dog.", "cat", "dog")


@pytest.mark.parametrize(
    "answer",
    [
        "Pfizer and the Bank of Ghana.",
        "pfizer, bank of ghana",
        "Sure! The organisations are:\n1. **Pfizer** (ORG)\n2. **Bank of Ghana** (ORG)\n\nLet me know if it helps.",
        'In "Pfizer sued the Bank of Ghana in Accra." they are Pfizer and Bank of Ghana.',
        "Looking at notes3.txt, I found Pfizer, a large drug maker, and the Bank of Ghana.",
        "Pfizer/ORG 0-6\nBank of Ghana/ORG x1",
    ],
)
def test_a_right_answer_passes_however_it_is_framed(answer):
    assert FIRMS.faults(answer) == Faults()


@pytest.mark.parametrize(
    ("answer", "faults"),
    [
        ("Pfizer.", Faults(missing=["Bank of Ghana"])),
        ("Pfizer sued the Bank of Ghana in Accra.", Faults(missing=["Pfizer", "Bank of Ghana"])),
        ("Pfizer, Bank of Ghana and Accra", Faults(rivals=["accra"])),
        ("Pfizer, Bank of Ghana and Moderna", Faults(invented=["Moderna"])),
        ("Apple, Pfizer and Bank of Ghana", Faults(invented=["Apple"])),
        ("- Pfizer\n- Bank of Ghana\n- Apple", Faults(invented=["Apple"])),
        ("Pfizer and Bank of Ghana. Siemens is named too.", Faults(invented=["Siemens"])),
        ("Pfizer and Bank of Ghana, as well as General Motors.", Faults(invented=["General", "Motors"])),
        ("pfizer, bank of ghana, moderna", Faults(invented=["moderna"])),
    ],
)
def test_each_kind_of_wrong_answer_is_named(answer, faults):
    assert FIRMS.faults(answer) == faults


def test_nouns_are_held_to_the_text_too():
    assert NOUNS.faults('The nouns are "cat" and "dog".') == Faults()
    assert NOUNS.faults("The nouns are unicorn, cat and dog.").in_words() == [
        "It invents “unicorn”, which the text does not have."
    ]
    assert NOUNS.faults("cat, small").in_words() == [
        "It leaves out “dog”.",
        "It wrongly includes “small” from the text.",
    ]


def test_initials_match_with_or_without_stops():
    places = key("Which places?", "They deliver in the U.S.", "U.S")
    assert [places.faults(answer) for answer in ("The U.S.", "the US")] == [Faults(), Faults()]
