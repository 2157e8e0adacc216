import re
import textwrap

import numpy as np
import pandas as pd
import pytest

from saltus import InputError
from saltus_formats import as_strings, read_strings, write_json_lines

REFERENCES = [
    "Abara, T. and Lund, U. (1999). Sparse kernel trees for the ranking of very large "
    "networks. Journal of Applied Search, 12, 101-112.",
    "J. Grant. Convex bounds on planning under latent and adaptive decision dynamics. In "
    "Proceedings of the Workshop on Graphs, pages 3-9, 2004.",
    "Dubois, R. Markov Matching. Example Press, Lyon, 2010.",
]


def read(tmp_path, text, name="in.txt", **settings):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_strings(tmp_path / name, **settings)


def pasted(marker, indent, gap, width):
    items = [marker.format(n, chr(64 + n)) + text for n, text in enumerate(REFERENCES, 1)]
    wrap = {"width": width, "subsequent_indent": indent, "break_on_hyphens": False}
    return gap.join(textwrap.fill(item, **wrap) for item in items)


@pytest.mark.parametrize("width", [60, 80, 1000])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("indent", ["", "    "])
@pytest.mark.parametrize("marker", ["", "[{}] ", "{}. ", "({}) ", "{}\t", "[{1}bc99] ", "- "])
def test_a_pasted_bibliography_comes_apart_into_its_references(
    tmp_path, marker, indent, gap, width
):
    strings = read(tmp_path, "References\n\n" + pasted(marker, indent, gap, width), layout="auto")
    assert [" ".join(each.tokens) for each in strings] == REFERENCES


def test_a_wrapped_line_that_starts_with_a_number_starts_no_reference(tmp_path):
    text = (
        "1. Lund U. Sparse ker-\nnel trees. Annals, vol.\n12. 1999, 101-\n112.\n2. Fox A. Bounds."
    )
    first, second = read(tmp_path, text, layout="auto")
    assert " ".join(first.tokens) == "Lund U. Sparse kernel trees. Annals, vol. 12. 1999, 101-112."
    assert second.extra == {"line": 5, "marker": "2."}


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("https://doi.org/10.5555/j.moss.2011.03.", "017.", True),
        ("doi:10.5555/", "moss.2011.17", True),
        ("https://doi.", "org/10.5555/moss", True),
        ("https://doi.org/", "10.5555/moss", True),
        ("doi:10.5555/s0140-", "6736(05)17", True),
        ("doi:10.5555/moss20", "11.17", True),
        ("https://example.org/moss-", "walls/index.html", True),
        ("https://example.org/moss/", "Accessed 3 May 2021.", False),
        ("doi:10.5555/moss.17.", "PMID:1234567.", False),
        ("doi:10.5555/moss.17", "(2011).", False),
        ("doi:10.5555/moss.17.", "https://example.org/moss", False),
    ],
)
def test_paragraphs_are_references_and_a_link_goes_on_past_the_margin(tmp_path, end, start, joined):
    head = "Lund, U. (2011). Sparse kernel trees for the ranking of networks."
    text = "\n\n".join([f"{head}\nAnnals of Learning, 4, 11-19. {end}\n{start}"] * 3)
    wanted = f"{head} Annals of Learning, 4, 11-19. {end}{'' if joined else ' '}{start}"
    assert [" ".join(each.tokens) for each in read(tmp_path, text, layout="auto")] == [wanted] * 3


def test_empty_lines_between_sections_join_no_references(tmp_path):
    section = "U. Lund, Phys. Rev. B 12, 101 (1999)\nA. Fox and J. Grant, Nature 7, 3 (2004)"
    assert len(read(tmp_path, "\n\n".join([section] * 3), layout="auto")) == 6


def test_odd_references_among_whole_lines_are_not_joined_to_them(tmp_path):
    lines = [REFERENCES[0], "", "Smith", "王小明 深度学习", f"[7] {REFERENCES[1]}", REFERENCES[2]]
    strings = read(tmp_path, "\n".join(lines), layout="auto")
    assert [each.extra["line"] for each in strings] == [1, 3, 4, 5, 6]


def test_tags_label_their_tokens_and_markup_is_text(tmp_path):
    (string,) = read(tmp_path, "<author> A. Fox</author> in <title>On <i>E. coli</i> </title>")
    assert string.tokens == ["A.", "Fox", "in", "On", "<i>E.", "coli</i>"]
    assert string.labels == ["author"] * 2 + ["other"] + ["title"] * 3


def test_a_stray_tag_does_not_make_plain_text_tagged(tmp_path):
    lines = [*REFERENCES, "Fox, A. On <species>E. coli</species>. <italic>Annals</italic>, 1999."]
    assert [" ".join(each.tokens) for each in read(tmp_path, "\n".join(lines))] == lines


def test_damaged_tagged_text_keeps_every_word_or_names_its_line(tmp_path):
    rng, refused = np.random.default_rng(0), 0
    whole = "<author> A. Fox </author> <title> Sparse trees. </title> <date> 1999 </date>"
    scraps = [*"<>/ \t{é王", "<title>", "</title>", "</date>", "<<", "<>", "</>"]
    for _ in range(400):
        line = whole
        for _ in range(rng.integers(1, 4)):
            at = rng.integers(len(line))
            scrap = rng.choice(scraps) if rng.random() < 0.5 else ""
            line = line[:at] + scrap + line[at + rng.integers(0, 12) :]
        try:
            first, damaged, last = read(tmp_path, f"{whole}\n{line}\n{whole}")
        except InputError as error:
            assert "in.txt, line 2: " in str(error)
            refused += 1
            continue
        assert first[:2] == last[:2] and first.tokens == ["A.", "Fox", "Sparse", "trees.", "1999"]
        assert "".join(damaged.tokens) == re.sub(r"</?[^\W\d]\w*>|\s", "", line)
        assert damaged.labels is None or len(damaged.labels) == len(damaged.tokens)
    assert 40 < refused < 390  # both outcomes are met


def test_spaces_around_a_label_make_no_new_label(tmp_path):
    (string,) = read(tmp_path, '{"tokens": ["A.", "Fox"], "labels": ["author", " author "]}')
    assert string.labels == ["author"] * 2


def test_pretokenized_text_splits_at_spaces_only(tmp_path):
    text = "a\u00a0b  c。d\r\n".encode("utf-16")
    assert read(tmp_path, text, pretokenized=True)[0].tokens == ["a\u00a0b", "c。d"]
    assert read(tmp_path, text)[0].tokens == ["a", "b", "c。", "d"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<a> x </a>\n<a> x <b1> y </b1>", "line 2: <a> is not closed before <b1>"),
        ("<a> x </a>\n\n<a> x", "line 3: <a> is not closed on this line"),
        ("x </a>", "line 1: </a> closes nothing"),
        ('{"tokens": ["a"]}\n{"tokens": ["a"', "line 2: this is not JSON"),
        ('{"tokens": ["a"], "labels": []}', "line 1: there are 1 tokens and 0 labels"),
        ('{"tokens": [1]}', "line 1: 'tokens' must be a list of strings"),
        ('{"tokens": ["\\ud800"]}', "half of a Unicode character"),
        ('{"words": []}', "line 1: expected an object"),
        ("ok\n" + "x " * 2001, "line 2: this string has 2,001 tokens"),
        ("x" * 100_001, "line 1: it is over the limit"),
        ("@article{key,\n title = {T}}", "line 1: this is BibTeX"),
        (" \n\n", "the file is empty"),
    ],
    ids=lambda each: each[:20],
)
def test_bad_input_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_real_references_one_a_line_are_never_joined(shared, tmp_path):
    for source in ("references/anystyle", "er/cora", "er/citeseer"):
        texts = [
            " ".join(s.tokens) for s in read_strings(shared / "data" / source / "tokens.jsonl")
        ]
        for first in range(0, 1500, 30):
            lines = texts[first : first + 30]
            assert len(read(tmp_path, "\n".join(lines), layout="auto")) == len(lines), (
                source,
                first,
            )


def test_a_table_gives_its_column_of_text_and_not_its_header(tmp_path):
    (path := tmp_path / "refs.csv").write_text('id,text\n7,"A. Fox, 1999"\n')
    (from_file,), (from_frame,) = read_strings(path), as_strings(pd.read_csv(path))
    assert from_file.tokens == from_frame.tokens == ["A.", "Fox,", "1999"]
    assert (from_file.extra["id"], from_file.place) == ("7", f"{path}, line 2")


@pytest.mark.parametrize("data", [None, {"text": ["A. Fox"]}, pd.DataFrame({"title": ["A"]})])
def test_data_that_are_no_strings_are_refused(data):
    with pytest.raises(InputError, match="'text'"):
        as_strings(data)


@pytest.mark.parametrize("name", ["out.csv", "out.db:strings"])
def test_records_are_rows_under_a_tables_name(tmp_path, name):
    write_json_lines(tmp_path / name, [{"id": 7, "text": "A. Fox"}])
    (string,) = read_strings(tmp_path / name)
    assert (string.tokens, str(string.extra["id"])) == (["A.", "Fox"], "7")
