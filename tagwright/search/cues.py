"""The English words that the rules for descriptions know."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = _words("not n't nt never no hardly barely scarcely neither nor none nobody nothing nowhere cannot without")
# Where one of these stands, a description alone may say the opposite of its sentence, or more than it.
DOUBTS = NEGATIONS | _words(
    """
    if unless whether when until till provided assuming though although despite except but than instead rather like
    would could should might may must can ca will wo shall 'd 'll
    few fewer less least little zero some any only once rare rarely seldom far former formerly previous better worse
    lack absence shortage want need hope wish dream promise illusion opposite idea myth chance luck search
    missing absent nonexistent impossible unlikely doubtful unsure sure hard difficult alleged supposed so-called
    dont doesnt didnt isnt wasnt arent werent cant couldnt wont wouldnt shouldnt aint havent hasnt
    " ?
    """
)
# Any other adverb may be a hedge, as "supposedly" and "maybe" are.
PLAIN_ADVERBS = _words(
    """
    very really so too quite also always still just even then here there now overall however absolutely extremely
    incredibly truly totally definitely certainly unfortunately fortunately sadly honestly plus most more well
    """
)
COPULAS = _words("is are was were am 's 're 'm")
# Verbs that take the truth of their object for granted. "Wanted a clean room" does not say that it was clean.
FACTUAL_VERBS = COPULAS | _words(
    """
    been has have had 've get gets got find finds found offer offers offered serve serves served bring brings brought
    come comes came give gives gave order ordered bought received ate tried shared made makes make took takes
    stayed visited went use uses provide provides provided include includes included feature features
    """
)
# Verbs that pass a verdict on their object.
JUDGING_VERBS = _words(
    """
    love loves loved like likes liked enjoy enjoys enjoyed adore adores adored recommend recommends recommended
    hate hates hated dislike dislikes disliked avoid skip
    """
)
# A clause with one of these puts its neighbours in someone's mouth or mind, or under a condition.
FRAMES = _words(
    """
    if unless whether provided assuming according suppose supposedly allegedly apparently maybe perhaps theory
    think thinks thought believe believes believed guess doubt doubts doubted say says said told tell claim claims
    claimed heard read wish wished hope hoped hoping expect expected imagine pretend promised promises advertised
    sure convinced true wonder wondered kidding
    """
)
CONTRASTS = _words("but although though however yet while whereas ; -- —")
# "Anything but clean" holds no contrast.
BEFORE_EXCEPTING_BUT = _words("anything everything nothing all")
