"""What `plugins new` refuses. tests/test_install.py installs and uses what it writes."""

from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("taken", "already exists"),
        ("9lives", "cannot name a plugin"),
        ("coref", "already uses the name"),
        ("nowhere/mine", "cannot write it"),
    ],
)
def test_a_bad_name_is_refused_and_nothing_is_written(tmp_path, monkeypatch, cli, name, message):
    monkeypatch.chdir(tmp_path)
    Path("taken").mkdir()
    status, _, err = cli(f"plugins new {name}")
    assert status == 2 and message in err
    assert [path.name for path in tmp_path.rglob("*")] == ["taken"]
