"""From starting points to distinct maxima, in as few calls as will tell them apart."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from runners.arrays import Array, log_standard_normal
from runners.evaluator import Evaluator
from runners.modes.ascent import Ascent, Calling, together
from runners.modes.landscape import Landscape, SearchState
from runners.modes.likelihood_maximum import WIDENING
from runners.modes.peaks import Peak

_RIPPLE = 0.01  # A change of ln L that may be a solver's noise
_BETWEEN = np.array([0.15, 0.5, 0.85])  # Where a chord is tested for a valley
_KINK = 4  # A width by long differences, over that by short ones
_STEEP = 0.6  # Of the depth that a peak's normal would give
_LEVEL = 3  # A difference of two summits' heights
_LEAST_CURVATURE = 0.5  # The likelihood's share of a summit's, above which it shapes it
_FAR_DOWN, _TEMPERED_DEPTH = 1e4, 100  # Below the main peak: a start, before and after tempering
_NUDGE = 0.01  # Of a derivative of the prior's transform


@dataclass
class Optimised:
    """The `new` maxima, however low, and the names of the searches behind some other climbs.

    Those were `lost` far down, or reached a known peak only round a bend: they are `bent`.
    The new maxima are `smooth` if a Hessian has confirmed each.
    """

    new: list[Peak] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    bent: list[str] = field(default_factory=list)
    smooth: bool = True


def optimise_starts(
    landscape: Landscape, starts: Mapping[str, Array], best_fit: bool = False
) -> Optimised:
    """Add to the known peaks. With `best_fit`, one more start is the likelihood's own maximum."""
    points = np.concatenate(list(starts.values()))
    names = [name for name, each in starts.items() for _ in each]
    heights = landscape.height(points)
    possible = np.flatnonzero(np.isfinite(heights))
    tasks = [_from_start(landscape, points[index], heights[index]) for index in possible]
    tasks += [_from_best_fit(landscape)] if best_fit else []
    names = [names[index] for index in possible] + ["likelihood maximum"] * best_fit
    ascents, found = together(landscape.log_likelihood, tasks), Optimised()
    landscape.findings.optimisations += len(ascents)
    for ascent, name in sorted(zip(ascents, names, strict=True), key=lambda pair: -pair[0].value):
        together(landscape.log_likelihood, [_adopt(landscape, ascent, name, found)])
    return found


def rough_summit(landscape: Landscape, z: Array) -> Peak:
    """Where a climb from z ends, with no peak known and none added."""
    task = _from_start(landscape, z, landscape.height(z[None])[0])
    return _peak(landscape.findings, together(landscape.log_likelihood, [task])[0], [])


def own_coordinates(evaluator: Evaluator, origin: Array, z: Array) -> Array:
    """The model's own parameters at points z, scaled to match the latent ones at `origin`."""
    place, slopes = _tangent(evaluator, origin)
    offsets = evaluator.own(z) - place
    units = np.linalg.norm(slopes, axis=0) + 1e-300
    with np.errstate(over="ignore"):
        return origin + (offsets / units).clip(-1e50, 1e50) @ np.linalg.pinv(slopes / units)


def _tangent(evaluator: Evaluator, z: Array) -> tuple[Array, Array]:
    """The parameters at z, (d,), and their derivatives, with a row for each latent coordinate."""
    nudged = z + _NUDGE * np.vstack([0 * z, np.eye(len(z)), -np.eye(len(z))])
    values = evaluator.own(nudged).astype(float)
    return values[0], np.subtract(*np.split(values[1:], 2)) / (2 * _NUDGE)


def valleys(profile: Array) -> Array:
    """Whether each value along the last axis has a higher one on both sides of it."""
    left = np.maximum.accumulate(profile, axis=-1)
    right = np.maximum.accumulate(profile[..., ::-1], axis=-1)[..., ::-1]
    return profile + _RIPPLE + 1e-9 * np.abs(profile.clip(min=-1e300)) < np.minimum(left, right)


def ascent_at(landscape: Landscape, z: Array, height: float, axes: Array) -> Ascent:
    evaluator, symmetry = landscape.evaluator, landscape.findings.symmetry
    # A generator of its own keeps each ascent's path apart from the others'.
    rng = np.random.default_rng(landscape.rng.integers(2**63))
    return Ascent(z, height, axes, lambda u: evaluator.allows(symmetry.in_order(u)), rng)


def _ascent(landscape: Landscape, z: Array, height: float, axes: Array | None = None) -> Ascent:
    """Over the coordinates that have a gradient, with no axis wider than the prior."""
    smooth = ~landscape.evaluator.model.prior.discrete
    units = np.eye(len(z))[:, smooth]
    if axes is None:
        return ascent_at(landscape, z, height, 0.1 * units)
    left, sizes, _ = np.linalg.svd(axes[smooth], full_matrices=False)
    return ascent_at(landscape, z, height, units @ (left * sizes.clip(1e-100, 1)))


def _polish(landscape: Landscape, ascent: Ascent) -> Calling[None]:
    """Measure the summit. If it is not reached, go on in the model's own parameters.

    A prior's transform bends a valley that is straight in them, and a thin one is then a crawl.
    """
    yield from ascent.measure(landscape.iterations)
    # At a kink, or under a solver's noise, fine differences make a peak seem far too narrow.
    yield from (secant := replace(ascent, coarse=True)).rescale(1.0)
    if (
        np.linalg.norm(np.linalg.pinv(ascent.axes, rtol=0) @ secant.axes, axis=0).max(initial=0)
        > _KINK
    ):
        ascent.axes, ascent.slope, ascent.coarse = secant.axes, secant.slope, True
        yield from ascent.maximise(landscape.iterations)
        yield from ascent.measure(landscape.iterations)
    if ascent.converged:
        return
    evaluator, origin = landscape.evaluator, ascent.x
    (place, slopes), discrete = _tangent(evaluator, origin), evaluator.model.prior.discrete

    def chart(x: Array) -> Array:
        values = enumerate((place + (x - origin) @ slopes).T)
        return evaluator.locate_own(x, {i: each for i, each in values if not discrete[i]})

    own = replace(ascent, chart=chart)
    yield from own.measure(landscape.iterations)
    if own.value > ascent.value + 1:
        ends = chart(own.x + _NUDGE * np.vstack([0 * origin, own.axes.T, -own.axes.T]))
        if np.isfinite(ends).all():
            ascent.x, ascent.value, ascent.slope = ends[0], own.value, own.slope
            ascent.axes = np.subtract(*np.split(ends[1:], 2)).T / (2 * _NUDGE)


def _from_start(landscape: Landscape, z: Array, height: float) -> Calling[Ascent]:
    depth = landscape.bases[0].height - height if landscape.bases else 0
    if depth > _FAR_DOWN:
        z, height = yield from _tempered(landscape, z, height, _TEMPERED_DEPTH / depth)
    ascent = _ascent(landscape, z, height)

    def arrived() -> Calling[bool]:
        return (yield from _home(landscape.findings, ascent, _depth(landscape))) is not None

    if not (yield from arrived()):
        yield from ascent.rescale()
        yield from ascent.maximise(landscape.iterations, arrived)
    return ascent


def _tempered(
    landscape: Landscape, z: Array, height: float, beta: float
) -> Calling[tuple[Array, float]]:
    """A rough maximum of prior × L^β, and its untempered height.

    From far down, the prior alone is too weak to keep BFGS out of its tails, where it crawls.
    """

    def with_power(z: Array, height: float, power: float) -> float:
        return float(power * (height - log_standard_normal(z)) + log_standard_normal(z))

    ascent = replace(_ascent(landscape, z, with_power(z, height, beta)), beta=beta)
    yield from ascent.rescale()
    yield from ascent.maximise(landscape.iterations, roughly=True)
    return ascent.x, with_power(ascent.x, ascent.value, 1 / beta)


def _from_best_fit(landscape: Landscape) -> Calling[Ascent]:
    """For a prior in conflict with the data."""
    main = landscape.bases[0]
    height = main.log_likelihood + float(log_standard_normal(main.summit / WIDENING))
    ascent = replace(_ascent(landscape, main.summit, height, main.axes), widening=WIDENING)
    if (yield from _best_fit_is_near(ascent)):
        return _ascent(landscape, main.summit, main.height, main.axes)
    yield from ascent.maximise(landscape.iterations)
    z = ascent.x
    height = float(ascent.value - log_standard_normal(z / WIDENING) + log_standard_normal(z))
    return (yield from _from_start(landscape, z, height))


def _best_fit_is_near(ascent: Ascent) -> Calling[bool]:
    """Whether the likelihood shapes the summit, and peaks where that shape says, close beside it.

    The prior's pull there balances the likelihood's, so their slope and curvature take no call.
    """
    slope = ascent.x @ ascent.axes
    curvature = np.eye(len(slope)) - ascent.axes.T @ ascent.axes
    if np.linalg.eigvalsh(curvature).min(initial=1) < _LEAST_CURVATURE:
        return False
    if (move := np.linalg.solve(curvature, slope)) @ move > 1:
        return False
    (value,) = yield from ascent.heights((ascent.x + ascent.axes @ move)[None])
    return bool(abs(value - ascent.value - slope @ move / 2) < _RIPPLE)


def _adopt(landscape: Landscape, ascent: Ascent, name: str, found: Optimised) -> Calling[None]:
    """Add the place where an ascent ended to the peaks, if it is a new one."""
    findings = landscape.findings
    top = max((peak.height for peak in findings.peaks), default=-np.inf)
    if not (ascent.stationary or ascent.value > top - _depth(landscape)):
        if (yield from _home(findings, ascent, _depth(landscape))) is None:
            found.lost.append(name)  # At a wall or in a crooked valley, which is no maximum
        return
    home = yield from _home(findings, ascent, np.inf)
    if home is None or ascent.value > home.height + 1:
        yield from _polish(landscape, ascent)
        home = yield from _home(findings, ascent, np.inf)
        if home is None and (home := (yield from _round_a_bend(landscape, ascent))):
            found.bent.append(name)
    if home and ascent.value <= home.height + 1:
        home.found_by = sorted({*home.found_by, name})
    elif not (landscape.evaluator.refused and findings.peaks):
        found.smooth &= ascent.converged
        # A higher point on a known hill shows that the first climb had stopped short.
        found.new.append(_peak(findings, ascent, sorted({name, *(home.found_by if home else [])})))
        findings.peaks = [*(peak for peak in findings.peaks if peak is not home), found.new[-1]]


def _round_a_bend(landscape: Landscape, ascent: Ascent) -> Calling[Peak | None]:
    """A known peak of about the same height, if a crest as high crosses the plane between the two.

    On a thin, level, curved ridge a climb can end anywhere, and every chord leaves the crest.
    """
    level = [peak for peak in landscape.findings.peaks if abs(peak.height - ascent.value) < _LEVEL]
    if not level or ascent.axes.shape[1] < 2:
        return None
    peak = min(level, key=lambda each: np.linalg.norm(each.summit - ascent.x))
    chord = landscape.findings.folding.aligned(peak.summit[None], ascent.x[None])[0] - ascent.x
    across = np.linalg.svd((chord @ ascent.axes)[None])[2][1:].T
    middle = ascent_at(landscape, ascent.x + chord / 2, 0.0, ascent.axes @ across)
    middle.value = float((yield from middle.heights(middle.x[None]))[0])
    if middle.value > -np.inf:
        yield from middle.maximise(landscape.iterations)
    low, high = sorted([peak.height, ascent.value])
    return peak if low - _LEVEL / 10 < middle.value < high + _LEVEL / 3 else None


def _peak(findings: SearchState, ascent: Ascent, found_by: list[str]) -> Peak:
    """With Laplace's mass. Against a wall, the density falls off as the slope says."""
    axes, slope = ascent.axes, ascent.slope
    if ascent.gain_left > 0.5:
        length = np.linalg.norm(slope)
        axes = axes - np.outer(axes @ slope, slope) * (1 - min(2 / length, 1)) / length**2
    stepped = ~axes.any(axis=1)
    order = findings.symmetry.order(ascent.x[None])[0]
    summit, axes = ascent.x[order], np.hstack([axes, 0.7 * np.eye(len(axes))[:, stepped]])[order]
    sizes = np.linalg.svd(axes, compute_uv=False).clip(1e-100, 1)
    log_mass = ascent.value + float(np.log(sizes * np.sqrt(2 * np.pi)).sum())
    log_likelihood = ascent.value - float(log_standard_normal(summit))
    return Peak(summit, log_likelihood, summit, axes, log_mass, found_by)


def _depth(landscape: Landscape) -> float:
    """How far below a summit its posterior reaches."""
    return 10 + landscape.dimension


def _home(findings: SearchState, ascent: Ascent, deepest: float) -> Calling[Peak | None]:
    """The nearest known peak, if no valley parts it from the ascent's point.

    The way could also lead upwards out of another basin. So a climb that is still under way, for
    which `deepest` is finite, must lie about as a normal would have it, under a bulging chord.
    """
    if not findings.peaks:
        return None
    images = [findings.folding.aligned(ascent.x[None], p.summit[None]) for p in findings.peaks]
    distances = [p.distances(u)[0] for p, u in zip(findings.peaks, images, strict=True)]
    nearest = int(np.argmin(distances))
    peak, z = findings.peaks[nearest], images[nearest]
    depth = peak.height - ascent.value
    if distances[nearest] < 2 and abs(depth) < 2:
        return peak
    early = deepest < np.inf
    if early and not max(_STEEP * distances[nearest] / 2 - 1, -1) < depth < deepest:
        return None
    between = yield from ascent.heights(z + _BETWEEN[:, None] * (peak.summit - z))
    profile = np.r_[ascent.value, between, peak.height]
    sags = early and (between < ascent.value + _BETWEEN * depth - _RIPPLE).any()
    return None if sags or valleys(profile).any() else peak
