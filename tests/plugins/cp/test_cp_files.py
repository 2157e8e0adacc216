import csv
import gzip
import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import saltus

CNF = "c three variables\np cnf 3 4\n-3 0\n1 2 0\n-1 3 0\n2 3 0\n"
LP = """Maximize
 obj: 2.5 x + 3 y + 20 z + 7
Subject To
 room: 0.2 x + 0.3 y + z <= 1.05
Bounds
 x <= 4
 z = 0
General
 x y z
End
"""
MPS = """NAME t
ROWS
 N cost
 G need
COLUMNS
    M 'MARKER' 'INTORG'
    x cost 3 need 2
    y cost 5 need 4
    M 'MARKER' 'INTEND'
RHS
    r need 5
BOUNDS
 UP b x 9
 UP b y 9
ENDATA
"""
XCSP = """<instance format="XCSP3" type="CSP">
<variables><array id="x" size="[3]"> 1..3 </array></variables>
<constraints><allDifferent> x[] </allDifferent>
<intension> lt(x[1],x[0]) </intension><intension> lt(x[0],x[2]) </intension></constraints>
</instance>
"""
SOLVED = {
    "a.cnf": (CNF, {"x1": 0, "x2": 1, "x3": 0}),
    "satlib.cnf": (CNF + "%\n0\n", {"x1": 0, "x2": 1, "x3": 0}),
    "a.wcnf": ("h 1 2 0\n3 -1 0\n5 -2 0\n", {"x1": 1, "x2": 0}),
    "top.wcnf": ("p wcnf 1 3 4\n4 1 0\n3 -1 0\n3 -1 0\n", {"x1": 1}),
    "a.opb": (
        "* #variable= 2 #constraint= 1\nmin: 2 x1 +3 x2;\n1 x1 +2 x2 >= 2;\n",
        {"x1": 0, "x2": 1},
    ),
    "a.lp": (LP, {"x": 2, "y": 2, "z": 0}),
    "a.mps": (MPS, {"x": 1, "y": 1}),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(path="out.csv"):
    with Path(path).open(encoding="utf-8") as file:
        return {row["variable"]: int(row["value"]) for row in csv.DictReader(file)}


@pytest.mark.parametrize("name", SOLVED)
def test_each_format_gives_its_worked_answer(cli, name):
    text, answer = SOLVED[name]
    Path(name).write_text(text)
    assert cli(f"cp run {name} -o out.csv")[0] == 0
    assert written() == answer


def test_xcsp3_is_read():
    """In a process of its own, since its loader patches Python's lists."""
    Path("a.xml").write_text(XCSP)
    subprocess.run(
        [sys.executable, "-m", "saltus", "cp", "run", "a.xml", "-o", "out.csv"], check=True
    )
    assert written() == {"x[0]": 2, "x[1]": 1, "x[2]": 3}


def test_a_job_shop_needs_its_format_named(cli):
    Path("shop").write_text("2 2\n0 3 1 2\n1 4 0 1\n")
    assert "--format" in cli("cp run shop -o out.csv")[2]
    status, said, _ = cli("cp run shop --format jsplib -o out.csv --stats stats.json")
    assert status == 0 and "Objective: 6." in said
    assert json.loads(Path("stats.json").read_text())["score"] == -6


@pytest.mark.parametrize(
    "content",
    [
        CNF.replace("\n", "\r\n").encode("utf-8-sig"),
        CNF.encode("utf-16"),
        gzip.compress(CNF.encode()),
        CNF.replace(" ", "\t ").rstrip().encode(),
    ],
    ids=["windows", "utf-16", "packed", "tabs"],
)
def test_a_file_as_people_save_it_gives_the_same(content):
    Path("a.CNF").write_bytes(content)
    assert saltus.run("cp", "a.CNF").answer == SOLVED["a.cnf"][1]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.cnf", CNF.replace("1 2 0", "1 two 0"), "a.cnf, line 4"),
        ("a.cnf", CNF.replace("2 3 0\n", ""), "was 3"),
        ("a.cnf", "", "empty"),
        ("a.opb", "1 x1 >= 1;\n", "header"),
        ("a.lp", LP.replace(" x y z", " x z"), "'y' is continuous"),
        ("a.lp", LP.replace("0.3 y", "- 0.3 y").replace("+ -", "-"), "'y' needs"),
        ("a.lp", LP.replace("<= 1.05", "<= <= what"), "line 4"),
        ("a.txt", CNF, "--format"),
        ("a.cnf", "p cnf 1 2\n1 0\n-1 0\n", "There is none"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(cli, name, text, words):
    Path(name).write_text(text)
    status, _, errors = cli(f"cp run {name} -o out.csv")
    assert status == 2 and words in errors and "Traceback" not in errors
    assert not Path("out.csv").exists()


def test_a_broken_constraint_is_named_as_the_file_names_it(cli):
    Path("a.lp").write_text(LP.replace("Bounds", " enough: x + y >= 5.5\nBounds"))
    errors = cli("cp run a.lp -o out.csv")[2]
    assert "(enough)" in errors or "(room)" in errors


def test_a_cnfs_broken_clause_has_the_files_numbers(cli):
    Path("a.cnf").write_text("p cnf 7 4\n6 7 0\n-6 7 0\n6 -7 0\n-6 -7 0\n")
    errors = cli("cp run a.cnf -o out.csv")[2]
    assert "x6" in errors and "x7" in errors and "BV" not in errors


class Touching:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


@pytest.mark.parametrize("line", ["a.pickle", "a.pickle --format cnf", "a.cnf"])
def test_a_pickle_is_never_loaded(cli, line):
    Path(line.split()[0]).write_bytes(pickle.dumps(Touching()))
    assert cli(f"cp run {line} -o out.csv")[0] == 2 and not Path("ran").exists()


def test_a_run_resumes_from_its_output(cli):
    Path("a.cnf").write_text("p cnf 30 1\n" + " ".join(map(str, range(1, 31))) + " 0\n")
    cli("cp run a.cnf -o first.csv --seed 1")
    assert cli("cp run a.cnf -o out.csv --seed 2 --start first.csv")[0] == 0
    assert written() == written("first.csv")
    Path("first.csv").write_text("variable,value\ny,1\n")
    assert (
        "line 2: the model has no variable 'y'" in cli("cp run a.cnf -o o.csv --start first.csv")[2]
    )


def test_race_and_discover_take_a_file(cli):
    Path("a.mps").write_text(MPS)
    assert cli("cp race a.mps --work 2e4 --seeds 2 --json")[0] == 0
    assert cli("cp discover a.mps --work 2e4 --runs 2 --rounds 1 -o o.json")[0] == 0


def test_the_manuals_example_has_its_worked_answer():
    result = saltus.run("cp", Path(__file__).parents[3] / "docs/examples/depots.opb")
    assert result.score == result.bound == -8
    assert [name for name, value in result.answer.items() if value] == ["x2", "x4", "x6"]
