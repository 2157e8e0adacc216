import itertools
import math
from collections import Counter

import attrs
import numpy as np
import pytest

import saltus
from people import careless, pair_f1, people, person
from reference import PRIMITIVES, canonical, partitions
from saltus_coref.domain import clustering
from saltus_coref.domain.instance import Mentions, Shard
from saltus_coref.matching.scoring.matcher import Scored
from saltus_coref.matching.scoring.network import Hyperparameters, TrainingSet, fit_network
from saltus_coref.pipeline.answering import answer
from saltus_coref.pipeline.explaining import factors_of
from saltus_coref.pipeline.local import resolve
from saltus_coref.pipeline.resolution import Answers, Constraints
from saltus_formats import Table

SIZES = [1, 2, 3, 1, 4] * 60


@pytest.fixture(scope="module")
def found():
    return resolve(people(SIZES)[0])


def random_shard(rng, count):
    pairs = np.array(list(itertools.combinations(range(count), 2)), np.int32)
    return Shard(pairs, rng.normal(0, 1.5, len(pairs)), Mentions(np.full(count, -1)))


def plain_score(shard, labels, tempered=False):
    """The default model, as the manual states it."""
    pairs, matches = shard.pairs.tolist(), Counter()
    for pair, log_odds in zip(pairs, shard.log_odds, strict=True):
        matches.update(dict.fromkeys(pair, 1 / (1 + math.exp(-log_odds))))
    together = sum(
        (5 * math.tanh(log_odds / 5) + 1) / max(matches[a], matches[b], 1) ** (0.6 * tempered)
        for (a, b), log_odds in zip(pairs, shard.log_odds, strict=True)
        if labels[a] == labels[b]
    )
    return together + len(set(labels))


def test_people_are_resolved_without_labels(found):
    assert pair_f1(found.entity, people(SIZES)[1]) > 0.98
    weights = found.matcher.field_weights()
    assert found.learned and weights["phone"][0] > weights["town"][0] > 0
    assert all(differ < 0 for _, differ in weights.values())


def test_score_changes_equal_a_plain_sum(found):
    rng = np.random.default_rng(0)
    clean, values = rng.integers(-1, 2, 9), rng.integers(4, size=(9, 3))
    shard = random_shard(rng, 9)._replace(mentions=Mentions(clean, values))
    weights = {**found.model.weights, "coref.one-per-source": np.array([-0.3])}
    problem = saltus.Problem(attrs.evolve(found.model, weights=weights), shard)

    def score():
        labels = problem.instance.clusters.items.values()
        both = clean[shard.pairs]
        clash = (both[:, 0] == both[:, 1]) & (both[:, 0] >= 0)
        entities = [values[labels == each] for each in set(labels) if (labels == each).sum() > 2]
        extra = [[max(len(set(own) - {0}) - 1, 0) for own in each.T] for each in entities]
        within = (np.ptp(labels[shard.pairs[clash]], 1) == 0).sum()
        return (
            plain_score(shard, labels)
            - 0.3 * within
            - np.sum(np.reshape(extra, (-1, 3)) @ [1.5, 0.5, 0.5])
        )

    chain = problem.chain(start="random")
    for _ in range(300):
        before = score()
        if chain.propose():
            assert chain.score_delta == pytest.approx(score() - before, abs=1e-9)
            assert problem.score() == pytest.approx(score())
            chain.accept()


def test_confidence_is_the_expected_overlap_under_the_model(found):
    shard = random_shard(np.random.default_rng(3), 5)
    shard.log_odds[:] = np.clip(shard.log_odds, -3, 3)
    states = np.array(partitions(5))
    best = max(states, key=lambda state: plain_score(shard, state))
    chances = np.exp([plain_score(shard, state, tempered=True) for state in states])
    chances /= chances.sum()
    mine, theirs = best[:, None] == best, states[:, :, None] == states[:, None, :]
    expected = chances @ ((mine & theirs).sum(axis=2) / (mine | theirs).sum(axis=2))
    scored, none = Scored(shard.pairs, shard.log_odds), np.full(5, -1)
    runs = [
        clustering.cluster(
            found.model, scored, Mentions(none), none, clustering.SearchBudget(seed, sweeps=1000)
        )
        for seed in range(30)
    ]
    assert {canonical(each.label) for each in runs} == {canonical(best)}
    # 1,500 draws of a share whose deviation is under 0.35: three standard errors are 0.03.
    assert np.mean([each.confidence for each in runs], axis=0) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("seed", range(4))
def test_constraints_hold_however_perverse(seed):
    table, truth = people([3] * 30, seed)
    rng = np.random.default_rng(seed)
    # Labels drawn from another clustering contradict the evidence, but not each other.
    other, clean = truth.copy(), np.full(90, -1)
    other[rng.choice(90, 30)] = rng.integers(30, size=30)
    clean[np.unique(other, return_index=True)[1]] = 0
    pairs = np.array(list(itertools.combinations(range(90), 2)))
    same, alike = (np.ptp(labels[pairs], axis=1) == 0 for labels in (other, truth))
    asked = rng.random(len(pairs)) < 0.3
    given = Answers(*(each[(same | alike) & asked] for each in (pairs, same)))
    entity = answer(resolve(table, constraints=Constraints(clean), seed=seed), given).entity
    assert ((np.ptp(entity[given.pairs], axis=1) == 0) == given.same).all()
    assert len(set(entity[clean == 0])) == (clean == 0).sum()


def test_a_chain_of_similar_records_does_not_fuse():
    rng, table = np.random.default_rng(0), people(SIZES)[0]
    chain = [person(rng)]
    for step in range(30):
        chain.append([*chain[-1]])
        chain[-1][step % 5] = person(rng)[step % 5]
    entity = resolve(Table(table.columns, [*chain, *table.rows])).entity[:31]
    assert np.bincount(entity).max() <= 8


def test_an_entity_of_thousands_comes_out_whole_for_any_number_of_workers(monkeypatch):
    monkeypatch.setattr(clustering, "SHARD", 100)
    table, truth = people([1500, 1000, *[2] * 3000])
    one, two = (resolve(table, workers=workers) for workers in (1, 2))
    assert np.array_equal(one.entity, two.entity)
    assert np.array_equal(one.confidence, two.confidence)
    for big in (0, 1):
        sizes = np.bincount(one.entity[truth == big])
        assert sizes.max() >= 0.995 * (truth == big).sum()
        assert (one.entity == sizes.argmax()).sum() <= sizes.max() + 2


def test_a_table_appended_to_itself_has_the_same_entities(found):
    table = people(SIZES)[0]
    twice = resolve(Table(table.columns, [*table.rows, *table.rows]))
    assert np.array_equal(twice.entity, np.tile(found.entity, 2))


def test_a_table_without_duplicates_has_no_sure_merge_and_hardly_any():
    found = resolve(people([1] * 2000)[0])
    merged = np.bincount(found.entity)[found.entity] > 1
    assert merged.sum() <= 2 and (found.confidence[merged] < 0.95).all()


def test_identical_rows_that_hold_next_to_nothing_stay_apart():
    table = people([1] * 100)[0]
    rows = [["", "", "", "ba", ""]] * 2 + [[""] * 5] * 2 + [table.rows[0]]
    assert resolve(Table(table.columns, [*rows, *table.rows])).entity[:6].tolist() == [
        0,
        1,
        2,
        3,
        4,
        4,
    ]


def test_a_tiny_table_uses_prior_weights():
    rng = np.random.default_rng(1)
    first = person(rng)
    tiny = resolve(Table(list("abcde"), [first, person(rng), careless(rng, first), person(rng)]))
    assert not tiny.learned and tiny.entity.tolist() == [0, 1, 0, 2]


def test_a_time_limit_gives_the_best_so_far(caplog):
    late = resolve(people(SIZES)[0], time_limit=0)
    assert len(late.entity) == sum(SIZES) and "Time ran out" in caplog.text


def test_an_explanation_adds_up_to_the_pairs_odds(found):
    at = int(np.argmin(np.abs(found.log_odds - 3)))
    factors = factors_of(found, *found.pairs[at])
    names = [name for name, _, _ in factors]
    assert names[1:6] == found.fields
    total = sum(score for _, _, score in factors[: names.index("neighbours") + 1])
    assert total == pytest.approx(found.log_odds[at], abs=1e-4)


def test_a_saved_model_gives_the_same_entities(found, tmp_path):
    found.model.save(tmp_path / "model")
    model, table = saltus.Model.load(tmp_path / "model"), people(SIZES)[0]
    assert np.array_equal(resolve(table, model=model).entity, found.entity)
    assert pair_f1(saltus.run(model, table).values["mention"], found.entity) > 0.99


def test_a_model_whose_arrays_do_not_fit_is_refused(found):
    model, table = found.model, people([2] * 5)[0]
    arrays = [key for key, value in model.settings.items() if isinstance(value, np.ndarray)]
    damages = [{key: model.settings[key][1:]} for key in arrays]
    damages += [{key: model.settings[key] * np.nan} for key in arrays]
    damages += [{key: "x"} for key in ("columns", "rate", "floor", *arrays)]
    damages += [{"columns": model.settings["columns"][1:]}, {"columns": [{"name": "town"}]}]
    for damage in damages:
        with pytest.raises(saltus.InputError, match="damaged"):
            saltus.run(attrs.evolve(model, settings={**model.settings, **damage}), table)


def test_a_network_learns_what_no_line_can_separate():
    features = np.random.default_rng(0).integers(256, size=(2000, 2)).astype(np.uint8)
    either = (features[:, 0] > 127) ^ (features[:, 1] > 127)
    training = TrainingSet(features, np.zeros(2000), 1.0 * either, np.ones(2000))
    right = [
        (
            (fit_network(training, Hyperparameters(hidden, 600, 0, 0.02), 0).log_odds(features) > 0)
            == either
        ).mean()
        for hidden in ((), (16,))
    ]
    assert right[0] < 0.7 and right[1] > 0.95


def test_naive_moves_clear_away_a_random_start(found):
    """They can only if a pair too unlike to be listed votes against."""
    table, truth = people([12] * 10 + [1] * 30)
    given = {"proposers": PRIMITIVES, "start": "random"}
    assert pair_f1(saltus.run(found.model, table, **given).values["mention"], truth) > 0.97
