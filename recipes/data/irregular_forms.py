"""English inflections that no rule gives. A treebank holds only the commoner ones."""

# Each is a lemma and then its forms.
_VERBS = """
arise arose arisen, awake awoke awoken, bear bore borne, beat beaten, behold beheld, bend bent, bind bound,
bite bit bitten, bleed bled, blow blew blown, break broke broken, breed bred, burn burnt, cling clung, creep crept,
deal dealt, dig dug, dive dove, draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, dwell dwelt,
feed fed, flee fled, fling flung, fly flew flown, forbid forbade forbidden, forgive forgave forgiven,
forsake forsook forsaken, freeze froze frozen, grind ground, hang hung, hide hid hidden, kneel knelt, lean leant,
leap leapt, lend lent, lie lain lying, light lit, mimic mimicked mimicking, mow mown, panic panicked panicking,
ride rode ridden, ring rang rung, rise rose risen, seek sought, sew sewn, shake shook shaken, shear shorn,
shine shone, shoot shot, shrink shrank shrunk, sing sang sung, sink sank sunk, slay slew slain, sleep slept,
slide slid, sling slung, smell smelt, sneak snuck, sow sown, speed sped, spell spelt, spill spilt, spin spun,
spit spat, spoil spoilt, spring sprang sprung, steal stole stolen, stick stuck, sting stung, stink stank stunk,
stride strode, strike struck stricken, string strung, strive strove striven, swear swore sworn, sweep swept,
swell swollen, swim swam swum, swing swung, tear tore torn, throw threw thrown, traffic trafficked trafficking,
tread trod trodden, wake woke woken, wear wore worn, weave wove woven, weep wept, wind wound, wring wrung
"""
_VERBS_THAT_TAKE_PREFIXES = """
build built, buy bought, come came, do did done does, draw drew drawn, eat ate eaten, feed fed, freeze froze frozen,
go went gone goes, grow grew grown, hear heard, hold held, lay laid, lead led, make made, pay paid, ride rode ridden,
run ran, see saw seen, sell sold, send sent, shoot shot, sleep slept, spend spent, stand stood, take took taken,
tell told, think thought, throw threw thrown, wind wound, write wrote written
"""
_PREFIXES = ("fore", "mis", "out", "over", "re", "un", "under", "up", "with")
_NOUNS = """
alga algae, alumnus alumni, antenna antennae, appendix appendices, axis axes, bacterium bacteria, cactus cacti,
calf calves, corpus corpora, crisis crises, criterion criteria, curriculum curricula, diagnosis diagnoses, elf elves,
formula formulae, fungus fungi, genus genera, goose geese, half halves, hoof hooves, hypothesis hypotheses,
index indices, larva larvae, leaf leaves, loaf loaves, louse lice, matrix matrices, memorandum memoranda,
metastasis metastases, millennium millennia, mouse mice, nucleus nuclei, oasis oases, ox oxen,
parenthesis parentheses, phenomenon phenomena, prognosis prognoses, quiz quizzes, radius radii, scarf scarves,
stimulus stimuli, stratum strata, syllabus syllabi, synopsis synopses, thesis theses, thief thieves,
vertebra vertebrae, vertex vertices
"""
_ADJECTIVES = """
dim dimmer dimmest, fat fatter fattest, fit fitter fittest, flat flatter flattest, hot hotter hottest,
sad sadder saddest, slim slimmer slimmest, thin thinner thinnest, wet wetter wettest
"""


def _lemmas_by_form(table: str, prefixes: tuple[str, ...] = ("",)) -> dict[str, str]:
    entries = [entry.split() for entry in table.split(",")]
    return {prefix + form: prefix + lemma for lemma, *forms in entries for form in forms for prefix in prefixes}


IRREGULAR_FORMS = {
    "VERB": _lemmas_by_form(_VERBS_THAT_TAKE_PREFIXES, _PREFIXES) | _lemmas_by_form(_VERBS),
    "ADJ": _lemmas_by_form(_ADJECTIVES),
    "NOUN": _lemmas_by_form(_NOUNS),
}
