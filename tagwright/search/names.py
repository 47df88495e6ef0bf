"""What the spelling of a name tells: which spellings are the same name, and which may be short for it."""

import unicodedata
from functools import lru_cache
from itertools import filterfalse

import regex

from tagwright.text.normalise import normalise

# A name's words, without what varies between its spellings.
Key = tuple[str, ...]

_LEGAL_FORMS = frozenset(
    """
    ab ag aps as asa berhad bhd bv co company corp corporation gmbh inc incorporated kg kgaa kk limited llc llp lp ltd
    ltda na nv oy oyj pjsc plc pte pty pvt sa sab sarl sas sdn se spa srl
    """.split()
)
# These are no everyday words or surnames, so they mark a company whatever type the model gave.
_SURE_LEGAL_FORMS = frozenset("ag bv corp corporation gmbh inc llc llp ltd nv plc".split())
_TITLES = frozenset(
    """
    mr mrs ms miss mx dr doctor prof professor sir dame president senator sen rep representative congressman
    congresswoman governor gov mayor judge justice secretary minister chancellor chairman chairwoman gen general rev
    """.split()
)
_GENERATIONS = frozenset("jr sr ii iii iv".split())
_SURNAME_PARTICLES = frozenset("al bin da de del della der di dos du el la le van von".split())
# Words that say only what kind of body it is, and are dropped after its first mention.
_KINDS_OF_BODY = frozenset(
    """
    airlines airways brands communications company corporation electronics enterprises group holding holdings
    industries international motor motors pharmaceuticals platforms systems technologies
    """.split()
)
# These are dropped too, but as often make another body: Toyota Bank is not Toyota.
OFFSHOOTS = frozenset("bank fc foundation laboratories labs partners party".split())
# The only acronyms that mean the same in a document that does not explain them.
_KNOWN_EVERYWHERE = {
    "US": "united states",
    "USA": "united states of america",
    "UK": "united kingdom",
    "UAE": "united arab emirates",
    "UN": "united nations",
    "EU": "european union",
}
# A first name, and then its familiar forms.
_NICKNAMES = [
    line.split()
    for line in """
    abraham abe, albert al bert, alexander alex sandy, alexandra alex sandy, alfred al fred, andrew andy drew,
    anthony tony, arthur art, barbara barb, benjamin ben, bernard bernie, catherine cathy kate, charles charlie chuck,
    christine chris, christopher chris, cynthia cindy, daniel dan danny, david dave, deborah deb debbie, donald don,
    douglas doug, edward ed eddie ted, elizabeth beth betsy betty liz, eugene gene, frederick fred, geoffrey geoff,
    gerald gerry jerry, gregory greg, henry hank, jacob jake, james jim jimmy, jeffrey jeff, jennifer jen jenny,
    jessica jess, john johnny, jonathan jon, joseph joe, joshua josh, judith judy, katherine kate kathy katie,
    kathleen kathy, kenneth ken, kimberly kim, lawrence larry, leonard len, margaret maggie meg peggy, matthew matt,
    michael mick mike, mitchell mitch, nathan nate, nicholas nick, pamela pam, patricia pat trish, patrick pat,
    peter pete, philip phil, raymond ray, rebecca becky, richard dick rich rick, robert bob bobby rob, ronald ron,
    russell russ, samantha sam, samuel sam, stephen steve, steven steve, susan sue, theodore ted, thomas tom tommy,
    timothy tim, victoria vicky, vincent vince, walter walt, william bill billy will, zachary zach
    """.split(",")
]
_FAMILIAR = {formal: familiar for formal, *familiar in _NICKNAMES}
# Most names come again and again.
_remembered = lru_cache(maxsize=2**16)
_SMALL_WORDS = frozenset("a and at de for in of on the to".split())
_LATIN_ACCENT = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
# A possessive, and the dots of "U.S." and the slash of "A/S".
_UNTELLING = regex.compile(r"'s$|(?<=\b\p{L})[./](?=\p{L}\b)")
_WORD = regex.compile(r"[\w+#]+(?:(?<=\d)[.,]\d+)*")
_COURTESY_TITLE = regex.compile(r"\b(Mr|Mrs|Ms|Miss)\b\.?\s*")
_ACRONYM = regex.compile(r"(?:[Tt]he )?((?:\p{Lu}[.&]?){2,8})(?:['’]s)?")


@_remembered
def words_of(spelling: str) -> Key:
    """Without case, Latin accents, punctuation or a leading "the"."""
    if spelling.isascii() and spelling.replace(" ", "").isalnum():
        words = spelling.lower().split()
    else:
        plain = _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", normalise(spelling).casefold()))
        words = _WORD.findall(_UNTELLING.sub("", plain).replace(" & ", " and "))
    if len(words) > 1 and words[0] == "the":
        del words[0]
    return tuple(words) or (spelling,)


@_remembered
def key_of(spelling: str, label: str) -> Key:
    """Also without a company's legal form or a person's title."""
    words = words_of(spelling)
    legal_forms = _LEGAL_FORMS if label == "ORG" else _SURE_LEGAL_FORMS
    first, stop = 0, len(words)
    while stop > 1 and (words[stop - 1] in legal_forms or (words[stop - 1] == "and" and stop < len(words))):
        stop -= 1
    while label == "PER" and stop - first > 1 and words[first] in _TITLES:
        first += 1
    return words[first:stop]


def has_legal_form(spelling: str) -> bool:
    words = words_of(spelling)
    return len(words) > 1 and words[-1] in _SURE_LEGAL_FORMS


def courtesy_title(text: str, start: int) -> str | None:
    """Either "mr" or "ms", if the name at `start` opens with such a title or follows one."""
    reach = len("Miss. ")
    first = max(0, start - reach)
    for match in _COURTESY_TITLE.finditer(text, first, start + reach) if "M" in text[first : start + 1] else ():
        if start in match.span():
            return "mr" if match[1] == "Mr" else "ms"
    return None


@_remembered
def acronym_in(spelling: str) -> str | None:
    """The letters of a spelling such as "WHO" or "U.S.", in lower case."""
    match = _ACRONYM.fullmatch(spelling)
    return "".join(filter(str.isalpha, match[1])).casefold() if match else None


@_remembered
def initials_of(spelling: str, key: Key) -> tuple[str, ...]:
    """With and without the small words and the legal form: the C of BBC is one."""
    forms = {key, words_of(spelling)}
    forms |= {tuple(filterfalse(_SMALL_WORDS.__contains__, form)) for form in forms}
    return tuple("".join([word[0] for word in form]) for form in forms if len(form) > 1)


def known_meaning(spelling: str) -> Key | None:
    return tuple(_KNOWN_EVERYWHERE.get((acronym_in(spelling) or "").upper(), "").split()) or None


def without_kind_of_body(key: Key) -> Key | None:
    """Such as "ford" for "ford motor"."""
    stop = len(key)
    while stop > 1 and (key[stop - 1] in _KINDS_OF_BODY or key[stop - 1] in OFFSHOOTS):
        stop -= 1
    return key[:stop] if stop < len(key) else None


def other_full_names(key: Key) -> set[Key]:
    """Without middle names, or with a nickname. A "Jr." stays, since it tells a son from his father."""
    name, generation = _split_generation(key)
    if len(name) < 2:
        return set()
    first_names = [name[0], *_FAMILIAR.get(name[0], ())]
    return {(first, *rest, *generation) for first in first_names for rest in (name[1:], _surname(name))} - {key}


@_remembered
def short_forms_of_person(key: Key) -> tuple[Key, ...]:
    """What a document may call someone whom it has named in full."""
    name, generation = _split_generation(key)
    if len(name) < 2:
        return ()
    surname = _surname(name)
    forms = {name[-1:], surname, surname + generation, name[:1], (name[0][0], *surname)}
    forms |= {(nickname,) for nickname in _FAMILIAR.get(name[0], ())}
    if len(name) > 2:
        forms.add(name[-2:])  # a double surname
    return tuple(forms - {key})


def _split_generation(key: Key) -> tuple[Key, Key]:
    return (key[:-1], key[-1:]) if len(key) > 1 and key[-1] in _GENERATIONS else (key, ())


def _surname(name: Key) -> Key:
    first = len(name) - 1
    while first > 1 and name[first - 1] in _SURNAME_PARTICLES:
        first -= 1
    return name[first:]
