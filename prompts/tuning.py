"""Tuning a small chat model on tagging instructions, by LoRA or by a soft prompt."""

import shutil
from pathlib import Path
from typing import Any

import peft
import torch
from torch import Tensor, nn

from tagwright.corpus import TaggedSentence
from tagwright.errors import TagwrightError
from tagwright.folder import staged
from tagwright.neural.heads import Example
from tagwright.neural.loop import Batch, TrainingLoop, plan_batches
from tagwright.prompts import formats
from tagwright.prompts.local import load_chat_model, prompt_ids
from tagwright.prompts.prompt import TEMPLATES, TUNED_TEMPLATE, Prompt, PromptSettings
from tagwright.scorer import TrainingJob
from tagwright.tagsets import Tag

DEFAULT_BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
_RATES = {"lora": 1.5e-3, "soft-prompt": 2e-2}
_RANK, _SOFT_TOKENS, _BATCH_WORDS, _DEV_SENTENCES = 16, 16, 80, 30
_IGNORED = -100


def tune(family: str, job: TrainingJob, out: Path, overwrite: bool) -> float:
    """Writes a peft adapter and its prompt to `out`, and gives the loss for each answer token on a part of dev."""
    if out.exists() and any(out.iterdir()) and not (overwrite and (out / TUNED_TEMPLATE).exists()):
        raise TagwrightError(f"{out} is not empty. Name a new folder, or pass --overwrite to replace a tuned model.")
    torch.manual_seed(job.seed)
    name = job.encoder or DEFAULT_BASE
    base, tokenizer = load_chat_model.__wrapped__(str(Path(name).resolve()) if Path(name).is_dir() else name)
    config: Any = peft.LoraConfig(task_type="CAUSAL_LM", r=_RANK, lora_alpha=2 * _RANK, target_modules="all-linear")
    if family == "soft-prompt":
        config = peft.PromptTuningConfig(
            task_type="CAUSAL_LM", num_virtual_tokens=_SOFT_TOKENS, prompt_tuning_init="SAMPLE_VOCAB"
        )
    model = peft.get_peft_model(base, config)
    # The weights learn the tag set, so the prompt need not spend tokens on it.
    prompt = Prompt(job.task, list(map(Tag, job.labels())), [], PromptSettings(template=TEMPLATES / TUNED_TEMPLATE), [])

    def loss_of(batch: Batch) -> Tensor:
        rows, targets = [], []
        for example in batch:
            asked = prompt_ids(tokenizer, prompt.request([example.words]).messages)
            answer = formats.answer(job.task, prompt.format, [TaggedSentence(example.words, example.tags[job.task])])
            wanted = [*tokenizer.encode(answer, add_special_tokens=False), tokenizer.eos_token_id]
            rows.append(torch.tensor(asked + wanted))
            targets.append(torch.tensor([_IGNORED] * len(asked) + wanted))
        ids, labels = (
            nn.utils.rnn.pad_sequence(each, True, fill).to(base.device)
            for each, fill in ((rows, 0), (targets, _IGNORED))
        )
        # Padding follows the text, so causal attention never sees it.
        loss: Tensor = model(input_ids=ids, attention_mask=torch.ones_like(ids), labels=labels, use_cache=False).loss
        return loss

    train, dev = (
        [Example(each.words, {job.task: each.tags}) for each in part] for part in (job.train, job.dev[:_DEV_SENTENCES])
    )
    optimiser = torch.optim.AdamW(
        [each for each in model.parameters() if each.requires_grad], lr=_RATES[family], weight_decay=0.0
    )
    TrainingLoop(
        model, optimiser, plan_batches([train] * (job.epochs or 1), _BATCH_WORDS, job.seed), job.checkpoint
    ).run(loss_of, job.progress)
    with staged(out) as stage:
        model.save_pretrained(str(stage), save_embedding_layers=False)
        shutil.copy(TEMPLATES / TUNED_TEMPLATE, stage)
    if job.checkpoint:
        job.checkpoint.unlink(missing_ok=True)
    with torch.inference_mode():
        return float(torch.stack([loss_of(batch) for batch in plan_batches([dev], _BATCH_WORDS, job.seed)]).mean())
