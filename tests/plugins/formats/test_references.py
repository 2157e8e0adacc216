import json
import re

import bibtexparser
import numpy as np
import pytest
import rispy

import saltus
from saltus_formats import Table, read_table, read_tables, write_table

PAPER = {
    "type": "article",
    "author": "Müller, Jo and {Food and Drug Office}",
    "title": "Voles & owls: 5% of the story",
    "journal": "Field Notes",
    "year": "2019",
    "volume": "12",
    "number": "3",
    "pages": "647-657",
    "doi": "10.1000/ab_c",
    "pmid": "123456",
}
EXPORTS = {
    "a.ris": """Provider: a library

1.
TY  - JOUR
A1  - Müller, Jo
A1  - Food and Drug Office
T1  - Voles & owls:
5% of the story
JF  - Field Notes
Y1  - 2019/05//
VL  - 12
IS  - 3
SP  - 647
EP  - 657
L3  - https://doi.org/10.1000/AB_C
AN  - 123456
DB  - PubMed
ZZ  - kept
ER  -
""",
    "a.bib": r"""% A comment
@preamble{"\newcommand{\x}{y}"}
@string{fn = "Field"}
@ARTICLE{key,
  Author = {M{\"u}ller, Jo and {Food and Drug Office}},
  title = "{Voles} \& \emph{owls}:
           5\% of the story",
  journal = fn # { Notes}, year = 2019, month = may,
  % volume = {11},
  volume = {12}, number = {3}, pages = {647--657}, % checked
  doi = {doi:10.1000/AB\_C}, pubmed_id = {123456}, zz = {kept},
}
""",
    "a.nbib": """
PMID- 123456
VI  - 12
IP  - 3
DP  - 2019 May
TI  - Voles & owls: 5% of the
      story
PG  - 647-57
LID - S01 [pii]
LID - 10.1000/AB_C [doi]
FAU - Müller, Jo
AU  - Müller J
CN  - Food and Drug Office
JT  - Field Notes
ZZ  - kept
""",
    "a.ciw": """FN Web of Science
VR 1.0
PT J
AU Müller, Jo (jo@example.org)
   Food and Drug Office
TI Voles & owls: 5% of the
   story
SO Field Notes
VL 12
IS 3
BP 647
EP 657
DI 10.1000/AB_C
PY 2019
PM 123456
ZZ kept
ER

EF""",
    "a.json": """[{"id": 1, "type": "article-journal", "title": "Voles & owls: 5% of the story",
"author": [{"family": "Müller", "given": "Jo"}, {"literal": "Food and Drug Office"}],
"container-title": "Field Notes", "issued": {"date-parts": [[2019, 5]]}, "volume": 12,
"issue": "3", "page": "647-657", "DOI": "10.1000/AB_C", "note": "PMID: 123456", "zz": "kept"}]
""",
}
SPREADSHEET = """Item Type,Authors,Article Title,Source title,Publication Year,Volume,Issue,\
Page start,Page end,DOI,PubMed ID,zz
journalArticle,"Müller, Jo; Food and Drug Office",Voles & owls: 5% of the story,Field Notes,\
2019,12,3,647,657,https://dx.doi.org/10.1000%2FAB_C,PMID: 123456,kept
"""


@pytest.fixture
def folder(tmp_path):
    for name, text in (EXPORTS | {"a.csv": SPREADSHEET}).items():
        (tmp_path / name).write_text(text, "utf-8")
    return tmp_path


def records(table, columns=None):
    rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    return [{name: row.get(name, "") for name in columns or row} for row in rows]


@pytest.mark.parametrize("name", EXPORTS)
def test_every_format_is_told_by_its_content_and_gives_the_same_columns(folder, name):
    (folder / "export.txt").write_text(EXPORTS[name].replace("\n", "\r\n") * 2, "utf-16")
    table = read_table(folder / "export.txt")
    assert table.is_references and table.columns[: len(PAPER)] == list(PAPER)
    assert records(table, PAPER) == [PAPER, PAPER]
    assert "kept" in table.rows[0]


@pytest.mark.parametrize("output", ["out.ris", "out.bib", "out.json"])
def test_mixed_exports_survive_every_output_with_their_added_columns(folder, output):
    names = [*EXPORTS, "a.csv"]
    table = read_tables(folder / name for name in names).with_column("entity", np.arange(6))
    assert records(table, PAPER) == [PAPER] * 6
    write_table(folder / output, table)
    again = read_table(folder / output)
    assert records(again, PAPER) == [PAPER] * 6
    assert again.column(table.file_column) == names
    assert again.column("entity") == list("012345")
    assert all("kept" in row for row in again.rows)


@pytest.mark.parametrize("name", ["a.ris", "a.nbib"])
def test_tags_survive_a_word_processor(folder, name):
    (folder / name).write_text(EXPORTS[name].replace("  - ", "\xa0 \u2013\xa0"), "utf-8")
    assert records(read_table(folder / name), PAPER) == [PAPER]


def test_an_export_alone_keeps_its_own_headers(folder):
    table = read_tables([folder / "a.csv"])
    assert not table.is_references and "Article Title" in table.columns
    write_table(folder / "out.ris", table)
    assert records(read_table(folder / "out.ris"), PAPER) == [PAPER]


def test_ris_keeps_its_own_tags_but_for_a_changed_cell(folder):
    write_table(folder / "out.ris", read_table(folder / "a.ris").with_column("volume", ["13"]))
    before = EXPORTS["a.ris"].replace("VL  - 12", "VL  - 13").splitlines()[3:]
    after = (folder / "out.ris").read_text("utf-8").strip().splitlines()
    assert sorted(after) == sorted(before)


def test_bibtex_keeps_its_latex_and_makes_keys_unique(folder):
    (folder / "b.bib").write_text("@book{KEY, title={A}, note={x}, note={y}}\n@misc{key-2,}")
    write_table(folder / "out.bib", read_tables(folder / n for n in ("a.bib", "b.bib", "a.bib")))
    library = bibtexparser.parse_file(str(folder / "out.bib"))
    assert [each.key for each in library.entries] == ["key", "KEY-3", "key-2", "key-4"]
    first, second, *_ = library.entries
    assert first["author"] == r"M{\"u}ller, Jo and {Food and Drug Office}"
    assert (first["month"], second["note"], len(library.preambles)) == ("may", "x; y", 1)


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"Fran\c{c}ois {\o}re \v S{\'\i}p Stra\ss e", "François øre Šíp Straße"),
        (
            r"$\alpha$-helix of CO$_2$, {\em in vivo}",
            "\N{GREEK SMALL LETTER ALPHA}-helix of CO2, in vivo",
        ),
        (r"50% of R&D at $5 or $6", "50% of R&D at $5 or $6"),
        (r"J.~Fox saw ~5 {\textless}i{\textgreater} \own", r"J. Fox saw ~5 <i> \own"),
    ],
)
def test_latex_reads_as_plain_text(tmp_path, latex, text):
    (tmp_path / "t.bib").write_text(f"@misc{{k, title = {{{latex}}}}}")
    assert read_table(tmp_path / "t.bib").column("title") == [text]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.bib", "@misc{a,}\n@book{b, title={open,\n@misc{c,}", "line 2: this BibTeX entry"),
        ("t.bib", "\n@book{b, title={A}\n year={1999}}", "line 2: .*comma"),
        ("t.bib", "@book{b, year={1999}, stray\n title={A}}", "damaged, at 'stray"),
        ("t.ris", "Please log in", "no references"),
        (
            "t.bib",
            '@string{m0 = "xx"}' + "".join(f"@string{{m{n + 1} = m{n} # m{n}}}" for n in range(60)),
            "over the limit",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_damaged_references_are_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(saltus.InputError, match=message):
        read_table(tmp_path / name)


@pytest.mark.parametrize("name", ["a.ris", "a.ciw"])
def test_a_file_cut_short_is_read_with_a_warning(folder, caplog, name):
    (folder / name).write_text(EXPORTS[name].partition("VL")[0], "utf-8")
    assert read_table(folder / name).column("title") == [PAPER["title"]]
    assert "may be cut short" in caplog.text


def test_other_readers_load_the_output_whatever_its_text(tmp_path):
    rng = np.random.default_rng(0)
    bits = [*'{}\\"%#@,=~$\n\r\u2028 é', "\nER  - \n", "\nTY  - JOUR", "\n@book{x,", " and ", "ab"]
    columns = ["title", "author", "type", "id", "doi", "url", "pages", "year", "ZZ", "my {col} ="]
    rows = [["x" + "".join(rng.choice(bits, 5)) for _ in columns] for _ in range(200)]
    table = Table(columns, rows)
    for name in ("1.bib", "2.bib", "3.ris", "4.ris", "5.json", "6.json", "7.bib"):
        write_table(tmp_path / name, table)
        text = (tmp_path / name).read_text("utf-8")
        if name.endswith("bib"):
            library = bibtexparser.parse_string(text)
            assert (len(library.entries), library.failed_blocks) == (200, [])
        else:
            assert len((rispy.loads if name.endswith("ris") else json.loads)(text)) == 200
        table = read_table(tmp_path / name)
        assert [each.split() for each in table.column("title")] == [r[0].split() for r in rows]


def test_real_exports_give_their_counts_and_lose_nothing(shared, tmp_path):
    exports = shared / "data" / "exports"
    listed = re.findall(r"(?m)^\| (\S+) \|[^|]*\| (\d+) \|", (exports / "SOURCE.md").read_text())
    assert listed
    for name, count in listed:
        table = read_table(exports / name)
        assert len(table) == int(count), name
        assert all(table.column("title")) and all(table.column("year")), name
        write_table(tmp_path / "out.ris", table)
        write_table(tmp_path / "out.bib", table)
        assert len(rispy.load(tmp_path / "out.ris", encoding="utf-8")) == len(table)
        assert len(bibtexparser.parse_file(str(tmp_path / "out.bib")).entries) == len(table)
        if name.endswith((".ris", ".bib")):
            assert read_table(tmp_path / f"out{name[-4:]}").rows == table.rows, name
