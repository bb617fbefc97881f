"""A forecast's distributions of ln B, a panel for each rival (Cameron & Pettitt, Figure 10)."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

from matplotlib.figure import Figure

from tracker.style import COLOURS, GREY, new_figure

_PANELS_ACROSS = 3


def draw(result: Mapping[str, Any]) -> Figure:
    """`result` is a forecast's, as stored."""
    rows = {(row["b"], row["design"]): row for row in result["table"]}
    rivals, designs = (list(dict.fromkeys(names)) for names in zip(*rows, strict=True))
    looks = dict(zip(designs, zip(cycle(COLOURS), cycle(["-", "--", ":"])), strict=False))
    across, down = min(len(rivals), _PANELS_ACROSS), -(-len(rivals) // _PANELS_ACROSS)
    figure = new_figure(2 + 4.2 * across, 0.4 + 3.8 * down)
    for place, rival in enumerate(rivals, start=1):
        axes = figure.add_subplot(down, across, place)
        shown = [histogram for histogram in result["histograms"] if histogram["b"] == rival]
        for histogram in shown:
            name = histogram["design"]
            colour, dashes = looks[name]
            label = f"{name}: {rows[rival, name]['decisive']:.0%} decisive"
            axes.stairs(
                histogram["density"],
                histogram["edges"],
                color=colour,
                ls=dashes,
                lw=1.6,
                label=label,
            )
        if not shown:
            axes.set_title("unreliable", loc="right", color=GREY)
        axes.axvline(0, color="black", lw=0.8)
        axes.axvline(
            result["threshold"], color=GREY, lw=1, label=f"ln B = {result['threshold']:.3g}"
        )
        axes.set(xlabel="ln B from the new data", ylabel="probability density")
        axes.set_title(f"against {rival} (ln B now {rows[rival, designs[0]]['current']:+.2f})")
        axes.legend(frameon=False, fontsize=9)
    figure.suptitle(f"If {result['a']} is true")
    return figure
