"""The lesser peaks from which a scan of one period is worth making again.

An alias of a strong signal makes a poor peak while the weak signal beside it is wrong, and two weak
signals may fit well only as a pair. So a peak is judged here by how well it fits without the
period that is to be scanned, not by its mass.
"""

import numpy as np
from scipy.special import ndtr

from runners.modes.landscape import Landscape
from runners.modes.peaks import Peak

_CREST = 6  # Cells of a resolved scan. Periods nearer than this are the same.
_TRIES = 6
_DEEPEST = 15.0  # In ln L below the best. The other signal's gain can differ by half of this.
_SHUFFLE = 2.0  # In ln L, so that rounds differ


def rivals(landscape: Landscape) -> list[tuple[Peak, int]]:
    """Peaks, each with a column to scan, the most promising first. No two hold the same periods."""
    findings, rng, main = landscape.findings, landscape.rng, landscape.bases[0]
    columns = [int(column) for column in findings.grids]
    if len(columns) < 2:
        return []
    peaks = [main, *sorted(findings.peaks, key=lambda peak: -peak.log_likelihood)]
    summits = np.array([peak.summit for peak in peaks])
    # Interchangeable periods are measured on one grid, and in rising order.
    kinds = np.array([min(set(findings.symmetry.images([c])[:, 0]) & {*columns}) for c in columns])
    cells = np.column_stack(
        [
            np.searchsorted(findings.grids[str(kind)], ndtr(summits[:, column])) + 1e9 * kind
            for column, kind in zip(columns, kinds, strict=True)
        ]
    )
    others = [np.sort(np.delete(cells, index, axis=1)) for index in range(len(columns))]
    held = np.stack(others, axis=1).reshape(-1, len(columns) - 1)
    waiting, distinct = np.arange(len(held)), []
    while len(waiting):
        distinct.append(waiting[0])
        waiting = waiting[(np.abs(held[waiting] - held[waiting[0]]) > _CREST).any(axis=1)]
    rows, places = np.divmod(distinct, len(columns))
    scanned = np.array(columns)[places]
    z = np.repeat(summits[rows, None], _TRIES, axis=1)
    z[np.arange(len(z)), :, scanned] = rng.standard_normal(z.shape[:2])
    scores = landscape.log_likelihood(z).max(axis=1)
    for _ in range(3):  # Where a constraint leaves the period little room, try nearer to the peak.
        if (barred := scores == -np.inf).any():
            z = summits[rows, None] + 0.1 * (z - summits[rows, None]) * rng.choice(
                [-1, 1], (_TRIES, 1)
            )
            scores[barred] = landscape.log_likelihood(z[barred]).max(axis=1)
    order = np.argsort(-scores - _SHUFFLE * rng.gumbel(size=len(scores)))
    order = order[(rows[order] > 0) & (scores[order] > scores.max() - _DEEPEST)]
    return [(peaks[rows[index]], int(scanned[index])) for index in order]
