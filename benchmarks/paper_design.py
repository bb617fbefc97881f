"""The scatter of the quasar paper's own sampler design, beside its published values' misses."""

import argparse

from benchmarks.known import QUASAR, quasar
from benchmarks.markdown import print_table
from benchmarks.trials import trials

CELLS = [
    ("null", "A0A0A0"),
    ("dipole", "AAA"),
    ("null", "BBB"),
    ("null", "C0C0C0"),
    ("dipole", "CAA"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=8)
    seeds = range(1, parser.parse_args().seeds + 1)
    rows = []
    for hypothesis, error_model in CELLS:
        known = quasar(error_model, hypothesis)
        runs = trials(known, seeds, -1, preset="paper")
        published = QUASAR.published["king2012", hypothesis, error_model]
        rows.append(
            {
                "cell": f"{hypothesis}/{error_model}",
                "mean miss": f"{runs['miss'].mean():+.2f}",
                "scatter": f"{runs['miss'].std():.2f}",
                "stated error": f"{runs['error'].mean():.2f}",
                "published miss": f"{published - known.log_z:+.2f}",
            }
        )
    print_table(rows)


if __name__ == "__main__":
    main()
