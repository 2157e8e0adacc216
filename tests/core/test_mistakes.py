"""A new author's likely mistakes. Each is told its cause and its fix, and sees no core frame."""

import logging
import traceback
from pathlib import Path

import numpy as np
import pytest

import saltus
import saltus_devkit
import toys
from saltus.summaries import figure, with_margin

PROGRAM = """\
import numpy as np
import saltus

edges = np.random.default_rng(0).integers(20, size=(50, 2))
AS_LIST, AS_DICT = [1, 2], {0: 1}

def helper(node):
    return node

@saltus.kernel
def clash(colours, edge, left, right, out):
    out.add(0, left == right)

@saltus.kernel
def recolour(world, colours, move):
    node = move.arguments[0]
    colours[node] = move.other_value(colours, node)
    move.report(colours, node)

domain = saltus.Domain(
    "colouring",
    "Give a graph's nodes three colours.",
    build=lambda world, count, settings: saltus.Variables(world, "node", count, values=3),
    starts={"plain": lambda colours, rng: colours.assign(np.zeros(len(colours)))},
    proposers=["recolour"],
    templates=["clashes"],
    weights={"clashes": [-1.0]},
)
clashes = saltus.pairwise_factors("clashes", 1, clash, variables=lambda c: c, edges=lambda c: edges)
with saltus.using(domain, clashes, saltus.Proposer("recolour", ["node"], recolour)):
    result = saltus.run("colouring", 20, work=2e3)
"""
NODE, VALUE = "move.arguments[0]", "move.other_value(colours, node)"
START, ZEROS = "colours.assign(np.zeros(len(colours)))", "np.zeros(len(colours))"
VARIABLES = 'saltus.Variables(world, "node", count, values=3)'
ONE_INDEX = ("line 16", "one whole number", "Loop over a range")

# What is written, what stands in its place, and what the message must say.
EITHER_WAY = {
    "a slice": (NODE, "colours[0:3][0]", *ONE_INDEX),
    "an array of indices": (NODE, "colours[edges[0]][0]", *ONE_INDEX),
    "a float index": (NODE, "colours[world.random()]", *ONE_INDEX),
    "a write to a slice": ("colours[node] =", "colours[0:3] =", "line 17", "one whole number"),
    "a float value": (VALUE, "world.random()", "line 17", "convert with int()"),
    "a parameter too few": ("(world, colours, move)", "(colours, move)", "World, Variables, Move"),
    "a report of no variables": ("report(colours, node)", "report(node)", "line 18", "'index'"),
    "a feature with no index": ("add(0, ", "add(", "line 12", "'value'"),
    "features that are returned": ("out.add(0, left == right)", "return left", "out.add(0, value)"),
    "a returned instance": ("move.report(colours, node)", "return colours", "return a number"),
    "a misspelt name": (NODE, "nod", "'nod' is not defined"),
    "a value too large": (VALUE, "3", "outside its `values`", "give the Variables more"),
}
COMPILED = {
    "a plain helper": (NODE, "helper(0)", "line 16", "calls helper", "@saltus.kernel too"),
    "a global list": (NODE, "AS_LIST[0]", "line 16", "global AS_LIST", "numpy array"),
    "a global dict": (NODE, "AS_DICT[0]", "line 16", "global AS_DICT", "numpy array"),
    "all the values": (NODE, "colours.values()[0]", "line 16", "one at a time"),
    "a sum of variables": (NODE, "np.sum(colours)", "line 16", "not an array"),
    "a divided index": (NODE, "edges[len(colours) / 2, 0]", "line 16", "Use // or int()"),
    "numpy's generator": (NODE, "np.random.default_rng().integers(3)", "world.randint"),
    "a misspelt field": (NODE, "move.args[0]", "no 'args' in Move", "node = move.args[0]"),
    "an index too large": (NODE, "colours[20]", "len() - 1", "Remove @kernel to see the line"),
}
PLAIN = {
    "an index too large": (NODE, "colours[20]", "line 16", "len() - 1"),
    "an unknown kind": ('["node"]', '["nodes"]', "kinds are: node", "as `build` does"),
    "a function for its name": ('["recolour"]', "[recolour]", "`proposers` as a list of their"),
    "one name for a list": ('["clashes"]', '"clashes"', "`templates` as a list of their"),
    "weights with no name": ('{"clashes": [-1.0]}', "[-1.0]", "`weights` by template"),
    "a start with no name": ('{"plain": lambda', "{lambda", "`starts` by name"),
    "a start that returns": (START, ZEROS, "start 'plain'", "Give them to `assign`"),
    "a start too short": (ZEROS, "np.zeros(3)", "line 24", "each of the 20 variables"),
    "a start with no generator": ("colours, rng:", "colours:", "line 24", "Variables, Generator"),
    "a build with no settings": ("count, settings:", "count:", "line 23", "World, int, dict"),
    "a build with no return": (VARIABLES, f"{VARIABLES} and None", "Return the instance"),
    "an array for a function": ("lambda c: edges", "edges", "`lambda instance:"),
    "values for variables": ("lambda c: c,", "lambda c: c.values(),", "Return the Variables"),
    "nodes counted from 1": ("lambda c: edges", "lambda c: edges + 1", "Count from 0"),
    "a part left out": ("domain, clashes,", "domain,", "template 'clashes'", "saltus.using"),
    "a search outside the block": ("    result =", "    pass\nresult =", "saltus.using"),
    "arguments out of order": ('["node"], recolour', 'recolour, ["node"]', "name, a list of"),
    "a role of two words": ("recolour)):", 'recolour, role="set it")):', "'set it' is no name"),
}
CASES = [
    pytest.param(compiled, case, id=f"{name}, {'compiled' if compiled else 'plain'}")
    for compiled, own in ((True, COMPILED), (False, PLAIN))
    for name, case in (EITHER_WAY | own).items()
]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.delenv("SALTUS_TRACEBACK", raising=False)

    def run(compiled, *changes):
        source = PROGRAM if compiled else PROGRAM.replace("@saltus.kernel", "")
        for right, wrong in changes:
            assert source.count(right) == 1
            source = source.replace(right, wrong)
        (path := tmp_path / "mine.py").write_text(source)
        # Under a real module's name, the kernels that have no mistake are cached.
        exec(compile(source, path, "exec"), scope := {"__name__": "toys"})
        return scope["result"]

    return run


def failure(run, *given):
    """Return the exception, and all that Python would print for it."""
    with pytest.raises((saltus.PluginError, saltus.InputError, TypeError, ValueError)) as caught:
        run(*given)
    return caught.value, "".join(traceback.format_exception(caught.value))


def test_the_program_without_a_mistake_runs(run):
    assert run(False).score > -10


@pytest.mark.parametrize(("compiled", "case"), CASES)
def test_a_mistake_is_told_its_cause_and_fix(run, compiled, case):
    error, printed = failure(run, compiled, case[:2])
    assert [each for each in case[2:] if each not in str(error)] == [], error
    assert str(Path(saltus.__file__).parent) not in printed and "numba" not in printed


def test_a_kernel_is_told_what_may_hold_its_data(run):
    changes = (VARIABLES, f"[{VARIABLES}]"), ("lambda c: c,", "lambda c: c[0],"), (START, "None")
    assert "must be a NamedTuple" in str(failure(run, True, *changes)[0])


def test_a_partition_in_place_of_its_items_is_told_so(run):
    changes = (VARIABLES, 'saltus.Partition(world, "node", "colour", count)'), (START, "None")
    assert "Return its `items`" in str(failure(run, False, *changes)[0])


def test_the_authors_own_frames_stay_and_the_switch_brings_back_ours(run, monkeypatch):
    change = NODE, "helper(1) // 0"
    error, printed = failure(run, False, change)
    assert isinstance(error.__cause__, ZeroDivisionError) and "line 16, in recolour" in printed
    monkeypatch.setenv("SALTUS_TRACEBACK", "1")
    assert "routine.py" in failure(run, False, change)[1]


def test_a_setting_for_an_unknown_verb_is_told_the_verbs():
    with pytest.raises(ValueError, match=r"^`verbs` must list some of train, .* not \['race'\]$"):
        saltus.Setting("size", "", verbs=["race"])


def test_a_part_of_another_domain_is_named_as_such():
    with toys.installed(), pytest.raises(saltus.InputError, match=r"'\w+\.shatter' serves ano"):
        toys.problem([[0, 1]]).search(proposers="shatter")


def test_a_plugin_that_is_not_installed_is_told_to_install(cli):
    status, _, err = cli("colouring run edges.txt")
    assert status == 2 and "'colouring'" in err and "pip install -e" in err


@pytest.mark.parametrize(("role", "status"), [("relable", "failed"), ("shuffle", "passed")])
def test_a_misspelt_role_fails_its_check_and_a_new_one_passes(role, status):
    with toys.installed(saltus.Proposer("mine", ["cell"], toys.redraw, role=role, domain="row")):
        outcome = next(e for e in saltus_devkit.check("mine") if e.check == "spells-its-role")
    assert outcome.status == status and ("'relabel'" in outcome.message) == (status == "failed")


def test_a_race_gives_each_warning_once(caplog):
    def build(world, worth, settings):
        logging.getLogger("saltus").warning("Row %d is odd.", 3)
        return toys.build(world, worth, settings)

    with toys.installed(build=build, weights={"worth": [1.0]}):
        for _ in range(2):
            saltus.race("row", np.eye(3), {"a": {}, "b": {}}, seeds=2, work=100)
    assert caplog.messages.count("Row 3 is odd.") == 2  # once in each race


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ((-12752.33, 163.2), "-12,752 +/- 163"),
        ((0.4197896, 0.00123), "0.4198 +/- 0.0012"),
        ((-0.004, 2.5), "0.0 +/- 2.5"),
        ((31234567.8, None), "31,234,568"),
        ((0.4197896, 1e-17), "0.4197896 +/- 0"),
        ((0.0, 0.0), "0 +/- 0"),
        ((1528.2, 288.4, "+"), "+1,528 +/- 288"),
    ],
)
def test_a_mean_is_shown_as_precisely_as_its_margin(given, shown):
    assert with_margin(*given) == shown


def test_a_large_score_has_no_exponent():
    assert figure(-1.25e10, 9) == "-12,500,000,000"
