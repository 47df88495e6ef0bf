"""Which models there are. Only cards are read here, so that listing them loads nothing heavy."""

from functools import cache
from pathlib import Path

from tagwright.errors import TagwrightError, brief, check_choice
from tagwright.models.card import CARD_FILE, Card, read_card
from tagwright.models.families import BUNDLED_FAMILIES, NEEDS_ENCODER
from tagwright.task import TASKS
from tagwright.text.languages import AUTO, language_name

BUNDLED = Path(__file__).parent / "bundled"


@cache
def bundled() -> dict[Path, Card]:
    """Every bundled tagger, by language and then in the order of `BUNDLED_FAMILIES`."""
    cards = {path.parent: read_card(path.parent) for path in sorted(BUNDLED.glob(f"*/[!.]*/{CARD_FILE}"))}
    taggers = [(folder, card) for folder, card in cards.items() if set(card.tasks) <= set(TASKS)]
    return dict(sorted(taggers, key=lambda item: (item[1].language, BUNDLED_FAMILIES.index(item[1].family))))


def languages() -> list[str]:
    return list(dict.fromkeys(card.language for card in bundled().values()))


def languages_for(model: str, task: str) -> list[str]:
    """Those in which a bundled family, or `default`, does `task`."""
    fitting = [card for card in bundled().values() if task in card.tasks and model in ("default", card.family)]
    return list(dict.fromkeys(card.language for card in fitting))


def is_bundled(model: str | Path) -> bool:
    return model == "default" or model in BUNDLED_FAMILIES


def find_bundled(model: str, task: str, lang: str) -> tuple[Path, Card]:
    """`default` is the family that does best on its home dev split, of those that the base install runs."""
    check_choice("task", task, TASKS)
    check_choice("language", lang, [*languages(), AUTO])
    if lang == AUTO:  # what stands for it, as in a list of models
        lang = "en"
    in_language = {folder: card for folder, card in bundled().items() if card.language == lang}
    fitting = [
        (folder, card)
        for folder, card in in_language.items()
        if task in card.tasks and (card.family not in NEEDS_ENCODER if model == "default" else card.family == model)
    ]
    if not fitting:
        offer = ", ".join(f"{card.family} ({', '.join(card.tasks)})" for card in in_language.values())
        raise TagwrightError(
            f"There is no bundled {model} model for {task} in {lang}, which has: {offer}. "
            "Choose one of those, or make one with `tagwright train`."
        )
    return max(fitting, key=lambda item: (item[1].tasks[task].headline or ("", "", 0.0))[2])


def find_folder(model: str | Path) -> tuple[Path, Card]:
    folder = Path(model).expanduser()
    if not folder.is_dir():
        raise TagwrightError(
            f"Unknown model {brief(str(model), 200)}. Choose default, {', '.join(BUNDLED_FAMILIES)}, "
            "hf:ID or a folder that `tagwright train` wrote."
        )
    return folder, read_card(folder)


def script_advice(model: str, script: str) -> str:
    """Why text in `script` is refused, and which bundled models would read it."""
    fitting = [
        f"{card.family} with lang {card.language} ({', '.join(card.tasks)})"
        for card in bundled().values()
        if script in card.scripts
    ]
    if script == "Latin":
        fitting = ["any bundled model with lang en"]
    remedy = f"Use {' or '.join(fitting)}." if fitting else "No bundled model has; make one with `tagwright train`."
    return f"The text is in the {script} script, which the model {model} has never seen. {remedy}"


def language_advice(model: str, language: str, task: str) -> str:
    """Why text in `language` is refused, and which bundled models would read it."""
    cause = f"The text is in {language_name(language)}, which the model {model} does not read."
    fitting = [card for card in bundled().values() if card.language == language]
    if families := [card.family for card in fitting if task in card.tasks]:
        return f"{cause} Use {' or '.join(families)} with lang {language}, or lang {AUTO} for mixed text."
    other_tasks = "".join(f" {card.family} with lang {language} does {', '.join(card.tasks)}." for card in fitting)
    return f"{cause} No bundled model does {task} in it; make one with `tagwright train`, or name hf:ID.{other_tasks}"
