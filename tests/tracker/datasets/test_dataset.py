import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tracker.datasets.dataset import Dataset, identity
from tracker.datasets.packing import from_bytes, to_bytes
from tracker.datasets.tables import read_table
from tracker.errors import TrackerError

measured = st.floats(-1e12, 1e12).map(lambda value: float(f"{value:.12g}"))
words = st.text("abcXYZ", min_size=1, max_size=5)
rows = st.lists(st.tuples(measured, st.integers(-(10**9), 10**9), words), min_size=1, max_size=8)
tables = rows.map(lambda rows: pd.DataFrame(rows, columns=["value", "count", "label"]))


@given(
    tables,
    st.permutations(["value", "count", "label"]),
    st.sampled_from(",;\t "),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\ufeff", "# ", "A title\n\n", "# a comment\n"]),
    st.sampled_from([str.upper, str.title, str]),
    st.sampled_from([None, "%.14e"]),
)
def test_identity_does_not_depend_on_the_file(
    tmp_path_factory, table, order, separator, line_end, start, case, digits
):
    saved = table[order].rename(columns=case)
    text = saved.to_csv(sep=separator, lineterminator=line_end, float_format=digits, index=False)
    path = tmp_path_factory.mktemp("identity") / "table.txt"
    path.write_bytes((start + text).encode())
    assert identity(read_table(path)) == identity(table)


@given(tables, st.data(), measured)
def test_identity_changes_with_any_value(table, data, value):
    row = data.draw(st.integers(0, len(table) - 1))
    assume(value != table.loc[row, "value"])
    for column, new in (("value", value), ("count", 10**10), ("label", "other")):
        edited = table.copy()
        edited.loc[row, column] = new
        assert identity(edited) != identity(table)


@given(tables)
def test_identity_changes_with_the_rows_and_with_what_a_column_is(table):
    assert identity(pd.concat([table, table.tail(1)])) != identity(table)
    assert identity(table.rename(columns={"value": "other"})) != identity(table)
    backwards = table[::-1].reset_index(drop=True)
    assert (identity(backwards) == identity(table)) == bool((backwards == table).all(axis=None))


@given(tables)
def test_a_stored_table_comes_back_exactly(table):
    table = table.assign(third=table["value"] / 3, gap=np.nan)
    table.attrs.update(simulated=True, file="/home/someone/private.csv")
    dataset = Dataset.of("mine", table)
    restored = from_bytes(to_bytes(dataset.data))
    pd.testing.assert_frame_equal(restored, table, check_exact=True)
    assert restored.attrs == {}
    assert Dataset.of("mine", restored, simulated=True) == dataset


def test_damaged_bytes_are_refused():
    with pytest.raises(TrackerError, match="damaged"):
        from_bytes(to_bytes(pd.DataFrame({"x": [1.0]}))[:-9])
