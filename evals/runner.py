"""Running a suite: every system on the same sentences, scored by the same code."""

import random
from dataclasses import dataclass
from pathlib import Path

from tagwright import __version__, load
from tagwright.errors import check_choice
from tagwright.evals.dataset import Dataset, load_dataset
from tagwright.evals.measures.scoring import add_pairs, samples_of, score_system
from tagwright.evals.report.page import write_report
from tagwright.evals.report.recommend import recommend
from tagwright.evals.results import DatasetResult, Recommendation, Results, Sample, write_run
from tagwright.evals.suite import Suite
from tagwright.evals.systems import System, load_tagger
from tagwright.io.atomic import write_atomically
from tagwright.io.corpus import TaggedSentence
from tagwright.progress import ProgressMaker, no_progress
from tagwright.prompts.llm.asker import Asker, Budget
from tagwright.prompts.llm.cache import ReplyCache
from tagwright.prompts.llm.messages import Usage, total_cost
from tagwright.prompts.llm.prices import estimate_input, estimate_tokens
from tagwright.prompts.tagging import formats
from tagwright.prompts.tagging.prompt import Prompt
from tagwright.prompts.tuning.tuned import read_tuned
from tagwright.task import task_named

_SENTENCES_TO_CORRECT = 200


@dataclass(slots=True)
class Estimate:
    """Of the requests that are not in the cache."""

    system: System
    requests: int
    cached: int
    usage: Usage
    cost_usd: float | None


class Evaluation:
    """Making one reads all data and runs the local systems, so that any mistake shows before money is spent."""

    def __init__(self, suite: Suite, cache: Path | None) -> None:
        self.suite, self.budget = suite, Budget(suite.max_cost)
        self.datasets = [load_dataset(spec, suite.limit, suite.seed) for spec in suite.data]
        for dataset, name in zip(self.datasets, _distinct([each.name for each in self.datasets]), strict=True):
            dataset.name = name
        for name in (name for spec in suite.systems for name in spec.data):
            check_choice("data set", name, (dataset.name for dataset in self.datasets))
        self.systems: list[System] = []
        for dataset in self.datasets:
            specs = [spec for spec in suite.systems if not spec.data or dataset.name in spec.data]
            for spec, name in zip(specs, _distinct([spec.label() for spec in specs]), strict=True):
                system = System(name, spec, dataset, load_tagger(spec, dataset) if spec.model else None)
                if spec.in_process:
                    system.tuned = read_tuned(Path(spec.local_name), dataset.task)
                if spec.llm:
                    system.prompt = Prompt(
                        dataset.task, dataset.tags, dataset.conventions, spec, dataset.examples, suite.seed
                    )
                    system.prompt.request([dataset.sentences[0].words])
                    system.asker = Asker(spec, ReplyCache(cache) if cache else None, self.budget, suite.core_hour_usd)
                system.run_locally()
                self.systems.append(system)

    def estimates(self) -> list[Estimate]:
        return [
            _estimate(system, system.prompt, system.asker) for system in self.systems if system.prompt and system.asker
        ]

    def run(self, out: Path, new_bar: ProgressMaker = lambda title: no_progress) -> Results:
        out.mkdir(parents=True, exist_ok=True)
        for system in self.systems:
            if system.prompt:
                # A model in this process answers one request at a time, and its time must not include waiting.
                concurrency = 1 if system.spec.in_process else self.suite.concurrency
                system.run_requests(concurrency, new_bar(f"{system.dataset.name}: {system.name}"))
        results = Results(
            tagwright=__version__,
            seed=self.suite.seed,
            constraints=self.suite.recommend,
            datasets=[],
            systems=[],
        )
        samples: list[Sample] = []
        for number, dataset in enumerate(self.datasets):
            systems = [system for system in self.systems if system.dataset is dataset]
            rows = [score_system(system, self.suite.core_hour_usd) for system in systems]
            own_samples = [samples_of(system) for system in systems]
            add_pairs(rows, own_samples)
            if dataset.labelled:
                advice = recommend(rows, len(dataset.sentences), self.suite.recommend)
            else:
                advice = self._export(dataset, systems, out / f"to_correct{number or ''}.tsv")
            results.systems += rows
            results.datasets.append(
                DatasetResult(
                    name=dataset.name,
                    task=dataset.task,
                    labelled=dataset.labelled,
                    sentences=len(dataset.sentences),
                    words=sum(len(sentence.words) for sentence in dataset.sentences),
                    fingerprint=dataset.fingerprint(),
                    recommendation=advice,
                )
            )
            samples += [sample for each in own_samples for sample in each]
        write_run(out, results, samples)
        write_report(out / "report.html", results, samples)
        return results

    def _export(self, dataset: Dataset, systems: list[System], path: Path) -> Recommendation:
        """A random sample, pre-tagged. A file that is already there may hold corrections, and is kept."""
        if not path.exists():
            tagger = next((each.tagger for each in systems if each.tagger), None)
            tagger = tagger or load("default", dataset.task, dataset.spec.lang)
            count = min(_SENTENCES_TO_CORRECT, len(dataset.everything))
            chosen = [each.words for each in random.Random(self.suite.seed).sample(dataset.everything, count)]
            tagged = list(map(TaggedSentence, chosen, tagger.tag_words(chosen)))
            note = f"# labels = model-labelled by {tagger.name}; correct each tag before scoring against it\n"
            write_atomically(path, note + formats.answer(dataset.task, "lines", tagged) + "\n")
        return Recommendation(
            system=None,
            text=f"This text has no labels, so accuracy is unknown. Correct the model-labelled tags in {path.name} "
            "and pass that file as --data to get a recommendation.",
        )


def _distinct(names: list[str]) -> list[str]:
    return [name + (f" ({seen + 1})" if (seen := names[:at].count(name)) else "") for at, name in enumerate(names)]


def _estimate(system: System, prompt: Prompt, asker: Asker) -> Estimate:
    """A reply is taken to be as long as the right answer, with no reasoning and no cached input."""
    usages, cached, dataset = [], 0, system.dataset
    filler = task_named(dataset.task).commonest_tag
    for batch in system.batches():
        request = prompt.request(system.words_of(batch), asker.model.may_reason)
        sentences = [dataset.sentences[at] for at in batch]
        right = [TaggedSentence(each.words, each.tags or [filler] * len(each.words)) for each in sentences]
        output = estimate_tokens(formats.answer(dataset.task, prompt.format, right))
        for repeat in range(system.spec.repeats):
            if asker.cached(request, repeat):
                cached += 1
            else:
                usages.append(Usage(input_tokens=estimate_input(request), output_tokens=output))
    return Estimate(
        system,
        len(usages),
        cached,
        sum(usages, Usage()),
        total_cost(list(map(asker.prices.of_usage, usages))),
    )
