"""Nationalities, religious and political groups. No open corpus marks them, so a word list seeds the teacher."""

from tagwright.spans import Span

_GROUPS = set(
    """Afghan African Albanian Algerian American Angolan Arab Argentine Argentinian Armenian Asian Australian Austrian
    Azerbaijani Bangladeshi Basque Belarusian Belgian Bengali Bolivian Bosnian Brazilian British Briton Bulgarian
    Burmese Byzantine Cambodian Cameroonian Canadian Catalan Caucasian Celtic Chechen Chilean Chinese Colombian
    Congolese Croatian Cuban Cypriot Czech Dane Danish Dutch Ecuadorian Egyptian Emirati English Eritrean Estonian
    Ethiopian European Filipino Finn Finnish Flemish French Georgian German Ghanaian Greek Guatemalan Haitian Hawaiian
    Hispanic Honduran Hungarian Icelandic Indian Indonesian Iranian Iraqi Irish Israeli Italian Jamaican Japanese
    Jordanian Kashmiri Kazakh Kenyan Korean Kurd Kurdish Kuwaiti Latino Latvian Lebanese Liberian Libyan Lithuanian
    Macedonian Malaysian Maltese Mexican Mongol Mongolian Moroccan Nepalese Nepali Nicaraguan Nigerian Nordic Norwegian
    Ottoman Pakistani Palestinian Pashtun Persian Peruvian Polish Portuguese Prussian Qatari Romanian Russian Rwandan
    Saudi Scandinavian Scot Scottish Senegalese Serb Serbian Singaporean Slovak Slovenian Somali Soviet Spaniard Spanish
    Sudanese Swede Swedish Swiss Syrian Taiwanese Tamil Tanzanian Thai Tibetan Tunisian Turk Turkish Ugandan Ukrainian
    Uruguayan Uzbek Venezuelan Vietnamese Welsh Yemeni Yugoslav Zambian Zimbabwean Lankan Rican Zealander
    Anglican Baptist Buddhist Calvinist Catholic Christian Hindu Islamic Islamist Jew Jewish Lutheran Methodist Mormon
    Muslim Presbyterian Protestant Quaker Shia Shiite Sikh Sufi Sunni
    Bolshevik Communist Conservative Democrat Democratic Fascist Liberal Maoist Marxist Nazi Republican Socialist Tories
    Tory Whig Zionist""".split()
)
_FIRST_WORDS = set("North South East West Central Latin Native Sri Puerto Costa New Roman African Sunni".split())
_BEFORE_A_LANGUAGE = set("in into from speak speaks spoke speaking learn learning study teach".split())
_AFTER_A_LANGUAGE = set("and or to as with by for at in on".split())
# The word is then a part of a place's or an organisation's name.
_NAME_ENDINGS = set("Party Union Empire Arabia Republic Church Ocean League Army Navy Air Federation".split())


def group_spans(words: list[str]) -> list[Span]:
    spans: list[Span] = []
    for at, word in enumerate(words):
        if word not in _GROUPS and word.removesuffix("s") not in _GROUPS:
            continue
        before = words[at - 1] if at else ""
        after = words[at + 1] if at + 1 < len(words) else ""
        ends_phrase = not after.isalpha() or after in _AFTER_A_LANGUAGE
        is_language = before in _BEFORE_A_LANGUAGE and ends_phrase and not word.endswith("s")
        if is_language or after in ("language", ":") or after in _NAME_ENDINGS:
            continue
        start = at - 1 if before in _FIRST_WORDS else at
        if spans and spans[-1].end > start:
            spans.pop()
        spans.append(Span(start, at + 1, "NORP"))
    return spans
