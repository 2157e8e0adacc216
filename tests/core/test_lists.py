"""Lists and their templates, against plain Python lists."""

import itertools
import math
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pytest

import saltus
from saltus import Agenda, Option

TEMPLATES = ("arcs", "load", "late", "use", "out", "zigzag", "follower")
OPTIONS = [
    Option(
        "remove",
        Agenda("spread", 5, over="runs"),
        "remove",
        Agenda("settle", over="beside"),
        "insert",
    ),
    Option("remove", Agenda("best", over="beside"), "insert", pass_on=True),
    Option("insert", Agenda("follow", 3, over="vacated", breadth=[2]), "insert"),
    Option("reverse", Agenda("spread", 2, over="wander"), "reverse", best_prefix=True),
    Option("insert", "successor", "remove", Agenda("settle", 4), "insert"),
    Option("reverse", Agenda("settle", over=Agenda("follow", 5, over="open-end")), "reverse"),
]


class Fleet(NamedTuple):
    lists: saltus.Lists
    cost: np.ndarray  # the items, and then a head for each list
    weight: np.ndarray
    capacity: np.ndarray
    windows: np.ndarray
    stay: np.ndarray


def random_fleet(count, lists, seed, symmetric=False):
    rng = np.random.default_rng(seed)
    cost = rng.random((count + lists,) * 2) * (1 - np.eye(count + lists))
    opens = np.r_[rng.random(count) * 3, np.zeros(lists)]
    windows = np.column_stack([opens, opens + np.r_[rng.random(count) * 2, np.full(lists, 6)]])
    capacity = rng.uniform(0.5, 1, lists) * count / lists
    cost = cost + cost.T if symmetric else cost
    return cost, rng.random(count), capacity, windows, rng.random(count + lists) / 4


@saltus.kernel
def zigzag(fleet, number, items, out):
    for at in range(len(items)):
        out.add(0, (at % 2 + number) * fleet.weight[items[at]])


@saltus.kernel
def follower(fleet, place, following, out):
    out.add(0, following > place)


@contextmanager
def installed(weights):
    def build(world, data, settings):
        return Fleet(
            saltus.Lists(world, "job", len(data[1]), len(data[2]), distances=data[0]), *data
        )

    def scatter(fleet, rng):
        fleet.lists.assign(np.array_split(rng.permutation(fleet.lists.count), fleet.lists.lists))

    on = {"lists": lambda fleet: fleet.lists, "domain": "fleet"}
    with saltus.using(
        saltus.Domain(
            "fleet",
            "",
            build=build,
            starts={"random": scatter, "empty": lambda fleet, rng: fleet.lists.assign([])},
            structure="lists",
            item="job",
            proposers=["remove", "insert", "reverse"],
            templates=list(weights),
            weights={name: [each] for name, each in weights.items()},
        ),
        saltus.adjacent_factors("arcs", **on),
        saltus.load_factors("load", amount=lambda f: f.weight, capacity=lambda f: f.capacity, **on),
        saltus.carried_factors("late", windows=lambda f: f.windows, service=lambda f: f.stay, **on),
        saltus.in_use_factors("use", cost=lambda f: f.capacity, **on),
        saltus.left_out_factors("out", price=lambda f: 1 + f.weight, **on),
        saltus.list_factors("zigzag", 1, zigzag, **on),
        saltus.unary_factors("follower", 1, follower, variables=lambda f: f.lists.items),
    ):
        yield


def features(data, members):
    cost, weight, capacity, windows, stay = data
    found = dict.fromkeys(TEMPLATES, 0.0)
    for number, items in enumerate(map(list, members)):
        head = len(weight) + number
        time = windows[head, 0]
        for here, there in itertools.pairwise([head, *items, head]):
            found["arcs"] += cost[here, there]
            found["follower"] += there > here
            time = max(time + stay[here] + cost[here, there], windows[there, 0])
            found["late"] += max(time - windows[there, 1], 0)
            time = min(time, windows[there, 1])
        found["load"] += max(weight[items].sum() - capacity[number], 0)
        found["use"] += capacity[number] * bool(items)
        found["zigzag"] += sum((at % 2 + number) * weight[item] for at, item in enumerate(items))
    found["out"] = np.delete(1 + weight, [int(each) for own in members for each in own]).sum()
    return found


def plain_edit(members, count, kind, a, b):
    """Do to lists that start with their heads what the method of this name should."""
    own = next((each for each in members if a in each), None)
    other = next((each for each in members if b in each), None)
    if kind == "reverse" and own is not None and own is other:
        first, last = sorted((own.index(a), own.index(b)))
        own[first + 1 : last + 1] = own[last:first:-1]
    elif kind != "reverse" and a < count and (kind == "remove" or (other is not None and a != b)):
        if own is not None:
            own.remove(a)
        if kind == "insert":
            other.insert(other.index(b) + 1, a)


def random_edits(count, lists, steps):
    rng = np.random.default_rng(count)
    for kind in rng.choice(["remove", "insert", "insert", "reverse", "reverse"], steps):
        yield kind, *rng.integers(count + lists, size=2).tolist()


@pytest.mark.parametrize(("count", "lists"), [(1, 1), (6, 1), (9, 3)])
def test_edits_do_what_they_do_to_plain_lists(count, lists):
    mine, plain = (
        saltus.Lists(saltus.World(), "job", count, lists),
        [[count + n] for n in range(lists)],
    )
    for kind, a, b in random_edits(count, lists, 400):
        getattr(mine, kind)(*[a] if kind == "remove" else [a, b])
        plain_edit(plain, count, kind, a, b)
        assert [each.tolist() for each in mine.members()] == [each[1:] for each in plain]
        assert mine.in_use() == sum(len(each) > 1 for each in plain)
        assert mine.left_out() == count + lists - sum(map(len, plain))
        for number, own in enumerate(plain):
            assert [mine.preceding(each) for each in own] == [own[-1], *own[:-1]]
            assert {mine.list_of(each) for each in own} == {number}


@pytest.mark.parametrize("placed", [0, 60])
def test_a_list_in_blocks_has_the_same_arcs_as_a_plain_one(placed):
    mine = saltus.Lists(saltus.World(), "job", 60)
    mine.assign([range(placed)])
    mine._use_blocks(True)
    for kind, a, b in random_edits(60, 1, 1500):
        plain = [[60, *mine.members()[0].tolist()]]
        getattr(mine, kind)(*[a] if kind == "remove" else [a, b])
        plain_edit(plain, 60, kind, a, b)
        assert mine.members()[0].tolist() in (plain[0][1:], plain[0][:0:-1])
        assert all(mine.preceding(mine.following(each)) == each for each in plain[0])
    assert mine._links.in_blocks


@pytest.mark.parametrize("names", [TEMPLATES[:-1], TEMPLATES, ("arcs", "out")])
@pytest.mark.parametrize("lists", [1, 3])
def test_each_move_and_option_is_scored_as_the_whole_is(names, lists):
    data = random_fleet(9, lists, 0, symmetric=len(names) == 2)
    with installed({name: -1.0 - at for at, name in enumerate(names)}):
        problem = saltus.Problem("fleet", data)
        chain, moved = problem.chain(options=OPTIONS, learning=True), set()
        for step in range(1500):
            before = features(data, problem.instance.lists.members())
            if chain.propose():
                after = features(data, problem.instance.lists.members())
                change = [after[name] - before[name] for name in names]
                assert list(chain.feature_delta) == pytest.approx(change, abs=1e-6)
                assert chain.score_delta == pytest.approx(np.dot(change, chain.weights), abs=1e-6)
                assert problem.features() == pytest.approx([after[n] for n in names], abs=1e-6)
                moved.add(chain._action)
                chain.accept() if step % 3 else chain.reject()
        assert moved >= set(range(8))


def every_state(count, lists):
    for order in itertools.permutations(range(count + lists)):
        cuts = [at for at, each in enumerate(order) if each >= count]
        if [order[at] for at in cuts] == sorted(order[at] for at in cuts):
            yield [order[at + 1 : end] for at, end in itertools.pairwise([*cuts, len(order)])]


@pytest.mark.parametrize("options", [[], OPTIONS])
@pytest.mark.parametrize("seed", range(7))
def test_a_search_finds_the_best_of_all_states_that_keep_the_limits(seed, options):
    data = random_fleet(5, 2, seed)
    scored = [features(data, each) for each in every_state(5, 2)]
    best = min(f["arcs"] + f["use"] / 4 + 2 * f["out"] for f in scored if not f["load"] + f["late"])
    with installed({"arcs": -1, "use": -0.25, "out": -2, "load": -math.inf, "late": -math.inf}):
        result = saltus.run("fleet", data, options=options, start="empty", seed=seed)
    assert result.score == pytest.approx(-best)


def test_a_rejected_reversal_is_never_made():
    with installed({"arcs": -1.0}):
        problem = saltus.Problem("fleet", random_fleet(40, 1, 0, symmetric=True))
        chain = problem.chain(proposers="reverse")
        scored = [chain.score_delta for _ in range(50) if chain._propose() and not chain.reject()]
        assert len(scored) > 30 and problem.world._reads < 5 * 50


def test_a_template_that_cannot_rate_is_named_and_the_rest_keep_their_path():
    with installed({"arcs": -1.0, "out": -5.0, "follower": -0.1}):
        paths = saltus.run("fleet", random_fleet(9, 2, 0), work=1e4).paths
    assert paths["arcs"].startswith("before the move")
    assert paths["follower"] == "by change and undo: it has no `rate`"


def test_the_variables_of_lists_cannot_be_written_directly():
    lists = saltus.Lists(saltus.World(), "job", 3)
    with pytest.raises(TypeError, match="insert, remove and reverse"):
        lists.items[0] = 1
    with pytest.raises(ValueError, match="each once"):
        lists.assign([[0, 0]])


@pytest.mark.parametrize("dimensions", [2, 3])
def test_the_nearest_places_are_those_of_a_full_sort(dimensions):
    points = np.random.default_rng(0).normal(size=(300, dimensions))
    matrix = np.linalg.norm(points[:, None] - points, axis=2)
    for distances in (saltus.Distances(points=points), saltus.Distances(matrix)):
        near, far = distances.nearest(7, 2)
        assert (near[:, :7] == np.argsort(matrix)[:, 1:8]).all()
        assert far[near >= 0] == pytest.approx(np.take_along_axis(matrix, near, 1)[near >= 0])


def test_spread_candidates_lead_out_of_a_cluster():
    points = np.random.default_rng(0).random((60, 2)) + np.repeat([[0, 0], [50, 0]], 30, axis=0)
    matrix = np.linalg.norm(points[:, None] - points, axis=2)
    for distances in (saltus.Distances(points=points), saltus.Distances(matrix)):
        assert (distances.nearest(5)[0][:30] < 30).all()
        assert (distances.nearest(5, 2)[0][:30] >= 30).any()


def test_distances_on_the_globe_are_great_circles():
    cities = saltus.Distances(points=[[0, 0], [0, 90], [90, 0], [0, 180]], radius=1)
    assert [cities[0, each] for each in range(4)] == pytest.approx(np.r_[0, 0.5, 0.5, 1] * math.pi)
