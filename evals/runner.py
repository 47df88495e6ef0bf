"""Running a suite: every system on the same sentences, scored by the same code."""

import os
import shutil
import tempfile
import weakref
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from tagwright import __version__, load
from tagwright.errors import TagwrightError, check_choice
from tagwright.evals.corrections import write_disagreements, write_sample
from tagwright.evals.dataset import Dataset, load_dataset
from tagwright.evals.folds import train_for_fold
from tagwright.evals.functions import load_function
from tagwright.evals.measures.scoring import add_pairs, evidence_of, samples_of, score_system
from tagwright.evals.report.page import write_report
from tagwright.evals.report.recommend import recommend
from tagwright.evals.results import DatasetResult, Recommendation, Results, Sample, SystemResult, write_run
from tagwright.evals.suite import Suite, SystemSpec
from tagwright.evals.systems import Part, System, check_overlap, labels_given
from tagwright.models.catalogue import find_bundled
from tagwright.progress import ProgressMaker, no_progress
from tagwright.prompts.llm.budget import Budget
from tagwright.prompts.llm.cache import ReplyCache
from tagwright.prompts.llm.client import CachedClient
from tagwright.prompts.llm.messages import Request
from tagwright.prompts.tagging.labeller import Estimate, FailureStreak, Labeller
from tagwright.prompts.tagging.own import OwnPrompt
from tagwright.prompts.tagging.prompt import Prompt
from tagwright.prompts.tuning.tuned import read_tuned
from tagwright.training.intervals import Evidence
from tagwright.training.trainers import TRAINERS, default_family


class Plan(NamedTuple):
    """What a prompt would send."""

    dataset: str
    system: str
    estimate: Estimate
    endpoint: dict[str, Any]
    first_request: Request | None = None


class Evaluation:
    """Making one reads all data and runs the local systems, so that any mistake shows before money is spent."""

    def __init__(self, suite: Suite, cache: Path | None, new_bar: ProgressMaker = lambda title: no_progress) -> None:
        self.suite = suite
        self.budget = Budget(suite.max_cost)
        self._cache = ReplyCache(cache) if cache else None
        self._new_bar = new_bar
        self.datasets = [load_dataset(spec, suite.limit, suite.seed) for spec in suite.data]
        for dataset, name in zip(self.datasets, _distinct([each.name for each in self.datasets]), strict=True):
            dataset.name = name
        for name in (name for spec in suite.systems for name in spec.data):
            check_choice("data set", name, (dataset.name for dataset in self.datasets))
        self.systems: list[System] = []
        for dataset in self.datasets:
            specs = [spec for spec in suite.systems if not spec.data or dataset.name in spec.data]
            for spec, name in zip(specs, _distinct([spec.label() for spec in specs]), strict=True):
                self.systems.append(self._prepared(name, spec, dataset))

    def plans(self) -> list[Plan]:
        plans = []
        for system in self.systems:
            if system.client:
                first = [labeller.first_request(system.asked(each)[0]) for labeller, each in system.questions()[:1]]
                identity = system.client.model.identity
                plans.append(Plan(system.dataset.name, system.name, system.estimate(), identity, *first))
        return plans

    def run(self, out: Path | None, command: str | None = None) -> Results:
        """`command` is how the run was started, for its report. With no folder, nothing is written."""
        if out:
            out.mkdir(parents=True, exist_ok=True)
        for system in self.systems:
            if system.client:
                system.run_requests(self.suite.concurrency, self._new_bar(f"{system.dataset.name}: {system.name}"))
        results = Results(
            tagwright=__version__,
            date=datetime.now(UTC).isoformat(timespec="seconds"),
            command=command and self._without_keys(command),
            seed=self.suite.seed,
            constraints=self.suite.recommend,
            datasets=[],
            systems=[],
        )
        samples: list[Sample] = []
        for dataset in self.datasets:
            systems = [system for system in self.systems if system.dataset is dataset]
            own_samples = [samples_of(system) for system in systems]
            rows = [
                score_system(system, answers, self.suite.core_hour_usd)
                for system, answers in zip(systems, own_samples, strict=True)
            ]
            add_pairs(rows, own_samples)
            if dataset.labelled:
                verdict = self._verdict(dataset, rows, own_samples)
            else:
                verdict = _asking_for_labels(out and write_sample(out, dataset, systems, self.suite.seed))
            results.systems += rows
            results.datasets.append(
                _dataset_result(dataset, verdict, out and write_disagreements(out, dataset, systems))
            )
            samples += [sample for each in own_samples for sample in each]
        if out:
            write_run(out, results, samples)
            write_report(out / "report.html", results, samples)
        return results

    def _without_keys(self, command: str) -> str:
        """What names no variable may be a key, pasted in place of its variable's name."""
        for spec in self.suite.systems:
            if spec.api_key_env and spec.api_key_env not in os.environ:
                command = command.replace(spec.api_key_env, "VARIABLE")
        return command

    def _verdict(self, dataset: Dataset, rows: list[SystemResult], samples: list[list[Sample]]) -> Recommendation:
        samples_by_name = {row.name: own for row, own in zip(rows, samples, strict=True)}

        def evidence(chosen: list[SystemResult]) -> Evidence:
            return evidence_of(chosen, [samples_by_name[row.name] for row in chosen])

        return recommend(rows, evidence, self.suite.recommend, len(dataset.everything) - len(dataset.sentences))

    def _prepared(self, name: str, spec: SystemSpec, dataset: Dataset) -> System:
        system = System(name, spec, dataset, [Part(positions) for positions in dataset.positions_by_fold.values()])
        if spec.llm:
            self._add_labellers(system)
        if spec.model and (family := _family_to_train(spec.model, dataset)):
            self._train_taggers(system, family)
        elif spec.model:
            tagger = load(spec.model, dataset.task, dataset.spec.lang)
            check_overlap(name, labels_given(tagger, dataset), dataset)
            for part in system.parts:
                part.tagger = tagger
        system.run_locally()
        return system

    def _add_labellers(self, system: System) -> None:
        spec = system.spec
        dataset = system.dataset
        if spec.in_process:
            system.tuned = read_tuned(Path(spec.local_name), dataset.task)
        system.client = CachedClient(spec, self._cache, self.budget, self.suite.core_hour_usd)
        streak = FailureStreak()
        if spec.parser and spec.template:
            parser = load_function(spec.parser)
            own = OwnPrompt(dataset.task, dataset.tags, spec.template, parser, spec.max_output_tokens)
            for part in system.parts:
                part.labeller = Labeller(own, system.client, streak)
            return
        for fold, part in zip(dataset.positions_by_fold, system.parts, strict=True):
            examples = dataset.training_sentences(fold) if spec.shots else []
            prompt = Prompt(dataset.task, dataset.tags, dataset.conventions, spec, examples, self.suite.seed)
            prompt.request([dataset.sentences[0].words])  # a fault in the template shows now
            part.labeller = Labeller(prompt, system.client, streak)

    def _train_taggers(self, system: System, family: str) -> None:
        dataset = system.dataset
        progress = self._new_bar(f"{dataset.name}: training {family} on each fold")
        for done, (fold, part) in enumerate(zip(dataset.positions_by_fold, system.parts, strict=True), 1):
            folder = Path(tempfile.mkdtemp(dir=self._scratch)) / family
            sentences = dataset.training_sentences(fold)
            part.tagger = train_for_fold(family, dataset.task, dataset.spec.lang, sentences, self.suite.seed, folder)
            progress(done, len(system.parts))
        system.trained_on_folds = True
        system.notes.append(f"{family} was trained anew for each of {dataset.spec.folds} folds, on the others")

    @cached_property
    def _scratch(self) -> Path:
        """For the models of folds. It lasts as long as this evaluation."""
        folder = tempfile.mkdtemp(prefix="tagwright-folds-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)


def _family_to_train(model: str, dataset: Dataset) -> str | None:
    """With folds, a family's name means a model trained on them. So does `default`, if it lacks the data's labels."""
    if dataset.folds is None:
        return None
    if model != "default":
        return model if model in TRAINERS else None
    with suppress(TagwrightError):  # there may be no bundled model for this language
        if dataset.gold_labels <= labels_given(load(model, dataset.task, dataset.spec.lang), dataset):
            return None
    return default_family(dataset.task, dataset.spec.lang)


def _dataset_result(dataset: Dataset, verdict: Recommendation, disagreements: Path | None) -> DatasetResult:
    default_model = None
    with suppress(TagwrightError):
        default_model = find_bundled("default", dataset.task, dataset.spec.lang)[1].family
    return DatasetResult(
        name=dataset.name,
        task=dataset.task,
        labelled=dataset.labelled,
        sentences=len(dataset.sentences),
        words=sum(len(sentence.words) for sentence in dataset.sentences),
        fingerprint=dataset.fingerprint(),
        labels=sorted(dataset.scored_labels),
        default_model=_family_to_train("default", dataset) or default_model,
        folds=dataset.spec.folds,
        notes=dataset.notes,
        disagreements=disagreements.name if disagreements else None,
        recommendation=verdict,
    )


def _asking_for_labels(path: Path | None) -> Recommendation:
    text = "This text has no labels, so accuracy is unknown."
    if path:
        text += f" Correct the model-labelled tags in {path.name} and pass that file as --data to get a recommendation."
    return Recommendation(system=None, text=text)


def _distinct(names: list[str]) -> list[str]:
    distinct: list[str] = []
    for name in names:
        numbered = (f"{name} ({number})" for number in range(2, len(names) + 2))
        distinct.append(next(each for each in (name, *numbered) if each not in distinct))
    return distinct
