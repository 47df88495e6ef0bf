"""Tuning a small chat model on tagging instructions, by LoRA or by a soft prompt."""

import shutil
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import peft
import torch
from torch import Tensor, nn

from tagwright.io.atomic import staged
from tagwright.io.corpus import TaggedSentence
from tagwright.models.card import Card, CorpusUse, TaskCard
from tagwright.models.encoders.hub import revision_of
from tagwright.models.folder import ADAPTER_WEIGHTS, TUNED_TEMPLATE, check_destination, checksum, write_sentences
from tagwright.prompts.llm.local import load_base_model, prompt_ids
from tagwright.prompts.tagging.prompt import TEMPLATES, Prompt, PromptSettings
from tagwright.tagsets import Tag
from tagwright.task import task_named
from tagwright.training.job import TrainingJob
from tagwright.training.neural.example import Example
from tagwright.training.neural.loop import Batch, TrainingLoop, plan_batches

DEFAULT_BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
_RATES = {"lora": 1.5e-3, "soft-prompt": 3e-2}
_RANK, _SOFT_TOKENS, _BATCH_WORDS = 16, 32, 64
_IGNORED = -100


def tune(
    family: str, job: TrainingJob, out: Path, corpora: list[CorpusUse], command: str = "", overwrite: bool = False
) -> float:
    """Writes the model's folder, and gives the loss for each answer token on `job.dev`."""
    check_destination(out, overwrite)
    torch.manual_seed(job.seed)
    name = job.encoder or DEFAULT_BASE
    name = str(Path(name).resolve()) if Path(name).is_dir() else name
    base, tokenizer = load_base_model(name)
    model = _with_lora(base) if family == "lora" else _with_soft_prompt(base, tokenizer, job)
    model.active_peft_config.revision = revision_of(name)
    # The weights learn the tag set, so the prompt need not spend tokens on it.
    prompt = Prompt(job.task, list(map(Tag, job.labels())), [], PromptSettings(template=TEMPLATES / TUNED_TEMPLATE), [])

    def losses(batch: Batch) -> Tensor:
        pairs = []
        for example in batch:
            answer = prompt.format.answer(job.task, [TaggedSentence(example.words, example.tags[job.task])])
            asked = prompt_ids(tokenizer, prompt.request([example.words]).messages)
            pairs.append((asked, [*tokenizer.encode(answer, add_special_tokens=False), tokenizer.eos_token_id]))
        return answer_losses(model, pairs)

    train, dev = ([Example(each.words, {job.task: each.tags}) for each in part] for part in (job.train, job.dev))
    optimiser = torch.optim.AdamW(
        [each for each in model.parameters() if each.requires_grad], lr=_RATES[family], weight_decay=0.0
    )
    plan = plan_batches([train] * (job.epochs or 1), _BATCH_WORDS, job.seed)
    TrainingLoop(model, optimiser, plan, job.checkpoint).run(lambda batch: losses(batch).mean(), job.progress)
    card = Card(
        family=family,
        language=job.language,
        tasks={job.task: TaskCard(labels=job.labels())},
        corpora=corpora,
        command=command,
        settings={"base": name, "revision": revision_of(name)},
    )
    _save(model, card, job, out)
    with torch.inference_mode():
        return float(torch.cat([losses(batch) for batch in plan_batches([dev], _BATCH_WORDS, job.seed)]).mean())


def answer_losses(model: Any, pairs: list[tuple[list[int], list[int]]]) -> Tensor:
    """(answer tokens,): the loss of each, for pairs of a prompt's tokens and its answer's."""
    rows = [torch.tensor(asked + wanted[:-1]) for asked, wanted in pairs]
    next_tokens = [torch.tensor([_IGNORED] * (len(asked) - 1) + wanted) for asked, wanted in pairs]
    ids = nn.utils.rnn.pad_sequence(rows, True).to(model.device)
    # The vocabulary is a fifth of a small model's work, so positions before the first answer are not scored.
    first = min(len(asked) for asked, _ in pairs) - 1
    targets = nn.utils.rnn.pad_sequence(next_tokens, True, _IGNORED).to(model.device)[:, first:]
    # Padding follows the text, so causal attention never sees it.
    logits = model(
        input_ids=ids, attention_mask=torch.ones_like(ids), logits_to_keep=targets.shape[1], use_cache=False
    ).logits[:, -targets.shape[1] :]  # (batch, positions, vocabulary)
    scored = targets != _IGNORED
    return nn.functional.cross_entropy(logits[scored].float(), targets[scored], reduction="none")


def _with_lora(base: Any) -> Any:
    config = peft.LoraConfig(task_type="CAUSAL_LM", r=_RANK, lora_alpha=2 * _RANK, target_modules="all-linear")
    return peft.get_peft_model(base, config)


def _with_soft_prompt(base: Any, tokenizer: Any, job: TrainingJob) -> Any:
    """It starts as the tags' own tokens, so that the frozen model has them to copy from."""
    model: Any = peft.get_peft_model(
        base, peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=_SOFT_TOKENS)
    )
    labels = task_named(job.task).labels(job.labels())
    # Attention rests on the first position, which therefore keeps the token that a chat opens with.
    opening = prompt_ids(tokenizer, [{"role": "user", "content": ""}])[:1]
    tags = cycle(tokenizer.encode("/" + "/".join(labels), add_special_tokens=False))
    ids = torch.tensor([*opening, *islice(tags, _SOFT_TOKENS - 1)], device=base.device)
    with torch.no_grad():
        model.prompt_encoder[model.active_adapter].embedding.weight.copy_(base.get_input_embeddings()(ids))
    return model


def _save(model: Any, card: Card, job: TrainingJob, out: Path) -> None:
    with staged(out) as stage:
        model.save_pretrained(str(stage), save_embedding_layers=False)
        (stage / "README.md").unlink(missing_ok=True)  # peft's blank form
        shutil.copy(TEMPLATES / TUNED_TEMPLATE, stage)
        card.checksums[ADAPTER_WEIGHTS] = checksum((stage / ADAPTER_WEIGHTS).read_bytes())
        write_sentences(stage, card, [sentence.words for sentence in job.train])
        card.write(stage)
    if job.checkpoint:
        job.checkpoint.unlink(missing_ok=True)
