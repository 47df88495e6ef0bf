"""Postal addresses. Each word near a number becomes one letter, for its kind, and patterns are matched on the letters.

N a number    Y a year    Z one that could be a postcode   K a postcode by its shape    T a state's code
W a capitalised word    w one in lower case    p a particle, as "de"    & "and"    x any other word or mark
S Street    s street    E Close, Park and the like    P rue, Via    A Avenue, which is both S and P
a avenue    C a word that ends as Hauptstraße does    c such an ending alone    U Suite    u floor, box
q at, to, or a label with a colon    B P.O. Box    b a blank line    M a forces post office
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from tagwright.text.identifiers.words import NUMBERS, Triggers, listed, spaced
from tagwright.text.languages import ENGLISH
from tagwright.text.rules.match import RuleMatch, Trigger, compiled

_BOX = r"(?i:p\.? ?o\.? ?box|post office box|postfach|postbus|postbo(?:x|ks)|private bag|apartado|caixa postal)\b"
_POSTCODE = r"(?:[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b"
# A line end takes with it the marks that quote or list the next line.
_LINE_END = r"(?:\n|<br ?/?>)[^\w#\n]{0,80}+"
_TOKEN = re.compile(
    rf"(?:{_LINE_END})+(?:(?=[^\n:,\d]{{1,30}}:)\w+)?|{_BOX}|{_POSTCODE}|\d+(?:[.:]\d+|,\d{{3}}\b)+"
    r"|\w+(?:['’/-]\w+)*:?|[^\s()]"
)
_HOUSE_NUMBER = re.compile(r"(?<![\w.,:/$£€–-])(?!(?:19|20)\d\d\b(?! \d))\d++(?![.,:]\d|%|st|nd|rd|th)")
_POSTCODE_NEAR = re.compile(_POSTCODE)
_NUMBERLESS = re.compile(
    r"(?<= )(?:Street|St(?![.-]? ?[A-Z])|R(?:oa)?d|Ave(?:nue)?|Lane|Boulevard|corner of|intersection of)\b"
)
_FAMOUS_STREETS = ("Wall", "Downing", "Fleet", "Sesame")  # these stand for institutions
_NEAR = 48
_FAR = 160
# The kinds of the words around a number, which follows the bar.
_PROMISING = re.compile(
    r"[CcB]u?\||T\|Z|u\|.u|\|.[WE]{1,3}E|\|Z[NWEw]{1,3}[NYZ]|\|.[NZ][WEw]|[WE]\|N[NZ]+[WEp]|WW\|Z"
    r"|(?:^|q)(?:\|[NZ][WE]|[WEp]{1,3}\|[NZ]|w{1,3}\|Z)"
)

_NUMBER = "[NYZ]"
_NAME = "[WETACSP]"
_NAMES = rf"(?!WP)(?:p{{0,2}}{_NAME}){{1,4}}"  # a word before "rue" is no part of the street
_UNIT = rf"(?:[Uu]#?{_NUMBER}|U[WT]|#{_NUMBER})"
_STREET = re.compile(
    rf"{_NUMBER},?{_NAMES}[SsEA]|{_NUMBER}[wpE]{{1,3}}[sa]|(?:{_NUMBER}|{_NAMES})N[SA]|NN[sa]"  # 12 Mill Lane
    rf"|{_NUMBER},?(?:[PAa]{_NAMES}|P[pw]{{1,4}})|[PAa]N?{_NAMES},?u?{_NUMBER}|P[pw]{{1,4}},?N"  # 5, rue Cler; Via Roma 5
    rf"|{_NAME}{{0,2}}Cu?{_NUMBER}|(?:{_NAME}{{1,2}}|w)c{_NUMBER}"  # Hauptstraße 5; Váci utca 5
    rf"|(?:(?:{_NUMBER}{_NAMES}(?:w?{_NUMBER})?|{_NAMES}w?{_NUMBER}{_NAME}{{0,3}})[,\n]?)?[UB]#?{_NUMBER}"  # Pagari 18, Apt. 4
    rf"|u{_NUMBER},?u{_NUMBER}|(?:[Ww]{{2,3}}|[Uu]{_NUMBER},?u{_NUMBER})?[,\n]?M[WTwup]?{_NUMBER}"  # USS Cole, FPO AE 09566
    rf"|P?{_NAMES}w?,?u?N[,\n]{{1,2}}(?:Z,?|NN){_NAMES}"  # a street, and its town after a postcode
    rf"|(?:Z|(?<![^qb\n])N)(?:{_NAMES}w?{_NUMBER}|{_NUMBER}{_NAMES})(?![w#])"  # a building and its street
)
_TOWN = re.compile(rf"{_NAME}{{0,3}}[,\n]?K|{_NAME}{{1,3}},?T,?Z|{_NAME},{_NAME}{{1,2}},?Z(?!w)")  # Austin, TX 78701
_BEFORE_TOWN = re.compile(rf"(?:P?{_NAMES},?u?N(?![WETACS])|[Uu]?{_NUMBER})[WETACSPUuNZp,\n]*\Z")
# These are addresses only after words that introduce one.
_UNTYPED = re.compile(
    rf"(?<![^qxb\n])(?:{_NAME}{{1,2}}&(?=[PA]|{_NAMES}[SN]))?(?:{_NUMBER}{{1,2}},?{_NAMES}|(?:P?{_NAMES}),?{_NUMBER}|{_NAMES}[SAE]|[PA]{_NAMES}|C)"
)
_INTRODUCED = (
    r"(?r)(?:\b(?:address(?:es)?(?:\W{1,40}|(?: [\w'.,&-]+){0,6} (?:is|was|to|at|as|with):?\s+)|street\W{0,3}[:|]\W{1,40})"
    r"|\b(?:liv(?:e[sd]?|ing)|resid(?:e[sd]?|ing|ent)|located|situated|domiciled|based|is) (?:at|on) "
    r"|\b(?:is|meet(?: \w+)?|stop|stay(?:ing)?|arrived?|up|off|house|home|office|property) at "
    r"|\b(?:sen[dt]|ship(?:ped)?|deliver(?:ed|y)?|mail(?:ed)?|post(?:ed)?|bill|moved?|moving)(?: \w+){0,3} to:?\s+)"
)
_NAMED_STREET = re.compile(r"(?<=q)W{1,3}[SA](?![WE])")
_POSTCODE_OF_TOWN = re.compile(rf"(?<=q){_NAMES}(ZN?|NN)(?![wW])")
_CORNER = re.compile(r"\b(?:the )?(?:corner|intersection) of \Z", re.IGNORECASE)
_BEFORE = re.compile(rf"(?:(?<=[q\n])W&)?(?:{_UNIT},?\n?|{_NUMBER}){{0,3}}\Z")
_AFTER = re.compile(
    rf"(?:[,\n]{{0,3}}(?:{_UNIT}|p{{0,2}}[WETACSPK]|{_NUMBER}(?!w)|(?<![,\n])[sac]|(?<=P)p{{0,2}}w|w(?=[,\n]{{0,2}}Z)|(?<=\n)w(?=\nN))|b{_NAMES}Z(?![^b\n.])){{0,16}}"
)
_FIRST_OF_TWO = re.compile(rf"{_NUMBER}{{0,2}}P?{_NAMES}[sacU]?{_NUMBER}?S?(?=&{_NUMBER}?p?[WETACSP])")
_INNER_STOP = re.compile(r"[PAaUucC] |[SsE] [&NYZ,\nUuSE]|[NZ] \n?[U,Z]|[WT] [NZ,]")
# Each list's kind, for a word with a capital and for one without. The first list that holds a word decides.
_KINDS = {
    "both_sides": "Aa",
    "types": "Ss",
    "prefixes": "PP",
    "ordinary_prefixes": "Aw",
    "endings": "cc",
    "separate_endings": "Cc",
    "units": "UU",
    "ordinary_units": "uu",
    "military": "MM",
    "ordinary_types": "Ew",
    "particles": "Wp",
    "joiners": "&&",
    "leads": "qq",
    "others": "xx",
}
_AS_NAMES = str.maketrans("wsp", "WSW")
_CROSSING = re.compile(rf"&{_NUMBER}?(?:p{{0,2}}[WETACSPU]){{1,4}}[sac]?N?")


def street_triggers() -> Triggers:
    after_number = spaced("streets", "both_sides", "types", "prefixes")
    before_number = spaced("streets", "both_sides", "prefixes", "units", "military") + " box"
    return [
        (Trigger("0 00 000 0000 00000 000000"), _is_promising),
        (Trigger(NUMBERS, after_number, reach=4), re.compile(r"\d++(?!st|rd)").match),
        (Trigger(before_number, NUMBERS, reach=4), None),
        (Trigger("address", NUMBERS, reach=8), None),
        (Trigger("st street rd road ave avenue lane boulevard corner intersection"), _NUMBERLESS.match),
    ]


def find_street_addresses(text: str, places: list[int]) -> Iterator[RuleMatch]:
    stretches: list[list[int]] = []
    for place in places:
        if not stretches or place - _NEAR > stretches[-1][1]:
            stretches.append([max(0, place - _NEAR), 0])
        stretches[-1][1] = place + _FAR
    for start, end in stretches:
        yield from _addresses_between(text, start, end)


def _is_promising(text: str, place: int) -> bool:
    """Most numbers fail on their two neighbours, and cost no more."""
    if not _HOUSE_NUMBER.match(text, place):
        return text[place - 1 : place].isupper() and bool(_POSTCODE_NEAR.search(text, max(0, place - 2), place + 8))
    number, *after = text[place : place + _NEAR].split(None, 5)
    own = _kind(number)
    if own not in "NYZ":
        return False
    earlier = text[max(0, place - _NEAR) : place].rsplit(None, 4)[-4:]
    if own != "Z" and _kind(earlier[-1] if earlier else "") in "xqwp&" and _kind(after[0] if after else "") in "xqwp&":
        return False
    return bool(_PROMISING.search("".join([*map(_kind, earlier), "|", own, *map(_kind, after[:4])])))


def _addresses_between(text: str, start: int, end: int) -> Iterator[RuleMatch]:
    tokens = _without_abbreviations_stops(list(_TOKEN.finditer(text, start, end)))
    kinds = "".join([_kind(token[0]) for token in tokens])
    # Where nothing has a capital, any word could be a name.
    names = kinds.translate(_AS_NAMES) if text[start:end].replace("I", "").islower() else kinds

    def corner_before(at: int) -> re.Match[str] | None:
        return _CORNER.search(text, max(0, tokens[at].start() - 25), tokens[at].start())

    def is_introduced(at: int) -> bool:
        return bool(compiled(_INTRODUCED).match(text, max(0, tokens[at].start() - 80), tokens[at].start()))

    cores = [core.span() for core in _STREET.finditer(kinds)]
    cores += [core.span() for core in _STREET.finditer(names) if names is not kinds and re.search("U|^Z", core[0])]
    for town in _TOWN.finditer(kinds):
        street = _BEFORE_TOWN.search(kinds, max(0, town.start() - 16), town.start())
        cores.append(((street or town).start(), town.end()))
    cores += [core.span() for core in _UNTYPED.finditer(names) if is_introduced(core.start())]
    cores += [core.span() for core in _FIRST_OF_TWO.finditer(names) if corner_before(core.start())]
    cores += [core.span() for core in _NAMED_STREET.finditer(kinds) if tokens[core.start()][0] not in _FAMOUS_STREETS]
    for town in _POSTCODE_OF_TOWN.finditer(names):
        if tokens[town.start() - 1][0] == "in":
            cores.append(town.span(1))

    covered = 0
    for first, stop in sorted(cores):
        if stop <= covered:
            continue
        first = _BEFORE.search(names, max(covered, first - 12), max(covered, first)).start()  # type: ignore[union-attr]
        covered = _AFTER.match(names, stop).end()  # type: ignore[union-attr]
        corner = corner_before(first)
        if (crossing := _CROSSING.match(names, covered)) and (corner or re.search("[SEAC]", crossing[0])):
            covered = _AFTER.match(names, crossing.end()).end()  # type: ignore[union-attr]
        while kinds[first] in ",\n":
            first += 1
        yield RuleMatch((corner or tokens[first]).start(), tokens[covered - 1].end(), "ADDRESS")


def _without_abbreviations_stops(tokens: list[re.Match[str]]) -> list[re.Match[str]]:
    kept = tokens[:1]
    for at in range(1, len(tokens)):
        if tokens[at][0] == ".":
            before = tokens[at - 1][0]
            around = _kind(before) + " " + "".join(_kind(token[0]) for token in tokens[at + 1 : at + 3])
            is_initial = (len(before) == 1 and before.isalpha()) or (before == "St" and tokens[at - 2][0] == ",")
            if is_initial or ((len(before) <= 4 or around[0] in "CZ") and _INNER_STOP.match(around)):
                continue
        kept.append(tokens[at])
    return kept


@lru_cache(maxsize=50_000)
def _kind(token: str) -> str:
    if token in (",", "\n", ".", "#", "&"):
        return token
    if token.startswith(("\n", "<br")):
        return "x" if token[-1].isalpha() else "b" if token.count("\n") > 1 else "\n"
    word = token.strip('.,;?!()*"')
    lower = word.lower()
    if re.fullmatch(r"(?:1[7-9]\d|20[0-4])\d", word):
        return "Y"
    if re.fullmatch(r"\d{4,6}|\d{5}-\d{3,4}|\d{4}-\d{3}|\d\d-\d{3}|[A-Z]{1,2}-\d{4,5}|\d{4}[A-Z]{2}", word):
        return "Z"
    if re.fullmatch(r"\d{1,4}[a-z]?(?:[-/]\d{1,3}[a-z]?){0,2}|[a-z]-?\d{1,4}", lower):
        return "N"
    if re.fullmatch(_POSTCODE, word.upper()):
        return "K"
    if re.fullmatch(_BOX, word):
        return "B"
    if re.fullmatch(r"\d{1,3}(?:st|nd|rd|th)", lower):
        return "W"
    if word.endswith(":"):
        return "q"
    if not word[:1].isalpha() or sum(map(str.isdigit, word)) > 6:
        return "x"
    if word.isupper() and lower in listed("streets", "states"):
        return "T"
    for name, (capitalised, plain) in _KINDS.items():
        if lower in listed("streets", name):
            return capitalised if word[0].isupper() else plain
    if word in listed("cues", "measures") or lower in ENGLISH.function_words.split():
        return "x"
    stem_length = 2 if word[0].isupper() else 5
    if any(lower[cut:] in listed("streets", "endings") for cut in range(stem_length, len(lower) - 2)):
        return "C" if word[0].isupper() or not word.isascii() or not lower.endswith(("tie", "ter")) else "w"
    return "W" if any(map(str.isupper, word)) else "w" if len(word) > 2 else "p"
