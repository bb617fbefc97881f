from scipy import stats

from runners import Model


def build(data, hypothesis, error_model, prior):
    y = data["y"].to_numpy()
    if hypothesis == "free":
        priors = {"mean": stats.norm(0, prior.get("scale", 1.0))}
        return Model(priors, lambda p: stats.norm.logpdf(y, p["mean"][:, None]).sum(1), observed=y)
    mean = {"zero": 0.0, "one": 1.0}[hypothesis]
    return Model({}, lambda p: stats.norm.logpdf(y, mean).sum(), observed=y)
