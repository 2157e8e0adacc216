"""`sample`, against enumeration and ArviZ. Each tolerance is about four standard errors."""

import csv
import itertools
import json
import warnings
from pathlib import Path

import click
import numpy as np
import pytest

import saltus
import spins
import toys
from saltus_strategies.tempering import lengths, record, tallies
from saltus_strategies.tempering.diagnostics import rhat_and_ess
from saltus_strategies.tempering.history import History, stacked

CHANCES = np.array([[0.2, 0.3, 0.5], [0.7, 0.1, 0.2], [1, 1e-30, 1e-30]])
WORTH = np.log(CHANCES)
KNOWN = {"weights": {"worth": [1.0]}}
STEP = saltus.Proposer("exact-step", ["spin"], spins.step, exact=True, domain="spins")


@pytest.fixture
def row(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("row.txt", WORTH)
    with toys.installed(**KNOWN):
        yield


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_a_seed_fixes_the_draws_whatever_the_workers(row):
    one, three, other = (
        saltus.sample("row", WORTH, draws=3000, workers=workers, seed=seed)
        for workers, seed in [(1, 0), (3, 0), (3, 1)]
    )
    assert one.draws["cell"].shape == (4, 3000, 3) and one.marginals == three.marginals
    assert (one.draws["cell"] == three.draws["cell"]).all() and other.marginals != one.marginals
    assert one.probabilities["cell"] == pytest.approx(CHANCES, abs=0.025)
    assert not one.warnings and one.rhat["cell"][2] == 1  # the last never changes


def test_draws_alone_are_the_same_draws(row):
    whole, alone = (saltus.sample("row", WORTH, draws=200, draws_only=e) for e in (False, True))
    assert (whole.draws["cell"] == alone.draws["cell"]).all()
    assert whole.marginals
    with pytest.raises(saltus.InputError, match="draws_only"):
        assert alone.marginals


def test_an_infinite_weight_is_never_broken_and_undeclared_values_are_counted():
    edges = np.array([[0, 1], [1, 2], [2, 0], [2, 3]])  # no single move leaves a colouring
    data = edges, np.random.default_rng(0).normal(size=(4, 3, 3)), np.zeros((0, 3), int)
    expected = np.zeros((4, 3))
    for state in spins.states(data):
        if all(state[a] != state[b] for a, b in edges):
            expected[range(4), state] += np.exp(spins.score(data, state))
    with spins.installed(STEP, templates=["pair", "clash"], sampling_proposers=["exact-step"]):
        found = saltus.sample("spins", data, draws=8000)
    shares = [[own[value] for value in range(3)] for own in found.marginals.values()]
    assert shares == pytest.approx(expected / expected[0].sum(), abs=0.03)
    assert np.not_equal(*found.draws["spin"][..., edges.T].transpose(2, 0, 1, 3)).all()


def test_plain_python_that_changes_a_second_variable_is_not_scanned_in_order():
    def pass_on(world, row, move):
        """Its way back starts from the other cell, so a scan in order would drift."""
        giver = move.arguments[0]
        taker = (giver + 1 + world.randint(2)) % 3
        if row.cell[giver] and not row.cell[taker]:
            row.cell[giver], row.cell[taker] = 0, 1

    proposer = saltus.Proposer("pass-on", ["cell"], pass_on, exact=True, domain="row")
    starts = {"first": lambda row, rng: row.cell.assign([1, 0, 0])}
    with toys.installed(proposer, starts=starts, proposers=["pass-on"], **KNOWN):
        found = saltus.sample("row", np.zeros((3, 2)), draws=1500, rungs=1)
    assert found.probabilities["cell"][:, 1] == pytest.approx(1 / 3, abs=0.03)


def test_how_often_two_items_are_together_matches_enumeration(model, citations, monkeypatch):
    monkeypatch.setattr(tallies, "PENDING", 100)
    records = [{"id": f"r{at}", "text": each["text"]} for at, each in enumerate(citations[:5])]
    problem, together, total = saltus.Problem(model, records, id="id"), np.zeros((5, 5)), 0
    heat = np.abs(problem._graph.weights).sum()  # so that every partition has a chance
    for labels in itertools.product(*(range(at + 1) for at in range(5))):
        if all(labels[each] == each for each in labels):
            problem.instance.clusters.assign(labels)
            total += (weight := np.exp(problem.score() / heat * 4))
            together += weight * np.equal.outer(labels, labels)
    found = saltus.sample(model, records, id="id", draws=4000, temperature=heat / 4)
    pairs = list(itertools.combinations(range(5), 2))
    shares = [found.marginals[f"r{a}"][f"r{b}"] for a, b in pairs]
    assert shares == pytest.approx([together[pair] / total for pair in pairs], abs=0.02)
    labels = found.draws["mention"]
    assert shares == pytest.approx([(labels[..., a] == labels[..., b]).mean() for a, b in pairs])
    assert (labels <= np.arange(5)).all() and np.ptp(shares) > 0.05


def test_a_composed_domain_samples_each_of_its_parts():
    names = {"names": lambda row: {"cell": (["a", "b", "c"], None)}}
    data = {"row": WORTH, "spins": (np.array([[0, 1]]), np.zeros((1, 2, 2)), np.zeros((0, 3), int))}
    with toys.installed(**KNOWN, **names):
        exact = spins.installed(STEP, templates=["pair"], sampling_proposers=["exact-step"])
        with exact, saltus.using(saltus.compose("both", "", ["row", "spins"])):
            found = saltus.sample("both", data, draws=3000)
            partial = saltus.sample("both", data, draws=500, proposers="redraw")
        with spins.installed(), saltus.using(saltus.compose("both", "", ["row", "spins"])):
            assert "'spins' cannot be sampled" in refusal("both", data)
    assert found.marginals["cell b"][0] == pytest.approx(0.7, abs=0.025)
    assert found.marginals["spin 1"][1] == pytest.approx(0.5, abs=0.04)
    assert "No proposer in use takes a 'spin'" in partial.warnings[0]


def refusal(*arguments, **settings):
    with pytest.raises(saltus.InputError) as caught:
        saltus.sample(*arguments, **settings)
    return str(caught.value)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"proposers": "increment"}, "ratio is unknown.*: redraw"),
        ({"options": [saltus.Option("redraw", "same", "redraw")]}, "Options are for search only"),
        ({"seconds": 1, "draws": 5}, "two budgets"),
        ({"warmup": 1000}, "a share of the budget"),
        ({"temperature": 0}, "above 0"),
        ({"chains": 0.5}, "whole number"),
        ({"work": 5}, "no effect on `sample`"),
    ],
)
def test_what_would_not_give_the_distribution_is_refused(row, given, message):
    with pytest.raises(saltus.InputError, match=message):
        saltus.sample("row", WORTH, **given)


def test_default_options_and_inexact_proposers_are_left_out():
    option = saltus.Option("increment", "any-one", "increment", best_prefix=True)
    with toys.installed(proposers=["increment", "redraw"], options=[option], **KNOWN):
        mixed = saltus.sample("row", WORTH, draws=200)
    with toys.installed(**KNOWN):
        assert saltus.sample("row", WORTH, draws=200).marginals == mixed.marginals


def test_sampling_by_hand_with_an_inexact_move_warns_once(row, caplog):
    steady = {"temperature": 1, "keep_best": False, "samples": 5}
    saltus.Problem("row", WORTH).search(**steady)
    saltus.Problem("row", WORTH).chain().metropolis(1)
    saltus.Problem("row", WORTH).chain(proposers="increment", learning=True).metropolis(1)
    assert not caplog.records
    problem = saltus.Problem("row", WORTH)
    problem.search(**steady, proposers="increment")
    problem.search(**steady, proposers="increment")
    saltus.Problem("row", WORTH).chain(proposers="increment").metropolis(1)
    assert ["'increment' is for search only" in each for each in caplog.messages] == [True] * 2


def test_marginals_that_cannot_be_trusted_are_written_only_when_asked(row, cli):
    Path("out.csv").write_text("old")
    line = "row sample row.txt -o out.csv --draws 2 --stats s.json"
    status, _, errors = cli(line)
    assert status == 2 and errors.count("\n") == 1 and "too few draws" in errors
    assert Path("out.csv").read_text() == "old" and not Path("s.json").exists()
    status, _, errors = cli(f"{line} --anyway")
    assert status == 0 and "too few draws" in errors and len(rows_of("out.csv")) == 10
    assert not json.loads(Path("s.json").read_text(), parse_constant=pytest.fail)["trusted"]


def test_without_a_budget_the_chains_go_on_until_they_agree_or_reach_the_cap(row, monkeypatch):
    monkeypatch.setattr(lengths, "DEFAULT_DRAWS", (2, 2))
    found = saltus.sample("row", WORTH)
    assert found.trusted and not found.warnings and found.stats["draws"] >= 400
    assert found.marginals[1][0] == pytest.approx(0.7, abs=0.06)
    monkeypatch.setattr(lengths, "MOST_DRAWS", 2)
    assert not saltus.sample("row", WORTH).trusted


def test_chains_that_never_moved_are_not_trusted(row):
    idle = saltus.Proposer("idle", ["cell"], lambda *_: None, exact=True, domain="row")
    with saltus.using(idle):
        found = saltus.sample("row", WORTH, draws=200, proposers="idle")
    with pytest.raises(saltus.InputError, match="Nothing was written"):
        found.write("out.csv")


def test_diagnostics_are_those_of_arviz(row):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        arviz = pytest.importorskip("arviz")
    noise = np.random.default_rng(0).normal(size=(4, 301))
    slow, spread = np.cumsum(noise, axis=1), noise * [[1], [1], [1], [4]]
    for draws in (noise, slow, spread, slow.round(), np.diff(noise), noise[:, :9], noise > 1):
        theirs = arviz.rhat(draws.astype(float)), arviz.ess(draws.astype(float))
        assert rhat_and_ess(draws * 1) == pytest.approx(theirs, rel=1e-6)
    found = saltus.sample("row", WORTH[:2], draws=500)
    data = arviz.convert_to_dataset(found.draws)
    assert found.ess["cell"] == pytest.approx(arviz.ess(data)["cell"].values)
    assert found.rhat["cell"] == pytest.approx(arviz.rhat(data)["cell"].values)


def test_stored_draws_are_thinned_while_marginals_count_them_all(row, monkeypatch):
    whole = saltus.sample("row", WORTH, draws=1000)
    monkeypatch.setattr(record, "KEPT_VALUES", 300)
    thinned = saltus.sample("row", WORTH, draws=1000)
    assert (thinned.draws["cell"] == whole.draws["cell"][:, ::16]).all()
    assert (thinned.scores == whole.scores[:, ::16]).all() and thinned.marginals == whole.marginals


def test_chains_of_unequal_length_are_stacked_at_one_stride():
    histories = [History(8, (), int) for _ in range(2)]
    for history, length in zip(histories, (30, 13), strict=True):
        for batch in np.array_split(np.arange(length), 5):
            history.add(batch)
    assert stacked(histories)[0].tolist() == [[0, 4, 8, 12]] * 2


def test_the_command_writes_named_marginals_a_plot_and_the_domains_format(
    cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    np.savetxt("row.txt", WORTH)
    own = {
        "names": lambda row: {"cell": (["=1+1", "a,b", "$\\x$"], [["-1", "+up", "@f(x)"]] * 3)},
        "marginal_writers": {".MAR": lambda row, array, path: np.savetxt(path, array)},
    }
    with toys.installed(**KNOWN, **own):
        status, output, _ = cli("row sample row.txt -o out.csv --draws 2000 --plot p.png")
        assert cli("row sample row.txt -o out.mar --draws 2000")[0] == 0
    header, *rows = rows_of("out.csv")
    assert (
        status == 0 and "8,000 draws" in output and header == ["variable", "value", "probability"]
    )
    assert [each[:2] for each in rows[2:5]] == [["'=1+1", "'@f(x)"], ["a,b", "-1"], ["a,b", "+up"]]
    assert [float(each[2]) for each in rows] == pytest.approx(np.loadtxt("out.mar").ravel())
    assert rows[-1][2] == "0" and Path("p.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("flags", ["-o o.doc", "-o o.csv --plot p.doc", "-o o.csv --options x"])
def test_a_refused_command_writes_nothing(row, cli, flags):
    status, _, errors = cli(f"row sample row.txt {flags} --stats s.json")
    assert status == 2 and errors.count("\n") == 1
    assert [each.name for each in Path().iterdir()] == ["row.txt"]


@pytest.mark.parametrize("names", [(["a"], None), (None, [["x"]] * 3)])
def test_wrong_names_are_the_domains_fault(names):
    named = toys.installed(names=lambda row: {"cell": names}, **KNOWN)
    with named, pytest.raises(saltus.PluginError, match="'cell'"):
        saltus.sample("row", WORTH, draws=20)


def test_a_plugins_own_sample_command_wins(row, cli):
    own = click.Group("row", [click.Command("sample", callback=lambda: click.echo("mine"))])
    with saltus.using(own):
        assert cli("row sample") == (0, "mine\n", "")


def test_a_budget_in_seconds_ends_and_an_interrupt_is_heard(row):
    assert saltus.sample("row", WORTH, seconds=1e-9).stats["draws"] >= 4

    def interrupt(world, row, move):
        if next(calls) == 500:
            raise KeyboardInterrupt

    calls = itertools.count()
    stop = saltus.Proposer("stop", ["cell"], interrupt, exact=True, domain="row")
    with saltus.using(stop), pytest.raises(KeyboardInterrupt):
        saltus.sample("row", WORTH, seconds=1e6, proposers="stop")
