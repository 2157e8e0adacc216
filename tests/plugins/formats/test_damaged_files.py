"""A damaged file is either read, and can then be written, or refused with an InputError."""

import csv
import io

import numpy as np
import pytest

import saltus
from plugins.formats.test_references import EXPORTS
from saltus_formats import Table, read_table, write_table

TABLE = Table(["id", "title", "n"], [["1", 'a, "b"\nc', 2], ["2", "é", 0.5], ["3", "", None]])
MARKS = [bytes([each]) for each in b"\"'{}[]\\,;:@#=%-\t\r\n \0\xff0"] + [b"ER  - \n", b"null"]
TRIALS = 60


def damaged(content, rng):
    for _ in range(rng.integers(1, 4)):
        at, size = rng.integers(len(content) + 1), rng.integers(1, 20)
        mark = MARKS[rng.integers(len(MARKS))]
        head, tail = content[:at], content[at:]
        changes = [mark + tail, mark + tail[len(mark) :], tail[size:], tail[:size] + tail, b""]
        content = head + changes[rng.choice(5, p=[0.35, 0.3, 0.2, 0.1, 0.05])]
    return content


@pytest.mark.parametrize(
    "name", [*EXPORTS, "t.csv", "t.tsv", "t.txt", "t.jsonl", "t.json", "t.xlsx", "t.parquet"]
)
def test_damage_never_crashes_a_reader_or_a_writer(tmp_path, name):
    path, rng = tmp_path / name, np.random.default_rng(0)
    if name in EXPORTS:
        path.write_text(EXPORTS[name], "utf-8")
    else:
        write_table(path, TABLE)
    content = path.read_bytes()
    for _ in range(TRIALS):
        path.write_bytes(damaged(content, rng))
        try:
            table = read_table(path)
        except saltus.InputError as error:
            assert str(error).startswith(str(path))
            continue
        outputs = ["ris", "bib", "json"] if table.is_references else ["jsonl", "parquet"]
        for output in outputs:
            write_table(tmp_path / f"out.{output}", table)
            assert len(read_table(tmp_path / f"out.{output}")) == len(table), path.read_bytes()


def test_random_ragged_tables_read_as_the_standard_library_reads_them(tmp_path):
    rng = np.random.default_rng(0)
    for _ in range(TRIALS):
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\r\n")
        writer.writerow(["a", "b", "c"])
        for width in rng.integers(0, 4, 6):
            writer.writerow("".join(rng.choice(list('xy,"\n\r '), 3)) for _ in range(width))
        (tmp_path / "t.csv").write_bytes(text.getvalue().encode())
        reader, expected, line = csv.reader(io.StringIO(text.getvalue(), newline="")), {}, 1
        for row in reader:
            if line > 1 and "".join(row).strip():
                expected[line] = [*row, "", ""][:3]
            line = reader.line_num + 1
        table = read_table(tmp_path / "t.csv")
        assert dict(zip(table.lines, table.rows, strict=True)) == expected
