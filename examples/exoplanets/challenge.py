"""The challenge's six simulated sets of radial velocities, downloaded on first use."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from runners import ModelError
from tracker.datasets.downloads import PublicFile, fetch

SETS = range(1, 7)
SOURCE = (
    "https://raw.githubusercontent.com/EPRV3EvidenceChallenge/Inputs/"
    "88c9bbb18737f8a029cb900a190e8b7b7e3e7fb7/data/"
)
CREDIT = "Simulated by Nelson et al. 2020 (AJ 159, 73) for the EPRV3 Evidence Challenge (MIT)"
SHA256 = {
    "prior_bounds_0001.txt": "5809440f5fde12dafc7141b344e86616801f541f6ae5d21724215344e1de839e",
    "prior_bounds_0002.txt": "b2bafad98f5dbb68c344c53ef35c677b8d20bdfbc2b957befc70a1fe8aadb3cb",
    "prior_bounds_0003.txt": "7460d2141b2a3a64e806f11974ac9480208c82aec991a01262d183c5a99e0187",
    "prior_bounds_0004.txt": "22068b28be025083c465cf336f2e9b09a8b16d1ea924da30da1d4b778386201c",
    "prior_bounds_0005.txt": "da19c4b991dce4596601e159a28e9fc7af97e21c484b5ff5600addde22d47a2f",
    "prior_bounds_0006.txt": "6276892a40166a80e53db9e081edc336cfc5f4aa4faae91749a25beb1e90e7cb",
    "rvs_0001.txt": "057ac674852e10ada7df8c9cc59c66275e7bd0b6839704a2eebb988500050fa0",
    "rvs_0002.txt": "2317c9c7317247498e223b34943be72363fb263c93e0053952a5fbb7cd32f48e",
    "rvs_0003.txt": "a638e1be36ee7aca307909ac7e489e771f5187c9a8a2fcbb1b2e0a0ba99655ec",
    "rvs_0004.txt": "f590a7457fbf7d11a6c981701856129d6ec4adf420fc94388a6e697d5abde6e4",
    "rvs_0005.txt": "3a7fc6e1de3ca1ce2db22eba9ee2afcb285041ad9c877cd542a0f1ad5c147c1a",
    "rvs_0006.txt": "6f08083bba73f86dc7e1d016dbceaa503c0aa0440547a88a02ad695d72f02a0e",
}


def load(options: Mapping[str, Any]) -> pd.DataFrame:
    """The set that `number` names, in days and m/s.

    Its narrow period ranges are constant columns, so that they are part of a run's identity.
    """
    number = options.get("number")
    if type(number) is not int or number not in SETS:
        raise ModelError(f"Set `number` to one of 1 to 6 under [dataset], not {number!r}.")
    table = pd.DataFrame(
        np.loadtxt(_path(f"rvs_{number:04}.txt")), columns=["time", "velocity", "sigma"]
    )
    ranges = np.loadtxt(_path(f"prior_bounds_{number:04}.txt"), delimiter=",", usecols=(2, 3))
    for planet, (shortest, longest) in enumerate(ranges, 1):
        table[f"shortest_{planet}"], table[f"longest_{planet}"] = shortest, longest
    table.attrs.update(simulated=True, credit=CREDIT)
    return table


def narrow_ranges(data: pd.DataFrame, planets: int) -> list[tuple[float, float]]:
    """The shortest and longest period of each planet under the narrow priors."""
    row = data.iloc[0]
    return [(row[f"shortest_{k}"], row[f"longest_{k}"]) for k in range(1, planets + 1)]


def _path(name: str) -> Path:
    return fetch(PublicFile(f"eprv3/{name}", SOURCE + name, SHA256[name], CREDIT))
