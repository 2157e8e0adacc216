import itertools

import dimod
import networkx as nx
import pytest
from dimod.serialization import coo

import saltus
from saltus import InputError
from saltus_formats import Table, write_table
from saltus_mrf import interface

LINEAR, COUPLINGS = {1: 0.5, 3: -2}, {(1, 2): -1, (2, 3): 1.5}
TERMS = "1 1 0.5\n3 3 -2\n1 2 -1\n2 3 1.5\n"
GSET = "5 5\n1 2 1\n2 3 2\n3 1 4\n3 4 -1\n4 4 9\n"


@pytest.fixture
def save(tmp_path):
    def save(text, name="m.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return save


def assert_same_energies(problem, bqm):
    for state in itertools.product((0, 1), repeat=len(bqm.variables)):
        problem.instance.variables.assign(state)
        assert -problem.score() == pytest.approx(bqm.energy(interface.answer(problem.instance)))


@pytest.mark.parametrize(("objective", "vartype"), [("ising", "SPIN"), ("qubo", "BINARY")])
@pytest.mark.parametrize(
    "text",
    [
        TERMS,
        "3 4\n" + TERMS,
        "1 0.5\n3 -2\n1 2 -1\n2 3 1.5",
        "3 4\n1 0.5\n3 -2\n1 2 -1\n2 3 1.5",
        "# both ways\n2 1 -0.25\n1 2 -0.75\n3 2 1.5 # more\n\n  3\t3 \u22122\n1 1 5e-1",
        "i,j,value\n" + TERMS.replace(" ", ", "),
        "My model\n\ni;j;value\n" + TERMS.replace(" ", ";").replace(".", ","),
        ",value,i,j\n0,0.5,1,1\n1,-2,3,3\n2,-1,1.0,2\n3,1.5,2,3\n",
        '"u";"v";"bias"\n1;1;0.5\n3;3;-2;\n1;2;-1\n;;\n2;3;1.5\n',
    ],
)
def test_a_list_of_coefficients_has_dimods_energies(save, text, objective, vartype):
    problem = saltus.Problem("mrf", save(text), objective=objective)
    assert_same_energies(problem, dimod.BQM(LINEAR, COUPLINGS, 0, vartype))


@pytest.mark.parametrize("name", ["m.xlsx", "m.parquet", "m.json", "m.db:terms", "m.csv.bz2"])
def test_coefficients_come_from_a_table_of_any_format(tmp_path, name):
    rows = [[i, i, value] for i, value in LINEAR.items()] + [[*k, v] for k, v in COUPLINGS.items()]
    write_table(tmp_path / name, Table(["i", "j", "value"], rows))
    problem = saltus.Problem("mrf", tmp_path / name, objective="qubo")
    assert_same_energies(problem, dimod.BQM(LINEAR, COUPLINGS, 0, "BINARY"))


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_dimods_own_file_says_what_it_is(save, vartype):
    bqm = dimod.BQM(LINEAR, COUPLINGS, 0, vartype)
    assert_same_energies(saltus.Problem("mrf", save(coo.dumps(bqm, vartype_header=True))), bqm)


def test_a_qbsolv_file_says_what_it_is(save):
    path = save("c mine\nc\np qubo 0 8 2 2\n" + TERMS.replace("1 2", "c couplers\n1 2"))
    assert_same_energies(saltus.Problem("mrf", path), dimod.BQM(LINEAR, COUPLINGS, 0, "BINARY"))


def test_whole_linear_terms_at_the_top_are_not_taken_for_counts(save):
    problem = saltus.Problem("mrf", save("1 2\n2 1\n3 1\n1 3 -1\n"), objective="ising")
    assert_same_energies(problem, dimod.BQM({1: 2, 2: 1, 3: 1}, {(1, 3): -1}, 0, "SPIN"))


@pytest.mark.parametrize(
    ("text", "objective", "message"),
    [
        (TERMS, None, "does not say what to optimise.*max-cut.*ising or qubo"),
        (TERMS, "maxcut", "Unknown objective 'maxcut'. Choose from"),
        (TERMS, "probability", "line 1: a UAI model starts with"),
        ("# vartype=SPIN\n" + TERMS, "qubo", "its objective is ising, not qubo"),
        ("# vartype=INTEGER\n" + TERMS, None, "line 1: the vartype 'INTEGER' is unknown"),
        ("3 5\n" + TERMS, "ising", "line 1: .* 5 terms declared and 4 present"),
        ("2 4\n" + TERMS, "ising", "line 3: there is no variable '3'"),
        ("99999999999 4\n" + TERMS, "ising", "line 1: .* variables, and the limit"),
        ("p qubo 0 4 2 3\n" + TERMS, None, "line 1: it declares 2 diagonal terms and 3 couplers"),
        ("p qubo 0 3 2 2\n" + TERMS, None, "line 3: there is no variable '3'"),
        ("p qubo 0 3\n" + TERMS, None, "line 1: write this as"),
        (TERMS + "1 3", "qubo", "line 5: .* a coupling without its value"),
        ("0 1\n1 2\n2 0\n", "ising", "line 1: .* a coupling without its value"),
        (TERMS + "1 2 3 4", "qubo", "line 5: a term has three numbers, and this has 4"),
        (TERMS + "1.5 2 3", "qubo", "line 5: a variable must be a whole number"),
        (TERMS + "1 3 0,5", "qubo", "line 5: .* '0,5' has a comma"),
        ("1,2,3\n1,,3\n", "qubo", "line 2: the variable is blank"),
        (TERMS + "1 3 nan", "qubo", "line 5: the coefficient 'nan' is not"),
        (TERMS + "1 3 1e400", "qubo", "line 5: the coefficient '1e400' is not"),
        (TERMS + "1 3 1e200", "qubo", "line 5: the coefficient is over"),
        ("9000000 4\n" + TERMS, "ising", "line 1: .* variables in no term"),
        ("// by hand\nnetwork lawn {\n}\n", None, "this is a BIF file"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1\n", "qubo", "Matrix Market"),
        ("i,j,value\n1,2,3\n2,7,\n", "qubo", "line 3: a term has three numbers"),
        ("a,b,c\n1,2,3\n", "qubo", "line 1: this is neither a term nor the header"),
        ("1,2,3\n2,7,#DIV/0!\n", "qubo", "line 2: the coefficient '#DIV/0!' is not"),
        ("# nothing\n", "qubo", "there are no terms"),
    ],
)
def test_a_doubtful_list_is_refused(save, text, objective, message):
    with pytest.raises(InputError, match=message):
        saltus.Problem("mrf", save(text), objective=objective)


def test_spins_are_written_as_they_are_named(save, tmp_path):
    evidence = save("variable,value\n1,1\n", "seen.csv")
    result = saltus.run("mrf", save(TERMS), objective="ising", evidence=evidence, work=500)
    result.write(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "variable,value\n1,1\n2,-1\n3,1\n"
    assert result.score == 2


def test_evidence_by_position_is_refused_where_it_would_misname_a_node(save):
    with pytest.raises(InputError, match="header 'variable,value'"):
        saltus.Problem("mrf", save(GSET), objective="max-cut", evidence=save("1 1 0", "e.evid"))


def test_a_cut_scores_what_networkx_says(save):
    graph = nx.parse_edgelist(GSET.splitlines()[1:], nodetype=int, data=[("weight", float)])
    graph.add_node(5)
    for data in (save(GSET), graph):
        problem = saltus.Problem("mrf", data, objective="max-cut")
        for state in itertools.product((0, 1), repeat=5):
            problem.instance.variables.assign(state)
            side = {node for node, value in interface.answer(problem.instance).items() if value}
            assert problem.score() == nx.cut_size(graph, side, weight="weight")
        assert problem.search(work=500).score == 6
        assert "Cut: 6." in interface.report(problem.instance)


def test_a_graphs_names_stay_text_and_its_weight_can_be_chosen(save, tmp_path):
    path = save("source,target,weight,miles\n007,=1+1,1,5\n", "g.csv")
    result = saltus.run(
        "mrf", path, objective="max-cut", weight="miles", evidence={"007": 1}, work=500
    )
    result.write(tmp_path / "out.csv")
    assert result.score == 5
    assert (tmp_path / "out.csv").read_text() == "variable,value\n007,1\n'=1+1,0\n"
    with pytest.raises(InputError, match="--weight is for graphs"):
        saltus.run("mrf", path, objective="ising", weight="miles")
