import traceback

import pytest

from tests.servers import free_port
from tracker.errors import TrackerError
from tracker.passwords import redact
from tracker.workspace import Workspace


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("at postgresql://ann:hunter2@db/x.", "at postgresql://ann:***@db/x."),
        ("https://ann:hun@t/er2@host:5000/api", "https://ann:***@host:5000/api"),
        ("postgresql://db/x?password=hunter2&a=b", "postgresql://db/x?password=***&a=b"),
        ("http://127.0.0.1:5000/#/experiments/1", "http://127.0.0.1:5000/#/experiments/1"),
    ],
)
def test_addresses(text, expected):
    assert redact(text) == expected


def test_passwords_from_the_environment_are_hidden_wherever_they_stand(monkeypatch):
    monkeypatch.setenv("TRACKER_DATABASE_URL", "postgresql://ann:a%2Fb.c@db/x")
    monkeypatch.setenv("MLFLOW_TRACKING_PASSWORD", "hunter2")
    assert redact("KeyError: 'a/b.c', 'a%2Fb.c', hunter2") == "KeyError: '***', '***', ***"


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:hunter2@127.0.0.1:{port}/x",
        "postgresql://ann:a@hunter2@127.0.0.1:{port}/x",
        "postgresql://ann:a@hunter2/b@127.0.0.1:{port}/x",
        "postgresql://ann:a@hunter2?b@127.0.0.1:{port}/x",
        "postgresql://ann:hunter2 b@127.0.0.1:{port}/x",
        "postgresql://ann@127.0.0.1:{port}/x?password=hunter2",
        "postgresql://ann:hunter2@127.0.0.1:{port}/x?nonsense=1",
        "postgresql://ann:hunter2@127.0.0.1:port/x",
        "postgresql://ann:hunter2/x",
        "postgresql:/ann:hunter2@127.0.0.1/x",
        "mysql://ann:hunter2@127.0.0.1/x",
    ],
)
def test_an_unusable_address_is_reported_without_its_password(tmp_path, url):
    workspace = Workspace.at(tmp_path, url.format(port=free_port()))
    with pytest.raises(TrackerError) as refusal:
        workspace.create()
    shown = repr(workspace) + "".join(traceback.format_exception(refusal.value))
    assert "hunter2" not in shown


def test_a_wrong_password_is_reported_without_it(tmp_path, postgres):
    url = f"postgresql://team:hunter2@127.0.0.1:{postgres.port}/postgres"
    with pytest.raises(TrackerError, match="password authentication failed") as refusal:
        Workspace.at(tmp_path, url).create()
    assert "hunter2" not in str(refusal.value)
