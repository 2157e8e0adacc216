import json
import subprocess
import sys
from pathlib import Path

import pytest

from saltus import InputError

SAMPLES = Path(__file__).parents[2] / "samples"
PAIRED = ["0", "0", "1", "1", "2", "3"]


@pytest.fixture
def dedupe(cli, folder):
    """Run the command. Returns the rows that it wrote, and what it said."""

    def run(line, output="out.csv"):
        status, printed, said = cli(f"dedupe {line} -o {output}")
        assert (status, printed) == (0, ""), said
        return folder.rows(output), said

    return run


def column(rows, name="entity"):
    return [row[name] for row in rows]


def test_every_row_comes_back_in_order_with_its_entity(dedupe, folder):
    rows, said = dedupe("people.csv --id id --source list --stats stats.json")
    assert column(rows) == PAIRED
    assert all(0 <= float(each) <= 1 for each in column(rows, "confidence"))
    assert [dict(list(row.items())[:-2]) for row in rows] == folder.rows("people.csv")
    assert "Found 2 duplicates: 4 entities" in said and "id (--id); list (source)" in said
    assert "Records identified: 6. Duplicates removed: 2. Records left: 4." in said
    stats = json.loads(Path("stats.json").read_text())
    assert stats["sources"]["shop"] == {"records": 3, "only_here": 2}
    assert stats["columns"]["name"]["agree"] > 0 > stats["columns"]["name"]["differ"]


@pytest.mark.parametrize("flags", ["", "--merged --report r.html --stats s.json --save-model m"])
@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("name,city\n", []),
        ("name,city\nAda Lovelace,London\n", ["0"]),
        ("name,city,fax\nAda Lovelace,London,\nGrace Hopper,Arlington,\n", ["0", "1"]),
    ],
)
def test_tiny_files_give_the_obvious_answer(dedupe, folder, text, entities, flags):
    rows, said = dedupe(f"{folder.write('tiny.csv', text)} {flags}")
    assert column(rows) == entities and "Found no duplicates" in said
    assert "entity,confidence" in Path("out.csv").read_text()
    assert column(dedupe("tiny.csv --previous out.csv", "again.csv")[0]) == entities


def test_a_file_appended_to_itself_has_the_same_entities_twice(dedupe, folder):
    once = column(dedupe("customers.csv")[0])
    folder.save("twice.csv", folder.rows("customers.csv") * 2)
    assert column(dedupe("twice.csv")[0]) == once * 2
    assert column(dedupe("customers.csv customers.csv")[0]) == once * 2


def test_an_earlier_result_is_neither_compared_nor_overwritten(dedupe, folder):
    marks = [{"entity": str(at % 2), "confidence": "0.5"} for at in range(6)]
    folder.save("old.csv", [a | b for a, b in zip(folder.rows("people.csv"), marks, strict=True)])
    rows, said = dedupe("old.csv --id id")
    assert column(rows) == column(marks) and column(rows, "saltus_entity") == PAIRED
    assert "entity, confidence (an earlier result)" in said


def test_merged_keeps_the_preferred_record_and_names_its_sources(dedupe, folder):
    folder.write("more.csv", "id,name,city,phone\nm1,Edsger Dijkstra,,040 555 7788\n")
    rows, said = dedupe("people.csv more.csv --id id --ignore list --merged")
    assert column(rows, "id") == ["p1", "p3", "p5", "p6"]
    assert column(rows, "records") == ["2", "2", "2", "1"]
    assert column(rows, "sources")[1:3] == ["people.csv", "people.csv; more.csv"]
    assert "Records identified: 7. Duplicates removed: 3. Records left: 4." in said
    rows, _ = dedupe("people.csv more.csv --id id --ignore list --merged --prefer more.csv")
    assert column(rows, "id") == ["p1", "p3", "p6", "m1"]


def test_a_merged_output_can_take_in_a_further_file(dedupe, folder):
    folder.write("more.csv", "id,name,city,phone\nm1,Edsger Dijkstra,,040 555 7788\n")
    folder.write("last.csv", "id,name,city,phone\nl1,Edsger Dijkstra,Nuenen,040 555 7788\n")
    dedupe("people.csv more.csv --id id --merged")
    rows, _ = dedupe("last.csv --id id --merged --previous out.csv", "next.csv")
    assert column(rows) == ["0", "1", "2", "3"]
    assert (rows[2]["records"], rows[2]["sources"]) == ("3", "people.csv; more.csv; last.csv")


def test_two_records_of_a_clean_source_stay_apart(dedupe):
    rows, _ = dedupe("people.csv --id id --source list --unique-within crm")
    assert column(rows) == ["0", "0", "1", "2", "3", "4"]


def test_the_saved_sample_of_labels_overrules_the_scores(dedupe):
    Path("sample.csv").write_bytes((SAMPLES / "labels-1.csv").read_bytes())
    rows, said = dedupe("people.csv --labels sample.csv")
    assert "Labels: 2 same, 1 different." in said
    assert column(rows) == ["0", "1", "2", "2", "3", "3"]


def test_a_model_does_not_compare_an_ignored_column(dedupe, folder):
    dedupe("people.csv --id id --ignore list --save-model m")
    folder.write("other.csv", Path("people.csv").read_text().replace("name", "Name"))
    assert column(dedupe("other.csv --model m --report r.html")[0]) == PAIRED
    rows, said = dedupe("other.csv --model m --ignore name,city,phone --report r.html")
    assert len(set(column(rows))) == 6 and "Name, city, phone (--ignore)" in said


def test_a_saved_model_gives_the_same_entities(dedupe):
    first, _ = dedupe("customers.csv --id id --save-model m.saltus")
    again, said = dedupe("customers.csv --id id --model m.saltus")
    assert column(again) == column(first) and "from m.saltus" in said


@pytest.mark.parametrize("flags", ["", "--id id"])
def test_new_records_join_the_entities_of_an_earlier_run(dedupe, folder, flags):
    old, _ = dedupe(f"customers.csv {flags} --save-model m")
    folder.save("old.csv", [row | {"entity": 1000 - int(row["entity"])} for row in old])
    folder.save("all.csv", folder.rows("new-customers.csv") + folder.rows("customers.csv")[::-1])
    before = folder.entities("old.csv")
    for name in ("new-customers.csv", "all.csv"):
        rows, said = dedupe(f"{name} {flags} --previous old.csv --model m")
        after = folder.entities("out.csv")
        assert len(rows) == len(old) + 10 and list(rows[0]) == list(old[0])
        assert {key: after[key] for key in before} == before and "0 merges, 0 splits" in said
        added = {int(after[key]) for key in after.keys() - before.keys()}
        fresh = added - set(map(int, before.values()))
        assert fresh < added and min(fresh) == 1001


def test_merges_and_splits_are_listed(dedupe, folder):
    dedupe("people.csv --id id", "old.csv")
    folder.write("labels.csv", "a,b,label\np1,p2,different\np5,p6,same\n")
    rows, said = dedupe("people.csv --id id --previous old.csv --labels labels.csv")
    assert column(rows) == ["0", "4", "1", "1", "2", "2"]
    assert "merged: 2, 3 -> 2" in said and "split: 0 -> 0, 4" in said


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o people.csv", "would replace the input"),
        ("-o out.csv --report people.csv", "would replace the input"),
        ("-o customers.csv --previous customers.csv", "would replace the input"),
        ("-o out.csv --labels customers.csv --stats customers.csv", "would replace the input"),
        ("-o out.csv --save-model none/m", "its folder does not exist"),
        ("-o out.docx", "out.docx"),
        ("-o out.csv --id city", "line 3: the id 'London' is also on line 2"),
        ("-o out.csv --merged --prefer other.csv", "--prefer names 'other.csv'"),
        ("-o out.csv --model customers.csv", "not a saltus model"),
        ("-o out.csv --time-limit nan", "--time-limit is nan"),
        ("-o out.csv --workers 0", "--workers is 0"),
    ],
)
def test_bad_input_gets_one_message_before_any_work(cli, folder, flags, message):
    files = {path: path.read_bytes() for path in Path().iterdir()}
    status, _, said = cli(f"dedupe people.csv {flags}")
    assert status == 2 and said.startswith("Error: ") and said.count("\n") == 1
    assert message in said
    assert {path: path.read_bytes() for path in Path().iterdir()} == files


def test_no_output_is_left_if_one_fails(cli, folder, monkeypatch):
    def full(path, table, **_):
        raise InputError("The disk is full.")

    monkeypatch.setattr("saltus_coref.deduplication.cli.running.write_table", full)
    files = set(Path().iterdir())
    assert cli("dedupe people.csv -o out.csv --report r.html --stats s --save-model m")[0] == 2
    assert set(Path().iterdir()) == files


def test_help_loads_neither_arrow_nor_numba():
    script = """
import sys
from saltus.cli.main import launcher
for line in ("--help", "plugins", "dedupe --help", "coref label --help"):
    launcher.main(line.split(), standalone_mode=False)
print(sorted({"numba", "pyarrow"} & set(sys.modules)))
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "--unique-within" in printed and printed.endswith("[]\n")
