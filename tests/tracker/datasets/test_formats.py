"""Formats that state their types, and those of the astronomical archives."""

import datetime
import gzip
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from astropy.io import fits, votable
from astropy.table import Table
from pyarrow import parquet

from tracker import limits
from tracker.datasets.dataset import identity
from tracker.datasets.packing import from_bytes, to_bytes
from tracker.datasets.tables import read_table
from tracker.errors import TrackerError

IDS = [2**62 + 1, 2**62 + 2, 2**62 + 3]
TRUTH = {"star": ["a", "b"], "P": [0.5, 12.25], "n": [3, 40]}
RULE = "-" * 80
TEXTS = {
    "ipac.tbl": "\\made = up\n| star|      P|   n|\n| char| double| int|\n|     |      d|    |\n"
    "     a    0.50    3\n     b   12.25   40\n",
    "cds.txt": f"Title: Made up\n{'=' * 80}\nByte-by-byte Description of file: cds.txt\n{RULE}\n"
    f"   Bytes Format Units Label Explanations\n{RULE}\n"
    "   1-  1 A1     ---   star  Name\n   3-  7 F5.2   d     P     Period\n"
    f"   9- 10 I2     ---   n     Nights\n{RULE}\na  0.50  3\nb 12.25 40\n",
    "types.rdb": "# made up\nstar\tP\tn\nS\t5N\tN\na\t0.5\t3\nb\t12.25\t40\n",
    "dashes.rdb": "star\tP\tn\n----\t-\t-\na\t 0.5\t3\nb\t12.25\t40\n",
    "vizier.tsv": "#RESOURCE=x\n#Table\tperiods:\n#Column\tP\t(F5.2)\n\nstar\tP\tn\n \td\t \n"
    "----\t-----\t--\na\t 0.50\t 3\nb\t12.25\t40\n\n",
    "all units.tsv": "star\tP\tn\nid\td\tct\n----\t-----\t--\na\t 0.50\t 3\nb\t12.25\t40\n",
    "markdown.txt": "| star | P | n |\n|---|--:|---|\n| a | 0.5 | 3 |\n| b | 12.25 | 40 |\n",
    "plain.csv": "star,P,n\na,0.5,3\nb,12.25,40\n",
}
SAVINGS = {
    "as it is": str.encode,
    "on Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "with trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    ".gz": lambda text: gzip.compress(text.encode()),
}


def write(table, path):
    if path.suffix == ".parquet":
        parquet.write_table(pa.table({name: table[name].tolist() for name in table.colnames}), path)
    else:
        table.write(path, format={".vot": "votable", ".tbl": "ipac"}.get(path.suffix))
    return path


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", TEXTS)
def test_each_archives_form_gives_the_same_table(tmp_path, name, saving):
    path = tmp_path / (name + saving * (saving == ".gz"))
    path.write_bytes(SAVINGS[saving](TEXTS[name]))
    assert read_table(path).to_dict("list") == TRUTH


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("types.rdb", {"skip": [3]}),
        ("types.rdb", {"header": 2, "skip": [3]}),
        ("dashes.rdb", {"skip": [2]}),
        ("vizier.tsv", {"header": 5, "skip": [6]}),
        ("ipac.tbl", {"names": list(TRUTH), "skip": [1, 2, 3, 4]}),
    ],
)
def test_keys_that_step_over_an_archives_heading_drop_no_data(tmp_path, name, options):
    (path := tmp_path / name).write_text(TEXTS[name])
    assert read_table(path, options).to_dict("list") == TRUTH


@pytest.mark.parametrize("separator", "\t;|")
def test_viziers_rows_are_numbered_as_lines_and_obey_the_keys(tmp_path, separator):
    text = "#INFO\nid;P\n ;d\n---;---\n007;0,5\n\n008;9\n009;1,5\n".replace(";", separator)
    (path := tmp_path / "t.tsv").write_text(text)
    table = read_table(path, {"text": ["id"], "decimal": ",", "skip": [7]})
    assert table.to_dict("index") == {5: {"id": "007", "P": 0.5}, 8: {"id": "009", "P": 1.5}}


@pytest.mark.parametrize("second", ["N\tS", "---\t---"])
def test_no_row_of_an_rdb_file_is_lost_unannounced(tmp_path, caplog, second):
    (path := tmp_path / "t.rdb").write_text(f'y\tk\n{second}\n1\ta\n2\t"b\n3\tc\n')
    with pytest.raises(TrackerError, match="quotation mark is unclosed"):
        read_table(path)
    path.write_text(f"y\tk\n{second}\n1\ta\n#2\tb\n3\tc\n")
    assert read_table(path)["y"].tolist() == [1, 3]
    assert "from row 4" in caplog.text


@pytest.mark.parametrize("gap", [False, True])
@pytest.mark.parametrize("suffix", ["csv", "ecsv", "fits", "vot", "parquet", "tbl"])
def test_long_identifiers_stay_exact(tmp_path, suffix, gap):
    written = Table({"id": np.ma.array([*IDS, 5], mask=[0, 0, 0, gap]), "y": [1.0, 2, 3, 4]})
    table = read_table(write(written, tmp_path / f"t.{suffix}"))
    assert from_bytes(to_bytes(table))["id"].dropna().tolist() == IDS + [5] * (not gap)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([2**64 - 1, 2**64 - 2], [2**64 - 1, 2**64 - 2]),
        ([10**25 + 1, 10**25 + 2], [str(10**25 + 1), str(10**25 + 2)]),
        ([-1, 2**63 + 1, 2**63 + 2], ["-1", str(2**63 + 1), str(2**63 + 2)]),
        ([10**25, 2 * 10**25], [1e25, 2e25]),
    ],
)
def test_longer_numbers_never_merge(tmp_path, cells, expected):
    (path := tmp_path / "t.csv").write_text("\n".join(map(str, ["id", *cells])))
    assert read_table(path)["id"].tolist() == expected


@pytest.mark.parametrize("suffix", ["ecsv", "fits", "vot", "parquet"])
def test_a_typed_format_keeps_its_types_in_64_bits(tmp_path, suffix):
    columns = {
        "code": ["007", "1e3"],
        "y": [1.0, 2.0],
        "n": np.uint8([200, 3]),
        "ok": [True, False],
    }
    path = write(Table(columns), tmp_path / f"t.{suffix}")
    (packed := tmp_path / f"t.{suffix}.gz").write_bytes(gzip.compress(path.read_bytes()))
    for table in (read_table(path), read_table(packed)):
        assert table["code"].tolist() == ["007", "1e3"]
        assert table.dtypes.tolist()[1:] == [np.float64, np.int64, bool]


def test_parquets_own_types_have_the_identity_of_their_text(tmp_path):
    columns = {
        "day": pd.to_datetime(["2020-01-02", None]),
        "date": [datetime.date(2020, 1, 3), None],
        "kind": pd.Categorical(["a", "b"]),
        "price": [Decimal("1.50"), None],
        "y": np.float32([0.1, np.nan]),
        "spectrum": [[1.0, 2.0], [3.0]],
    }
    pd.DataFrame(columns).to_parquet(tmp_path / "t.parquet")
    (tmp_path / "t.csv").write_text("day,date,kind,price,y\n2020-01-02,2020-01-03,a,1.5,0.1\n,,b,,")
    table = read_table(tmp_path / "t.parquet")
    assert table["day"].dtype.kind == "M"
    assert identity(table) == identity(read_table(tmp_path / "t.csv"))


@pytest.mark.parametrize("suffix", ["fits", "vot", "tsv"])
def test_of_two_tables_one_must_be_named(tmp_path, suffix):
    path, tables = tmp_path / f"t.{suffix}", {"PERIODS": TRUTH, "COUNTS": {"k": ["x"], "n": [7]}}
    if suffix == "fits":
        units = [fits.BinTableHDU(Table(table), name=name) for name, table in tables.items()]
        fits.HDUList([fits.PrimaryHDU(), *units]).writeto(path)
    elif suffix == "vot":
        file = votable.from_table(Table(TRUTH))
        file.resources[0].tables.append(
            votable.from_table(Table(tables["COUNTS"])).get_first_table()
        )
        for table, name in zip(file.iter_tables(), tables, strict=True):
            table.name = name
        file.to_xml(str(path))
    else:
        second = "#Table\tCOUNTS:\nk\tn\n \t \n---\t--\nx\t7\n"
        path.write_text(TEXTS["vizier.tsv"].replace("periods", "PERIODS") + second)
    with pytest.raises(TrackerError, match=r'tables: PERIODS, COUNTS.*table = "PERIODS"'):
        read_table(path)
    for choice, name in (("periods", "PERIODS"), ("COUNTS", "COUNTS"), (2, "COUNTS")):
        assert read_table(path, {"table": choice}).to_dict("list") == tables[name]
    with pytest.raises(TrackerError, match="Did you mean 'COUNTS'"):
        read_table(path, {"table": "count"})


def test_a_gzip_bomb_is_refused_before_it_is_unpacked_whole(tmp_path):
    megabyte = gzip.compress(b"0" * 10**6)
    bomb = megabyte * (limits.TABLE_MEGABYTES + 1) + b"never reached"
    for name, message in (("t.csv.gz", "unpacks to over the limit"), ("t.fits", "no FITS header")):
        (tmp_path / name).write_bytes(bomb)
        with pytest.raises(TrackerError, match=message):
            read_table(tmp_path / name)


def test_a_votable_whose_data_are_elsewhere_is_not_followed(tmp_path):
    (path := tmp_path / "t.vot").write_text('<VOTABLE><STREAM href="other.bin"/></VOTABLE>')
    with pytest.raises(TrackerError, match="holds its own data"):
        read_table(path)
