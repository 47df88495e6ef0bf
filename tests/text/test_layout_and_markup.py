import pytest

from tagwright.tagging.segmenter import segment, segment_many
from tagwright.text.normalise import normalise, readable


def sentences_of(text, lang="en"):
    return [text[each.starts[0] : each.ends[-1]] for each in segment(text, lang)]


def plain_words_of(text):
    sentences = segment(text)
    for each in sentences:
        assert each.words == [text[start:end] for start, end in zip(each.starts, each.ends, strict=True)]
    return " ".join(word for each in sentences for word in each.plain_words or each.words)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sent to Aus-\ntralia today", "Sent to Australia today"),
        ("the govern- \r\n   ment said", "the government said"),
        ("in Kazakh\u00ad\nstan", "in Kazakhstan"),
        ("THE AGREE-\nMENT ENDS", "THE AGREEMENT ENDS"),
        ("a thous-\nand times", "a thousand times"),
        ("Mr Black-\nwood left", "Mr Blackwood left"),
        ("we can-\nnot go", "we can not go"),
        ("a well-\nknown firm", "a well - known firm"),
        ("both pre-\nand post-war", "both pre - and post-war"),
        ("Jean-\nPaul came", "Jean - Paul came"),
        ("pages 10-\n12", "pages 10 - 12"),
        ("Julia&nbsp;Stone of AT&amp;T", "Julia Stone of AT&T"),
        ("Nestl&eacute;&#39;s &quot;plan&quot; isn&#x27;t", "Nestlé 's \" plan \" is n't"),
        ("Marks &amp;amp; Spencer", "Marks & Spencer"),
        ('<p>See <a href="http://a.org/?b=1&amp;c=2"\n class=x>Anna</a> <B>Berg</B>.</p>', "See Anna Berg ."),
        ("<!-- note --><style>p {color: red}</style>Hi<br/>there", "Hi there"),
        ("<city>Oslo</city>", "Oslo"),
        (
            "Ann <ann@example.org> ran <command> if a<b and c>d",
            "Ann < ann@example.org > ran < command > if a < b and c > d",
        ),
        ("Q&A; &bogus; x", "Q&A ; & bogus ; x"),
    ],
)
def test_models_read_words_without_markup_or_line_end_hyphens(text, expected):
    assert plain_words_of(text) == expected


def test_searches_compare_plain_words_and_ready_split_words_stay_as_given():
    assert [normalise("Aus-\ntralia"), normalise("AT&amp;T")] == ["Australia", "AT&T"]
    assert readable(["é", "&amp;"]) == ["é", "&amp;"]


def test_markup_never_reaches_into_the_next_text_of_a_batch():
    texts = ["a <!-- b", "c --> Aus-", "tralia <a", 'href="x"> R&amp;D']
    assert segment_many(texts) == [segment(text) for text in texts]


@pytest.mark.parametrize(
    "marked",
    [
        "Laura Chen¦\nPeter Novak",
        "Alice Moore¦\tBrian Lam¦\tCarla Diaz",
        "1.\tAnna Berg left.",
        "name¦\tcity¦\nanna berg¦\toslo",
        "| Ana Silva |¦ Nubank |¦\n| Ivo Novak |¦ Skoda |",
        "Ana Silva¦    Nubank¦    Recife",
        "Ana Silva¦  Nubank, paid in full¦\nIvo Novak¦  Skoda, still owing",
        "Best,¦\nPriya Raman¦\nSiemens",
        "Thanks for your help.¦\nKind regards¦\nPriya Raman¦\nSenior engineer¦\nAcme Inc.¦\npriya@acme.com",
        "These people came:¦\nLaura Chen¦\nPeter van Dijk¦\nThey all agreed that the plan was a good one.",
        "From: Anna Berg¦\nSubject: the new lease¦\nTo: Omar Haddad",
        "Laura Chen - project lead¦\nPeter Novak - developer",
        "anna berg¦\nomar haddad¦\nivo novak",
        "Quarterly Report¦\nMaersk posted a loss for the third quarter in a row.",
        "Laura Chen¦</li><li>Peter Novak¦<br>Siemens",
        "We thanked Elena\nRuiz",
        "We thanked Elena\n\tRuiz warmly for all of her help with the project.",
        "We met Anna   Berg at the station.",
        "The World Health\nOrganization issued a warning.",
        "University of\nLeeds",
        "THE FORM WAS SIGNED BY NGOZI\nADEBAYO ON MONDAY.",
        "We thank our friends Anna Berg, Omar\nHaddad, Ivo Novak, Laura\nChen, Peter Novak and Carla\nDiaz.",
        "She grew up in the U.S.¦ Her parents still live there.",
        "He joined Acme Inc.¦ The Senate called him later.",
        "We left at 5 p.m.¦ Nobody saw us.",
        "We moved to plan B.¦ It worked.",
        "The U.S. Army met John B. Smith and Dr. No at 5 p.m. on Monday.",
        "Trump Says U.S. Will Win",
    ],
)
def test_sentences_end_at_cells_entries_and_abbreviations_but_not_in_wrapped_prose(marked):
    expected = [part.strip().split(">")[-1] for part in marked.split("¦")]
    assert sentences_of(marked.replace("¦", "")) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r'{"a": "Ren\u00e9 left\nfor good"}', '{ " a " : " René left for good " }'),
        (r"Spoke to\nIngrid", "Spoke to Ingrid"),
        (r"C:\new\table \textbf", "C : \\ new \\ table \\ textbf"),
        ("> We met Ingrid\n>> Solheim", "We met Ingrid Solheim"),
        ("> 5 is enough", "> 5 is enough"),
        ("Farouk¹ has 5 m²", "Farouk ¹ has 5 m²"),
        ("Ask <PER_1>'s son (<ID_2>)", "Ask Smith 's son ( X1234 )"),
    ],
)
def test_escapes_quoting_and_placeholders_are_read_as_meant(text, expected):
    assert plain_words_of(text) == expected


@pytest.mark.parametrize(
    "expected",
    [
        ["See Adams v. Tanner, 244 U. S. 590 (9th Cir. 1917).", "It is old."],
        ["It is in J. Biol. Chem. 12 and Proc. Natl. Acad. Sci. USA."],
        ['"Stop!" the old guard shouted.', "We ran."],
        ['"Are we late?"', "Marta looked away."],
    ],
)
def test_citations_and_speakers_stay_in_their_sentence(expected):
    assert sentences_of(" ".join(expected)) == expected
