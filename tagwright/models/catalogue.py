"""Which models there are. Only cards are read here, so that listing them loads nothing heavy."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from tagwright.errors import TagwrightError, brief, check_choice
from tagwright.models.card import CARD_FILE, Card, read_card
from tagwright.models.families import BUNDLED_FAMILIES, NEEDS_ENCODER
from tagwright.task import TASKS
from tagwright.text.languages import AUTO, language_name

BUNDLED = Path(__file__).parent / "bundled"
# The language on the card of a model that reads many. It is ISO 639-2's code for that.
MANY_LANGUAGES = "mul"


@cache
def bundled() -> dict[Path, Card]:
    """Every bundled tagger, by language and then in the order of `BUNDLED_FAMILIES`."""
    cards = {path.parent: read_card(path.parent) for path in sorted(BUNDLED.glob(f"*/[!.]*/{CARD_FILE}"))}
    taggers = [(folder, card) for folder, card in cards.items() if set(card.tasks) <= set(TASKS)]
    return dict(sorted(taggers, key=lambda item: (item[1].language, BUNDLED_FAMILIES.index(item[1].family))))


def languages() -> list[str]:
    return _languages_of(bundled().values())


def languages_for(model: str, task: str) -> list[str]:
    """Those in which a bundled family, or `default`, does `task`."""
    return _languages_of(card for card in bundled().values() if task in card.tasks and _answers_to(card, model))


def _languages_of(cards: Iterable[Card]) -> list[str]:
    return sorted({lang for card in cards for lang in (card.language, *card.languages)})


def _answers_to(card: Card, model: str) -> bool:
    return card.family not in NEEDS_ENCODER if model == "default" else card.family == model


def is_bundled(model: str | Path) -> bool:
    return model in BUNDLED_FAMILIES


def find_bundled(model: str, task: str, lang: str) -> tuple[Path, Card]:
    """Where a language has no model named `default`, that is its best one on dev that needs no download."""
    check_choice("task", task, TASKS)
    check_choice("language", lang, [*languages(), AUTO])
    if lang == AUTO:  # what stands for it, as in a list of models
        lang = "en"
    in_language = {folder: card.in_language(lang) for folder, card in bundled().items() if card.reads(lang)}
    fitting = [
        (folder, card) for folder, card in in_language.items() if task in card.tasks and _answers_to(card, model)
    ]
    if not fitting:
        offer = ", ".join(f"{_named(card)} for {' and '.join(card.tasks)}" for card in in_language.values())
        raise TagwrightError(
            f"There is no bundled {model} model for {task} in {lang}, which has: {offer}. "
            "Choose one of those, or make one with `tagwright train`."
        )
    return max(fitting, key=lambda item: (item[1].family == model, (item[1].tasks[task].headline or (0.0,))[-1]))


def find_folder(model: str | Path) -> tuple[Path, Card]:
    folder = Path(model).expanduser()
    if not folder.is_dir():
        raise TagwrightError(
            f"Unknown model {brief(str(model), 200)}. Choose {', '.join(BUNDLED_FAMILIES)}, "
            "hf:ID or a folder that `tagwright train` wrote."
        )
    return folder, read_card(folder)


def _named(card: Card) -> str:
    return f"{card.family} (a download)" if card.family in NEEDS_ENCODER else card.family


def script_advice(model: str, script: str) -> str:
    """Why text in `script` is refused, and which bundled models would read it."""
    fitting = [
        f"{_named(card)} with lang {AUTO if card.languages else card.language} ({', '.join(card.tasks)})"
        for card in sorted(bundled().values(), key=lambda card: card.family in NEEDS_ENCODER)
        if script in card.scripts
    ]
    if script == "Latin":
        fitting = ["any bundled model with lang en"]
    remedy = f"Use {' or '.join(fitting)}." if fitting else "No bundled model has; make one with `tagwright train`."
    return f"The text is in the {script} script, which the model {model} has never seen. {remedy}"


def language_advice(model: str, language: str, task: str) -> str:
    """Why text in `language` is refused, and which bundled models would read it."""
    cause = f"The text is in {language_name(language)}, which the model {model} does not read."
    fitting = [card for card in bundled().values() if card.reads(language) and task in card.tasks]
    fitting.sort(key=lambda card: card.family in NEEDS_ENCODER)
    if fitting:
        families = " or ".join(dict.fromkeys(map(_named, fitting)))
        return f"{cause} Use {families} with lang {language}, or with lang {AUTO} for mixed text."
    return f"{cause} No bundled model does {task} in it; make one with `tagwright train`, or name hf:ID."
