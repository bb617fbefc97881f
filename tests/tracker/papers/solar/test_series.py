import numpy as np
import pytest

from tracker.datasets.dataset import Dataset
from tracker.errors import TrackerError
from tracker.papers.solar.series import load, penticton

# Made-up values in the data centres' layouts: (date, Julian date, observed, adjusted).
MEASUREMENTS = [
    ("2000-01-01", 2451545.2, 110, 100),
    ("2000-01-01", 2451545.2, 111, 101),
    ("2000-01-01", 2451545.4, 910, 900),
    ("2000-01-31", 2451575.45, 121, 111),
    ("2000-02-01", 2451575.55, 140, 130),
    ("2000-02-02", 2451577.2, -99999, 0),
    ("2000-02-03", 2451578.2, "", "NaN"),
    ("2000-03-01", 2451605.2, 510, 500),
    ("2001-01-01", 2451911.2, 90, 80),
]
TIMES = {
    "yyyyMMdd_HHmmss.SSS": lambda date, _: date.replace("-", "") + "_170000.001",
    "yyyyMMdd": lambda date, _: date.replace("-", ""),
    "yyyy-MM-dd'T'HH:mm:ss": lambda date, _: date + "T17:00:00",
    "yyyy/MM/dd": lambda date, _: date.replace("-", "/"),
    "dd.MM.yyyy HH:mm": lambda date, _: f"{np.datetime64(date).item():%d.%m.%Y} 17:00",
    "M/d/yyyy": lambda date, _: "{0.month}/{0.day}/{0.year}".format(np.datetime64(date).item()),
    "d MMM yyyy": lambda date, _: f"{np.datetime64(date).item():%d %b %Y}",
    "Julian Date": lambda _, julian: julian,
}
SUNSPOTS = {
    "version 1": "200001  2000.042    40.0  \n200002  2000.123    60.0    55.1 *\n"
    "200003  2000.203    -1.0  \n200101  2001.042     9.0 *\n",
    "csv": "2000;01;2000.042;  40.0; -1.0;   -1;1\n2000;02;2000.123;  60.0;  5.1;  211;1\n"
    "2000;03;2000.203;  -1.0; -1.0;   -1;1\n2001;01;2001.042;   9.0;  1.1;  300;0\n",
    "txt": "2000 01 2000.042   40.0  -1.0    -1  \n2000 02 2000.123   60.0   5.1   211  \n"
    "2000 03 2000.203   -1.0  -1.0    -1  \n2001 01 2001.042    9.0   1.1   300 *\n",
}


@pytest.fixture
def files(tmp_path):
    def write(time="Julian Date", sunspots=SUNSPOTS["version 1"]):
        unit = "(solar flux unit (SFU))"
        rows = [f"{TIMES[time](date, julian)},{o},{a}" for date, julian, o, a in MEASUREMENTS]
        header = f"time ({time}),observed_flux {unit},adjusted_flux {unit}"
        (tmp_path / "flux.csv").write_text("\n".join([header, *rows]))
        (tmp_path / "spots.dat").write_text(sunspots)
        return {"flux_path": tmp_path / "flux.csv", "sunspot_path": tmp_path / "spots.dat"}

    return write


@pytest.mark.parametrize("time", TIMES)
@pytest.mark.parametrize("layout", SUNSPOTS)
def test_a_month_is_the_mean_of_its_days_medians(files, time, layout, caplog):
    table = penticton(files(time, SUNSPOTS[layout]) | {"cadence": "monthly"})
    expected = [[2000 + 1 / 24, 106, 40], [2000 + 3 / 24, 130, 60], [2001 + 1 / 24, 80, 9]]
    np.testing.assert_allclose(table[["time", "flux", "sunspots"]], expected, rtol=1e-14)
    assert "2 row(s) marked as missing" in caplog.text


def test_a_year_is_the_mean_of_the_months_that_have_both(files):
    table = penticton(files() | {"flux": "observed", "years": [1990, 2000]})
    assert table.to_dict("records") == [{"time": 2000.5, "flux": 128, "sunspots": 50}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cadence": "montly"}, "Did you mean 'monthly'"),
        ({"sunspot_version": 3}, "Known: 1, 2"),
        ({"years": "1947-2009"}, r"years = \[1947, 2009\]"),
        ({"years": [1800, 1900]}, "No month from 1800 to 1900"),
    ],
)
def test_a_bad_setting_is_refused(files, options, message):
    with pytest.raises(TrackerError, match=message):
        penticton(files() | options)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("01/02/2000,100\n03/02/2000,101", "'01/02/2000' could have the day or the month first"),
        ("36526,100", "'36526' is not a time"),
        ("2000-01-01,\n2000-01-02,", "Adjusted Flux: the value is missing"),
    ],
)
def test_a_flux_file_that_cannot_be_understood_is_refused(files, rows, message):
    options = files()
    options["flux_path"].write_text(f"Time,Adjusted Flux\n{rows}\n")
    with pytest.raises(TrackerError, match=message):
        penticton(options)


def test_the_centres_files_may_have_a_title_and_decimal_commas(files):
    expected = penticton(files("yyyyMMdd"))
    options = files("yyyyMMdd", "Sunspots\n" + SUNSPOTS["csv"].replace(".", ","))
    options["flux_path"].write_text(options["flux_path"].read_text().replace(",", ";"))
    assert penticton(options | {"decimal": ","}).equals(expected)


def test_silsos_daily_file_is_not_taken_for_the_monthly(files):
    daily = "2000;01;01;2000.001;  71;  2.5;  14;1\n2000;01;02;2000.004;  75;  4.1;  10;1\n"
    with pytest.raises(TrackerError, match=r"spots\.dat, row 1, column 3.*monthly"):
        penticton(files(sunspots=daily))


def test_a_flux_file_given_as_a_table_names_the_setting(files):
    with pytest.raises(TrackerError, match="flux_path"):
        load(files()["flux_path"], {})


def test_a_users_table_has_the_identity_of_the_same_values_from_the_centres(files, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("Year;Month;SSN;F107\n2001;1;9;80\n2000;1;40;106\n2000;2;60;130\n")
    mine = load(path, {"columns": {"flux": "F107", "sunspots": "SSN"}})
    theirs = penticton(files() | {"cadence": "monthly"})
    assert Dataset.of("", mine).identity == Dataset.of("", theirs).identity


def test_a_missing_value_mark_in_a_users_table_is_refused(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("flux,sunspots\n100,40\n120,-1\n")
    with pytest.raises(TrackerError, match=r"mine\.csv, row 3, column sunspots.*missing"):
        load(path, {})


@pytest.mark.parametrize(("cadence", "rows"), [("yearly", 63), ("monthly", 755)])
def test_the_public_files_give_the_papers_span(public_data, cadence, rows):
    for name in ("penticton_radio_flux.csv", "monthssn.dat", "SN_m_tot_V2.0.csv"):
        public_data(name)
    first, second = (penticton({"cadence": cadence, "sunspot_version": v}) for v in (1, 2))
    assert len(first) == len(second) == rows
    assert 1.3 < second["sunspots"].sum() / first["sunspots"].sum() < 1.6
    assert "WDC-SILSO" in first.attrs["credit"]
