import re

import pytest

from saltus_formats import read_table

WORKS = [
    ("Okafor, Ada", "Sleep and memory in honey bees", "Insect Minds", 2019, "10.1000/bee"),
    ("Varga, Nils", "Tidal mixing off the Faroe Bank", "Ocean Notes", 2021, "10.1000/tide"),
    ("Costa, Maya", "Bronze hoards of the Douro valley", "Old Metals", 2004, "10.1000/hoard"),
]


def ris(*works):
    tags = ("AU", "TI", "JO", "PY", "DO")
    return "".join(
        "TY  - JOUR\n"
        + "".join(f"{tag}  - {value}\n" for tag, value in zip(tags, work, strict=True))
        + f"AB  - On  {work[1]},\n  at 50% {{length}}.\nER  - \n\n"
        for work in works
    )


@pytest.fixture
def exports(folder):
    folder.write("first.ris", ris(*WORKS[:2]))
    folder.write("second.ris", ris(*WORKS[1:]))
    header = ("Authors", "Title", "Source title", "Year", "DOI")
    folder.save("third.csv", [dict(zip(header, WORKS[0], strict=True))])


def test_a_review_gets_its_counts_and_one_record_a_work(cli, exports):
    status, _, said = cli("dedupe first.ris second.ris --merged --prefer second.ris -o out.ris")
    assert status == 0 and re.search(r"first.ris +2 +1 +1\n +second.ris +2 +1 +2\n", said)
    assert "Records identified: 4. Duplicates removed: 1. Records left: 3." in said
    table = read_table("out.ris")
    assert table.column("title") == [work[1] for work in WORKS]
    assert table.column("sources") == ["first.ris", "first.ris; second.ris", "second.ris"]


@pytest.mark.parametrize("earlier", ["old.ris", "old.bib", "old.json", "old.csv"])
def test_any_format_serves_as_the_previous_output(cli, folder, exports, earlier):
    assert cli(f"dedupe first.ris -o {earlier}")[0] == 0
    status, _, said = cli(f"dedupe second.ris first.ris --previous {earlier} -o out.csv")
    assert status == 0 and "Matched 2 of them" in said
    assert [row["entity"] for row in folder.rows("out.csv")] == ["1", "2", "0", "1"]
    assert cli(f"dedupe third.csv --previous {earlier} -o out.csv")[0] == 0
    rows = folder.rows("out.csv")
    assert [row["entity"] for row in rows] == ["0", "1", "0"]
    assert (rows[2]["journal"], rows[2]["source_file"]) == ("Insect Minds", "third.csv")


def test_an_erratum_stays_apart_from_its_article(cli, folder, exports):
    author, title, journal, year, doi = WORKS[0]
    folder.write("notice.ris", ris((author, f"Erratum: {title}", journal, year, doi)))
    assert cli("dedupe first.ris third.csv notice.ris -o out.csv")[0] == 0
    assert [row["entity"] for row in folder.rows("out.csv")] == ["0", "1", "0", "2"]


def test_real_exports_are_joined_as_their_dois_say(cli, folder, shared):
    files = sorted((shared / "data" / "exports").glob("gambling_*"))
    assert cli("dedupe -o out.csv", *files)[0] == 0
    rows = folder.rows("out.csv")
    pairs = {(row["doi"].replace("//", "/"), row["entity"]) for row in rows if row["doi"]}
    assert len(rows) == 189
    assert len(pairs) == len({doi for doi, _ in pairs}) == len({entity for _, entity in pairs})
