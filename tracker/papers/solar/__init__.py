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
    designs={"next-cycle": deferred("solar.designs:next_cycle")},
    diagnostics={
        "fits": deferred("solar.fits:best_fits", "Best fits, with their posterior errors."),
        "history": deferred("solar.history:table", "Flux predicted from past sunspot numbers."),
    },
    figures={
        "fits": deferred("solar.figures:fits", "The data, with fitted laws and residuals."),
        "history": deferred("solar.figures:history", "Flux predicted from past sunspot numbers."),
    },
)
