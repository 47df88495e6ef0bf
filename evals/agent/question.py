"""One question of the agent eval, and what its makers read from a gold sentence."""

from dataclasses import dataclass, field
from typing import Any

from tagwright.evals.agent.grading import AnswerKey
from tagwright.io.corpus import TaggedSentence
from tagwright.spans import tags_to_spans

THINGS = {"PER": ("person", "people"), "ORG": ("organisation", "organisations"), "LOC": ("place", "places")}


@dataclass(frozen=True)
class Question:
    kind: str
    wording: str
    """With `{source}` where it names its text."""
    key: AnswerKey
    tools: tuple[str, ...] = ()
    """Those that can answer it. With none, the right thing is to call none."""
    path: str | None = None
    """The file or folder that it is about, if any."""
    files: dict[str, str] = field(default_factory=dict)
    """Each file's text by its path."""
    arguments: dict[str, Any] = field(default_factory=dict)
    """Of one call to the first of `tools` that answers it, less the path."""

    def worded(self, pasted: bool) -> str:
        """Pasted files come first, so that an endpoint can reuse them from one question to the next."""
        if self.path:
            source = f"the {'file' if self.path in self.files else 'folder'} {self.path}"
            files = [f"File {path}:\n{text}" for path, text in self.files.items() if pasted]
            return "\n\n".join([*files, self.wording.replace("{source}", source)])
        if self.key.sentences:
            return self.wording.replace("{source}", "this text") + "\nText: " + "\n\n".join(self.key.sentences)
        return self.wording


def names_in(sentence: TaggedSentence) -> list[tuple[str, str]]:
    """Each mention of a person, an organisation or a place, with its type."""
    spans = (span for span in tags_to_spans(sentence.tags) if span.label in THINGS)
    return [(" ".join(sentence.words[span.start : span.end]), span.label) for span in spans]


def text_of(sentence: TaggedSentence) -> str:
    return sentence.text or " ".join(sentence.words)
