"""Interchangeable Gaussian lines in a spectrum. Lengths are in pixels, and fluxes in noises."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import special, stats

from benchmarks.generated.base import Draft, count, disguised, pick, span, spans
from benchmarks.generated.linear import log_gain, log_noise
from benchmarks.generated.quadrature import compare, gauss, midpoints
from benchmarks.parts import log_normal, uniform
from runners import Model
from runners.arrays import Array, Parameters, log_sum_exp


def lines(rng: Generator, fineness: int) -> Draft:
    """Three quarters are `_separate`, and the rest `_faint`. A third are ordered by a constraint.

    Pixels are 0.001 to 1,000 wide, and start up to 10⁴ of them from zero. The noise is known, 0.001
    to 1,000. A line's strength is its signal-to-noise ratio over the whole spectrum.
    """
    return pick(rng, _separate, _separate, _separate, _faint)(rng, fineness)


def _profile(size: int, centre: Array, width: Array | float) -> Array:
    """Of unit height, with pixels along a new last axis. The floor avoids slow underflows."""
    z = (np.arange(size) - centre[..., None]) / np.asarray(width)[..., None]
    return np.exp(np.maximum(-0.5 * z * z, -100))


def _height(strength: Array, width: Array | float) -> Array:
    return strength / np.sqrt(np.sqrt(np.pi) * width)


def _observe(
    rng: Generator,
    y: Array,
    number: int,
    height: Callable[[float], Any],
    widths: tuple[float, float],
    level_sd: float,
) -> tuple[str, Callable[[], Model], float]:
    """Puts a spectrum into random units. Gives words, a builder, and ln L of a zero spectrum."""
    size, pixel, noise = len(y), span(rng, 1e-3, 1e3), span(rng, 1e-3, 1e3)
    origin, ordered = pixel * pick(rng, 0, span(rng, 1, 1e4)), rng.random() < 1 / 3 and number > 1
    each = {"centre": uniform(origin, origin + pixel * (size - 1)), "height": height(noise)}
    if widths[0] < widths[1]:
        each["width"] = stats.loguniform(pixel * widths[0], pixel * widths[1])
    priors = {f"{name}{k}": each[name] for k in range(number) for name in each}
    if level_sd:
        priors["level"] = stats.norm(0, noise * level_sd)
    flux = noise * y

    def log_likelihood(p: Parameters) -> Array:
        residual = flux - p["level"][:, None] if level_sd else flux
        for k in range(number):
            width = p[f"width{k}"] / pixel if "width" in each else widths[0]
            shape = _profile(size, (p[f"centre{k}"] - origin) / pixel, width)
            residual = residual - p[f"height{k}"][:, None] * shape
        return log_noise(residual, noise)

    centres = [f"centre{k}" for k in range(number)] * ordered
    words = f"{size} pixels" + ", free widths" * ("width" in each) + ", free level" * (level_sd > 0)
    build = disguised(rng, priors, log_likelihood, flux, centres)
    return words + ", ordered" * ordered, build, float(log_noise(flux, noise))


def _separate(rng: Generator, fineness: int) -> Draft:
    """1 to 5 lines of strength 13 to 100, at least 20 pixels apart among up to 150.

    Widths are 1 to 1.8, known or free from 0.6 to 3. Heights are uniform up to 1.5 to 30 times
    the highest. Half have a free level. No line can be spared and none overlap, so given the
    level Z is n! times a product over lines: heights exactly, and the rest by quadrature.
    """
    number, free = pick(rng, 1, 2, 3, 3, 4, 4, 5, 5), pick(rng, True, False)
    size = int(rng.integers(20 * number + 20, 151))
    centres = np.sort(rng.uniform(0, size - 1 - 20 * number, number)) + 10 + 20 * np.arange(number)
    widths = spans(rng, 1, 1.8, number) if free else np.full(number, span(rng, 1, 1.8))
    strengths, level_sd = spans(rng, 13, 100, number), pick(rng, 0, span(rng, 1, 100))
    heights, level = _height(strengths, widths), rng.normal(0, level_sd)
    y = rng.normal(level + heights @ _profile(size, centres, widths))
    highest = heights.max() * span(rng, 1.5, 30)
    limits = (0.6, 3.0) if free else (widths[0], widths[0])

    def line_gain(k: int, levels: Array, order: int) -> Array:
        reach = 10 * np.sqrt(2) / strengths[k]  # Ten deviations, of ln width or centre / width
        centre, log_weights = gauss(
            centres[k] - widths[k] * reach, centres[k] + widths[k] * reach, order
        )
        log_widths, log_masses = np.log(widths[k : k + 1]), np.zeros(1)
        if free:
            ends = np.clip(log_widths + np.array([-reach, reach]), *np.log(limits))
            log_widths, log_masses = gauss(ends[0], ends[1], order)
            log_masses = log_masses - np.log(np.log(limits[1] / limits[0]))
        shapes = _profile(size, centre[:, None], np.exp(log_widths)).reshape(-1, size)
        norm = np.linalg.norm(shapes, axis=1)
        z = (y - levels[:, None]) @ shapes.T / norm
        mass = special.ndtr(highest * norm - z) - special.ndtr(-z)
        terms = z * z / 2 + np.log(mass * np.sqrt(2 * np.pi) / (highest * norm * (size - 1)))
        return log_sum_exp(terms + (log_weights[:, None] + log_masses).ravel(), axis=1)

    def gain(order: int) -> Array:
        levels, terms = np.zeros(1), np.zeros(1)
        if level_sd:
            levels, terms = midpoints(level - 14 / size**0.5, level + 14 / size**0.5, order)
            terms += log_normal(levels, 0, level_sd) + levels * y.sum() - size * levels**2 / 2
        terms = terms + sum(line_gain(k, levels, order) for k in range(number))
        return log_sum_exp(terms) + math.lgamma(number + 1)

    words, build, empty = _observe(
        rng, y, number, lambda unit: uniform(0, unit * highest), limits, level_sd
    )
    truth = compare(empty + gain(40 * fineness), empty + gain(56 * fineness))
    return Draft(f"{number} separate, weakest {strengths.min():.0f}, {words}", build, truth)


def _faint(rng: Generator, fineness: int) -> Draft:
    """1 to 3 lines of strength 1 to 8, anywhere, so that one may be spare or blend with another.

    The width is known, and the 40 to 120 pixels span 10 to 100 widths, or 10 to 16 for three
    lines. Heights are normal, of either sign, and integrate exactly; centres by quadrature.
    """
    number, size = pick(rng, 1, 2, 2, 3), count(rng, 40, 120)
    width = size / span(rng, 10, 16 if number == 3 else min(size, 100))
    strengths = spans(rng, 1, 8, number)
    heights = _height(strengths, width) * rng.choice([-1, 1], number)
    y = rng.normal(heights @ _profile(size, rng.uniform(0, size - 1, number), width))
    height_sd = np.abs(heights).max() * span(rng, 0.7, 5)

    def gain(nodes_a_width: int) -> Array:
        centres, log_weights = gauss(0, size - 1, int(fineness * nodes_a_width * size / width))
        shapes = height_sd * _profile(size, centres, width)
        gram, projections = shapes @ shapes.T, shapes @ y
        others, totals = np.ix_(*[np.arange(len(centres))] * (number - 1)), []
        for first in range(len(centres)):
            at: list[Any] = [first, *others]
            terms = log_gain([[gram[i, j] for j in at] for i in at], [projections[i] for i in at])
            totals.append(log_sum_exp(terms + sum(log_weights[i] for i in at)))
        return log_sum_exp(np.array(totals)) - number * np.log(size - 1)

    words, build, empty = _observe(
        rng, y, number, lambda unit: stats.norm(0, unit * height_sd), (width, width), 0
    )
    truth = compare(empty + gain(10), empty + gain(14))
    return Draft(f"{number} faint, strongest {strengths.max():.1f}, {words}", build, truth)
