"""Run by the peers' Python: Presidio's spans for the JSON texts on standard input, and its CPU seconds for them."""

import json
import sys
import time
from importlib import import_module

_NO_MASKS = ("DATE_TIME", "NRP", "URL", "ORGANIZATION")


def main() -> None:
    # Its e-mail rule would otherwise fetch a list of domain endings.
    tldextract = import_module("tldextract")
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)  # type: ignore[attr-defined]
    engine = import_module("presidio_analyzer").AnalyzerEngine()
    results = {}
    for name, texts in json.load(sys.stdin).items():
        for text in texts[::5]:
            engine.analyze(text, "en")
        started = time.process_time()
        found = [engine.analyze(text, "en") for text in texts]
        spans = [[(each.start, each.end) for each in own if each.entity_type not in _NO_MASKS] for own in found]
        results[name] = spans, time.process_time() - started
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
