"""What a superscript stands for. Read as plain text, the footnote mark of $500² would make it $5002."""

import re

# A reader puts these two around raised text, and passes each paragraph to `lowered`.
UP, DOWN = "\x0e", "\x0f"
_RAISED = re.compile(f"{UP}([^{UP}{DOWN}]*){DOWN}")
_NOTE_MARK = re.compile(r"(?!.*\d(?:\d{3}|\.\d))(?:[\d\s,;.–−*∗†‡§¶#()-]|\[[^\]]{1,20}\]|\b(?:[a-z]|[ivx]{2,4})\b)+")
_ORDINAL_ENDING = re.compile(r"st|nd|rd|th|er|re|e|ème|[oaºª]", re.IGNORECASE)
_WHOLE_PRICE = re.compile(r"[$€£¥] ?\d[\d,]*\.?$")
_CENTS = re.compile(r"\.\d\d|00|[27]5|50|\d9|9\d")  # other pairs of digits are likelier to number a note
_TAKES_A_POWER = re.compile(r"(?:(?<![\w.,$€£])10|(?<![^\W\d_])(?:[kcdm]?m|ft|mi|[nrxyz]))$")
_POWER = re.compile(r"[-−]?\d+")
_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")


def lowered(text: str) -> str:
    """Without the marks of notes, and with ordinals, cents and powers as they are typed on one line."""
    if UP not in text:
        return text
    text = text.replace(DOWN + UP, "")
    return _RAISED.sub(_on_the_line, text).replace(UP, "").replace(DOWN, "")


def _on_the_line(match: re.Match[str]) -> str:
    raised = match[1].strip()
    before = match.string[max(0, match.start() - 24) : match.start()].replace(DOWN, "")
    after = match.string[match.end() : match.end() + 1]
    space = " " if match[1] != raised or after.isalnum() else ""
    if _WHOLE_PRICE.search(before) and _CENTS.fullmatch(raised):
        return ("" if before.endswith(".") else ".") + raised.removeprefix(".") + space
    if (before[-1:].isdigit() and _ORDINAL_ENDING.fullmatch(raised)) or before.split()[-1:] in (["M"], ["N"]):
        return match[1]  # 1st, McKay, Mme, No
    if _TAKES_A_POWER.search(before) and _POWER.fullmatch(raised):
        return raised.translate(_SUPERSCRIPTS) + space
    if raised in ("$", "€", "£", "¥", "%"):
        return match[1]
    if _NOTE_MARK.fullmatch(raised) and after not in ("/", "⁄"):
        return space if before[-1:].strip() else ""
    return {"TM": "™", "SM": "℠", "®": "®", "™": "™"}.get(raised, f" {raised}" if raised else "") + space
