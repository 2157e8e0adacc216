import functools
import http.server
import json
import threading
from pathlib import Path

import numpy as np
import pytest

import saltus
from saltus_coref.reproduce import cora, statistics


def test_mcnemar_matches_the_binomial_tail():
    assert statistics.mcnemar(9, 1) == pytest.approx(2 * 11 / 1024)
    assert statistics.mcnemar(0, 0) == statistics.mcnemar(5, 5) == 1


def test_discordant_pairs_are_counted_once():
    labels, baseline, truth = np.array([[0, 0, 0], [0, 1, 2], [0, 0, 1]])
    assert statistics.discordant(labels, baseline, truth) == (1, 2)


def test_the_interval_is_about_two_standard_errors_wide():
    low, high = statistics.interval(np.tile([-1.0, 1.0], 200))
    assert (low, high) == pytest.approx((-0.098, 0.098), abs=0.015)


def test_names_prints_the_papers_figures_beside_ours(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    status, out, _ = cli("reproduce names --repeats 20 -o out")
    assert status == 0 and "615" in out and "McNemar" in out
    rows = {row["row"]: row for row in json.loads(Path("out/results.json").read_text())["table"]}
    assert rows["+ options, closed loop"]["samples_share"] < 0.5
    assert len(Path("out/per_seed.csv").read_text().splitlines()) == 1 + 20 * len(rows)
    assert Path("out/figure_5.png").read_bytes().startswith(b"\x89PNG")


def test_the_cora_protocol_runs_on_any_labelled_citations(workdir, cli, monkeypatch):
    monkeypatch.setattr("saltus.discovery.selection.MORE", 1)  # it discovers seven times
    status, out, _ = cli("reproduce cora --data train.csv --repeats 2 --json -o out")
    assert status == 0 and len(json.loads(out)["per_seed"]) == 7 * 3 * 2
    assert {path.name for path in Path("out").glob("*.png")} == {"figure_3.png", "figure_4.png"}


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder that a local server offers in place of Cora's origin."""
    (folder := tmp_path / "served").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("SALTUS_CORA_URL", f"http://127.0.0.1:{server.server_port}/cora")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


def test_the_download_is_checked_cached_and_equal_to_the_converted_set(served, shared):
    (served / "cora").write_bytes((shared / "data/originals/cora.arff.gz").read_bytes())
    downloaded = cora.load(None)
    (served / "cora").unlink()
    assert cora.load(None) == downloaded

    def groups(records):
        names = {each["cluster"] for each in records}
        return sorted(sorted(r["text"] for r in records if r["cluster"] == name) for name in names)

    assert groups(downloaded) == groups(cora.load(shared / "data/er/cora1295"))


@pytest.mark.parametrize(("content", "message"), [(b"other", "sha256"), (None, "404")])
def test_a_wrong_or_missing_download_is_refused_and_not_kept(served, content, message):
    if content:
        (served / "cora").write_bytes(content)
    with pytest.raises(saltus.InputError, match=message):
        cora.load(None)
    assert not (served.parent / "cache").exists()
