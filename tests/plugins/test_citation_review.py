"""`citations run` and `dedupe` on references: one idea of a work, and the same review."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import saltus
from saltus_coref.deduplication import composing

pytestmark = pytest.mark.usefixtures("in_folder")

CITATIONS = [
    "Vell O, Brill T. Moss cover on old stone walls. J Quill Res. 2018;37(6):1509-18. "
    "PMID: 1234567.",
    "Vell, O., & Brill, T. (2018). Moss cover on old stone walls. Journal of Quill Research, "
    "37(6), 1509-1518.",
    "O. Vell and T. Brill. Moss cover on old stone walls. arXiv preprint arXiv:1706.09999, 2017.",
    "Ashby A, Roon B. Management of damp cellars: part I. Masonry. 2015;385(9970):100-10.",
    "Ashby A, Roon B. Management of damp cellars: part II. Masonry. 2015;385(9971):211-20.",
]
EXPORT = """
@article{a, author = {Vell, Otto and Brill, Tam}, title = {Moss Cover on Old Stone Walls},
  journal = {Journal of Quill Research}, year = {2018}, volume = {37}, pages = {1509--1518}}
@misc{b, author = {Vell, Otto and Brill, Tam}, title = {Moss cover on old stone walls},
  year = {2018}, doi = {10.48550/arXiv.1706.09999}, abstract = {It is green.}}
@article{c, author = {Ashby, Ann and Roon, Ben}, title = {Management of damp cellars: part II},
  journal = {Masonry}, year = {2015}, volume = {385}, pages = {211--220}}
"""


@pytest.fixture
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("refs.txt").write_text("\n".join(CITATIONS) + "\n")
    Path("export.bib").write_text(EXPORT)


@pytest.fixture
def columns(cli):
    def columns(command):
        status, _, err = cli(f"{command} -o out.csv")
        assert status == 0, err
        rows = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))
        return {name: [row[name] for row in rows] for name in rows[0]}

    return columns


def test_a_table_has_issues_pmids_confidence_and_versions(columns):
    found = columns("citations run refs.txt")
    assert found["entity"] == list("00123") and found["version_of"] == ["", "", "0", "", ""]
    assert (found["issue"][0], found["pmid"][0], found["arxiv"][2]) == (
        "6",
        "1234567",
        "1706.09999",
    )
    assert all(0.5 < float(each) <= 1 for each in found["confidence"])


def test_an_entry_names_its_article_unless_the_two_are_merged(cli):
    cli("citations run refs.txt -o apart.json")
    article, preprint, *_ = json.loads(Path("apart.json").read_text())
    assert preprint["custom"]["version_of"] == article["id"]
    cli("citations run refs.txt -o merged.json --merge-versions")
    merged, *rest = json.loads(Path("merged.json").read_text())
    assert len(rest) == 2 and merged["issued"] == article["issued"]


def test_dedupe_links_versions_and_merges_them_on_request(columns):
    found = columns("dedupe export.bib")
    assert (found["entity"], found["version_of"]) == (list("012"), ["", "0", ""])
    assert columns("dedupe export.bib --merge-versions --merged")["id"] == ["a", "c"]


VERSIONS = [
    "Tarn, L., & Quill, P. (2001). Lichen growth under weak light. Technical Report TR-01-7, "
    "University of Exeter.",
    "L. Tarn and P. Quill. Lichen growth under weak light. In Proceedings of the 9th Workshop on "
    "Walls, pages 12-19, 2002.",
    "Tarn L, Quill P. Lichen growth under weak light. In: Proc. 9th Workshop on Walls; 2002. "
    "p. 12-19.",
    "Tarn, L., & Quill, P. (2003). Lichen growth under weak light. Journal of Quill Research, 22.",
]


def test_a_report_a_paper_and_an_article_are_versions(columns, cli):
    Path("refs.txt").write_text("\n".join([*VERSIONS, *CITATIONS[3:]]))
    found = columns("citations run refs.txt")
    assert found["entity"] == list("011234") and found["version_of"] == [*"222", "", "", ""]
    cli("citations run refs.txt -o merged.json --merge-versions")
    merged, *rest = json.loads(Path("merged.json").read_text())
    assert len(rest) == 2 and merged["issued"] == {"date-parts": [[2003]]}


def entry(kind, fields):
    return f"@{kind}{{{kind}, author = {{Tarn, Lou}}, title = {{Lichen in weak light}}, {fields}}}"


@pytest.mark.parametrize(
    ("article", "entities"),
    [
        ("journal = {Quill Research}, volume = {22}", "345"),
        ("journal = {Quill Research}, volume = {22}, pages = {12--19}", "344"),
        ("journal = {Lecture Notes in Walls}, volume = {22}", "344"),
    ],
)
def test_a_paper_that_a_journal_printed_is_no_other_version(columns, article, entities):
    paper = "booktitle = {Workshop on Walls}, year = {2002}, pages = {12--19}"
    more = [entry("techreport", "year = {2002}"), entry("inproceedings", paper)]
    Path("export.bib").write_text(
        "\n".join([EXPORT, *more, entry("article", f"year = 2002, {article}")])
    )
    assert columns("dedupe export.bib")["entity"][3:] == list(entities)


def test_a_matcher_saved_before_it_knew_versions_merges_them(columns):
    more = [entry("techreport", "year = 2002"), entry("article", "year = 2002, journal = {Moss}")]
    Path("export.bib").write_text("\n".join([EXPORT, *more]))
    assert columns("dedupe export.bib --save-model new.saltus")["entity"][3:] == ["3", "4"]
    assert columns("dedupe export.bib --model new.saltus")["entity"][3:] == ["3", "4"]
    model = saltus.Model.load("new.saltus")
    for each in model.settings["columns"]:
        each.pop("versioned", None)
    model.save("old.saltus")
    assert columns("dedupe export.bib --model old.saltus")["entity"][3:] == ["3", "3"]


def test_the_time_limit_reaches_the_matcher():
    assert saltus.run("citations", CITATIONS[:2]).answer.column("entity") == ["0", "0"]
    assert saltus.run("citations", CITATIONS[:2], time_limit=0).answer.column("entity") == [
        "0",
        "1",
    ]


def test_the_seed_reaches_the_matcher(monkeypatch):
    seeds, resolve = [], composing.resolve_task
    monkeypatch.setattr(
        composing, "resolve_task", lambda task: seeds.append(task.budget.seed) or resolve(task)
    )
    saltus.run("citations", CITATIONS, seed=7)
    assert seeds == [7]


def test_a_label_keeps_versions_apart_even_then(columns):
    Path("labels.csv").write_text("first,second,label\n1,2,different\n")
    assert columns("dedupe export.bib --merge-versions --labels labels.csv")["entity"] == list(
        "012"
    )


def test_labels_overrule_the_model(columns):
    Path("labels.csv").write_text("first,second,label\n1,2,different\n4,5,same\n")
    assert columns("citations run refs.txt --labels labels.csv")["entity"] == list("01233")


def test_dedupe_matches_a_pasted_bibliography_with_an_export(columns):
    Path("citations").write_text("A file of this name is no model.")
    found = columns("dedupe export.bib refs.txt")
    assert found["entity"] == list("01200132")
    assert found["text"][3:] == CITATIONS and found["source_file"][3] == "refs.txt"


def test_identical_citations_are_one_paper_unless_none_are_merged(columns):
    Path("refs.txt").write_text(f"{CITATIONS[0]}\n" * 150)
    assert set(columns("citations run refs.txt")["entity"]) == {"0"}
    assert len(set(columns("citations run refs.txt --fields-only")["entity"])) == 150


def test_the_report_is_written_again_but_never_over_the_input(cli):
    for _ in range(2):
        assert cli("citations run refs.txt -o out.bib --report page.html")[0] == 0
    assert "Moss cover on old stone walls" in Path("page.html").read_text("utf-8")
    status, _, err = cli("citations run refs.txt -o new.bib --report refs.txt")
    assert status == 2 and "refs.txt" in err and not Path("new.bib").exists()
    assert Path("refs.txt").read_text().splitlines() == CITATIONS


def test_the_report_has_each_citations_text_and_only_this_commands_flags(cli):
    Path("labels.csv").write_text("first,second,label\n1,2,different\n")
    assert cli("citations run refs.txt -o out.bib --labels labels.csv --report page.html")[0] == 0
    html = Path("page.html").read_text("utf-8")
    data = json.loads(html.split('type="application/json">')[1].split("</script>")[0])
    texts = [record["text"] for entity in data["entities"] for record in entity["records"]]
    assert sorted(texts) == sorted(CITATIONS)
    assert data["changes"] and "--" not in " ".join(data["changes"] + data["omissions"])


def test_citations_that_are_split_off_change_no_other_paper(columns):
    shutil.copy(Path(__file__).parents[2] / "docs/examples/citations.jsonl", "in.jsonl")

    def papers(flags=""):
        entity = columns(f"citations run in.jsonl {flags}")["entity"]
        return {tuple(n for n, own in enumerate(entity, 1) if own == each) for each in entity}

    before = papers()
    large = {each for each in before if len(each) > 2}
    lines = [f"{n},{each[-1]},different" for each in large for n in each[:-1]]
    lines += [f"{each[0]},{n},same" for each in large for n in each[1:-1]]
    Path("labels.csv").write_text("\n".join(["first,second,label", *lines]))
    parts = {part for each in large for part in (each[:-1], each[-1:])}
    assert len(large) > 5 and papers("--labels labels.csv") == (before - large) | parts
