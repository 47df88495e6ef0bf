"""Recipes for the segmenter's model of sentence ends, and for the bundled models of languages other than English."""

from recipes.languages.sentence_ends import rebuild_sentence_ends
from recipes.languages.treebanks import TREEBANKS, rebuild_treebank_model
from recipes.workshop import Workshop


def rebuild_languages(shop: Workshop) -> None:
    rebuild_sentence_ends(shop)
    for lang in TREEBANKS:
        rebuild_treebank_model(shop, lang)
