"""The segmenter's model of English sentence ends."""

from recipes.build import SEED, Build
from recipes.data.paragraphs import boundary_examples, in_paragraphs
from recipes.data.pools import joined
from tagwright.models.card import read_card
from tagwright.models.classical.lexicon import USUAL_TAGS, Lexicon
from tagwright.models.folder import read_tensors
from tagwright.tagging.segmenter import MODEL_FOLDER
from tagwright.task import SENTENCE_ENDS
from tagwright.text.sentences import BREAK
from tagwright.training.classical import templates
from tagwright.training.classical.linear import LinearSettings, train_linear
from tagwright.training.job import TrainingJob

_SENTENCES_RUN_TOGETHER = 6
# In log odds. A missed end costs more sentence F1 than the likelihood allows for. Chosen on ud-en-ewt dev.
_LEAN_TO_BREAKS = 0.3


def rebuild_sentence_ends(build: Build) -> None:
    gold = {name: build.corpora.read(name, "train", "upos") for name in ("ud-en-ewt", "gum-en-open")}
    # This hides the paragraphs' ends, which are the hard ones: after a greeting, a name or a heading.
    run_together = in_paragraphs(gold["ud-en-ewt"], _SENTENCES_RUN_TOGETHER)
    examples = boundary_examples(joined(gold)) + boundary_examples(run_together)
    dev = boundary_examples(build.corpora.read("ud-en-ewt", "dev", "upos"))
    job = TrainingJob(
        task=SENTENCE_ENDS.name, train=examples, dev=dev, seed=SEED, epochs=5, progress=build.new_bar("sentence ends")
    )
    settings = LinearSettings(templates.SENTENCE_ENDS, _word_classes(build), rate=0.1, sparsity=1.0, dropout=0.2)
    trained = train_linear(job, settings, local=False)
    trained.tensors["chain"][:, job.labels().index(BREAK)] += _LEAN_TO_BREAKS
    build.ship(MODEL_FOLDER.name, trained, gold, {}, recipe="languages")


def _word_classes(build: Build) -> Lexicon:
    """The English CRF's clusters, and its words' usual parts of speech as the class `pos`."""
    folder = build.model_folder("crf", "upos")
    lexicon = Lexicon.from_tensors(read_tensors(folder, read_card(folder)))
    columns = {"pos" if name == USUAL_TAGS else name: column for name, column in lexicon.columns.items()}
    return Lexicon(lexicon.words, columns, [""], lexicon.hashes)
