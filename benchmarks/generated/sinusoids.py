"""Period searches.

Both families have 30 to 100 uneven times over a span of 0.1 to 10⁴, which starts at zero or is
centred on it. In a third of problems the times cluster at 20 to 200 regular visits, which gives
aliases. The noise is known, 0.001 to 1,000, and the level is free. The lowest frequency makes 0.5
to 3 cycles. The prior is uniform or log-uniform in frequency, or log-uniform in period, and signals
lie a cycle or more inside it. A signal's strength is its signal-to-noise ratio over all the
data, A √(n / 2) / σ.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import stats

from benchmarks.generated.base import Draft, Truth, count, disguised, pick, span
from benchmarks.generated.linear import log_noise
from benchmarks.generated.periodogram import Periodogram
from benchmarks.generated.quadrature import NEGLIGIBLE, midpoints
from benchmarks.parts import uniform
from runners import Model, Periodic
from runners.arrays import Array, Parameters, log_sum_exp

# The grid's step is under the deviation of the narrowest peak, where the midpoint rule converges
# faster than any power. This bounds the changes seen on grids twice as fine, and on whole ones.
GRID_ERROR = 3e-4


@dataclass(frozen=True)
class Search:
    """Data and priors. `amplitude` and `level_sd` are priors' scales, in units of the noise."""

    t: Array
    y: Array
    noise: float
    band: tuple[float, float]
    spacing: str
    frequencies: Array
    strengths: Array
    amplitude: float
    level_sd: float

    def grid(self, fineness: int) -> tuple[Periodogram, Array, Array]:
        """With its frequencies, and ln of their prior masses."""
        low, high = self.band
        width = 1 / (2 * np.pi * self.t.std() * (self.strengths.max() + 4))
        f, log_weights = midpoints(low, high, int(fineness * (high - low) / width))
        log_weights -= np.log(high - low if self.spacing == "uniform" else f * np.log(high / low))
        return Periodogram(self.t, self.y / self.noise, f, self.level_sd), f, log_weights

    def draft(self, rng: Generator, form: str, gain: float, ordered: bool) -> Draft:
        cycles = (self.band[1] - self.band[0]) * np.ptp(self.t)
        strengths = " and ".join(f"{strength:.1f}" for strength in self.strengths)
        return Draft(
            f"{cycles:.0f} frequencies ({self.spacing}), strength {strengths}, {form} amplitudes, "
            f"{len(self.t)} points" + ", ordered" * ordered,
            self._builder(rng, form, ordered),
            Truth(gain + float(log_noise(self.y, self.noise)), GRID_ERROR),
        )

    def _builder(self, rng: Generator, form: str, ordered: bool) -> Callable[[], Model]:
        (low, high), scale = self.band, self.noise * self.amplitude
        each: dict[str, Any] = {
            "f": {
                "uniform": uniform(low, high),
                "log-uniform": stats.loguniform(low, high),
                "period": stats.loguniform(1 / high, 1 / low),
            }[self.spacing]
        }
        if form == "sine and cosine":
            each |= {"a": stats.norm(0, scale), "b": stats.norm(0, scale)}
        else:
            each["a"] = stats.rayleigh(0, scale) if form == "Rayleigh" else uniform(0, 4 * scale)
            each["phase"] = pick(rng, Periodic(), uniform(0, 2 * np.pi))
        signals, angle = range(len(self.strengths)), 2 * np.pi * self.t

        def log_likelihood(p: Parameters) -> Array:
            residual = self.y - p["level"][:, None]
            for k in signals:
                f, a = p[f"f{k}"], p[f"a{k}"]
                if "b" in each:
                    a, phase = np.hypot(a, p[f"b{k}"]), np.arctan2(p[f"b{k}"], a)
                else:
                    phase = p[f"phase{k}"]
                turned = np.outer(1 / f if self.spacing == "period" else f, angle)
                residual -= a[:, None] * np.sin(turned + phase[:, None])
            return log_noise(residual, self.noise)

        priors = {f"{name}{k}": each[name] for k in signals for name in each}
        priors["level"] = stats.norm(0, self.noise * self.level_sd)
        return disguised(rng, priors, log_likelihood, self.y, [f"f{k}" for k in signals] * ordered)


def _search(rng: Generator, cycles: float, strengths: list[float]) -> Search:
    size, duration, noise = count(rng, 30, 100), span(rng, 0.1, 1e4), span(rng, 1e-3, 1e3)
    u, visits = rng.random(size), count(rng, 20, 200)
    u = np.sort(pick(rng, u, u, np.floor(u * visits) + rng.normal(0, span(rng, 0.03, 0.2), size)))
    t = duration * ((u - u[0]) / np.ptp(u) - pick(rng, 0, 0.5))
    low = span(rng, 0.5, 3) / duration
    high, spacing = low + cycles / duration, pick(rng, "uniform", "log-uniform", "period")
    inner = low + 1 / duration, high - 1 / duration  # An even grid is poor on half a peak.
    frequencies = np.array([pick(rng, span(rng, *inner), rng.uniform(*inner)) for _ in strengths])
    amplitudes, level_sd = np.array(strengths) * np.sqrt(2 / size), span(rng, 1, 100)
    waves = np.sin(2 * np.pi * (np.outer(t, frequencies) + rng.random(len(strengths))))
    y = noise * rng.normal(waves @ amplitudes + rng.normal(0, level_sd))
    amplitude = amplitudes.max() * span(rng, 0.7, 10)
    return Search(
        t, y, noise, (low, high), spacing, frequencies, np.array(strengths), amplitude, level_sd
    )


def _cycles(rng: Generator) -> float:
    return pick(rng, 1e4, *(span(rng, 10, 1e4) for _ in range(4)))


def one_sinusoid(rng: Generator, fineness: int) -> Draft:
    """10 to 10,000 independent frequencies; a fifth have 10,000.

    The strength is 2 to 7 or 7 to 50. Sine and cosine amplitudes are normal, or there is a phase,
    `Periodic` or uniform, and a Rayleigh or uniform amplitude; their scale is 0.7 to 10 times the
    signal. Amplitudes integrate exactly, and the rest by quadrature.
    """
    search = _search(rng, _cycles(rng), [pick(rng, span(rng, 2, 7), span(rng, 7, 50))])
    form = pick(rng, "sine and cosine", "Rayleigh", "uniform")
    periodogram, _, log_weights = search.grid(2 * fineness)
    terms = periodogram.single_gains(search.amplitude) + log_weights
    if form == "uniform":
        # The two priors differ by a modest factor, so they neglect the same frequencies.
        kept = np.flatnonzero(terms > terms.max() - 1.2 * NEGLIGIBLE)
        phases = int(fineness * (16 + 4 * search.strengths[0]))
        parts = np.array_split(kept, 1 + len(kept) // 256)
        gains = [periodogram.uniform_gain(part, 4 * search.amplitude, phases) for part in parts]
        terms = np.concatenate(gains) + log_weights[kept]
    return search.draft(rng, form, float(log_sum_exp(terms)), ordered=False)


def two_sinusoids(rng: Generator, fineness: int) -> Draft:
    """Interchangeable, or in a third of problems ordered by a constraint.

    Three quarters have a signal of strength 15 to 25 and one of 3 to 20, among as many frequencies
    as `one_sinusoid`. The rest have two of 2 to 10 among 10 to 100 frequencies. Amplitudes are
    sine and cosine, or Rayleigh, and integrate exactly; the frequencies by quadrature.
    """
    strong = rng.random() < 0.75
    if strong:
        search = _search(rng, _cycles(rng), [span(rng, 15, 25), span(rng, 3, 20)])
    else:
        search = _search(rng, span(rng, 10, 100), [span(rng, 2, 10), span(rng, 2, 10)])
    periodogram, f, log_weights = search.grid(fineness)
    # Where the whole grid is small, nothing need be left out.
    whole = not strong or len(f) < 1500 * fineness
    starts = None if whole else np.searchsorted(f, search.frequencies)
    gain = periodogram.pair_gain(search.amplitude, log_weights, starts)
    form = pick(rng, "sine and cosine", "Rayleigh")
    return search.draft(rng, form, gain, ordered=pick(rng, True, False, False))
