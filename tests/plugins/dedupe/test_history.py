import numpy as np
import pytest

from saltus import InputError
from saltus_coref.deduplication.inputs.previous import continue_from
from saltus_coref.deduplication.outputs.identities import carry_ids

IDS = [7, 7, 3, 3, 9, 1]
ALAN = {"id": "p7", "name": "Alan Turing", "city": "Wilmslow", "phone": "", "list": "crm"}


@pytest.fixture
def people(folder):
    rows = folder.rows("people.csv")
    earlier = [row | {"entity": e, "confidence": 1} for row, e in zip(rows, IDS, strict=True)]
    folder.save("out.csv", earlier)
    return rows


@pytest.mark.parametrize("settings", [{}, {"id": "id"}])
def test_old_rows_are_found_wherever_they_now_are(people, records, settings):
    given = records([ALAN, *people[:0:-1]], **settings)
    assert continue_from("out.csv", given)[1].before.tolist() == [7, -1, 1, 9, 3, 3, 7]
    joined, history = continue_from("out.csv", given, drop_missing=True)
    assert history.before.tolist() == [-1, 1, 9, 3, 3, 7]
    assert (len(joined), history.dropped, history.highest) == (6, 1, 9)


def test_an_edited_row_is_known_by_its_id_or_by_the_columns_not_ignored(people, records):
    people[4]["city"] = "Austin"
    assert continue_from("out.csv", records(people), True)[1].before[4] == -1
    assert continue_from("out.csv", records(people, ignore="city"))[1].before[4] == 9
    history = continue_from("out.csv", records(people, id="id"))[1]
    assert (history.before.tolist(), history.edited) == (IDS, 1)


def test_equal_rows_are_matched_one_to_one(records):
    earlier = [{"name": "x", "entity": 4}, {"name": "x", "entity": 5}]
    assert continue_from(earlier, records([{"name": "x"}] * 3))[1].before.tolist() == [4, 5, -1]


def test_a_batch_is_added_to_the_earlier_rows(people, records):
    joined, history = continue_from("out.csv", records([ALAN, people[0]]))
    assert history.before.tolist() == [*IDS, -1, -1]
    assert {"entity", "confidence"} <= joined.left_out.keys()
    assert joined.result_column("entity") == "entity"
    joined, history = continue_from("out.csv", records([ALAN, people[0]], id="id"))
    assert joined.table.column("id") == ["p2", "p3", "p4", "p5", "p6", "p7", "p1"]
    assert history.before.tolist() == [*IDS[1:], -1, 7]


def test_a_new_file_may_count_its_ids_from_the_start(folder, records):
    earlier = [
        {"id": "1", "name": name, "source_file": f"{name}.csv", "entity": at, "confidence": 1}
        for at, name in enumerate("ab")
    ]
    joined, history = continue_from(
        earlier, records(folder.write("c.csv", "id,name\n1,c\n"), id="id")
    )
    assert history.before.tolist() == [0, 1, -1]
    assert joined.table.column("source_file") == ["a.csv", "b.csv", "c.csv"]


def test_the_entity_added_last_is_the_one_read(records):
    earlier = [{"name": "x", "entity": 1, "saltus_entity": 8}]
    assert continue_from(earlier, records([{"name": "x", "entity": 1}]))[1].before.tolist() == [8]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,city\nAda,London\n", "no column 'entity'"),
        ("name,entity\nAda,1\nBo,two\n", "line 3: its entity is not a whole number"),
        ("title,entity\nEmma,1\n", "no column in common"),
    ],
)
def test_a_file_that_is_no_earlier_output_is_refused(folder, records, text, message):
    with pytest.raises(InputError, match=message):
        continue_from(folder.write("other.csv", text), records())


def test_the_larger_part_keeps_the_id_and_changes_are_listed():
    before = np.array([5, 5, 2, 8, 8, 8, 4, -1, -1])
    ids, changes = carry_ids(np.array([0, 0, 0, 1, 2, 2, 3, 3, 4]), before, 11)
    assert ids.tolist() == [5, 5, 5, 12, 8, 8, 4, 4, 13]
    assert (changes.new, changes.merges, changes.splits) == (1, {5: [2, 5]}, {8: [8, 12]})


def test_over_many_runs_untouched_entities_keep_their_ids_and_none_returns():
    rng, ids, retired = np.random.default_rng(0), np.arange(12), set()
    for _ in range(200):
        before = np.append(ids, [-1] * (rng.random() < 0.1)).astype(int)
        moved = np.where(rng.random(len(before)) < 0.15, rng.integers(before.max() + 3), before)
        group = np.unique(moved, return_inverse=True)[1]
        ids, _ = carry_ids(group, before, before.max())
        assert ((ids[:, None] == ids) == (group[:, None] == group)).all()
        for old in set(before.tolist()) - {-1}:
            if ((before == old) == (group == group[before == old][0])).all():
                assert ids[before == old][0] == old
        assert not retired & set(ids.tolist())
        retired |= set(before.tolist()) - set(ids.tolist())
    assert len(retired) > 20


def test_a_formula_is_matched_to_its_defused_copy(folder, records):
    earlier = folder.write("out.csv", "id,sum,entity\n'=a,'=1+2,4\n")
    for settings in ({}, {"id": "id"}):
        given = records([{"id": "=a", "sum": "=1+2"}], **settings)
        assert continue_from(earlier, given)[1].before.tolist() == [4]


def test_rows_are_found_in_another_case_spacing_or_unicode_form(records):
    earlier = [{"name": "Zoë Lee", "entity": 4}, {"name": "Bo Chen", "entity": 5}]
    given = records([{"name": "BO\u00a0 CHEN"}, {"name": "Zoe\u0308 Lee"}])
    assert continue_from(earlier, given)[1].before.tolist() == [5, 4]


def test_dates_that_a_spreadsheet_rewrote_are_warned_of(cli, folder):
    rows = [row | {"born": f"1950-03-1{at}"} for at, row in enumerate(folder.rows("people.csv"))]
    folder.save("in.csv", rows)
    folder.save("old.csv", [r | {"born": f"1{n}/03/1950", "entity": n} for n, r in enumerate(rows)])
    said = cli("dedupe in.csv --previous old.csv -o out.csv")[2]
    assert "Warning: Most rows of old.csv are in the input but for their born," in said
    said = cli("dedupe in.csv --previous old.csv --id id -o out.csv")[2]
    assert "Warning" not in said and "by id (6 with other values now)" in said


def test_a_stranger_with_an_earlier_id_replaces_no_record(cli, folder, people):
    folder.save("new.csv", [ALAN | {"id": "p6"}])
    status, _, said = cli("dedupe new.csv --previous out.csv --id id -o next.csv")
    assert status == 2 and "out.csv, line 7, which it would replace" in said


def test_no_row_is_dropped_unless_the_input_is_said_to_be_the_whole_data(cli, folder, people):
    folder.save("new.csv", [row | {"city": "Ely"} for row in people[:4]])
    line = "dedupe new.csv --previous out.csv --id id -o next.csv"
    assert "--drop-missing" in cli(line)[2]
    assert sorted(row["id"] for row in folder.rows("next.csv")) == [row["id"] for row in people]
    assert cli(f"{line} --drop-missing")[0] == 0 and len(folder.rows("next.csv")) == 4
