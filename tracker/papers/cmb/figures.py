"""The paper's Figure 1: where a multipole's power gathers in one m, and in which."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure

from runners.arrays import Array
from runners.problems.cmb.sky import Sky
from runners.problems.cmb.statistics import order_statistics
from tracker import style
from tracker.papers.cmb.stored import chosen_multipoles, stored_skies
from tracker.problem import Options
from tracker.queries import StudyView


def power_ratio(view: StudyView, options: Options) -> Figure:
    name, sky = next(iter(stored_skies(view, options).items()))
    multipoles = chosen_multipoles(sky, options, sky.multipoles[:2])
    figure = style.new_figure(4.8 * len(multipoles), 5.6)
    panels = figure.subplots(
        2, len(multipoles), squeeze=False, subplot_kw={"projection": "mollweide"}
    )
    for ell, (above, below) in zip(multipoles, panels.T, strict=True):
        _draw(figure, above, below, sky.only([ell]))
    figure.suptitle(f"{name}: Galactic coordinates; ★ the axis of r_l, ● its runner-up")
    return figure


def _draw(figure: Figure, above: Axes, below: Axes, single: Sky) -> None:
    (ell,) = single.multipoles
    longitude, latitude = np.meshgrid(
        np.linspace(-179.75, 179.75, 720), np.linspace(-89.75, 89.75, 360)
    )
    shares = single.shares(longitude.ravel(), latitude.ravel())[0].reshape(-1, *longitude.shape)
    where = _on_map(longitude, latitude)
    ratio = above.pcolormesh(*where, shares.max(axis=0), cmap=style.SEQUENTIAL, rasterized=True)
    figure.colorbar(ratio, ax=above, shrink=0.7, label="share of the power, R")
    colours = [colour for colour in style.COLOURS if colour != "#000000"]
    order = below.pcolormesh(
        *where,
        shares.argmax(axis=0),
        cmap=ListedColormap(colours[: ell + 1]) if ell < len(colours) else colormaps["cividis"],
        norm=Normalize(-0.5, ell + 0.5),
        rasterized=True,
    )
    figure.colorbar(order, ax=below, shrink=0.7, label="strongest m", ticks=range(ell + 1))
    peaks = list(order_statistics(single, ell).items())
    above.set_title(f"l = {ell}: m = {peaks[0][0]} leads m = {peaks[1][0]}")
    for axes in (above, below):
        for (_, peak), marker, size in zip(peaks, "*o", (130, 35), strict=False):
            ends = _on_map(peak.longitude + np.array([0, 180]), peak.latitude * np.array([1, -1]))
            axes.scatter(*ends, s=size, c="white", marker=marker, edgecolors="black", zorder=3)
        ticks = np.arange(-120, 121, 60)
        axes.set_xticks(np.radians(ticks), [f"{-tick}°".replace("-", "−") for tick in ticks])
        axes.set_yticks(np.radians(np.arange(-60, 61, 30)))
        axes.tick_params(labelsize=8)
        axes.tick_params(axis="x", labelcolor="white")
        axes.grid(color="white", alpha=0.3, linewidth=0.5)


def _on_map(longitude: Array, latitude: Array) -> tuple[Array, Array]:
    """Longitude grows to the left, as on the sky."""
    return np.radians((180 - longitude) % 360 - 180), np.radians(latitude)
