"""The bundled CRFs for parts of speech in languages other than English."""

from dataclasses import replace
from functools import cache, partial

from recipes.build import SEED, Build
from recipes.data.paragraphs import as_written
from recipes.data.pools import Pool, joined
from recipes.languages.distilled import model_labelled
from recipes.languages.word_classes import guessed_classes
from recipes.word_vectors import cluster_lexicon, script_vector_sets
from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sources import sources
from tagwright.models.classical.lexicon import Lexicon
from tagwright.tagging.segmenter import segment_many
from tagwright.training.classical import templates
from tagwright.training.classical.linear import LinearSettings, train_linear
from tagwright.training.classical.settings import linear_settings
from tagwright.training.classical.word_classes import with_class
from tagwright.training.job import TrainingJob

# The first of each language is the one that its card's headline score is from.
TREEBANKS = {
    "de": ("ud-de-gsd-part",),
    "es": ("ud-es-gsd-part", "ud-es-ancora-part"),
    "fr": ("ud-fr-gsd-part", "ud-fr-parisstories", "ud-fr-rhapsodie"),
    "it": ("ud-it-twittiro", "ud-it-markit", "ud-it-parlamint"),
    "nl": ("ud-nl-alpino-part", "ud-nl-lassysmall-part"),
    "pt": ("ud-pt-bosque",),
    "hi": ("ud-hi-pud",),
    "mr": ("ud-mr-ufal",),
    "ta": ("ud-ta-mwtt",),
    "te": ("ud-te-mtg",),
}
_INDIC_SCRIPTS = {"hi": "Devanagari", "mr": "Devanagari", "ta": "Tamil", "te": "Telugu"}
_WORDS_GUESSED = {"de": 70_000, "hi": 30_000, **dict.fromkeys(("es", "fr", "it", "nl", "pt"), 50_000)}
_MOST_WRITTEN_COPIES = 1500
_HINDI_TEXT = "hiner-hi"
_MOST_HINDI_SENTENCES = 5000
_EPOCHS = 12
_MANY_WORDS = 150_000
# AnCora tags participles and the relative "que" otherwise than GSD does. With more of it the model follows neither.
_EVERY_NTH_SENTENCE = {"ud-es-ancora-part": 4}


def rebuild_treebank_model(build: Build, lang: str) -> None:
    train = {name: each[:: _EVERY_NTH_SENTENCE.get(name, 1)] for name, each in split_of(build, lang, "train").items()}
    dev = split_of(build, lang, "dev")
    job = TrainingJob(
        task="upos",
        train=joined(train),
        dev=joined(dev),
        language=lang,
        seed=SEED,
        progress=build.new_bar(f"crf {lang}"),
    )
    silver: Pool = {}
    if lang == "hi":
        silver[_HINDI_TEXT] = model_labelled(build, lang, job.train, _hindi_text(build))
        # The treebank counts twice, against five times as much model-labelled text.
        job = replace(job, train=2 * job.train + joined(silver), epochs=_EPOCHS)
        settings = _settings(job, _indic_classes(build, lang))
    elif lang in _INDIC_SCRIPTS:
        settings = linear_settings(job, _indic_classes(build, lang))
    else:
        job = replace(job, train=job.train + _written_copies(job.train), epochs=_EPOCHS)
        settings = _settings(job, _guessed_classes(build, lang))
    trained = train_linear(job, settings, local=False)
    scored = {"upos": {f"{name} dev": sentences for name, sentences in dev.items()}}
    ship = partial(build.ship, recipe="languages", language=lang, notes=_notes(lang, train, dev))
    ship("crf-upos", trained, train, scored, model_labelled=("bert", silver))


def _hindi_text(build: Build) -> list[list[str]]:
    """The corpus leaves quotation marks on words, and adds a full stop to each sentence, so it is split afresh."""
    sentences = build.corpora.read(_HINDI_TEXT, "train", "ner")[:_MOST_HINDI_SENTENCES]
    texts = [" ".join(sentence.words).removesuffix(" .") for sentence in sentences]
    return [sentence.words for split in segment_many(texts, "hi") for sentence in split]


def _settings(job: TrainingJob, classes: Lexicon) -> LinearSettings:
    """The L1 penalties keep each model near 1 MB."""
    if sum(len(sentence.words) for sentence in job.train) > _MANY_WORDS:
        return LinearSettings(templates.PARTS_OF_SPEECH, classes, sparsity=1.2, fewest_uses=2)
    sparsity = {"nl": 0.3, "hi": 1.3}.get(job.language, 0.6)
    return LinearSettings(
        templates.PARTS_OF_SPEECH_FROM_LITTLE, classes, sparsity=sparsity, dropout=0.35, fewest_uses=2
    )


def _notes(lang: str, train: Pool, dev: Pool) -> str:
    trained_on, scored_on = (sum(len(sentence.words) for sentence in joined(pool)) for pool in (train, dev))
    domains = "; ".join(sources()[name].domain for name in train)
    notes = (
        f"Trained on {trained_on:,} words ({domains}) and scored on {scored_on:,} more of the same, "
        "so the score is noisy and other text will score lower."
    )
    if lang == "hi":
        notes += f" It also learnt from the text of {_HINDI_TEXT}, model-labelled by XLM-RoBERTa."
    if lang in _WORDS_GUESSED:
        notes += " Its list of words is from wordfreq (Robyn Speer; CC BY-SA 4.0)."
    if lang in _INDIC_SCRIPTS:
        return f"{notes} The treebank may split words that the segmenter keeps whole."
    return f"{notes} A contraction is one word, with the tag of its first part."


def _written_copies(sentences: list[TaggedSentence]) -> list[TaggedSentence]:
    """So that the model reads both raw text and words that are split as the treebank splits them."""
    contracted = [sentence for sentence in sentences if sentence.contractions]
    return list(map(as_written, contracted[:: 1 + len(contracted) // _MOST_WRITTEN_COPIES]))


def split_of(build: Build, lang: str, split: str) -> Pool:
    return {
        name: build.corpora.read(name, split, "upos") for name in TREEBANKS[lang] if split in sources()[name].splits
    }


def _guessed_classes(build: Build, lang: str) -> Lexicon:
    return build.kept_lexicon(f"classes-{lang}", lambda: _all_guessed_classes(build)[lang])


@cache
def _all_guessed_classes(build: Build) -> dict[str, Lexicon]:
    treebanks = {lang: joined(split_of(build, lang, "train")) for lang in _WORDS_GUESSED}
    treebanks["en"] = build.corpora.read("ud-en-ewt", "train", "upos")
    sizes = {lang: max(500, int(count * build.scale)) for lang, count in _WORDS_GUESSED.items()}
    return guessed_classes(treebanks, sizes)


def _indic_classes(build: Build, lang: str) -> Lexicon:
    script = _INDIC_SCRIPTS[lang]
    classes = build.kept_lexicon(f"clusters-{script}", lambda: cluster_lexicon(script_vector_sets(script), SEED))
    guessed = _guessed_classes(build, lang) if lang in _WORDS_GUESSED else Lexicon.empty()
    for name, column in guessed.columns.items():
        classes = with_class(classes, name, dict(zip(guessed.words, column.tolist(), strict=True)))
    return classes
