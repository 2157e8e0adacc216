import re

import bibtexparser
import numpy as np
import pytest

from saltus_citations.entries import entries
from saltus_citations.fields import fields_of, in_sequence, tidy
from saltus_citations.names import parse_names
from saltus_citations.papers import Citation, papers
from saltus_formats import write_table


def tagged(text):
    """Read "<title> Sparse trees <date> 1999" as tokens and labels."""
    pairs = [
        (token, label)
        for label, words in re.findall(r"<([\w-]+)> ([^<]*)", text)
        for token in words.split()
    ]
    return [token for token, _ in pairs], [label for _, label in pairs]


def cite(text, entity=0, **more):
    return Citation(*tagged(text), fields_of(*tagged(text)), entity, {}, **more)


def test_bibtex_loads_whatever_the_text_holds(tmp_path):
    rng = np.random.default_rng(0)
    pieces = [*'{}\\"@#%&$_^~,=()', "@misc{", "\\}", "\\{", "and", "é", "a", "\x0b", "1999"]
    labels = ["author", "title", "date", "url", "pages", "volume", "genre", "tech", "7 {", "year"]
    labels += ["id", "type", "citedas", "editor"]
    cited = []
    for entity in range(300):
        tokens = [
            "".join(rng.choice(pieces, rng.integers(1, 4))) for _ in range(rng.integers(1, 9))
        ]
        own = rng.choice(labels, len(tokens)).tolist()
        cited.append(Citation(tokens, own, fields_of(tokens, own), entity, {}))
    write_table(tmp_path / "out.bib", entries(papers(cited), with_others=True))
    library = bibtexparser.parse_file(str(tmp_path / "out.bib"))
    assert not library.failed_blocks and len(library.entries) == len(library.blocks) == 300


def test_a_merged_entry_takes_each_fields_most_typical_value():
    titles = ["Sparse tres.", '"Sparse trees,"', "Sparse trees.", "Sparse"]
    cited = [*(cite(f"<title> {each}") for each in titles), cite("<pages> pp. 3-9. <date> (1999).")]
    assert papers(cited)[0].fields == {"title": "Sparse trees", "pages": "3-9", "date": "1999"}


@pytest.mark.parametrize(
    "odd",
    [
        "<title> Sparse trees <date> 2001 <pages> 3-9 <doi> 10.5555/odd",
        "<title> Sparse trees <date> 1999 <volume> 8 <pages> 3-9 <publisher> Odd",
        "<title> Moss on walls <date> 1999 <pages> 3-9",
    ],
)
def test_a_merged_entry_takes_nothing_from_a_citation_that_contradicts_it(odd):
    usual = cite("<title> Sparse trees <date> 1999 <volume> 7")
    assert papers([cite(odd), usual, usual])[0].fields == usual.fields


def test_a_merged_entry_is_the_article_and_not_its_preprint():
    preprint = cite("<title> Sparse trees <date> 1998 <note> arXiv:1706.09999", is_preprint=True)
    article = cite("<title> Sparse trees <journal> Moss <date> 1999")
    assert papers([preprint, preprint, article])[0].fields == article.fields


def test_an_entry_has_one_venue_and_the_doi_of_its_link():
    cited = [
        cite("<title> Trees <journal> WG"),
        cite("<container-title> Workshop <url> https://doi.org/10.1/x"),
    ]
    table = entries(papers(cited), with_others=True)
    row = dict(zip(table.columns, table.rows[0], strict=True))
    assert (row["type"], row["journal"], row["doi"]) == ("inproceedings", "Workshop", "10.1/x")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("<volume> 1953;21(6):1087-92.", "1953|21|6|1087-92"),
        ("<date> 1994;31(2 Pt <volume> 1):210-218.", "1994|31|2 Pt 1|210-218"),
        ("<date> 2003 Mar 4;84(3 Suppl <pages> 2):S45-52.", "2003 Mar 4|84|3 Suppl 2|S45-52"),
        ("<date> 2011;12 Suppl <volume> 3:S4.", "2011|12|Suppl 3|S4"),
        ("<volume> 612 33, <date> (2001)", "2001|612||33"),
        ("<volume> 96, <pages> 110402 <date> (2006).", "2006|96||110402"),
        ("<volume> 71, <pages> 1993 <date> (1993).", "1993|71||1993"),
        ("<volume> 71, <pages> 1987-1999 <date> (2004).", "2004|71||1987-1999"),
        ("<volume> vol. 57, no. 1, <pages> pp. 97-109, <date> Apr. 1970.", "Apr. 1970|57|1|97-109"),
        ("<volume> 12.3 <date> (2001): <pages> 45-67.", "2001|12|3|45-67"),
        ("<volume> 5, 2 <date> (June 1999), <pages> 10-20.", "June 1999|5|2|10-20"),
        ("<volume> XIV, <pages> p. 7 <date> 1890", "1890|XIV||7"),
        ("<date> 1999 <note> [cited 2025 Mar <volume> 14];23:434-54.", "1999|23||434-54"),
        ("<volume> 3 ( 1 ) , <pages> pp . 175-190 , <date> Jan . 1997 .", "Jan. 1997|3|1|175-190"),
        ("<date> (in press).", "in press|||"),
    ],
)
def test_the_date_volume_issue_and_pages_come_apart(text, found):
    fields = fields_of(*tagged(f"<journal> Moss {text}"))
    assert "|".join(fields.get(each, "") for each in ("date", "volume", "issue", "pages")) == found


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("<note> PMID: 1234567. <note> PMCID: PMC99.", {"pmid": "1234567"}),
        ("<journal> CoRR, <volume> abs/1706.03762,", {"arxiv": "1706.03762", "volume": None}),
        ("<note> [arXiv:hep-th/9711200].", {"arxiv": "hep-th/9711200"}),
        ("<note> (doi:10.1016/S0140-6736(05)67394-1).", {"doi": "10.1016/S0140-6736(05)67394-1"}),
        (
            "<title> Moss [Master's <publisher> thesis, Leeds University].",
            {"title": "Moss", "genre": "Master's thesis", "publisher": "Leeds University"},
        ),
        (
            "<title> Gauges (Version 2) [Data set].",
            {"title": "Gauges", "edition": "2", "genre": "Data set"},
        ),
        (
            "<author> Fox A; <title> C45 Elm Trial <author> Group. <title> Moss.",
            {"author": "Fox A; C45 Elm Trial Group.", "title": "Moss"},
        ),
        ("<title> Moss[J].", {"title": "Moss", "genre": None}),
        ("<title> Uptake of [14C]", {"title": "Uptake of [14C]"}),
        ("<editor> A. Fox, ed. <container-title> Moss", {"title": "Moss", "container-title": None}),
    ],
)
def test_identifiers_and_notes_are_read_whatever_their_labels(text, wanted):
    fields = fields_of(*tagged(text))
    assert {name: fields.get(name) for name in wanted} == wanted


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("\u201c\u201cWho?\u201d asked Fox,\u201d", "\u201cWho?\u201d asked Fox"),
        ("\"On 'moss' and stone.\"", "On 'moss' and stone"),
        ("'Fox's moss',", "Fox's moss"),
        ("\u201cMoss\u201d and \u201cstone\u201d.", "\u201cMoss\u201d and \u201cstone\u201d"),
        ('"Moss" and "stone".', '"Moss" and "stone"'),
    ],
)
def test_only_the_quotes_around_a_whole_title_come_off(text, title):
    assert tidy("title", text) == title


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("<journal> Moss <volume> 7, 210 <date> (2014), <pages> 1402.1234.", {"pages": "210"}),
        ("<journal> Moss <volume> 7, <issue> 1 <date> (2014)", {"pages": "1", "issue": None}),
        (
            "<journal> JHEP <date> 1704, <volume> 13 <date> (2017)",
            {"volume": "1704", "pages": "13"},
        ),
        ("<title> Moss. <editor> In NeurIPS, <date> 2017.", {"container-title": "NeurIPS"}),
        ("<title> Moss. <journal> Walls <volume> 7 <title> [Erratum]", {"title": "Moss"}),
        ("<title> Ann. <journal> Bot. <volume> 7", {"journal": "Ann. Bot", "title": None}),
        ("<title> Moss, <journal> Tracts <volume> 7, <publisher> Elm", {"journal": None}),
    ],
)
def test_labels_that_break_a_convention_are_mended(text, wanted):
    fields = fields_of(*tagged(f"<author> A. Fox, {text}"), in_pieces=True)
    assert {name: fields.get(name) for name in wanted} == wanted


def test_ibid_and_dashes_stand_for_what_went_before():
    texts = [
        "<author> Fox, A. <title> Moss. <journal> Walls <volume> 3, <pages> 10-20 <date> 1999.",
        "<title> Ibid., <pages> p. 12.",
        "<author> ibid. <volume> 4, <pages> 77 <date> (2000).",
        "<title> \u2014\u2014\u2014. Stone. <date> 2001.",
        "<citation-number> 5. <author> Idem, <title> Lichen.",
    ]
    first, same, serial, dashed, idem = in_sequence(map(tagged, texts))
    assert same == first and (serial["journal"], serial["volume"]) == ("Walls", "4")
    assert dashed == {"author": "Fox, A.", "title": "Stone", "date": "2001"}
    assert (idem["author"], idem["title"]) == ("Fox, A.", "Lichen")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Aha, D. W., Kibler, D., & Albert, M.", "Aha/D. W.; Kibler/D.; Albert/M."),
        ("A. van Dam, Eva Lund and B.-C. Fox.", "van Dam/A.; Lund/Eva; Fox/B.-C."),
        ("Lund UK, Fox A, et al.", "Lund/U. K.; Fox/A.; others/"),
        ("Food and Drug Administration.", "Food and Drug Administration/"),
        ("Lund, Eva, and Ada Fox, eds.", "Lund/Eva; Fox/Ada"),
        ("Public Health Northland.", "Public Health Northland/"),
        (
            "Department of Health, Education, and Welfare",
            "Department of Health, Education, and Welfare/",
        ),
        ("Fox A, Lund E; Moss Study Group.", "Fox/A.; Lund/E.; Moss Study Group/"),
        ("Bank, J., & Church, K. W.", "Bank/J.; Church/K. W."),
        ("Kenneth Ward Church", "Church/Kenneth Ward"),
        ("W. Bruce Croft and G. L. Grein Groth", "Croft/W. Bruce; Grein Groth/G. L."),
        ("Gool M van, Fox A", "van Gool/M.; Fox/A."),
        ("Lund, Eva/Fox, Ada", "Lund/Eva; Fox/Ada"),
        ("In E. Lund (Ed.),", "Lund/E."),
        ("García Márquez, G.; Fox, A., Jr.", "García Márquez/G.; Fox Jr./A."),
    ],
)
def test_names_are_told_apart(text, names):
    assert "; ".join(map("/".join, parse_names(text))) == names
