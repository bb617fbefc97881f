from textwrap import dedent

import pytest

from tracker.studies import load_study, plan

STUDY = """
name = "mine"
problem = "models.py:build"
hypotheses = ["flat", "line"]

[dataset]
path = "data.csv"
"""
MODELS = """
from scipy import stats
from runners import Model

def build(data, hypothesis, error_model, prior):
    x, y = data["x"].to_numpy(), data["y"].to_numpy()
    priors = {"offset": stats.norm(0, 2)}
    if hypothesis == "line":
        priors["slope"] = stats.norm(0, prior.get("slope_scale", 1.0))

    def log_likelihood(p):
        mean = p["offset"][:, None] + (p["slope"][:, None] * x if "slope" in p else 0)
        return stats.norm.logpdf(y, mean).sum(axis=1)

    return Model(priors=priors, log_likelihood=log_likelihood)
"""
DATA = "x,y\n-1,0.25\n0,1.5\n1,2.25\n"


class Project:
    """A folder with a small working study, to be edited."""

    def __init__(self, folder):
        self.folder = folder
        self.write("study.toml", STUDY).write("models.py", MODELS).write("data.csv", DATA)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(dedent(text), encoding="utf-8")
        return self

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        return self.write(name, text.replace(old, new))

    def add(self, tables):
        return self.edit("study.toml", "[dataset]", f"{tables}\n[dataset]")

    def study(self):
        return load_study(self.folder / "study.toml")

    def plan(self):
        return plan(self.study())

    def keys(self):
        return [specification.key for specification in self.plan()]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def other_project(tmp_path):
    return Project(tmp_path / "elsewhere")
