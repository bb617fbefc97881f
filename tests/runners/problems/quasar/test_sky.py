import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import integrate

from runners import ModelError
from runners.problems.quasar.sky import format_j2000, lookback_distance, parse_j2000

sixty = st.integers(0, 59)
names = st.builds(
    "J{:02d}{:02d}{:02d}{}{:02d}{:02d}{:02d}".format,
    *(st.integers(0, 23), sixty, sixty, st.sampled_from("+-")),
    *(st.sampled_from([0, 89]) | st.integers(0, 89), sixty, st.integers(1, 59)),
)


@pytest.mark.parametrize("z", [0.0, 0.2, 1.5, 4.2])
def test_lookback_distance_is_the_papers_integral(z):
    integral, _ = integrate.quad(lambda t: 1 / ((1 + t) * np.sqrt(0.3 * (1 + t) ** 3 + 0.7)), 0, z)
    assert lookback_distance(np.array(z)) == pytest.approx(13.98 * integral, abs=1e-10)


@given(names)
@example("J123049.42-002328.1")
def test_names_are_read_as_astropy_reads_them(name):
    expected = SkyCoord(name, unit=("hourangle", "deg"))
    assert parse_j2000(name) == pytest.approx((expected.ra.deg, expected.dec.deg), abs=1e-10)


@given(names)
def test_a_name_survives_a_round_trip(name):
    assert format_j2000(*parse_j2000(name)) == name


@given(st.floats(0, 360), st.floats(-90, 90))
def test_any_position_gets_a_name_within_half_a_second(ra, dec):
    ra_back, dec_back = parse_j2000(format_j2000(ra, dec))
    assert abs((ra_back - ra + 180) % 360 - 180) <= 0.5001 / 240
    assert abs(dec_back - dec) <= 0.5001 / 3600


@pytest.mark.parametrize("minus", "-−–")
def test_a_declination_of_minus_zero_degrees_keeps_its_sign(minus):
    assert parse_j2000(f"J060000{minus}003000") == (90, -0.5)


@pytest.mark.parametrize(
    "name", ["", "3C 191", "J240000+000000", "J006000+000000", "J000000+900001", "J00048-415728"]
)
def test_an_impossible_name_is_refused(name):
    with pytest.raises(ModelError, match="Jhhmmss"):
        parse_j2000(name)
