import os
from pathlib import Path

import pytest

from saltus import InputError, check_outputs, replacing


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_output_may_not_be_an_input_under_any_name(link):
    Path("people.csv").touch()
    if link:
        link("people.csv", "alias.csv")
    with pytest.raises(InputError, match="would replace the input"):
        check_outputs(["alias.csv" if link else Path("people.csv").absolute()], ["people.csv"])


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        (["a.csv", "./a.csv"], "two outputs"),
        (["none/a.csv"], "its folder does not exist"),
        (["parts"], "it is a folder"),
        (["parts/a.parquet"], "inside the input parts"),
        (["a" * 300], "cannot write it"),
    ],
)
def test_an_output_that_cannot_be_written_is_refused(outputs, message):
    Path("parts").mkdir()
    with pytest.raises(InputError, match=message):
        check_outputs(outputs, ["parts"])


def test_the_draft_of_a_private_file_is_private(tmp_path):
    (target := tmp_path / "out").touch(0o640)
    with replacing(target) as draft:
        draft.write_text("secret")
        assert draft.parent.stat().st_mode & 0o077 == 0
    assert target.stat().st_mode & 0o777 == 0o640
