"""A study whose models have no parameter, so that each ln Z is just the number that it reads."""

from pathlib import Path
from textwrap import dedent

STUDY = 'name = "mine"\nproblem = "models.py:build"\nhypotheses = ["a", "b"]\n'
QUICK = "[sampler]\nprecision = 0.1\nparticles = 200\nchain_megabytes = 0.5\n"
HEAD = '''\
import json, os
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
from scipy import stats

from runners import Model
from tracker import Problem

HERE = Path(__file__).parent


def unseen(path):
    """A number from a file that C++ opens."""
    return float(pyarrow.OSFile(str(path)).read())


def constant(value):
    return Model({}, lambda p: value, observed=[0.0])

'''


class Folder:
    """Works on the current folder, wherever a test has moved to."""

    def __init__(self, cli):
        self.cli = cli

    def write(self, name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(dedent(str(text)), encoding="utf-8")
        return self

    def edit(self, name, old, new):
        text = Path(name).read_text(encoding="utf-8")
        assert old in text
        return self.write(name, text.replace(old, new))

    def study(self, code, tables=""):
        return self.write("models.py", HEAD + dedent(code)).write("study.toml", STUDY + tables)

    def reading(self, expression, setup="", tables=""):
        """Model a's ln Z is the expression, and b's is 0."""
        build = "def build(data, hypothesis, error_model, prior):\n"
        body = f'    return constant(({expression}) if hypothesis == "a" else 0.0)\n'
        return self.study(f"{dedent(setup)}\n{build}{body}", tables)

    def run(self, *options):
        """How many runs had to be made."""
        printed = self.cli("run", "study.toml", "-j1", *options)
        assert printed.code == 0, printed.err
        return int(printed.err.partition(" to run")[0].rpartition(" ")[2])

    def table(self, study="study.toml"):
        printed = self.cli("table", study, "-f", "json")
        return {} if printed.code else {row["hypothesis"]: row["log_z"] for row in printed.json}
