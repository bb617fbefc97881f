"""Information criteria, on the usual scale of −2 ln L."""

import numpy as np


def information_criteria(
    max_log_likelihood: float, parameters: int, observations: int | None
) -> dict[str, float]:
    """AIC and, where the number of observations allows, AICc and BIC."""
    deviance = -2 * max_log_likelihood
    criteria = {
        "max_log_likelihood": max_log_likelihood,
        "parameters": parameters,
        "aic": deviance + 2 * parameters,
    }
    if observations:
        criteria["observations"] = observations
        criteria["bic"] = deviance + parameters * float(np.log(observations))
        if (spare := observations - parameters - 1) > 0:
            criteria["aicc"] = criteria["aic"] + 2 * parameters * (parameters + 1) / spare
    return criteria
