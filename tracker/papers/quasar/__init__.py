"""Cameron & Pettitt's reanalysis of the evidence for a varying fine-structure constant."""

from runners.problems.quasar import HYPOTHESES, build
from runners.problems.quasar.notation import ERROR_MODELS
from tracker.papers.deferred import deferred
from tracker.papers.quasar.published import PUBLISHED
from tracker.problem import Problem

PROBLEM = Problem(
    build,
    version="1",
    hypotheses=HYPOTHESES,
    error_models=ERROR_MODELS,
    load=deferred("quasar.catalogue:load"),
    datasets={
        "king2012": deferred("quasar.catalogue:king2012"),
        "simulated": deferred("quasar.catalogue:simulated"),
    },
    published=PUBLISHED,
)
