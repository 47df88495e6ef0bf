"""The bundled English baseline, HMM and MEMM, which learn only from people's labels."""

from recipes.build import SEED, Build
from recipes.data.pools import joined
from recipes.word_vectors import english_clusters
from tagwright.task import TASKS, task_named
from tagwright.training.classical import templates
from tagwright.training.classical.linear import LinearSettings, train_linear
from tagwright.training.job import TrainingJob
from tagwright.training.trainers import fit


def rebuild_classical(build: Build) -> None:
    clusters = english_clusters(build)
    # The L1 penalties fit the models into their share of the package.
    for_tags = LinearSettings(templates.PARTS_OF_SPEECH, clusters, sparsity=3.0, dropout=0.2, fewest_uses=2)
    for_entities = LinearSettings(templates.ENTITIES, clusters, rate=0.1, sparsity=1.0, dropout=0.12, fewest_uses=2)
    for task in TASKS:
        gold = build.corpora.gold(task)
        job = TrainingJob(task=task, train=joined(gold), dev=build.home_dev()[task], seed=SEED, epochs=10)
        job.progress = build.new_bar(f"memm {task}")
        memm = train_linear(job, for_entities if task_named(task).marks_spans else for_tags, local=True)
        for family, trained in {"baseline": fit("baseline", job), "hmm": fit("hmm", job), "memm": memm}.items():
            build.ship(f"{family}-{task}", trained, gold, {task: build.corpora.dev(task)}, recipe="classical")
