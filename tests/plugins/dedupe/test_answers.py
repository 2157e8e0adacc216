"""What labels move, and what they teach."""

import json
from pathlib import Path

import numpy as np
import pytest

from people import people
from saltus_coref import dedupe
from saltus_coref.matching.scoring.answers import _most_probable
from saltus_coref.pipeline.answering import answer
from saltus_coref.pipeline.local import resolve
from saltus_coref.pipeline.questions import questions
from saltus_coref.pipeline.resolution import Answers
from saltus_formats import Table, as_table, read_table


def groups(entity):
    return {tuple(np.flatnonzero(entity == each)) for each in set(entity.tolist())}


def after_questions(found, truth, count):
    for _ in range(count // 5):
        pairs = np.vstack([found.answers.pairs, questions(found, 5)])
        found = answer(found, Answers(pairs, truth[pairs[:, 0]] == truth[pairs[:, 1]], True))
    return found


@pytest.mark.parametrize("seed", range(3))
def test_ten_labels_move_only_the_entities_next_to_them(folder, seed):
    found = resolve(read_table("customers.csv"), ignore=["id"], seed=seed)
    pairs = np.random.default_rng(seed).permutation(found.pairs[found.log_odds > -3])
    pairs = pairs[np.unique(found.entity[pairs[:, 0]], return_index=True)[1][seed::5][:10]]
    together = found.entity[pairs[:, 0]] == found.entity[pairs[:, 1]]
    assert groups(answer(found, Answers(pairs, together)).entity) == groups(found.entity)
    changed = groups(found.entity) - groups(answer(found, Answers(pairs, ~together)).entity)
    assert len(changed) >= 10 and all(np.isin(each, pairs).any() for each in changed)


def splits(found, count):
    """Return the labels of so many clicks on Split off, and the groups that they ask for."""
    large = [each for each in sorted(groups(found)) if len(each) > 2][:count]
    labels = [(row, each[-1], False) for each in large for row in each[:-1]]
    labels += [(each[0], row, True) for each in large for row in each[1:-1]]
    parts = {part for each in large for part in (each[:-1], each[-1:])}
    numbered = [(int(a) + 1, int(b) + 1, same) for a, b, same in labels]
    return numbered, (groups(found) - set(large)) | parts


def crowded():
    """Near namesakes, so that a record that leaves its entity has another to go to."""
    table = people([6] * 60)[0].with_column("born", ["1950-01-01"] * 360)
    rows = table.to_arrow().to_pylist()
    return [row | {"phone": row["phone"][:3], "family": row["family"][:2]} for row in rows]


def entities_of(rows):
    return np.array([each["entity"] for each in rows])


@pytest.mark.parametrize("count", [10, 40])
@pytest.mark.parametrize("with_previous", [False, True])
def test_any_number_of_corrections_change_only_what_they_name(count, with_previous):
    before = dedupe(rows := crowded())
    labels, expected = splits(entities_of(before), count)
    after = dedupe(rows, labels=labels, previous=before if with_previous else None)
    assert groups(entities_of(after)) == expected


@pytest.mark.parametrize("with_previous", [False, True])
def test_corrections_beside_answers_change_only_what_they_name(with_previous):
    rows, truth = crowded(), people([6] * 60)[1]
    asked = after_questions(resolve(as_table(rows)), truth, 30).answers
    answers = [
        {"first": a + 1, "second": b + 1, "label": same, "asked": "yes"}
        for (a, b), same in zip(asked.pairs.tolist(), asked.same.tolist(), strict=True)
    ]
    before = dedupe(rows, labels=answers)
    entity = entities_of(before)
    assert groups(entity) != groups(entities_of(dedupe(rows)))
    # The entities that hold an answer are taken apart here, so that no click contradicts one.
    is_free = ~np.isin(entity, entity[asked.pairs])
    clicks, expected = splits(np.where(is_free, entity, -1 - np.arange(len(rows))), 12)
    labels = [{"first": a, "second": b, "label": same, "asked": ""} for a, b, same in clicks]
    after = dedupe(rows, labels=answers + labels, previous=before if with_previous else None)
    rest = {each for each in groups(entity) if not is_free[each[0]]}
    assert clicks and groups(entities_of(after)) == rest | {e for e in expected if is_free[e[0]]}


def test_corrections_train_only_on_request(cli, folder):
    rows = crowded()
    labels = splits(entities_of(dedupe(rows)), 40)[0]
    folder.save("l.csv", [dict(zip(("a", "b", "label"), each, strict=True)) for each in labels])
    line = f"dedupe {folder.save('in.csv', rows)} -o out.csv"
    assert "enough to learn from" not in cli(f"{line} --labels l.csv")[2]
    assert "enough to learn from" in cli(f"{line} --labels l.csv --learn-from-labels")[2]
    status, _, said = cli(f"{line} --learn-from-labels")
    assert status == 2 and "needs --labels" in said


@pytest.mark.parametrize("flags", ["", "--previous old.csv"])
@pytest.mark.parametrize(("moved", "left"), [("p1", "p2"), ("p2", "p1")])
def test_a_moved_record_is_neither_a_merge_nor_a_split(cli, folder, flags, moved, left):
    cli("dedupe people.csv --id id -o old.csv")
    folder.write("l.csv", f"a,b,label\n{left},{moved},different\n{moved},p5,same\n")
    said = cli(f"dedupe people.csv --id id --labels l.csv -o new.csv --stats s.json {flags}")[2]
    taker = folder.entities("new.csv")["p5"]
    assert "0 merges, 0 splits, 1 move." in said and f"moved: {moved} from 0 to {taker}\n" in said
    assert json.loads(Path("s.json").read_text())["moves"] == {"0": [int(taker)]}


def test_a_record_leaves_a_large_entity_and_the_rest_stays_whole():
    table, truth = people([400, *[2] * 100])
    found, members = resolve(table), np.flatnonzero(truth == 0)
    entity = answer(found, Answers(members[None, :2], np.array([False]))).entity
    assert entity[members[0]] != entity[members[1]]
    moved = members[entity[members] != np.bincount(entity).argmax()]
    assert len(set(found.prepared.record[moved]) - set(found.prepared.record[members[:2]])) <= 1


def test_a_label_holds_for_a_rows_copies_unless_another_parts_them():
    rows = [{"name": name, "city": "London"} for name in ["Ada Lovelace"] * 3 + ["Ada Lovelac"]]

    def entities(*labels):
        return [each["entity"] for each in dedupe(rows, labels=labels)]

    assert entities() == [0, 0, 0, 0] and entities((2, 4, False)) == [0, 0, 0, 1]
    assert entities((1, 2, False), (1, 3, False), (2, 3, False), (3, 4, True)) == [0, 1, 2, 2]


def test_the_changes_are_listed_and_previous_keeps_the_other_ids(cli, folder):
    cli("dedupe customers.csv --id id -o old.csv")
    folder.write("l.csv", "a,b,label\nc56,c15,different\nc56,c230,different\nc4,c125,same\n")
    said = cli("dedupe customers.csv --id id --labels l.csv -o new.csv --stats s.json")[2]
    old, new = folder.entities("old.csv"), folder.entities("new.csv")
    assert "The labels changed: 1 merge, 1 split.\n" in said and "add --previous" in said
    assert f"merged: {old['c4']}, {old['c125']} -> {new['c4']} (moving c125)" in said
    assert f"split: {old['c15']} -> {new['c15']}, {new['c56']} (moving c56)" in said
    assert json.loads(Path("s.json").read_text())["unlabelled_changes"] == 0
    cli("dedupe customers.csv --id id --labels l.csv --previous old.csv -o kept.csv")
    kept = folder.entities("kept.csv")
    assert {name for name in old if old[name] != kept[name]} == {"c56", "c125"}


def test_many_answers_teach_what_the_columns_alone_cannot_and_the_model_keeps_it():
    """Here a person with another phone is another customer."""
    table, truth = people([3] * 120)
    second = np.arange(len(table)) % 3 == 0
    table = table.with_column(
        "phone", [f"555 {t * 7 + s * 4321:05}" for t, s in zip(truth, second, strict=True)]
    )
    truth = 2 * truth + second

    def errors(entity):
        return len(groups(truth) - groups(entity))

    found = resolve(table)
    taught = after_questions(found, truth, 30)
    assert errors(found.entity) > 100 and errors(taught.entity) < 15
    assert errors(resolve(table, model=taught.model).entity) < 20


def test_labels_of_errors_alone_do_not_turn_the_right_pairs_around():
    """Forty of the merges are false, though they look like the rest. Only those are labelled."""
    table, truth = people([2] * 400)
    found = resolve(table)
    pairs = np.argsort(truth, kind="stable").reshape(-1, 2)
    merged = pairs[(found.entity[pairs[:, 0]] == found.entity[pairs[:, 1]])]
    merged = merged[np.ptp(found.prepared.record[merged], axis=1) > 0]
    taught = answer(found, Answers(merged[:40], np.zeros(40, bool)), learn_from_all=True)
    assert taught.taught and np.mean(np.ptp(taught.entity[merged[40:]], axis=1) == 0) > 0.95


def test_answers_show_that_a_source_holds_no_duplicates(cli, folder):
    table, truth = people([2] * 150)
    source = np.where(np.unique(truth, return_index=True)[1][truth] == np.arange(300), "a", "b")
    rows = [[*row, own] for row, own in zip(table.rows, source.tolist(), strict=True)]
    namesakes = [row for row in rows if row[-1] == "a"][:10]
    table, truth = (
        Table([*table.columns, "list"], rows + namesakes),
        np.r_[truth, 1000 + np.arange(10)],
    )
    found = resolve(table, source="list")
    is_a = np.array(table.column("list")) == "a"
    assert len(set(found.entity[is_a])) == 150
    assert len(set(after_questions(found, truth, 25).entity[is_a])) == 160
    truth[300:] = truth[:300][is_a[:300]][:10]
    assert len(set(after_questions(found, truth, 25).entity[is_a])) == 150


def test_the_correction_is_the_most_probable_one():
    rng = np.random.default_rng(0)
    inputs, offset = 4 * rng.normal(size=(20, 2)), 5 * rng.normal(size=20)
    same, weight = rng.random(20) < 0.5, rng.random(20)
    grid = np.stack(np.meshgrid(*[np.arange(-3, 3, 0.01)] * 2), axis=-1).reshape(-1, 2)
    chance = 1 / (1 + np.exp(-(offset + grid @ inputs.T) * np.where(same, 1, -1)))
    best = grid[np.argmax(np.log(chance) @ weight - (grid**2).sum(axis=1) / 2)]
    assert _most_probable(inputs, offset, same, weight) == pytest.approx(best, abs=0.01)
