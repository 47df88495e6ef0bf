"""From a model's name to a tagger."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tagwright.errors import TagwrightError, check_choice, needs_extra
from tagwright.text.languages import AUTO

if TYPE_CHECKING:
    from tagwright.models.card import Card
    from tagwright.tagging.tagger import Tagger

DECODERS = ("viterbi", "greedy", "beam")


def load(
    model: str | Path = "default",
    task: str | None = None,
    lang: str = "en",
    *,
    decoder: str = "viterbi",
    beam: int = 4,
    encoder: str | Path | None = None,
) -> "Tagger":
    """A tagger: `default`, a bundled family, `hf:ID` or a model folder. This waits for any download.

    `task` is upos unless a folder or a Hugging Face model brings its own. `decoder` is viterbi (exact), greedy
    or beam, which keeps `beam` labels at each word. `encoder` is a folder that holds the base encoder of a
    `bert` model, in place of the hub's.
    """
    from tagwright.models import catalogue
    from tagwright.models.families import CHAT_FAMILIES, load_scorer
    from tagwright.tagging.tagger import Tagger

    check_choice("decoder", decoder, DECODERS)
    if beam < 1:
        raise TagwrightError(f"A beam of {beam} keeps nothing. Use 1 or more.")
    width = {"viterbi": None, "greedy": 1, "beam": beam}[decoder]
    if str(model).startswith("hf:"):
        with needs_extra("neural", f"The model {model}"):
            from tagwright.models.encoders.hub_model import load_hub_model

            card, scorer = load_hub_model(str(model).removeprefix("hf:"), lang, task)
        return Tagger(str(model), _own_task(model, card, task), card, scorer, None, width)
    if catalogue.is_bundled(model) and lang == AUTO:
        from tagwright.tagging.auto import AutoTagger

        in_language = partial(load, model, task, decoder=decoder, beam=beam, encoder=encoder)
        return AutoTagger(str(model), in_language, catalogue.languages_for(str(model), task or "upos"))
    if catalogue.is_bundled(model):
        folder, card = catalogue.find_bundled(str(model), task or "upos", lang)
        name = card.family
    else:
        folder, card = catalogue.find_folder(model)
        name = folder.resolve().name
    if card.family in CHAT_FAMILIES:
        raise TagwrightError(f"{model} is a tuned chat model. Score it with `tagwright eval --llm local:{model}`.")
    task = _own_task(model, card, task)
    if card.family == "cascade":
        from tagwright.tagging.cascade import Cascade

        light, second, heavy = (
            load(card.settings[part][task], task, card.language, decoder=decoder, beam=beam, encoder=encoder)
            for part in ("light", "second", "heavy")
        )
        return Cascade(name, card, light, second, heavy, card.settings["thresholds"][task])
    tagger = Tagger(name, task, card, load_scorer(folder, card, task, encoder), folder, width)
    if most_doubt := card.settings.get("screen", {}).get(task):
        from tagwright.tagging.screen import Screened

        return Screened(tagger, load("crf", task, card.language), most_doubt, width)
    return tagger


def _own_task(model: str | Path, card: "Card", task: str | None) -> str:
    if task is None:
        return next(iter(card.tasks))
    if task not in card.tasks:
        raise TagwrightError(
            f"The model {model} does {' and '.join(card.tasks)}, not {task}. Ask for that task, or use another model."
        )
    return task
