"""Whatever a loader returns comes back exactly, and every part of it counts."""

import io
import json
import pickle
import zipfile
from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from tracker.datasets.dataset import Dataset
from tracker.datasets.packing import from_bytes, to_bytes
from tracker.errors import TrackerError

TABLE = pd.DataFrame(
    {
        "x": [0.1, np.nan],
        "id": pd.array([2**63 - 1, None], dtype="Int64"),
        "name": ["a", None],
        "kind": pd.Categorical(["u", "v"], ordered=True),
        "when": pd.to_datetime(["2020-01-01", None]).tz_localize("UTC"),
        "mixed": [1, "one"],
        "spectrum": [np.arange(3.0), np.arange(2)],
    },
    index=pd.MultiIndex.from_tuples([("a", 1), ("b", 2)], names=["letter", None]),
)
VALUES = [
    *(1, 1.0, True, "1", b"1", 1j, Decimal(1), np.float32(1), np.int64(1), [1], (1,), {1: 1}),
    *(date(2020, 1, 1), datetime(2020, 1, 1), timedelta(1, 2), None, pd.NA),
    *(np.ones(2), np.ones((1, 2)), np.ones(2, int), np.array(["a", "b"]), np.ones(2, "f8,i4")),
    *(np.ma.masked_array([1.0, 1.0], [0, 1]), np.ma.masked_array([1.0, 1.0], [1, 0])),
    *(np.array([[1], "a"], dtype=object), {"a": 1, "b": 2}, {"b": 2, "a": 1}),
    *(pd.Series([1.0], ["a"], name="s"), pd.Series([1.0], ["b"], name="s")),
]


def test_values_come_back_as_they_were_and_no_two_hash_alike():
    for value, restored in zip(VALUES, from_bytes(to_bytes(VALUES)), strict=True):
        assert (type(restored), repr(restored)) == (type(value), repr(value))
    assert len({Dataset.of("", [value]).identity for value in VALUES}) == len(VALUES)


def test_a_table_comes_back_with_its_types_index_and_attrs():
    table = TABLE.copy()
    table.attrs["covariance"] = np.eye(2)
    (restored,) = from_bytes(to_bytes([table]))
    pd.testing.assert_frame_equal(restored, table, check_exact=True)
    assert restored.attrs["covariance"].tolist() == [[1, 0], [0, 1]]
    assert to_bytes([restored]) == to_bytes([table])


def test_a_dataset_keeps_its_files_as_they_were(tmp_path):
    (tmp_path / "nights/1").mkdir(parents=True)
    (tmp_path / "nights/1/flux.txt").write_text("1" * 20_000)
    dataset = Dataset.of("", {"all": tmp_path / "nights", "one": tmp_path / "nights/1/flux.txt"})
    (tmp_path / "nights/1/flux.txt").write_text("2")
    for data in (dataset.data, pickle.loads(pickle.dumps(dataset)).data):
        assert (data["all"] / "1/flux.txt").read_text() == data["one"].read_text() == "1" * 20_000
        assert data["one"].name == "flux.txt"


@pytest.mark.parametrize("value", [object(), {1}, len, np.ones(1).view(np.recarray), [lambda: 1]])
def test_what_cannot_be_hashed_is_refused_wherever_it_lies(value):
    noted = pd.DataFrame({"x": [1.0]})
    noted.attrs["note"] = value
    for data in ({"deep": [value]}, pd.DataFrame({"x": [1.0], "cell": [[value]]}), noted):
        with pytest.raises(TrackerError, match="cannot be hashed"):
            Dataset.of("", data)


def test_a_stored_file_name_cannot_lead_out_of_its_folder(tmp_path):
    for name in ("../outside", str(tmp_path / "outside")):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as packed:
            packed.writestr("contents.json", json.dumps(["path", name, {"": "blob"}]))
            packed.writestr("blob", "text")
        with pytest.raises(TrackerError, match="not a plain file name"):
            from_bytes(buffer.getvalue())
