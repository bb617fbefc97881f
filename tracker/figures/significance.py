"""The histogram of a significance test, as in Land & Magueijo's Figure 2."""

from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure

from tracker import style


def draw(result: Mapping[str, Any]) -> Figure:
    """One panel for each dataset of a test, as stored."""
    histograms, title = result["histograms"], result["title"]
    columns = min(len(histograms), 2)
    rows = -(-len(histograms) // columns)
    figure = style.new_figure(1.8 + 4.6 * columns, 1 + 3 * rows)
    for number, histogram in enumerate(histograms, start=1):
        axes = figure.add_subplot(rows, columns, number)
        axes.stairs(histogram["counts"], histogram["edges"], fill=True)
        axes.axvline(histogram["observed"], color=style.COLOURS[1], linestyle="--")
        axes.set(xlabel="H_f, the gain in maximum ln L", ylabel="simulations")
        axes.set_title(f"{histogram['dataset']}\n{histogram['summary']}".strip(), fontsize=10)
    figure.suptitle(title)
    return figure
