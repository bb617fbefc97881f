"""After any edits, no command gives a value that an empty workspace would not give.

The models have no parameter, so that value is known exactly from the present files.
"""

import itertools
import math
import os
import random
import re
import shutil
from pathlib import Path

import pytest

import tracker

CODE = """
    import sys
    from helpers import SHARED

    sys.path.insert(0, str(HERE.parent / "lib"))
    import physics

    def spare():
        return {spare}

    def build(data, hypothesis, error_model, prior):
        total = data["y"].sum() + data.attrs["offset"][500] + SHARED
        total += physics.TERMS.setdefault("first", {{hypothesis: physics.TERMS[0]}})[hypothesis]
        if (optional := HERE.parent / "optional.txt").exists():
            total += float(optional.read_text())
        if hypothesis == "a":
            total += {branch_a} + float((HERE / "seen.txt").read_text()) + prior.get("k", 0)
        else:
            total += {branch_b} + unseen(HERE / "tables/unseen.txt") + int(os.environ["SHIFT"])
        return Model(
            {{}},
            lambda p: total,
            observed=[0.0],
            pointwise=lambda p: np.full((1, 1), total),
            simulate=lambda draw, rng: data.assign(y=rng.normal(size=len(data))),
        )

    def load(path, options):
        table = pd.read_csv(path)
        table.attrs["offset"] = np.loadtxt(path.with_name("offset.txt"))
        return table

    PROBLEM = Problem(build, load=load)
"""
# Each part has its own power of two, so that any stale one shows in the sum.
PARTS = ("y", "offset", "shared", "branch_a", "branch_b", "seen", "unseen", "shift", "k", "spare")
PARTS += ("module", "optional")
OF_A, OF_B = ("branch_a", "seen", "k"), ("branch_b", "unseen", "shift")


def write(here, monkeypatch, state):
    v = {name: 2**place * state[name] for place, name in enumerate(PARTS)}
    tables = f'[dataset]\npath = "data.csv"\n[priors.default]\nk = {v["k"]}\n'
    here.study(CODE.format(**v), tables).edit("study.toml", ":build", ":PROBLEM")
    here.write("helpers.py", f"SHARED = {v['shared']}").write("data.csv", f"y\n{v['y']}\n0\n")
    here.write("offset.txt", "0\n" * 500 + f"{v['offset']}\n" + "0\n" * 501)
    here.write("seen.txt", v["seen"]).write("tables/unseen.txt", v["unseen"])
    here.write("../lib/physics.py", "from terms import TERMS")
    here.write("../lib/terms.py", f"TERMS = {{0: {v['module']}}}")
    Path("../optional.txt").unlink(missing_ok=True)
    if v["optional"]:
        here.write("../optional.txt", v["optional"])
    monkeypatch.setenv("SHIFT", str(v["shift"]))
    common = v["y"] + v["offset"] + v["shared"] + v["module"] + v["optional"]
    return {"a": common + sum(v[n] for n in OF_A), "b": common + sum(v[n] for n in OF_B)}


def answers(here, study, truth, thorough):
    """(what a command gave, what it should give), for each command that gave anything."""
    difference = truth["a"] - truth["b"]
    yield from ((value, truth[name]) for name, value in here.table(study).items())
    asks = [
        ("verdict {} a b", lambda out: out["log_bayes_factor"], difference),
        ("verdict {} a b --fit-ratio", lambda out: out["log_fit_ratio"], difference),
        ("table {} --average", lambda out: out[0]["log_z"] - truth[out[0]["hypothesis"]], 0),
    ]
    if thorough:
        at_one = difference - (truth["a"] & 2 ** PARTS.index("k")) + 1
        asks += [
            ("sweep {} a b --vary k=1 -j1", lambda out: out[0]["log_bayes_factor"], at_one),
            ("significance {} a b -n 2 -j1", lambda out: out[0]["H_f"], difference),
            ("forecast {} a b -n 20", lambda out: out[0]["current"], difference),
            (
                "diagnose {} a --only observations",
                lambda out: -out["observations"][0]["change"],
                truth["a"],
            ),
        ]
    for command, pick, expected in asks:
        if (printed := here.cli(*command.format(study).split(), "-f", "json")).code == 0:
            yield pick(printed.json), expected
    if thorough and here.cli("report", study, "-o", "report.html").code == 0:
        page = Path("report.html").read_text(encoding="utf-8")
        for value, first in re.findall(r"ln B = (\S+) ± \S+ for (\w) over", page):
            yield float(value), difference if first == "a" else -difference
    try:
        yield tracker.verdict(study, "a", "b")["log_bayes_factor"][0], difference
    except tracker.TrackerError:
        return


@pytest.mark.parametrize(
    ("seed", "steps", "thorough"),
    [
        (0, 3, False),
        *(pytest.param(seed, 18, False, marks=pytest.mark.slow) for seed in (1, 2)),
        pytest.param(3, 6, True, marks=pytest.mark.slow),
    ],
)
def test_no_command_gives_a_stale_value(here, monkeypatch, tmp_path, seed, steps, thorough):
    rng, states = random.Random(seed), [dict.fromkeys(PARTS, 0)]
    parts = itertools.cycle(rng.sample(PARTS, len(PARTS)))  # Each gets its turn.
    if seed % 2:
        monkeypatch.setenv("TRACKER_HOME", str(tmp_path / "home"))
    write(here, monkeypatch, states[0])
    here.run()
    for step in range(steps):
        action, state = rng.choice(["edit", "edit", "edit", "revert", "move", "copy"]), states[-1]
        if action in ("move", "copy"):
            move = shutil.move if action == "move" else shutil.copytree
            os.chdir(move(Path.cwd(), tmp_path / f"study{step}"))
        if action == "revert":
            state = rng.choice(states)
        elif action == "edit" or rng.random() < 0.5:
            state = state | {(part := next(parts)): 1 - state[part]}
        states.append(state)
        truth = write(here, monkeypatch, state)
        if has_run := rng.random() < 0.6 or step == steps - 1:
            here.run()
        given = list(answers(here, rng.choice(["mine", "study.toml"]), truth, thorough))
        for value, expected in given:
            assert math.isclose(value, expected, abs_tol=1e-3), (step, action, state)
        if has_run:  # To refuse everything is no way to pass.
            assert len(given) >= (11 if thorough else 6)
