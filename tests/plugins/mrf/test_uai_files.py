import gzip
import itertools
import math
import runpy
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import saltus
from saltus import InputError
from saltus.cli.main import launcher
from saltus_mrf import interface, limits
from saltus_mrf.formats import numerals, uai

ASIA = Path(__file__).parents[3] / "docs/examples/asia.uai"
SMALL = "MARKOV\n2\n2 3\n2\n1 0\n2 0 1\n\n2\n0.5 2\n\n6\n1 2 3\n4 0 6\n"
WEIGHTS = [0.5, 1, 1.5, 8, 0, 12]
ODD_CYCLE = "MARKOV 3 2 2 2 3 2 0 1 2 1 2 2 2 0" + " 4 0 1 1 0" * 3


@pytest.fixture
def save(tmp_path):
    def save(text, name="m.uai"):
        content = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return tmp_path / name

    return save


def read(path, **settings):
    return interface.read(path, {each.name: None for each in interface.SETTINGS} | settings)


def scores(tables):
    """Of every state, with the last variable changing fastest."""
    factors = [each for block in tables.blocks for each in zip(*block, strict=True)]
    return [
        tables.constant + sum(table[tuple(state[v] for v in scope)] for scope, table in factors)
        for state in itertools.product(*map(range, tables.sizes))
    ]


@pytest.mark.parametrize("seed", range(12))
def test_a_random_model_weighs_each_state_as_its_tables_do(save, monkeypatch, seed):
    monkeypatch.setattr(numerals, "BLOCK", 17)
    monkeypatch.setattr(uai, "WINDOW", 1 + seed)
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 4, 5)
    scopes = [rng.permutation(5)[: rng.integers(5)] for _ in range(14)]
    tables = [rng.integers(1, 9, sizes[each]) / 4 for each in scopes]
    words = ["MARKOV", 5, *sizes, len(scopes)]
    words += [word for each in scopes for word in (len(each), *each)]
    words += [word for each in tables for word in (np.size(each), *np.ravel(each))]
    text = "".join(f"{word}{rng.choice([' ', chr(10), chr(9), '  '])}" for word in words)
    expected = [
        math.prod(
            table[tuple(np.array(state)[at])] for at, table in zip(scopes, tables, strict=True)
        )
        for state in np.ndindex(*sizes)
    ]
    assert np.exp(scores(read(save(text)))) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (SMALL, "m.uai.gz"),
        (SMALL.lower(), "model.txt"),
        ("\ufeff" + SMALL.replace("\n", "\r\n"), "m.UAI"),
        (SMALL.replace(" ", "\xa0"), "m.uai"),
        ("# mine\n" + SMALL.replace("2 3\n2\n", "2 3 # sizes\n% factors\n2\n"), "m.txt"),
        (SMALL.replace("0.5 2", "+.5 2.E0").replace("4 0", "4 -0.0e-999"), "m.uai"),
    ],
)
def test_a_model_reads_the_same_however_it_is_saved(save, text, name):
    assert np.exp(scores(read(save(text, name)))) == pytest.approx(WEIGHTS)


def test_entries_beyond_a_float_keep_their_logs(save):
    found = scores(read(save("MARKOV 1 4 1 1 0 4 1e-400 2.5E+400 3e-323 0." + "0" * 499 + "1")))
    tens = [-400, 400 + math.log10(2.5), math.log10(3) - 323, -500]
    assert found == pytest.approx(np.array(tens) * math.log(10), rel=1e-12)


def test_an_lg_file_holds_natural_logs(save):
    text = "MARKOV 1 3 2 1 0 0 3 -1 -inf 900 1 0.5"
    assert scores(read(save(text, "m.LG"))) == [-0.5, -math.inf, 900.5]
    for entry in ("inf", "nan", "-1e400"):
        with pytest.raises(InputError, match=f"line 1: a log.*'{entry}'"):
            read(save(text.replace("900", entry), "m.LG"))


def test_a_scope_may_hold_more_fixed_variables_than_an_array_has_axes(save):
    text = f"MARKOV 81 {'1 ' * 80} 2 1 81 {' '.join(map(str, range(81)))} 2 1 3"
    assert np.exp(scores(read(save(text)))) == pytest.approx([1, 3])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("MARKOV", "\nMARKOW", "line 2: a UAI model starts with"),
        ("V\n2", "V\n0", "line 2: the number of variables must be"),
        ("V\n2", "V\n99999999999", "line 2: .* variables, and the limit"),
        ("2 3\n2\n", "2 0\n2\n", "line 3: a variable's number of values"),
        ("2 3\n2\n", "2 3000000\n2\n", "line 3: .* values of one variable, and the limit"),
        ("2 3\n2\n", "99999 99999\n2\n", "line 6: .*9,999,800,001 entries in one table"),
        ("2 3\n2\n", "2 3\n9999999999\n", "line 4: .* factors, and the limit"),
        ("1 0\n", "-1 0\n", "line 5: the size of the scope of factor 0"),
        ("2 0 1", "2 0 2", "line 6: there is no variable '2'"),
        ("2 0 1", "2 0 0.5", "line 6: a variable in a scope .* '0.5'"),
        ("\n6\n", "\n5\n", "line 11: the table of factor 1 .* 6 by the scope on line 6"),
        ("0.5 2", "0.5 2 7", "line 9: the table of factor 1 .* table before, from line 8"),
        ("0.5 2", "0.5", "line 12: the table of factor 1"),
        ("0.5 2", "0,5 2", "line 9: '0,5' is not a number. Write decimals with a point"),
        ("0.5 2", "50% 2", "line 9: '50%' is not a number"),
        ("0.5 2", "0 0", "line 9: the table of factor 0 is all 0"),
        ("4 0 6", "4 0", "line 13: the file ends with 5 of the 6 entries of factor 1"),
        ("4 0 6", "4 0 6\n1 0 1", "line 14: '1' comes after the last table"),
        ("4 0 6", "4 0 6\nthe end", "line 14: 'the' is not a number"),
        ("4 0 6", "4 -1 6", "line 13: .* factor 1 has '-1'.*LG"),
        ("4 0 6", "4 -1e-400 6", "line 13: .* has '-1e-400'"),
        ("4 0 6", "4 NaN 6", "line 13: .* has 'NaN'"),
        ("4 0 6", "4 inf 6", "line 13: .* has 'inf'"),
    ],
)
def test_a_fault_gets_its_file_and_line(save, old, new, message):
    with pytest.raises(InputError, match=f"m.uai, {message}"):
        read(save(SMALL.replace(old, new)))


def test_a_file_cut_anywhere_is_refused(save):
    for end in range(1, len(SMALL) - 1):
        with pytest.raises(InputError, match=r"m.uai, line \d+"):
            read(save(SMALL[:end]))


def test_a_variable_twice_in_a_scope_is_refused(save):
    with pytest.raises(InputError, match="line 2: the scope of factor 0 names a variable twice"):
        read(save("MARKOV 1 2 1\n2 0 0\n4 1 2 3 4"))


def test_the_entries_of_all_tables_are_limited(save, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ENTRIES", 7)
    with pytest.raises(InputError, match="line 6: that makes 8 entries in all"):
        read(save(SMALL))


def test_conditional_tables_in_another_order_do_not_pass_in_silence(save, caplog):
    start = "BAYES 3 2 2 1 3 1 0 2 0 2 2 0 1 2 0.5 0.5 2 1 1 4 "
    read(save(start + "0.9 0.1 0.3 0.7"))
    assert not caplog.text
    with pytest.raises(InputError, match="as pgmpy writes them"):
        read(save(start + "0.9 0.3 0.1 0.7"))
    read(save(start + "0.9 0 0.3 0"))
    assert "not every table sums to 1" in caplog.text


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("2 0 1 1 0", "e.evid", [1, 0]),
        ("2\n0 1\n1 0\n", "e.evid", [1, 0]),
        ("1\n2 0 1 1 2\n", "e.evid.gz", [1, 2]),
        ("1\n1 1\n", "e.evid", [-1, 1]),
        ("1\n1 1 1\n", "e.evid", [-1, 1]),
        ("2 1 2 1 2", "e.evid", [-1, 2]),
        ("0", "e.evid", [-1, -1]),
        ("1\n0\n", "e.evid", [-1, -1]),
        ("", "e.evid", [-1, -1]),
        ("Value;Variable\n2.0; 1\n", "e.csv", [-1, 2]),
    ],
)
def test_evidence_is_read_in_each_format(save, text, name, expected):
    assert read(save(SMALL), evidence=save(text, name)).evidence.tolist() == expected


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("2\n1 0 1\n1 1 0\n", "e.evid", "line 1: the file holds 2 samples"),
        ("2\n1 0 1\n0\n", "e.evid", "line 1: the file holds 2 samples"),
        ("1\n2 0 1 1", "e.evid", "line 2: it declares 2 observed variables"),
        ("2\n0 1\n2 0", "e.evid", "line 3: there is no variable 2"),
        ("2\n0 1\n1 3", "e.evid", "line 3: the variable 1 has no value 3"),
        ("2\n0 1\n1 -1", "e.evid", "line 3: .* not '-1'"),
        ("2\n0 1\n0 0", "e.evid", "line 3: the variable 0 is given the value 0, and before that 1"),
        ("variable,value\n0,1\n0,0\n", "e.csv", "line 3: the variable 0 is given"),
        ("variable,value\n0,yes\n", "e.csv", "line 2: the variable '0' has no value 'yes'"),
    ],
)
def test_a_fault_in_evidence_gets_its_file_and_line(save, text, name, message):
    with pytest.raises(InputError, match=f"{name}, {message}"):
        read(save(SMALL), evidence=save(text, name))


@pytest.mark.parametrize(
    ("model", "beside"), [("m.uai.gz", "m.uai.evid"), ("m.uai", "m.uai.evid.gz")]
)
def test_evidence_beside_the_model_is_used_unless_other_is_given(save, model, beside):
    path, _ = save(SMALL, model), save("1 0 0", beside)
    choices = [None, "none", save("1 1 0", "other"), {1: 1}]
    found = [saltus.run("mrf", path, evidence=each, work=500).answer for each in choices]
    assert found == [{0: 0, 1: 2}, {0: 1, 1: 2}, {0: 1, 1: 0}, {0: 0, 1: 1}]


def test_asia_has_its_published_marginals():
    joint = np.exp(scores(read(ASIA))).reshape([2] * 8)
    yes = [joint.take(1, axis).sum() for axis in range(8)]
    assert yes == pytest.approx([0.01, 0.0104, 0.5, 0.055, 0.45, 0.0648, 0.1103, 0.4360], abs=1e-4)


def command(*words):
    return CliRunner().invoke(launcher, ["mrf", "run", "--work", "200000", *map(str, words)])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("out.csv", "variable,value\n0,0\n1,0\n2,1\n3,1\n4,1\n5,1\n6,1\n7,1\n"),
        ("out.MPE", "MPE\n8 0 0 1 1 1 1 1 1\n"),
        ("out.map", "MAP\n8 0 0 1 1 1 1 1 1\n"),
    ],
)
def test_the_command_writes_the_best_state_and_says_what_it_used(tmp_path, name, expected):
    said = command(ASIA, "-o", tmp_path / name).output
    assert (tmp_path / name).read_text() == expected
    log = math.log(0.99 * 0.99 * 0.5 * 0.1 * 0.6 * 0.98 * 0.9)
    assert f"up to a constant: {log:.10g}" in said
    assert f"Observed: 2, from {ASIA}.evid" in said and "proves no optimum" in said


def test_the_evidence_beside_a_model_is_not_overwritten(save):
    evidence = save("1 0 0", "m.uai.evid")
    with pytest.raises(InputError, match="a file of evidence"):
        saltus.run("mrf", save(SMALL), work=500).write(evidence)
    assert evidence.read_text() == "1 0 0"


def test_an_impossible_state_is_never_handed_out(save, tmp_path):
    result = saltus.run("mrf", save(ODD_CYCLE), work=500)
    for hand_out in (lambda: result.answer, lambda: result.write(tmp_path / "out.csv")):
        with pytest.raises(InputError, match=r"No possible state .* breaks 1 of .* budget"):
            hand_out()
    assert [each.name for each in tmp_path.iterdir()] == ["m.uai"]


def test_a_state_against_the_evidence_is_not_handed_out(save):
    field = saltus.Problem("mrf", save(SMALL), evidence={0: 1}).instance
    field.variables.assign([0, 0])
    with pytest.raises(InputError, match="evidence on 1 of the variables is not met"):
        interface.answer(field)
    assert "No possible state" in interface.report(field)


def test_marginals_are_written_without_their_padding(save, tmp_path):
    field = saltus.Problem("mrf", save(SMALL)).instance
    interface.write_mar(field, np.array([[0.25, 0.75, 0], [0.5, 0, 0.5]]), tmp_path / "m.MAR.gz")
    written = gzip.decompress((tmp_path / "m.MAR.gz").read_bytes())
    assert written == b"MAR\n2 2 0.25 0.75 3 0.5 0 0.5\n"
    with pytest.raises(InputError, match="no MAR result"):
        interface.write(field, tmp_path / "m.MAR")


@pytest.mark.parametrize(
    ("family", "name", "objective", "sign"),
    [("uai", "rus_50_100_6_1.uai.gz", None, -1), ("maxcut", "G11.txt.gz", "max-cut", 1)],
)
def test_the_independent_scorer_agrees(shared, tmp_path, family, name, objective, sign):
    scorer = runpy.run_path(str(shared / "tools/score_solution.py"))
    path, kind = shared / "data/search" / family / name, scorer["FAMILIES"][family]
    result = saltus.run("mrf", path, objective=objective, work=10_000)
    result.write(tmp_path / "out.csv")
    model = kind.read(path)
    scored = kind.score(model, scorer["read_solution"](tmp_path / "out.csv", model.names))
    assert sign * scored["objective"] == pytest.approx(result.score)
