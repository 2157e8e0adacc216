import csv
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import attrs
import pytest

import saltus
import toys
from reference import PRIMITIVES

DATA = "train.csv --id id --truth cluster"
MODEL = f"{DATA} --model model.saltus"


def rows(name):
    with Path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_train_discover_and_run(workdir, cli):
    assert cli(f"coref train {DATA} -o m --proposers {','.join(PRIMITIVES)}")[0] == 0
    status, table, _ = cli(f"coref discover {DATA} --model m -o o.json --save-trajectories t.jsonl")
    assert status == 0 and table.split()[:3] == ["count", "savings", "effect"] and "kept" in table
    assert cli("coref run train.csv --model m --options o.json -o out.csv --stats s.json")[0] == 0
    assert [row[:-1] for row in rows("out.csv")] == rows("train.csv")
    assert rows("out.csv")[0][-1] == "entity"
    stats = json.loads(Path("s.json").read_text())
    assert stats["calls"] > stats["samples"] > 0 and stats["seconds"] > 0
    assert len(saltus.load_trajectories("t.jsonl")) > 1


def test_evaluate_traces_each_accepted_move(workdir, cli):
    status, out, _ = cli(f"coref evaluate {MODEL} --json --samples 4000 --start random --trace t")
    report, trace = (
        json.loads(out),
        [json.loads(line) for line in Path("t").read_text().splitlines()],
    )
    assert status == 0 and report["samples"] == 4000
    assert [line["accepted"] for line in trace] == list(range(1, report["accepted"] + 1))
    assert list(trace[0]) == ["samples", "calls", "accepted", "seconds", "metric"]
    assert trace[0]["metric"] < 0.2 and trace[-1]["metric"] == pytest.approx(report["pairwise-f1"])


def test_shipped_options_are_on_unless_turned_off(workdir, cli):
    def calls(flags):
        return json.loads(cli(f"coref evaluate {MODEL} --json --samples 500 {flags}")[1])["calls"]

    assert calls("") > 500 == calls("--options none") == calls("--proposers make-singleton")
    assert calls("--mappings any-one") == 500 < calls("--mappings any-one,neighbour")


def test_training_goes_from_the_start_that_is_named(workdir, cli):
    def trained(flags):
        assert cli(f"coref train {DATA} -o m --learner samplerank --samples 2000 {flags}")[0] == 0
        return Path("m").read_bytes()

    assert trained("") == trained("--start random") != trained("--start singletons")


def test_a_run_takes_a_models_path_and_some_of_its_templates(workdir, model):
    name = "coref.pairwise-repulsion"
    alone = attrs.evolve(model, weights={name: model.weights[name]})
    some = saltus.run("model.saltus", "train.csv", templates="pairwise-repulsion").gain
    assert some == saltus.run(alone, "train.csv").gain != saltus.run(model, "train.csv").gain


def test_train_can_store_discovered_options(workdir, cli):
    assert cli(f"coref train {DATA} -o m --discover --proposers {','.join(PRIMITIVES)}")[0] == 0
    assert saltus.Model.load("m").options


def test_discover_says_so_when_it_keeps_nothing(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    Path("row.txt").write_text("0 1\n" * 30)
    with toys.installed():
        assert cli("row train row.txt -o m --proposers increment")[0] == 0
        status, out, _ = cli("row discover row.txt --model m -o o.json")
    assert status == 0 and "No option" in out
    assert json.loads(Path("o.json").read_text())["options"] == []


def write_bad_files():
    Path("empty.csv").write_text("")
    Path("header.csv").write_text("id,cluster,text\n")
    Path("twice.csv").write_text("id,text\na,x\nb,y\na,z\n")
    Path("other.csv").write_text("id,title\na,x\n")
    Path("cut.saltus").write_bytes(Path("model.saltus").read_bytes()[:300])
    for name, change in (("newer", {"version": 99}), ("foreign", {"domain": "parsing"})):
        with zipfile.ZipFile("model.saltus") as old, zipfile.ZipFile(name, "w") as new:
            for member in old.namelist():
                content = old.read(member)
                is_manifest = member == "manifest.json"
                new.writestr(
                    member, json.dumps(json.loads(content) | change) if is_manifest else content
                )
    saltus.save_options("o.json", [saltus.Option("shatter", "any-one", "make-singleton")], "coref")
    Path("o.json").write_text(Path("o.json").read_text().replace("shatter", "shater"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train nowhere.csv --truth cluster", "nowhere.csv: no such file"),
        ("train train.csv --truth clustre", "no column 'clustre'"),
        ("train train.csv", "--truth"),
        ("train twice.csv --id id --truth text", "line 4: the id 'a' is also on line 2"),
        ("train empty.csv --truth cluster", "empty.csv: the file is empty"),
        ("train header.csv --truth cluster", "header.csv: the table has no rows"),
        (f"train {DATA} --learner sample-rank", "Did you mean 'samplerank'"),
        ("run twice.csv --id id --model model.saltus", "line 4: the id 'a' is also on line 2"),
        ("run other.csv --model model.saltus", "no column 'text'"),
        ("run train.csv --model cut.saltus", "cut.saltus: this is not a saltus model"),
        ("run train.csv --model newer", "format version 99"),
        ("run train.csv --model foreign", "a model of parsing"),
        (f"run {MODEL} --options o.json", "o.json, option 1: Unknown proposer 'shater'"),
        (f"run {MODEL} --options train.csv", "train.csv, line 1: this is not JSON"),
        (f"run {MODEL} --stats nowhere/s.json", "its folder does not exist"),
        (f"run {MODEL} --templates nope", "Unknown template of this model"),
        ("run out --model model.saltus", "would replace the input"),
        ("discover train.csv --model model.saltus", "--truth"),
    ],
)
def test_bad_input_gets_one_message_and_the_output_stays(workdir, cli, line, message):
    write_bad_files()
    Path("out").write_text(" \n")  # which is of no kind, so that any output may replace it
    before = set(workdir.iterdir())
    status, out, err = cli(f"coref {line} -o out")
    assert (status, out) == (2, "")
    assert message in err.splitlines()[-1] and err.count("Error") == 1
    assert Path("out").read_text() == " \n" and set(workdir.iterdir()) == before


def test_plugins_lists_short_names(cli):
    listed = json.loads(cli("plugins --json")[1])
    assert {"kind": "proposer", "domain": "coref", "name": "shatter", "package": "saltus"} in listed
    assert {"kind": "mapping", "domain": None, "name": "any-two", "package": "saltus"} in listed


@pytest.mark.parametrize("line", ["--help", "plugins", "plugins --json", "coref train --help"])
def test_help_and_listing_never_import_numba(line):
    command = [sys.executable, "-X", "importtime", "-m", "saltus", *line.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {each.rpartition("|")[2].strip() for each in done.stderr.splitlines()}
    assert "numpy" in imported and not {"numba", "llvmlite"} & imported
