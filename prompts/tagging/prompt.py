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
from tagwright.prompts.llm.asker import Asker
from tagwright.prompts.llm.messages import Message, Reply, Request
from tagwright.prompts.tagging import formats
from tagwright.prompts.tagging.examples import NearestExamples, random_examples
from tagwright.prompts.tagging.parsers import Parsed, parse
from tagwright.tagsets import Tag
from tagwright.task import task_named
from tagwright.text.normalise import encodable

TEMPLATES = Path(__file__).parents[1] / "templates"
_QUESTION_NAMES = {"sentence", "sentences", "words"}
_REASONING_TOKENS = 16_000


class PromptSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")
    shots: int = Field(0, ge=0)
    examples: Literal["random", "nearest"] = "random"
    format: formats.Format | None = None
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
        self.task, self.settings, self.format = task, settings, formats.choose_format(task, settings.format)
        self._labels = [tag.name for tag in tags]
        if settings.shots > len(pool):
            raise TagwrightError(
                f"{settings.shots} examples were asked for, and {len(pool)} training sentences are outside the "
                "scored data. Name other labelled sentences with --train, or lower --shots."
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
            "format": self.format,
            "batched": settings.batch > 1,
        }

    def request(self, sentences: list[list[str]], may_reason: bool = False) -> Request:
        limit = formats.longest_answer(self.task, self.format, self._labels, sentences)
        with_schema = self.format in formats.SCHEMA_FORMATS
        return Request(
            messages=self._messages(sentences),
            max_output_tokens=self.settings.max_output_tokens or limit + _REASONING_TOKENS * may_reason,
            reply_schema=formats.schema(self.task, self.format, self._labels, sentences) if with_schema else None,
        )

    def ask(
        self, asker: Asker, sentences: list[list[str]], repeat: int = 0
    ) -> tuple[Request, list[Reply], list[Parsed]]:
        """The request, every reply that was paid for, and what the last one says."""
        request = self.request(sentences, asker.model.may_reason)
        replies = [asker.ask(request, repeat)]
        if not asker.model.may_reason and self.settings.max_output_tokens is None and _cut_while_reasoning(replies[0]):
            replies.append(asker.ask(self.request(sentences, may_reason=True), repeat))
        return (
            request,
            replies,
            parse(self.task, self.format, "" if replies[-1].refused else replies[-1].text, sentences),
        )

    def _messages(self, sentences: list[list[str]]) -> list[Message]:
        words = [word for sentence in sentences for word in sentence]
        chosen = self._nearest.find(words, self.settings.shots) if self._nearest else self._fixed
        groups = [chosen[at : at + self.settings.batch] for at in range(0, len(chosen), self.settings.batch)]
        examples = [
            {
                "sentence": formats.question([each.words for each in group]),
                "answer": formats.answer(self.task, self.format, group),
            }
            for group in groups
        ]
        asked = formats.question(sentences)
        text = self._render(
            {**self._context, "examples": examples, "sentence": asked, "sentences": sentences, "words": words}
        )
        shown = [] if "examples" in self._names else examples
        turns = [turn for each in shown for turn in (("user", each["sentence"]), ("assistant", each["answer"]))]
        turns = (
            [*turns, ("user", text)] if self._names & _QUESTION_NAMES else [("system", text), *turns, ("user", asked)]
        )
        return [{"role": role, "content": encodable(content)} for role, content in turns]

    def _render(self, context: dict[str, Any]) -> str:
        try:
            return self._template.render(context).strip()
        except Exception as error:  # a template is the user's own program, and may fail in any way
            raise TagwrightError(
                f"The template {self._path} failed: {error}. It may use: {', '.join(context)}."
            ) from None


def _cut_while_reasoning(reply: Reply) -> bool:
    thought = not reply.text.strip() or "<think" in reply.text or bool(reply.usage and reply.usage.reasoning_tokens)
    return reply.cut_off and thought
