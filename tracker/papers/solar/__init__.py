"""Johnson's comparison of laws between the 10.7 cm solar flux and the sunspot number."""

from runners.problems.solar import ERROR_MODELS, HYPOTHESES, build
from tracker.papers.deferred import deferred
from tracker.problem import Problem

PROBLEM = Problem(
    build,
    version="1",
    hypotheses=HYPOTHESES,
    error_models=ERROR_MODELS,
    load=deferred("solar.series:load"),
    datasets={"penticton": deferred("solar.series:penticton")},
)
