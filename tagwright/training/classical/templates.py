"""The feature templates that new models are trained with. A saved model carries its own."""


def _templates(text: str) -> list[str]:
    return [template.strip() for template in text.replace("\n", ",").split(",") if template.strip()]


_WORDS = """
    bias[0], word[0], lower[0], shape[0]
    suffix1[0], suffix2[0], suffix3[0], suffix4[0], suffix5[0], prefix1[0], prefix2[0], prefix3[0], prefix4[0]
    suffix2[0] capital[0], suffix3[0] capital[0]
    lower[-1], lower[1], lower[-2], lower[2], shape[-1], shape[1], shape[-2], shape[2]
    suffix3[-1], suffix3[1], suffix2[-1], suffix2[1]
    lower[-1] lower[0], lower[0] lower[1]
    casing[0] capital[-1] shape[0] capital[1]
"""
_CLUSTERS = """
    class:small48[0] capital[0], class:small255[0], class:small1000[0]
    class:capital48[0] capital[0], class:capital255[0] capital[0], class:capital1000[0]
    class:any48[0], class:any255[0] capital[0], class:any1000[0]
    class:small255[-1], class:small255[1], class:any255[-1], class:any255[1]
    class:small48[-2], class:small48[2]
"""
# The bundled models of other languages have guessed parts of speech where English has clusters.
_CLUSTERS += """
    class:guess[0], class:guess[0] capital[0], class:second[0] capital[0], class:guess[0] class:second[0]
    class:capitalguess[0] capital[0], class:capitalsecond[0] capital[0]
    class:guess[0] class:capitalguess[0] capital[0], class:guess[-1] capital[-1], class:guess[1] capital[1]
    class:capitalguess[-1] capital[-1], class:capitalguess[1] capital[1], class:second[1]
    lower[0] class:guess[1] capital[1], lower[-1] class:guess[0], class:guess[-2], class:guess[2]
"""
PARTS_OF_SPEECH = _templates(
    _WORDS
    + _CLUSTERS
    + """
    class:tags[0] capital[0], class:tags[-1], class:tags[1], class:tags[-2], class:tags[2]
    class:tags[-1] lower[0], lower[0] class:tags[1]
    class:tags[-1] class:tags[0], class:tags[0] class:tags[1]
    class:tags[-2] class:tags[-1], class:tags[1] class:tags[2]
    """
)
# With little data, words two away and a word's usual tags are mostly noise, and affixes must do more.
PARTS_OF_SPEECH_FROM_LITTLE = [each for each in _templates(_WORDS + _CLUSTERS) if "2]" not in each] + _templates(
    "prefix5[0], suffix1[-1], suffix1[1], suffix1[0] lower[1]"
)
ENTITIES = _templates(
    _WORDS
    + _CLUSTERS
    + """
    class:name48[0] capital[0], class:name255[0], class:name1000[0]
    class:capital255[-1] capital[-1], class:capital255[1] capital[1], class:capital255[2] capital[2]
    class:any1000[-1], class:any1000[1], class:any255[-2], class:any255[2]
    lower[-1] capital[0], capital[0] lower[1], lower[-2] lower[-1] capital[0]
    casing[0] class:any255[0] capital[0], capital[-2] capital[-1] capital[0] capital[1] capital[2]
    shape[-1] shape[0], shape[0] shape[1], class:any255[-1] capital[0], capital[0] class:any255[1]
    class:capital48[-1] class:capital48[0] capital[0], class:capital48[0] class:capital48[1] capital[1]
    class:small48[-1] capital[-1] capital[0], class:name255[-1] capital[-1], class:name255[1] capital[1]
    """
)
SENTENCE_ENDS = _templates(
    """
    bias[0], word[0], shape[0], suffix2[0], word[1], lower[1], shape[1], lower[-1], shape[-1], lower[2], shape[2]
    shape[0] shape[1], lower[0] capital[1], shape[0] word[1], shape[-1] shape[0] capital[1]
    casing[0] capital[0] capital[1] capital[2], word[1] lower[2]
    lower[0], lower[-2], shape[-2], suffix3[1], prefix3[0], prefix3[1], lower[-1] lower[0], lower[0] word[1]
    class:pos[0] capital[0], class:pos[1] capital[1], class:pos[-1], class:pos[2] capital[2], class:pos[-2]
    class:any255[0] capital[0], class:any255[1] capital[1], class:any255[-1], class:any255[2]
    class:capital48[0] capital[0], class:capital48[1] capital[1], class:capital48[-1] capital[-1]
    class:pos[0] capital[0] class:pos[1] capital[1], class:pos[-1] class:pos[0] capital[1]
    class:pos[1] capital[1] class:pos[2] capital[2]
    """
)
