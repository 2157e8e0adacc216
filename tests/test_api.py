"""A program written against a release keeps working. No line of api.txt may be changed or cut."""

import re
from pathlib import Path

import pytest

import public_api
import saltus
import saltus_formats

ROOT = Path(__file__).parents[1]


def test_all_that_was_released_is_still_there():
    assert public_api.lost() == []


def test_nothing_becomes_public_by_accident():
    """If it is meant, run `python tests/public_api.py`."""
    assert sorted(public_api.facts() - public_api.recorded()) == []


@pytest.mark.parametrize(
    "changed",
    [
        lambda file: None,
        lambda path, encoding: None,
        lambda *, path: None,
        lambda encoding=None, path=None: None,
    ],
    ids=["renamed", "one more required", "keyword only", "moved"],
)
def test_a_change_that_breaks_callers_is_noticed(monkeypatch, changed):
    monkeypatch.setattr(saltus_formats, "read_text", changed)
    assert public_api.lost()


def test_a_new_optional_keyword_breaks_nobody(monkeypatch):
    monkeypatch.setattr(saltus_formats, "read_text", lambda path, *, encoding=None: None)
    assert public_api.lost() == [] and public_api.facts() - public_api.recorded()


def test_a_requirement_may_be_loosened_but_not_tightened_again(monkeypatch):
    monkeypatch.setattr(saltus_formats, "read_text", lambda path=None: None)
    assert public_api.lost() == []
    loosened = public_api.facts()
    monkeypatch.setattr(public_api, "recorded", lambda: loosened)
    monkeypatch.setattr(saltus_formats, "read_text", lambda path: None)
    assert len(public_api.lost()) == 2


def test_the_core_names_no_domain():
    domains = {e.name for e in saltus.installed() if e.kind == "domain" and e.package == "saltus"}
    names = (domains - {"graph", "cp"}) | {
        "saltus_graph",
        r"\bcp\b",
        "cpmpy",
        "modularity",
    }  # a factor graph is a graph too
    words = re.compile("|".join([*names, "dedupe", "mention", "parser", "dask"]), re.I)
    assert len(domains) == 10
    assert [p.name for p in (ROOT / "core").rglob("*.py") if words.search(p.read_text())] == []
