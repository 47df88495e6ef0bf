"""A tagging prompt: from sentences to a request, and from the reply to tags."""

from pathlib import Path
from typing import Any, Literal

import jinja2
import jinja2.meta
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import BaseModel, ConfigDict, Field

from tagwright.errors import TagwrightError
from tagwright.io.corpus import TaggedSentence
from tagwright.io.files import read_lines
from tagwright.prompts.llm.messages import Message, Request
from tagwright.prompts.tagging.examples import NearestExamples, random_examples
from tagwright.prompts.tagging.formats import FormatName, choose_format
from tagwright.prompts.tagging.parsers import Parsed
from tagwright.tagsets import Tag
from tagwright.task import task_named
from tagwright.text.normalise import encodable

TEMPLATES = Path(__file__).parents[1] / "templates"
_QUESTION_NAMES = {"sentence", "sentences", "words"}


class CodeFailed(Exception):
    """A user's own function raised, or gave something else than it should. Only that one text has failed."""


class PromptSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")
    shots: int = Field(0, ge=0)
    examples: Literal["random", "nearest"] = "random"
    format: FormatName | None = None
    batch: int = Field(1, ge=1, le=100)
    """Sentences in a request."""
    template: Path | None = None
    max_output_tokens: int | None = Field(None, ge=1)


class Prompt:
    """A template gives the system message, and examples follow as turns, so that the fixed part comes first.

    A template that itself uses `sentence`, `sentences` or `words` is the whole prompt, as one user message.
    """

    def __init__(
        self,
        task: str,
        tags: list[Tag],
        conventions: list[str],
        settings: PromptSettings,
        pool: list[TaggedSentence],
        seed: int = 0,
    ) -> None:
        self.task = task
        self.settings = settings
        self.format = choose_format(task, settings.format)
        self.labels = [tag.name for tag in tags]
        if settings.shots > len(pool):
            raise TagwrightError(
                f"{settings.shots} examples were asked for, and {len(pool)} training sentences are outside the "
                "scored data. Name other labelled sentences with --train, add --folds 5, or lower --shots."
            )
        self._nearest = NearestExamples(pool) if settings.shots and settings.examples == "nearest" else None
        self._fixed = random_examples(pool, settings.shots, seed) if settings.shots else []
        self._path = settings.template or TEMPLATES / task_named(task).template
        environment = ImmutableSandboxedEnvironment(
            undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        source = "".join(read_lines(self._path))
        try:
            self._template = environment.from_string(source)
            self._names = jinja2.meta.find_undeclared_variables(environment.parse(source))
        except jinja2.TemplateSyntaxError as error:
            raise TagwrightError(f"{self._path}, line {error.lineno}: {error.message} Mend the template.") from None
        self._context = {
            "task": task,
            "tags": tags,
            "conventions": conventions,
            "format": self.format.name,
            "batched": settings.batch > 1,
        }

    def request(self, sentences: list[list[str]], text: str = "") -> Request:
        """Unless the settings give a limit, it is the size of the longest answer, with no room for reasoning."""
        limit = self.settings.max_output_tokens or self.format.longest_answer(self.task, self.labels, sentences)
        return Request(
            messages=self._messages(sentences),
            max_output_tokens=limit,
            reply_schema=self.format.schema(self.task, self.labels, sentences),
        )

    def parse(self, reply: str, sentences: list[list[str]]) -> list[Parsed]:
        return self.format.parse(self.task, reply, sentences)

    def _messages(self, sentences: list[list[str]]) -> list[Message]:
        words = [word for sentence in sentences for word in sentence]
        chosen = self._nearest.find(words, self.settings.shots) if self._nearest else self._fixed
        groups = [chosen[at : at + self.settings.batch] for at in range(0, len(chosen), self.settings.batch)]
        examples = [
            {
                "sentence": _question([each.words for each in group]),
                "answer": self.format.answer(self.task, group),
            }
            for group in groups
        ]
        asked = _question(sentences)
        text = self._render(
            {**self._context, "examples": examples, "sentence": asked, "sentences": sentences, "words": words}
        )
        shown = [] if "examples" in self._names else examples
        turns = [turn for each in shown for turn in (("user", each["sentence"]), ("assistant", each["answer"]))]
        if self._names & _QUESTION_NAMES:
            turns = [*turns, ("user", text)]
        else:
            turns = [("system", text), *turns, ("user", asked)]
        return [{"role": role, "content": encodable(content)} for role, content in turns]

    def _render(self, context: dict[str, Any]) -> str:
        try:
            return self._template.render(context).strip()
        except Exception as error:  # a template is the user's own program, and may fail in any way
            raise TagwrightError(
                f"The template {self._path} failed: {error}. It may use: {', '.join(context)}. "
                "For a prompt that has {{ text }} and goes out as written, add --parser."
            ) from None


def _question(sentences: list[list[str]]) -> str:
    return "\n".join(" ".join(words) for words in sentences)
