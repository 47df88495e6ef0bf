import shutil
import subprocess
import sys

import pytest
import torch

from tagwright.demos import SAMPLES
from tagwright.evals.results import read_run
from tagwright.models.card import read_card
from tagwright.prompts.llm.local import load_base_model
from tagwright.prompts.tuning.train import DEFAULT_BASE, answer_losses

DATA, EXAMPLES = SAMPLES / "pos-model-labelled.txt", SAMPLES / "pos-examples-model-labelled.txt"
BRIEFLY = ("--limit", 1, "--max-output-tokens", 5)


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    for family in ("lora", "soft-prompt"):
        flags = ["--family", family, "--train", EXAMPLES, "--dev", DATA, "--out", folder / family]
        subprocess.run([sys.executable, "-m", "tagwright.cli", "train", *flags], check=True)
    return folder


def test_padded_losses_equal_the_library_s_own():
    model, _ = load_base_model(DEFAULT_BASE)
    pairs = [([1, 500, 600, 700], [800, 2]), ([1, 900], [1000, 1100, 1200, 1300, 1400, 2])]
    with torch.inference_mode():
        ours = [part.mean() for part in answer_losses(model, pairs).split([2, 6])]
        theirs = [
            model(input_ids=torch.tensor([asked + wanted]), labels=torch.tensor([[-100] * len(asked) + wanted])).loss
            for asked, wanted in pairs
        ]
    torch.testing.assert_close(ours, theirs, rtol=1e-3, atol=1e-3)


def test_tuned_models_are_scored_like_any_prompt_but_never_recommended_on_their_own_sentences(cli, tuned, tmp_path):
    systems = "".join(f'[[systems]]\nllm = "local:{name}"\nmax_output_tokens = 5\n' for name in ("lora", "soft-prompt"))
    data = "".join(f"[[data]]\npath = '{path}'\n" for path in (DATA, EXAMPLES))
    (tuned / "suite.toml").write_text(f"limit = 1\n{data}{systems}")
    cli("eval", tuned / "suite.toml", "--out", tmp_path)
    results, samples = read_run(tmp_path)
    assert {(each.prompt[0]["content"], each.usage.output_tokens > 0) for each in samples} == {("Tag each word.", True)}
    assert [row.contaminated for row in results.systems] == [False, False, True, True]
    assert ["each is ruled out" in each.recommendation.text for each in results.datasets] == [False, True]


def test_the_card_names_the_base_and_the_corpus(tuned):
    card = read_card(tuned / "lora")
    assert (card.settings["base"], len(card.settings["revision"])) == (DEFAULT_BASE, 40)
    assert [(use.name, use.sentences) for use in card.corpora] == [(EXAMPLES.name, 4)]


def test_a_wrong_use_of_a_tuned_folder_is_named(cli, tuned, tmp_path):
    folder = shutil.copytree(tuned / "soft-prompt", tmp_path / "copy")
    scoring = ("eval", "--data", DATA, "--llm", f"local:{folder}", *BRIEFLY, "--out", tmp_path / "run")
    assert "--llm local:" in cli("tag", "--text", "Hi", "--model", folder, fails=True).stderr
    assert "tuned for upos, not xpos" in cli(*scoring, "--task", "xpos", fails=True).stderr
    (folder / "adapter_model.safetensors").write_bytes(b"")
    assert "damaged" in cli(*scoring, fails=True).stderr
    (folder / "notes.txt").write_text("Mine.")
    training = ("train", "--family", "lora", "--train", EXAMPLES, "--out", folder, "--overwrite")
    assert "notes.txt, which would be lost" in cli(*training, fails=True).stderr
