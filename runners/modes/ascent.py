"""BFGS for a function whose every call is dear.

An ascent is a generator that yields points and is sent their values, so that several can share
each batch of calls. Unlike `optimise.bfgs`, it skips the line search while steps go as predicted.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from runners.arrays import Array, log_standard_normal
from runners.optimise import Function, bfgs_update

T = TypeVar("T")
Calling = Generator[Array, Array, T]
"""Work that yields points (n, d), is sent their ln L, and returns a T."""

_LINE, _SHORT = np.array([2, 1, 0.3]), np.array([0.05, 0.005])  # In Newton steps
_TOLERANCE = 0.002  # In ln density
_NEAR = 0.02  # A gain that is not worth another step
# Each pair is for fine and for coarse differences. Steps are in standard deviations.
_DIFFERENCES = 0.002, 0.2  # Of a gradient
_BENDS = (0.003, 3.0), (0.5, 5.0)  # The second differences that measure a width
_SPANS = 0.1, 1.0  # Of a Hessian
_DAMPINGS = np.append(0, np.geomspace(0.1, 1e100, 340))
_LEAST_CURVATURE = 0.2  # Of the expected, in one update (Powell's damping)
_SURPRISE = 30  # A curvature this far from the expected shows that the steps were ill chosen.
_HESSIANS = 5


def together(log_likelihood: Function, tasks: Sequence[Calling[T]]) -> list[T]:
    """Carry out the tasks in step, with one batch of calls for each step."""
    results: dict[int, T] = {}
    answers: dict[int, Array | None] = dict.fromkeys(range(len(tasks)))
    while answers:
        wanted = {}
        for index, answer in answers.items():
            try:
                with np.errstate(all="ignore"):
                    wanted[index] = tasks[index].send(answer)  # type: ignore[arg-type]
            except StopIteration as finished:
                results[index] = finished.value
        values = log_likelihood(np.vstack([*wanted.values()])) if wanted else np.empty(0)
        parts = np.split(values, np.cumsum([len(points) for points in wanted.values()], dtype=int))
        answers = dict(zip(wanted, parts, strict=False))
    return [results[index] for index in range(len(tasks))]


@dataclass
class Ascent:
    """The state of a climb of ln (prior × L^β), whose prior may be widened.

    Attributes:
        axes: (d, f), standard deviations as columns, over the f coordinates that may move.
        allows: which points meet the model's constraint, at no cost in calls.
        slope: (f,), the gradient at `x` in units of `axes`; NaN until it is known.
        converged: whether a Hessian has shown `x` to be a smooth maximum.
        coarse: whether differences are long, to pass over a solver's noise or a kink.
        walled: whether it has met zero likelihood, or the constraint.
        chart: takes points like `x` to latent coordinates, or to NaN outside the prior.
    """

    x: Array
    value: float
    axes: Array
    allows: Callable[[Array], Array]
    rng: np.random.Generator
    widening: float = 1.0
    beta: float = 1.0
    slope: Array = field(default_factory=lambda: np.full(1, np.nan))
    chart: Function = np.asarray
    converged: bool = False
    coarse: bool = False
    walled: bool = False

    @property
    def gain_left(self) -> float:
        """How much higher the summit is, if `axes` are right."""
        return float(self.slope @ self.slope / 2)

    @property
    def stationary(self) -> bool:
        """If not, it has stopped at a wall, a kink, or its last iteration."""
        return self.gain_left < 0.5

    def heights(self, x: Array) -> Calling[Array]:
        z = self.chart(x)
        log_likelihood = yield z
        self.walled |= bool(np.isinf(log_likelihood).any())
        return self.beta * log_likelihood + log_standard_normal(np.nan_to_num(z) / self.widening)

    def maximise(
        self,
        iterations: int,
        arrived: Callable[[], Calling[bool]] | None = None,
        roughly: bool = False,
    ) -> Calling[None]:
        """Until it gains no more, or has `arrived` somewhere that needs no more steps."""
        if np.isnan(self.gain_left):
            self.slope = yield from self._gradient(self.x, self.value)
        predictable, stalls, tolerance = False, 0, _TOLERANCE * self.widening**0.5
        for _ in range(iterations if self.axes.size else 0):
            expected, before = self.gain_left, self.value
            if not (predictable and (yield from self._newton_step())):
                yield from self._line_search()
            gain = self.value - before
            predictable = 0.5 * expected < gain < 1.5 * expected
            stalls = 0 if gain > tolerance else stalls + 1
            if self.gain_left < (_NEAR if predictable else tolerance if stalls else 0):
                return
            if stalls >= 3 + (not self.stationary) or (roughly and self.stationary):
                return
            if arrived and (yield from arrived()):
                return
            if stalls in (1, 2) and not self.stationary:  # A steep slope that leads nowhere
                self.coarse |= stalls == 2
                yield from self.rescale()

    def rescale(self, first_step: float = 0.1) -> Calling[None]:
        """Give each axis the length that the curvature along it calls for."""
        count, longest = self.axes.shape[1], self.widening / np.linalg.norm(self.axes, axis=0)
        steps, scales, slope = np.minimum(first_step, longest / 3), np.ones(count), np.zeros(count)
        least, most = np.multiply(_BENDS[self.coarse], max(1, 1e-10 * abs(self.value)))
        waiting = np.arange(count)
        for _ in range(10 if count else 0):
            offsets = (self.axes * steps).T[waiting]
            sides = yield from self.heights(np.vstack([self.x + offsets, self.x - offsets]))
            ahead, behind = sides.reshape(2, -1) - self.value
            walled = ~np.isfinite(ahead + behind)
            rise = np.where(walled, np.where(ahead > -np.inf, ahead, -behind), (ahead - behind) / 2)
            slope[waiting] = np.nan_to_num(rise, posinf=0, neginf=0) / steps[waiting]
            bend = np.abs(ahead + behind).clip(1e-200, 1e200)
            scales[waiting] = np.where(walled, 1, steps[waiting] / np.sqrt(bend))
            short = (bend < least) & (steps[waiting] < longest[waiting] / 3)
            change = np.sqrt(np.sqrt(least * most) / bend).clip(1e-4, 100)
            steps[waiting] = np.minimum(steps[waiting] * change, longest[waiting] / 3)
            waiting = waiting[~walled & (short | (bend > most))]
            if not len(waiting):
                break
        scales = np.minimum(scales, longest)
        self.axes, self.slope = self.axes * scales, slope * scales

    def measure(self, iterations: int) -> Calling[None]:
        """Take the axes from the Hessian, and climb on if it shows a valley that BFGS missed."""
        count = self.axes.shape[1]
        rows, columns = np.triu_indices(count, 1)
        for _ in range(_HESSIANS if count else 0):
            steps = (span := _SPANS[self.coarse]) * self.axes.T
            points = self.x + np.vstack([steps, -steps, steps[rows] + steps[columns]])
            if not self._allowed(points).all():
                self.walled = True
                return
            rises = (yield from self.heights(points)) - self.value
            if not (rises > -1e100).all():
                return
            ahead, behind, across = np.split(rises, [count, 2 * count])
            hessian = np.diag(ahead + behind)
            hessian[rows, columns] = hessian[columns, rows] = across - ahead[rows] - ahead[columns]
            curvatures, vectors = np.linalg.eigh(-hessian / span**2)
            volume = np.linalg.svd(self.axes, compute_uv=False)
            self._reshape(
                vectors / np.sqrt(np.abs(curvatures).clip(1e-8)), (ahead - behind) / 2 / span
            )
            change = np.abs(np.log(np.linalg.svd(self.axes, compute_uv=False) / volume)).max()
            before, settled = self.value, change < np.log(_SURPRISE) / 2
            if not settled or self.gain_left > _NEAR:
                yield from self.maximise(iterations)
            if settled and self.value - before < 1:
                self.converged = self.stationary
                return

    def _allowed(self, x: Array) -> Array:
        return self.allows(self.chart(x))

    def _newton_step(self) -> Calling[bool]:
        """With the gradient at its end in the same batch."""
        move = self._moves(np.ones(1))[0]
        end = self.x + self.axes @ move
        steps = self._differences(end, self.value)
        values = yield from self.heights(np.vstack([end, end + (self.axes * steps).T]))
        if rose := bool(values[0] > self.value):
            self._accept(move, values[0], _slopes(values[1:] - values[0], steps))
        return rose

    def _line_search(self) -> Calling[None]:
        moves = self._moves(_LINE)
        values = yield from self.heights(self.x + moves @ self.axes.T)
        if not values.max() > self.value + _TOLERANCE:
            walled, count = np.isinf(values).any(), 4 + 2 * len(moves[1])
            moves = self._sidesteps(moves[1], count) if walled else self._moves(_SHORT)
            values = yield from self.heights(self.x + moves @ self.axes.T)
        if values[best := values.argmax()] > self.value:
            slope = yield from self._gradient(self.x + self.axes @ moves[best], values[best])
            self._accept(moves[best], values[best], slope)

    def _moves(self, lengths: Array) -> Array:
        """In Newton's direction or, where the constraint bars it, the most promising beside it."""
        _, sizes, directions = np.linalg.svd(self.axes, full_matrices=False)
        # Damped until it stays within the prior's width (Levenberg 1944)
        damped = directions @ self.slope / (1 + _DAMPINGS[:, None] * sizes**2)
        within = np.linalg.norm(damped * sizes, axis=1) < (self.widening * len(sizes) ** 0.5) ** 0.5
        moves = lengths[:, None] * (damped[within.argmax() if within.any() else -1] @ directions)
        for index in np.flatnonzero(~self._allowed(self.x + moves @ self.axes.T)):
            others = self._sidesteps(moves[index], 400)
            gains = others @ self.slope - (others**2).sum(axis=1) / 2
            gains[~self._allowed(self.x + others @ self.axes.T)] = -np.inf
            moves[index] = others[gains.argmax()]
        return moves

    def _sidesteps(self, move: Array, count: int) -> Array:
        noise = self.rng.standard_normal((count, len(move))) / len(move) ** 0.5
        turned = move * self.rng.random((count, 1)) + noise * np.linalg.norm(move)
        return turned * 10 ** self.rng.uniform(-1.5, 0, (count, 1))

    def _gradient(self, x: Array, value: float) -> Calling[Array]:
        steps = self._differences(x, value)
        return _slopes((yield from self.heights(x + (self.axes * steps).T)) - value, steps)

    def _differences(self, x: Array, value: float) -> Array:
        """Steps that keep inside the constraint, and are not lost in a huge value's rounding."""
        step = max(_DIFFERENCES[self.coarse], 1e-11 * abs(value) ** 0.5)
        return np.where(self._allowed(x + step * self.axes.T), step, -step)

    def _accept(self, move: Array, value: float, slope: Array) -> None:
        change = self.slope - slope
        change += move * max(_LEAST_CURVATURE - change @ move / (move @ move), 0)
        self.x, self.value = self.x + self.axes @ move, float(value)
        self._reshape(bfgs_update(move[None], change[None])[0], slope)

    def _reshape(self, factor: Array, slope: Array) -> None:
        """Multiply the axes by `factor`, but keep them within the prior's width."""
        _, sizes, directions = np.linalg.svd(np.nan_to_num(self.axes @ factor), full_matrices=False)
        factor = factor @ (directions.T * np.minimum(self.widening / sizes, 1)) @ directions
        self.axes, self.slope = self.axes @ factor, slope @ factor


def _slopes(rises: Array, steps: Array) -> Array:
    return np.nan_to_num(rises / steps, posinf=0, neginf=0).clip(-1e100, 1e100)
