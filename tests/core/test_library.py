"""A known objective draws on the options of other domains."""

import json

import attrs
import numpy as np
import pytest

import saltus
import spins
import toys
from saltus import Agenda, Option

THEIRS, OURS = (Option(name, Agenda("follow", 7), name) for name in ("turn", "step"))
DATA = spins.bound_in_pairs(300, 0)


@pytest.fixture(autouse=True)
def other_domain():
    domain = toys.domain(proposers=["turn"], options=[THEIRS], weights={"worth": [1.0]})
    with saltus.using(
        domain, saltus.Proposer("turn", ["cell"], toys.redraw, role="relabel", domain="row")
    ):
        yield


def test_a_new_domain_is_better_for_the_library_and_its_result_can_be_repeated(tmp_path):
    with spins.installed():
        result, plain = (saltus.run("spins", DATA, work=3e5, options=e) for e in (None, "none"))
        saltus.save_options(tmp_path / "o.json", result.options, "spins")
        again = saltus.run("spins", DATA, work=3e5, options=tmp_path / "o.json")
    assert OURS in result.options and plain.options == ()
    assert again.score == result.score > plain.score


def test_the_command_names_and_saves_the_options_that_it_used(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").write_text("30 0")
    with spins.installed():
        assert cli("spins run a -o out --work 1e4 --stats s.json --save-options o.json")[0] == 0
        saved = saltus.load_options("o.json", "spins")
    assert OURS in saved
    assert json.loads((tmp_path / "s.json").read_text())["options"] == list(map(str, saved))


def test_a_saved_model_a_chain_and_a_steady_search_borrow_nothing(tmp_path):
    with spins.installed():
        saltus.shipped_model("spins").save(path := tmp_path / "m.saltus")
        assert saltus.run(path, DATA, work=1e4).options == ()
        assert saltus.run("spins", DATA, samples=10).options == ()
        assert len(saltus.Problem("spins", DATA).chain()._actions) == 1


def test_a_proposer_that_the_domains_own_options_use_borrows_nothing():
    own = Option("step", "neighbour", "step")
    with spins.installed(options=[own]):
        assert saltus.run("spins", DATA, work=1e4).options == (own,)


def test_a_lone_move_on_one_variable_needs_no_role():
    turn = saltus.Proposer("flip", ["spin"], spins.step, domain="spins")
    with spins.installed(turn, proposers=["flip"], item=None):
        assert "flip <follow 7> flip" in saltus.run("spins", DATA, work=1e4).steps


def test_a_loop_over_neighbours_is_not_borrowed_where_it_could_only_do_harm():
    no_edges = np.zeros((0, 2), int), np.zeros((0, 2, 2)), np.zeros((0, 3), int)
    with spins.installed(
        build=lambda w, *_: spins.Field(saltus.Variables(w, "spin", 5), *no_edges)
    ):
        assert saltus.run("spins", None, work=1e3).options == ()
    for tabulated in (True, False):
        with spins.installed(tabulated=tabulated, templates=["pair", "clash"]):
            assert (OURS in saltus.run("spins", DATA, work=1e3).options) == tabulated


@saltus.kernel
def not_the_first(world, field, move):
    move.arguments[0] = 1 + world.randint(len(field.spin) - 1)
    return True


def test_a_variable_that_an_authors_draw_avoids_is_never_changed():
    edges, tables, triples = spins.random_field(30, 0)
    edges[0], tables[0] = (0, 1), [[0, 0], [99, 99]]
    careful = saltus.Proposer("flip", ["spin"], spins.step, role="relabel", domain="spins")
    with spins.installed(attrs.evolve(careful, draw=not_the_first), proposers=["flip"]):
        result = saltus.run("spins", (edges, tables, triples), work=1e5)
    assert result.options == () and result.values["spin"][0] == 0


@pytest.mark.parametrize("options", [None, "none"])
def test_discovery_races_the_library_unless_it_is_to_start_from_none(options):
    with spins.installed():
        data = spins.random_field(20, 0)
        tried = saltus.discover("spins", data, work=1e4, rounds=1, options=options).candidates
    assert (OURS in {each.option for each in tried}) == (options is None)


def test_a_circuit_in_cp_has_the_options_of_routing():
    from saltus_cp.examples import generated

    result = saltus.run("cp", generated(0, 0, 12, np.random.default_rng(0)), work=1e4)
    assert set(result.options) == set(saltus.shipped_model("routing").options)
