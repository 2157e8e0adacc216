"""Files of references as their specifications allow them, and as real exporters write them."""

import json

import pytest

from saltus_formats import read_table, write_table


@pytest.fixture
def saved(tmp_path):
    def saved(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return read_table(tmp_path / name)

    return saved


@pytest.mark.parametrize("line", ["ER-negative cells", "ER stress", "ER - a review", "PMID-free"])
def test_only_the_tag_ends_a_ris_record(saved, line):
    table = saved("t.ris", f"TY  - JOUR\nAB  - On\n{line}\nTI  - Oak\nER  - \n")
    assert (table.column("abstract"), table.column("title")) == ([f"On\n{line}"], ["Oak"])


def test_a_tag_just_after_the_end_belongs_to_that_record(saved):
    text = "".join(f"{n}.\nTY  - JOUR\nTI  - T{n}\nER  -\nNL  - J{n}\n\n" for n in (1, 2))
    assert saved("t.ris", text).column("journal") == ["J1", "J2"]


@pytest.mark.parametrize(
    ("entry", "title"),
    [
        ("@book{b, title = {95\n  % CI = 3}}", "95 % CI = 3"),
        ("@book\n{b, title = {Elm}}", "Elm"),
        ("@ book (b, title = {Elm})", "Elm"),
        ("@commentary{b, title = {Elm}}", "Elm"),
        ("@book{b, file = {D:\\books\\}, title = {Elm}}", "Elm"),
        ("@book{b, title = {Elm \\{ ash}}", "Elm { ash"),
        ('@book{b, title = "On {"Elm, Ash"}"}', 'On "Elm, Ash"'),
        ('@book{b, title = "M\\"oss"}', "Möss"),
        ("@book{b, title = {Write to\n@home{me} now}}", "Write to @homeme now"),
        ('@string{e = "Elm"} @book{b, % a note\n title = e # { and } # "ash",,}', "Elm and ash"),
        ("% @book{old, title = {Gone}}\n@book{b,\n% year = {1,\n title = {Elm}}", "Elm"),
    ],
)
def test_bibtex_is_read_as_bibtex_reads_it(saved, caplog, entry, title):
    table = saved("t.bib", f"@book{{a, title={{Oak}}}}\n{entry}\n@book{{c, title={{Yew}}}}\n")
    assert table.column("title") == ["Oak", title, "Yew"] and not caplog.text


@pytest.mark.parametrize("first", ["PMID- 7\nOWN - NLM", "OWN - ERIC"])
@pytest.mark.parametrize("second", ["OWN - ERIC", "AU  - Fox, Al"])
def test_medline_records_need_no_pmid(saved, first, second):
    table = saved("t.nbib", f"{first}\nTI  - Oak\n\n{second}\nTI  - Elm\n")
    assert table.column("title") == ["Oak", "Elm"]


RECORDS = {
    "t.ris": "TY  - JOUR\nTI  - Oak\nER  - \n",
    "t.bib": "@book{a,\n title={Oak},\n}\n",
    "t.nbib": "PMID- 7\nTI  - Oak\nDP  - 1999\n",
    "t.ciw": "PT J\nTI Oak\nER\n",
}


@pytest.mark.parametrize("name", RECORDS)
def test_text_that_is_passed_over_is_reported(saved, caplog, name):
    record = RECORDS[name]
    assert len(saved(name, f"{record}\n{record}")) == 2 and not caplog.text
    assert saved(name, f"{record}\nsome lost words\n\n{record}").column("title") == ["Oak"] * 2
    assert "line 5: 'some lost words' is in no reference" in caplog.text


def test_an_entry_inside_a_comment_is_reported(saved, caplog):
    table = saved("t.bib", "@comment{\n@book{old, title={Gone}}\n}\n@book{a, title={Oak}}")
    assert table.column("id") == ["a"] and "@book{old" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "author"),
    [
        ("t.ris", "TY  - JOUR\nAU  - Fox, Al, Jr.\nER  - ", "Fox, Jr., Al"),
        ("t.ris", "TY  - JOUR\nAU  - Elm Society,\nER  - ", "{Elm Society}"),
        (
            "t.nbib",
            "PMID- 1\nAU  - van Dam AB Jr\nCN  - Elm Group",
            "van Dam, Jr, A. B. and {Elm Group}",
        ),
        ("t.json", '[{"type": "book", "author": [{"literal": "Elm Society"}]}]', "{Elm Society}"),
    ],
)
def test_names_are_written_in_bibtexs_order(saved, tmp_path, name, text, author):
    write_table(tmp_path / "out.bib", saved(name, text))
    assert f"author = {{{author}}}," in (tmp_path / "out.bib").read_text()


def test_bibtexs_names_come_apart_for_other_formats(saved, tmp_path):
    table = saved(
        "t.bib", "@book{a, author={Al van der Fox and Lund, Jr., Bo and {Elm Co} and others}}"
    )
    write_table(tmp_path / "out.json", table)
    assert json.loads((tmp_path / "out.json").read_text())[0]["author"] == [
        {"family": "van der Fox", "given": "Al"},
        {"family": "Lund", "given": "Bo", "suffix": "Jr."},
        {"literal": "Elm Co"},
    ]
    write_table(tmp_path / "out.ris", table)
    lines = [each for each in (tmp_path / "out.ris").read_text().splitlines() if each[:2] == "AU"]
    assert [each[6:] for each in lines] == ["van der Fox, Al", "Lund, Bo, Jr.", "Elm Co"]
