"""A sky's unit, frame and pixel ordering: as its header or the study states them."""

import re
from pathlib import Path
from typing import Any

from tracker.errors import TrackerError
from tracker.problem import Options

MICROKELVIN = {"K": 1e6, "mK": 1e3, "uK": 1.0}
_SPELLINGS = {
    "unit": {
        "K": r"k(elvin)?",
        "mK": r"(m|milli)k(elvin)?",
        "uK": r"(u|μ|mu|micro)k(elvin)?",
    },
    "frame": {
        "galactic": "g|galactic",
        "ecliptic": "e|ecliptic",
        "equatorial": "c|q|celestial|equatorial|icrs",
    },
    "ordering": {"ring": "ring", "nested": "nest(ed)?"},
}
_ORNAMENT = re.compile(r"[\s_,()\[\]{}]|cmb|thermodynamic")  # as in "K_CMB" or "mK, thermodynamic"


def stated(path: Path, options: Options, name: str, in_header: Any) -> str:
    """The value of `name` in the header or the study, which must not disagree."""

    def recognise(given: Any) -> str | None:
        text = _ORNAMENT.sub("", str(given).casefold())
        return next((k for k, v in _SPELLINGS[name].items() if re.fullmatch(v, text)), None)

    valid = ", ".join(f'"{value}"' for value in _SPELLINGS[name])
    from_header = recognise(in_header)
    if name not in options:
        if from_header is None:
            found = f"gives the {name} as '{in_header}'" if in_header else f"gives no {name}"
            raise TrackerError(
                f"The header of {path.name} {found}. Set `{name}` in [dataset] to one of {valid}."
            )
        return from_header
    from_study = recognise(options[name])
    if from_study is None:
        raise TrackerError(f"{name} must be one of {valid}, not {options[name]!r}.")
    if from_header not in (None, from_study):
        raise TrackerError(
            f"The study gives the {name} of {path.name} as {from_study}, but its header says "
            f"'{in_header}'. Remove `{name}` from [dataset], or correct the header."
        )
    return from_study
