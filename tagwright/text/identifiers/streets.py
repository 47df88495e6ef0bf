"""Postal addresses: a sure core, grown on each side. Patterns on single letters are on the kinds in street_words."""

import re
from collections.abc import Iterator

from tagwright.text.identifiers.street_words import POSTCODE, kind_of, tokens_between
from tagwright.text.identifiers.words import NUMBERS, Triggers, spaced
from tagwright.text.rules.match import RuleMatch, Trigger, compiled

_HOUSE_NUMBER = re.compile(r"(?<![\w.,:/$£€–-])(?!(?:19|20)\d\d\b(?! \d))\d++(?![.,:]\d|%|st|nd|rd|th)")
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
_STREET_SHAPES = (
    rf"{_NUMBER},?{_NAMES}[SsEA]|{_NUMBER}[wpE]{{1,3}}[sa]",  # 12 Mill Lane
    rf"(?:{_NUMBER}|{_NAMES})N[SA]|NN[sa]",  # 40 5 Ave
    rf"{_NUMBER},?(?:[PAa]{_NAMES}|P[pw]{{1,4}})",  # 5, rue Cler
    rf"[PAa]N?{_NAMES},?u?{_NUMBER}|P[pw]{{1,4}},?N",  # Via Roma 5
    rf"{_NAME}{{0,2}}Cu?{_NUMBER}|(?:{_NAME}{{1,2}}|w)c{_NUMBER}",  # Hauptstraße 5, or Váci utca 5
    rf"(?:{_NUMBER}{_NAMES}(?:w?{_NUMBER})?|{_NAMES}w?{_NUMBER}{_NAME}{{0,3}})[,\n]?[UB]#?{_NUMBER}",  # Pikk 8, Apt. 4
    rf"[UB]#?{_NUMBER}|u{_NUMBER},?u{_NUMBER}",  # P.O. Box 41
    rf"(?:[Ww]{{2,3}})?[,\n]?M[WTwup]?{_NUMBER}",  # USS Cole, FPO AE 09566
    rf"P?{_NAMES}w?,?u?N[,\n]{{1,2}}(?:Z,?|NN){_NAMES}",  # Ilica 5, 10000 Zagreb
    rf"(?:Z|(?<![^qb\n])N)(?:{_NAMES}w?{_NUMBER}|{_NUMBER}{_NAMES})(?![w#])",  # a building's number, and a street's
)
_STREET = re.compile(f"(?![xq.&b])(?:{'|'.join(_STREET_SHAPES)})")  # most words are passed over at once
_TOWN = re.compile(rf"{_NAME}{{0,3}}[,\n]?K|{_NAME}{{1,3}},?T,?Z|{_NAME},{_NAME}{{1,2}},?Z(?!w)")  # Austin, TX 78701
_BEFORE_TOWN = re.compile(rf"(?:P?{_NAMES},?u?N(?![WETACS])|[Uu]?{_NUMBER})[WETACSPUuNZp,\n]*\Z")
# These are addresses only after words that introduce one.
_UNTYPED = re.compile(
    rf"(?<![^qxb\n])(?:{_NAME}{{1,2}}&(?=[PA]|{_NAMES}[SN]))?"
    rf"(?:{_NUMBER}{{1,2}},?{_NAMES}|P?{_NAMES},?{_NUMBER}|{_NAMES}[SAE]|[PA]{_NAMES}|C)"
)
_INTRODUCED = (
    r"(?r)(?:\baddress(?:es)?(?:\W{1,40}|(?: [\w'.,&-]+){0,6} (?:is|was|to|at|as|with):?\s+)"
    r"|\bstreet\W{0,3}[:|]\W{1,40}"
    r"|\b(?:liv(?:e[sd]?|ing)|resid(?:e[sd]?|ing|ent)|located|situated|domiciled|based|is) (?:at|on) "
    r"|\b(?:is|meet(?: \w+)?|stop|stay(?:ing)?|arrived?|up|off|house|home|office|property) at "
    r"|\b(?:sen[dt]|ship(?:ped)?|deliver(?:ed|y)?|mail(?:ed)?|post(?:ed)?|bill|moved?|moving)(?: \w+){0,3} to:?\s+)"
)
_NAMED_STREET = re.compile(r"(?<=q)W{1,3}[SA](?![WE])")
_POSTCODE_OF_TOWN = re.compile(rf"(?<=q){_NAMES}(ZN?|NN)(?![wW])")
_CORNER = re.compile(r"\b(?:the )?(?:corner|intersection) of \Z", re.IGNORECASE)
_BEFORE = re.compile(rf"(?:(?<=[q\n])W&)?(?:{_UNIT},?\n?|{_NUMBER}){{0,3}}\Z")
_AFTER = re.compile(
    rf"(?:[,\n]{{0,3}}(?:{_UNIT}|p{{0,2}}[WETACSPK]|{_NUMBER}(?!w)"
    r"|(?<![,\n])[sac]|(?<=P)p{0,2}w|w(?=[,\n]{0,2}Z)|(?<=\n)w(?=\nN))"  # in lower case, only between surer parts
    rf"|b{_NAMES}Z(?![^b\n.])){{0,16}}"
)
_FIRST_OF_TWO = re.compile(rf"{_NUMBER}{{0,2}}P?{_NAMES}[sacU]?{_NUMBER}?S?(?=&{_NUMBER}?p?[WETACSP])")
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
        return text[place - 1 : place].isupper() and bool(POSTCODE.search(text, max(0, place - 2), place + 8))
    number, *after = text[place : place + _NEAR].split(None, 5)
    own = kind_of(number)
    if own not in "NYZ":
        return False
    earlier = text[max(0, place - _NEAR) : place].rsplit(None, 4)[-4:]
    if (
        own != "Z"
        and kind_of(earlier[-1] if earlier else "") in "xqwp&"
        and kind_of(after[0] if after else "") in "xqwp&"
    ):
        return False
    return bool(_PROMISING.search("".join([*map(kind_of, earlier), "|", own, *map(kind_of, after[:4])])))


def _addresses_between(text: str, start: int, end: int) -> Iterator[RuleMatch]:
    tokens = tokens_between(text, start, end)
    kinds = "".join([kind_of(token[0]) for token in tokens])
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
