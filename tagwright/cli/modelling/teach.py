"""tagwright teach"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Option

from tagwright.cli import common
from tagwright.cli.option_groups import with_option_groups
from tagwright.errors import TagwrightError, check_choice
from tagwright.text.normalise import printable

if TYPE_CHECKING:
    from tagwright.io.corpus import TaggedSentence
    from tagwright.prompts.tagging.labeller import Labeller
    from tagwright.teaching.teach import Taught, TeachingJob

_USUAL_SHOTS = 8


@dataclass
class TeacherOptions:
    types: Annotated[list[str], Option("--type", help="A type to teach: NAME=MEANING. Repeatable.")]
    llm: Annotated[str, Option(help="The chat model that labels: its name at the endpoint, or local:ID.")]
    base_url: common.BaseUrl = None
    api_key_env: common.KeyVariable = None
    api: common.Api = None
    reasoning_effort: common.Effort = None
    price: common.Price = None
    timeout: common.Timeout = None
    max_cost: common.MaxCost = None
    examples_from: Annotated[str | None, Option(help="A labelled file of worked examples to show the LLM.")] = None
    shots: Annotated[int | None, Option(min=1, help=f"How many of them (by default up to {_USUAL_SHOTS}).")] = None
    batch: Annotated[int, Option(min=1, max=100, help="Sentences in a request.")] = 1
    reply_format: Annotated[str, Option("--format", help="inline, strings, slash, lines or json.")] = "inline"
    max_output_tokens: Annotated[int | None, Option(min=1, help="By default enough for any right answer.")] = None
    cache: Annotated[Path | None, Option(help="The folder of cached replies (default OUT.replies).")] = None

    def labeller(self, out: Path, scored_on: set[str], seed: int) -> "Labeller":
        from tagwright.prompts.llm.budget import Budget
        from tagwright.prompts.llm.cache import ReplyCache
        from tagwright.prompts.llm.client import CachedClient
        from tagwright.prompts.tagging.formats import formats_for
        from tagwright.prompts.tagging.labeller import entity_labeller
        from tagwright.prompts.tagging.prompt import PromptSettings
        from tagwright.prompts.tagging.types import parse_types

        types = parse_types(self.types)
        check_choice("format", self.reply_format, formats_for("ner"))
        endpoint = common.endpoint(
            self.price,
            llm=self.llm,
            base_url=self.base_url,
            api_key_env=self.api_key_env,
            api=self.api,
            reasoning_effort=self.reasoning_effort,
            timeout=self.timeout,
        )
        cache = ReplyCache(self.cache or out.resolve().with_name(f"{out.resolve().name}.replies"))
        reply_format = cast(Any, self.reply_format)
        examples = self._examples(list(types), scored_on)
        settings = PromptSettings(
            shots=self.shots or min(_USUAL_SHOTS, len(examples)),
            batch=self.batch,
            format=reply_format,
            max_output_tokens=self.max_output_tokens,
        )
        return entity_labeller(types, CachedClient(endpoint, cache, Budget(self.max_cost)), settings, examples, seed)

    def _examples(self, types: list[str], scored_on: set[str]) -> list["TaggedSentence"]:
        from tagwright.io.corpus.sources import locate
        from tagwright.tagging.corpus import read_corpus
        from tagwright.teaching.teach import with_taught_types

        if self.examples_from is None:
            if self.shots:
                raise TagwrightError(f"--shots {self.shots} needs examples. Name a labelled file with --examples-from.")
            return []
        labelled = with_taught_types(read_corpus(locate(self.examples_from, "train"), "ner"), types, self.examples_from)
        examples = [sentence for sentence in labelled if "".join(sentence.words) not in scored_on]
        if len(examples) < (self.shots or 1):
            raise TagwrightError(
                f"{self.examples_from} has {len(examples):,} sentence(s) that are not in --dev, which is too few. "
                "Add others, or ask for fewer --shots."
            )
        return examples


@with_option_groups
def teach(
    *,
    inputs: Annotated[list[Path], Argument(help="Files or folders of raw English text.")],
    out: Annotated[Path, Option(help="The model folder to write.")],
    teacher: TeacherOptions,
    limit: Annotated[int, Option(min=1, help="The most sentences to send, held-out ones included.")] = 300,
    dev: Annotated[str | None, Option(help="A labelled file, to measure the model's real F1.")] = None,
    column: Annotated[list[str] | None, Option(help="A table's column that holds text. Repeatable.")] = None,
    concurrency: Annotated[int, Option(min=1, help="Requests in flight.")] = 4,
    seed: Annotated[int, Option(min=0)] = 0,
    dry_run: Annotated[bool, Option("--dry-run", help="Estimate tokens and dollars, and send nothing.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model that is in --out.")] = False,
) -> None:
    """Have an LLM label a few of your sentences, and train a local model for your own entity types."""
    from tagwright.io.corpus.sources import locate
    from tagwright.io.inputs import read
    from tagwright.tagging.corpus import read_corpus
    from tagwright.teaching import teach as teaching
    from tagwright.teaching.pool import LONGEST_SENTENCE, draw_pool
    from tagwright.training.train import check_out, dev_name_of

    check_out(out, overwrite or dry_run)
    gold = read_corpus(locate(dev, "dev"), "ner") if dev else []
    scored_on = {"".join(sentence.words) for sentence in gold}
    labeller = teacher.labeller(out, scored_on, seed)
    passages = read(inputs, column or ())
    pool = draw_pool(passages, teaching.pool_size(limit), seed, scored_on)
    for note in passages.notes:
        print(printable(note), file=sys.stderr)
    if pool.too_long:
        print(f"Passed over {pool.too_long:,} sentence(s) of more than {LONGEST_SENTENCE} words.", file=sys.stderr)
    job = teaching.TeachingJob(
        pool=pool,
        labeller=labeller,
        limit=limit,
        dev=gold,
        dev_name=dev_name_of(dev) if dev else "",
        seed=seed,
        concurrency=concurrency,
    )
    if dry_run:
        _print_estimate(job)
        return
    try:
        with common.progress_bars() as new_bar:
            taught = teaching.teach(job, out, command=_command(teacher), overwrite=overwrite, new_bar=new_bar)
        print(printable("\n".join(_report(taught, job))))
    finally:
        # Money is spent even by a run that stops.
        if spending := labeller.client.budget.summary():
            print(spending)
    print(f"Wrote {out}. Use it with --model {out}")


def _command(teacher: TeacherOptions) -> str:
    """A card travels, so it does not give the endpoint's address."""
    command = common.command_line()
    return command.replace(teacher.base_url, "URL") if teacher.base_url else command


def _print_estimate(job: "TeachingJob") -> None:
    from tagwright.prompts.llm.prices import dollars
    from tagwright.teaching.teach import estimate_cost

    usual, longest = estimate_cost(job)
    print(
        f"{min(job.limit, len(job.pool.sentences)):,} sentences in {usual.requests:,} new requests: about "
        f"{usual.usage.input_tokens:,} tokens in and {usual.usage.output_tokens:,} out."
    )
    if usual.cost_usd is None:
        print("Estimated cost: unknown. Give the model's rates with --price INPUT,OUTPUT.")
    else:
        print(f"Estimated cost: {dollars(usual.cost_usd)}, or {dollars(longest.cost_usd)} for the longest sentences.")
    print("Reasoning tokens would add to it. Nothing was sent.")


def _report(taught: "Taught", job: "TeachingJob") -> list[str]:
    from tagwright.prompts.llm.prices import dollars
    from tagwright.teaching.teach import REASONS

    llm = job.labeller.client.endpoint.llm
    lines = [f"{llm} labelled {taught.labelled:,} sentences. To correct the model-labelled file: {taught.labels_file}"]
    lines += [f"Left out {count:,} sentence(s): {REASONS[reason]}." for reason, count in taught.left_out.items()]
    if 4 * taught.left_out["unreadable"] > taught.labelled and not job.labeller.prompt.settings.shots:
        lines.append("A small LLM keeps to the format far better when it is shown a few answers: see --examples-from.")
    if taught.error:
        lines.append(f"The last failure: {taught.error}")
    lines += taught.advice
    if taught.agreement:
        lines.append(
            f"Agreement with the LLM on {taught.agreement.sentences:,} unseen sentences: F1 {taught.agreement}."
        )
    else:
        lines.append("Agreement with the LLM is unknown: it found too few entities. Raise --limit.")
    lines.append("Agreement is not accuracy: the model learns the LLM's mistakes too.")
    if taught.dev_score:
        lines.append(f"F1 on {job.dev_name} ({taught.dev_score.sentences:,} sentences): {taught.dev_score}.")
    else:
        lines.append("For the real figure, pass a labelled file with --dev.")
    spent = f"Spent: {taught.requests:,} requests for {taught.words_sent:,} words"
    if taught.cost_usd is None:
        lines.append(f"{spent}, at an unknown price. Give --price to see it in dollars.")
        lines.append(f"Counting only the LLM's work, the model has paid for itself after {taught.words_sent:,} words.")
    elif taught.payback_words is None:
        lines.append(
            f"{spent}, {dollars(taught.cost_usd)}. At that price the LLM costs less than the model's CPU time."
        )
    else:
        lines.append(f"{spent}, {dollars(taught.cost_usd)}.")
        lines.append(f"The model has paid for itself after {taught.payback_words:,} words.")
    return lines
