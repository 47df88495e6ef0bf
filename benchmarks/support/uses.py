"""Each feature, as each interface asks for it. As a program it times one through Python.

Usage: python -m benchmarks.support.uses FEATURE MODEL WARM_UP_FILE FILE
"""

import json
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tagwright
from benchmarks.support.meter import spent_by
from tagwright.decoding.background import COMPILER

TERMS = {"THING": [f"{kind} {thing}" for kind in ("new", "old", "first") for thing in ("battery", "album", "party")]}
TERMS_FILE = "terms.json"


@dataclass(frozen=True)
class Feature:
    method: str
    """Of a `Collection`; or `tag`, `explain` or `mask`."""
    flags: str
    """Of the command."""
    keywords: dict[str, Any] = field(default_factory=dict)
    """Of both the method and the tool."""
    file_kind: str = "txt"

    def command(self, path: Path, model: str) -> list[str]:
        if self.method == "explain":
            return ["explain", "--text", path.read_text("utf-8"), "--word", "for", "--model", model]
        flags = self.flags.format(terms=path.with_name(TERMS_FILE), mapping=f"{path}.mapping").split("|")
        return ["mask", str(path), *flags] if self.method == "mask" else ["tag", str(path), "--model", model, *flags]

    def tool_call(self, path: Path) -> tuple[str, dict[str, Any]]:
        if self.method == "explain":
            return "explain_tag", {"text": path.read_text("utf-8"), "word": "for"}
        tool, fixed = _TOOLS[self.method]
        return tool, {"path": path.name, **fixed, **self.keywords}


_TOOLS: dict[str, tuple[str, dict[str, Any]]] = {
    "tag": ("tag_pos", {}),
    "mentions": ("find_entities", {}),
    "entities": ("find_entities", {"counts": True}),
    "phrases": ("find_phrases", {}),
    "nouns": ("describe_nouns", {}),
    "passages": ("read_text", {}),
    "mask": ("find_entities", {"counts": True}),  # on a server that masks
}
FEATURES = {
    "pos": Feature("tag", "--format|jsonl"),
    "explain": Feature("explain", ""),
    "mentions": Feature("mentions", "--mentions|--confidence", {"confidence": True}),
    "counts": Feature("entities", "--counts"),
    "all-types": Feature("entities", "--counts|--label|all", {"labels": ["all"]}),
    "near": Feature("entities", "--near|Paris", {"near": "Paris"}),
    "terms": Feature("entities", "--counts|--terms|{terms}", {"terms": TERMS}),
    "phrases": Feature("phrases", "--pattern|ADJ* NOUN+", {"pattern": "ADJ* NOUN+"}),
    "mixed-phrases": Feature("phrases", "--pattern|PER VERB", {"pattern": "PER VERB"}),
    "nouns": Feature("nouns", "--describe"),
    "about": Feature("passages", "--about|Paris", {"about": "Paris"}),
    "where": Feature("entities", "--counts|--where|stars<=2", {"where": ["stars<=2"]}, "csv"),
    "by": Feature("entities", "--counts|--by|country", {"by": "country"}, "csv"),
    **{kind: Feature("entities", "--counts", {}, kind) for kind in ("csv", "xlsx", "pdf", "docx", "html")},
    "mask": Feature("mask", "--mapping|{mapping}|--hide-foreign"),
}


def main(feature: Feature, model: str, warm_up: Path, path: Path) -> None:
    COMPILER.is_eager = True
    # As in a server, the models stay loaded from one call to the next.
    tagger = tagwright.load(model) if feature.method in ("tag", "explain") else None
    masker = tagwright.Masker(hide_foreign=True) if feature.method == "mask" else None
    for file in (warm_up, path):
        before = spent_by(os.getpid())
        if masker:
            masker.mask(file.read_text("utf-8"))
        elif tagger and feature.method == "explain":
            tagger.explain(file.read_text("utf-8"), "for")
        elif tagger:
            for _ in tagger.tag_many(passage.text for passage in tagwright.read(file)):
                pass
        else:
            getattr(tagwright.Collection(file, model=model), feature.method)(**feature.keywords)
    print(json.dumps(spent_by(os.getpid()).since(before)))


if __name__ == "__main__":
    main(FEATURES[sys.argv[1]], sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4]))
