"""Which edits provably cannot affect the model "flat"."""

from textwrap import dedent

import pytest

from tracker.studies import find_source

BUILD = "def build(data, hypothesis, error_model, prior):\n"
BRANCHES = BUILD + "    if hypothesis == 'line':\n        return X\n    return 0\n"
TABLE = "def f(): return 0\ndef g(): return X\nT = {'flat': f, 'line': g}\n" + BUILD


def hashes(project, code, name="build"):
    """Those of the code with 1 and with 2 for X. A line of dashes starts helpers.py."""
    for value in "12":
        model, _, helpers = dedent(code).replace("X", value).partition("---\n")
        project.write("models.py", model).write("helpers.py", helpers)
        yield find_source(f"models.py:{name}", project.folder).code_hash("flat", "plain")


@pytest.mark.parametrize(
    "code",
    [
        BRANCHES,
        BUILD + "    if hypothesis == 'flat':\n        return 0\n    return X",
        BUILD + "    return X if error_model in ('a', 'b') or hypothesis.startswith('l') else 0",
        BUILD + "    if hypothesis != 'flat' and data:\n        return X",
        BUILD + "    match hypothesis:\n        case 'a' | 'b': return X\n        case _: return 0",
        BUILD + "    def line(): return X\n    return line if hypothesis == 'line' else 0",
        "from scipy import stats\n"
        + BUILD
        + "    return {'flat': 0, 'a': stats.norm(X)}[hypothesis]",
        TABLE + "    return T[hypothesis]()",
        "WIDTH = X\n" + BRANCHES.replace("X", "WIDTH"),
        "def unused(): return X\n" + BUILD + "    return 0",
        "import math as mathX\n" + BUILD + "    return 0",
        BUILD + "    return 0\nif __name__ == '__main__':\n    print(vars(), build(X))",
        "from helpers import f, g\n" + BUILD + "    return f()\n---\nf = lambda: 0\ng = lambda: X",
    ],
)
def test_an_edit_out_of_reach_keeps_the_hash(project, code):
    assert len(set(hashes(project, code))) == 1


@pytest.mark.parametrize(
    "code",
    [
        BRANCHES.replace("'line'", "'flat'"),
        BRANCHES.replace("    if", "    hypothesis = 'line'\n    if"),
        BRANCHES.replace("    if", "    for hypothesis in ['line']: pass\n    if"),
        BRANCHES.replace("return 0", "return build(data, 'line', '', prior)"),
        BRANCHES.replace("return X", "global aX"),
        BRANCHES.replace("hypothesis ==", "data or hypothesis =="),
        "swap = lambda f: lambda d, h, e, p: f(d, 'line', e, p)\n@swap\n" + BRANCHES,
        BRANCHES + "inner = build\nbuild = lambda d, h, e, p: inner(d, 'line', e, p)",
        BUILD
        + "    def f(hypothesis): return X if hypothesis == 'line' else 0\n    return f('line')",
        TABLE + "    return T[hypothesis]() + T['line']()",
        TABLE + "    return T[hypothesis]() + len(T)",
        "def f_flat(): return X\n" + BUILD + "    return globals()['f_' + hypothesis]()",
        "import helpers\n"
        + BUILD
        + "    return getattr(helpers, 'f' + '_')()\n---\nf_ = lambda: X",
        "import helpers\n" + BUILD + "    return helpers.f()\n---\ndef f(): return X",
        "from helpers import *\n" + BUILD + "    return f()\n---\ndef f(): return X",
        "from helpers import f as g\n" + BUILD + "    return g()\n---\ndef f(): return X",
        "import helpers\n" + BUILD + "    return 0\n---\nimport numpy\nnumpy.random.seed(X)",
        "import helpers\n" + BUILD + "    return helpers.z\n---\ndef __getattr__(n): return X",
        "ALL = []\n@ALL.append\ndef f(): return X\n" + BUILD + "    return ALL[0]()",
        "ALL = []\ndef f(a=ALL.append(X)): pass\n" + BUILD + "    return ALL[0]",
        "cut = X\n" + BUILD + "    return data.query('x < @cut')",
        "import jaxX\n" + BUILD + "    return 0",
        "class A:\n    def __call__(self): return X\n" + BUILD + "    return A()()",
    ],
)
def test_an_edit_that_may_be_within_reach_changes_the_hash(project, code):
    assert len(set(hashes(project, code))) == 2


def test_a_problems_figures_and_names_are_no_part_of_a_model(project):
    code = "from tracker import Problem\ndef draw(): return X\nNAMES = ['flat', 'X']\n" + BRANCHES
    problem = "P = Problem(build, hypotheses=NAMES, figures={'f': draw})"
    assert len(set(hashes(project, code + problem, "P"))) == 1
    assert len(set(hashes(project, code + "P = Problem(build, load=draw)", "P"))) == 2
    reused = "\ndef other(): return P.build(None, 'line', '', {})\nother()"
    assert len(set(hashes(project, code + problem + reused, "P"))) == 2
