"""Composition, on two rows of counters whose kinds and parts all have the same names."""

import itertools
import json
from contextlib import contextmanager
from importlib.metadata import EntryPoint

import attrs
import numpy as np
import pytest

import saltus
import toys
from saltus.hooks import loading, registry

WORTH = np.random.default_rng(0).normal(size=(2, 3, 3))
DATA = {"row": WORTH[0], "twin": WORTH[1]}


def equal(joint, index, values, out):
    out.add(0, values[0] == values[1])


def places(joint):
    return [(row.cell, np.arange(len(row.cell))) for row in (joint.row, joint.twin)]


def relate(world, joint, data, settings):
    saltus.Relation(joint.twin.cell, joint.row.cell, np.arange(len(joint.twin.cell))[::-1])


@contextmanager
def composed(twin=None, **changes):
    with toys.installed():
        parts = [e.part for e in saltus.installed() if e.domain == "row"]
        twins = [attrs.evolve(part, domain="twin") for part in parts]
        with saltus.using(attrs.evolve(toys.domain(), name="twin", **twin or {}), *twins):
            fields = {"bridge": relate, "templates": ["equal"]} | changes
            both = saltus.compose("both", "Two rows.", ["row", "twin"], **fields)
            bridge = saltus.joint_factors("equal", 1, equal, joins=places, domain="both")
            with saltus.using(both, bridge):
                yield both


def problem(both, bond=0.8):
    weights = {"worth": np.ones(1), "twin-worth": np.ones(1), "equal": np.array([bond])}
    return saltus.Problem(saltus.Model("both", weights, tuple(both.proposers)), DATA)


def test_the_joint_search_finds_the_state_that_enumeration_does():
    def score(values):
        rows = np.reshape(values, (2, 3))
        own = sum(WORTH[row, at, rows[row, at]] for row in range(2) for at in range(3))
        return own + 0.8 * (rows[0] == rows[1]).sum()

    best = max(itertools.product(range(3), repeat=6), key=score)
    assert best != tuple(WORTH.argmax(axis=2).ravel())  # so the bridge matters
    with composed() as both:
        joint = problem(both)
        found = joint.search(temperature=0.5, samples=3000).values
        assert (*found["cell"], *found["twin-cell"]) == best
        assert joint.score() == pytest.approx(score(best))


def test_the_metric_is_the_weighted_mean_and_its_trace_agrees():
    with composed(weights={"row": 3}) as both:
        joint = problem(both)
        trace = joint.search(samples=200, trace=True, temperature=5, keep_best=False).trace
        own = [joint.measure(name) for name in ("row.accuracy", "twin.accuracy")]
        assert own[0] != own[1]
        assert joint.measure() == pytest.approx(0.75 * own[0] + 0.25 * own[1])
        assert trace["metric"][-1] == pytest.approx(joint.measure())


@pytest.mark.parametrize("steps", [("redraw", "twin-redraw"), ("twin-redraw", "redraw")])
def test_a_relation_carries_an_option_across_in_either_direction(steps):
    with composed() as both:
        option = saltus.Option(steps[0], "any-one", steps[1])
        settings = {"proposers": (), "options": [option], "temperature": 1e9, "record": True}
        moves = list(problem(both).search(samples=40, **settings).trajectory)
    for _, _, changed in moves:
        assert len(changed) == 2 and dict(changed)["cell"] == 2 - dict(changed)["twin-cell"]
    assert len(moves) > 10


def test_all_four_verbs_work_with_the_default_reader_and_writer(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("data", WORTH[0])
    with composed():
        for line in (
            "train data -o model --samples 2000",
            "run data --model model -o out.json",
            "discover data --model model -o options.json --method paper --temperature 1",
            "evaluate data --model model --options options.json --json",
        ):
            status, out, _ = cli(f"both {line}")
            assert status == 0
    assert json.loads(out)["weighted"] == 1
    truth = WORTH[0].argmax(axis=1).tolist()
    written = json.loads((tmp_path / "out.json").read_text())
    assert written == {"row": {"cell": truth}, "twin": {"twin-cell": truth}}


def test_a_scaled_domain_is_trained_alone_and_then_held():
    def trained(scale):
        with composed(scales={"twin": scale}):
            return saltus.train("both", DATA, samples=2000).weights["both.twin-worth"]

    with toys.installed():
        alone = saltus.train("row", WORTH[1], samples=1000).weights["row.worth"]
    assert trained(1) == pytest.approx(alone) and trained(5) == pytest.approx(5 * alone)


@pytest.mark.parametrize(("scales", "weight"), [({}, 0.25), ({"twin": 4}, 1.0)])
def test_a_domains_given_weights_stay_given(scales, weight):
    with composed({"stages": [saltus.Stage(given={"worth": [0.25]})]}, scales=scales):
        weights = saltus.train("both", DATA, samples=2000).weights
    assert weights["both.twin-worth"].tolist() == [weight] and weights["both.worth"][0] > 0


def test_a_domain_is_told_its_own_templates_by_its_own_names():
    told = []

    def fit(data, settings):
        told.append(settings["templates"])
        return {}

    with composed({"fit": fit}):
        for templates in (None, "worth,equal"):
            saltus.train("both", DATA, templates=templates, samples=0)
    assert told == [["twin.worth"], []]


def test_naming_a_learner_brings_each_domains_learner_templates():
    both = saltus.compose("both", "", ["coref", "segmentation"], templates=["bridge"])
    assert both.templates == [
        "pair-odds",
        "entity-count",
        "entity-values",
        "token",
        "transition",
        "bridge",
    ]
    assert both.learner_templates == ["pairwise-affinity", "token", "transition", "bridge"]


def test_held_variables_stay_at_their_start():
    with composed(bridge=lambda world, joint, *_: joint.twin.cell.hold()) as both:
        values = problem(both, 0).search().values
    assert values["cell"].tolist() == WORTH[0].argmax(axis=1).tolist()
    assert not values["twin-cell"].any() and WORTH[1].argmax(axis=1).any()


def test_a_composed_domain_can_be_composed_again():
    with composed() as both, saltus.using(saltus.compose("more", "Three.", [both, "row"])):
        data = {"both": DATA, "row": -WORTH[0]}
        values = saltus.run(saltus.train("more", data, samples=3000), data).values
    assert values["row-cell"].tolist() == WORTH[0].argmin(axis=1).tolist()
    assert values["cell"].tolist() == WORTH[0].argmax(axis=1).tolist()


@pytest.mark.parametrize(
    ("domains", "more", "message"),
    [
        (["coref", "segmantation"], {}, "Did you mean 'segmentation'"),
        (["coref"], {}, "two or more domains"),
        ({"wrong": "coref", "other": "coref"}, {}, "other than its own"),
        ({"a b": "coref", "other": "coref"}, {}, "cannot name a domain"),
        ("coref", {}, "domains must be a list"),
        (["coref", "segmentation"], {"weights": {"coref": 0}}, "must be above 0"),
        (["coref", "segmentation"], {"scales": {"row": 1}}, "Unknown domain 'row'"),
    ],
)
def test_a_wrong_composition_is_refused(domains, more, message):
    with pytest.raises(saltus.InputError, match=message):
        saltus.compose("wrong", "", domains, **more)


def test_a_plugin_whose_domains_are_missing_is_left_out_and_the_rest_load(monkeypatch):
    points = [EntryPoint(n, f"saltus_{n}.plugin", "saltus") for n in ("citations", "coref")]
    monkeypatch.setattr(loading, "entry_points", lambda group: points)
    monkeypatch.setattr(registry, "_loaded", [])
    assert [e.name for e in saltus.installed() if e.kind == "domain"] == ["coref"]
    (fault,) = saltus.plugin_faults()
    assert "'citations'" in fault and "Unknown domain 'segmentation'" in fault


@pytest.mark.parametrize("domains", [["row", "row"], {"row": "row", "row-2": "row"}])
def test_a_domain_joined_with_itself_finds_the_best_of_all_states(domains):
    def joins(joint):
        return [(row.cell, np.arange(3)) for row in (joint.row, joint.row_2)]

    def score(state):
        rows = np.reshape(state, (2, 3))
        return WORTH[[[0], [1]], range(3), rows].sum() + 0.8 * (rows[0] == rows[1]).sum()

    with toys.installed():
        twice = saltus.compose("twice", "", domains, templates=["equal"])
        with saltus.using(twice, saltus.joint_factors("equal", 1, equal, joins=joins)):
            weights = {name: np.ones(1) for name in twice.templates} | {"equal": np.array([0.8])}
            model = saltus.Model("twice", weights, tuple(twice.proposers))
            result = saltus.run(model, {"row": WORTH[0], "row-2": WORTH[1]}, work=20_000)
    best = max(itertools.product(range(3), repeat=6), key=score)
    assert result.score == pytest.approx(score(best))
    assert [*result.answer["row"]["cell"], *result.answer["row-2"]["row-2-cell"]] == list(best)


def test_each_copy_of_a_trained_domain_learns_its_own_weights_and_takes_its_options(
    citations, unseen, tmp_path
):
    twice = saltus.compose("twice", "", {"left": "coref", "right": "coref"})
    rehome = saltus.Option("make-singleton", "neighbour", "merge-neighbours")
    saltus.save_options(tmp_path / "options.json", [rehome], "coref")
    data = {"left": citations, "right": unseen}
    with saltus.using(twice):
        model = saltus.train("twice", data, truth="cluster", learner="samplerank")
        model.save(tmp_path / "model")
        metrics = saltus.evaluate(tmp_path / "model", data, truth="cluster").metrics
        options = saltus.load_options(tmp_path / "options.json", "twice")
    assert list(model.weights) == ["twice.pairwise-affinity", "twice.right-pairwise-affinity"]
    assert min(metrics["pairwise-f1"], metrics["right-pairwise-f1"]) > 0.9
    assert [each.steps[0] for each in options] == ["make-singleton", "right-make-singleton"]
