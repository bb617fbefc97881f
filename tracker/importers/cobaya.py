"""cobaya's chains, with ln Z where it has run PolyChord."""

import glob
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from runners.given import weighted
from runners.result import Estimate
from tracker.importers.chains import burn_in
from tracker.importers.foreign import (
    ForeignResult,
    Unfinished,
    checked,
    whole_lines,
    with_sampled,
)

_BOOKKEEPING = re.compile(r"(minuslogprior|chi2)(__.*)?|weight|minuslogpost")


def read_cobaya(root: str) -> ForeignResult:
    chains = [
        path
        for path in sorted(Path(root).parent.iterdir())
        if re.fullmatch(re.escape(Path(root).name) + r"\.\d+\.txt", path.name)
    ]
    files = checked(*chains, Path(f"{root}.updated.yaml"))
    for path in chains:
        if whole_lines(path) < 2:
            raise Unfinished(path, "it has no draws")
    info, stated = _yaml(files[-1]), {}
    ((method, options),) = info["sampler"].items()
    if method == "polychord":
        files += checked(Path(f"{root}.logZ"))
        whole_lines(files[-1])
        evidence = _yaml(files[-1])
        stated["nested"] = Estimate(float(evidence["logZ"]), float(evidence["logZstd"]))
    checkpoint = Path(f"{root}.checkpoint")
    state = _yaml(checkpoint)["sampler"][method] if checkpoint.is_file() else {}
    if state.get("converged", "true").lower() != "true":
        raise Unfinished(checkpoint, "it says that the chains have not converged")
    # anesthetic has GetDist load the YAML, and that would run any Python in it.
    tables = [_table(path) for path in chains]
    table = pd.concat(tables)
    columns = {str(name): table[name].to_numpy(float) for name in table}
    weights, log_likelihood = columns["weight"].copy(), -columns["chi2"] / 2
    log_posterior = log_likelihood - columns["minuslogprior"]
    # cobaya copies its table from PolyChord's own, which shows how much there should be.
    for raw in Path(root).parent.glob(f"*polychord*/{glob.escape(Path(root).name)}.txt"):
        whole = np.loadtxt(checked(raw)[0], usecols=0)
        if stated and weights.sum() / weights.max() < 0.999 * whole.sum() / whole.max():
            raise Unfinished(chains[0], f"it lacks some of the weight that {raw} has")
    if (temperature := float(options.get("temperature", 1))) != 1:
        weights *= np.exp((1 - 1 / temperature) * (log_posterior - log_posterior.max()))
    ends = np.cumsum([len(each) for each in tables])
    for rows in () if stated else np.split(np.arange(len(table)), ends[:-1]):
        weights[rows[: burn_in(log_posterior[rows])]] = 0
    own = {name: values for name, values in columns.items() if not _BOOKKEEPING.fullmatch(name)}
    sampled = [name for name in own if "prior" in (info["params"].get(name) or ())]
    samples = with_sampled(weighted(own, weights, log_likelihood), sampled)
    return ForeignResult("cobaya", info.get("version", ""), method, samples, stated, files)


def _table(path: Path) -> pd.DataFrame:
    with path.open(encoding="utf-8") as file:
        names = file.readline().removeprefix("#").split()
        return pd.DataFrame(np.loadtxt(file, ndmin=2), columns=names)


def _yaml(path: Path) -> Any:
    """Every value as text, whatever its tag."""
    return yaml.load(path.read_bytes(), yaml.BaseLoader)
