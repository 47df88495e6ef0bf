"""The tag sets of the bundled models: what each tag means, and the conventions of their corpora."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tag:
    name: str
    meaning: str = ""
    example: str = ""


def _tags(table: str) -> dict[str, Tag]:
    rows = [[cell.strip() for cell in line.split(" | ")] for line in table.strip().splitlines()]
    return {row[0]: Tag(*row) for row in rows}


UPOS = _tags("""
    ADJ | adjective | big, first, French
    ADP | preposition or verb particle | in, of, up
    ADV | adverb | very, here, when
    AUX | auxiliary verb or copula | is, has, will
    CCONJ | coordinating conjunction | and, or, but
    DET | determiner | the, a, this
    INTJ | interjection | oh, yes, please
    NOUN | common noun | cat, idea
    NUM | numeral | two, 3.5
    PART | particle | not, to, 's
    PRON | pronoun | she, my, nothing
    PROPN | proper noun | Mary, London
    PUNCT | punctuation | . , (
    SCONJ | subordinating conjunction | if, because, that
    SYM | symbol | $, %, :)
    VERB | verb | run, ate
    X | other | a foreign word or a fragment
""")
XPOS = _tags("""
    CC | coordinating conjunction | and
    CD | cardinal number | two
    DT | determiner | the
    EX | existential there | there
    FW | foreign word | etc.
    IN | preposition or subordinating conjunction | of, because
    JJ | adjective | big
    JJR | comparative adjective | bigger
    JJS | superlative adjective | biggest
    LS | list marker | 1
    MD | modal verb | can
    NN | singular or mass noun | cat
    NNS | plural noun | cats
    NNP | singular proper noun | Mary
    NNPS | plural proper noun | Americans
    PDT | predeterminer | all
    POS | possessive ending | 's
    PRP | personal pronoun | she
    PRP$ | possessive pronoun | my
    RB | adverb | very, not
    RBR | comparative adverb | more
    RBS | superlative adverb | most
    RP | verb particle | up
    SYM | symbol | /
    TO | infinitive marker | to
    UH | interjection | oh
    VB | base form verb | eat
    VBD | past tense verb | ate
    VBG | gerund or present participle | eating
    VBN | past participle | eaten
    VBP | present tense verb | are
    VBZ | third person singular verb | eats
    WDT | wh-determiner | which
    WP | wh-pronoun | who
    WP$ | possessive wh-pronoun | whose
    WRB | wh-adverb | when
    ADD | web or e-mail address | www.example.org
    AFX | separate affix | mid
    GW | part of a split word | any, in "any one"
    HYPH | hyphen | -
    NFP | decoration or emoticon | ***, :)
    $ | currency sign | $
    . | sentence-final punctuation | . ? !
    , | comma | ,
    : | colon or dash | : --
    `` | opening quote | "
    '' | closing quote | "
    -LRB- | opening bracket | (
    -RRB- | closing bracket | )
""")
ENTITY_TYPES = _tags("""
    PER | person | Maria Lopez
    ORG | organisation: a company, institution, party, team or band | United Nations
    LOC | location: a country, city, region, building or natural feature | Lake Victoria
""")


# Each Penn tag's usual Universal tag; the first listed for a Universal tag is its plainest Penn tag.
XPOS_TO_UPOS = {
    penn: universal
    for universal, penns in {
        "ADJ": "JJ JJR JJS AFX",
        "ADP": "IN RP",
        "ADV": "RB RBR RBS WRB",
        "AUX": "MD",
        "CCONJ": "CC",
        "DET": "DT PDT",
        "INTJ": "UH",
        "NOUN": "NN NNS",
        "NUM": "CD LS",
        "PART": "TO POS",
        "PRON": "PRP PRP$ WP WP$ WDT EX",
        "PROPN": "NNP NNPS ADD",
        "PUNCT": ". , : `` '' -LRB- -RRB- HYPH NFP",
        "SYM": "SYM $",
        "VERB": "VB VBD VBG VBN VBP VBZ",
        "X": "FW GW",
    }.items()
    for penn in penns.split()
}
# The types of other well-known corpora that mean PER, ORG or LOC.
COMMON_ENTITY_TYPES = {
    name: common
    for common, names in {
        "PER": "PER PERSON person politician scientist writer researcher musicalartist",
        "ORG": "ORG ORGANIZATION organisation politicalparty university band corporation group",
        "LOC": "LOC LOCATION GPE FAC location country",
    }.items()
    for name in names.split()
}

UPOS_CONVENTIONS = [
    '"be" is AUX unless it means "exist"; "have" and "do" are AUX only before another verb.',
    '"not", "n\'t", the infinitive "to" and the possessive "\'s" are PART.',
    'Possessives such as "my" are PRON, and so are "this" and "that" with no noun after them.',
    'A preposition before a clause is SCONJ. The particle of a phrasal verb ("give up") is ADP.',
    'Nouns in a name are PROPN; its other words keep their usual tags. Ordinals and "French" are ADJ.',
]
XPOS_CONVENTIONS = [
    '"to" is TO before a verb and IN as a preposition.',
    '"not" and "n\'t" are RB. The possessive "\'s" is POS.',
    "A hyphen between words is HYPH. Brackets and quotes take the tags listed, not their own characters.",
]
ENTITY_CONVENTIONS = [
    'Mark names only, whole, without a title ("President"), a leading "the" or a possessive "\'s".',
    "Nationalities, languages, dates, events, products and titles of works are not entities.",
    "Entities do not nest or overlap.",
]
# What people and LLMs call our entity types.
ENTITY_ALIASES = {
    alias: label
    for label, aliases in {
        "PER": "person persons people",
        "ORG": "organisation organisations organization organizations company companies",
        "LOC": "location locations place places gpe",
        "PRODUCT": "products",
        "EVENT": "events",
        "WORK": "works work_of_art",
        "NORP": "nationality nationalities",
        "DATE": "dates",
        "TIME": "times",
        "MONEY": "amount amounts",
        "PERCENT": "percentage percentages",
        "EMAIL": "emails",
        "URL": "urls",
        "PHONE": "phones",
        "ADDRESS": "addresses",
        "CARD": "cards",
    }.items()
    for alias in aliases.split()
}
