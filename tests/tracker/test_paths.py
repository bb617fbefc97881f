import pytest

from tracker.paths import file_name, without_folders


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See /home/ann/cov.txt, or '/srv/a/b.txt'.", "See …/cov.txt, or '…/b.txt'."),
        (r"in C:\Users\ann\models.py, line 3", "in …/models.py, line 3"),
        ("sqlite:////home/ann/tracker.db", "sqlite://…/tracker.db"),
        ("<td>/home/ann/a.csv</td><td>km/s</td>", "<td>…/a.csv</td><td>km/s</td>"),
        ("/home/ann/a.csv over line/tight", "…/a.csv over line/tight"),
    ],
)
def test_an_absolute_path_loses_its_folders(text, expected):
    assert without_folders(text) == expected


@pytest.mark.parametrize(
    "text", ["line//wide, a / b / c", "https://example.org/a/b", "data/a.csv", "(x)/y/z", "m /s"]
)
def test_other_text_is_left_alone(text):
    assert without_folders(text) == text


def test_a_folders_name_may_hold_spaces(tmp_path):
    (folder := tmp_path / "Ann Smith" / "My study").mkdir(parents=True)
    assert without_folders(f"{folder}/models.py and line/tight") == "…/models.py and line/tight"
    assert file_name("/gone/Ann Smith/models.py:build") == "models.py:build"
    assert file_name("code/models.py:build") == "code/models.py:build"
