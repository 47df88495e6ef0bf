"""What the tools cost an agent, in GPT-2 tokens."""

import json
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.support.aspects import read_aspects
from tagwright.io.corpus.sources import locate
from tagwright.tagging.corpus import read_corpus
from tagwright.tools import TOOLS, Workspace


@cache
def _tokenizer() -> Any:
    from tokenizers import Tokenizer

    return Tokenizer.from_pretrained("openai-community/gpt2")


def gpt2_tokens(text: str) -> int:
    return len(_tokenizer().encode(text).ids)


def compact_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def schema_tokens(main_only: bool = False, workspace: Workspace | None = None) -> int:
    listed = [
        {
            "name": tool.name,
            "description": tool.description_for(workspace or Workspace()),
            "inputSchema": tool.main_schema() if main_only else tool.input_schema,
        }
        for tool in TOOLS.values()
    ]
    return gpt2_tokens(compact_json(listed))


def tokens_per_word(tagset: str) -> tuple[float, float]:
    """Of a tag_pos result on ud-en-ewt dev: as text, and structured."""
    text = "\n\n".join(each.text or "" for each in read_corpus(locate("ud-en-ewt", "dev"), "upos"))
    result = TOOLS["tag_pos"](Workspace(result_bytes=10**8), {"text": text, "tagset": tagset})
    words = sum(len(each["words"]) for each in result.structured()["sentences"])
    return gpt2_tokens(result.text()) / words, gpt2_tokens(compact_json(result.structured())) / words


def main() -> None:
    print(f"Names, descriptions and input schemas: {schema_tokens():,} tokens")
    print(f"With only the main arguments: {schema_tokens(main_only=True):,}")
    for tagset in ("upos", "xpos"):
        print("A word tagged with {}: {:.2f} as text, {:.2f} structured".format(tagset, *tokens_per_word(tagset)))

    reviews = [each.text for split in ("train", "dev") for each in read_aspects(locate("mams-atsa", split))]
    text = " ".join("\n\n".join(reviews).split(" ")[:100_000])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "reviews.txt").write_text(text, encoding="utf-8")
        arguments = {"path": "reviews.txt", "pattern": "ADJ"}
        result = TOOLS["find_phrases"](Workspace([folder]), arguments)
    call = gpt2_tokens(compact_json(arguments)) + gpt2_tokens(result.text())
    pasted = gpt2_tokens(text)
    print(
        f"The commonest adjectives of {len(text.split()):,} words: "
        f"{pasted:,} tokens pasted, {call:,} for the call and its result ({pasted / call:.0f}x)"
    )
    print(f"With the tools' definitions counted once: {pasted / (call + schema_tokens()):.0f}x")


if __name__ == "__main__":
    main()
