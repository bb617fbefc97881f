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
        ("host=db password='hun ter2' port=1", "host=db password=*** port=1"),
        ("http://127.0.0.1:5000/#/experiments/1", "http://127.0.0.1:5000/#/experiments/1"),
    ],
)
def test_addresses(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize("spelling", ["a/b c1", "a%2Fb%20c1", "a%2Fb+c1"])
@pytest.mark.parametrize(
    "place",
    [
        "ann:{}@db/x",
        "host=db password={} port=1",
        "PGPASSWORD={} psql",
        "MLFLOW_TRACKING_TOKEN = '{}'",
        "{{'password': '{}'}}",
        "login --password {} --user ann",
        "Authorization: Bearer {}",
    ],
)
def test_a_known_password_is_hidden_wherever_it_stands_as_one(monkeypatch, place, spelling):
    monkeypatch.setenv("TRACKER_DATABASE_URL", "postgresql://ann:a%2Fb%20c1@db/x")
    assert redact(place.format(spelling)) == place.format("***")


@pytest.mark.parametrize(
    "word", ["line", "ln Z", "0.05", "king2012", "king2012_v2.final-table.csv"]
)
def test_text_that_equals_a_password_is_left_alone(monkeypatch, word):
    monkeypatch.setenv("PGPASSWORD", word)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"https://ann:{word}@host")
    prose = f"The ln Z of line/tight on {word} is good to 0.05; dataset: '{word}', at "
    assert redact(f"{prose}https://ann:{word}@host") == f"{prose}https://ann:***@host"
    assert redact(f"user=ann password={word} port=1") == "user=ann password=*** port=1"


@pytest.mark.parametrize("password", ["s3cret", "hunter!", "9fK2x7Lq"])
def test_one_that_no_text_would_hold_is_hidden_with_no_label(monkeypatch, password):
    monkeypatch.setenv("PGPASSWORD", password)
    assert redact(f"invalid port: '{password}'") == "invalid port: '***'"


@pytest.mark.parametrize("password", ["open sesame", "open/sesame", "open@sesame", "open#sesame"])
@pytest.mark.parametrize("scheme", ["http://", "postgresql://", "http:/", "ftp://", ""])
def test_no_message_about_mlflow_shows_a_password(cli, lines, monkeypatch, scheme, password):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"{scheme}a_n:{password}@127.0.0.1:{free_port()}/x")
    before = set(lines.iterdir())
    refused = cli("sync")
    assert refused.code == 1 and "mlflow" in refused.err.lower()
    assert "sesame" not in refused.err and "open" not in refused.err
    assert set(lines.iterdir()) == before


def test_a_schedulers_address_is_refused_without_its_password(cli, lines):
    refused = cli("run", "study.toml", "--scheduler", f"ann:open sesame@127.0.0.1:{free_port()}")
    assert refused.code == 1 and "no login" in refused.err and "sesame" not in refused.err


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
        "ann:a hunter2@127.0.0.1:{port}/x",
        "postgresql://ann@127.0.0.1:{port}/x?password=a hunter2",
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
