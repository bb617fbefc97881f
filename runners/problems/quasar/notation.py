"""The names of the hypotheses, error groups and error models."""

import itertools
import re

from runners.errors import ModelError

HYPOTHESES = ("null", "monopole", "dipole")
GROUP_NAMES = {"keck_lc": "Keck LC", "keck_hc": "Keck HC", "vlt": "VLT"}
GROUPS = tuple(GROUP_NAMES)
FORM_NAMES = ("A", "A0", "B", "B0", "C", "C0", "D", "D0")
ERROR_MODELS = tuple(
    sorted(
        ("".join(forms) for forms in itertools.product(FORM_NAMES, repeat=len(GROUPS))),
        # Those with one form throughout come first, where a message lists a few.
        key=lambda name: len(set(re.findall("[A-D]0?", name))),
    )
)


def parse_error_model(name: str) -> dict[str, str]:
    """Group → error form: "CA0D" gives Keck LC form C, Keck HC form A0 and the VLT form D."""
    match = re.fullmatch("([A-D]0?)" * len(GROUPS), name)
    if not match:
        raise ModelError(
            f"Unknown error model '{name}'. Write one of {', '.join(FORM_NAMES)} for each of "
            "Keck LC, Keck HC and the VLT, in that order, as in AAA, A0A0A0 or CAD."
        )
    return dict(zip(GROUPS, match.groups(), strict=True))
