import math

import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from tracker.analysis.sweep.ranges import grid, parse_values, read_axes
from tracker.errors import TrackerError
from tracker.limits import SWEEP_POINTS

numbers = st.floats(-1e9, 1e9)
scales = st.floats(1e-30, 1e30)
counts = st.integers(2, 60)


@given(st.lists(numbers | st.integers(-(10**9), 10**9), min_size=1), st.sampled_from([",", " , "]))
def test_a_list_reads_back(values, comma):
    assert parse_values(comma.join(map(repr, values))) == values


@given(numbers, numbers, counts)
def test_a_linear_range_has_its_ends_and_equal_steps(start, stop, count):
    assume(abs(start - stop) > 1e-3)
    values = parse_values(f"{start!r}:{stop!r}:{count}")
    assert (len(values), values[0], values[-1]) == (count, start, stop)
    tolerance = 1e-10 * max(abs(start), abs(stop))
    assert np.diff(values) == pytest.approx((stop - start) / (count - 1), abs=tolerance)


@given(scales, scales, counts, st.sampled_from([1, -1]))
def test_a_logarithmic_range_has_its_ends_and_equal_ratios(start, stop, count, sign):
    assume(start != stop)
    values = np.array(parse_values(f"{sign * start!r}:{sign * stop!r}:{count}:log"))
    assert (len(values), values[0], values[-1]) == (count, sign * start, sign * stop)
    assert values[1:] / values[:-1] == pytest.approx((stop / start) ** (1 / (count - 1)))


@given(st.text("0123456789.,:-+elogainf _") | st.text())
@example("1e308:-1e308:3")
@example("1:2:" + "9" * 5000)
@example("1e999")
def test_any_text_gives_usable_values_or_a_message(text):
    try:
        values = read_axes({"scale": text})["scale"]
    except TrackerError:
        return
    assert 1 <= len(set(values)) == len(values) <= SWEEP_POINTS
    assert all(isinstance(value, str) or math.isfinite(value) for value in values)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0.1:0.5:5", [0.1, 0.2, 0.3, 0.4, 0.5]),
        ("-0.3:0.6:4", [-0.3, 0.0, 0.3, 0.6]),
        ("1:7:3", [1, 4, 7]),
        ("0:1:3", [0.0, 0.5, 1.0]),
        ("0.01:1:3:log,5", [0.01, 0.1, 1.0, 5]),
        ("joint,true,−2", ["joint", True, -2]),
    ],
)
def test_values_are_as_one_would_type_them(text, values):
    assert repr(parse_values(text)) == repr(values)


@pytest.mark.parametrize(
    ("text", "mend"),
    [
        ("", "Write a list"),
        ("1,,2", "Write a list"),
        ("1..5", "Write a list"),
        ("1:2", "Write a list"),
        ("log:1:2:3", "Write a list"),
        ("0:1:0.1", "not a step"),
        ("1:1:5", "two different ends"),
        ("0:1:5:log", "cross 0"),
        ("nan", "finite"),
        ("0:1:1000000000000", "the limit is"),
    ],
)
def test_mistakes_are_named(text, mend):
    with pytest.raises(TrackerError, match=mend):
        read_axes({"scale": text})


def test_a_grid_has_every_pair_within_the_limits():
    axes = read_axes({"a": np.array([1, 2, 1]), "b": "x,y"})
    assert [tuple(point.values()) for point in grid(axes)] == [
        (1, "x"),
        (1, "y"),
        (2, "x"),
        (2, "y"),
    ]
    with pytest.raises(TrackerError, match="the limit is"):
        read_axes({"a": "0:1:101", "b": "0:1:100"})
    with pytest.raises(TrackerError, match="two for a grid"):
        read_axes(dict.fromkeys("abc", "1,2"))
