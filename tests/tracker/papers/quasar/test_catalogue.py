import pytest

from tracker.datasets.dataset import Dataset
from tracker.errors import TrackerError
from tracker.papers.quasar.catalogue import king2012, load, simulated

PLAIN = """name,z,da,sigma,group
J060000-003000,1.5,3.4,7.27,1
J123036+451500,2.25,-12.5,11,2
J230000-600036,0.75,0.7,2.9,3
"""
EXPECTED = {
    "name": ["J060000-003000", "J123036+451500", "J230000-600036"],
    "ra": [90, 187.65, 345],
    "dec": [-0.5, 45.25, -60.01],
    "z": [1.5, 2.25, 0.75],
    "da": [0.34, -1.25, 0.07],
    "sigma": [0.727, 1.1, 0.29],
    "group": ["keck_lc", "keck_hc", "vlt"],
}


def with_positions(*positions):
    rows = [line.split(",", 1)[1] for line in PLAIN.splitlines()]
    return "\n".join(f"{at},{row}" for at, row in zip(["RA,Dec", *positions], rows, strict=True))


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "mine.csv"
        path.write_text(text, encoding="utf-8")
        return load(path, {"unit": 1e-6} | options)

    return read


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (PLAIN, {}),
        (PLAIN.replace("name,z,da,sigma,group", "#J2000,zabs,da,eda,sigflag"), {}),
        (PLAIN.replace("z,da", "Redshift,daoa"), {"columns": {"z": "redshift", "da": "daoa"}}),
        (PLAIN.replace(",1\n", ",Keck LC\n").replace(",2\n", ",keck-hc\n")[:-2] + "VLT", {}),
        (with_positions("90,-0.5", "187.65,45.25", "345,-60.01"), {}),
        (with_positions("6,-0.5", "12.51,45.25", "23,-60.01"), {"ra_unit": "hours"}),
        (with_positions("06:00:00,-00:30:00", "12:30:36,+45:15:00", "23:00:00,-60:00:36"), {}),
        (with_positions("06 00 00,−00 30 00", "12 30 36,45 15 00", "23 00 00,−60 00 36"), {}),
        (with_positions("6h00m,-0d30m", "12h30m36s,45°15′", "23h0m0s,-60d00m36s"), {}),
        (
            "name,z,da,sigma,group\nJ060000-003000,1.5,3.4e-6,7.27e-6,1\n"
            "J123036+451500,2.25,-1.25e-5,1.1e-5,2\nJ230000-600036,0.75,7e-7,2.9e-6,3",
            {"unit": 1},
        ),
    ],
)
def test_every_notation_gives_the_same_catalogue(read, text, options):
    catalogue = read(text, **options)
    assert catalogue.to_dict("list") == EXPECTED
    assert Dataset.of("", catalogue).identity == Dataset.of("", read(PLAIN)).identity


def test_with_coordinates_a_name_is_only_a_label(read):
    catalogue = read("name,ra,dec,z,da,sigma,group\n3C 191,121.2,10.26,1.9,1,2,vlt")
    assert catalogue.loc[0, ["name", "ra", "dec"]].tolist() == ["3C 191", 121.2, 10.26]


def test_a_mapped_column_comes_before_one_with_the_public_catalogues_name(read):
    text = "name,zabs,better,da,sigma,group\nJ060000-003000,1.5,1.6,3.4,7.27,1"
    assert read(text, columns={"z": "better"})["z"].tolist() == [1.6]


def test_targets_need_no_measurement(read):
    targets = read("name,z,sigma,group\nJ060000-003000,1.5,7.27,1", targets=True)
    assert targets.loc[0, ["da", "sigma"]].tolist() == [0, 0.727]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("-12.5", ""), "row 3, column da: .* missing"),
        (PLAIN.replace("-12.5", "low"), "row 3, column da: 'low' is not a number"),
        (PLAIN.replace("2.9", "0"), "row 4, column sigma: .* greater than 0"),
        (PLAIN.replace("0.75", "-0.75"), "row 4, column z: .* greater than 0"),
        (PLAIN.replace(",2\n", ",Keck\n"), "row 3, column group: 'Keck' is not an error group"),
        (PLAIN.replace(",2\n", ",4\n"), "row 3, column group: '4'"),
        (PLAIN.replace("J1230", "J2530"), "row 3, column name: .* not a J2000 name"),
        (with_positions("90,0", "187,95", "345,0"), "row 3, column Dec"),
        (with_positions("90,0", "187,5", "-15,0"), "row 4, column RA"),
        (with_positions("06:00:00,0", "187.65,5", "23:00:00,0"), "row 3, column RA"),
        (with_positions("06:00:00,0", "12:75:00,5", "23:00:00,0"), "row 3, column RA"),
        (with_positions("6,0", "12.5,5", "23,0"), "hours or degrees.*ra_unit"),
    ],
)
def test_a_bad_value_is_refused_with_file_row_and_column(read, text, message):
    with pytest.raises(TrackerError, match=rf"mine\.csv.*{message}"):
        read(text)


@pytest.mark.parametrize("unit", [None, "ppm", 0, 1e6, True])
def test_the_unit_must_be_stated(read, unit):
    with pytest.raises(TrackerError, match="unit = 1e-6"):
        read(PLAIN, unit=unit)


def test_the_public_catalogue_has_the_papers_groups(public_data):
    public_data("full-parse.tsv")
    catalogue = king2012({})
    assert catalogue["group"].value_counts().to_dict() == {
        "keck_lc": 113,
        "keck_hc": 27,
        "vlt": 153,
    }
    assert catalogue["sigma"].mean() == pytest.approx(2, abs=0.5)  # §3.2
    assert "King et al." in catalogue.attrs["credit"]


def test_a_simulated_dataset_says_so():
    dataset = Dataset.of("", simulated({"size": 40, "truth": {"B": 0.3}}))
    assert dataset.simulated
    assert len(dataset.data) == 40
    with pytest.raises(TrackerError, match="size must be a whole number"):
        simulated({"size": 10**9})
