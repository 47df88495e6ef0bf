"""Recipes for the segmenter's model of sentence ends, and for the bundled models of languages other than English."""

from recipes.build import Build
from recipes.languages.sentence_ends import rebuild_sentence_ends
from recipes.languages.treebanks import TREEBANKS, rebuild_treebank_model


def rebuild_languages(build: Build) -> None:
    rebuild_sentence_ends(build)
    for lang in TREEBANKS:
        rebuild_treebank_model(build, lang)
