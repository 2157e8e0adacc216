import numpy as np
import pytest

import saltus
from saltus import execute, kernel


@kernel
def stir(world, clusters, floats, steps):
    for _ in range(steps):
        choice = world.randint(3)
        if choice == 0:
            clusters.move(clusters.items.draw(), world.randint(len(clusters.groups)))
        elif choice == 1:
            clusters.detach(clusters.items.draw())
        else:
            clusters.merge(clusters.groups.draw(), clusters.groups.draw())
        floats[world.randint(len(floats))] = world.random() - 0.5


def make(seed):
    world = saltus.World(seed)
    clusters, floats = saltus.Partition(world, "item", "group", 15), saltus.FloatCache(world, 3)
    clusters.assign(np.random.default_rng(seed).integers(5, size=15))
    return world, clusters, floats


@pytest.mark.parametrize("seed", range(5))
def test_undo_restores_every_cell_after_the_journal_has_grown(seed):
    world, clusters, floats = make(seed)
    before = world._snapshot()
    execute(stir, world, clusters, floats, 2000)
    assert world._journal.length > 2000
    world._undo(0)
    assert np.array_equal(world._snapshot(), before)


@pytest.mark.parametrize("seed", range(5))
def test_members_sizes_and_live_groups_follow_the_labels(seed):
    world, clusters, floats = make(seed)
    start = clusters.items.values()
    for _ in range(20):
        execute(stir, world, clusters, floats, 5)
        labels = clusters.items.values()
        for group in range(15):
            assert sorted(clusters.members(group)) == np.flatnonzero(labels == group).tolist()
        assert {clusters.groups.draw() for _ in range(300)} == set(labels)
        assert sorted(clusters.items.changed()) == np.flatnonzero(labels != start).tolist()
        assert [clusters.items.before(item) for item in range(15)] == start.tolist()


def test_python_and_compiled_code_reach_the_same_state():
    compiled, plain = make(7), make(7)
    execute(stir, *compiled, 300)
    stir(*plain, 300)
    assert np.array_equal(compiled[0]._snapshot(), plain[0]._snapshot())


def test_the_generator_is_uniform():
    world = saltus.World(1)
    counts = np.bincount([world.randint(10) for _ in range(20_000)])
    assert ((counts - 2000) ** 2 / 2000).sum() < 27.9  # chi-squared, 9 degrees, p = 0.001


@pytest.mark.parametrize(
    ("index", "value", "error"),
    [(3, 0, IndexError), (-1, 0, IndexError), (0, 2**31, OverflowError), (0, 0.5, TypeError)],
)
def test_a_bad_write_is_refused(index, value, error):
    variables = saltus.Variables(saltus.World(), "x", 3)
    with pytest.raises(error):
        variables[index] = value
    assert variables.values().tolist() == [0, 0, 0]


def test_a_direct_write_to_a_partition_is_refused():
    _, clusters, _ = make(0)
    with pytest.raises(TypeError, match="move, detach and merge"):
        clusters.items[0] = 1


@kernel
def writes_a_float(variables):
    variables[0] = 0.5


def test_a_float_in_a_kernel_is_explained():
    with pytest.raises(saltus.PluginError, match=r"writes_a_float.*convert with int\(\)"):
        execute(writes_a_float, saltus.Variables(saltus.World(), "x", 1))
