import sys

import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table
from scipy.special import sph_harm_y

from tests.cmb import simulated_sky
from tracker.errors import TrackerError
from tracker.papers.cmb import PROBLEM

healpy = pytest.importorskip("healpy")
SKY, NSIDE = simulated_sky(1, range(2, 9)), 16
EXPECTED = SKY[SKY.l <= 5].to_numpy()
STATED = {"unit": "uK", "frame": "galactic"}


def temperatures(frame="galactic", nest=False):
    """The simulated sky in µK, with a monopole, summed pixel by pixel."""
    angles = healpy.pix2ang(NSIDE, np.arange(12 * NSIDE**2), nest=nest, lonlat=True)
    where = SkyCoord(*angles, unit="deg", frame=frame).galactic
    return 500 + sum(
        (2 if m else 1)
        * (complex(re, im) * sph_harm_y(k, m, np.pi / 2 - where.b.rad, where.l.rad)).real
        for k, m, re, im in SKY.itertuples(index=False)
    )


@pytest.fixture
def load_map(tmp_path):
    def load(pixels, options=STATED, name="map.fits", **header):
        healpy.write_map(tmp_path / name, pixels, dtype=np.float64, overwrite=True, **header)
        return PROBLEM.load(tmp_path / name, options).to_numpy()

    return load


@pytest.fixture
def load_table(tmp_path):
    def load(table, **options):
        table.to_csv(tmp_path / "alm.csv", index=False)
        return PROBLEM.load(tmp_path / "alm.csv", options).to_numpy()

    return load


@pytest.mark.parametrize(
    ("unit", "scale", "coord", "frame", "nest"),
    [
        ("uK", 1, "G", "galactic", False),
        ("K_CMB", 1e-6, "GALACTIC", "galactic", True),
        ("mK, thermodynamic", 1e-3, "C", "icrs", False),
        ("muK", 1, "E", "barycentricmeanecliptic", True),
    ],
)
def test_a_maps_header_gives_its_conventions(load_map, unit, scale, coord, frame, nest):
    table = load_map(
        scale * temperatures(frame, nest), {}, nest=nest, coord=coord, column_units=unit
    )
    assert table == pytest.approx(EXPECTED, abs=0.002)


def test_the_study_gives_what_the_header_lacks(load_map):
    options = {"unit": "µK", "frame": "equatorial", "column": "sky", "lmin": 3, "lmax": 7}
    columns = [np.ones(12 * NSIDE**2), temperatures("icrs")]
    table = load_map(columns, options, "map.fits.gz", column_names=["HITS", "SKY"])
    assert table == pytest.approx(SKY[SKY.l.between(3, 7)].to_numpy(), abs=0.002)


def test_a_map_with_no_frame_is_not_turned_and_says_so(load_map, caplog):
    assert load_map(temperatures(), {"unit": "uK"}) == pytest.approx(EXPECTED, abs=0.002)
    assert "gives no frame" in caplog.text


def test_a_beam_is_divided_out(load_map):
    smooth = healpy.smoothing(temperatures(), fwhm=np.radians(10), lmax=16, iter=6)
    assert load_map(smooth, STATED | {"beam": 10}) == pytest.approx(EXPECTED, abs=0.002)


@pytest.mark.parametrize(
    ("options", "header", "message"),
    [
        ({"frame": "galactic"}, {}, "gives no unit. Set `unit`"),
        ({"unit": "K"}, {"coord": "S"}, "gives the frame as 'S'. Set `frame`"),
        ({}, {"column_units": "K_RJ", "coord": "G"}, "gives the unit as 'K_RJ'"),
        (STATED, {"column_units": "K"}, "but its header says 'K'"),
        (STATED, {"coord": "E"}, "but its header says 'E'"),
        (STATED | {"ordering": "nested"}, {}, "but its header says 'RING'"),
        (STATED | {"unit": "Jy"}, {}, "unit must be one of"),
        (STATED | {"column": "Q"}, {}, "Unknown column"),
        (STATED | {"lmax": 40}, {}, "lmax must be"),
        (STATED | {"beam": 60}, {}, "in degrees"),
    ],
)
def test_a_convention_is_never_guessed(load_map, options, header, message):
    with pytest.raises(TrackerError, match=message):
        load_map(temperatures(), options, **header)


@pytest.mark.parametrize(
    ("mark", "count", "partial"),
    [(-1.6375e30, 1, False), (-1.6375e30, 9, True), (np.nan, 2, False), (0, 300, False)],
)
def test_masked_pixels_are_refused(load_map, mark, count, partial):
    pixels = temperatures()
    pixels[1000 : 1000 + count] = mark
    with pytest.raises(TrackerError, match=f"has {count} masked pixels.*full sky"):
        load_map(pixels, partial=partial)


@pytest.mark.filterwarnings("ignore::astropy.utils.exceptions.AstropyUserWarning")
@pytest.mark.parametrize("length", [0, 100, 4000, 12_000])
def test_a_truncated_map_is_refused(load_map, tmp_path, length):
    load_map(temperatures())
    path = tmp_path / "map.fits"
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(TrackerError, match=r"map\.fits"):
        PROBLEM.load(path, STATED)


def test_only_maps_need_healpy(load_map, tmp_path, monkeypatch):
    load_map(temperatures())
    Table.from_pandas(SKY).write(tmp_path / "alm.fits")
    monkeypatch.setitem(sys.modules, "healpy", None)
    assert PROBLEM.load(tmp_path / "alm.fits", {}).to_numpy() == pytest.approx(EXPECTED)
    with pytest.raises(TrackerError, match=r"evidence-tracker\[cmb\]"):
        PROBLEM.load(tmp_path / "map.fits", STATED)


def test_a_table_may_be_in_any_order_and_unit(load_table, caplog):
    assert load_table(SKY[::-1][["im", "m", "re", "l"]]) == pytest.approx(EXPECTED)
    in_millikelvin = SKY.assign(re=SKY.re / 1000, im=SKY.im / 1000)
    assert load_table(in_millikelvin, unit="mK") == pytest.approx(EXPECTED)
    assert not caplog.text
    load_table(in_millikelvin)
    assert "check its `unit`" in caplog.text


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (SKY.drop(4), "no row for l = 3, m = 1"),
        (pd.concat([SKY, SKY[:1]]), "column m.*listed twice"),
        (SKY.assign(m=-SKY.m), "row 3, column m.*negative"),
        (SKY.assign(m=SKY.m + 1), "row 4, column m.*from 0 to l"),
        (SKY.assign(l=SKY.l + 0.5), "row 2, column l"),
        (SKY.assign(im=SKY.im + 1), "row 2, column im.*must be 0"),
        (SKY.assign(re=SKY.re * (SKY.l != 4), im=SKY.im * (SKY.l != 4)), "no power at l = 4"),
    ],
)
def test_a_faulty_table_is_refused(load_table, table, message):
    with pytest.raises(TrackerError, match=message):
        load_table(table)


@pytest.mark.parametrize("method", ["smica", "nilc", "sevem", "commander"])
def test_planck_maps_give_the_known_coefficients(public_data, method):
    public_data(f"map_{method}_nside_128.fits")
    expected = pd.read_csv(public_data(f"alm_planck2018_{method}.csv"))
    table = PROBLEM.datasets[f"planck2018_{method}"]({"lmax": 10})
    # Those are also divided by the pixel window, nearly a square's, and rounded to 0.001.
    window = np.exp(-expected.l * (expected.l + 1) * healpy.nside2pixarea(128) / 24)
    expected = expected.assign(re=expected.re * window, im=expected.im * window)
    assert table.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-3)
    assert "Planck Collaboration" in table.attrs["credit"]
