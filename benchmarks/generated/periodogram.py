"""The evidence of sinusoids in unit noise, on an even grid of frequencies.

On such a grid every sum over the data is an entry of a table, made by one matrix product. Each
value is a gain: ln Z less ln L with no signal and a level of zero.
"""

from heapq import heappop, heappush
from typing import Any

import numpy as np
from scipy import special

from benchmarks.generated.linear import log_gain
from benchmarks.generated.quadrature import NEGLIGIBLE
from runners.arrays import Array, log_sum_exp

BLOCK = 8192  # Frequencies at a time, to stay in the cache
STARTS = 4  # The fewest peaks of one sinusoid from which pairs are sought
MOST_PAIRS = 2e8  # A flood fill gives up after some ten seconds.
RIDGE_STEPS = 15  # To a step of the grid. Odd, so that the two share their cells' edges.


def _fourier(t: Array, values: Array, first: float, step: float, size: int) -> Array:
    """Σ values × exp(2πi f t) at f = first + k × step."""
    side = int(np.sqrt(size)) + 1
    coarse = np.exp(2j * np.pi * np.outer(first + step * side * np.arange(side), t))
    return ((coarse * values) @ np.exp(2j * np.pi * step * np.outer(t, np.arange(side)))).ravel()


def _block(plus: Array, minus: Any, a: Array, b: Array, sd: float) -> list[list[Array]]:
    """Products of (cos, sin) at one frequency with those at another, less the level's part.

    `plus` and `minus` are the window at their sum and difference; `a` and `b` are `_level` at each.
    """
    both, apart = (plus + minus) * (sd**2 / 2), (plus - minus) * (sd**2 / 2)
    a, b = sd * a, sd * b
    return [
        [both.real - a.real * b.real, apart.imag - a.real * b.imag],
        [both.imag - a.imag * b.real, -apart.real - a.imag * b.imag],
    ]


class Periodogram:
    """The level has a normal prior of deviation `level_sd`, and is integrated out throughout."""

    def __init__(self, t: Array, y: Array, frequencies: Array, level_sd: float) -> None:
        self.frequencies, self.size, self._t = frequencies, len(frequencies), t
        first, size = frequencies[0], self.size
        self._step = step = np.ptp(frequencies) / (size - 1)
        ones, precision = np.ones(len(t)), len(t) + level_sd**-2
        self.level_gain = 0.5 * (y.sum() ** 2 / precision - np.log(precision * level_sd**2))
        self._residual, self._constant = y - y.sum() / precision, ones / np.sqrt(precision)
        self._data = _fourier(t, self._residual, first, step, size)
        self._level = _fourier(t, self._constant, first, step, size)
        self._sums = _fourier(t, ones, 2 * first, step, 2 * size)
        self._differences = _fourier(t, ones, -step * size, step, 2 * size)

    def single_gains(self, sd: float) -> Array:
        """Of one sinusoid at each frequency, whose sine and cosine have N(0, sd) amplitudes."""
        gains = []
        for i in self._blocks():
            level, data = self._level[i], sd * self._data[i]
            gram = _block(self._sums[2 * i], len(self._t), level, level, sd)
            gains.append(log_gain(gram, [data.real, data.imag]))
        return self.level_gain + np.concatenate(gains)

    def uniform_gain(self, index: Array, largest: float, phases: int) -> Array:
        """With a uniform phase, by the trapezoid rule, and an amplitude uniform up to `largest`.

        Half a turn of phases with amplitudes of either sign covers the same signals.
        """
        phase = np.pi * np.arange(phases) / phases
        c, s = np.cos(phase), np.sin(phase)
        level = self._level[index, None]
        (cc, cs), (_, ss) = _block(self._sums[2 * index, None], len(self._t), level, level, 1.0)
        norm = np.sqrt(cc * c * c + 2 * cs * c * s + ss * s * s)
        data = self._data[index, None]
        z = np.abs(data.real * c + data.imag * s) / norm
        mass = special.ndtr(largest * norm - z) - special.ndtr(-largest * norm - z)
        terms = z * z / 2 + np.log(mass * np.sqrt(2 * np.pi) / (2 * largest * norm * phases))
        return self.level_gain + log_sum_exp(terms, axis=1)

    def pair_gain(self, sd: float, log_weights: Array, starts: Array | None) -> float:
        """Of two sinusoids, summed over all pairs of frequencies or those near `starts`."""
        if starts is None:
            every = np.arange(self.size)
            rows = np.array_split(every[:, None], min(self.size, 1 + self.size**2 // BLOCK))
            terms = (self._on_grid(sd, i, every) + log_weights[i] + log_weights for i in rows)
            total = float(log_sum_exp(np.array([log_sum_exp(x) for x in terms])))
        else:
            total = self._flood_fill(sd, log_weights, starts)
        return total + np.log1p(self._ridge_correction(sd, log_weights, total))

    def _flood_fill(self, sd: float, log_weights: Array, starts: Array) -> float:
        """A row holds one frequency and varies the other over the whole grid.

        The fill begins at `starts` and at the highest peaks of one sinusoid, and spreads while rows
        add to the sum. That is complete if one signal is so strong that every good pair has it.
        """
        single = self.single_gains(sd) + log_weights
        padded = np.pad(single, 1, constant_values=-np.inf)
        peaks = np.flatnonzero((single >= padded[:-2]) & (single >= padded[2:]))
        peaks = peaks[np.argsort(-single[peaks])]
        rivals = max(STARTS, np.count_nonzero(single[peaks] > single.max() - 2 * NEGLIGIBLE))
        # A pair stands for its mirror image too, and is counted in the first of its two rows.
        log_copies, total, pairs = np.full(self.size, np.log(2)), -np.inf, 0
        # Best rows first, and the weaker signal last: until the stronger is in, any row adds.
        for start in [starts[0], *peaks[:rivals], *starts[1:]]:
            waiting = [(0.0, start)]
            while waiting:
                _, i = heappop(waiting)
                if not 0 <= i < self.size or np.isinf(log_copies[i]):
                    continue
                if (pairs := pairs + self.size) > MOST_PAIRS:
                    return np.nan
                log_copies[i] = 0
                row = np.concatenate([self._on_grid(sd, i, block) for block in self._blocks()])
                added = float(log_sum_exp(row + log_weights + log_copies)) + log_weights[i]
                log_copies[i], total = -np.inf, np.logaddexp(total, added)
                if added > total - 0.6 * NEGLIGIBLE:
                    heappush(waiting, (-added, i - 1))
                    heappush(waiting, (-added, i + 1))
        return float(total)

    def _ridge_correction(self, sd: float, log_weights: Array, total: float) -> float:
        """As a share of the total. Two sinusoids at one frequency pay one Occam factor, which makes
        a ridge narrower than the grid. Under a smooth window, finer steps across it replace ours.
        """
        # Off a peak the ridge becomes a trench, so rows are chosen by what lies beside it too.
        beside = [
            self._on_grid(sd, i, (i + np.array([[-3], [0], [3]])).clip(0, self.size - 1)).max(0)
            for i in self._blocks()
        ]
        rows = np.flatnonzero(np.concatenate(beside) + 2 * log_weights > total - 0.7 * NEGLIGIBLE)
        k = np.arange(-12 * RIDGE_STEPS, 12 * RIDGE_STEPS + 1)
        steps = k / RIDGE_STEPS
        weights = special.ndtr((6 - np.abs(steps)) / 1.2) * (1 / RIDGE_STEPS - (steps % 1 == 0))
        shift = np.exp(2j * np.pi * np.outer(self._t, self._step * steps))
        correction = 0.0
        for i in np.array_split(rows[:, None], 1 + len(rows) * len(k) // BLOCK):
            wave = np.exp(2j * np.pi * self.frequencies[i] * self._t)
            data, level = (wave * self._residual) @ shift, (wave * self._constant) @ shift
            windows = wave**2 @ shift**2, wave**2 @ shift, shift.sum(axis=0)
            gains = self._pair(sd, i, data, level, *windows) + log_weights[i]
            place = i + steps
            gains += np.interp(place, np.arange(self.size), log_weights)
            inside = (place > -0.5) & (place < self.size - 0.5)
            correction += (np.exp(np.where(inside, gains - total, -np.inf)) @ weights).sum()
        return correction

    def _on_grid(self, sd: float, i: Any, j: Array) -> Array:
        windows = self._sums[2 * j], self._sums[i + j], self._differences[self.size + j - i]
        return self._pair(sd, i, self._data[j], self._level[j], *windows)

    def _pair(
        self, sd: float, i: Any, data: Array, level: Array, double: Array, plus: Array, minus: Array
    ) -> Array:
        """Of a sinusoid at index i, and another whose sums are given."""
        first = _block(self._sums[2 * i], len(self._t), self._level[i], self._level[i], sd)
        cross = _block(plus, minus, level, self._level[i], sd)
        second = _block(double, len(self._t), level, level, sd)
        gram = [*first, cross[0] + second[0], cross[1] + second[1]]
        a, b = sd * self._data[i], sd * data
        return self.level_gain + log_gain(gram, [a.real, a.imag, b.real, b.imag])

    def _blocks(self) -> list[Array]:
        return np.array_split(np.arange(self.size), 1 + self.size // BLOCK)
